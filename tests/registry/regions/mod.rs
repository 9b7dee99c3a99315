//! Global names over separate databases.

mod notices;

use name_registry::regions::{Admission, Prepared, Reconciled, Verdict, World, WorldId};

use crate::database::TestDatabase;
use crate::game::*;

struct Regions {
    authority: Game,
    worlds: [TestDatabase; 2],
}

impl Regions {
    fn new() -> Self {
        let worlds = [(); 2].map(|()| TestDatabase::migrated());
        for world in &worlds {
            world
                .connect()
                .batch_execute("CREATE TABLE characters (owner text PRIMARY KEY, name text)")
                .unwrap();
        }
        Self { authority: Game::new(), worlds }
    }

    fn prepare_on(
        &self,
        conn: &mut PgConnection,
        world: u32,
        subject: &Subject,
        name: &str,
    ) -> Result<Prepared> {
        let names = &self.authority.names;
        let token = names.reserve(conn, subject, name)?.token;
        Ok(names
            .prepare(conn, subject, &token, &World::new(&WorldId::new(world)?), &request())?
            .into_inner())
    }

    fn prepare(&self, world: u32, subject: &Subject, name: &str) -> Prepared {
        self.prepare_on(&mut self.authority.connect(), world, subject, name).unwrap()
    }

    fn world_of(&self, prepared: &Prepared) -> PgConnection {
        self.worlds[prepared.world.as_str().parse::<usize>().unwrap()].connect()
    }

    fn admit_on(&self, conn: &mut PgConnection, prepared: &Prepared) -> Result<Admission> {
        conn.transaction(|conn| {
            let outcome = self.authority.names.admit(conn, prepared)?;
            if outcome.is_applied() {
                conn.batch_execute(&format!(
                    "INSERT INTO characters VALUES ('{}', '{}') ON CONFLICT (owner) DO UPDATE SET name = excluded.name",
                    prepared.owner, prepared.name
                ))?;
            }
            Ok(outcome.into_inner())
        })
    }

    fn admit(&self, prepared: &Prepared) -> Result<Admission> {
        self.admit_on(&mut self.world_of(prepared), prepared)
    }

    fn confirm(&self, admission: &Admission) -> Outcome<Change> {
        self.authority.names.confirm(&mut *self.authority.conn(), admission).unwrap()
    }

    fn reconcile_with(
        &self,
        ask_world: impl FnMut(Prepared) -> Result<Verdict>,
    ) -> Reconciled<Error> {
        let game = &self.authority;
        game.pass_time(HOUR);
        game.names.sweep(&mut *game.conn()).unwrap();
        game.names.reconcile(&mut game.connect(), &game.world, ask_world).unwrap()
    }

    fn reconcile(&self) -> (usize, usize) {
        let report = self.reconcile_with(|prepared| {
            self.authority.names.revoke(&mut self.world_of(&prepared), &prepared)
        });
        (report.confirmed, report.withdrawn)
    }

    fn bearers(&self, name: &str) -> i64 {
        let query = format!("SELECT count(*) FROM characters WHERE name = '{name}'");
        self.worlds.iter().map(|world| number(&mut world.connect(), &query)).sum()
    }
}

#[test]
fn of_two_regions_that_want_one_name_one_gets_it() {
    let regions = Regions::new();
    let results = regions.authority.race(2, |id, conn| {
        let prepared = regions.prepare_on(
            conn,
            u32::from(id == 2),
            &regions.authority.newcomer(id),
            "Arin",
        )?;
        Ok(regions.confirm(&regions.admit(&prepared)?))
    });
    assert_eq!(
        results.into_iter().filter(Result::is_err).map(refusal).collect::<Vec<_>>(),
        [Refusal::Taken]
    );
    assert_eq!(regions.bearers("Arin"), 1);
}

#[test]
fn after_a_crash_at_any_step_world_and_authority_agree() {
    let regions = Regions::new();
    let game = &regions.authority;
    let crash_after = |steps: i64, subject: &Subject, name: &str| {
        let prepared = regions.prepare(0, subject, name);
        let admission = (steps >= 2).then(|| regions.admit(&prepared).unwrap());
        if let (3, Some(admission)) = (steps, admission) {
            assert!(regions.confirm(&admission).is_applied());
        }
        assert_eq!(regions.reconcile(), (usize::from(steps == 2), usize::from(steps == 1)));
        assert_eq!(
            (regions.bearers(name), game.holder(name).is_some()),
            (i64::from(steps >= 2), steps >= 2)
        );
    };

    for steps in 1..=3 {
        crash_after(steps, &game.newcomer(steps), &format!("Created {steps}"));
    }
    for steps in 1..=3 {
        let old = game.name_of(3);
        crash_after(steps, &game.player(3), &format!("Renamed {steps}"));
        assert_eq!(
            (regions.bearers(&old), game.check(&old).is_some()),
            (i64::from(steps == 1), steps == 1)
        );
    }
}

#[test]
fn a_stalled_request_cannot_admit_a_revoked_claim() {
    let regions = Regions::new();
    let stalled = regions.prepare(0, &regions.authority.newcomer(1), "Arin");
    assert_eq!(regions.reconcile(), (0, 1));
    let second = regions.prepare(1, &regions.authority.newcomer(2), "Arin");
    assert!(regions.confirm(&regions.admit(&second).unwrap()).is_applied());

    regions.authority.names.sweep(&mut regions.worlds[0].connect()).unwrap();
    assert_eq!(refusal(regions.admit(&stalled)), Refusal::Revoked);
    assert_eq!((regions.bearers("Arin"), regions.authority.holder("Arin")), (1, Some(2)));
}

#[test]
fn a_revocation_waits_for_an_admission_in_flight() {
    let regions = Regions::new();
    let prepared = regions.prepare(0, &regions.authority.newcomer(1), "Arin");
    let world = Game::new();

    let (admitted, verdict) = world.overlap(
        |conn| world.names.admit(conn, &prepared),
        |conn| world.names.revoke(conn, &prepared),
    );
    assert_eq!(verdict.unwrap(), Verdict::Admitted(admitted.unwrap().into_inner()));
}

fn cut(mut conn: PgConnection) -> PgConnection {
    conn.batch_execute("SELECT pg_terminate_backend(pg_backend_pid())").unwrap_err();
    conn
}

#[test]
fn an_unreachable_authority_is_an_error_and_an_unreachable_world_keeps_its_names_closed() {
    let regions = Regions::new();
    let game = &regions.authority;
    let error =
        regions.prepare_on(&mut cut(game.connect()), 0, &game.newcomer(1), "Arin").unwrap_err();
    assert!(matches!(error, Error::ConnectionLost(_)) && error.is_retryable(), "{error:?}");

    regions.prepare(0, &game.newcomer(1), "Arin");
    regions.prepare(1, &game.newcomer(2), "Mira");
    game.pass_time(365 * DAY);
    let report = regions.reconcile_with(|prepared| {
        let world = regions.world_of(&prepared);
        game.names.revoke(&mut if prepared.name == "Arin" { cut(world) } else { world }, &prepared)
    });

    assert_eq!((report.withdrawn, report.waiting.len()), (1, 1));
    assert_eq!((game.check("Arin"), game.check("Mira")), (Some(Refusal::Taken), None));
    assert_eq!(game.names.audit(&mut *game.conn(), &game.world).unwrap().overdue, 1);
}

#[test]
fn other_writes_to_a_prepared_owner_are_pending_until_it_is_settled() {
    let regions = Regions::new();
    let (game, source) = (&regions.authority, world(2));
    let (names, conn) = (&game.names, &mut game.connect());
    game.create_in(&source, 1, "Arin");
    let subject = Subject::existing(&source, &account(1), &character(1));
    let prepared = regions.prepare(0, &subject, "Mira");
    let merge = crate::import::merge::merge(game, 0);
    merge.plan_merge(conn).unwrap();

    for refused in [
        refusal(names.force_rename(
            conn,
            &subject,
            staff::ForcedRename::to_placeholder("why"),
            &request(),
        )),
        refusal(names.release(conn, &subject, &request())),
        refusal(names.reserve(conn, &subject, "Nova")),
        refusal(names.erase_owner(conn, &source, &character(1))),
        refusal(names.block(
            conn,
            &source,
            &game_master(),
            staff::Block::new("Mira", "why"),
            &request(),
        )),
        refusal(merge.apply(conn, |_| {})),
    ] {
        assert_eq!(refused, Refusal::Pending);
    }
    game.create_in(&source, 2, "Not Paused");

    assert!(regions.confirm(&regions.admit(&prepared).unwrap()).is_applied());
    merge.apply(conn, |_| {}).unwrap();
    assert_eq!(game.name_of(1), "Mira");
}

#[test]
fn every_step_can_be_sent_again() {
    let regions = Regions::new();
    let game = &regions.authority;
    let world = World::new(&WorldId::new(0).unwrap());
    let unborn = Subject::creation_of_kind(&game.world, &account(1), "character").unwrap();
    let prepare = |new_id, token: &Token, id: &RequestId| {
        let subject = Subject::creation(&game.world, &account(1), &character(new_id));
        game.names.prepare(&mut *game.conn(), &subject, token, &world, id)
    };

    let (token, id) = (game.token(&unborn, "Arin"), request());
    let first = prepare(1, &token, &id).unwrap().into_inner();
    assert_eq!(prepare(2, &token, &id).unwrap(), Outcome::Replayed(first.clone()));
    let admission = regions.admit(&first).unwrap();
    assert_eq!(
        game.names.admit(&mut regions.world_of(&first), &first).unwrap(),
        Outcome::Replayed(admission.clone())
    );
    let change = regions.confirm(&admission).into_inner();
    assert_eq!(regions.confirm(&admission), Outcome::Replayed(change));
    assert_eq!(prepare(3, &token, &id).unwrap(), Outcome::Replayed(first));

    let (token, id) = (game.token(&unborn, "Mira"), request());
    let _ = prepare(4, &token, &id).unwrap();
    assert_eq!(regions.reconcile(), (0, 1));
    assert_eq!(refusal(prepare(4, &token, &id)), Refusal::Revoked);
}

#[test]
fn a_clock_that_is_set_back_revives_no_reservation_beside_a_prepared_claim() {
    let game = Game::new();
    game.create(1, "Arin");
    let lapsed = game.token(&game.player(1), "Mira");
    game.pass_time(HOUR);
    let (token, seoul) =
        (game.token(&game.as_staff(1), "Nova"), World::new(&WorldId::new("seoul").unwrap()));
    let _ = game
        .names
        .prepare(&mut *game.conn(), &game.as_staff(1), &token, &seoul, &request())
        .unwrap();

    game.execute("UPDATE name_registry.claims SET ends_at = '2200-01-01'");
    assert_eq!(code(game.commit(&game.player(1), &lapsed)), "invalid_token");
}

#[test]
fn a_prepared_claim_is_confirmed_only_for_its_own_owner() {
    let regions = Regions::new();
    let game = &regions.authority;
    let mut prepared = regions.prepare(0, &game.newcomer(1), "Arin");
    prepared.owner = character(2);
    let admission = regions.admit_on(&mut regions.world_of(&prepared), &prepared).unwrap();

    assert_eq!(code(game.names.confirm(&mut *game.conn(), &admission)), "unknown_prepared_claim");
    assert_eq!(game.holder("Arin"), None);
}

#[test]
fn a_clients_one_request_is_a_replay_at_every_step() -> Result<()> {
    let regions = Regions::new();
    let (game, world, id) = (&regions.authority, &World::new(&WorldId::new(0)?), &request());
    let send = |name| game.names.prepare(&mut *game.conn(), &game.newcomer(1), name, world, id);

    let Outcome::Applied(prepared) = send("Arin")? else { panic!() };
    assert_eq!(send("Arin")?, Outcome::Replayed(prepared.clone()));
    let admission = regions.admit(&prepared)?;
    let _ = game.names.confirm(&mut *game.conn(), &admission)?;
    assert_eq!(send("Arin")?, Outcome::Replayed(prepared));
    assert_eq!(code(send("Mira")), "request_mismatch");

    let rival = game.names.prepare(&mut *game.conn(), &game.newcomer(2), "ARIN", world, &request());
    assert_eq!(refusal(rival), Refusal::Taken);
    Ok(())
}
