//! The player's path: check, reserve, commit, cancel, claim.

mod check;
mod claim_all;
mod suggest;
mod throttle;

use diesel::connection::LoadConnection;
use diesel::pg::Pg;

pub use self::throttle::RateLimit;
use crate::db::{
    Fingerprint, Op, Reply, Wanted, account_arg, blocking, call, naming_rules, rules_arg,
};
use crate::name::Screen;
use crate::reads;
use crate::registry::{NameRegistry, PgNameRegistry, async_operations, traced};
use crate::types::{
    Availability, Change, CurrentName, Error, Namespace, Outcome, RequestId, Reservation, Result,
    Rules, Subject, Token,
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

fn reserve(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Reply, Reservation>> {
    // Before the name is parsed, so that a swap of the lists in between has it screened again.
    let words = rules.policy.words();
    let wanted = match Wanted::parse(rules, name)?.or_retired(rules) {
        Wanted::Invalid(_, error) => return Err(error.into()),
        wanted => wanted,
    };
    let token = Token::generate()?;

    let call = call!(reserve(
        subject.namespace(),
        naming_rules(rules, subject, None)?,
        subject,
        &wanted,
        token.hash(),
        rules.reservation_lifetime,
        words.digest(),
    ));
    Ok(call.within(rules.wait_limit).decode(move |reply: Reply| {
        let name = wanted.name().map(ToString::to_string).unwrap_or_default();
        let fields = reply.with_name_error(wanted.into_error()).into_fields()?;
        Ok(Reservation::new(token, fields.name_or(name), fields.required(fields.moment)?))
    }))
}

fn commit(
    rules: &Rules,
    subject: &Subject,
    token: &Token,
    request_id: &RequestId,
) -> Result<Op<Reply, Outcome<Change>>> {
    subject.identified_owner()?;
    let hash = token.hash();
    let request =
        Fingerprint::of("commit").and_subject(subject).and(hash.0).request(request_id, rules);

    let call = call!(commit(
        subject.namespace(),
        naming_rules(rules, subject, rules.rename_hold)?,
        subject,
        request,
        hash,
        account_arg(subject),
    ));
    Ok(call.within(rules.wait_limit).screened(
        rules.policy.words(),
        Screen::New,
        naming_result(subject),
    ))
}

fn cancel(rules: &Rules, subject: &Subject, token: &Token) -> Result<Op<Reply, ()>> {
    let call = call!(cancel(subject.namespace(), rules_arg(rules, None)?, subject, token.hash()));
    Ok(call.within(rules.wait_limit).decode(Reply::into_unit))
}

fn claim(
    rules: &Rules,
    subject: &Subject,
    name: &str,
    request_id: &RequestId,
) -> Result<Op<Reply, Outcome<Change>>> {
    subject.identified_owner()?;
    let wanted = Wanted::parse(rules, name)?.or_retired(rules);
    let request =
        Fingerprint::of("claim").and_subject(subject).and_name(&wanted).request(request_id, rules);
    let result = naming_result(subject);

    let call = call!(claim_name(
        subject.namespace(),
        naming_rules(rules, subject, rules.rename_hold)?,
        subject,
        request,
        &wanted,
        account_arg(subject),
    ));
    Ok(call
        .within(rules.wait_limit)
        .decode(move |reply: Reply| result(reply.with_name_error(wanted.into_error()))))
}

/// Reads the reply to a creation or a rename. The replay of a creation is an error, so that the
/// host's `?` rolls back the row that it has just inserted.
fn naming_result(subject: &Subject) -> impl Fn(Reply) -> Result<Outcome<Change>> + Send + use<> {
    let is_creation = subject.creation_kind().is_some();
    move |reply| match reply.into_change()? {
        Outcome::Replayed(first) if is_creation => Err(Error::AlreadyCreated(Box::new(first))),
        outcome => Ok(outcome),
    }
}
