//! Every way to get a name, crossed with everything that can stand in the way. The outcomes are those
//! of the table in the manual.

use name_registry::import::{Import, Row};
use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Match, WordRules, WordRulesBuilder};
use name_registry::regions::{World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

/// The cells of one of the tables in `rules.md`, without its headings.
pub fn table_of_the_manual(index: usize) -> Vec<Vec<&'static str>> {
    let mut tables =
        include_str!("../../../docs/rules.md").split("\n\n").filter(|block| block.starts_with('|'));
    let rows = tables.nth(index).unwrap().lines().skip(2);
    rows.map(|line| line.trim_matches('|').split('|').skip(1).map(str::trim).collect()).collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Claim,
    ClaimAll,
    CheckFor,
    SellersNewName,
    Propose,
    Reserve,
    Commit,
    Prepare,
    Restore,
    Transfer,
    TransferWithName,
    RestoreWithFallback,
    TransferWithFallback,
    StaffRename,
    ClaimAsStaff,
    Grant,
    Hold,
    Import,
}

const COLUMNS: [&[Way]; 9] = [
    &[
        Way::Claim,
        Way::ClaimAll,
        Way::CheckFor,
        Way::SellersNewName,
        Way::Propose,
        Way::Reserve,
        Way::Commit,
        Way::Prepare,
    ],
    &[Way::Restore],
    &[Way::Transfer],
    &[Way::TransferWithName],
    &[Way::RestoreWithFallback, Way::TransferWithFallback],
    &[Way::StaffRename],
    &[Way::ClaimAsStaff, Way::Grant],
    &[Way::Hold],
    &[Way::Import],
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Obstacle {
    Bearer,
    Twin,
    Disguise,
    Reservation,
    Promise,
    Proposal,
    Grant,
    Former,
    Vacated,
    Sale,
    Block,
    Bar,
    ReservedWord,
    Ban,
    Cooldown,
    Pause,
}

const ROWS: [Obstacle; 16] = {
    use Obstacle::*;
    [
        Bearer,
        Twin,
        Disguise,
        Reservation,
        Promise,
        Proposal,
        Grant,
        Former,
        Vacated,
        Sale,
        Block,
        Bar,
        ReservedWord,
        Ban,
        Cooldown,
        Pause,
    ]
};

/// One cell's worlds. Character 1 of account 1 seeks the name in `here`.
struct Scene<'a> {
    game: &'a Game,
    name: &'static str,
    /// The registry for the attempt. The game's own has no rules, and sets the scene.
    names: PgNameRegistry,
    here: Namespace,
    away: Namespace,
    /// A merge brings obstacles from here, past whatever the seeker has in `here` already.
    source: Namespace,
}

impl Scene<'_> {
    fn seeker(&self, way: Way) -> Subject {
        let travels =
            matches!(way, Way::Transfer | Way::TransferWithName | Way::TransferWithFallback);
        Subject::existing(if travels { &self.away } else { &self.here }, &account(1), &character(1))
    }

    /// Gives the seeker a name by a rename, so that a cooldown would run.
    fn give_seeker_a_past(&self, way: Way, obstacle: Option<Obstacle>) -> Result<()> {
        let (game, seeker, conn) = (self.game, self.seeker(way), &mut self.game.connect());
        game.create_in(&self.here, 9, "Elder");
        game.create_in(
            seeker.namespace(),
            1,
            if obstacle == Some(Obstacle::Bar) { self.name } else { "First" },
        );
        if obstacle == Some(Obstacle::Bar) {
            let _ = game.names.force_rename(
                conn,
                &seeker,
                ForcedRename::to_placeholder("why"),
                &request(),
            )?;
        }
        game.claim(
            &seeker,
            if matches!(way, Way::Restore | Way::Transfer) { self.name } else { "Old" },
        )?;

        if matches!(way, Way::Restore | Way::RestoreWithFallback) {
            let _ = game.names.release(conn, &seeker, &request())?;
        }
        if matches!(way, Way::RestoreWithFallback | Way::TransferWithFallback) {
            game.create_in(&self.here, 8, "Old");
        }
        Ok(())
    }

    fn place(&mut self, obstacle: Obstacle) -> Result<()> {
        let (game, source, conn) = (self.game, &self.source, &mut self.game.connect());
        let hold = HoldLength::Exactly(DAY);
        let holding =
            PgNameRegistry::new(Rules::default().with_rename_hold(hold).with_release_hold(hold))?;
        let rival = Subject::existing(source, &account(2), &character(2));
        match obstacle {
            Obstacle::Bar | Obstacle::Pause => return Ok(()),
            Obstacle::Reservation => {
                return game
                    .reserve(&Subject::creation(&self.here, &account(2), &character(2)), self.name)
                    .map(drop);
            }
            Obstacle::ReservedWord | Obstacle::Ban => {
                let list = if obstacle == Obstacle::Ban {
                    WordRulesBuilder::ban
                } else {
                    WordRulesBuilder::reserve
                };
                let words = list(WordRules::builder(), Match::Token, [self.name]).build().unwrap();
                self.names.rules(&self.here).policy().set_words(words);
                return Ok(());
            }
            Obstacle::Cooldown => {
                self.names = PgNameRegistry::new(Rules::default().with_cooldown(DAY))?;
                return Ok(());
            }
            Obstacle::Promise => {
                drop(holding.hold(conn, source, &account(2), self.name, DAY, &request())?)
            }
            Obstacle::Block => {
                drop(holding.block(
                    conn,
                    source,
                    &game_master(),
                    Block::new(self.name, "why"),
                    &request(),
                )?);
            }
            Obstacle::Twin => drop(game.create_in(source, 2, "B0B")),
            Obstacle::Disguise => drop(game.create_in(source, 2, "Kim")),
            Obstacle::Proposal | Obstacle::Grant => drop(game.create_in(source, 2, "Other")),
            Obstacle::Bearer | Obstacle::Former | Obstacle::Vacated | Obstacle::Sale => {
                drop(game.create_in(source, 2, self.name))
            }
        }
        match obstacle {
            Obstacle::Proposal => drop(game.hold_for(&rival, self.name, DAY)?),
            Obstacle::Grant => drop(game.hold_for(&rival.as_staff("why"), self.name, DAY)?),
            Obstacle::Former => drop(holding.claim(conn, &rival, "Other", &request())?),
            Obstacle::Vacated => drop(holding.release(conn, &rival, &request())?),
            Obstacle::Sale => {
                drop(holding.sell(conn, &rival, sale(self.name, &account(3)), &request())?)
            }
            _ => {}
        }
        self.merge(source, &self.here, |_| {})
    }

    fn merge(
        &self,
        from: &Namespace,
        into: &Namespace,
        meanwhile: impl FnMut(import::Progress),
    ) -> Result<()> {
        let conn = &mut self.game.connect();
        let merge = Import::new(&self.game.names, into, "merge")?
            .merging(from, |owner| Ok(owner.clone()))?;
        merge.plan_merge(conn)?;
        merge.apply(conn, meanwhile).map(drop)
    }

    /// Whether the seeker got the very name.
    fn attempt(&self, way: Way, token: Option<&Token>) -> Result<bool> {
        let (names, conn, id) = (&self.names, &mut self.game.connect(), &request());
        let (seeker, to) = (&self.seeker(way), Transfer::to(&self.here));
        let token = || {
            token.cloned().map_or_else(
                || Ok(self.names.reserve(&mut self.game.connect(), seeker, self.name)?.token),
                Ok::<_, Error>,
            )
        };
        let by_staff =
            &Subject::existing(&self.here, &game_master(), &character(1)).as_staff("why");
        let arrival = |moved: Outcome<Transferred>| moved.map(|moved| moved.arrival);

        let change = match way {
            Way::Claim => names.claim(conn, seeker, self.name, id)?,
            Way::ClaimAll => {
                names.claim_all(conn, &[(seeker, self.name)], id)?.map(|mut all| all.remove(0))
            }
            Way::CheckFor => match names.check_for(conn, seeker, self.name)? {
                Availability::Available(_) => return Ok(true),
                Availability::Unavailable(refusal) => return Err(refusal.into()),
            },
            Way::SellersNewName => {
                names.sell(conn, seeker, sale("Old", &account(4)).with_new_name(self.name), id)?
            }
            Way::Reserve => return token().map(|_| true),
            Way::Commit => names.commit(conn, seeker, &token()?, id)?,
            Way::Prepare => {
                let seoul = World::new(&WorldId::new("seoul")?);
                return Ok(names.prepare(conn, seeker, &token()?, &seoul, id)?.into_inner().name
                    == self.name);
            }
            Way::Restore => names.restore(conn, seeker, IfTaken::Refuse, id)?,
            Way::RestoreWithFallback => {
                names.restore(conn, seeker, IfTaken::Rename(self.name), id)?
            }
            Way::Transfer => arrival(names.transfer(conn, seeker, to, id)?),
            Way::TransferWithName => {
                arrival(names.transfer(conn, seeker, to.with_name(self.name), id)?)
            }
            Way::TransferWithFallback => arrival(names.transfer(
                conn,
                seeker,
                to.if_taken(IfTaken::Rename(self.name)),
                id,
            )?),
            Way::StaffRename => {
                names.force_rename(conn, by_staff, ForcedRename::to(self.name, "why"), id)?
            }
            Way::ClaimAsStaff => names.claim(conn, by_staff, self.name, id)?,
            Way::Propose | Way::Grant => {
                let subject = if way == Way::Grant { by_staff } else { seeker };
                return names.hold_for(conn, subject, self.name, DAY, id).map(|_| true);
            }
            Way::Hold => {
                return names.hold(conn, &self.here, &account(1), self.name, DAY, id).map(|_| true);
            }
            Way::Import => {
                let import = Import::new(names, &self.here, "import")?;
                import.plan_rows(conn, [Ok::<_, Error>(Row::new("character", 5, self.name))])?;
                return Ok(import.apply(conn, |_| {})?.losers == 0);
            }
        };
        Ok(change.into_inner().new_name.as_deref() == Some(self.name))
    }
}

fn sale<'a>(name: &'a str, buyer: &'a Actor) -> Sale<'a> {
    Sale::new(name, buyer, DAY, IfLapsed::Free)
}

fn outcome(game: &Game, way: Way, obstacle: Option<Obstacle>) -> &'static str {
    let [here, away, source] = [(); 3].map(|()| world(fastrand::i64(..)));
    let name = if obstacle == Some(Obstacle::Disguise) { "K1m" } else { "BOB" };
    let mut scene = Scene { game, name, names: PgNameRegistry::default(), here, away, source };
    scene.give_seeker_a_past(way, obstacle).unwrap();

    // Wherever it can, the obstacle comes between the two steps.
    let is_too_late =
        matches!(obstacle, Some(Obstacle::Reservation | Obstacle::Bar | Obstacle::Disguise));
    let has_two_steps = matches!(way, Way::Commit | Way::Prepare);
    let token = (has_two_steps && !is_too_late).then(|| game.token(&scene.seeker(way), name));
    obstacle.into_iter().try_for_each(|obstacle| scene.place(obstacle)).unwrap();

    let mut result = None;
    let mut attempt = || {
        result.get_or_insert_with(|| scene.attempt(way, token.as_ref()));
    };
    if obstacle == Some(Obstacle::Pause) {
        scene.merge(&scene.here, &scene.source, |_| attempt()).unwrap();
    } else {
        attempt();
    }
    result
        .unwrap()
        .map_or_else(|error| error.code(), |has_it| if has_it { "yes" } else { "placeholder" })
}

#[test]
fn with_nothing_in_the_way_every_way_leads_to_the_name() {
    let game = Game::new();
    for way in COLUMNS.concat() {
        assert_eq!(outcome(&game, way, None), "yes", "{way:?}");
    }
}

#[test]
fn every_way_meets_every_obstacle_as_the_manual_says() {
    let game = Game::new();
    let table = table_of_the_manual(0);
    assert_eq!(table.iter().map(Vec::len).collect::<Vec<_>>(), [COLUMNS.len(); ROWS.len()]);

    let mut wrong = Vec::new();
    for (obstacle, row) in ROWS.into_iter().zip(table) {
        for (ways, stated) in COLUMNS.into_iter().zip(row) {
            for &way in ways {
                // An owner cannot bear a name that is barred to it, and a new one has no bars.
                let cannot_happen = obstacle == Obstacle::Bar
                    && matches!(way, Way::Restore | Way::Transfer | Way::Import);
                let actual =
                    if cannot_happen { "—" } else { outcome(&game, way, Some(obstacle)) };
                wrong.extend((actual != stated).then_some((obstacle, way, actual)));
            }
        }
    }
    assert_eq!(wrong, []);
}
