//! Asking a database about itself, before the routines can be relied on.

use crate::db::{Decode, Driver, Op, ask, record};
use crate::types::{Result, SetupError};

record! {
    struct Answer {
        is_true: bool,
    }
}

/// `from` is a query from its `FROM` on.
pub(super) async fn exists<C: Driver<D>, D>(conn: &mut C, from: &str) -> Result<bool> {
    let query = Op::query(&format!("SELECT EXISTS (SELECT {from}) AS is_true"));
    Ok(Answer::required(ask(conn, query).await?.pop(), "a row")?.is_true)
}

record! {
    pub(super) struct Server {
        version: i64,
        encoding: String,
        has_unseen_standby: bool,
        pub(super) lock_timeout: String,
    }
}

impl Server {
    pub(super) async fn read<C: Driver<D>, D>(conn: &mut C) -> Result<Self> {
        Self::required(ask(conn, Op::query(include_str!("sql/server.sql"))).await?.pop(), "a row")
    }

    pub(super) fn check(self) -> Result<(), SetupError> {
        if self.version < 150_000 {
            Err(SetupError::ServerTooOld)
        } else if self.encoding != "UTF8" {
            Err(SetupError::Encoding(self.encoding))
        } else if self.has_unseen_standby {
            Err(SetupError::UnseenStandby)
        } else {
            Ok(())
        }
    }
}
