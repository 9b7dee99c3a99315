//! The player's path: check, reserve, commit, cancel, claim.

mod check;
mod claim_all;
mod create_unnamed;
mod suggest;
mod throttle;
mod traits;

pub use self::throttle::RateLimit;
use self::traits::players_path;
use crate::db::{
    Decode, Fingerprint, HoldRule, Op, Reply, Role, Screening, Wanted, call, cooldown, subject_arg,
};
use crate::reads;
use crate::types::{
    Availability, Change, CurrentName, Error, Hold, Namespace, Outcome, RequestId, Reservation,
    Result, Rules, Subject, Token, random,
};

players_path! {
    /// Whether a player with no right to the name could take it now. It works on a standby.
    ///
    /// # Errors
    ///
    /// A refusal is not an error here. An invalid or taken name is [`Availability::Unavailable`].
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// assert!(names.check(conn, world, "Mira")?.is_available());
    /// assert_eq!(names.check(conn, world, "ARIN")?, Availability::Unavailable(Refusal::Taken));
    /// # Ok(()) }) }
    /// ```
    fn check(&self, namespace: &Namespace, name: &str) -> Availability {
        in namespace => check::check(self.rules(namespace), namespace, name)
    }

    /// Keeps a name for the subject until a deadline, five minutes by default.
    ///
    /// In a namespace, an actor can have one reservation at a time. A new reservation replaces the old one only if it
    /// succeeds. Reserving the same name again gives another token, and the latest four tokens all work until one of
    /// them is used. Reserving the same name, another spelling of it or a look-alike does not extend the deadline.
    ///
    /// # Errors
    ///
    /// The refusals of [`claim`](Self::claim), and [`OwnerBusy`](crate::Refusal::OwnerBusy).
    fn reserve(&self, subject: &Subject, name: &str) -> Reservation {
        in subject.namespace() => reserve(self.rulebook.of_subject(subject), subject, name)
    }

    /// Gives the owner the name that the token reserved. Call it inside the transaction that updates the host's own
    /// rows, after locking those rows.
    ///
    /// # Errors
    ///
    /// [`InvalidToken`](crate::Refusal::InvalidToken), [`Expired`](crate::Refusal::Expired), and the refusals of
    /// [`claim`](Self::claim), because the commit checks blocks and the cooldown again, and the word lists if they have
    /// changed. Changed lists cost a second round trip. The replay of a creation is
    /// [`Error::AlreadyCreated`](crate::Error::AlreadyCreated).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let subject = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let token = names.reserve(conn, &subject, "아린")?.token;
    ///
    /// let request_id = RequestId::new("the client's key")?;
    /// assert!(names.commit(conn, &subject, &token, &request_id)?.is_applied());
    /// assert!(!names.commit(conn, &subject, &token, &request_id)?.is_applied());
    /// # Ok(()) }) }
    /// ```
    fn commit(&self, subject: &Subject, token: &Token, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() =>
            commit(self.rulebook.of_subject(subject), subject, token, request_id)
    }

    /// Gives up a reservation. If the token matches no reservation of the subject, the call changes nothing and is not
    /// refused. So cancelling twice is harmless.
    ///
    /// # Errors
    ///
    /// A cancel is refused during a move or a wipe, or if the owner is not at the version that the subject expects. It
    /// is not refused for a wrong token, or while an import or a merge has paused the namespace.
    fn cancel(&self, subject: &Subject, token: &Token) -> () {
        in subject.namespace() => cancel(self.rulebook.of_subject(subject), subject, token)
    }

    /// Reserves and commits in one step, for a game with no confirmation screen. It also redeems a
    /// name that is held for the actor.
    ///
    /// # Errors
    ///
    /// A [`Refusal`](crate::Refusal) when the name is invalid, taken, held or unchanged; when the
    /// owner is not as the subject says or is in its cooldown; when the request id was used for
    /// something else; or when the namespace is paused. The replay of a creation is
    /// [`Error::AlreadyCreated`](crate::Error::AlreadyCreated).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let subject = Subject::creation(world, account, &Owner::new("character", 1002)?);
    /// let refused = names.claim(conn, &subject, "Ａｒｉｎ", &RequestId::new(1)?).unwrap_err();
    /// assert_eq!(refused.refusal(), Some(&Refusal::Taken));
    ///
    /// let change = names.claim(conn, &subject, "Mira", &RequestId::new(2)?)?.into_inner();
    /// assert_eq!(change.name(), "Mira");
    /// # Ok(()) }) }
    /// ```
    fn claim(&self, subject: &Subject, name: &str, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => claim(self.rulebook.of_subject(subject), subject, name, request_id)
    }

    /// The owner that has the name, in any case or width. This never returns a reservation, a hold or a name that only
    /// looks alike. It does not validate the name, so it finds imported names that the current policy refuses. It works
    /// on a standby.
    ///
    /// It also finds a name as another keyboard types it, such as `O’Hara` for `O'Hara`. An exact match wins. If there
    /// is no exact match and two other spellings both exist, it returns neither.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) only for text that is too long or has NUL.
    fn lookup(&self, namespace: &Namespace, name: &str) -> Option<CurrentName> {
        in namespace => reads::lookup(self.rules(namespace), namespace, name)
    }
}

fn reserve(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Reservation>> {
    // Read the lists before the name is parsed. If they are swapped in between, the commit then checks the name again.
    let words = rules.policy.words();
    let wanted = Wanted::typed(rules, subject, name)?;
    let token = Token::generate()?;

    let call = call!(reserve(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        cooldown = cooldown(rules, subject),
        id = random::id()?,
        token_hash = token.hash(),
        lifetime = rules.reservation_lifetime,
        words = words.digest(),
    ));
    Ok(call.within(rules.wait_limit).naming(rules, wanted, move |reply: Reply<Hold>| {
        let reserved = reply.into_outcome()?.into_inner();
        let ends_at = Decode::required(reserved.ends_at, "an end")?;
        Ok(Op::ready(Reservation::new(token, reserved.name, ends_at)))
    }))
}

fn commit(
    rules: &Rules,
    subject: &Subject,
    token: &Token,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    subject.identified_owner()?;
    let hash = token.hash();
    let fingerprint = Fingerprint::of("commit").and_subject(subject).and(hash.0);

    let call = call!(commit(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = fingerprint.request(subject.actor(), request_id, rules),
        token_hash = hash,
        cooldown = cooldown(rules, subject),
        hold = HoldRule::draw(rules.rename_hold)?,
    ));
    Ok(call
        .within(rules.wait_limit)
        .screened(Screening::for_words(rules, subject), naming_result(subject)))
}

fn cancel(rules: &Rules, subject: &Subject, token: &Token) -> Result<Op<()>> {
    let call = call!(cancel(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        token_hash = token.hash(),
    ));
    Ok(call.within(rules.wait_limit).done())
}

fn claim(
    rules: &Rules,
    subject: &Subject,
    name: &str,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    subject.identified_owner()?;
    let wanted = Wanted::typed(rules, subject, name)?;
    let fingerprint = Fingerprint::of("claim").and_subject(subject).and_name(&wanted);
    let result = naming_result(subject);

    let call = call!(claim(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = fingerprint.request(subject.actor(), request_id, rules),
        cooldown = cooldown(rules, subject),
        hold = HoldRule::draw(rules.rename_hold)?,
    ));
    Ok(call
        .within(rules.wait_limit)
        .naming(rules, wanted, move |reply| result(reply).map(Op::ready)))
}

/// Reads the reply to a creation or a rename. The replay of a creation is an error, so that the
/// host's `?` rolls back the row that it has just inserted.
fn naming_result(
    subject: &Subject,
) -> impl Fn(Reply<Change>) -> Result<Outcome<Change>> + Send + use<> {
    let is_creation = subject.creation_kind().is_some();
    move |reply| match reply.into_outcome()? {
        Outcome::Replayed(first) if is_creation => Err(Error::AlreadyCreated(Box::new(first))),
        outcome => Ok(outcome),
    }
}
