//! What each client saw, written before it goes on, so that killing it loses nothing.

use std::fs::File;
use std::io::Write as _;
use std::path::Path;
use std::time::{Duration, SystemTime};

use name_registry::outbox::Event;
use name_registry::{Change, Namespace, Outcome, RequestId};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::game::Database;

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// A call was answered with this code, or a job ended so.
    Call(String),
    /// A request is about to be sent for the first time.
    Sent { request: String, at: SystemTime },
    /// Its transaction has committed.
    Acknowledged { request: String, is_replay: bool, change: Change, at: SystemTime },
    /// It was rolled back and will never be sent again.
    RolledBack { request: String },
    /// This request changes two owners.
    Swap { request: String },
    /// This has committed, and the host keeps no receipt for it.
    Changed(Change),
    /// From then on, only this database may take the roaming world's writes.
    OpenIn { database: Option<Database>, at: SystemTime },
    /// This database took one of them then.
    WrittenIn { database: Database, at: SystemTime },
    /// Staff had closed this name by then.
    Blocked { namespace: Namespace, name: String, at: SystemTime, until: SystemTime },
    /// A player's call outlasted the wait limit.
    Slow { from: SystemTime, took: Duration },
    /// The outbox delivered this.
    Delivered(Event),
    /// A cache read this after the position before it.
    Read { after: i64, event: Event },
    /// Something happened that no fault explains.
    Unexpected(String),
}

pub struct Log(File);

impl Log {
    pub fn create(folder: &Path, id: u64) -> std::io::Result<Self> {
        File::options()
            .create(true)
            .append(true)
            .open(folder.join(format!("{id}.client-log")))
            .map(Self)
    }

    pub fn write(&self, entry: &Entry) {
        let line = serde_json::to_string(entry).expect("an entry is JSON") + "\n";
        (&self.0).write_all(line.as_bytes()).expect("the log is writable");
    }

    pub fn count(&self, code: &str) {
        self.write(&Entry::Call(code.to_owned()));
    }

    pub fn new_request(&self, random: &mut fastrand::Rng) -> name_registry::Result<RequestId> {
        let id = RequestId::new(random.u64(..))?;
        self.write(&Entry::Sent { request: id.to_string(), at: SystemTime::now() });
        Ok(id)
    }

    pub fn acknowledge(&self, id: &RequestId, outcome: Outcome<Change>) {
        self.write(&Entry::Acknowledged {
            request: id.to_string(),
            is_replay: !outcome.is_applied(),
            change: outcome.into_inner(),
            at: SystemTime::now(),
        });
    }
}

pub fn read_all(folder: &Path) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for file in folder.read_dir()? {
        let path = file?.path();
        if path.extension().is_some_and(|extension| extension == "client-log") {
            // A kill can cut the last line short.
            for line in std::fs::read(path)?
                .split_inclusive(|&byte| byte == b'\n')
                .filter(|line| line.ends_with(b"\n"))
            {
                entries.push(serde_json::from_slice(line)?);
            }
        }
    }
    Ok(entries)
}
