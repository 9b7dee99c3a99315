//! Export and erasure.

use name_registry::Transfer;
use name_registry::regions::{Verdict, World, WorldId};

use crate::operator::*;

#[test]
fn an_erasure_shows_what_goes_and_what_would_stay() {
    let operator = Operator::new();
    operator.create("w1", &["Arin", "Mira"]);
    operator.create("w2", &["Second"]);
    let erase = |line: &str, exit| operator.run(&format!("erase {line} {BY_STAFF}"), exit);

    operator
        .run("export --account 1 w1:character character:1", 0)
        .says("current Arin")
        .says("the request")
        .never_says("Mira");
    erase("--account 1 w1:character character:1", 1)
        .says("current Arin")
        .says("whose names would STAY. List any that are its own. w2:character character:1");
    erase("--account 1 w1:character character:11 --yes", 1).says("never had character:11");
    erase("w1:character character:1 w1:character character:11 --yes", 1)
        .says("never had character:11");
    erase("--account 11 w1:character character:1", 1).says("nothing of the account 11 itself");
    erase("--account 11 --yes", 1).says("nothing of that account");
    erase("--account 1 w1:character --yes", 2);
    erase("--yes", 2);
    assert_eq!(operator.holder("w1", "Arin"), Some(1));

    let all = "--account 1 w1:character character:1 w2:character character:1 --yes";
    erase(all, 0)
        .says("gm-4 has erased 2 owner ids and the account 1")
        .says("Your own tables must follow")
        .never_says("STAY");
    erase(all, 0).says("erased already");
    assert_eq!(
        [
            operator.holder("w1", "Arin"),
            operator.holder("w2", "Second"),
            operator.holder("w1", "Mira")
        ],
        [None, None, Some(2)]
    );
    operator.run("history w1:character character:1", 0).says("erased").never_says("Arin");
}

#[test]
fn an_owner_is_erased_in_another_database_by_its_passport() {
    let [seoul, busan] = [Operator::new(), Operator::new()];
    seoul.create("seoul", &["Arin"]);
    let (source, target, names) = (&mut seoul.connect(), &mut busan.connect(), library());
    let (there, world) = (namespace("busan"), World::new(&WorldId::new("busan").unwrap()));
    let departure = names
        .depart(source, &player("seoul", 1), Transfer::to(&there), &world, &request())
        .unwrap()
        .into_inner();
    let _ = names.arrive(target, &departure).unwrap();
    let Ok(Verdict::Admitted(admission)) = names.revoke(target, &departure.prepared) else {
        panic!()
    };
    let _ = names.confirm(source, &admission).unwrap();
    busan
        .run("history busan:character character:1", 0)
        .says("moved_in (seoul:character character:1)");

    let erased =
        busan.run(&format!("erase busan:character character:1 --yes {BY_STAFF}"), 0).stdout;
    let passport = erased.split("--passport ").nth(1).unwrap().trim();
    seoul.run(&format!("export --passport {passport}"), 0).says("Arin");
    seoul.run(&format!("erase --passport {passport} --yes {BY_STAFF}"), 0);
    seoul.run("history seoul:character character:1", 0).never_says("Arin");

    seoul.create("other", &["Mira"]);
    let mistyped = passport.replace(|c: char| c.is_ascii_hexdigit(), "1");
    seoul
        .run(&format!("export other:character character:1 --passport {mistyped}"), 0)
        .says("Mira")
        .says(&format!("no owner with the passport {mistyped}"));
}
