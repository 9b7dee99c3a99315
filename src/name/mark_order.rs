//! The order of the marks on a Thai or Lao letter.
//!
//! Each mark has its own place around the letter, so the marks look the same in whatever order they are typed. Unicode
//! sorts only a few of them, so different orders give different keys.

/// No word has more parts than this on one letter. More parts would have too many orders to list.
const MOST_REORDERED: usize = 4;

/// The vowel *am* of each script, and the ring and the vowel *aa* that it is drawn as.
const AM: [(char, [char; 2]); 2] = [('ำ', ['\u{E4D}', 'า']), ('ຳ', ['\u{ECD}', 'າ'])];

/// In the order in which they are usually typed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    ConsonantBelow,
    Virama,
    VowelBelow,
    VowelAbove,
    Ring,
    Tone,
    Silencer,
    RingOfAm,
    RestOfAm,
}

fn place_of_mark(character: char) -> Option<Place> {
    Some(match character {
        '\u{EBC}' => Place::ConsonantBelow,
        '\u{E3A}' | '\u{EBA}' => Place::Virama,
        '\u{E38}' | '\u{E39}' | '\u{EB8}' | '\u{EB9}' => Place::VowelBelow,
        '\u{E31}'
        | '\u{E34}'..='\u{E37}'
        | '\u{E47}'
        | '\u{E4E}'
        | '\u{EB1}'
        | '\u{EB4}'..='\u{EB7}'
        | '\u{EBB}'
        | '\u{ECE}' => Place::VowelAbove,
        '\u{E4D}' | '\u{ECD}' => Place::Ring,
        '\u{E48}'..='\u{E4B}' | '\u{EC8}'..='\u{ECB}' => Place::Tone,
        '\u{E4C}' | '\u{ECC}' => Place::Silencer,
        _ => return None,
    })
}

fn is_ring(character: char) -> bool {
    AM.iter().any(|&(_, [ring, _])| character == ring)
}

fn is_aa(character: char) -> bool {
    AM.iter().any(|&(_, [_, aa])| character == aa)
}

fn parts_of_am(character: char) -> Option<[char; 2]> {
    AM.iter().find(|&&(am, _)| character == am).map(|&(_, parts)| parts)
}

/// Whether the marks on a letter can begin with this character.
#[inline]
pub(super) fn is_stacked(character: char) -> bool {
    place_of_mark(character).is_some() || parts_of_am(character).is_some()
}

/// The marks on one letter, with *am* taken apart.
pub(super) struct Stack {
    parts: Vec<char>,
    /// How many characters it was typed as.
    pub(super) typed: usize,
}

impl Stack {
    /// The stack that the text begins with, which may be empty.
    pub(super) fn at_start_of(text: &[char]) -> Self {
        let mut stack = Self { parts: Vec::new(), typed: 0 };
        for &character in text {
            let has = |is: fn(char) -> bool| stack.parts.iter().copied().any(is);
            let completes_am = is_aa(character) && has(is_ring) && !has(is_aa);
            match parts_of_am(character) {
                Some(parts) if !has(is_aa) => stack.parts.extend(parts),
                None if completes_am || is_stacked(character) => stack.parts.push(character),
                _ => break,
            }
            stack.typed += 1;
        }
        stack
    }

    fn in_usual_order(&self) -> Vec<char> {
        let has_am = self.parts.iter().copied().any(is_aa);
        let mut parts = self.parts.clone();
        parts.sort_by_key(|&part| match place_of_mark(part) {
            Some(Place::Ring) if has_am => (Place::RingOfAm, part),
            place => (place.unwrap_or(Place::RestOfAm), part),
        });
        parts
    }

    /// Every way to type the stack, or an empty list if it has only one order.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut orders = match self.parts.len() {
            ..=MOST_REORDERED => permutations(&self.parts),
            _ => vec![self.parts.clone(), self.in_usual_order()],
        };
        // If aa came before the ring, the ring would be drawn on the aa, so that order looks different.
        orders.retain(|order| !order.iter().take_while(|&&c| !is_ring(c)).any(|&c| is_aa(c)));
        if orders.len() < 2 {
            return Vec::new();
        }
        let both_ways = |order: &Vec<char>| {
            let apart = String::from_iter(order);
            let whole = AM.iter().fold(apart.clone(), |text, (am, parts)| {
                text.replace(&String::from_iter(parts), &am.to_string())
            });
            [apart, whole]
        };
        let mut spellings: Vec<String> = orders.iter().flat_map(both_ways).collect();
        spellings.dedup();
        spellings
    }
}

fn permutations(parts: &[char]) -> Vec<Vec<char>> {
    parts.iter().fold(vec![Vec::new()], |orders, &part| {
        let with_part = |order: Vec<char>| {
            (0..=order.len()).map(move |at| [&order[..at], &[part], &order[at..]].concat())
        };
        orders.into_iter().flat_map(with_part).collect()
    })
}

/// Whether the stack that the text begins with is typed in an unusual order.
pub(super) fn starts_out_of_order(text: &[char]) -> bool {
    let stack = Stack::at_start_of(text);
    stack.typed > 1 && stack.parts != stack.in_usual_order()
}

/// A quick check that accepts everyday names. It leaves two cases to [`starts_out_of_order`]: a ring that is typed by
/// itself, and any mark that follows *am*.
pub(super) fn is_surely_usual(text: &str) -> bool {
    let mut previous = None;
    text.chars().all(|character| {
        let place = place_of_mark(character).or(parts_of_am(character).and(Some(Place::RingOfAm)));
        let before = std::mem::replace(&mut previous, place);
        place.is_none() || before < place && place != Some(Place::Ring)
    })
}
