//! Merging worlds and changing key options.

use name_registry::import::{Decision, Fate, Finding, Import, ImportError, Origin};
use name_registry::name::Separators;

use crate::game::*;
use crate::import::rows::{apply, import_error, report};

/// World 2 into world 1, adding `offset` to each id.
pub fn merge(game: &Game, offset: i64) -> Import<'static> {
    let map_id =
        move |owner: &Owner| Owner::new(owner.kind(), owner.id().parse::<i64>().unwrap() + offset);
    Import::new(&game.names, &game.world, "merge").unwrap().merging(&world(2), map_id).unwrap()
}

pub fn in_source(id: i64) -> Subject {
    Subject::existing(&world(2), &account(id), &character(id))
}

#[test]
fn two_worlds_merge_with_clashing_names_ids_holds_and_reservations() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (source, conn) = (world(2), &mut game.connect());
    for (id, here, there) in
        [(1, "Arin", "ARIN"), (2, "Mira", "mira"), (3, "Nova", "Former"), (4, "Luna", "Luna")]
    {
        game.create(id, here);
        game.create_in(&source, id, there);
    }
    game.claim(&in_source(3), "Sol").unwrap();
    let _ = game.names.release(conn, &in_source(4), &request()).unwrap();
    let _ = game
        .names
        .block(conn, &source, &game_master(), staff::Block::new("Rude", "why"), &request())
        .unwrap();
    let (kept_token, lost_token) =
        (game.token(&game.player(3), "Wish"), game.token(&in_source(3), "Dream"));

    assert_eq!(merge(&game, 0).plan_merge(conn).unwrap().id_clashes, 4);
    assert_eq!(import_error(apply(&game, &merge(&game, 0))), ImportError::IdClashes(4));

    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    let last_login = |entry: &import::Entry| {
        i64::from([1, 102].map(character).contains(entry.owner.as_ref().unwrap()))
    };
    merge.rank(conn, |_, entry| Ok::<_, Error>(last_login(entry))).unwrap();
    let incumbent =
        report(&game, &merge).into_iter().find(|entry| entry.owner == Some(character(2))).unwrap();
    assert_eq!((&incumbent.origin, incumbent.fate), (&Origin::Incumbent, Fate::Replace));
    merge.decide(conn, incumbent.position, Decision::Rename("Mira of Old")).unwrap();
    assert_eq!(apply(&game, &merge).unwrap().losers, 2);

    assert_eq!(
        [1, 2, 3, 4, 102, 103].map(|id| game.name_of(id)),
        ["Arin", "Mira of Old", "Nova", "Luna", "mira", "Sol"]
    );
    assert!(game.current(101).unwrap().needs_name);
    let losers = report(&game, &merge).into_iter().filter(|entry| entry.fate == Fate::Replace);
    assert_eq!(
        losers.map(|entry| entry.owner.unwrap()).collect::<Vec<_>>(),
        [101, 2].map(character)
    );

    assert!(matches!(game.check("Former"), Some(Refusal::Held { until: Some(_) })));
    assert_eq!((game.check("Rude"), game.check("Dream")), (Some(Refusal::Taken), None));
    game.commit(&game.player(3), &kept_token).unwrap();
    assert_eq!(code(game.commit(&in_source(3), &lost_token)), "merged");
    assert!(
        game.names
            .restore(conn, &game.player(104), IfTaken::Placeholder, &request())
            .unwrap()
            .into_inner()
            .needs_name
    );

    let Peer { namespace, owner } = game.history(103)[0].peer.clone().unwrap();
    assert_eq!(
        steps(&game.names.history(conn, &namespace, &owner, Page::first(9)).unwrap()),
        ["Sol > -", "Former > Sol", "- > Former"]
    );
    game.names.erase_owner(conn, &game.world, &character(103)).unwrap();
    assert!(!game.dump().contains("Former"));
}

#[test]
fn stricter_keys_are_a_merge_into_a_new_namespace() {
    let mut game = Game::new();
    let (old, conn) = (world(1), &mut game.connect());
    game.create(1, "Knight_One");
    game.create(2, "KnightOne");
    let stricter = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.names = game
        .names
        .clone()
        .with_class("character-v2", Rules::default().with_policy(stricter))
        .unwrap();
    let new = Namespace::new("world-1", "character-v2").unwrap();

    let rekey = Import::new(&game.names, &new, "rekey")
        .unwrap()
        .merging(&old, |owner| Ok(owner.clone()))
        .unwrap();
    assert_eq!(rekey.plan_merge(conn).unwrap().losers, 1);
    assert!(report(&game, &rekey).iter().all(|entry| entry.findings == [Finding::Collision]));
    apply(&game, &rekey).unwrap();

    assert_eq!(game.holder_in(&new, "Knight One"), Some(1));
    for name in ["Mira", "KnightOne"] {
        assert!(matches!(game.rename(1, name), Err(Error::Merged { into, .. }) if into == new));
    }
}

#[test]
fn an_owner_that_once_left_the_target_gets_its_id_back() {
    let game = Game::new();
    game.create(1, "Arin");
    let _ = game
        .names
        .transfer(&mut *game.conn(), &game.player(1), Transfer::to(&world(2)), &request())
        .unwrap();

    let merge = merge(&game, 0);
    merge.plan_merge(&mut game.connect()).unwrap();
    apply(&game, &merge).unwrap();
    assert_eq!(steps(&game.history(1)), ["- > Arin", "Arin > -", "Arin > Arin"]);
}

#[test]
fn a_misspelt_source_is_an_error() {
    let game = Game::new();
    assert_eq!(
        import_error(merge(&game, 0).plan_merge(&mut game.connect())),
        ImportError::UnknownSource(world(2))
    );
}

#[test]
fn a_name_held_in_both_worlds_goes_to_the_first_of_its_two_accounts() {
    let game = Game::new();
    let conn = &mut game.connect();
    for (number, id) in [(1, 5), (2, 6)] {
        let _ =
            game.names.hold(conn, &world(number), &account(id), "Wish", DAY, &request()).unwrap();
    }
    merge(&game, 100).plan_merge(conn).unwrap();
    apply(&game, &merge(&game, 100)).unwrap();

    assert_eq!(code(game.claim(&game.newcomer(7), "Wish")), "held");
    game.create(6, "Wish");
    assert_eq!(refusal(game.claim(&game.newcomer(5), "Wish")), Refusal::Taken);
}

#[test]
fn erasure_finds_the_merged_hold_of_an_owner_that_had_moved_away() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)));
    let conn = &mut game.connect();
    game.create_in(&world(2), 1, "Secret");
    let _ = game.names.transfer(conn, &in_source(1), Transfer::to(&world(3)), &request()).unwrap();
    merge(&game, 100).plan_merge(conn).unwrap();
    apply(&game, &merge(&game, 100)).unwrap();
    assert!(matches!(game.check("Secret"), Some(Refusal::Held { .. })));

    game.names.erase_owner(conn, &world(3), &character(1)).unwrap();
    assert!(!game.dump().contains("Secret"));
}

#[test]
fn a_request_follows_an_owner_that_was_transferred_between_two_attempts_at_a_merge() -> Result<()> {
    let game = Game::new();
    let (names, conn, id) = (&game.names, &mut game.connect(), request());
    game.create_in(&world(2), 1, "Arin");
    let in_source = Subject::existing(&world(2), &account(1), &character(1));
    let _ = names.claim(conn, &in_source, "Mira", &id)?;

    let merge = import::Import::new(names, &world(1), "first")?
        .merging(&world(2), |_| Ok(character(101)))?;
    merge.plan_merge(conn)?;
    merge.apply(conn, |_| drop(merge.abandon(&mut game.connect()))).unwrap_err();
    let _ = names.transfer(
        conn,
        &in_source,
        Transfer::to(&world(1)).with_owner(&character(7)),
        &request(),
    )?;
    game.merge(&world(2), &world(1), 100);

    assert_eq!(game.history(101).len(), 2, "the first attempt has left its trace");
    assert_eq!(code(names.claim(conn, &game.acting(1, 101), "Mira", &id)), "request_mismatch");
    assert!(!names.claim(conn, &game.acting(1, 7), "Mira", &id)?.is_applied());
    Ok(())
}
