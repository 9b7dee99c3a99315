//! The player's path: check, reserve, commit, cancel, claim.

use diesel::connection::LoadConnection;
use diesel::pg::Pg;

use super::call::call;
use super::op::{Op, span};
use super::reply::{Reply, naming_result};
use super::run::run;
use super::write::{Fingerprint, Wanted, rules_arg};
use super::{Classes, PgNameRegistry};
use crate::{
    Availability, Change, CurrentName, Error, Name, NameRegistry, Namespace, Outcome, RequestId,
    Reservation, Result, Subject, Token,
};

/// Implements the trait, and gives the async registry the same methods.
macro_rules! players_path {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $output:ty, [$namespace:expr];)*) => {
        impl<C: LoadConnection<Backend = Pg>> NameRegistry<C> for PgNameRegistry {$(
            fn $name(&self, conn: &mut C, $($arg: $type),*) -> Result<$output> {
                run(conn, &span(stringify!($name), Some($namespace)), self.classes.$name($($arg),*))
            }
        )*}

        async_operations! { NameRegistry: $(fn $name($($arg: $type),*) -> $output, [$namespace];)* }
    };
}

players_path! {
    fn check(namespace: &Namespace, name: &str) -> Availability, [namespace];
    fn reserve(subject: &Subject, name: &str) -> Reservation, [subject.namespace()];
    fn commit(subject: &Subject, token: &Token, request_id: &RequestId) -> Outcome<Change>, [subject.namespace()];
    fn cancel(subject: &Subject, token: &Token) -> (), [subject.namespace()];
    fn claim(subject: &Subject, name: &str, request_id: &RequestId) -> Outcome<Change>, [subject.namespace()];
    fn lookup(namespace: &Namespace, name: &str) -> Option<CurrentName>, [namespace];
}

impl Classes {
    #[allow(clippy::unnecessary_wraps, reason = "every operation has this shape")]
    fn check(&self, namespace: &Namespace, name: &str) -> Result<Op<Vec<Reply>, Availability>> {
        Ok(match self.rules(namespace).policy.parse(name) {
            Err(error) => Op::Ready(Availability::Unavailable(error.into())),
            Ok(name) => self.check_names(namespace, vec![name], |mut answers| {
                answers.pop().ok_or_else(|| Error::UnexpectedReply("no answer".to_owned()))
            }),
        })
    }

    pub(super) fn check_names<T>(
        &self,
        namespace: &Namespace,
        names: Vec<Name>,
        finish: impl FnOnce(Vec<Availability>) -> Result<T> + Send + 'static,
    ) -> Op<Vec<Reply>, T> {
        let keys = |key: fn(&Name) -> &str| {
            names.iter().map(|name| key(name).to_owned()).collect::<Vec<_>>()
        };
        let scheme = self.rules(namespace).key_scheme();

        call!(check_names(namespace, scheme, keys(Name::name_key), keys(Name::look_key))).decode(
            move |replies: Vec<Reply>| {
                let answers = names.into_iter().zip(replies).map(|(name, reply)| {
                    match reply.outcome.as_str() {
                        "available" => Ok(Availability::Available(name)),
                        _ => match reply.into_error() {
                            Error::Refused(refusal) => Ok(Availability::Unavailable(refusal)),
                            error => Err(error),
                        },
                    }
                });
                finish(answers.collect::<Result<_>>()?)
            },
        )
    }

    fn reserve(&self, subject: &Subject, name: &str) -> Result<Op<Reply, Reservation>> {
        let rules = self.rules(subject.namespace());
        let name = rules.policy.parse(name)?;
        let token = Token::generate()?;

        let call = call!(reserve(
            subject.namespace(),
            rules_arg(rules, None)?,
            subject,
            &name,
            token.hash(),
            rules.reservation_lifetime,
        ));
        Ok(call.decode(move |reply: Reply| {
            let reply = reply.accepted()?;
            Ok(Reservation::new(token, name.display().to_owned(), reply.required(reply.moment)?))
        }))
    }

    fn commit(
        &self,
        subject: &Subject,
        token: &Token,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Change>>> {
        subject.identified_owner()?;
        let rules = self.rules(subject.namespace());
        let hash = token.hash();
        let request =
            Fingerprint::of("commit").and_subject(subject).and(hash.0).request(request_id, rules);

        let call = call!(commit(
            subject.namespace(),
            rules_arg(rules, rules.rename_hold)?,
            subject,
            request,
            hash
        ));
        Ok(call.decode(naming_result(subject)))
    }

    fn cancel(&self, subject: &Subject, token: &Token) -> Result<Op<Reply, ()>> {
        let rules = rules_arg(self.rules(subject.namespace()), None)?;
        Ok(call!(cancel(subject.namespace(), rules, subject, token.hash()))
            .decode(Reply::into_unit))
    }

    fn claim(
        &self,
        subject: &Subject,
        name: &str,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Change>>> {
        subject.identified_owner()?;
        let rules = self.rules(subject.namespace());
        let wanted = Wanted::parse(rules, name)?;
        let request = Fingerprint::of("claim")
            .and_subject(subject)
            .and_name(&wanted)
            .request(request_id, rules);
        let result = naming_result(subject);

        let call = call!(claim_name(
            subject.namespace(),
            rules_arg(rules, rules.rename_hold)?,
            subject,
            request,
            &wanted
        ));
        Ok(call.decode(move |reply: Reply| result(reply.with_name_error(wanted.into_error()))))
    }
}
