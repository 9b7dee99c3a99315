//! The player's path: check, reserve, commit, cancel, claim.

mod claim_all;
mod suggest;
mod throttle;

use diesel::connection::LoadConnection;
use diesel::pg::Pg;

pub use self::throttle::RateLimit;
use crate::db::{Fingerprint, Op, Reply, Trace, Wanted, account_arg, blocking, call, rules_arg};
use crate::name::{Name, Screen};
use crate::reads;
use crate::registry::{NameRegistry, PgNameRegistry, async_operations};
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
                blocking::run(conn, &Trace::new(stringify!($name), Some($namespace)), $op.into())
            }
        )*}

        async_operations! {
            NameRegistry: $(fn $name(&$this, $($arg: $type),*) -> $output { in $namespace => $op })*
        }
    };
}

players_path! {
    fn check(&self, namespace: &Namespace, name: &str) -> Availability {
        in namespace => check(self.rules(namespace), namespace, name)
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

fn check(rules: &Rules, namespace: &Namespace, name: &str) -> Op<Vec<Reply>, Availability> {
    match rules.policy.parse(name) {
        Err(error) => Op::Ready(Availability::Unavailable(error.into())),
        Ok(name) => check_names(rules, namespace, vec![name], |mut answers| {
            answers.pop().ok_or_else(|| Error::UnexpectedReply("no answer".to_owned()))
        }),
    }
}

fn check_names<T>(
    rules: &Rules,
    namespace: &Namespace,
    names: Vec<Name>,
    finish: impl FnOnce(Vec<Availability>) -> Result<T> + Send + 'static,
) -> Op<Vec<Reply>, T> {
    let keys =
        |key: fn(&Name) -> &str| names.iter().map(|name| key(name).to_owned()).collect::<Vec<_>>();
    let scheme = rules.key_scheme();

    let forms: Vec<_> =
        names.iter().filter_map(|name| Wanted::chosen(rules, name.clone()).form()).collect();

    call!(check_names(namespace, scheme, keys(Name::name_key), keys(Name::look_key), forms)).decode(
        move |replies: Vec<Reply>| {
            let answers = names.into_iter().zip(replies).map(|(name, reply)| match reply {
                Reply::Available => Ok(Availability::Available(name)),
                Reply::Failed(Error::Refused(refusal)) => Ok(Availability::Unavailable(refusal)),
                other => Err(other.into_error()),
            });
            finish(answers.collect::<Result<_>>()?)
        },
    )
}

fn reserve(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Reply, Reservation>> {
    // Before the name is parsed, so that a swap of the lists in between has it screened again.
    let words = rules.policy.words();
    let name = rules.policy.parse(name)?;
    let token = Token::generate()?;

    let call = call!(reserve(
        subject.namespace(),
        rules_arg(rules, None)?,
        subject,
        &Wanted::chosen(rules, name.clone()),
        token.hash(),
        rules.reservation_lifetime,
        words.digest(),
    ));
    Ok(call.within(rules.wait_limit).decode(move |reply: Reply| {
        let fields = reply.into_fields()?;
        Ok(Reservation::new(token, name.display().to_owned(), fields.required(fields.moment)?))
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
        rules_arg(rules, rules.rename_hold)?,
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
    let wanted = Wanted::parse(rules, name)?;
    let request =
        Fingerprint::of("claim").and_subject(subject).and_name(&wanted).request(request_id, rules);
    let result = naming_result(subject);

    let call = call!(claim_name(
        subject.namespace(),
        rules_arg(rules, rules.rename_hold)?,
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
