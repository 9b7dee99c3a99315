//! A game with a cooldown, holds, word rules and one class with tags, and any number of residents.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Text};
use name_registry::name::{Match, Name, Tags, WordRules};
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::schema::current_names;
use name_registry::{
    Actor, HoldLength, NamePolicy, Namespace, Owner, PgNameRegistry, RequestId, Rules,
};

use crate::database::TestDatabase;
use crate::sample;

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A name part whose 10,000 tags are all in use.
pub const FULL_NAME_PART: &str = "Kim";

/// One resident in this many has a claim, a request, a tagged name and a row in each other table.
const BUSY_SHARE: usize = 10;

pub struct Scene {
    pub names: PgNameRegistry,
    pub world: Namespace,
    pub tagged: Namespace,
    pub database: TestDatabase,
    /// What names are made of. Neighbours are of one language.
    stock: Vec<String>,
    /// Resident `n` has the name at `n`.
    pub residents: Vec<String>,
    random: RefCell<fastrand::Rng>,
    next_newcomer: Cell<u64>,
    next_listed: Cell<usize>,
}

impl Scene {
    pub fn new(server_url: &str, stock: Vec<String>) -> Self {
        let policy = NamePolicy::builder().words(thousand_words()).build().unwrap();
        let with_tags = policy.to_builder().tags(Tags::drawn(4)).build().unwrap();
        let rules = Rules::default()
            .with_cooldown(DAY)
            .with_rename_hold(HoldLength::Exactly(DAY))
            .with_release_hold(HoldLength::Exactly(DAY));
        let names = PgNameRegistry::new(rules.clone().with_policy(policy))
            .and_then(|names| names.with_class("account", rules.with_policy(with_tags)))
            .unwrap();
        Self {
            names,
            world: world(1),
            tagged: Namespace::new("world-1", "account").unwrap(),
            database: TestDatabase::on(server_url).migrate(),
            stock,
            residents: Vec::new(),
            random: RefCell::new(fastrand::Rng::with_seed(1)),
            next_newcomer: Cell::new(0),
            next_listed: Cell::new(0),
        }
    }

    /// A name of the stock, as it is or with what players add when that is taken.
    fn any_spelling(&self) -> String {
        let random = &mut *self.random.borrow_mut();
        let place = random.usize(..self.stock.len());
        let (name, near) = (&self.stock[place], (place + random.usize(..200)) % self.stock.len());
        match random.u8(..5) {
            0 => name.clone(),
            1 => format!("{name}{}", random.u32(1..100)),
            2 => format!("{name}{}", random.u32(100..10_000)),
            3 => format!("{name} {}", random.u32(1..100)),
            _ => format!("{name} {}", self.stock[near]),
        }
    }

    /// One like the residents' that nobody has.
    pub fn free_name(&self, conn: &mut PgConnection) -> String {
        self.first_free(conn, || self.any_spelling())
    }

    /// Twelve Latin letters and this ending.
    pub fn free_name_ending(&self, conn: &mut PgConnection, ending: &str) -> String {
        let odd = || self.random.borrow_mut().u64(..1 << 30) | 1;
        self.first_free(conn, || sample::name(odd()) + ending)
    }

    fn first_free(&self, conn: &mut PgConnection, draw: impl Fn() -> String) -> String {
        let is_free =
            |name: &String| self.names.check(conn, &self.world, name).unwrap().is_available();
        std::iter::repeat_with(draw).find(is_free).expect("the draws never end")
    }

    /// The name of a resident, or any name while there are none.
    pub fn borne_name(&self) -> String {
        let name = self.random.borrow_mut().choice(&self.residents).cloned();
        name.unwrap_or_else(|| self.any_spelling())
    }

    /// An account and a character that are new.
    pub fn newcomer(&self) -> (Actor, Owner) {
        let id = self.next_newcomer.replace(self.next_newcomer.get() + 1);
        (Actor::new(id).unwrap(), Owner::new("character", id).unwrap())
    }

    /// The numbers of residents that have been on no list.
    pub fn unlisted(&self, count: usize) -> std::ops::Range<usize> {
        let first = self.next_listed.replace(self.next_listed.get() + count);
        first..first + count
    }

    /// Adds the residents in bulk. Call it once.
    pub fn fill(&mut self, count: usize) {
        let conn = &mut self.database.connect();
        // Subscribing is the least that makes a namespace.
        for namespace in [&self.world, &self.tagged] {
            let consumer = &Consumer::new(namespace, &ConsumerId::new("fill").unwrap());
            self.names.subscribe(conn, consumer, Start::Now).unwrap();
            self.names.unsubscribe(conn, consumer).unwrap();
        }

        let names = self.distinct_names(conn, count);
        conn.batch_execute(
            "CREATE TEMPORARY TABLE residents (n bigint, name text, name_key text, look_key text)",
        )
        .unwrap();
        for (chunk, first) in names.chunks(100_000).zip((0_i64..).step_by(100_000)) {
            let column = |text: fn(&Name) -> &str| chunk.iter().map(text).collect::<Vec<_>>();
            diesel::sql_query(
                "INSERT INTO residents SELECT $4 + place - 1, a, b, c
                 FROM unnest($1, $2, $3) WITH ORDINALITY AS t (a, b, c, place)",
            )
            .bind::<Array<Text>, _>(column(Name::display))
            .bind::<Array<Text>, _>(column(Name::name_key))
            .bind::<Array<Text>, _>(column(Name::look_key))
            .bind::<BigInt, _>(first)
            .execute(conn)
            .unwrap();
        }

        let policy = self.names.rules(&self.tagged).policy();
        let (full, digits) = (policy.adopt(FULL_NAME_PART).unwrap(), policy.adopt("01").unwrap());
        conn.batch_execute(&format!(
            include_str!("fill.sql"),
            world = self.world,
            tagged = self.tagged,
            count = count,
            busy_share = BUSY_SHARE,
            full_name = full.display(),
            full_key = full.name_key(),
            full_look = full.look_key(),
            look_of_digits = digits.look_key(),
        ))
        .unwrap();
        // Otherwise these reads could be counted late, as those of a call.
        super::meter::rows_read_so_far(conn);
        self.residents = names.iter().map(|name| name.display().to_owned()).collect();
    }

    /// Unlike each other, and unlike the names that earlier calls have taken.
    fn distinct_names(&self, conn: &mut PgConnection, count: usize) -> Vec<Name> {
        let policy = self.names.rules(&self.world).policy();
        let taken = current_names::table.select(current_names::name_key).load(conn).unwrap();
        let (mut keys, mut looks) = (HashSet::<String>::from_iter(taken), HashSet::new());
        std::iter::repeat_with(|| self.any_spelling())
            .filter_map(|spelling| policy.parse(&spelling).ok())
            .filter(|name| {
                keys.insert(name.name_key().to_owned()) && looks.insert(name.look_key().to_owned())
            })
            .take(count)
            .collect()
    }
}

pub fn made_up_names() -> Vec<String> {
    (0..50_000).map(sample::name).collect()
}

fn thousand_words() -> WordRules {
    let words = (0..1000).map(|n| sample::name((1 << 30) + n).chars().take(8).collect::<String>());
    WordRules::builder().ban(Match::Substring, words).build().unwrap()
}

pub fn world(number: u32) -> Namespace {
    Namespace::new(format!("world-{number}"), "character").unwrap()
}

pub fn resident(number: usize) -> Owner {
    Owner::new("resident", number.to_string()).unwrap()
}

pub fn game_master() -> Actor {
    Actor::new("gm").unwrap()
}

pub fn request() -> RequestId {
    RequestId::new(fastrand::u64(..)).unwrap()
}
