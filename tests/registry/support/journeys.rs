//! The calls that go from one game's database to another's.

use name_registry::regions::{Notice, Verdict, World};
use name_registry::worlds::{Departure, Move, WorldId};

use crate::game::*;

pub fn database(name: &str) -> WorldId {
    WorldId::new(name).unwrap()
}

impl Game {
    /// Another database with the same rules.
    pub fn neighbour(&self) -> Self {
        let mut neighbour = Self::new();
        neighbour.names = self.names.clone();
        neighbour
    }

    pub fn begin_move(&self, target: &Self, order: Move<'_>) -> Result<()> {
        self.names.begin_move(&mut *self.conn(), &mut *target.conn(), order, |_| {}).map(drop)
    }

    pub fn finish_move(&self, target: &Self, order: Move<'_>) -> Result<()> {
        self.names.finish_move(&mut *self.conn(), &mut *target.conn(), order, |_| {})
    }

    pub fn move_to(&self, target: &Self, world: &Namespace) -> Result<()> {
        let there = database("there");
        self.begin_move(target, Move::new(world, &there))?;
        self.finish_move(target, Move::new(world, &there))
    }

    pub fn depart(&self, subject: &Subject, to: Transfer<'_>) -> Result<Departure> {
        let there = World::new(&database("there"));
        self.names
            .depart(&mut *self.conn(), subject, to, &there, &request())
            .map(Outcome::into_inner)
    }

    pub fn arrive(&self, departure: &Departure) -> Result<Change> {
        self.names.arrive(&mut *self.conn(), departure).map(|arrival| arrival.into_inner().change)
    }

    /// Ends a departure as the target decides, and returns whether the owner has left.
    #[track_caller]
    pub fn settle(&self, target: &Self, departure: &Departure) -> bool {
        let verdict = self.names.revoke(&mut *target.conn(), &departure.prepared).unwrap();
        let conn = &mut *self.conn();
        match &verdict {
            Verdict::Admitted(admission) => drop(self.names.confirm(conn, admission).unwrap()),
            Verdict::Revoked(revocation) => self.names.withdraw(conn, revocation).unwrap(),
        }
        matches!(verdict, Verdict::Admitted(_))
    }

    /// A whole transfer to another database. Returns the arrival.
    pub fn send(&self, target: &Self, subject: &Subject, to: Transfer<'_>) -> Result<Change> {
        let departure = self.depart(subject, to)?;
        let arrival = target.arrive(&departure);
        assert_eq!(self.settle(target, &departure), arrival.is_ok());
        arrival
    }

    /// Has this database heed the notices of a namespace, and returns their changes in order.
    #[track_caller]
    pub fn heed_notices(&self, world: &Namespace) -> Vec<Change> {
        let (mut changes, mut conn) = (Vec::new(), None);
        let heed = |notice: Notice| {
            let receipt = self.names.heed(conn.get_or_insert_with(|| self.connect()), &notice)?;
            changes.push(notice.change);
            Ok::<_, Error>(receipt.into_inner())
        };
        let notified = self.names.notify_worlds(&mut *self.conn(), world, heed).unwrap();
        assert!(notified.waiting.is_empty(), "{notified:?}");
        changes
    }
}
