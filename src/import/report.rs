//! Reviewing a plan, overriding it, and reading what came of it.

use std::fmt;

use diesel::PgConnection;

use super::staging::INVALID_OWNER;
use super::{Import, ImportError};
use crate::db::{Wanted, call, labels, parsed, record, stems};
use crate::types::{
    Claim, Error, MAX_LIST_LENGTH, Owner, Page, Peer, Result, Stage, check_limit, storable_number,
};

/// A job in numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// How far it has come.
    pub stage: Stage,
    /// The owners that it brings in.
    pub total: u64,
    /// How many of those owners are finished.
    pub done: u64,
    /// Owners that lose their names, and get a placeholder or a name from the host. This includes owners that are
    /// already in the target.
    pub losers: u64,
    /// Rows that are left out.
    pub skipped: u64,
    /// Rows whose name has a look-alike.
    pub look_alikes: u64,
    /// Rows whose name the current policy would refuse. They keep the name.
    pub policy_breaches: u64,
    /// Owners whose id is in use in the target. The job cannot be applied while there are any.
    pub id_clashes: u64,
    /// Rows that changed after the plan.
    pub changed_since_plan: u64,
    /// Holds that the job ends, including sales and promises.
    pub ended_holds: u64,
    /// Losers for which no placeholder is free. The job cannot be applied while there are any.
    pub lacking_placeholders: u64,
}

/// A row's place in the planned stream, counting from 1. The target's own owners and the holds come after the last row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct RowPosition(i64);
storable_number!(RowPosition);

/// An owner or a hold that the report has something to say about.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The row's position.
    pub position: RowPosition,
    /// The owner in the target. `None` if the row's id is not valid, or if the entry is a hold that has no owner in the
    /// target.
    pub owner: Option<Owner>,
    /// Where it comes from.
    pub origin: Origin,
    /// The old name. It can contain any character, so escape it for a terminal or a spreadsheet.
    pub name: String,
    /// The name key, which the entry's rivals have too. `None` when the name is unusable.
    pub name_key: Option<String>,
    /// The look key, which the name's look-alikes have too.
    pub look_key: Option<String>,
    /// What was found.
    pub findings: Vec<Finding>,
    /// What happens to it.
    pub fate: Fate,
    /// The new name of a loser. While the job is planned, this is the host's choice. Once it is applied, this is the
    /// name that the owner got.
    pub new_name: Option<String>,
    /// If the entry is about a hold and not an owner: the hold as it is in its own namespace.
    pub hold: Option<Claim>,
}

/// Where an [`Entry`] comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The host's table.
    Row,
    /// A merge's source, under this id.
    Source(Peer),
    /// The owner or the hold is already in the target, and another row wants its name.
    Incumbent,
    /// It is a [`hold`](Entry::hold) of a merge's source.
    SourceHold,
}

/// What a plan found about a row.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// Another owner has the same name. For a hold, the rival can also be another hold. The entry's fate says whether
    /// it wins.
    Collision,
    /// The name is held, blocked or prepared. For a hold, a look-alike's sale or block counts too.
    Held,
    /// Another name looks the same. Two owners both keep their names. If two holds are kept, the first to be redeemed
    /// wins.
    LookAlike,
    /// The policy would refuse the name today. The owner keeps it.
    #[non_exhaustive]
    BreaksPolicy {
        /// The [`NameError::code`](crate::NameError::code).
        code: String,
        /// Its message.
        message: String,
    },
    /// The name is blank, too long or contains NUL. The owner gets another name.
    #[non_exhaustive]
    UnusableName {
        /// The [`NameError::code`](crate::NameError::code).
        code: String,
        /// Its message.
        message: String,
    },
    /// The kind or id is not valid, so the row is left out.
    #[non_exhaustive]
    InvalidOwner {
        /// What is wrong with it.
        message: String,
    },
    /// An earlier row has the same owner, so this one is left out.
    RepeatedOwner,
    /// The target already has this owner, with another name or with no name. The owner stays as it is.
    AlreadyRegistered,
    /// Another owner has this id in the target.
    IdClash,
    /// The owner, or a claim on its name, changed after the plan was made and before the row was applied.
    ChangedSincePlan,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Collision => f.write_str("same name as another owner or hold"),
            Self::Held => f.write_str("name is held or blocked"),
            Self::LookAlike => f.write_str("looks like another name"),
            Self::BreaksPolicy { message, .. } => write!(f, "breaks the policy: {message}"),
            Self::UnusableName { message, .. } => write!(f, "unusable name: {message}"),
            Self::InvalidOwner { message } => write!(f, "invalid owner: {message}"),
            Self::RepeatedOwner => f.write_str("owner repeats an earlier row"),
            Self::AlreadyRegistered => f.write_str("owner is registered already"),
            Self::IdClash => f.write_str("id is in use in the target"),
            Self::ChangedSincePlan => f.write_str("changed after the plan"),
        }
    }
}

/// What happens to a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// The owner keeps its old name, or the hold stays. If two holds stay, the first to be redeemed wins.
    Keep,
    /// The owner loses its name, and gets a placeholder or the host's choice. Offer its player a free rename.
    Replace,
    /// The row changes nothing.
    Skip,
    /// The hold ends. Refund whoever has paid for it.
    End,
}

/// The host's decision about a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision<'a> {
    /// It keeps its name, and its rivals lose.
    Keep,
    /// It gets a placeholder.
    Placeholder,
    /// It gets this name, which the policy does not check. If the name is not free, it gets a placeholder.
    Rename(&'a str),
    /// It gets this id in place of one that clashes.
    Id(&'a Owner),
    /// The row is a hold, and the hold ends.
    End,
}

impl Import<'_> {
    /// The job in numbers.
    ///
    /// # Errors
    ///
    /// [`UnknownJob`](ImportError::UnknownJob).
    pub fn summary(&self, conn: &mut PgConnection) -> Result<Summary> {
        let job = self.job(conn)?;
        self.summary_of(conn, &job)
    }

    pub(super) fn summary_of(&self, conn: &mut PgConnection, job: &str) -> Result<Summary> {
        let summary =
            call!(import_summary(namespace = &self.target, job = job, stems = stems(&self.rules)?));
        self.read(conn, summary)?.pop().ok_or(ImportError::UnknownJob.into())
    }

    /// The rows that the report has something to say about, in order of position. Before `apply` this shows the plan,
    /// and afterwards it shows what happened.
    ///
    /// # Errors
    ///
    /// A page limit out of range; [`UnknownJob`](ImportError::UnknownJob).
    pub fn report(&self, conn: &mut PgConnection, page: Page<RowPosition>) -> Result<Vec<Entry>> {
        Ok(self.reported(conn, page)?.into_iter().map(Reported::into_entry).collect())
    }

    fn reported(&self, conn: &mut PgConnection, page: Page<RowPosition>) -> Result<Vec<Reported>> {
        let job = &*self.job(conn)?;
        let (after, limit) = (page.after.map_or(0, i64::from), check_limit(page.limit)?);
        self.read(
            conn,
            call!(import_report(namespace = &self.target, job = job, after = after, limit = limit)),
        )
    }

    /// Asks the host for the rank of every rival for a name. The rivals are owners, including the target's own, and
    /// each [`hold`](Entry::hold) except holds on names that owners left. The rival with the highest rank keeps the
    /// name. Like planning, this does nothing once the job is being applied.
    ///
    /// # Errors
    ///
    /// The first error of `rank_of`. Run it again to rank the rest.
    pub fn rank<E: From<Error>>(
        &self,
        conn: &mut PgConnection,
        mut rank_of: impl FnMut(&mut PgConnection, &Entry) -> Result<i64, E>,
    ) -> Result<Summary, E> {
        let job = &*self.job(conn)?;
        let mut page = Page::first(MAX_LIST_LENGTH);
        let is_open = !matches!(self.summary(conn)?.stage, Stage::Applying | Stage::Done);
        while is_open
            && let rows = self.reported(conn, page)?
            && let Some(last) = rows.last().map(|row| row.position)
        {
            let rivals = rows.into_iter().filter(|row| row.is_rival).map(Reported::into_entry);
            let (positions, ranks): (Vec<i64>, Vec<i64>) = rivals
                .map(|entry| Ok((entry.position.0, rank_of(conn, &entry)?)))
                .collect::<Result<_, E>>()?;
            self.step(
                conn,
                &call!(import_rank(
                    namespace = &self.target,
                    job = job,
                    positions = positions,
                    ranks = ranks
                )),
            )?;
            page = Page::after(last, MAX_LIST_LENGTH);
        }
        Ok(self.summary(conn)?)
    }

    /// Overrides the plan for one row, whether or not the row is in the report.
    ///
    /// # Errors
    ///
    /// [`ImportError`] when the job is not planned or the decision is not possible for the row;
    /// [`OwnerExists`](crate::Refusal::OwnerExists) when the new id is also in use.
    pub fn decide(
        &self,
        conn: &mut PgConnection,
        position: RowPosition,
        decision: Decision<'_>,
    ) -> Result<()> {
        let job = &*self.job(conn)?;
        let (namespace, position) = (&self.target, position.0);
        let (label, wanted) = match decision {
            Decision::Keep => ("keep", Wanted::Nothing),
            Decision::Placeholder => ("placeholder", Wanted::Nothing),
            Decision::End => ("end", Wanted::Nothing),
            Decision::Rename(name) => {
                ("rename", Wanted::exact(self.rules.policy.adopt_to_give(name)?))
            }
            Decision::Id(owner) => {
                let call = call!(import_give_id(
                    namespace = namespace,
                    job = job,
                    position = position,
                    owner = owner
                ));
                return self.step(conn, &call);
            }
        };
        let call = call!(import_decide(
            namespace = namespace,
            job = job,
            position = position,
            decision = label,
            wanted = &wanted
        ));
        self.step(conn, &call)
    }
}

record! {
    Summary { stage, total, done, losers, skipped, look_alikes, policy_breaches, id_clashes, changed_since_plan, ended_holds, lacking_placeholders }
}
labels! { Fate { "keep" => Keep, "replace" => Replace, "skip" => Skip, "end" => End } }
labels! {
    Finding {
        "repeated" => RepeatedOwner,
        "registered" => AlreadyRegistered,
        "clash" => IdClash,
    }
}
parsed! {
    RowPosition: |position: i64| Self(position);
}

record! {
    #[allow(clippy::struct_excessive_bools, reason = "these are a reply's columns")]
    struct Reported {
        position: RowPosition,
        origin: String,
        owner: Option<Owner>,
        name: Option<String>,
        name_key: Option<String>,
        look_key: Option<String>,
        peer: Option<Peer>,
        fault: Option<String>,
        fault_message: Option<String>,
        id_conflict: Option<Finding>,
        is_rival: bool,
        meets_owner: bool,
        meets_hold: bool,
        has_twin: bool,
        is_late: bool,
        fate: Fate,
        new_name: Option<String>,
        hold: Option<Claim>,
    }
}

impl Reported {
    fn into_entry(self) -> Entry {
        let fault =
            self.fault.zip(self.fault_message).map(|(code, message)| match &self.name_key {
                _ if code == INVALID_OWNER => Finding::InvalidOwner { message },
                Some(_) => Finding::BreaksPolicy { code, message },
                None => Finding::UnusableName { code, message },
            });
        let findings = [
            self.id_conflict,
            self.meets_owner.then_some(Finding::Collision),
            self.meets_hold.then_some(Finding::Held),
            fault,
            self.has_twin.then_some(Finding::LookAlike),
            self.is_late.then_some(Finding::ChangedSincePlan),
        ];
        let origin = match self.peer {
            Some(peer) => Origin::Source(peer),
            None if self.origin == "incumbent" => Origin::Incumbent,
            None if self.hold.is_some() => Origin::SourceHold,
            None => Origin::Row,
        };
        Entry {
            position: self.position,
            owner: self.owner,
            origin,
            name: self.name.unwrap_or_default(),
            name_key: self.name_key,
            look_key: self.look_key,
            findings: findings.into_iter().flatten().collect(),
            fate: self.fate,
            new_name: self.new_name,
            hold: self.hold,
        }
    }
}
