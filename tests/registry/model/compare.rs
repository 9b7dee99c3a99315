//! Holding what the registry says against what the model does.

use std::collections::BTreeMap;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use name_registry::staff::HoldFilter;

use super::state::{Answer, FOR_GOOD, Kind, No, State, Who};
use super::worlds::namespace;
use super::{Run, subject};
use crate::game::*;

impl Run {
    /// On the model's clock. The real one has run for less than two minutes, and all times are
    /// multiples of five.
    fn minute(&self, time: DateTime<Utc>) -> i64 {
        self.model.now
            + ((time - DateTime::<Utc>::from(SystemTime::now())).num_seconds() + 150) / 300 * 5
    }

    fn as_no(&self, refusal: &Refusal) -> No {
        let detail = match refusal {
            Refusal::OneOf { index, refusal } => {
                return No { index: Some(*index), ..self.as_no(refusal) };
            }
            Refusal::Held { until: Some(until) } | Refusal::Cooldown { until } => {
                Some(self.minute(*until))
            }
            Refusal::StaleVersion { current } => Some((*current).into()),
            Refusal::QuotaReached { quota } => Some((*quota).try_into().unwrap()),
            _ => None,
        };
        No { detail, ..refusal.code().into() }
    }

    pub(super) fn as_answer(&self, result: Result<()>) -> Answer {
        result.map_err(|error| match error {
            Error::Refused(refusal) => self.as_no(&refusal),
            Error::InvalidInput(_) => error.code().into(),
            _ => panic!("{error:?}"),
        })
    }

    /// Each current owner's version and name, with `None` for a placeholder.
    fn expected_names(&self, number: i64) -> BTreeMap<Owner, (Version, Option<String>)> {
        let current = self
            .model
            .owners
            .iter()
            .filter(|(key, owner)| key.0 == number && owner.state == State::Current);
        current
            .map(|(key, owner)| {
                (character(key.1), (owner.version.into(), owner.name.as_ref().map(Name::to_string)))
            })
            .collect()
    }

    pub(super) fn compare(&self, who: Who, text: &str) {
        let (names, conn, here) = (&self.game.names, &mut *self.game.conn(), &namespace(who.world));
        let found = names.search(conn, here, "", Page::first(999)).unwrap().into_iter();
        let found =
            found.map(|now| (now.owner, (now.version, (!now.needs_name).then_some(now.name))));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), self.expected_names(who.world));

        let holds =
            names.holds(conn, here, HoldFilter::default(), Page::first(999)).unwrap().into_iter();
        let holds = holds.map(|it| {
            (
                format!("{:?}", it.kind),
                it.name,
                it.actor,
                it.owner,
                it.ends_at.map_or(FOR_GOOD, |end| self.minute(end)),
            )
        });
        let expected = self.model.live(who.world).filter(|claim| claim.kind > Kind::Prepared);
        let expected = expected.map(|it| {
            (
                format!("{:?}", it.kind),
                it.name.to_string(),
                it.actor.map(account),
                it.owner.map(character),
                it.ends_at,
            )
        });
        let [mut holds, mut expected] = [holds.collect::<Vec<_>>(), expected.collect()];
        holds.sort();
        expected.sort();
        let only_in = |one: &Vec<_>, other: &Vec<_>| {
            one.iter().filter(|&it| !other.contains(it)).cloned().collect::<Vec<_>>()
        };
        assert!(
            holds == expected,
            "the registry alone has {:?}, and the model {:?}",
            only_in(&holds, &expected),
            only_in(&expected, &holds)
        );

        let answer = |availability| match availability {
            Availability::Available(_) => Ok(()),
            Availability::Unavailable(refusal) => Err(self.as_no(&refusal)),
        };
        let stranger = Who { world: who.world, is_new: true, ..Who::default() };
        assert_eq!(
            answer(names.check(conn, here, text).unwrap()),
            self.model.may_claim(stranger, text).map(drop),
            "{text}"
        );
        let expected = self.model.may_claim(who, text).and(self.model.is_not_busy(who));
        assert_eq!(
            answer(names.check_for(conn, &subject(who), text).unwrap()),
            expected,
            "{text} for {who:?}"
        );

        let status = names.status(conn, here, &character(who.owner)).unwrap();
        let current = self.model.owner(who).filter(|owner| owner.state == State::Current);
        assert_eq!(
            status.lost_name,
            current.and_then(|owner| Some(owner.lost.as_ref()?.name.to_string()))
        );
        assert_eq!(
            status.cooldown_until.map(|end| self.minute(end)),
            current.and_then(|owner| self.model.cooled_at(owner))
        );
    }

    pub(super) fn compare_outbox(&self, number: i64) {
        let mut replayed = BTreeMap::new();
        let events = self
            .game
            .names
            .read_events(&mut *self.game.conn(), &namespace(number), 0.into(), 1000)
            .unwrap();
        for Change { owner, version, new_name, needs_name, .. } in
            events.into_iter().map(|event| event.change)
        {
            match new_name {
                Some(name) => replayed.insert(owner, (version, (!needs_name).then_some(name))),
                None => replayed.remove(&owner),
            };
        }
        assert_eq!(replayed, self.expected_names(number));
    }
}
