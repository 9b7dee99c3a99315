//! The default keys by table look-up, in one allocation.
//!
//! The table holds the keys that the plain pipeline gives each common character by itself. If neighbouring characters
//! could change those keys, or a character is not in the table, this path gives up and the plain pipeline runs. This
//! path never refuses a name. Either it is sure that the name is valid, or it leaves the name to validation.

#![allow(
    clippy::inline_always,
    reason = "the compiler leaves these as calls in the per-character loops"
)]

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::canonical_combining_class;

use super::keyed::Name;
use super::length::Tally;
use super::mark_order;
use super::script::ScriptSet;
use super::tables::fast::{BLOCK_OF, BLOCKS, CLASSES, FORMS};
use super::unicode::{Kind, Properties};
use super::validate::{CLASS_VIRAMA, JOINERS, MAX_MARKS_IN_A_ROW, Validation};

/// Code points in one block of the table.
pub(super) const BLOCK_LEN: usize = 64;

/// Bytes in one slot of `FORMS`: a text, padding, and last the text's length as a digit.
pub(super) const SLOT_LEN: usize = 8;

/// Where each key lies, counting from a character's first slot.
const NAME_KEY: usize = 0;
const LOOK_KEY: usize = 1;

/// Longer names take the plain pipeline. A name this short cannot exceed a size limit.
const MAX_CHARACTERS: usize = 48;
const _: () = assert!(MAX_CHARACTERS * SLOT_LEN <= super::MAX_NAME_BYTES);

/// What the table knows about a character: its class, its flags, and the slot of its name key in `FORMS`. The look key
/// is in the next slot. Slot 0 means that both keys are the character itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry(pub(super) u8, pub(super) u8, pub(super) u16);

impl Entry {
    /// One of its keys is not the character itself.
    pub(super) const CHANGES: u8 = 1;
    /// Its name key needs more than ASCII lower-casing.
    pub(super) const FOLDS: u8 = 1 << 1;
    pub(super) const MARK: u8 = 1 << 2;
    // The next four flags are two pairs. A character with the higher flag of a pair may not come directly before a
    // character with the lower flag of that pair.
    pub(super) const SPACE: u8 = 1 << 3;
    pub(super) const NO_SPACE_NEXT: u8 = Self::SPACE << 1;
    /// May compose with the character before it, in the display name or the name key.
    pub(super) const JOINS_PREVIOUS: u8 = 1 << 5;
    pub(super) const JOINS_NEXT: u8 = Self::JOINS_PREVIOUS << 1;
    pub(super) const UNKNOWN: u8 = 1 << 7;

    #[inline]
    fn of(character: char) -> Self {
        let code_point = character as usize;
        match BLOCK_OF.get(code_point / BLOCK_LEN) {
            Some(&block) => BLOCKS[usize::from(block)][code_point % BLOCK_LEN],
            None => Self(0, Self::UNKNOWN, 0),
        }
    }
}

// A third pair of flags, which a class adds to an entry's flags. Most marks come directly after a letter, and a name
// that has only such marks needs no second pass.
const ON_LETTER: u16 = 1 << 8;
const NO_LETTER: u16 = ON_LETTER << 1;

/// What a policy says about each class of characters. Validation treats all the characters of a class alike.
pub(super) struct FastPath {
    classes: [Class; 256],
}

#[derive(Clone, Copy, Default)]
struct Class {
    /// Empty if the policy refuses the class.
    writings: ScriptSet,
    tally: Tally,
    flags: u16,
}

/// What one pass over a display name learnt.
struct Scan {
    flags: u8,
    ascii_letters: u64,
    writings: ScriptSet,
    tally: Tally,
}

impl FastPath {
    pub(super) fn new(validation: &Validation) -> Self {
        let mut classes = [Class::default(); 256];
        for (class, &member) in classes.iter_mut().zip(&CLASSES) {
            let properties = Properties::of(member);
            *class = Class {
                writings: validation.admit(member, properties).unwrap_or_default(),
                tally: Tally::of(properties),
                flags: match properties.kind {
                    Kind::Letter => 0,
                    Kind::Mark => ON_LETTER | NO_LETTER,
                    _ => NO_LETTER,
                },
            };
        }
        Self { classes }
    }

    /// The name, if the table has its keys and it is surely valid.
    #[inline]
    pub(super) fn parse(&self, input: &str, validation: &Validation) -> Option<Name> {
        let mut slots = [0; MAX_CHARACTERS];
        let scan = self.scan(input, &mut slots)?;
        scan.is_valid(input, validation).then(|| scan.name(input, &slots))
    }

    /// A second try, for Indic names that have joiners or a vowel that is typed in two parts.
    pub(super) fn parse_reshaped(&self, input: &str, validation: &Validation) -> Option<Name> {
        if input.contains(JOINERS) {
            return self.parse_with_joiners(input, validation);
        }
        // The normaliser may see only characters of Unicode 16, as all in the table are.
        let flags = input.chars().fold(0, |flags, character| flags | Entry::of(character).1);
        if flags & (Entry::UNKNOWN | Entry::JOINS_PREVIOUS) != Entry::JOINS_PREVIOUS {
            return None;
        }
        self.parse(&input.nfc().collect::<String>(), validation)
    }

    /// A joiner between a virama and anything but a mark is valid, and is in neither key.
    fn parse_with_joiners(&self, input: &str, validation: &Validation) -> Option<Name> {
        let (mut bare, mut joiners) = (String::with_capacity(input.len()), Tally::default());
        let mut rest = input;
        while let Some((before, after)) = rest.split_once(JOINERS) {
            let follows_virama = before.ends_with(|c| canonical_combining_class(c) == CLASS_VIRAMA);
            if !follows_virama || after.starts_with(|c| Entry::of(c).1 & Entry::MARK != 0) {
                return None;
            }
            bare.push_str(before);
            joiners.add(Tally::JOINER);
            rest = after;
        }
        bare.push_str(rest);

        let mut slots = [0; MAX_CHARACTERS];
        let mut scan = self.scan(&bare, &mut slots)?;
        let keyed = scan.name(&bare, &slots);
        scan.tally.add(joiners);
        scan.is_valid(input, validation)
            .then(|| Name::new(input, keyed.name_key(), keyed.look_key()))
    }

    /// The name, valid or not, if the table has its keys.
    pub(super) fn adopt(&self, input: &str) -> Option<Name> {
        let mut slots = [0; MAX_CHARACTERS];
        Some(self.scan(input, &mut slots)?.name(input, &slots))
    }

    /// Succeeds if `input` is already a display name, and records the slot of each character.
    #[inline(always)]
    fn scan(&self, input: &str, slots: &mut [u16; MAX_CHARACTERS]) -> Option<Scan> {
        let mut scan =
            Scan { flags: 0, ascii_letters: 0, writings: ScriptSet::ALL, tally: Tally::default() };
        // As if after a space, which rules out leading spaces and empty input.
        let mut forbidden = u16::from(Entry::SPACE) | ON_LETTER;
        let mut clashes = 0;
        for (index, character) in input.chars().enumerate() {
            let noted = slots.get_mut(index)?;
            // ASCII letters differ only in their slot, so they are added to the scan once, after the loop.
            if character.is_ascii_alphabetic() {
                *noted = ascii_slot(character as u8);
                scan.ascii_letters += 1;
                forbidden = Entry::JOINS_PREVIOUS.into();
                continue;
            }
            let Entry(class, flags, slot) = Entry::of(character);
            *noted = slot;
            let class = self.classes[usize::from(class)];
            scan.add(flags, class, 1);
            let flags = u16::from(flags) | class.flags;
            clashes |= flags & forbidden;
            forbidden =
                (flags & (u16::from(Entry::NO_SPACE_NEXT | Entry::JOINS_NEXT) | NO_LETTER)) >> 1;
        }
        if scan.ascii_letters > 0 {
            let Entry(class, flags, _) = Entry::of('A');
            scan.add(flags, self.classes[usize::from(class)], scan.ascii_letters);
        }
        clashes |= forbidden & u16::from(Entry::SPACE) | u16::from(scan.flags & Entry::UNKNOWN);
        (clashes == 0 || clashes == ON_LETTER && self.marks_are_plain(input)).then_some(scan)
    }

    /// Whether all marks are in canonical order and where validation wants them.
    fn marks_are_plain(&self, input: &str) -> bool {
        let (mut previous, mut on_letter, mut marks) = (' ', false, 0);
        input.chars().all(|character| {
            let Entry(class, flags, _) = Entry::of(character);
            let before = std::mem::replace(&mut previous, character);
            if flags & Entry::MARK == 0 {
                (on_letter, marks) = (self.classes[usize::from(class)].flags & NO_LETTER == 0, 0);
                return true;
            }
            marks += 1;
            on_letter && (marks == 1 || marks <= MAX_MARKS_IN_A_ROW && in_order(before, character))
        })
    }
}

fn in_order(first: char, second: char) -> bool {
    let class = canonical_combining_class(second);
    first != second && (class == 0 || canonical_combining_class(first) <= class)
}

impl Scan {
    #[inline(always)]
    fn add(&mut self, flags: u8, class: Class, times: u64) {
        self.flags |= flags;
        self.writings = self.writings.and(class.writings);
        self.tally.add(class.tally.times(times));
    }

    #[inline(always)]
    fn is_valid(&self, display: &str, validation: &Validation) -> bool {
        !self.writings.is_empty()
            && self.tally.has_letter_or_digit()
            && validation.length.takes_in_basic_plane(display, self.tally)
            && (self.flags & Entry::MARK == 0
                || self.writings.and(ScriptSet::THAI_AND_LAO).is_empty()
                || mark_order::is_surely_usual(display))
    }

    /// A key that equals the display name is not written again.
    #[inline(always)]
    fn name(&self, display: &str, slots: &[u16]) -> Name {
        if self.flags & Entry::CHANGES == 0 {
            return Name::own_keys(display);
        }
        let slots = &slots[..self.tally.code_points()];
        // Room for all but the rarest keys, and for the padding of a last slot.
        let mut text = String::with_capacity(4 * display.len() + SLOT_LEN);
        text.push_str(display);
        if self.flags & Entry::FOLDS != 0 {
            self.push_key(&mut text, display, slots, NAME_KEY);
        } else if self.ascii_letters > 0 {
            text.push_str(display);
            text[display.len()..].make_ascii_lowercase();
        }
        let look_key_start = text.len();
        self.push_key(&mut text, display, slots, LOOK_KEY);
        Name::from_joined(text, display.len(), look_key_start)
    }

    #[inline(always)]
    fn push_key(&self, text: &mut String, display: &str, slots: &[u16], key: usize) {
        if self.tally.syllables() == 0 {
            for &slot in slots {
                push_slot(text, usize::from(slot) + key);
            }
            return;
        }
        for (character, &slot) in display.chars().zip(slots) {
            match slot {
                0 => text.push(character),
                _ => push_slot(text, usize::from(slot) + key),
            }
        }
    }
}

/// The first slots are those of ASCII, in order.
pub(super) fn ascii_slot(byte: u8) -> u16 {
    2 * u16::from(byte)
}

/// A whole slot, and the length of the text at its start.
#[inline(always)]
fn read_slot(slot: usize) -> (&'static str, usize) {
    let padded = &FORMS[slot * SLOT_LEN..(slot + 1) * SLOT_LEN];
    (padded, usize::from(padded.as_bytes()[SLOT_LEN - 1] & 7))
}

/// Copies the whole slot and cuts the padding off: one move, and no branch on the text's length.
#[inline(always)]
fn push_slot(text: &mut String, slot: usize) {
    let (padded, len) = read_slot(slot);
    text.push_str(padded);
    text.truncate(text.len() - (SLOT_LEN - len));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::name::tables::{confusables, properties};

    /// The tests that compare both paths would also pass if the fast path always gave up.
    #[test]
    fn everyday_names_do_not_fall_back() {
        let validation = Validation::default();
        let fast = FastPath::new(&validation);
        let names = "Dark_Knight 99,검은기사,ㅋㅋ,さくらチャン桜,Тёмный,Nguyễn Văn,Işık,लक्ष्मी,கார்த்திக்,น้ำฝน,พี่หมี";
        for name in names.split(',') {
            assert!(fast.parse(name, &validation).is_some(), "{name}");
        }
        for name in ["ප්\u{200D}රියා", "க\u{BC7}\u{BBE}பி"] {
            assert!(fast.parse_reshaped(name, &validation).is_some(), "{name}");
        }
    }

    #[test]
    fn all_tables_together_are_under_300_kb() {
        let prototypes = &confusables::PROTOTYPES;
        let bytes = size_of_val(&BLOCKS)
            + size_of_val(&BLOCK_OF)
            + size_of_val(&CLASSES)
            + FORMS.len()
            + size_of_val(&properties::RUNS)
            + size_of_val(&properties::DISTINCT)
            + size_of_val(prototypes)
            + prototypes.iter().map(|(_, text)| text.len()).sum::<usize>();
        println!("tables: {bytes} bytes");
        assert!(bytes < 300_000);
    }
}
