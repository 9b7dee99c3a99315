//! Generates the fast path's table by asking the plain pipeline about each character.

use std::collections::HashSet;
use std::iter::once;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, compose};

use super::{array, escaped, intern};
use crate::name::fast::{BLOCK_LEN, Entry, SLOT_LEN, ascii_slot};
use crate::name::plain::{self, SEPARATORS};
use crate::name::scheme::KeyScheme;
use crate::name::unicode::{Kind, Properties, is_unassigned};

const UNKNOWN: Entry = Entry(0, Entry::UNKNOWN, 0);

pub(super) fn source() -> String {
    let mut table = Table::new();
    let entries: Vec<Entry> = (0..=0xFFFF)
        .map(|code_point| char::from_u32(code_point).and_then(|c| table.entry(c)))
        .map(|entry| entry.unwrap_or(UNKNOWN))
        .collect();
    let mut blocks = Vec::new();
    let block_of: Vec<_> =
        entries.chunks(BLOCK_LEN).map(|block| intern(&mut blocks, block).to_string()).collect();
    let blocks: Vec<_> = blocks.into_iter().map(block_literal).collect();
    let members = table.members.iter().map(|member| format!("'{}'", member.escape_default()));
    let slots: Vec<_> = table.slots.chunks(8).map(|line| escaped(&line.concat())).collect();
    [
        "use crate::name::fast::Entry as E;\n\nconst U: E = E(0, E::UNKNOWN, 0);\n",
        &array("One member of each class.", "CLASSES", "char", &members.collect::<Vec<_>>(), 10),
        &array("The index in `BLOCKS` of each block of the basic plane.", "BLOCK_OF", "u8", &block_of, 24),
        &array("Every distinct block of entries.", "BLOCKS", &format!("[E; {BLOCK_LEN}]"), &blocks, 1),
        &format!(
            "/// Keys of single characters, in slots.\npub(in crate::name) static FORMS: &str = concat!(\n    \"{}\",\n);\n",
            slots.join("\",\n    \"")
        ),
    ]
    .join("\n")
}

fn entry_literal(entry: Entry) -> String {
    match entry {
        UNKNOWN => "U".to_owned(),
        Entry(class, flags, slot) => format!("E({class},{flags},{slot})"),
    }
}

fn block_literal(block: &[Entry]) -> String {
    if block.iter().all(|entry| *entry == block[0]) {
        return format!("[{}; {BLOCK_LEN}]", entry_literal(block[0]));
    }
    let entries: Vec<_> = block.iter().copied().map(entry_literal).collect();
    let lines: Vec<_> = entries.chunks(16).map(|line| line.join(",")).collect();
    format!("[{}]", lines.join(",\n     "))
}

struct Table {
    /// What validation sees of each class, and the first member of each.
    classes: Vec<(Properties, bool, Option<char>)>,
    members: Vec<char>,
    slots: Vec<String>,
    /// The first and the second halves of every pair that NFC composes.
    firsts: HashSet<char>,
    seconds: HashSet<char>,
}

impl Table {
    fn new() -> Self {
        let (mut firsts, mut seconds) = (HashSet::new(), HashSet::new());
        for composite in ('\0'..=char::MAX).filter(|&c| !is_unassigned(c)) {
            let parts: Vec<char> = once(composite).nfd().collect();
            let mut composed = parts[0];
            for &part in &parts[1..] {
                let Some(next) = compose(composed, part) else {
                    continue;
                };
                firsts.insert(composed);
                seconds.insert(part);
                composed = next;
            }
        }
        let unused = slot("").unwrap();
        Self {
            classes: Vec::new(),
            members: Vec::new(),
            slots: vec![unused; 2 * 128],
            firsts,
            seconds,
        }
    }

    /// `None` leaves every name with this character to the plain pipeline.
    fn entry(&mut self, character: char) -> Option<Entry> {
        let properties = Properties::of(character);
        let listed_by_itself = character == ' ' || SEPARATORS.contains(&character);
        if !listed_by_itself && !properties.has(Properties::RECOMMENDED) {
            return None;
        }
        let text = character.to_string();
        let name_key = plain::fold(&text, KeyScheme::default());
        let mut look_key = String::new();
        plain::push_look(character, KeyScheme::default(), &mut look_key);
        let keys_fit = [&name_key, &look_key]
            .iter()
            .all(|key| !key.is_empty() && key.contains(' ') == (text == " "));
        if !keys_fit || !is_self_contained(character, &name_key) {
            return None;
        }

        let changes = name_key != text || look_key != text;
        let flags = [
            (changes, Entry::CHANGES),
            (name_key != text.to_ascii_lowercase(), Entry::FOLDS),
            (character == ' ', Entry::SPACE | Entry::NO_SPACE_NEXT),
            (properties.kind == Kind::Mark, Entry::MARK),
            (self.joins_next(&text) || self.joins_next(&name_key), Entry::JOINS_NEXT),
            (self.joins_previous(&text) || self.joins_previous(&name_key), Entry::JOINS_PREVIOUS),
        ];
        let flags = flags.iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum();

        // Other letters get slots even where they are their own keys, so that the branch on
        // slot 0 goes one way for a whole name.
        let mut first_slot = 0;
        if character.is_ascii() {
            first_slot = ascii_slot(character as u8);
            self.slots[first_slot.into()..][..2]
                .clone_from_slice(&[slot(&name_key)?, slot(&look_key)?]);
        } else if changes || !properties.has(Properties::SYLLABLE) {
            first_slot = self.slots.len().try_into().unwrap();
            self.slots.extend([slot(&name_key)?, slot(&look_key)?]);
        }
        let seen_as = (properties, character.is_ascii(), listed_by_itself.then_some(character));
        let class = intern(&mut self.classes, seen_as);
        if class == self.members.len() {
            self.members.push(character);
        }
        Some(Entry(class.try_into().unwrap(), flags, first_slot))
    }

    /// A later mark can also reach past a mark, or into a composed letter.
    fn joins_next(&self, text: &str) -> bool {
        text.chars().last().is_some_and(|last| {
            self.firsts.contains(&last)
                || canonical_combining_class(last) != 0
                || once(last).nfd().count() > 1
        })
    }

    fn joins_previous(&self, text: &str) -> bool {
        text.nfd().next().is_some_and(|first| self.seconds.contains(&first))
    }
}

/// Whether the character is in NFC, and marks around it sort in its key as they do in the name.
fn is_self_contained(character: char, name_key: &str) -> bool {
    let text = character.to_string();
    let class = canonical_combining_class(character);
    // Folding turns this mark into a letter, which marks then no longer sort past.
    let has_iota_subscript = text.nfd().any(|part| part == '\u{345}');
    let sorts_alike = if class == 0 {
        let edges = [name_key.nfd().next(), name_key.chars().last()];
        edges.into_iter().flatten().all(|edge| canonical_combining_class(edge) == 0)
    } else {
        name_key == text
    };
    text.nfc().eq(text.chars()) && sorts_alike && !has_iota_subscript
}

fn slot(text: &str) -> Option<String> {
    let padding = (SLOT_LEN - 1).checked_sub(text.len())?;
    Some(format!("{text}{}{}", " ".repeat(padding), text.len()))
}
