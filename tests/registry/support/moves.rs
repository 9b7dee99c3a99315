//! The calls that set a scene, each with a new request id and on the game's own connection.

use std::time::Duration;

use name_registry::market::Sale;
use name_registry::name::Tags;
use name_registry::staff::{Block, ForcedRename, Lift};

use crate::game::*;

pub fn with_holds() -> Rules {
    let hold = HoldLength::Exactly(30 * DAY);
    Rules::default().with_rename_hold(hold).with_release_hold(hold)
}

pub fn with_tags(rules: Rules) -> Rules {
    let policy = rules.policy().to_builder().tags(Tags::drawn(4).or_chosen()).build().unwrap();
    rules.with_policy(policy)
}

/// Character `id` of world `number`, acted for by account `id`.
pub fn player_in(number: i64, id: i64) -> Subject {
    Subject::existing(&world(number), &account(id), &character(id))
}

impl Game {
    pub fn acting(&self, actor: i64, owner: i64) -> Subject {
        Subject::existing(&self.world, &account(actor), &character(owner))
    }

    pub fn create_as(&self, actor: &Actor, owner: i64, name: &str) -> Result<Change> {
        self.claim(&Subject::creation(&self.world, actor, &character(owner)), name)
    }

    #[track_caller]
    pub fn release_as(&self, subject: &Subject) {
        let _ = self.names.release(&mut *self.conn(), subject, &request()).unwrap();
    }

    pub fn restore(&self, id: i64, if_taken: IfTaken<'_>) -> Result<Change> {
        self.names
            .restore(&mut *self.conn(), &self.player(id), if_taken, &request())
            .map(Outcome::into_inner)
    }

    /// Returns the arrival.
    pub fn transfer(&self, subject: &Subject, to: Transfer<'_>) -> Result<Change> {
        let moved = self.names.transfer(&mut *self.conn(), subject, to, &request());
        moved.map(|moved| moved.into_inner().arrival)
    }

    pub fn swap(&self, claims: [(i64, &str); 2]) -> Result<Vec<Change>> {
        let [(a, first), (b, second)] = claims.map(|(id, name)| (self.player(id), name));
        self.names
            .claim_all(&mut *self.conn(), &[(&a, first), (&b, second)], &request())
            .map(Outcome::into_inner)
    }

    pub fn sell(&self, seller: &Subject, sale: Sale<'_>) -> Result<Change> {
        self.names.sell(&mut *self.conn(), seller, sale, &request()).map(Outcome::into_inner)
    }

    /// Holds the name for a day.
    pub fn reclaim_in(&self, world: &Namespace, id: i64) -> Result<Change> {
        let conn = &mut *self.conn();
        let batch =
            [(character(id), self.names.name_of(conn, world, &character(id))?.unwrap().version)];
        let mut answers = self.names.reclaim(
            conn,
            world,
            &game_master(),
            &batch,
            HoldLength::Exactly(DAY),
            "inactive",
        )?;
        Ok(answers.remove(0)?.into_inner())
    }

    #[track_caller]
    pub fn promise_in(&self, world: &Namespace, id: i64, name: &str) {
        let _ = self
            .names
            .hold(&mut *self.conn(), world, &account(id), name, 30 * DAY, &request())
            .unwrap();
    }

    pub fn hold_for(&self, subject: &Subject, name: &str, length: Duration) -> Result<Hold> {
        self.names
            .hold_for(&mut *self.conn(), subject, name, length, &request())
            .map(Outcome::into_inner)
    }

    pub fn force(&self, id: i64, order: ForcedRename<'_>) -> Result<Change> {
        self.names
            .force_rename(&mut *self.conn(), &self.as_staff(id), order, &request())
            .map(Outcome::into_inner)
    }

    #[track_caller]
    pub fn block_in(&self, world: &Namespace, block: Block<'_>) -> Hold {
        self.names
            .block(&mut *self.conn(), world, &game_master(), block, &request())
            .unwrap()
            .into_inner()
    }

    pub fn unblock(&self, name: &str) -> Result<()> {
        self.names
            .unblock(&mut *self.conn(), &self.world, &game_master(), name, &request())
            .map(Outcome::into_inner)
    }

    pub fn lift(&self, id: i64, kind: ClaimKind, name: &str) -> Result<()> {
        let lift = Lift::new(name, "why").of_kind(kind);
        self.names
            .lift_owners_hold(&mut *self.conn(), &self.as_staff(id), lift, &request())
            .map(Outcome::into_inner)
    }

    #[track_caller]
    pub fn status_in(&self, world: &Namespace, id: i64) -> Status {
        self.names.status(&mut *self.conn(), world, &character(id)).unwrap()
    }

    #[track_caller]
    pub fn lost_name(&self, id: i64) -> Option<String> {
        self.status_in(&self.world, id).lost_name
    }
}
