//! A call through each driver, beside the same statement sent by hand through that driver.

use std::time::Duration;

use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use diesel::sql_types::{Array, Binary, Text};
use diesel::{QueryResult, QueryableByName};
use name_registry::driver::AsyncConnection;
use name_registry::{AsyncPgNameRegistry, Subject};
use sha2::{Digest as _, Sha256};
use sqlx::Row as _;
use tokio_postgres::NoTls;
use tokio_postgres::types::{ToSql, Type};

use crate::measure::{Client, alternate_clients, print_row};
use crate::world::{World, request};

const CLIENTS: usize = 8;

/// The two differ by a few percent, so their turns are short enough to share the machine's moods.
const TURN: Duration = Duration::from_millis(50);
const TURNS: u32 = 60;

const VERDICT: &str = "outcome::text, until, current_version, successor, database, stored_scheme, configured_scheme, unscreened_name";
const CHANGE: &str = "(change).namespace, (change).owner, (change).version, (change).kind::text, (change).old_name,
    (change).new_name, (change).needs_name, (change).actor, (change).reason, (change).peer.namespace,
    (change).peer.owner, (change).changed_at";
const NAME: &str = r#"p_deadline => name_registry.r3_deadline('5 s'), p_namespace => ? COLLATE "C",
    p_key_scheme => ?, p_wanted => ROW(?, ?, ?, 'whole', NULL, NULL, NULL, NULL, NULL)"#;
const CREATION: &str = "p_cooldown => NULL, p_hold => ROW(NULL, false),
    p_subject => ROW('player', ?, ?, 'character', NULL, NULL, NULL, NULL), p_request => ROW(?, ?, 0, ?, ?, '7 days')";

/// The cheapest call, where the client's share is the greatest, and a write.
#[derive(Clone, Copy, Debug)]
enum Call {
    Check,
    Claim,
}

/// A statement, once with a `?` for each value and once with numbers.
struct Sql {
    marked: String,
    numbered: String,
}

impl Sql {
    fn of(call: Call) -> Self {
        let marked = match call {
            Call::Check => format!("SELECT {VERDICT} FROM name_registry.r3_check_name({NAME})"),
            Call::Claim => format!(
                "SELECT {VERDICT}, {CHANGE} FROM name_registry.r3_claim({NAME}, {CREATION})"
            ),
        };
        let number = |text: String, n| text.replacen('?', &format!("${n}"), 1);
        Self { numbered: (1..=11).fold(marked.clone(), number), marked }
    }
}

struct ByHand<'a> {
    sql: &'a Sql,
    texts: Vec<String>,
    fingerprint: Option<(Vec<u8>, Vec<Vec<u8>>)>,
}

impl<'a> ByHand<'a> {
    fn new(world: &World, sql: &'a Sql, name: &str, subject: Option<&Subject>) -> Self {
        let (name, policy) = (world.parse(name), world.names.rules(&world.namespace).policy());
        let mut texts = vec![world.namespace.as_str(), policy.key_scheme().as_str()];
        texts.extend([name.display(), name.name_key(), name.look_key()]);

        let request = subject.map(|subject| (subject.actor(), subject.owner().unwrap(), request()));
        let fingerprint = request.as_ref().map(|(actor, owner, id)| {
            texts.extend([actor.as_str(), owner.as_str(), actor.as_str(), id.as_str()]);
            let parts = ["claim", "character", name.display()];
            (Sha256::digest(parts.concat()).to_vec(), parts.map(Vec::from).to_vec())
        });
        Self { sql, texts: texts.into_iter().map(str::to_owned).collect(), fingerprint }
    }

    async fn through_sqlx(&self, conn: &mut sqlx::PgConnection) -> String {
        let query = sqlx::query(sqlx::AssertSqlSafe(self.sql.numbered.as_str()));
        let mut query = self.texts.iter().fold(query, sqlx::query::Query::bind);
        if let Some((digest, parts)) = &self.fingerprint {
            query = query.bind(digest).bind(parts);
        }
        query.fetch_one(conn).await.unwrap().get(0)
    }

    fn typed(&self) -> Vec<(&(dyn ToSql + Sync), Type)> {
        let mut values: Vec<(&(dyn ToSql + Sync), _)> =
            self.texts.iter().map(|text| (text as _, Type::TEXT)).collect();
        if let Some((digest, parts)) = &self.fingerprint {
            values.extend([(digest as _, Type::BYTEA), (parts as _, Type::BYTEA_ARRAY)]);
        }
        values
    }

    async fn unprepared(&self, client: &tokio_postgres::Client) -> String {
        client.query_typed(&self.sql.numbered, &self.typed()).await.unwrap()[0].get(0)
    }

    async fn prepared(&self, client: &deadpool_postgres::Client) -> String {
        let (values, types): (Vec<_>, Vec<_>) = self.typed().into_iter().unzip();
        let statement = client.prepare_typed_cached(&self.sql.numbered, &types).await.unwrap();
        client.query_one(&statement, &values).await.unwrap().get(0)
    }
}

// diesel would prepare a `sql_query` anew each time.
impl QueryFragment<Pg> for ByHand<'_> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        for (place, piece) in self.sql.marked.split('?').enumerate() {
            out.push_sql(piece);
            match (self.texts.get(place), &self.fingerprint, place.saturating_sub(self.texts.len()))
            {
                (Some(text), ..) => out.push_bind_param::<Text, _>(text)?,
                (_, Some((digest, _)), 0) => out.push_bind_param::<Binary, _>(digest)?,
                (_, Some((_, parts)), 1) => out.push_bind_param::<Array<Binary>, _>(parts)?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Query for ByHand<'_> {
    type SqlType = diesel::expression::expression_types::Untyped;
}

impl QueryId for ByHand<'_> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl diesel::query_dsl::RunQueryDslSupport for ByHand<'_> {}

#[derive(QueryableByName)]
struct Reply {
    #[diesel(sql_type = Text)]
    outcome: String,
}

struct Case<'a> {
    world: &'a World,
    names: AsyncPgNameRegistry,
    call: Call,
    sql: Sql,
}

impl Case<'_> {
    fn input(&self) -> (String, Option<Subject>) {
        match self.call {
            Call::Check => (self.world.any_first_name(), None),
            Call::Claim => (self.world.fresh_name(), Some(self.world.newcomer())),
        }
    }

    fn by_hand(&self) -> ByHand<'_> {
        let (name, subject) = self.input();
        ByHand::new(self.world, &self.sql, &name, subject.as_ref())
    }

    fn expect(&self, outcome: &str) {
        assert_eq!(outcome, if matches!(self.call, Call::Check) { "taken" } else { "applied" });
    }

    async fn ours<C: AsyncConnection<D>, D>(&self, conn: &mut C) {
        let (names, here) = (&self.names, &self.world.namespace);
        match self.input() {
            (name, None) => assert!(!names.check(conn, here, &name).await.unwrap().is_available()),
            (name, Some(new)) => {
                assert!(names.claim(conn, &new, &name, &request()).await.unwrap().is_applied())
            }
        }
    }

    fn on_diesel(&self) -> [Vec<Client<'_>>; 2] {
        let World { names, namespace, database, .. } = self.world;
        let connect = async || database.connect();
        let ours = async |conn: &mut diesel::PgConnection| match self.input() {
            (name, None) => assert!(!names.check(conn, namespace, &name).unwrap().is_available()),
            (name, Some(new)) => {
                assert!(names.claim(conn, &new, &name, &request()).unwrap().is_applied())
            }
        };
        let by_hand = async |conn: &mut diesel::PgConnection| {
            self.expect(
                &diesel::RunQueryDsl::load::<Reply>(self.by_hand(), conn).unwrap()[0].outcome,
            )
        };
        [clients(connect, ours), clients(connect, by_hand)]
    }

    fn on_async<'a, C: AsyncConnection<D> + 'a, D>(
        &'a self,
        connect: impl AsyncFn() -> C + Copy,
        send: impl AsyncFn(ByHand<'a>, &mut C) -> String + Copy + Send + 'a,
    ) -> [Vec<Client<'a>>; 2] {
        let by_hand = async move |conn: &mut C| self.expect(&send(self.by_hand(), conn).await);
        [clients(connect, async |conn: &mut C| self.ours(conn).await), clients(connect, by_hand)]
    }
}

/// Each has a connection and a runtime of its own.
fn clients<'a, C: Send + 'a>(
    connect: impl AsyncFn() -> C,
    work: impl AsyncFn(&mut C) + Copy + Send + 'a,
) -> Vec<Client<'a>> {
    let client = || -> Client<'a> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut conn = runtime.block_on(connect());
        Box::new(move || runtime.block_on(work(&mut conn)))
    };
    std::iter::repeat_with(client).take(CLIENTS).collect()
}

pub fn report(world: &World) {
    let url = &world.database.url();
    let diesel_async = async || {
        <diesel_async::AsyncPgConnection as diesel_async::AsyncConnection>::establish(url)
            .await
            .unwrap()
    };
    let sqlx = async || <sqlx::PgConnection as sqlx::Connection>::connect(url).await.unwrap();
    let bare = async || {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
        tokio::spawn(connection);
        client
    };
    let pooled = async || {
        let manager = deadpool_postgres::Manager::new(url.parse().unwrap(), NoTls);
        deadpool_postgres::Pool::builder(manager).build().unwrap().get().await.unwrap()
    };

    for call in [Call::Check, Call::Claim] {
        let case = &Case { world, names: world.names.clone().into(), call, sql: Sql::of(call) };
        let race = |driver: &str, lanes: [Vec<Client<'_>>; 2]| {
            let [ours, by_hand] = &alternate_clients(lanes.into(), TURNS, TURN)[..] else { return };
            let note =
                format!("{:.2} times the rate by hand", ours.per_second / by_hand.per_second);
            print_row(&format!("{call:?}").to_lowercase(), driver, ours, &note);
        };
        race("diesel", case.on_diesel());
        race(
            "diesel-async",
            case.on_async(diesel_async, async |query, conn| {
                diesel_async::RunQueryDsl::load::<Reply>(query, conn)
                    .await
                    .unwrap()
                    .remove(0)
                    .outcome
            }),
        );
        race("sqlx", case.on_async(sqlx, async |query, conn| query.through_sqlx(conn).await));
        race(
            "tokio-postgres",
            case.on_async(bare, async |query, client| query.unprepared(client).await),
        );
        race("deadpool", case.on_async(pooled, async |query, client| query.prepared(client).await));
    }
}
