//! Placing and lifting blocks and holds.

use std::time::Duration;

use clap::Args;
use diesel::PgConnection;
use name_registry::{ClaimKind, Namespace, Outcome, Party, PgNameRegistry, Subject, staff};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{DEFAULT_KIND, Holder, Request, Signature, long_duration};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, say, time};

/// A name in a namespace, and who acts on it.
#[derive(Args)]
pub struct Order {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The name
    name: String,
    #[command(flatten)]
    request: Request,
}

#[derive(Args)]
pub struct Opening {
    /// Start the namespace if the database does not have it yet, as before a launch
    #[arg(long)]
    create: bool,
}

impl Opening {
    fn open(
        &self,
        options: &Options,
        namespace: &Namespace,
    ) -> Result<(PgNameRegistry, PgConnection)> {
        if self.create {
            return Ok((options.rules()?, options.connect()?));
        }
        let hint = "To start a new namespace, as before a launch, add --create.";
        options.open(namespace).map_err(|failure| failure.with_hint_for("unknown_namespace", hint))
    }
}

/// The answer to a write that has a request id.
pub fn written<T: Serialize>(
    outcome: Outcome<T>,
    describe: impl FnOnce(&mut Answer, &T),
) -> Answer {
    let (is_replay, result) = (!outcome.is_applied(), outcome.into_inner());
    let mut answer = Answer::new(&json!({ "replayed": is_replay, "result": result }));
    if is_replay {
        say!(answer, "An earlier command with this request id has done this. Its answer was:");
    }
    describe(&mut answer, &result);
    answer
}

const NO_NAME_CHANGED: &str =
    "No owner's name has changed, so your own table has nothing to follow.";

#[derive(Args)]
pub struct Block {
    #[command(flatten)]
    order: Order,
    /// How long the block lasts, such as 30d. Without this, it lasts until it is lifted
    #[arg(long = "for", value_name = "DURATION", value_parser = long_duration)]
    length: Option<Duration>,
    #[command(flatten)]
    opening: Opening,
}

impl Block {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Order { namespace, name, request } = &self.order;
        let (names, conn) = &mut self.opening.open(options, namespace)?;
        let block = staff::Block::new(name, &request.by.reason);
        let block = self.length.into_iter().fold(block, staff::Block::lasting);
        let hint = "An owner has it. `name-registry lookup` says which, and `name-registry rename --block-old-name` takes it away.";
        let outcome = request
            .send(|id| names.block(conn, namespace, &request.by.staff, block, id))
            .map_err(|failure| failure.with_hint_for("taken", hint))?;

        let answer = written(outcome, |answer, block| {
            let end = block.ends_at.map_or("it is lifted".to_owned(), time);
            say!(answer, "The name {} is blocked in {namespace} until {end}.", block.name);
        });
        Ok(answer.following_up(NO_NAME_CHANGED))
    }
}

#[derive(Args)]
pub struct Unblock {
    #[command(flatten)]
    order: Order,
}

impl Unblock {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Order { namespace, name, request } = &self.order;
        let (names, conn) = &mut options.open(namespace)?;
        let lift = staff::Lift::new(name, &request.by.reason);
        let outcome =
            request.send(|id| names.unblock(conn, namespace, &request.by.staff, lift, id))?;

        let answer = written(outcome, |answer, ()| {
            say!(
                answer,
                "The name {name} is no longer blocked in {namespace}. An owner that is barred from it stays so."
            );
        });
        Ok(answer.following_up(NO_NAME_CHANGED))
    }
}

#[derive(Args)]
pub struct Hold {
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    holder: Holder,
    /// How long the hold lasts, such as 30d
    #[arg(long = "for", value_name = "DURATION", value_parser = long_duration)]
    length: Duration,
    /// The kind of owner that the account is to create
    #[arg(long, default_value = DEFAULT_KIND, conflicts_with = "owner")]
    kind: String,
    #[command(flatten)]
    opening: Opening,
}

impl Hold {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Order { namespace, name, request } = &self.order;
        let (names, conn) = &mut self.opening.open(options, namespace)?;
        let Signature { staff, reason } = &request.by;
        let (subject, holder) = match self.holder.party()? {
            Party::Owner(owner) => (Subject::existing(namespace, staff, owner), owner.to_string()),
            Party::Account(account) => (
                Subject::creation_of_kind(namespace, staff, &self.kind)?.with_account(account),
                format!("the account {account}"),
            ),
        };
        let subject = subject.as_staff(reason);
        let outcome = request.send(|id| names.hold_for(conn, &subject, name, self.length, id))?;

        let answer = written(outcome, |answer, hold| {
            say!(
                answer,
                "The name {} is held for {holder} in {namespace} until {}.",
                hold.name,
                time(hold.ends_at)
            );
        });
        Ok(answer.following_up(NO_NAME_CHANGED))
    }
}

#[derive(Args)]
pub struct Lift {
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    holder: Holder,
    /// End the bar that a sanction has left, so that the owner may choose the name again
    #[arg(long, conflicts_with = "account")]
    bar: bool,
}

impl Lift {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Order { namespace, name, request } = &self.order;
        let (names, conn) = &mut options.open(namespace)?;
        let Signature { staff, reason } = &request.by;
        let lift = staff::Lift::new(name, reason).by(staff);
        let (lift, lifted) =
            if self.bar { (lift.of_kind(ClaimKind::Barred), "bar") } else { (lift, "hold") };
        let holder = self.holder.party()?;
        let outcome = request.send(|id| match holder {
            Party::Owner(owner) => {
                names.lift_owners_hold(conn, &Subject::existing(namespace, staff, owner), lift, id)
            }
            Party::Account(account) => names.lift_hold(conn, namespace, account, lift, id),
        })?;

        let answer =
            written(outcome, |answer, ()| say!(answer, "The {lifted} on {name} is lifted."));
        Ok(answer.following_up(NO_NAME_CHANGED))
    }
}
