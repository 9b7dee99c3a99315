//! Exporting and erasing what is kept about an account and its owners.

use std::collections::{BTreeSet, HashSet};

use clap::Args;
use diesel::{Connection as _, PgConnection};
use name_registry::privacy::Export;
use name_registry::worlds::Passport;
use name_registry::{Actor, Error, InvalidInput, Namespace, Owner, Peer, Refusal};
use serde_json::json;

use super::lists::{claims_table, records_table};
use super::reads::changes_table;
use crate::arguments::Signature;
use crate::database::{any_rules, require_known};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{Answer, SAMPLE_SIZE, count, row, say, time};

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Subjects {
    /// Each owner as a namespace and an owner, such as world-1:character character:1001. List all of an account's own
    /// characters, since the registry cannot tell which those are
    #[arg(value_name = "NAMESPACE OWNER")]
    owners: Vec<String>,
    /// The account, in every namespace of this database
    #[arg(long, value_name = "ID")]
    account: Option<Actor>,
    /// An owner that has been in several databases, by the passport that this command printed in another one
    #[arg(long)]
    passport: Vec<Passport>,
}

fn pairs(owners: &[Peer]) -> Vec<(&Namespace, &Owner)> {
    owners.iter().map(|it| (&it.namespace, &it.owner)).collect()
}

fn is_empty(export: &Export) -> bool {
    let Export { claims, changes, hold_records, requests, rates, .. } = export;
    claims.len() + changes.len() + hold_records.len() + requests.len() + rates.len() == 0
}

fn other_databases(answer: Answer, command: &str, passports: &[Passport]) -> Answer {
    let options: Vec<_> =
        BTreeSet::from_iter(passports).iter().map(|it| format!("--passport {it}")).collect();
    if options.is_empty() {
        return answer;
    }
    answer.following_up(format!(
        "An owner has been in other databases too. If you have not yet, run `{command}` in each of them, with {}",
        options.join(" ")
    ))
}

/// What a database has of the subjects.
struct Found {
    /// Those that were listed, and those that have one of the passports.
    owners: Vec<Peer>,
    export: Export,
    /// What could be a typo, but need not be.
    doubts: Vec<String>,
}

/// It is an error, since a typo must not pass for an answer to a legal request.
fn unknown_owner(Peer { namespace, owner }: &Peer) -> Failure {
    let message = format!("{namespace} has never had {owner}, so nothing was done");
    Failure::new(Exit::Finding, "unknown_owner", message)
}

fn export_owners(conn: &mut PgConnection, owners: &[Peer]) -> Result<Option<Export>> {
    let mut all = None::<Export>;
    for it in owners {
        let one = match any_rules().export_owner(conn, &it.namespace, &it.owner) {
            Err(Error::Refused(Refusal::UnknownOwner)) => return Err(unknown_owner(it)),
            other => other?,
        };
        if let Some(all) = &mut all {
            all.claims.extend(one.claims);
            all.changes.extend(one.changes);
            all.hold_records.extend(one.hold_records);
            all.passports.extend(one.passports);
        } else {
            all = Some(one);
        }
    }
    Ok(all)
}

impl Subjects {
    fn find(&self, options: &Options) -> Result<(PgConnection, Found)> {
        let (listed, []) = self.owners.as_chunks() else {
            return Err(Failure::usage(
                "usage",
                "give each owner as a namespace and an owner, such as world-1:character character:1001",
            ));
        };
        let peer = |[namespace, owner]: &[String; 2]| {
            Ok(Peer { namespace: namespace.parse()?, owner: owner.parse()? })
        };
        let mut owners =
            listed.iter().map(peer).collect::<std::result::Result<Vec<_>, InvalidInput>>()?;

        let mut conn = options.connect()?;
        owners.iter().try_for_each(|it| require_known(&mut conn, &it.namespace))?;
        let mut doubts = Vec::new();
        for passport in &self.passport {
            match any_rules().ids_with(&mut conn, *passport)?.into_iter().next() {
                Some(owner) => owners.push(owner),
                None => doubts.push(format!(
                    "This database has no owner with the passport {passport}. Check it, if the owner has been here."
                )),
            }
        }

        let export = match &self.account {
            Some(account) => {
                Some(any_rules().export_account(&mut conn, account, &pairs(&owners))?)
            }
            None => export_owners(&mut conn, &owners)?,
        };
        if let Some(owner) = export.as_ref().and_then(|it| it.unknown.first()) {
            return Err(unknown_owner(owner));
        }
        let export = export.filter(|export| !is_empty(export)).ok_or_else(|| {
            let message = "this database has nothing of that account or passport";
            Failure::new(Exit::Finding, "nothing_found", message)
        })?;
        Ok((conn, Found { owners, export, doubts }))
    }

    pub fn export(&self, options: &Options) -> Result<Answer> {
        let (_, Found { export, doubts, .. }) = self.find(options)?;

        let mut answer = Answer::new(&export);
        claims_table(&mut answer, &export.claims, "There are no names or holds.");
        say!(answer, "");
        changes_table(&mut answer, &export.changes, "There are no changes.");
        say!(answer, "");
        records_table(&mut answer, &export.hold_records, "There are no records of holds.");
        say!(answer, "");
        answer.heading(
            export.requests.len() + export.rates.len(),
            &["NAMESPACE", "RECORD", "KEPT UNTIL"],
            "There are no records of requests.",
        );
        for request in &export.requests {
            row!(
                answer,
                request.namespace,
                format!("the request {}", request.request_id),
                time(request.kept_until)
            );
        }
        for rate in &export.rates {
            row!(
                answer,
                rate.namespace,
                format!("attempts at {}", rate.action),
                time(rate.kept_until)
            );
        }
        let answer = doubts.iter().fold(answer, Answer::following_up);
        Ok(other_databases(answer, "export", &export.passports))
    }
}

#[derive(Args)]
pub struct Erase {
    #[command(flatten)]
    subjects: Subjects,
    #[command(flatten)]
    by: Signature,
}

impl Erase {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (conn, Found { owners, export, doubts }) = &mut self.subjects.find(options)?;
        let (names, mut unlisted) = (any_rules(), Vec::new());
        if let Some(account) = &self.subjects.account {
            unlisted = unlisted_owners(conn, export, owners)?;
            // It is no error, since an account whose characters were imported has never made a call.
            if is_empty(&names.export_account(conn, account, &[])?) {
                doubts.push(format!(
                    "The registry has nothing of the account {account} itself. Check its id."
                ));
            }
        }
        let preview = doubts.iter().fold(preview(export, owners, &unlisted), Answer::following_up);
        options.confirm(&preview, "Erase all of this?")?;

        let changes = match &self.subjects.account {
            Some(account) => names.erase_account(conn, account, &pairs(owners))?.changes,
            None => conn.transaction(|conn| {
                let each =
                    owners.iter().map(|it| names.erase_owner(conn, &it.namespace, &it.owner));
                Ok::<_, Error>(each.collect::<name_registry::Result<Vec<_>>>()?.concat())
            })?,
        };

        let (Signature { staff, reason }, account) = (&self.by, &self.subjects.account);
        let mut answer = Answer::new(&json!({
            "account": account, "changes": changes, "passports": export.passports, "not_erased": unlisted, "staff": staff, "reason": reason,
        }));
        let and_account = account
            .as_ref()
            .map(|account| format!(" and the account {account}"))
            .unwrap_or_default();
        say!(
            answer,
            "{staff} has erased {}{and_account}. The reason is: {reason}",
            count(changes.len(), "owner id")
        );
        for change in &changes {
            row!(answer, "", change.namespace, change.owner);
        }
        if changes.is_empty() && !owners.is_empty() {
            say!(answer, "The owners were erased already.");
        }
        let answer = doubts.iter().fold(answer, Answer::following_up)
            .following_up("The registry keeps no record of who erased what, so keep this answer.")
            .following_up("Your own tables must follow: erase these names there too, and in your logs and caches.");
        Ok(other_databases(answer, "erase", &export.passports))
    }
}

/// The owners that the account has acted for and that were not listed, under any of their ids.
fn unlisted_owners(conn: &mut PgConnection, export: &Export, listed: &[Peer]) -> Result<Vec<Peer>> {
    let ids = |export: &Export| -> Vec<Peer> {
        export
            .changes
            .iter()
            .map(|it| Peer { namespace: it.namespace.clone(), owner: it.owner.clone() })
            .collect()
    };
    let mut seen: HashSet<_> = export_owners(conn, listed)?.iter().flat_map(ids).collect();
    Ok(ids(export).into_iter().filter(|id| seen.insert(id.clone())).collect())
}

fn preview(export: &Export, listed: &[Peer], unlisted: &[Peer]) -> Answer {
    let Export { claims, changes, hold_records, requests, .. } = export;
    let sample = &claims[..claims.len().min(SAMPLE_SIZE.into())];
    let mut preview = Answer::new(&json!({
        "owners": listed, "claims": claims.len(), "changes": changes.len(), "hold_records": hold_records.len(),
        "requests": requests.len(), "sample": sample, "not_erased": unlisted,
    }));
    say!(preview, "This would erase {} and free their names.", count(listed.len(), "owner"));
    row!(preview, "  Names and holds", claims.len());
    row!(preview, "  Changes", changes.len());
    row!(preview, "  Records of holds", hold_records.len());
    row!(preview, "  Requests", requests.len());
    say!(preview, "");
    claims_table(&mut preview, sample, "None of them has a name or a hold now.");
    if !unlisted.is_empty() {
        say!(preview, "");
        say!(
            preview,
            "The account has also acted for {}, whose names would STAY. List any that are its own.",
            count(unlisted.len(), "other owner")
        );
        unlisted
            .iter()
            .take(SAMPLE_SIZE.into())
            .for_each(|it| row!(preview, "", it.namespace, it.owner));
    }
    preview
}
