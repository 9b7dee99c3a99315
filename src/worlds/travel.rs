//! Transferring an owner to a world in another database.

use chrono::{DateTime, Utc};

use crate::db::{
    Arg, Decode, Op, Reply, Role, Value, Wanted, call, claim_label, composite, labels, record,
    subject_arg, subject_as,
};
use crate::lifecycle::{IfTaken, Terms, Transfer};
use crate::name::{Name, NamePolicy};
use crate::regions::{Admission, Prepared, World};
use crate::registry::{Rulebook, operations};
use crate::types::{
    Actor, Change, ClaimKind, Namespace, Outcome, Owner, Passport, Peer, RequestId, Result,
    Subject, Version,
};

/// An owner on its way to another database, with all that the registry there needs to know of it.
///
/// Under the `serde` feature it can go from one of your servers to another. Never let a client see it or make it. It
/// contains the staff's reasons for the owner's bars, and the target trusts it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[must_use = "the owner is pending until it arrives, or the departure is revoked"]
pub struct Departure {
    /// The departure's prepared claim in the source. To call the transfer off,
    /// [`revoke`](crate::PgNameRegistry::revoke) it in the target.
    pub prepared: Prepared,
    /// The owner's namespace and id in the target.
    pub to: Peer,
    wishes: Wishes,
    /// `None` once the source has settled the claim.
    papers: Option<Papers>,
    rights: Vec<CarriedRight>,
}

/// The options that the subject and the transfer gave.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Wishes {
    actor: Actor,
    skips_cooldown: bool,
    staff_reason: Option<String>,
    name: Option<String>,
    fallback: Fallback,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
enum Fallback {
    Refuse,
    Rename(String),
    Placeholder,
}

record! {
    #[derive(Debug, Clone, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    struct Papers {
        passport: Passport,
        version: Version,
        renamed_at: Option<DateTime<Utc>>,
        needs_name: bool,
    }
}

record! {
    /// A bar, or a right that goes with a placeholder.
    #[derive(Debug, Clone, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    struct CarriedRight {
        kind: ClaimKind,
        name: String,
        placed_by: Option<Actor>,
        reason: Option<String>,
        lost_in: Option<Policy>,
    }
}

/// Under which policy an owner had the name that it has lost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
enum Policy {
    OfTheSource,
    Other,
}

labels! { Policy { "other_policy" => Other, _ => OfTheSource } }

/// An owner that has come from another database.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Arrival {
    /// The change in the target, with the name that the owner has there.
    pub change: Change,
    /// [`confirm`](crate::PgNameRegistry::confirm) it in the source, once the target's transaction has committed.
    pub admission: Admission,
}

operations! {
    /// In the source: begins a [`transfer`](Self::transfer) to a world in another database. The owner keeps its
    /// name here, and its other writes are refused as pending, until the departure is confirmed or withdrawn.
    ///
    /// It is a [prepared claim](crate::regions), so [`overdue`](Self::overdue) lists it after a crash. Sending the
    /// request again gives the same departure, and each later step is then a replay too.
    ///
    /// # Errors
    ///
    /// Refused when the owner is unknown, released, stale or pending. The replay of a departure that has been
    /// withdrawn is [`Revoked`](crate::Refusal::Revoked). [`InTransaction`](crate::Error::InTransaction).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, source, world, account| {
    /// # let database = TestDatabase::migrated();
    /// # let target = &mut database.connect();
    /// use name_registry::regions::{World, WorldId};
    ///
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let (there, its_database) = (Namespace::new("world-2", "character")?, World::new(&WorldId::new("seoul-2")?));
    /// let departure = names.depart(source, &arin, Transfer::to(&there), &its_database, &RequestId::new(1)?)?;
    ///
    /// // Insert your own row in the same transaction as this, and delete the old one with `confirm`.
    /// let arrival = names.arrive(target, &departure.into_inner())?.into_inner();
    /// let _ = names.confirm(source, &arrival.admission)?;
    /// assert!(names.lookup(source, world, "Arin")?.is_none() && names.lookup(target, &there, "Arin")?.is_some());
    /// # Ok(()) }) }
    /// ```
    fn depart(&self, subject: &Subject, transfer: Transfer<'_>, world: &World, request_id: &RequestId) -> Outcome<Departure> {
        in subject.namespace() => depart(&self.rulebook, subject, transfer, world, request_id)
    }

    /// Call this in the target, inside the transaction that inserts the character. Insert the character only if the
    /// outcome is `Applied`. The owner's cooldown, bars and lost name come along. Names that are held for the owner
    /// here stay held under its new id.
    ///
    /// # Errors
    ///
    /// The refusals of a [`transfer`](Self::transfer) that concern its target. After a refusal,
    /// [`revoke`](Self::revoke) the departure here and settle it in the source, so that the owner need not wait for the
    /// reconciler. [`Revoked`](crate::Refusal::Revoked) when the reconciler came first, or the target has moved under
    /// another name.
    fn arrive(&self, departure: &Departure) -> Outcome<Arrival> {
        in &departure.to.namespace => arrive(&self.rulebook, departure)
    }

    /// The ids under which this database knows the owner of a passport. Exporting or erasing any one of these ids
    /// covers the others too.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn ids_with(&self, passport: Passport) -> Vec<Peer> {
        call!(ids_with_passport(passport = passport.0)).within(self.rulebook.others.wait_limit).rows(Ok)
    }
}

record! {
    struct DepartureRow {
        reply: Reply<Prepared>,
        papers: Option<Papers>,
        carried: Option<CarriedRight>,
    }
}

fn peer_arg(namespace: &Namespace, owner: &Owner) -> Arg {
    composite!(peer(namespace, owner))
}

fn depart(
    rulebook: &Rulebook,
    subject: &Subject,
    transfer: Transfer<'_>,
    world: &World,
    request_id: &RequestId,
) -> Result<Op<Outcome<Departure>>> {
    let (rules, terms) =
        (rulebook.of_subject(subject), Terms::new("depart", rulebook, subject, transfer)?);
    let to = Peer { namespace: transfer.target.clone(), owner: terms.owner.clone() };
    let wishes = Wishes {
        actor: subject.actor().clone(),
        skips_cooldown: subject.skips_cooldown(),
        staff_reason: subject.checked_reason()?.map(str::to_owned),
        name: transfer.name.map(str::to_owned),
        fallback: match transfer.if_taken {
            IfTaken::Refuse => Fallback::Refuse,
            IfTaken::Rename(name) => Fallback::Rename(name.to_owned()),
            IfTaken::Placeholder => Fallback::Placeholder,
        },
    };

    let call = call!(depart(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request =
            terms.fingerprint.and(world.id().as_str()).request(subject.actor(), request_id, rules),
        destination = peer_arg(&to.namespace, &to.owner),
        world = world.arg()?,
    ));
    let op = call.within(rules.wait_limit).rows(|rows: Vec<DepartureRow>| {
        let mut rows = rows.into_iter();
        let DepartureRow { reply, papers, .. } = DepartureRow::required(rows.next(), "a row")?;
        let rights = rows.filter_map(|row| row.carried).collect();
        Ok(reply.into_outcome()?.map(|prepared| Departure { prepared, to, wishes, papers, rights }))
    });
    Ok(op.alone())
}

impl Departure {
    fn subject(&self) -> Subject {
        let Wishes { actor, skips_cooldown, staff_reason, .. } = &self.wishes;
        let subject = Subject::existing(&self.prepared.namespace, actor, &self.prepared.owner);
        let subject = if *skips_cooldown { subject.skipping_cooldown() } else { subject };
        staff_reason.as_deref().into_iter().fold(subject, Subject::as_staff)
    }

    fn transfer(&self) -> Transfer<'_> {
        let if_taken = match &self.wishes.fallback {
            Fallback::Refuse => IfTaken::Refuse,
            Fallback::Rename(name) => IfTaken::Rename(name),
            Fallback::Placeholder => IfTaken::Placeholder,
        };
        Transfer {
            target: &self.to.namespace,
            owner: Some(&self.to.owner),
            name: self.wishes.name.as_deref(),
            if_taken,
        }
    }

    fn papers_arg(&self) -> Arg {
        self.papers.as_ref().map_or(Arg::Label(None), |papers| {
            composite!(papers(
                papers.passport.0,
                i64::from(papers.version),
                papers.renamed_at,
                papers.needs_name
            ))
        })
    }

    /// If a name has no key in the target, nobody can take it there, so its right is left out.
    fn luggage_arg(&self, policy: &NamePolicy) -> Arg {
        let keyed =
            self.rights.iter().filter_map(|right| Some((right, policy.adopt(&right.name).ok()?)));
        let rights: Vec<_> = keyed.collect();
        let column = |field: for<'a> fn(&'a CarriedRight, &'a Name) -> Option<&'a str>| {
            Value::Texts(Some(
                rights.iter().map(|(right, name)| field(right, name).map(str::to_owned)).collect(),
            ))
        };
        composite!(luggage(
            column(|right, _| Some(claim_label(right.kind))),
            column(|_, name| Some(name.display())),
            column(|_, name| Some(name.name_key())),
            column(|_, name| Some(name.look_key())),
            column(|right, _| right.placed_by.as_ref().map(Actor::as_str)),
            column(|right, _| right.reason.as_deref()),
            column(|right, _| right.lost_in.map(|policy| match policy {
                Policy::OfTheSource => "other_world",
                Policy::Other => "other_policy",
            })),
        ))
    }
}

fn arrive(rulebook: &Rulebook, departure: &Departure) -> Result<Op<Outcome<Arrival>>> {
    let (subject, prepared) = (departure.subject(), &departure.prepared);
    let terms = Terms::new("arrive", rulebook, &subject, departure.transfer())?;
    let (rules, admission) = (terms.rules, Admission(prepared.clone()));
    let name = rules.policy.adopt(&prepared.name)?;

    let screening = terms.screening.of(name.display());
    let call = call!(arrive(
        namespace = &departure.to.namespace,
        key_scheme = rules.key_scheme(),
        subject = subject_as(&subject, Role::Player, subject.actor(), Some(terms.owner))?,
        generation = prepared.generation,
        from = peer_arg(&prepared.namespace, &prepared.owner),
        papers = departure.papers_arg(),
        name = &Wanted::exact(name),
        luggage = departure.luggage_arg(&rules.policy),
        terms = terms.arg,
    ));
    Ok(call.within(rules.wait_limit).screened(screening, move |reply: Reply<Change>| {
        let outcome = reply.with_name_error(terms.name_error).into_outcome()?;
        Ok(outcome.map(|change| Arrival { change, admission }))
    }))
}
