//! PgBouncer in transaction mode, before a server of its own.

use std::process::{Child, Stdio};

use crate::cluster::Cluster;
use crate::database::TestDatabase;
use crate::game::*;

/// Has two server connections, and hands them out in turn.
pub struct PgBouncer {
    process: Child,
    pub url: String,
    pub database: TestDatabase,
    cluster: Cluster,
}

impl PgBouncer {
    /// It follows named prepared statements, as versions from 1.21 can.
    pub fn keeping_statements() -> Self {
        Self::start(200)
    }

    pub fn forgetting_statements() -> Self {
        Self::start(0)
    }

    fn start(statements: u32) -> Self {
        let (program, cluster) =
            (std::env::var("PGBOUNCER").expect("PGBOUNCER is set"), Cluster::start(&["fsync=off"]));
        let banner = cluster.command(&program).arg("--version").output().unwrap().stdout;
        let minor: u32 =
            String::from_utf8(banner).unwrap().split('.').nth(1).unwrap().parse().unwrap();
        assert!(minor >= 21 || statements == 0, "this test needs PgBouncer 1.21 or later");

        let (database, folder) = (TestDatabase::on(&cluster.url()), cluster.folder().display());
        // sqlx sets `extra_float_digits` as it connects.
        let configuration = format!(
            "[databases]\n* = host={folder} port=5432 user=postgres\n\
             [pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n\
             ignore_startup_parameters = extra_float_digits\n\
             pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n{}",
            if minor >= 21 {
                format!("max_prepared_statements = {statements}\n")
            } else {
                String::new()
            }
        );
        std::fs::write(cluster.folder().join("pgbouncer.ini"), configuration).unwrap();
        let process =
            cluster.command(program).arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap();

        let url = database.url().replace("port=5432", "port=6432");
        let pgbouncer = Self { process, url, database, cluster };
        eventually("PgBouncer listens", || PgConnection::establish(&pgbouncer.url).is_ok());
        pgbouncer
    }

    pub fn kill_backend(&self, pid: i64) {
        let kill = format!("kill -KILL {pid}");
        assert!(self.cluster.command("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
