//! A PostgreSQL server of one's own, for what must configure, replicate or crash one.

#![allow(dead_code, reason = "each program that shares this file uses a part of it")]

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _, chown};
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const NOBODY: u32 = 65534;

/// Listens only on a socket in its own folder, has `fsync` on, and stops when it is dropped.
pub struct Cluster {
    folder: tempfile::TempDir,
    programs: PathBuf,
    settings: String,
    /// Stops the server if this process dies without dropping it.
    watchdog: std::process::Child,
}

impl Cluster {
    /// Settings are `name=value`.
    pub fn start(settings: &[&str]) -> Self {
        let cluster = Self::prepare(settings);
        let options =
            ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"];
        run(cluster.postgres("initdb").args(options));
        cluster.resume();
        cluster
    }

    pub fn standby(&self) -> Self {
        let standby = Self::prepare(&[]);
        let options = ["--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"];
        run(standby.postgres("pg_basebackup").args(options).args(["--dbname", &self.url()]));
        standby.resume();
        standby
    }

    fn prepare(settings: &[&str]) -> Self {
        let finder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/find-postgres");
        let programs = PathBuf::from(run(Command::new(finder).stderr(Stdio::inherit())).trim());
        let folder = tempfile::Builder::new()
            .prefix("name-registry.")
            .tempdir_in("/tmp")
            .expect("/tmp is writable");
        if folder.path().metadata().expect("the folder exists").uid() == 0 {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).expect("root may give a folder away");
        }

        let watchdog = command_in(folder.path(), "sh")
            .args(["-c", r#"read -r _; "$0" stop --pgdata data --mode immediate; rm -rf "$PWD""#])
            .arg(programs.join("pg_ctl"))
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("sh starts");
        let socket = format!("unix_socket_directories={}", folder.path().display());
        let settings =
            [&["", "listen_addresses=", "port=5432", &socket], settings].concat().join(" -c ");
        Self { folder, programs, settings, watchdog }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn url(&self) -> String {
        format!("postgres:///postgres?host={}&port=5432&user=postgres", self.folder().display())
    }

    /// Stops at once, with no checkpoint, so the next start has to recover from the log.
    pub fn crash(&self) {
        run(self.postgres("pg_ctl").args(["stop", "--mode=immediate"]));
    }

    pub fn resume(&self) {
        run(self.postgres("pg_ctl").args([
            "start",
            "--wait",
            "--log=server.log",
            "--options",
            &self.settings,
        ]));
    }

    /// Restarts it with more settings, which override the earlier ones.
    pub fn restart_with(&mut self, settings: &[&str]) {
        run(self.postgres("pg_ctl").arg("stop"));
        self.settings = [&[self.settings.as_str()], settings].concat().join(" -c ");
        self.resume();
    }

    /// Restarts it inside a tool such as valgrind, given as a command line.
    pub fn restart_under(&self, tool: &str) {
        let (wrapper, server) = (self.folder().join("wrapper"), self.programs.join("postgres"));
        std::fs::write(&wrapper, format!("#!/bin/sh\nexec {tool} '{}' \"$@\"", server.display()))
            .and_then(|()| std::fs::set_permissions(&wrapper, Permissions::from_mode(0o755)))
            .expect("the folder is writable");
        run(self
            .postgres("pg_ctl")
            .args(["restart", "--wait", "--log=server.log", "-p"])
            .arg(wrapper));
    }

    /// A program that runs as the server's user, in its folder.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        command_in(self.folder(), program)
    }

    fn postgres(&self, program: &str) -> Command {
        let mut command = self.command(self.programs.join(program));
        command.env("PGDATA", self.folder().join("data"));
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the watchdog's input, which is its signal.
        self.watchdog.wait().ok();
    }
}

/// PostgreSQL refuses to run as root, so a program runs as the folder's owner.
fn command_in(folder: &Path, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let owner = folder.metadata().expect("the folder exists");
    let mut command = Command::new(program);
    command.current_dir(folder);
    if owner.uid() == NOBODY {
        command.uid(owner.uid()).gid(owner.gid());
    }
    command
}

fn run(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|error| panic!("{command:?} does not start: {error}"));
    assert!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}
