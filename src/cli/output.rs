//! Printing an answer as text or as JSON, so that a player's text stays text on a terminal.

use std::fmt::{Debug, Display, Write as _};
use std::io::{ErrorKind, Write as _};
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use name_registry::worlds::Progress;
use serde::Serialize;
use tabwriter::TabWriter;

use crate::failure::{Exit, Failure, Result};

/// How many items a preview shows.
pub const SAMPLE_SIZE: u8 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

/// What a command has to say, both for a person and for a program.
#[must_use]
pub struct Answer {
    json: String,
    /// Lines that are safe to print, with a tab between the cells of a row.
    lines: String,
    /// Text of the program's own, such as SQL, that is printed as it is.
    verbatim: String,
    /// What the operator must do next, which a program's operator is told too.
    follow_up: String,
    exit: Exit,
}

/// Adds a row to an answer's table, from cells of any type that can be displayed.
macro_rules! row {
    ($answer:expr, $($cell:expr),+ $(,)?) => { $answer.row(&[$(&$cell),+]) };
}

/// Adds a line to an answer, as `println!` would print it.
macro_rules! say {
    ($answer:expr, $($format:tt)+) => { $answer.row(&[&format!($($format)+)]) };
}
pub(crate) use {row, say};

impl Answer {
    pub fn new(data: &impl Serialize) -> Self {
        // No type here has a map with other keys than text, which is all that could fail.
        let json = serde_json::to_string(data).unwrap_or_default();
        Self {
            json,
            lines: String::new(),
            verbatim: String::new(),
            follow_up: String::new(),
            exit: Exit::Success,
        }
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        let cells: Vec<_> = cells.iter().map(|cell| printable(&cell.to_string())).collect();
        self.lines += &(cells.join("\t") + "\n");
    }

    /// Starts a table, or says that there is nothing to put in one.
    pub fn heading(&mut self, rows: usize, columns: &[&str], if_none: &str) {
        self.lines += &if rows == 0 { if_none.to_owned() } else { columns.join("\t") };
        self.lines.push('\n');
    }

    pub fn verbatim(mut self, text: String) -> Self {
        self.verbatim = text;
        self
    }

    pub fn following_up(mut self, sentence: impl Display) -> Self {
        self.follow_up += &(printable(&sentence.to_string()) + "\n");
        self
    }

    pub fn finding_if(mut self, has_found: bool) -> Self {
        if has_found {
            self.exit = Exit::Finding;
        }
        self
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    pub fn text(&self) -> String {
        let mut table = TabWriter::new(Vec::new());
        table.write_all(self.lines.as_bytes()).ok();
        String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
            + &self.verbatim
            + &self.follow_up
    }

    pub fn print(&self, format: Format) -> Result<Exit> {
        self.send(format).map(|_| self.exit)
    }

    pub fn send(&self, format: Format) -> Result<Reader> {
        match format {
            Format::Text => to_stdout(&self.text()),
            Format::Json => {
                to_stderr(&self.follow_up);
                to_stdout(&(printable_json(&self.json) + "\n"))
            }
        }
    }
}

/// Whether anyone reads the output.
#[derive(PartialEq)]
pub enum Reader {
    Listening,
    Gone,
}

fn to_stdout(text: &str) -> Result<Reader> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(Reader::Listening),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Reader::Gone),
        Err(error) => Err(Failure::new(
            Exit::Failure,
            "no_output",
            format!("the command is done, but its answer could not be written: {error}"),
        )),
    }
}

pub fn to_stderr(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).ok();
}

/// Control, direction and other unprintable characters are not.
fn is_printable(character: char) -> bool {
    // Only where it starts a text does `escape_debug` also escape a combining mark.
    matches!(character, ' '..='~') || format!(" {character}").escape_debug().count() == 2
}

pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if is_printable(character) {
            shown.push(character)
        } else {
            shown.extend(character.escape_debug())
        }
    }
    shown
}

/// JSON itself escapes only the first 32 control characters.
fn printable_json(json: &str) -> String {
    let mut shown = String::new();
    for character in json.chars() {
        if is_printable(character) {
            shown.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            write!(shown, "\\u{unit:04x}").ok();
        }
    }
    shown
}

pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `count(2, "name")` is "2 names".
pub fn count(number: impl TryInto<u64>, thing: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {thing}"),
        number => format!("{number} {thing}s"),
    }
}

/// A variant's name as JSON has it, such as `moved_out`.
pub fn label(variant: impl Serialize + Debug) -> String {
    let json = serde_json::to_value(&variant).unwrap_or_default();
    json.as_str().map_or_else(|| format!("{variant:?}"), str::to_owned)
}

pub fn time(time: impl Into<Option<DateTime<Utc>>>) -> String {
    or_dash(time.into().map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)))
}

pub fn length(length: Duration) -> String {
    const DAY: u64 = 24 * 60 * 60;
    match length.as_secs() {
        seconds @ DAY.. => count(seconds / DAY, "day"),
        seconds => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    }
}

/// It is drawn only on a terminal, and goes when it is dropped.
fn bar(template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// For work that can only say that it goes on.
pub fn spinner(doing: &str) -> ProgressBar {
    bar(&format!("{{spinner}} {doing}, {{elapsed}}"))
}

pub fn counter(things: &str) -> ProgressBar {
    bar(&format!("{{spinner}} {{human_pos}} {things} in {{elapsed}}"))
}

pub fn progress(doing: &str) -> impl FnMut(Progress) + use<> {
    let bar = bar(&format!("{doing} {{wide_bar}} {{human_pos}}/{{human_len}}, {{eta}} to go"));
    move |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    }
}
