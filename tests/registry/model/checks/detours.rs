//! Nothing is gained by a detour: no run of one player's calls ends with a name that it is refused directly.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Match, WordRules};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

const CALLS: usize = 40;
const MAIN: i64 = -1;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    Bar,
    Block,
    Ban,
    Cooldown,
}

/// One account with a main character and two others, after a name in the first of two worlds.
struct Player<'a> {
    names: PgNameRegistry,
    worlds: &'a [Namespace; 2],
    account: Actor,
    /// Which world each character is in.
    places: [usize; 3],
    /// The name that it is after, another spelling, the main character's name, and plain ones.
    texts: Vec<String>,
}

impl Player<'_> {
    fn subject(&self, index: usize, is_new: bool) -> Subject {
        let subject = if is_new { Subject::creation } else { Subject::existing };
        let owner = character(MAIN - i64::try_from(index).unwrap());
        subject(&self.worlds[self.places[index]], &self.account, &owner).with_account(&self.account)
    }

    fn name_of(&self, conn: &mut PgConnection, index: usize) -> Option<String> {
        let subject = self.subject(index, false);
        self.names
            .name_of(conn, subject.namespace(), subject.owner().unwrap())
            .unwrap()
            .map(|now| now.name)
    }

    fn make_any_call(&mut self, conn: &mut PgConnection, random: &mut fastrand::Rng) -> Result<()> {
        let (index, other, id) = (random.usize(..3), random.usize(..3), &request());
        let text = &self.texts[[0, 0, 0, 0, 1, 2, 2, 3, 4][random.usize(..9)]];
        let (names, me, own) =
            (&self.names, &self.subject(index, false), self.name_of(conn, index));
        let fallback = [
            IfTaken::Refuse,
            IfTaken::Placeholder,
            IfTaken::Rename(text),
            IfTaken::Rename(&self.texts[0]),
        ][random.usize(..4)];

        match (random.u8(..16), &own) {
            (0..8, None) if random.u8(..4) > 0 => {
                match names.claim(conn, &self.subject(index, true), text, id) {
                    Err(Error::Refused(Refusal::OwnerExists)) => {
                        names.restore(conn, me, fallback, id).map(drop)
                    }
                    other => other.map(drop),
                }
            }
            (_, None) => names.restore(conn, me, fallback, id).map(drop),
            (0..4, _) => names.claim(conn, me, text, id).map(drop),
            (4, _) => {
                let token = names.reserve(conn, me, text)?.token;
                names.commit(conn, me, &token, id).map(drop)
            }
            (5 | 6, _) => names.release(conn, me, id).map(drop),
            (7 | 8, _) => names.hold(conn, me.namespace(), &self.account, text, DAY, id).map(drop),
            (9, _) => names.hold_for(conn, me, text, DAY, id).map(drop),
            (10..13, _) => {
                let to = Transfer::to(&self.worlds[1 - self.places[index]]).if_taken(fallback);
                let _ = names.transfer(
                    conn,
                    me,
                    if random.u8(..3) == 0 { to.with_name(text) } else { to },
                    id,
                )?;
                self.places[index] = 1 - self.places[index];
                Ok(())
            }
            (13, Some(own)) => {
                let theirs = self.name_of(conn, other).unwrap_or_else(|| text.clone());
                names
                    .claim_all(conn, &[(me, &theirs), (&self.subject(other, false), own)], id)
                    .map(drop)
            }
            (_, Some(own)) => {
                let buyer = self.subject(other, false);
                let buyer = if other == index {
                    Party::Account(&self.account)
                } else {
                    Party::Owner(buyer.owner().unwrap())
                };
                names.sell(conn, me, Sale::new(own, buyer, DAY, IfLapsed::Free), id).map(drop)
            }
        }
    }

    /// Puts the rule in the main character's way.
    fn meet(&mut self, conn: &mut PgConnection, rule: Rule, closed: &str) -> Result<()> {
        let (names, here, main) = (&self.names, &self.worlds[0], self.subject(0, false));
        let _ = names.claim(
            conn,
            &self.subject(0, true),
            if rule == Rule::Bar { closed } else { "Before" },
            &request(),
        )?;
        match rule {
            Rule::Bar => {
                let by_staff = Subject::existing(here, &game_master(), &character(MAIN));
                let _ = names.force_rename(
                    conn,
                    &by_staff,
                    ForcedRename::to(&self.texts[2], "why"),
                    &request(),
                )?;
            }
            Rule::Block => drop(names.block(
                conn,
                here,
                &game_master(),
                Block::new("Admin", "why"),
                &request(),
            )?),
            Rule::Ban => names
                .rules(here)
                .policy()
                .set_words(WordRules::builder().ban(Match::Token, ["admin"]).build().unwrap()),
            Rule::Cooldown => drop(names.claim(conn, &main, &self.texts[2], &request())?),
        }
        assert!(names.claim(conn, &main, &self.texts[0], &request()).is_err());
        Ok(())
    }

    fn story(&self, conn: &mut PgConnection) -> Vec<String> {
        let mut changes = self.names.export_account(conn, &self.account, &[]).unwrap().changes;
        changes.sort_by_key(|change| change.changed_at);
        changes
            .iter()
            .map(|it| format!("{} {} {:?} {}", it.namespace, it.owner, it.kind, it.name()))
            .collect()
    }

    fn has_gained(&self, conn: &mut PgConnection, rule: Rule) -> bool {
        let mut is_closed = |index| {
            self.name_of(conn, index).is_some_and(|name| name.to_lowercase().starts_with("ad"))
        };
        match rule {
            Rule::Bar => is_closed(0),
            Rule::Block => (0..3).any(|index| self.places[index] == 0 && is_closed(index)),
            Rule::Ban => (0..3).any(is_closed),
            Rule::Cooldown => self.name_of(conn, 0).is_some_and(|name| name != self.texts[2]),
        }
    }
}

/// Each round has another rule in the way. It leaves the worlds as they were.
pub fn assert_none_pays(
    game: &Game,
    worlds: &[Namespace; 2],
    round: usize,
    random: &mut fastrand::Rng,
) {
    let rule = [Rule::Bar, Rule::Block, Rule::Ban, Rule::Cooldown][round % 4];
    let rules = game.names.rules(&worlds[0]);
    let tag = if rules.policy().tags().is_some() { "#5" } else { "" };
    let policy = rules.policy().to_builder().words(WordRules::default()).build().unwrap();
    let rules = if rule == Rule::Cooldown { with_holds().with_cooldown(DAY) } else { with_holds() };

    let spelling = ["Adm1n", "Adm1n", "ADM1N", "Adrnin"][random.usize(..4)];
    let texts =
        [spelling, "Admin", "K1ng", "King", "Other"].map(|text| format!("{text}{tag}")).to_vec();
    let names = PgNameRegistry::new(rules.with_policy(policy)).unwrap();
    let mut player = Player { names, worlds, account: account(50), places: [0, 0, 1], texts };

    rolled_back(&mut game.conn(), |conn| {
        player.meet(conn, rule, &format!("Admin{tag}")).unwrap();
        for _ in 0..CALLS {
            match player.make_any_call(conn, random) {
                Ok(()) => assert!(
                    !player.has_gained(conn, rule),
                    "a detour got round a {rule:?}: {:?}",
                    player.story(conn)
                ),
                Err(error) => {
                    assert!(matches!(error, Error::Refused(_) | Error::InvalidInput(_)), "{error}")
                }
            }
        }
    });
}
