//! Making the keys of rows in Rust, and copying the rows into the database.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::tables::import_rows;
use crate::name::MAX_NAME_BYTES;
use crate::name::NameError;
use crate::types::{Error, Id, InvalidInput, Namespace, Owner, Result, Rules};

/// Large enough to make each `COPY` cheap, and small enough to keep the client's memory use low.
const ROWS_PER_COPY: usize = 10_000;

/// The fault of a row whose owner is not valid. Any other fault is the code of a `NameError`.
pub(super) const INVALID_OWNER: &str = "invalid_owner";

/// A row of the host's table.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Row {
    owner: Result<Owner, InvalidInput>,
    name: String,
    rank: i64,
}

impl Row {
    /// Accepts any input. Whatever is wrong with a row goes into the report, with the row's position.
    pub fn new(kind: &str, id: impl Into<Id>, name: impl Into<String>) -> Self {
        Self { owner: Owner::new(kind, id), name: name.into(), rank: 0 }
    }

    /// Among rows with the same name, the row with the highest rank keeps the name. If ranks are equal, the first row
    /// does. A good rank is the time of the last login. The default is 0.
    pub fn with_rank(mut self, rank: i64) -> Self {
        self.rank = rank;
        self
    }
}

#[allow(clippy::struct_excessive_bools, reason = "these are a table's columns")]
#[derive(Default, Insertable)]
#[diesel(table_name = import_rows, treat_none_as_default_value = false)]
pub(super) struct Staged<'a> {
    pub(super) namespace: &'a str,
    pub(super) job: &'a str,
    pub(super) position: i64,
    pub(super) rank: i64,
    pub(super) origin: &'a str,
    pub(super) owner: Option<String>,
    pub(super) name: Option<String>,
    pub(super) name_key: Option<String>,
    pub(super) look_key: Option<String>,
    pub(super) peer_namespace: Option<String>,
    pub(super) peer_owner: Option<String>,
    pub(super) mapped_as: Option<String>,
    pub(super) version: Option<i64>,
    pub(super) renamed_at: Option<DateTime<Utc>>,
    pub(super) needs_name: bool,
    pub(super) fault: Option<String>,
    pub(super) fault_message: Option<String>,
    pub(super) is_late: bool,
    pub(super) fate: &'a str,
    pub(super) is_reported: bool,
    pub(super) target_is_live: bool,
}

impl Staged<'_> {
    fn note(&mut self, error: &NameError) {
        self.fault = Some(error.code().to_owned());
        self.fault_message = Some(error.to_string());
    }
}

pub(super) struct Stager<'a> {
    rules: &'a Rules,
    namespace: &'a Namespace,
    job: &'a str,
    last_position: i64,
    target_is_live: bool,
    waiting: Vec<Staged<'a>>,
}

impl<'a> Stager<'a> {
    pub(super) fn new(
        rules: &'a Rules,
        namespace: &'a Namespace,
        job: &'a str,
        last_position: i64,
    ) -> Self {
        Self { rules, namespace, job, last_position, target_is_live: true, waiting: Vec::new() }
    }

    /// For rows whose names no player can take before they are applied.
    pub(super) fn unguarded(self) -> Self {
        Self { target_is_live: false, ..self }
    }

    pub(super) fn last_position(&self) -> i64 {
        self.last_position
    }

    pub(super) fn push_rows<E: From<Error>>(
        &mut self,
        conn: &mut PgConnection,
        rows: impl IntoIterator<Item = Result<Row, E>>,
    ) -> Result<(), E> {
        rows.into_iter().try_for_each(|row| Ok::<_, E>(self.push_row(conn, &row?)?))?;
        Ok(self.flush(conn)?)
    }

    fn push_row(&mut self, conn: &mut PgConnection, row: &Row) -> Result<()> {
        let mut staged = Staged { origin: "row", rank: row.rank, ..Staged::default() };
        match &row.owner {
            Ok(owner) => staged.owner = Some(owner.to_string()),
            Err(error) => {
                (staged.fault, staged.fault_message) =
                    (Some(INVALID_OWNER.to_owned()), Some(error.to_string()));
            }
        }
        self.push(conn, staged, &row.name)
    }

    pub(super) fn push(
        &mut self,
        conn: &mut PgConnection,
        mut row: Staged<'a>,
        name: &str,
    ) -> Result<()> {
        self.last_position += 1;
        (row.namespace, row.job, row.position) =
            (self.namespace.as_str(), self.job, self.last_position);

        if row.owner.is_some() {
            self.add_keys(&mut row, name);
        }
        row.name.get_or_insert_with(|| storable(name));
        row.fate = if row.name_key.is_some() { "keep" } else { "replace" };
        row.target_is_live = self.target_is_live;
        row.is_reported = row.fault.is_some() || row.is_late;

        self.waiting.push(row);
        if self.waiting.len() >= ROWS_PER_COPY { self.flush(conn) } else { Ok(()) }
    }

    fn add_keys(&self, row: &mut Staged<'_>, name: &str) {
        let kind = row.owner.as_deref().and_then(|owner| owner.split(':').next());
        let policy = &self.rules.of_kind(kind.unwrap_or_default()).policy;
        let keyed = policy.parse_with_any_tag(name).or_else(|breach| {
            if !row.needs_name {
                row.note(&breach);
            }
            policy.adopt(name)
        });
        match keyed {
            Ok(name) => {
                row.name = Some(name.display().to_owned());
                row.name_key = Some(name.name_key().to_owned());
                row.look_key = Some(name.look_key().to_owned());
            }
            Err(error) => row.note(&error),
        }
    }

    pub(super) fn flush(&mut self, conn: &mut PgConnection) -> Result<()> {
        if !self.waiting.is_empty() {
            let copy = diesel::copy_from(import_rows::table).from_insertable(&self.waiting);
            ExecuteCopyFromDsl::execute(copy, conn).map_err(Error::from_own_query)?;
            self.waiting.clear();
        }
        Ok(())
    }
}

/// As much of an unusable name as the report and the history can keep.
fn storable(name: &str) -> String {
    name.char_indices()
        .take_while(|(start, _)| *start < MAX_NAME_BYTES)
        .map(
            |(_, character)| {
                if character == '\0' { char::REPLACEMENT_CHARACTER } else { character }
            },
        )
        .collect()
}
