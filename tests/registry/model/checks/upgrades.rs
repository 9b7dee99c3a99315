//! Nothing is lost silently in an upgrade. The routines of 0.2.0 play a random history for each
//! seed, and say who could take which name. Today's must say the same afterwards.

use crate::database::TestDatabase;
use crate::game::*;
use crate::releases::{SECOND, install};

const STEPS: usize = 60;
const NAMES: [&str; 6] = ["BOB", "bob", "JOIN", "Joln", "Arin", "별"];
const IDS: [i64; 4] = [1, 2, 3, 4];
const RULES: &str = "ROW('u16/r1/nfkc/fold/sep/look', NULL, '1 day', false)::name_registry.rules";
const STEM: &str = "ROW('Player#', 'player#', 'player#', 'stem')::name_registry.wanted";
const NOTHING: &str = "ROW(NULL, NULL, NULL, NULL)::name_registry.wanted";

fn wanted(name: &str) -> String {
    let name = NamePolicy::default().adopt(name).unwrap();
    format!(
        "ROW('{name}', '{}', '{}', 'exact')::name_registry.wanted",
        name.name_key(),
        name.look_key()
    )
}

fn existing(id: i64) -> String {
    format!("ROW('{id}', 'character:{id}', NULL, NULL)::name_registry.subject")
}

fn creation(actor: i64, id: i64) -> String {
    format!("ROW('{actor}', 'character:{id}', 'character', NULL)::name_registry.subject")
}

fn any_call(
    random: &mut fastrand::Rng,
    conn: &mut PgConnection,
    [here, there]: [&Namespace; 2],
) -> String {
    let [id, other] = [(); 2].map(|()| IDS[random.usize(..IDS.len())]);
    let (me, name) = (existing(id), wanted(NAMES[random.usize(..NAMES.len())]));
    let account = format!("ROW('{other}', NULL, NULL, NULL)::name_registry.subject");
    let request = format!("ROW('{}', 0, 'a', '1 day')::name_registry.request", request());
    let mut own = |column| {
        let found = format!(
            "SELECT {column}::text FROM name_registry.owners WHERE namespace = '{here}' AND owner = 'character:{id}'"
        );
        text(conn, &format!("coalesce(({found}), '0')"))
    };

    let (routine, arguments) = match random.u8(..14) {
        0..3 => ("claim_name", format!("{}, {request}, {name}", creation(id, id))),
        3..6 => ("claim_name", format!("{me}, {request}, {name}")),
        6 => ("release", format!("{me}, {request}, '{id}'")),
        7 => ("restore", format!("{me}, {request}, {STEM}")),
        8 => (
            "transfer",
            format!(
                "{me}, {request}, '{there}', 'u16/r1/nfkc/fold/sep/look', 'character:{id}', {NOTHING}, {STEM}"
            ),
        ),
        9 => ("hold", format!("{account}, {request}, {name}, '1 day', 1")),
        10 => ("force_rename", format!("{me}, {request}, {STEM}, 'why', {}", random.u8(..4) == 0)),
        11 => (
            "reclaim",
            format!(
                "{account}, '{{character:{id}}}', '{{{}}}', '{{86400000000}}', {STEM}, 'why', 5000",
                own("version")
            ),
        ),
        _ => {
            let buyer = if other == id {
                account
            } else {
                format!("ROW(NULL, 'character:{other}', NULL, NULL)::name_registry.subject")
            };
            let heir = format!("ROW(NULL, 'character:{id}', NULL, NULL)::name_registry.subject");
            (
                "sell",
                format!(
                    "{me}, {request}, {}, {STEM}, {buyer}, '1 day', {heir}, '1 day', 5000",
                    wanted(&own("name"))
                ),
            )
        }
    };
    format!("SELECT name_registry.{routine}('{here}', {RULES}, {arguments})")
}

#[test]
fn whoever_could_take_a_name_under_the_last_release_still_can() {
    let database = install(SECOND, TestDatabase::empty());
    let (conn, mut verdicts) = (&mut database.connect(), Vec::new());
    for seed in super::super::seeds() {
        let (mut random, worlds) = (
            fastrand::Rng::with_seed(seed),
            ["a", "b"].map(|side| Namespace::new(format!("{seed}{side}"), "character").unwrap()),
        );
        for _ in 0..STEPS {
            let here = usize::from(random.u8(..4) == 0);
            let call = any_call(&mut random, conn, [&worlds[here], &worlds[1 - here]]);
            conn.batch_execute(&call).unwrap();
        }

        for (id, name) in IDS.into_iter().flat_map(|id| NAMES.map(|name| (id, name))) {
            let (here, me) = (&worlds[0], &account(id));
            for (old, subject) in [
                (existing(id), Subject::existing(here, me, &character(id))),
                (creation(id, 9), Subject::creation(here, me, &character(9))),
            ] {
                let check = format!(
                    "(name_registry.check_for('{here}', {RULES}, {old}, {})).outcome",
                    wanted(name)
                );
                verdicts.push((subject, name, text(conn, &check) == "available"));
            }
        }
    }
    assert!([true, false].iter().all(|verdict| verdicts.iter().any(|it| it.2 == *verdict)));

    schema::migrate(conn).unwrap();
    let names = PgNameRegistry::default();
    for (subject, name, could) in verdicts {
        let can = names.check_for(conn, &subject, name).unwrap().is_available();
        assert_eq!(can, could, "lost or gained in the upgrade: {name} for {subject:?}");
    }
}
