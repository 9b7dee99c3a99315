//! Listing holds, blocks and bars, and the record of who placed and lifted them.

use clap::Args;
use name_registry::staff::{HoldFilter, HoldRecord};
use name_registry::{Actor, Claim, ClaimKind, Namespace, Owner};

use crate::database::{all_pages, page_after};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, label, or_dash, row, time};

#[derive(Args)]
pub struct Listing {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// Only those on this name
    #[arg(long)]
    name: Option<String>,
    /// Only those that are kept for this account
    #[arg(long, value_name = "ID", conflicts_with = "owner")]
    account: Option<Actor>,
    /// Only those that are kept for this owner, or barred to it
    #[arg(long)]
    owner: Option<Owner>,
    /// List who placed and lifted them instead, newest first
    #[arg(long)]
    history: bool,
}

impl Listing {
    pub fn run(&self, options: &Options, kind: Option<ClaimKind>) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let filter = kind.into_iter().fold(HoldFilter::default(), HoldFilter::of_kind);
        let filter = self.name.as_deref().into_iter().fold(filter, HoldFilter::on_name);
        let filter = self.account.iter().fold(filter, HoldFilter::kept_for);
        let filter = self.owner.iter().fold(filter, HoldFilter::kept_for);

        let mut answer;
        if self.history {
            let records = all_pages(|last| {
                names.hold_history(conn, &self.namespace, filter, page_after(last))
            })?;
            answer = Answer::new(&records);
            records_table(&mut answer, &records, "None was placed or lifted.");
        } else {
            let claims =
                all_pages(|last| names.holds(conn, &self.namespace, filter, page_after(last)))?;
            answer = Answer::new(&claims);
            claims_table(&mut answer, &claims, "None is in force.");
        }
        Ok(answer)
    }
}

pub fn claims_table(answer: &mut Answer, claims: &[Claim], if_none: &str) {
    answer.heading(
        claims.len(),
        &["NAMESPACE", "KIND", "NAME", "OWNER", "ACCOUNT", "UNTIL", "BY", "REASON"],
        if_none,
    );
    for claim in claims {
        row!(
            answer,
            claim.namespace,
            label(claim.kind),
            claim.name,
            or_dash(claim.owner.as_ref()),
            or_dash(claim.actor.as_ref()),
            time(claim.ends_at),
            or_dash(claim.placed_by.as_ref()),
            or_dash(claim.reason.as_ref()),
        );
    }
}

pub fn records_table(answer: &mut Answer, records: &[HoldRecord], if_none: &str) {
    answer.heading(
        records.len(),
        &["TIME", "ACTION", "KIND", "NAME", "OWNER", "ACCOUNT", "BY", "REASON"],
        if_none,
    );
    for record in records {
        row!(
            answer,
            time(record.recorded_at),
            label(record.action),
            label(record.kind),
            record.name,
            or_dash(record.owner.as_ref()),
            or_dash(record.account.as_ref()),
            or_dash(record.actor.as_ref()),
            or_dash(record.reason.as_ref()),
        );
    }
}
