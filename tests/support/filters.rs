//! This crate's word check, two other crates' and a plain search, each with the same list and no other words.

use name_registry::name::{Match, NamePolicy, WordRules};
use rustrict::{Censor, Trie, Type};

/// Its name, and whether it refuses a name.
pub type Filter<'a> = (&'static str, Box<dyn Fn(&str) -> bool + 'a>);

pub fn filters<'a>(words: &'a [&'a str]) -> [Filter<'a>; 4] {
    let policy = NamePolicy::default();
    policy.set_words(WordRules::builder().ban(Match::Substring, words).build().unwrap());
    let mut trie = Trie::new();
    for word in words {
        trie.set(word, Type::PROFANE & Type::SEVERE);
    }
    let trie: &'static Trie = Box::leak(Box::new(trie));
    let cured =
        |text: &str| decancer::cure!(text).map(|cured| cured.to_string()).unwrap_or_default();
    let cured_words: Vec<_> =
        words.iter().map(|word| cured(word)).filter(|word| !word.is_empty()).collect();
    let small_words: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();

    [
        (
            "name-registry",
            Box::new(move |name| {
                policy.parse(name).is_err_and(|error| error.code() == "banned_word")
            }),
        ),
        (
            "rustrict",
            Box::new(move |name| {
                Censor::from_str(name).with_trie(trie).analyze().is(Type::PROFANE)
            }),
        ),
        (
            "decancer",
            Box::new(move |name| {
                decancer::cure!(name)
                    .is_ok_and(|name| cured_words.iter().any(|word| name.contains(word)))
            }),
        ),
        (
            "substring",
            Box::new(move |name| {
                let name = name.to_lowercase();
                small_words.iter().any(|word| name.contains(word))
            }),
        ),
    ]
}
