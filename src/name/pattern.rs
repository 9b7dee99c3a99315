//! Parts of PostgreSQL's regular expressions, in which a name's characters stand only for themselves.

/// No other character is special, and a backslash before a letter or a digit would be.
fn literal(character: char) -> String {
    if character.is_ascii_punctuation() { format!("\\{character}") } else { character.to_string() }
}

pub(super) fn any_of(texts: &[String]) -> String {
    let texts: Vec<String> = texts.iter().map(|text| text.chars().map(literal).collect()).collect();
    format!("(?:{})", texts.join("|"))
}
