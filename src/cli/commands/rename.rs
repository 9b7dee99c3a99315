//! Renaming an owner as staff.

use clap::{ArgGroup, Args};
use diesel::{Connection as _, PgConnection};
use name_registry::staff::{ForcedRename, HoldFilter, Lift};
use name_registry::{
    Change, Claim, ClaimKind, Error, Namespace, Outcome, Owner, PgNameRegistry, Refusal, RequestId,
    Subject,
};

use super::holds::written;
use crate::arguments::Request;
use crate::database::{all_pages, page_after};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, joined, or_dash, say};

const IF_TAKEN: &str =
    "`name-registry explain` says what is in the way. To undo a sanction, add --appeal.";

#[derive(Args)]
#[command(group = ArgGroup::new("new_name").required(true).args(["to", "placeholder"]))]
#[allow(clippy::struct_excessive_bools, reason = "these are flags")]
pub struct Rename {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The owner, such as character:1001
    owner: Owner,
    /// The new name. The policy and the cooldown do not apply, but nobody else may have it
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    /// Give the owner a temporary name, and let the player choose another
    #[arg(long)]
    placeholder: bool,
    /// Also close the old name to everyone
    #[arg(long)]
    block_old_name: bool,
    /// Do not bar the owner from its old name, as for a typo or a refund. Without this, the rename is a sanction
    #[arg(long)]
    no_sanction: bool,
    /// Undo a sanction: give back the name in --to, which this owner must be barred from, and lift any block on it
    #[arg(long, conflicts_with_all = ["placeholder", "block_old_name"])]
    appeal: bool,
    /// Also end the owner's cooldown
    #[arg(long)]
    clear_cooldown: bool,
    /// Refuse if the owner is no longer at this version, which `lookup` and `status` show
    #[arg(long, value_name = "VERSION")]
    expect_version: Option<i64>,
    #[command(flatten)]
    request: Request,
}

impl Rename {
    fn order(&self) -> ForcedRename<'_> {
        let reason = &self.request.by.reason;
        let mut order = match &self.to {
            Some(name) => ForcedRename::to(name, reason),
            None => ForcedRename::to_placeholder(reason),
        };
        if self.block_old_name {
            order = order.blocking_old_name();
        }
        if !self.is_sanction() {
            order = order.without_sanction();
        }
        if self.clear_cooldown { order.clearing_cooldown() } else { order }
    }

    fn is_sanction(&self) -> bool {
        !self.no_sanction && !self.appeal
    }

    /// Refuses a name that the owner has not lost by a sanction, which is a mistyped name or a mistyped owner.
    fn appeal(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        (subject, name, id): (&Subject, &str, &RequestId),
        bars: &[Claim],
    ) -> name_registry::Result<Outcome<Change>> {
        let key = |name: &str| {
            Some(names.rules(&self.namespace).policy().adopt(name).ok()?.name_key().to_owned())
        };
        // In a class with tags, a bar can be on the name without its tag.
        let keys = [name, name.rsplit_once('#').map_or(name, |(part, _)| part)].map(key);
        let is_barred = bars.iter().any(|bar| keys.contains(&key(&bar.name)));

        let (lift, lift_id) =
            (Lift::new(name, &self.request.by.reason), RequestId::new(format!("{id}-unblock"))?);
        conn.transaction(|conn| {
            match names.unblock(conn, &self.namespace, subject.actor(), lift, &lift_id) {
                Ok(_) | Err(Error::Refused(Refusal::NotHeld)) => {}
                Err(error) => return Err(error),
            }
            // The bar of an appeal that is sent again has gone with the first.
            match names.force_rename(conn, subject, self.order(), id)? {
                Outcome::Applied(_) if !is_barred => Err(Refusal::NotHeld.into()),
                outcome => Ok(outcome),
            }
        })
    }

    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Self { namespace, owner, .. } = self;
        let (names, conn) = &mut options.open(namespace)?;
        let subject = Subject::existing(namespace, &self.request.by.staff, owner);
        let subject =
            self.expect_version.into_iter().map(Into::into).fold(subject, Subject::expecting);
        // A placeholder is neither barred nor blocked.
        let had_a_name = names.name_of(conn, namespace, owner)?.is_none_or(|it| !it.needs_name);
        let outcome = match self.to.as_deref() {
            Some(name) if self.appeal => {
                let filter = HoldFilter::default().of_kind(ClaimKind::Barred).kept_for(owner);
                let bars =
                    all_pages(|last| names.holds(conn, namespace, filter, page_after(last)))?;
                let listed =
                    or_dash(bars.first().map(|_| joined(bars.iter().map(|bar| &bar.name))));
                let hint =
                    format!("An appeal needs a name that it is barred from. Those are: {listed}");
                let outcome =
                    self.request.send(|id| self.appeal(names, conn, (&subject, name, id), &bars));
                outcome.map_err(|failure| failure.with_hint_for("not_held", &hint))?
            }
            _ => {
                let outcome =
                    self.request.send(|id| names.force_rename(conn, &subject, self.order(), id));
                outcome.map_err(|failure| failure.with_hint_for("taken", IF_TAKEN))?
            }
        };
        let breach = self.to.as_deref().and_then(|name| {
            names.for_kind(owner.kind()).rules(namespace).policy().parse(name).err()
        });

        let answer = written(outcome, |answer, change| {
            let old = or_dash(change.old_name.as_ref());
            match &change.new_name {
                Some(new) => say!(answer, "{owner} was {old}, and is now {new}."),
                None => say!(answer, "{owner} is deleted. If it is restored, it has its new name."),
            }
            if self.appeal {
                say!(answer, "Its bar on that name is lifted, and so is any block.");
            }
            if self.is_sanction() && had_a_name {
                say!(
                    answer,
                    "This was a sanction, so it cannot choose its old name again. `rename --appeal` undoes that."
                );
            }
            if self.block_old_name && had_a_name {
                say!(answer, "Its old name is blocked for everyone.");
            }
            if let Some(breach) = &breach {
                say!(answer, "A player could not have chosen the new name: {breach}.");
            }
        });
        Ok(answer.following_up(format!(
            "Your own table must follow: store the new name of {owner} there, unless a reader of the outbox does that."
        )))
    }
}
