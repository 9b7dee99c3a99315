//! Screening means checking a name against the policy when a routine asks for that. It is needed for a name that only
//! the database knows: the name of a reservation, of a sale, or of an owner that is restored or transferred. It is also
//! how a long text is checked only after the database has found a right to it.

use std::sync::Arc;

use super::wanted::{Objection, readings_args};
use super::{Call, Decode, Journey, Op, Reply, Verdict, Wanted, composite};
use crate::name::NamePolicy;
use crate::types::{Result, Rules, Subject};

/// How the server answers a routine that takes `p_screening`.
pub(crate) struct Screening {
    policy: NamePolicy,
    kinds_policies: Arc<[NamePolicy]>,
    /// Staff are exempt from the policy, so the server reports no objection.
    is_waived: bool,
    needs_readings: bool,
    /// The transfer of the name's owner, if the owner is being transferred.
    journey: Option<Journey>,
    name: Option<String>,
}

impl Screening {
    /// For a routine that asks only if there are word lists.
    pub(crate) fn for_words(rules: &Rules, subject: &Subject) -> Self {
        Self { is_waived: subject.is_staff(), ..Self::under(rules) }
    }

    /// For an owner that arrives with its name, which could be a disguise here.
    pub(crate) fn for_arrival(rules: &Rules, subject: &Subject, journey: Journey) -> Self {
        Self { needs_readings: true, journey: Some(journey), ..Self::for_words(rules, subject) }
    }

    /// For a sale. The buyer is judged as a player, even if staff sell the name. The routine asks only if the stored
    /// name is spelt differently from `name`.
    pub(crate) fn for_sale(buyers_rules: &Rules, name: &str) -> Self {
        Self { needs_readings: true, ..Self::under(buyers_rules) }.of(name)
    }

    /// Gives the name in advance, so that the routine does not have to ask about it.
    pub(crate) fn of(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    fn under(rules: &Rules) -> Self {
        Self {
            policy: rules.policy.clone(),
            kinds_policies: rules.variants.kinds_policies.clone(),
            is_waived: false,
            needs_readings: false,
            journey: None,
            name: None,
        }
    }
}

impl Call {
    /// Adds the argument `wanted`. If that is unscreened and the routine asks about it, the routine is called again.
    pub(crate) fn naming<R: Decode, T>(
        self,
        rules: &Rules,
        wanted: Wanted,
        next: impl FnOnce(Reply<R>) -> Result<Op<T>> + Send + 'static,
    ) -> Op<T> {
        let again = wanted.is_unscreened().then(|| (self.clone(), rules.clone()));
        self.and("wanted", (&wanted).into()).then(move |reply: Reply<R>| {
            match (&reply.verdict, again) {
                (Some(Verdict::Unscreened(_)), Some((again, rules))) => {
                    Ok(again.naming(&rules, wanted.screened(&rules), next))
                }
                _ => next(reply.with_name_error(wanted.error())),
            }
        })
    }

    /// The routine is called again if it asks about a name.
    pub(crate) fn screened<R: Decode, T>(
        self,
        screening: Screening,
        finish: impl FnOnce(Reply<R>) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        self.screened_then(screening, |reply| finish(reply).map(Op::ready))
    }

    /// [`screened`](Self::screened), for a reply that can lead to another call.
    pub(crate) fn screened_then<R: Decode, T>(
        self,
        screening: Screening,
        next: impl FnOnce(Reply<R>) -> Result<Op<T>> + Send + 'static,
    ) -> Op<T> {
        let Screening { policy, kinds_policies, is_waived, needs_readings, journey, name: text } =
            &screening;
        let words = policy.words();
        let name = text.as_deref().filter(|_| !is_waived).and_then(|text| policy.adopt(text).ok());
        let objection = name.as_ref().and_then(|name| match journey {
            Some(Journey::ToOtherPolicy) => Objection::to_borne(policy, name),
            _ => Objection::to_meaning(policy, kinds_policies, name),
        });
        let readings = name.filter(|_| *needs_readings).map(|name| policy.readings(&name));
        let (readings, pattern) = readings_args(readings.as_ref());
        let seen = composite!(screening(
            words.digest(),
            text.as_deref(),
            Objection::arg(objection.as_ref()),
            readings,
            pattern
        ));

        let again = (*needs_readings || words.digest().is_some()).then(|| self.clone());
        self.and("screening", seen).then(move |reply: Reply<R>| match (reply.verdict, again) {
            (Some(Verdict::Unscreened(name)), Some(again)) => {
                Ok(again.screened_then(screening.of(&name), next))
            }
            (verdict, _) => {
                let reply = Reply { verdict, value: reply.value };
                next(reply.with_name_error(objection.map(|(_, error)| error)))
            }
        })
    }
}
