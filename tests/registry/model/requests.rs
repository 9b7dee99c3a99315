//! The steps that take a request id, and so can be sent again.

use name_registry::staff::{Block, ForcedRename, Lift};

use super::lives::{Fallback, Order};
use super::rules::HOLD;
use super::state::{Answer, Claim, FOR_GOOD, Kind, State, Who, is_same};
use super::worlds::{namespace, parse, part};
use super::{Merges, Request, Run, follow, minutes, subject};
use crate::game::*;

/// Builds a [`Request`] that owns what it needs. A subject that is named in brackets follows merges.
macro_rules! send {
    ($([$who:ident])? $method:ident($($argument:expr),*)) => {{
        let id = request();
        Box::new(move |names: &PgNameRegistry, conn: &mut PgConnection, _merges: &Merges| {
            $(let $who = follow($who, _merges);)?
            names.$method(conn, $($argument,)* &id).map(|outcome| outcome.map(super::requests::Answered::changes_or_name))
        }) as Request
    }};
}

pub(super) use send;

pub(super) type Step = (&'static str, Answer, Request);

/// What a write has given: changes, or a name that it keeps.
pub type Given = (Vec<Change>, Option<String>);

pub trait Answered {
    fn changes_or_name(self) -> Given;
}

macro_rules! answers {
    ($($type:ty: |$answer:pat_param| $given:expr,)*) => {$(
        impl Answered for $type {
            fn changes_or_name(self) -> Given {
                let $answer = self;
                $given
            }
        }
    )*};
}

answers! {
    (): |()| (Vec::new(), None),
    Hold: |hold| (Vec::new(), Some(hold.name)),
    Change: |change| (vec![change], None),
    Vec<Change>: |changes| (changes, None),
    Transferred: |moved| (vec![moved.arrival], None),
}

impl Run {
    pub(super) fn any_request(&mut self, choice: u8) -> Step {
        let (who, text) = (self.anyone(), self.any_name());
        let old = Who { is_new: false, ..who };
        match choice {
            ..24 => self.any_naming(choice, who, text),
            24..27 | 104..110 => self.any_two_claims(who),
            110..116 => self.any_sale(old),
            27..45 => self.any_move(choice, old, text),
            45..50 | 55..60 => self.any_order(choice, old, text),
            _ => self.any_hold(choice, who, text),
        }
    }

    fn any_naming(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let (token, model) = (self.any_token(), &mut self.model);
        match (choice, token) {
            (..12, Some((who, index, token))) => (
                "commit",
                model.commit(who, index, false),
                send!([who] commit(&subject(who), &token)),
            ),
            (12, _) => {
                let who = Who { is_new: true, ..who };
                (
                    "create_unnamed",
                    model.create_unnamed(who),
                    send!([who] create_unnamed(&subject(who))),
                )
            }
            _ => {
                // Often a name that is held for the owner, or that it has lost.
                let held = model
                    .live(who.world)
                    .find(|claim| claim.is_hold() && claim.is_of(who))
                    .map(|hold| &hold.name);
                let own =
                    held.or(model.owner(who).and_then(|owner| Some(&owner.lost.as_ref()?.name)));
                let text = own.filter(|_| choice > 19).map_or(text.to_owned(), Name::to_string);
                let expected = model.may_claim(who, &text).map(|name| model.take(who, &name));
                ("claim", expected, send!([who] claim(&subject(who), &text)))
            }
        }
    }

    fn any_move(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let there = Who { world: self.other_world(who), owner: self.anyone().owner, ..who };
        let typed = Some(self.any_name()).filter(|_| self.random.bool());
        let (fallback, if_taken) = Fallback::any(&mut self.random, text);

        let model = &mut self.model;
        match choice {
            ..32 => (
                "release",
                model.release(who, State::Released),
                send!([who] release(&subject(who))),
            ),
            32..38 => (
                "restore",
                model.restore(who, fallback),
                send!([who] restore(&subject(who), if_taken)),
            ),
            _ => {
                // Half the time, an id that the target has never had.
                let there = Who {
                    owner: if choice.is_multiple_of(2) {
                        model.unused_ids() + 1
                    } else {
                        there.owner
                    },
                    ..there
                };
                let (target, owner) = (namespace(there.world), character(there.owner));
                let send = send!(transfer(&subject(who), {
                    let to = Transfer::to(&target).with_owner(&owner).if_taken(if_taken);
                    typed.map_or(to, |text| to.with_name(text))
                }));
                ("transfer", model.transfer(who, there, typed, fallback), send)
            }
        }
    }

    fn any_order(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let [flag, is_sanction, clears_cooldown] = [2, 3, 4].map(|odds| self.random.u8(..odds) > 0);
        let (place, actor, model) = (namespace(who.world), account(who.actor), &mut self.model);
        let name = &parse(who.world, text);
        match choice {
            ..50 => {
                // The change of a released owner does not show which tag it has drawn.
                let is_hidden = model.has_tags
                    && name.tag().is_none()
                    && model.owner(who).is_some_and(|it| it.state == State::Released);
                let text = Some(text).filter(|_| flag && !is_hidden);
                let options = Order {
                    is_sanction,
                    blocks_old_name: choice == 45,
                    clears_cooldown: !clears_cooldown,
                };
                let mut order = text.map_or(ForcedRename::to_placeholder("why"), |text| {
                    ForcedRename::to(text, "why")
                });
                order = if options.is_sanction { order } else { order.without_sanction() };
                order = if options.blocks_old_name { order.blocking_old_name() } else { order };
                order = if options.clears_cooldown { order.clearing_cooldown() } else { order };
                (
                    "force_rename",
                    model.force(who, text, options),
                    send!([who] force_rename(&subject(who), order)),
                )
            }
            55..57 => {
                let order = Block::new(text, "why");
                let (order, length) =
                    if flag { (order.lasting(minutes(HOLD)), HOLD) } else { (order, FOR_GOOD) };
                (
                    "block",
                    model.block(who, name, length),
                    send!([who] block(&namespace(who.world), &actor, order)),
                )
            }
            _ => {
                let is_on = |block: &Claim| {
                    is_same(&block.name, name)
                        || (block.spares_bearers && is_same(&block.name, &part(who.world, name)))
                };
                let expected =
                    model.lift(who.world, |claim| claim.kind == Kind::Blocked && is_on(claim));
                ("unblock", expected, send!(unblock(&place, &actor, text)))
            }
        }
    }

    fn any_hold(&mut self, choice: u8, who: Who, text: &'static str) -> Step {
        let (flag, place, model) = (self.random.u8(..4) > 0, namespace(who.world), &mut self.model);
        // Mostly a claim that is really there, with its account and its owner.
        let any = |is_it: fn(&Claim) -> bool| match model
            .live(who.world)
            .find(|claim| flag && is_it(claim))
        {
            Some(claim) => (
                claim.actor.unwrap_or(who.actor),
                Who { is_new: false, owner: claim.owner.unwrap_or(who.owner), ..who },
                claim.name.clone(),
            ),
            None => (who.actor, Who { is_new: false, ..who }, parse(who.world, text)),
        };

        match choice {
            50 | 51 => {
                // The others are seldom free twice in a row, which the quota needs.
                let text = if flag { text } else { ["Wish", "Dream"][usize::from(choice % 2)] };
                let (who, actor) = (
                    Who { is_new: true, account: None, is_staff: false, ..who },
                    account(who.actor),
                );
                (
                    "hold",
                    model.hold(who, text),
                    send!([who] hold(&namespace(who.world), &actor, text, minutes(HOLD))),
                )
            }
            53 => {
                let (id, _, name) = any(|claim| claim.is_hold() && claim.actor.is_some());
                let expected = model.lift(who.world, |claim| {
                    claim.is_hold() && claim.actor == Some(id) && is_same(&claim.name, &name)
                });
                ("lift_hold", expected, send!(lift_hold(&place, &account(id), name.display())))
            }
            54 => {
                let (_, who, name) = any(|claim| claim.is_hold() && claim.owner.is_some());
                let expected = model.lift(who.world, |claim| {
                    claim.is_hold() && claim.is_of(who) && is_same(&claim.name, &name)
                });
                (
                    "lift_owners_hold",
                    expected,
                    send!(lift_owners_hold(&subject(who), name.display())),
                )
            }
            120 => {
                let (_, who, name) = any(|claim| claim.kind == Kind::Barred);
                let is_on = |bar: &Claim| {
                    is_same(&bar.name, &name) || is_same(&bar.name, &part(who.world, &name))
                };
                let expected = model.lift(who.world, |claim| {
                    claim.kind == Kind::Barred && claim.is_of(who) && is_on(claim)
                });
                (
                    "lift_bar",
                    expected,
                    send!(lift_owners_hold(
                        &subject(who),
                        Lift::new(name.display(), "why").of_kind(ClaimKind::Barred)
                    )),
                )
            }
            121..123 => {
                let (_, who, name) = any(|claim| claim.kind == Kind::Proposed);
                let who = Who { is_staff: true, ..who };
                (
                    "approve",
                    model.approve(who, &name),
                    send!([who] approve(&subject(who), name.display())),
                )
            }
            _ => {
                let who = Who { is_staff: choice == 52, ..who };
                (
                    "hold_for",
                    model.hold(who, text),
                    send!([who] hold_for(&subject(who), text, minutes(HOLD))),
                )
            }
        }
    }
}
