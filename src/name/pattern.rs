//! Parts of PostgreSQL's regular expressions, in which a name's characters stand only for themselves.

/// Only ASCII punctuation is special in a pattern. It is written as a code point, so that it cannot be confused with
/// the pattern's own brackets and bars, at which `possible_readings` splits the pattern.
fn literal(character: char) -> String {
    if character.is_ascii_punctuation() {
        format!("\\u{:04x}", u32::from(character))
    } else {
        character.to_string()
    }
}

pub(super) fn any_of(texts: &[String]) -> String {
    let texts: Vec<String> = texts.iter().map(|text| text.chars().map(literal).collect()).collect();
    format!("(?:{})", texts.join("|"))
}
