//! Renaming an owner as staff.

use clap::Args;
use diesel::Connection as _;
use name_registry::staff::{ForcedRename, Lift};
use name_registry::{Error, Namespace, Owner, Refusal, RequestId, Subject};

use super::holds::written;
use crate::arguments::{Request, Signature};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, or_dash, say};

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "these are flags")]
pub struct Rename {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The owner, such as character:1001
    owner: Owner,
    /// The new name. The policy and the cooldown do not apply, but nobody else may have it
    #[arg(long, value_name = "NAME", required_unless_present = "placeholder")]
    to: Option<String>,
    /// Give the owner a temporary name, and let the player choose another
    #[arg(long, conflicts_with = "to")]
    placeholder: bool,
    /// Also close the old name to everyone
    #[arg(long)]
    block_old_name: bool,
    /// Do not bar the owner from its old name, as for a typo or a refund. Without this, the rename is a sanction
    #[arg(long)]
    no_sanction: bool,
    /// Undo a sanction: lift any block on the name in --to, and give that name back, in one transaction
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

    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Self { namespace, owner, .. } = self;
        let (names, conn) = &mut options.open(namespace)?;
        let Signature { staff, reason } = &self.request.by;
        let subject = Subject::existing(namespace, staff, owner);
        let subject =
            self.expect_version.into_iter().map(Into::into).fold(subject, Subject::expecting);

        let outcome = self.request.send(|id| {
            conn.transaction(|conn| {
                if let Some(name) = self.to.as_deref().filter(|_| self.appeal) {
                    let (lift, id) =
                        (Lift::new(name, reason), RequestId::new(format!("{id}-unblock"))?);
                    match names.unblock(conn, namespace, staff, lift, &id) {
                        Ok(_) | Err(Error::Refused(Refusal::NotHeld)) => {}
                        Err(error) => return Err(error),
                    }
                }
                names.force_rename(conn, &subject, self.order(), id)
            })
        })?;

        let answer = written(outcome, |answer, change| {
            let old = or_dash(change.old_name.as_ref());
            match &change.new_name {
                Some(new) => say!(answer, "{owner} was {old}, and is now {new}."),
                None => say!(answer, "{owner} is deleted. If it is restored, it has its new name."),
            }
            if self.is_sanction() {
                say!(
                    answer,
                    "This was a sanction, so it cannot choose its old name again. `rename --appeal` undoes that."
                );
            }
            if self.block_old_name {
                say!(answer, "Its old name is blocked for everyone.");
            }
        });
        Ok(answer.following_up(format!(
            "Your own table must follow: store the new name of {owner} there, unless a reader of the outbox does that."
        )))
    }
}
