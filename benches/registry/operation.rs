//! What running a registry costs: its upkeep, notifications and `MultiXact` ids.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Integer;
use name_registry::schema::{Notifications, set_notifications};
use name_registry::{Error, outbox};

use crate::cluster::Cluster;
use crate::measure::{Contender, Work, alternate, print_row};
use crate::world::{NAMES, World, request};

/// Numbers and sweeps what a run of real renames has left.
pub fn report_upkeep(cluster: &Cluster) -> Result<(), Error> {
    let world = World::new(cluster, NAMES)?;
    let (World { names, namespace, .. }, conn) = (&world, &mut world.database.connect());
    let before = i64::from(names.outbox_head(conn, namespace)?);
    world.settle()?;

    let works: [Work<'_>; 2] =
        [&|conn, client| world.rename(conn, client), &|conn, client| world.claim(conn, client)];
    let url = &world.database.url();
    let [renames, claims] = alternate(8, works.map(|work| Contender { url, work }));
    print_row("upkeep", "renames", &renames, "8 clients");
    print_row("", "claims", &claims, "8 clients");
    let print_rate = |what: &str, rows: u32, start: Instant| {
        let rate = f64::from(rows) / start.elapsed().as_secs_f64();
        let ratio = rate / renames.per_second;
        println!(
            "{:<14} {what:<16} {rate:>9.0} {:>23}{ratio:.1} times the renames, over {rows} rows",
            "", ""
        );
    };

    let start = Instant::now();
    let numbered = i64::from(names.outbox_head(conn, namespace)?) - before;
    print_rate("numbering", numbered.try_into().expect("the run is short"), start);

    conn.batch_execute("UPDATE name_registry.requests SET ends_at = ends_at - interval '8 days'")?;
    world.settle()?;
    let start = Instant::now();
    let swept = names.sweep(conn)?;
    print_rate(
        "sweeping",
        (swept.requests + swept.locks).try_into().expect("the run is short"),
        start,
    );
    Ok(())
}

/// Renames in two databases, of which one notifies a listener.
pub fn report_notifications(cluster: &Cluster) -> Result<(), Error> {
    let (quiet, notifying) = (World::new(cluster, NAMES)?, World::new(cluster, NAMES)?);
    let mut listener = notifying.database.connect();
    set_notifications(&mut listener, Notifications::On)?;
    listener.batch_execute(&format!("LISTEN {}", outbox::CHANNEL))?;
    let listener = std::sync::Mutex::new(listener);

    for clients in [8, 32] {
        let rename_and_listen: Work<'_> = &|conn, client| {
            notifying.rename(conn, client);
            if client == 0 {
                listener.lock().unwrap().notifications_iter().for_each(drop);
            }
        };
        let [off, on] = alternate(
            clients,
            [
                Contender {
                    url: &quiet.database.url(),
                    work: &|conn, client| quiet.rename(conn, client),
                },
                Contender { url: &notifying.database.url(), work: rename_and_listen },
            ],
        );
        print_row("notifications", "off", &off, &format!("{clients} clients"));
        print_row("", "on", &on, &format!("{:.2} times the rate", on.per_second / off.per_second));
    }
    Ok(())
}

/// Writers that share a gate at the same moment use up one of PostgreSQL's `MultiXact` ids.
pub fn count_multixacts(world: &World, clients: u64) -> Result<(), Error> {
    let (url, conn) = (&world.database.url(), &mut world.database.connect());
    let mut used_so_far =
        || diesel::select(sql::<Integer>("mxid_age('1')")).get_result::<i32>(conn);
    let (before, renames) = (used_so_far()?, AtomicU32::new(0));
    let work: Work<'_> = &|conn, client| {
        let id = client + clients * fastrand::u64(1..world.size / clients);
        let subject = world.subject(id);
        let token = world.names.reserve(conn, &subject, &world.fresh_name()).unwrap().token;
        let _ = conn
            .transaction(|conn| world.names.commit(conn, &subject, &token, &request()))
            .unwrap();
        renames.fetch_add(1, Ordering::Relaxed);
    };
    alternate(clients, [Contender { url, work }]);

    let each = f64::from(used_so_far()? - before) / f64::from(renames.into_inner());
    println!("multixacts     {clients} clients: {each:.2} for each rename");
    Ok(())
}
