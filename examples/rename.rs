//! A small game sells renames. Run it with `cargo run --example rename`.
//!
//! The game keeps its own `characters` table. The registry decides who gets a name, inside the
//! transaction that spends the ticket, so the two can never disagree.

#[path = "../tests/support/database.rs"]
mod database;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use diesel::r2d2::{ConnectionManager, Pool};
use name_registry::retry::Retry;
use name_registry::{
    Actor, Error, Namespace, Outcome, Owner, PgNameRegistry, RequestId, Subject, Token,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

diesel::table! {
    characters (id) {
        id -> BigInt,
        account -> BigInt,
        name -> Text,
        tickets -> Integer,
    }
}

struct Game {
    pool: Pool<ConnectionManager<PgConnection>>,
    names: PgNameRegistry,
    world: Namespace,
}

impl Game {
    fn open(url: &str) -> Result<Self> {
        let pool =
            Pool::builder().max_size(2).build(ConnectionManager::<PgConnection>::new(url))?;
        let conn = &mut pool.get()?;
        name_registry::schema::migrate(conn)?;
        conn.batch_execute(
            "CREATE TABLE characters (
                 id bigserial PRIMARY KEY, account bigint NOT NULL, name text NOT NULL DEFAULT '',
                 tickets integer NOT NULL DEFAULT 2 CHECK (tickets >= 0)
             )",
        )?;
        Ok(Self {
            pool,
            names: PgNameRegistry::default(),
            world: Namespace::new("world-1", "character")?,
        })
    }

    fn create(&self, account: i64, name: &str, request_id: &RequestId) -> Result<i64> {
        let created = self.pool.get()?.transaction(|conn| {
            let id: i64 = diesel::insert_into(characters::table)
                .values(characters::account.eq(account))
                .returning(characters::id)
                .get_result(conn)?;
            let subject = Subject::creation(
                &self.world,
                &Actor::new(account)?,
                &Owner::new("character", id)?,
            );

            // A refusal or a repeated request is an `Err`, which rolls the new row back.
            let change = self.names.claim(conn, &subject, name, request_id)?.into_inner();
            diesel::update(characters::table.find(id))
                .set(characters::name.eq(change.name()))
                .execute(conn)?;
            Ok(id)
        });
        match created {
            Err(Error::AlreadyCreated(first)) => Ok(first.owner.id_as()?),
            other => Ok(other?),
        }
    }

    /// The registry cannot know whose character it is: checking that is the game's job.
    fn subject(&self, account: i64, id: i64) -> Result<Subject> {
        let own = characters::table.find(id).filter(characters::account.eq(account));
        let id: i64 = own.select(characters::id).first(&mut self.pool.get()?)?;
        Ok(Subject::existing(&self.world, &Actor::new(account)?, &Owner::new("character", id)?))
    }

    /// The first screen: the name is kept while the player makes up their mind.
    fn reserve(&self, account: i64, id: i64, name: &str) -> Result<String> {
        let subject = self.subject(account, id)?;
        Ok(self.names.reserve(&mut self.pool.get()?, &subject, name)?.token.expose())
    }

    /// The second screen: the name and the ticket change together or not at all.
    fn buy(
        &self,
        account: i64,
        id: i64,
        token: &str,
        request_id: &RequestId,
    ) -> Result<Outcome<()>> {
        let (subject, token) = (self.subject(account, id)?, token.parse::<Token>()?);
        Retry::default().transaction(&mut self.pool.get()?, |conn| {
            let character = characters::table.find(id);
            character.select(characters::id).for_update().execute(conn)?;

            let outcome = self.names.commit(conn, &subject, &token, request_id)?;
            if let Outcome::Applied(change) = &outcome {
                let name = characters::name.eq(change.name());
                diesel::update(character)
                    .set((name, characters::tickets.eq(characters::tickets - 1)))
                    .execute(conn)?;
            }
            Ok(outcome.map(drop))
        })
    }

    fn show(&self, id: i64) -> Result<(String, i32)> {
        let columns = (characters::name, characters::tickets);
        let (name, tickets) =
            characters::table.find(id).select(columns).first(&mut self.pool.get()?)?;
        println!("   character {id} is {name:?}, with {tickets} rename ticket(s)");
        Ok((name, tickets))
    }
}

fn refusal_code(result: Result<String>) -> Option<&'static str> {
    let error = result.err()?;
    let refusal = error.downcast_ref::<Error>()?.refusal()?;
    println!("refused ({}): {refusal}", refusal.code());
    Some(refusal.code())
}

fn main() -> Result<()> {
    let database = database::TestDatabase::empty();
    let game = Game::open(&database.url())?;
    let (player, rival) = (7, 8);

    println!("1. Two accounts each create a character.");
    let knight = game.create(player, "Arin", &RequestId::new("create")?)?;
    let rogue = game.create(rival, "그림자", &RequestId::new("create")?)?;
    game.show(knight)?;
    game.show(rogue)?;

    println!("2. Arin reserves \"검은기사 BOB\" and gets a token that is good for five minutes.");
    let token = game.reserve(player, knight, "검은기사 BOB")?;

    println!("3. The rival tries to get it first.");
    for (name, trick, expected) in [
        ("검은기사 bob", "another case", "taken"),
        ("검은기사 B0B", "a zero for the O", "taken"),
        ("검은기사\u{3164}BOB", "an invisible filler", "invisible_character"),
    ] {
        print!("   with {trick}: ");
        assert_eq!(refusal_code(game.reserve(rival, rogue, name)), Some(expected));
    }

    println!("4. Arin pays. One transaction commits the name and spends the ticket.");
    let request_id = RequestId::new("purchase-1")?;
    assert_eq!(game.buy(player, knight, &token, &request_id)?, Outcome::Applied(()));
    assert_eq!(game.show(knight)?, ("검은기사 BOB".to_owned(), 1));

    println!(
        "5. The reply gets lost and the client asks again. That is a replay, and costs nothing."
    );
    assert_eq!(game.buy(player, knight, &token, &request_id)?, Outcome::Replayed(()));
    assert_eq!(game.show(knight)?, ("검은기사 BOB".to_owned(), 1));

    println!("6. The old name is free, so the rival buys it.");
    let token = game.reserve(rival, rogue, "Arin")?;
    assert!(game.buy(rival, rogue, &token, &RequestId::new("purchase-1")?)?.is_applied());
    assert_eq!(game.show(rogue)?, ("Arin".to_owned(), 1));
    Ok(())
}
