//! Several claims, all or none.

use std::time::Duration;

use super::naming_result;
use crate::db::{
    Arg, Decode, Fingerprint, HoldRule, Op, Reply, Role, Verdict, Wanted, call, composite,
    cooldown, record, subject_arg,
};
use crate::registry::{Rulebook, operations};
use crate::types::{
    Change, Error, Field, InvalidInput, Outcome, Refusal, RequestId, Result, Subject,
};

const MAX_CLAIMS_AT_ONCE: usize = 8;

operations! {
    /// Up to eight [`claim`](Self::claim)s, such as for a guild's name and its tag. Either all succeed or none does.
    /// The call locks in a fixed order, so two such calls cannot deadlock. The changes come in the order of the claims.
    ///
    /// A claim of the name that its owner already has makes no change. The request is refused as
    /// [`Unchanged`](Refusal::Unchanged) only if it changes nothing at all.
    ///
    /// The owners can take each other's names, so two claims make a swap in which neither name is ever free. If an
    /// earlier claim takes an owner's name, that owner first gets a placeholder for a moment, or no name if no
    /// placeholder is free. So the outbox never shows one name on two owners. That extra change is in the owner's
    /// history, but not in the answer.
    ///
    /// # Errors
    ///
    /// [`Refusal::OneOf`] says which claim was refused and why. If any claim is a creation, a
    /// replay is [`Error::AlreadyCreated`] with the first such change.
    #[doc(alias = "swap")]
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let guild = Owner::new("guild", 5)?;
    /// let name = Subject::creation(&Namespace::new("world-1", "guild")?, account, &guild);
    /// let tag = Subject::creation(&Namespace::new("world-1", "guild-tag")?, account, &guild);
    ///
    /// let changes = names.claim_all(conn, &[(&name, "Night Watch"), (&tag, "NW")], &RequestId::new(1)?)?;
    /// assert_eq!(changes.into_inner().len(), 2);
    ///
    /// // A swap.
    /// let (a, b) = (Owner::new("character", 1001)?, Owner::new("character", 1002)?);
    /// let _ = names.claim(conn, &Subject::creation(world, account, &b), "Mira", &RequestId::new(2)?)?;
    /// let (a, b) = (Subject::existing(world, account, &a), Subject::existing(world, account, &b));
    /// let _ = names.claim_all(conn, &[(&a, "Mira"), (&b, "Arin")], &RequestId::new(3)?)?;
    /// # Ok(()) }) }
    /// ```
    fn claim_all(
        &self,
        claims: &[(&Subject, &str)],
        request_id: &RequestId,
    ) -> Outcome<Vec<Change>> {
        claim_all(&self.rulebook, claims, request_id)
    }
}

fn claim_all(
    rulebook: &Rulebook,
    claims: &[(&Subject, &str)],
    request_id: &RequestId,
) -> Result<Op<Outcome<Vec<Change>>>> {
    Field::ListLength.count(claims.len(), MAX_CLAIMS_AT_ONCE)?;
    rulebook.admit(claims.iter().map(|(subject, _)| subject.namespace()))?;
    let bids = compatible_bids(rulebook, claims)?;
    let fingerprint = bids.iter().fold(Fingerprint::of("claim_all"), |sum, bid| {
        sum.and(bid.subject.namespace().as_str()).and_subject(bid.subject).and_name(&bid.wanted)
    });

    let mut args = Vec::new();
    let mut readers = Vec::new();
    let mut wait_limit = Duration::MAX;
    for (index, Bid { subject, wanted, part }) in bids.into_iter().enumerate() {
        let rules = rulebook.of_subject(subject);
        wait_limit = wait_limit.min(rules.wait_limit);
        args.push(composite!(bid(
            index,
            subject.namespace(),
            rules.key_scheme(),
            subject_arg(subject, Role::Player)?,
            fingerprint.clone().request_part(subject.actor(), request_id, part, rules),
            &wanted,
            cooldown(rules, subject),
            HoldRule::draw(rules.rename_hold)?,
            &Wanted::Placeholder(rules.placeholder_stem()?),
            false,
        )));
        readers.push((naming_result(subject), wanted.error()));
    }

    let call = call!(claim_all(bids = Arg::Array(args))).within(wait_limit);
    Ok(call.rows(move |replies: Vec<BidReply>| {
        let mut outcome = Outcome::Applied(());
        let mut changes = Vec::new();
        for BidReply { index, verdict: Reply { verdict, value } } in replies {
            let verdict = Verdict::required(verdict, "a verdict")?;
            outcome = match index.and_then(|index| Some((index, readers.get(index)?))) {
                // A bid that keeps its name makes no change.
                Some(_)
                    if value.is_none()
                        && matches!(verdict, Verdict::Applied | Verdict::Replayed) =>
                {
                    verdict.into_outcome()?
                }
                Some((index, (read, name_error))) => {
                    let reply =
                        Reply { verdict: Some(verdict), value }.with_name_error(name_error.clone());
                    read(reply)
                        .map_err(|error| one_of(index, error))?
                        .map(|change| changes.push(change))
                }
                None => verdict.into_outcome()?,
            };
        }
        Ok(outcome.map(|()| changes))
    }))
}

/// The answer to one bid or, with no index, a refusal of the whole request.
struct BidReply {
    index: Option<usize>,
    verdict: Reply<Change>,
}

record! {
    BidReply { index, verdict }

    fn is_replay(&self) -> bool {
        self.verdict.is_replay()
    }
}

/// Checks the bids against each other. The routine checks each bid against the database.
fn compatible_bids<'a>(
    rulebook: &Rulebook,
    claims: &[(&'a Subject, &str)],
) -> Result<Vec<Bid<'a>>> {
    let mut bids: Vec<Bid<'_>> = Vec::new();
    for (index, &(subject, name)) in claims.iter().enumerate() {
        let owner = subject.identified_owner()?;
        let rules = rulebook.of_subject(subject);
        let wanted = Wanted::of(rules, subject, name).map_err(|error| one_of(index, error))?;

        let mut part = 0;
        for earlier in bids.iter().filter(|bid| bid.subject.namespace() == subject.namespace()) {
            if earlier.subject.owner() == Some(owner) {
                return Err(InvalidInput::RepeatedOwner.into());
            }
            if let (Some(a), Some(b)) = (earlier.wanted.whole_name(), wanted.whole_name())
                && (a.name_key() == b.name_key() || a.look_key() == b.look_key())
            {
                return Err(one_of(index, Refusal::Taken.into()));
            }
            part += i32::from(earlier.subject.actor() == subject.actor());
        }
        bids.push(Bid { subject, wanted, part });
    }
    Ok(bids)
}

struct Bid<'a> {
    subject: &'a Subject,
    wanted: Wanted,
    /// How many earlier bids have the same namespace and actor, and so the same request key.
    part: i32,
}

/// Says which claim a refusal is about.
fn one_of(index: usize, error: Error) -> Error {
    match error {
        Error::Refused(refusal) => Refusal::OneOf { index, refusal: Box::new(refusal) }.into(),
        _ => error,
    }
}
