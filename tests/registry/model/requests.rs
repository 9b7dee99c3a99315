//! The steps that take a request id, and so can be sent again.

use name_registry::staff::{Block, ForcedRename};

use super::lives::Fallback;
use super::rules::HOLD;
use super::state::{Answer, Claim, Kind, State, Who};
use super::worlds::{namespace, parse};
use super::{Merges, Request, Run, follow, hours, subject};
use crate::game::*;

/// Builds a [`Request`] that owns what it needs. A subject that is named in brackets follows merges.
macro_rules! send {
    ($([$who:ident])? $method:ident($($argument:expr),*)) => {{
        let id = request();
        Box::new(move |names: &PgNameRegistry, conn: &mut PgConnection, _merges: &Merges| {
            $(let $who = follow($who, _merges);)?
            names.$method(conn, $($argument,)* &id).map(|outcome| outcome.is_applied())
        }) as Request
    }};
}

pub(super) use send;

pub(super) type Step = (&'static str, Answer, Request);

impl Run {
    pub(super) fn any_request(&mut self, choice: u8) -> Step {
        let (who, text) = (self.anyone(), self.any_name());
        match choice {
            ..24 => self.any_naming(choice, who, text),
            24..27 | 104..110 => self.any_two_claims(who),
            110.. => self.any_sale(Who { is_new: false, ..who }),
            27..45 => self.any_move(choice, Who { is_new: false, ..who }, text),
            _ => self.any_hold_or_order(choice, who, text),
        }
    }

    fn any_naming(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let token = self.any_token();
        let (name, model) = (&parse(who.world, text), &mut self.model);
        if let (..14, Some((who, index, token))) = (choice, token) {
            return (
                "commit",
                model.commit(who, index, false),
                send!([who] commit(&subject(who), &token)),
            );
        }
        let expected = model.may_claim(who, name).map(|()| model.take(who, name));
        ("claim", expected, send!([who] claim(&subject(who), text)))
    }

    fn any_move(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let there = Who { world: self.other_world(who), owner: self.anyone().owner, ..who };
        let (name, new_text) =
            (&parse(who.world, text), Some(self.any_name()).filter(|_| self.random.bool()));
        let (fallback, if_taken) = match self.random.u8(..3) {
            0 => (Fallback::Refuse, IfTaken::Refuse),
            1 => (Fallback::Placeholder, IfTaken::Placeholder),
            _ => (Fallback::Rename(name), IfTaken::Rename(text)),
        };

        let model = &mut self.model;
        match choice {
            ..32 => (
                "release",
                model.release(who, State::Released),
                send!([who] release(&subject(who))),
            ),
            32..39 => (
                "restore",
                model.restore(who, fallback),
                send!([who] restore(&subject(who), if_taken)),
            ),
            _ => {
                let wanted = new_text.map(|text| parse(there.world, text));
                let (target, owner) = (namespace(there.world), character(there.owner));
                let send = send!(transfer(&subject(who), {
                    let to = Transfer::to(&target).with_owner(&owner).if_taken(if_taken);
                    new_text.map_or(to, |text| to.with_name(text))
                }));
                ("transfer", model.transfer(who, there, wanted.as_ref(), fallback), send)
            }
        }
    }

    fn any_hold_or_order(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let (flag, old) = (self.random.bool(), Who { is_new: false, ..who });
        // Blocks are often on a name part.
        let text =
            if choice >= 55 && self.random.bool() { text.split('#').next().unwrap() } else { text };
        let (name, model) = (&parse(who.world, text), &mut self.model);
        let (place, actor) = (namespace(who.world), account(who.actor));
        // Half the time, a claim that is really there.
        let any = |is_it: fn(&Claim) -> bool| {
            model.live(who.world).find(|claim| flag && is_it(claim)).cloned()
        };

        match choice {
            ..50 => {
                let order = if flag {
                    ForcedRename::to(text, "why")
                } else {
                    ForcedRename::to_placeholder("why")
                };
                let order = if choice == 45 { order.blocking_old_name() } else { order };
                let expected = model.force(old, flag.then_some(name), choice == 45);
                ("force_rename", expected, send!([old] force_rename(&subject(old), order)))
            }
            50..53 => (
                "hold",
                model.hold(who, name),
                send!([who] hold(&namespace(who.world), &actor, text, hours(HOLD))),
            ),
            53 => {
                let hold = any(|claim| claim.actor.is_some());
                let (id, name) =
                    hold.map_or((who.actor, name.clone()), |hold| (hold.actor.unwrap(), hold.name));
                let expected = model.lift(who.world, &name, |claim| claim.actor == Some(id));
                ("lift_hold", expected, send!(lift_hold(&place, &account(id), name.display())))
            }
            54 => {
                let hold = any(|claim| claim.is_hold() && claim.owner.is_some());
                let (owner, name) =
                    hold.map_or((who.owner, name.clone()), |hold| (hold.owner.unwrap(), hold.name));
                let old = Who { owner, ..old };
                let expected =
                    model.lift(who.world, &name, |claim| claim.is_hold() && claim.is_of(old));
                (
                    "lift_owners_hold",
                    expected,
                    send!(lift_owners_hold(&subject(old), name.display())),
                )
            }
            55..57 => {
                let order = Block::new(text, "why");
                let (order, length) =
                    if flag { (order.lasting(hours(HOLD)), HOLD) } else { (order, u64::MAX) };
                (
                    "block",
                    model.block(who, name, length),
                    send!([who] block(&namespace(who.world), &actor, order)),
                )
            }
            _ => {
                let expected = model.lift(who.world, name, |claim| claim.kind >= Kind::Blocked);
                ("unblock", expected, send!(unblock(&place, &actor, text)))
            }
        }
    }
}
