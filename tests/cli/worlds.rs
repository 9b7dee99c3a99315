//! Moving and wiping worlds.

use crate::operator::*;

#[test]
fn worlds_of_two_databases_are_merged() {
    let [seoul, busan] = [Operator::new(), Operator::new()];
    seoul.create("main", &["Arin"]);
    busan.create("main", &["ARIN", "Mira"]);
    let to_seoul = format!("main:character --to seoul --target-url '{}'", seoul.database.url());
    busan.run("move begin main:character --to seoul", 2).says("--target-url");
    busan.run(&format!("move begin {to_seoul}"), 1).says("already");

    let route = format!("{to_seoul} --new-namespace busan:character");
    busan.run(&format!("move begin {route}"), 0).says("Your own tables must follow");
    busan.run(&format!("move abandon {route}"), 0);
    busan.run(&format!("move finish {route} --yes"), 1).says("not moving");
    busan.run(&format!("move begin {route}"), 0);
    for operator in [&seoul, &busan] {
        operator.run("health", 1).says("moving: ");
    }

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
