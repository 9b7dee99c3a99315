//! Creates and renames a character through tokio-postgres, with the game's own row in the same transaction.
//!
//! It installs the registry and the table `example_characters` in the database of `DATABASE_URL`.
//! To run it in a crate of your own, copy it to `src/main.rs`, with these dependencies:
//!
//! ```toml
//! name-registry = { path = "../name-registry", default-features = false, features = ["tokio-postgres"] }
//! tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
//! tokio-postgres = "0.7"
//! ```

use name_registry::retry::Retry;
use name_registry::{
    Actor, AsyncPgNameRegistry, Namespace, Outcome, Owner, RequestId, Result, Subject, Token,
};
use tokio_postgres::{Client, NoTls};

const TABLE: &str = "CREATE TABLE IF NOT EXISTS example_characters (
    id bigserial PRIMARY KEY, name text, tickets integer NOT NULL DEFAULT 1 CHECK (tickets >= 0)
)";

struct Game {
    client: Client,
    names: AsyncPgNameRegistry,
    world: Namespace,
}

impl Game {
    /// The `?` of a refusal drops the transaction, which rolls the new row back.
    async fn create(&mut self, account: &Actor, name: &str) -> Result<Owner> {
        let mut tx = self.client.transaction().await?;
        let insert = "INSERT INTO example_characters DEFAULT VALUES RETURNING id";
        let id: i64 = tx.query_one(insert, &[]).await?.try_get("id")?;

        let subject = Subject::creation(&self.world, account, &Owner::new("character", id)?);
        let outcome = self.names.claim(&mut tx, &subject, name, &RequestId::random()?).await?;
        let change = outcome.into_inner();

        let update = "UPDATE example_characters SET name = $2 WHERE id = $1";
        tx.execute(update, &[&id, &change.name()]).await?;
        tx.commit().await?;
        Ok(change.owner)
    }

    /// `Retry` begins and commits the transaction, and runs it again after a deadlock.
    async fn buy_rename(
        &mut self,
        subject: &Subject,
        token: &Token,
        request: &RequestId,
    ) -> Result<()> {
        let purchase = Retry::default().transaction_async(&mut self.client, async |tx| {
            if let Outcome::Applied(change) = self.names.commit(tx, subject, token, request).await?
            {
                let spend =
                    "UPDATE example_characters SET name = $2, tickets = tickets - 1 WHERE id = $1";
                tx.execute(spend, &[&change.owner.id_as::<i64>()?, &change.name()]).await?;
            }
            Ok(())
        });
        purchase.await
    }

    async fn row(&self, character: &Owner) -> Result<(String, i32)> {
        let select = "SELECT name, tickets FROM example_characters WHERE id = $1";
        let row = self.client.query_one(select, &[&character.id_as::<i64>()?]).await?;
        Ok((row.try_get("name")?, row.try_get("tickets")?))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut client, connection) =
        tokio_postgres::connect(&std::env::var("DATABASE_URL")?, NoTls).await?;
    tokio::spawn(connection);
    name_registry::schema::migrate_async(&mut client).await?;
    client.batch_execute(TABLE).await?;

    // A world of its own, so that the example can run again.
    let world = Namespace::new(RequestId::random()?.as_str(), "character")?;
    let mut game = Game { client, names: AsyncPgNameRegistry::default(), world };
    let (player, rival) = (Actor::new(7)?, Actor::new(8)?);

    let character = game.create(&player, " Bob ").await?;
    assert_eq!(game.row(&character).await?, ("Bob".to_owned(), 1));
    let refused = game.create(&rival, "BOB").await.expect_err("Bob has that name");
    assert_eq!(refused.code(), "taken");
    println!("Created {character} as Bob. A rival was told: {refused}");

    let subject = Subject::existing(&game.world, &player, &character);
    let reserved = game.names.reserve(&mut game.client, &subject, "검은기사").await?;
    let request = RequestId::new("the client's key")?;
    for _ in 0..2 {
        game.buy_rename(&subject, &reserved.token, &request).await?;
        assert_eq!(game.row(&character).await?, ("검은기사".to_owned(), 0));
    }
    println!("Renamed it to 검은기사. The request came twice, and spent one ticket.");
    Ok(())
}
