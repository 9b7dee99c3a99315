//! A database with a streaming standby, which a test can stop, resume and promote.

use std::thread::scope;

use crate::cluster::Cluster;
use crate::database::connect;
use crate::game::*;

pub struct Replicated {
    pub primary: Cluster,
    pub standby: Cluster,
}

impl Replicated {
    pub fn asynchronously() -> Self {
        let primary = Cluster::start(&["fsync=off"]);
        schema::migrate(&mut connect(&primary.url())).unwrap();
        Self { standby: primary.standby(), primary }
    }

    pub fn synchronously() -> Self {
        let pair = Self::asynchronously();
        let conn = &mut pair.connect();
        conn.batch_execute("ALTER SYSTEM SET synchronous_standby_names = '*'").unwrap();
        conn.batch_execute("SELECT pg_reload_conf()").unwrap();
        pair.wait_for("pg_stat_replication WHERE sync_state = 'sync'", 1);
        pair
    }

    pub fn connect(&self) -> PgConnection {
        connect(&self.primary.url())
    }

    pub fn count(&self, from: &str) -> i64 {
        number(&mut self.connect(), &format!("SELECT count(*) FROM {from}"))
    }

    #[track_caller]
    pub fn wait_for(&self, from: &str, rows: i64) {
        eventually(from, || self.count(from) == rows);
    }

    /// Waits until the standby shows everything that has been committed.
    pub fn catch_up(&self) {
        let position = text(&mut self.connect(), "pg_current_wal_flush_lsn()");
        let (standby, has_it) = (
            &mut connect(&self.standby.url()),
            format!("pg_last_wal_replay_lsn() >= '{position}'"),
        );
        eventually("the standby catches up", || text(standby, &has_it) == "true");
    }

    pub fn stop_standby(&self) {
        self.standby.crash();
        self.wait_for("pg_stat_replication", 0);
    }

    /// Runs `work` until its commit waits for the standby, and then ends its backend. The commit
    /// stands on the primary, and everyone there can see it.
    #[track_caller]
    pub fn interrupt<T: Send>(&self, work: impl FnOnce(&mut PgConnection) -> Result<T> + Send) {
        let mut conn = self.connect();
        let backend =
            format!("pg_stat_activity WHERE pid = {}", number(&mut conn, "pg_backend_pid()"));
        let answer = scope(|scope| {
            let call = scope.spawn(move || work(&mut conn).map(drop));
            eventually("the commit waits or ends", || {
                call.is_finished()
                    || self.count(&format!("{backend} AND wait_event = 'SyncRep'")) == 1
            });
            self.count(&format!("(SELECT pg_terminate_backend(pid) FROM {backend}) AS ended"));
            call.join().unwrap()
        });
        assert!(matches!(answer, Err(Error::ConnectionLost(_))), "answered with {answer:?}");
        self.wait_for(&backend, 0);
    }

    /// Loses the primary, and promotes the standby, which must have been stopped. Returns a
    /// connection to it.
    pub fn fail_over(&self) -> PgConnection {
        self.primary.crash();
        self.standby.resume();
        let mut conn = connect(&self.standby.url());
        conn.batch_execute("SELECT pg_promote()").unwrap();
        conn
    }
}
