//! A loopback proxy that makes a local server look like one across a network.

use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

pub struct Proxy {
    pub port: u16,
    delay_nanos: Arc<AtomicU64>,
}

impl Proxy {
    /// Its threads end with the process.
    pub fn to(socket_folder: &Path) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let proxy = Self { port: listener.local_addr()?.port(), delay_nanos: Arc::default() };
        let (socket, delay): (PathBuf, _) =
            (socket_folder.join(".s.PGSQL.5432"), Arc::clone(&proxy.delay_nanos));
        thread::spawn(move || {
            listener.incoming().try_for_each(|client| link(client?, &socket, Arc::clone(&delay)))
        });
        Ok(proxy)
    }

    /// Adjusts the delay until `measure` sees the round trip asked for, since a sleep overshoots
    /// and the proxy itself takes time. Returns the last measurement.
    pub fn calibrate(
        &self,
        round_trip: Duration,
        mut measure: impl FnMut() -> Duration,
    ) -> Duration {
        let mut delay = round_trip / 2;
        for _ in 0..4 {
            self.set_delay(delay);
            delay = (delay + round_trip).saturating_sub(measure());
        }
        self.set_delay(delay);
        measure()
    }

    fn set_delay(&self, delay: Duration) {
        self.delay_nanos.store(delay.as_nanos().try_into().unwrap_or(u64::MAX), Ordering::Relaxed);
    }
}

/// A client waits for each answer, so delaying one direction is the same as half in each.
fn link(mut client: TcpStream, socket: &Path, delay_nanos: Arc<AtomicU64>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut server = UnixStream::connect(socket)?;
    let (mut answers, mut to_client) = (server.try_clone()?, client.try_clone()?);

    thread::spawn(move || pump(&mut answers, &mut to_client, || {}));
    thread::spawn(move || {
        let wait = || thread::sleep(Duration::from_nanos(delay_nanos.load(Ordering::Relaxed)));
        pump(&mut client, &mut server, wait).and(server.shutdown(Shutdown::Both))
    });
    Ok(())
}

fn pump(from: &mut impl io::Read, to: &mut impl io::Write, wait: impl Fn()) -> io::Result<()> {
    let mut buffer = [0; 8192];
    while let length @ 1.. = from.read(&mut buffer)? {
        wait();
        to.write_all(&buffer[..length])?;
    }
    Ok(())
}
