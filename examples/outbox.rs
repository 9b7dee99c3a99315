//! Other systems follow name changes. Run it with `cargo run --example outbox`.

#[path = "outbox/cache.rs"]
mod cache;
#[path = "../tests/support/database.rs"]
mod database;
#[path = "outbox/listener.rs"]
mod listener;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::outbox::{Consumer, ConsumerId, Event, Start};
use name_registry::schema::{self, Notifications};
use name_registry::{
    Actor, Error, Namespace, Owner, PgNameRegistry, RequestId, Result, Subject, effect,
};

use self::cache::NameCache;
use self::listener::{Listener, Woken};

diesel::table! { mail (id) { id -> Integer, body -> Text } }

fn send_mail_once(conn: &mut PgConnection, event: &Event) -> Result<()> {
    let body = format!("You are now {}.", event.change.new_name.as_deref().unwrap_or("nameless"));
    let sent = effect::once(conn, "mail", event, |conn| {
        Ok::<_, Error>(diesel::insert_into(mail::table).values(mail::body.eq(&body)).execute(conn)?)
    })?;
    println!(
        "   change {}: {}",
        event.position,
        if sent.is_some() { &body } else { "already sent" }
    );
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let database = database::TestDatabase::migrated();
    let conn = &mut database.connect();
    conn.batch_execute("CREATE TABLE mail (id serial PRIMARY KEY, body text NOT NULL)")?;
    let (names, world) = (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
    let mailer = Consumer::new(&world, &ConsumerId::new("mailer")?);
    names.subscribe(conn, &mailer, Start::Oldest)?;

    println!("1. Arin becomes Mira, and a newcomer takes Arin.");
    let (account, first, second) =
        (Actor::new(7)?, Owner::new("character", 1)?, Owner::new("character", 2)?);
    for (subject, name) in [
        (Subject::creation(&world, &account, &first), "Arin"),
        (Subject::existing(&world, &account, &first), "Mira"),
        (Subject::creation(&world, &Actor::new(8)?, &second), "Arin"),
    ] {
        let _ = names.claim(conn, &subject, name, &RequestId::new(name)?)?;
    }

    println!("2. A mail worker takes the batch, sends one mail and fails.");
    let batch = names.poll(conn, &mailer)?.expect("there are changes");
    send_mail_once(conn, &batch.events()[0])?;
    // After a real crash, the lease runs out instead.
    names.give_back(conn, &batch)?;

    println!("3. The next worker gets the whole batch again, and no mail goes out twice.");
    while let Some(batch) = names.poll(conn, &mailer)? {
        batch.events().iter().try_for_each(|event| send_mail_once(conn, event))?;
        names.acknowledge(conn, &batch)?;
    }
    assert_eq!(mail::table.count().get_result::<i64>(conn)?, 3);

    println!("4. A server loads its cache, and then follows a deletion.");
    let mut cache = NameCache::at_head(&names, conn, &world)?;
    cache.load(conn)?;
    println!("   it has {:?}", cache.names.values());
    let _ = names.release(
        conn,
        &Subject::existing(&world, &account, &first),
        &RequestId::new("delete")?,
    )?;
    cache.catch_up(&names, conn)?;
    println!("   it has {:?}", cache.names.values());
    assert_eq!(cache.names, BTreeMap::from([(second.clone(), "Arin".to_owned())]));

    println!("5. It sleeps until a change wakes it. With no notification, it is only later.");
    let mut listener = Listener::connect(&database.url()).await?;
    let subject = Subject::existing(&world, &Actor::new(8)?, &second);
    for (notifications, name, expected) in [
        (Notifications::On, "Nova", Woken::ByAChange),
        (Notifications::Off, "Luna", Woken::ByTheClock),
    ] {
        schema::set_notifications(conn, notifications)?;
        let _ = names.claim(conn, &subject, name, &RequestId::new(name)?)?;

        let since = Instant::now();
        let woken = listener.wait(&world, Duration::from_secs(2)).await;
        cache.catch_up(&names, conn)?;
        println!("   after {:.0?} it has {:?}", since.elapsed(), cache.names.values());
        assert_eq!((woken, cache.names[&second].as_str()), (expected, name));
    }
    Ok(())
}
