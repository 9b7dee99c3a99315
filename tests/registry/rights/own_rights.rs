//! Every right to a name, crossed with what can come in its way later. The outcomes are those of
//! the manual's second table.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Length, Match, WordRules};
use name_registry::staff::Block;

use super::ways::table_of_the_manual;
use crate::game::*;

const NAME: &str = "Adm1n";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Right {
    Lost,
    Former,
    Promise,
    Sale,
    AccountsHold,
    Grant,
    Proposal,
}

const COLUMNS: [&[Right]; 5] = [
    &[Right::Lost],
    &[Right::Former],
    &[Right::Promise, Right::Sale, Right::AccountsHold],
    &[Right::Grant],
    &[Right::Proposal],
];

/// Each returns the rules from then on.
const ROWS: [fn(&Game) -> Rules; 8] = [
    |_| with(NamePolicy::builder().length(Length::code_points(2..=4))),
    |_| {
        with(
            NamePolicy::builder()
                .words(WordRules::builder().reserve(Match::Token, ["admin"]).build().unwrap()),
        )
    },
    |_| with(NamePolicy::builder().check(|_| Err("your_code"))),
    |_| {
        with(
            NamePolicy::builder()
                .words(WordRules::builder().ban(Match::Token, ["admin"]).build().unwrap()),
        )
    },
    |game| (game.create(9, "Admin"), Rules::default()).1,
    |game| (game.block_in(&game.world, Block::new("Admin", "why")), Rules::default()).1,
    |game| (game.block_in(&game.world, Block::new(NAME, "why")), Rules::default()).1,
    |_| Rules::default().with_cooldown(90 * DAY),
];

fn with(policy: name::NamePolicyBuilder) -> Rules {
    Rules::default().with_policy(policy.build().unwrap())
}

/// Gives the right to character 1 or its account, after a rename.
fn give(game: &Game, right: Right) -> Result<()> {
    let (me, is_own) = (&account(1), matches!(right, Right::Lost | Right::Former));
    game.create(1, "First");
    game.rename(1, if is_own { NAME } else { "Second" })?;
    if matches!(right, Right::Sale | Right::AccountsHold) {
        game.create(2, NAME);
    }
    match right {
        Right::Lost => {
            game.reclaim_in(&game.world, 1)?;
            game.pass_time(2 * DAY);
        }
        Right::Former => drop(game.rename(1, "Second")?),
        Right::Promise => game.promise_in(&game.world, 1, NAME),
        Right::Sale => drop(game.sell(&game.player(2), Sale::new(NAME, me, DAY, IfLapsed::Free))?),
        Right::AccountsHold => game.release_as(&game.player(2).with_account(me)),
        Right::Grant => drop(game.hold_for(&game.as_staff(1).as_staff("why"), NAME, DAY)?),
        Right::Proposal => drop(game.hold_for(&game.player(1), NAME, DAY)?),
    }
    Ok(())
}

#[test]
fn every_right_meets_every_obstacle_as_the_manual_says() {
    let (mut game, table, mut wrong) =
        (Game::with(with_holds()), table_of_the_manual(1), Vec::new());
    assert_eq!(table.iter().map(Vec::len).collect::<Vec<_>>(), [COLUMNS.len(); ROWS.len()]);

    for (row, (obstacle, cells)) in ROWS.into_iter().zip(table).enumerate() {
        for (&right, stated) in COLUMNS
            .into_iter()
            .zip(cells)
            .flat_map(|(rights, stated)| rights.iter().map(move |right| (right, stated)))
        {
            game.world = world(fastrand::i64(..));
            give(&game, right).unwrap();
            let (names, conn) =
                (PgNameRegistry::new(obstacle(&game)).unwrap(), &mut game.connect());
            let answer = match right {
                Right::Proposal => {
                    names.approve(conn, &game.as_staff(1).as_staff("fine"), NAME, &request())
                }
                _ => names.claim(conn, &game.player(1), NAME, &request()),
            };
            let actual = answer.map_or_else(|error| error.code(), |_| "yes");
            wrong.extend((actual != stated).then_some((row, right, actual)));
        }
    }
    assert_eq!(wrong, []);
}
