//! Running the program as an operator does, on a game that the library plays.

use std::fs::File;
use std::io::{Read as _, Write as _};
use std::process::{Command, Output, Stdio};
pub use std::time::Duration;

pub use diesel::PgConnection;
pub use diesel::connection::SimpleConnection as _;
use name_registry::worlds::Progress;
pub use name_registry::{Actor, Namespace, Owner, Page, PgNameRegistry, RequestId, Subject};
pub use serde_json::{Value, json};

pub use crate::database::TestDatabase;

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
pub const BY_STAFF: &str = "--staff gm-4 --reason 'report 4471'";

/// Has a folder to work in, with the file `names.toml`, and a database.
pub struct Operator {
    pub database: TestDatabase,
    folder: tempfile::TempDir,
}

impl Operator {
    pub fn new() -> Self {
        let operator = Self::of(TestDatabase::migrated());
        PgNameRegistry::default().mark_test_database(&mut operator.connect()).unwrap();
        operator
    }

    pub fn of(database: TestDatabase) -> Self {
        let operator = Self { database, folder: tempfile::tempdir().unwrap() };
        operator.write("names.toml", "[classes.character]\ncooldown = '30d'\n[classes.guild]");
        operator
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    pub fn connect(&self) -> PgConnection {
        self.database.connect()
    }

    pub fn execute(&self, sql: &str) {
        self.connect().batch_execute(sql).unwrap();
    }

    /// Character `n` is the account `n`'s, and has the `n`th name.
    pub fn create(&self, world: &str, names: &[&str]) {
        let conn = &mut self.connect();
        for (id, name) in (1..).zip(names) {
            let subject = Subject::creation(&namespace(world), &account(id), &character(id));
            let _ = library().claim(conn, &subject, name, &request()).unwrap();
        }
    }

    pub fn holder(&self, world: &str, name: &str) -> Option<i64> {
        let found = library().lookup(&mut self.connect(), &namespace(world), name).unwrap();
        found.map(|current| current.owner.id_as().unwrap())
    }

    pub fn pass_time(&self, time: Duration) {
        let conn = &mut self.connect();
        for namespace in library().namespaces(conn, Page::first(9)).unwrap() {
            library().pass_time(conn, &namespace, time).unwrap();
        }
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = program(line);
        command.current_dir(&self.folder);
        command.env("DATABASE_URL", self.database.url()).env("NAME_RULES", "names.toml");
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str, exit: i32) -> Ran {
        Ran::of(&mut self.command(line), exit)
    }

    #[track_caller]
    pub fn json(&self, line: &str, exit: i32) -> Value {
        self.run(&format!("{line} --json"), exit).json()
    }

    /// Returns the exit code, and all that the terminal was sent.
    pub fn on_terminal(&self, line: &str, typed: &str) -> (i32, String) {
        let size = nix::pty::Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        let terminal = nix::pty::openpty(&size, None).unwrap();
        let mut command = self.command(line);
        let stream = || terminal.slave.try_clone().unwrap();
        let mut child = command
            .env("TERM", "xterm")
            .stdin(stream())
            .stdout(stream())
            .stderr(stream())
            .spawn()
            .unwrap();
        drop((command, terminal.slave));

        let (mut master, mut shown) = (File::from(terminal.master), Vec::new());
        master.write_all(typed.as_bytes()).unwrap();
        // Linux reports the other side's end as an error.
        master.read_to_end(&mut shown).ok();
        (child.wait().unwrap().code().unwrap(), String::from_utf8(shown).unwrap())
    }
}

/// With no environment and no terminal. Single quotes keep an argument together, as in a shell.
pub fn program(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_name-registry"));
    for (index, part) in line.split('\'').enumerate() {
        if index % 2 == 1 {
            command.arg(part)
        } else {
            command.args(part.split_whitespace())
        };
    }
    command.env_clear().stdin(Stdio::null());
    command
}

pub struct Ran {
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn of(command: &mut Command, exit: i32) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(exit), "{command:?}\n{stdout}{stderr}");
        Self { stdout, stderr }
    }

    /// Both streams, with the gaps of tables closed.
    pub fn text(&self) -> String {
        [&self.stdout, &self.stderr]
            .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
            .join(" ")
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.text().contains(text), "{text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}

/// Runs long work that stops dead once it has reported some progress.
pub fn crashing<T>(work: impl FnOnce(fn(Progress)) -> T) {
    let crash: fn(Progress) = |progress| {
        if progress.done > 0 {
            std::panic::resume_unwind(Box::new(()));
        }
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(crash))).is_err());
}

pub fn library() -> PgNameRegistry {
    PgNameRegistry::default()
}

pub fn namespace(world: &str) -> Namespace {
    Namespace::new(world, "character").unwrap()
}

pub fn account(id: i64) -> Actor {
    Actor::new(id).unwrap()
}

pub fn character(id: i64) -> Owner {
    Owner::new("character", id).unwrap()
}

pub fn player(world: &str, id: i64) -> Subject {
    Subject::existing(&namespace(world), &account(id), &character(id))
}

pub fn request() -> RequestId {
    RequestId::random().unwrap()
}
