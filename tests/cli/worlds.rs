//! Moving and wiping worlds.

use name_registry::worlds::{ExpectedNames, Move, WorldId};

use crate::operator::*;

#[test]
fn worlds_of_two_databases_are_merged() {
    let [seoul, busan] = [Operator::new(), Operator::new()];
    seoul.create("main", &["Arin"]);
    busan.create("main", &["ARIN", "Mira"]);
    let to_seoul = format!("main:character --to seoul --target-url '{}'", seoul.database.url());
    busan.run("move begin main:character --to seoul", 2).says("--target-url");
    busan.run(&format!("move begin {to_seoul}"), 1).says("add --new-namespace").never_says("wipe");
    let empty = TestDatabase::empty();
    busan
        .run(&format!("move begin main:character --to seoul --target-url '{}'", empty.url()), 3)
        .says("the target: the registry is not");

    let route = format!("{to_seoul} --new-namespace busan:character");
    busan.run(&format!("move begin {route}"), 0).says("Your own tables must follow");
    seoul.run("move abandon busan:character --to seoul", 2).says("must name the move's source");
    let misdirected = route.replace(&seoul.database.url(), &busan.database.url());
    busan.run(&format!("move abandon {misdirected}"), 1).says("no copy of it was deleted");
    busan.run(&format!("move abandon {route}"), 0).says("its copy in the target is deleted");
    busan.run(&format!("move finish {route} --yes"), 1).says("not moving");
    busan.run(&format!("move begin {route}"), 0);
    busan.run("health", 1).says(
        "`name-registry move begin main:character --to seoul --new-namespace busan:character`",
    );
    seoul.run("health", 1).says("moving: busan:character: It is arriving");
    seoul.run(&format!("wipe busan:character {BY_STAFF}"), 1).says("ONLY copy");

    busan
        .run(&format!("move finish {route}"), 1)
        .says("has 2 names")
        .says("Mira")
        .says("nothing was changed");
    busan.run(&format!("move finish {route} --yes"), 0).says("open in seoul as busan:character");
    busan.run(&format!("move begin {route}"), 0).says("do not copy");
    busan.run(&format!("move finish {route}"), 0);
    busan.run("namespaces", 0).says("moved to the database seoul, as busan:character, since");
    busan.run("lookup main:character Mira", 1).says("has moved");
    busan.run("upkeep", 0);

    let job = "main:character --job busan --from busan:character --id-offset 1000";
    seoul.run(&format!("merge {job}"), 0);
    seoul.run(&format!("apply {job} --yes"), 0);
    assert_eq!([seoul.holder("main", "Arin"), seoul.holder("main", "Mira")], [Some(1), Some(1002)]);
    seoul.run("health", 0);
}

#[test]
fn a_wipe_needs_a_person_or_the_number_of_names() {
    let operator = Operator::new();
    operator.create("beta", &["Arin", "Mira"]);
    operator.create("live", &["Arin"]);
    let wipe = format!("wipe beta:character {BY_STAFF}");
    operator.run(&wipe, 1).says("has 2 names").says("Mira").says("--yes --names 2");
    operator.run(&format!("{wipe} --yes"), 1).says("--yes --names 2");
    operator.run(&format!("{wipe} --yes --names 1"), 1).says("has 2 names");
    operator.run(&format!("{wipe} --names 2"), 1);
    assert_eq!(
        (operator.on_terminal(&wipe, "n\n").0, operator.holder("beta", "Arin")),
        (1, Some(1))
    );

    assert_eq!(operator.on_terminal(&wipe, "yes\n").0, 0);
    assert_eq!([operator.holder("beta", "Arin"), operator.holder("live", "Arin")], [None, Some(1)]);
    operator.create("beta", &["Again"]);
    operator
        .run(&format!("{wipe} --yes --names 1"), 0)
        .says("gm-4 has wiped")
        .says("Your own tables must follow");
}

#[test]
fn a_move_and_a_wipe_that_were_interrupted_need_attention_until_they_are_run_again() {
    let [operator, target] = [Operator::new(), Operator::new()];
    operator.create("beta", &["Arin"]);
    operator.create("busan", &["Arin"]);
    let (busan, seoul) = (namespace("busan"), WorldId::new("seoul").unwrap());
    let order = Move::new(&busan, &seoul);
    let _ = library()
        .begin_move(&mut operator.connect(), &mut target.connect(), order, |_| {})
        .unwrap();
    crashing(|crash| {
        library().finish_move(&mut operator.connect(), &mut target.connect(), order, crash)
    });
    crashing(|crash| {
        library().wipe(&mut operator.connect(), &namespace("beta"), ExpectedNames(1), crash)
    });

    let health = operator.run("health", 1);
    health
        .says("`name-registry wipe beta:character`")
        .says("`name-registry move finish busan:character --to seoul`");
    operator.run(
        &format!("move finish busan:character --to seoul --target-url '{}'", target.database.url()),
        0,
    );
    operator.run(&format!("wipe beta:character --yes --names 1 {BY_STAFF}"), 0);
    operator.run("health", 0);
}
