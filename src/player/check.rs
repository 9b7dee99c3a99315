//! Whether a name could be taken just now.

use crate::db::{Op, Reply, Row, Wanted, call, naming_rules};
use crate::name::Name;
use crate::registry::operations;
use crate::types::{Availability, Error, Namespace, Result, Rules, Subject};

operations! {
    /// What [`reserve`](crate::NameRegistry::reserve) would tell this subject just now, without writing
    /// anything. Unlike [`check`](crate::NameRegistry::check), it knows the subject's own name, holds
    /// and cooldown. It works on a standby.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// assert!(!names.check(conn, world, "ARIN")?.is_available());
    /// assert!(names.check_for(conn, &arin, "ARIN")?.is_available());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// None is a refusal: those are [`Availability::Unavailable`].
    fn check_for(&self, subject: &Subject, name: &str) -> Availability {
        in subject.namespace() => check_for(self.rules(subject.namespace()), subject, name)
    }
}

fn check_for(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Reply, Availability>> {
    let wanted = match Wanted::parse(rules, name).map(|wanted| wanted.or_retired(rules)) {
        Err(Error::Refused(refusal)) => return Ok(answer(Availability::Unavailable(refusal))),
        wanted => wanted?,
    };
    let name = rules.policy.adopt(name)?;
    let call = call!(check_for(
        subject.namespace(),
        naming_rules(rules, subject, None)?,
        subject,
        &wanted
    ));
    Ok(call.then(move |reply: Reply| {
        availability(name, reply.with_name_error(wanted.into_error())).map(answer)
    }))
}

pub(super) fn check(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
) -> Op<Vec<Reply>, Availability> {
    match rules.policy.parse(name) {
        Err(error) => answer(Availability::Unavailable(error.into())),
        Ok(name) => check_names(rules, namespace, vec![name], |mut answers| {
            answers.pop().map(answer).ok_or_else(|| Error::UnexpectedReply("no answer".to_owned()))
        }),
    }
}

pub(super) fn check_names<T>(
    rules: &Rules,
    namespace: &Namespace,
    names: Vec<Name>,
    finish: impl FnOnce(Vec<Availability>) -> Result<Op<Vec<Reply>, T>> + Send + 'static,
) -> Op<Vec<Reply>, T> {
    let keys =
        |key: fn(&Name) -> &str| names.iter().map(|name| key(name).to_owned()).collect::<Vec<_>>();
    let forms: Vec<_> =
        names.iter().filter_map(|name| Wanted::chosen(rules, name.clone()).form()).collect();

    let call = call!(check_names(
        namespace,
        rules.key_scheme(),
        keys(Name::name_key),
        keys(Name::look_key),
        forms
    ));
    call.then(move |replies: Vec<Reply>| {
        let answers = names.into_iter().zip(replies).map(|(name, reply)| availability(name, reply));
        finish(answers.collect::<Result<_>>()?)
    })
}

fn availability(name: Name, reply: Reply) -> Result<Availability> {
    if matches!(reply, Reply::Available) {
        return Ok(Availability::Available(name));
    }
    match reply.into_error() {
        Error::Refused(refusal) => Ok(Availability::Unavailable(refusal)),
        error => Err(error),
    }
}

fn answer<R: Row>(availability: Availability) -> Op<R, Availability> {
    match &availability {
        Availability::Available(_) => Op::Ready(availability),
        Availability::Unavailable(refusal) => {
            let code = refusal.code();
            Op::Declined(availability, code)
        }
    }
}
