//! The player's path: check, reserve, commit, cancel, claim.

mod check;
mod claim_all;
mod suggest;
mod throttle;

use diesel::connection::LoadConnection;
use diesel::pg::Pg;

pub use self::throttle::RateLimit;
use crate::db::{
    Decode, Fingerprint, HoldRule, Op, Reply, Role, Wanted, blocking, call, cooldown, subject_arg,
};
use crate::name::Screen;
use crate::reads;
use crate::registry::{NameRegistry, PgNameRegistry, async_operations, traced};
use crate::types::{
    Availability, Change, CurrentName, Error, Hold, Namespace, Outcome, RequestId, Reservation,
    Result, Rules, Subject, Token, random,
};

/// [`operations!`](crate::registry::operations) for the methods of the trait, which has their docs.
macro_rules! players_path {
    ($(
        fn $name:ident(&$this:ident, $($arg:ident: $type:ty),*) -> $output:ty {
            in $namespace:expr => $op:expr
        }
    )*) => {
        impl<C: LoadConnection<Backend = Pg>> NameRegistry<C> for PgNameRegistry {$(
            fn $name(&$this, conn: &mut C, $($arg: $type),*) -> Result<$output> {
                let (trace, op) = traced!($this, $name, in $namespace => $op);
                blocking::run(conn, &trace, op)
            }
        )*}

        #[cfg(feature = "async")]
        impl<C: diesel_async::AsyncConnection<Backend = Pg>> crate::AsyncNameRegistry<C> for crate::AsyncPgNameRegistry {$(
            async fn $name(&$this, conn: &mut C, $($arg: $type),*) -> Result<$output> {
                // The inherent method.
                Self::$name($this, conn, $($arg),*).await
            }
        )*}

        async_operations! {
            NameRegistry: $(fn $name(&$this, $($arg: $type),*) -> $output { in $namespace => $op })*
        }
    };
}

players_path! {
    fn check(&self, namespace: &Namespace, name: &str) -> Availability {
        in namespace => check::check(self.rules(namespace), namespace, name)
    }
    fn reserve(&self, subject: &Subject, name: &str) -> Reservation {
        in subject.namespace() => reserve(self.rules(subject.namespace()), subject, name)
    }
    fn commit(&self, subject: &Subject, token: &Token, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() =>
            commit(self.rules(subject.namespace()), subject, token, request_id)
    }
    fn cancel(&self, subject: &Subject, token: &Token) -> () {
        in subject.namespace() => cancel(self.rules(subject.namespace()), subject, token)
    }
    fn claim(&self, subject: &Subject, name: &str, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => claim(self.rules(subject.namespace()), subject, name, request_id)
    }
    fn lookup(&self, namespace: &Namespace, name: &str) -> Option<CurrentName> {
        in namespace => reads::lookup(self.rules(namespace), namespace, name)
    }
}

fn reserve(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Reservation>> {
    // Before the name is parsed, so that a swap of the lists in between has it screened again.
    let words = rules.policy.words();
    let wanted = match Wanted::parse(rules, name)?.or_retired(rules) {
        Wanted::Invalid(_, error) => return Err(error.into()),
        wanted => wanted,
    };
    let token = Token::generate()?;

    let call = call!(reserve(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        wanted = &wanted,
        cooldown = cooldown(rules, subject),
        id = random::id()?,
        token_hash = token.hash(),
        lifetime = rules.reservation_lifetime,
        words = words.digest(),
    ));
    Ok(call.within(rules.wait_limit).row(move |reply: Reply<Hold>| {
        let reserved = reply.with_name_error(wanted.into_error()).into_outcome()?.into_inner();
        Ok(Reservation::new(token, reserved.name, Decode::required(reserved.ends_at, "an end")?))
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
    Ok(call.within(rules.wait_limit).screened(
        rules.policy.words(),
        Screen::New,
        naming_result(subject),
    ))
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
    let wanted = Wanted::parse(rules, name)?.or_retired(rules);
    let fingerprint = Fingerprint::of("claim").and_subject(subject).and_name(&wanted);
    let result = naming_result(subject);

    let call = call!(claim(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = fingerprint.request(subject.actor(), request_id, rules),
        wanted = &wanted,
        cooldown = cooldown(rules, subject),
        hold = HoldRule::draw(rules.rename_hold)?,
    ));
    Ok(call
        .within(rules.wait_limit)
        .row(move |reply: Reply<Change>| result(reply.with_name_error(wanted.into_error()))))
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
