//! What holds for any input, checked on seeded random strings.

use icu_casemap::CaseMapper;
use name_registry::name::{Match, NamePolicy, WordRules};
use unicode_normalization::UnicodeNormalization;

use crate::support::{every_scheme, random_strings};

#[test]
fn keys_are_idempotent_and_storable_under_every_scheme() {
    let policies = every_scheme();
    for (input, policy) in random_strings(2, 12_000).zip(policies.iter().cycle()) {
        let Ok(name) = policy.adopt(&input) else {
            continue;
        };
        assert_eq!(policy.adopt(name.display()).as_ref(), Ok(&name), "{input:?}");
        if name.name_key().len() <= 300 {
            let again = policy.adopt(name.name_key()).unwrap();
            assert_eq!(again.name_key(), name.name_key(), "{input:?} {policy:?}");
        }
        for text in [name.display(), name.name_key(), name.look_key()] {
            assert!((1..=1024).contains(&text.len()) && !text.contains('\0'), "{input:?}");
        }
    }
}

#[test]
fn adopt_agrees_with_parse() {
    let policies = every_scheme();
    let mut accepted = 0;
    for (input, policy) in random_strings(3, 12_000).zip(policies.iter().cycle()) {
        if let Ok(name) = policy.parse(&input) {
            assert_eq!(policy.adopt(&input), Ok(name), "{input:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 1_000, "only {accepted} strings were valid");
}

/// Valid names only: the peers that make the variants know characters newer than Unicode 16.
#[test]
fn case_and_normalisation_variants_share_a_name_key() {
    let policy = NamePolicy::default();
    for name in random_strings(4, 12_000).filter_map(|input| policy.parse(&input).ok()) {
        let decomposed: String = name.display().nfd().collect();
        assert_eq!(policy.parse(&decomposed).as_ref(), Ok(&name));
        for variant in [
            decomposed.to_uppercase(),
            decomposed.to_lowercase(),
            CaseMapper::new().fold_turkic_string(&decomposed).into_owned(),
            decomposed.nfkc().collect(),
            decomposed.nfkd().collect(),
        ] {
            let key = policy.adopt(&variant).unwrap();
            assert_eq!(key.name_key(), name.name_key(), "{name:?} as {variant:?}");
        }
    }
}

#[test]
fn any_listed_word_refuses_itself_and_an_allowed_one_cancels_it() {
    let policy = NamePolicy::default();
    let names: Vec<_> = random_strings(5, 1_500).filter_map(|it| policy.parse(&it).ok()).collect();
    let places = [Match::WholeName, Match::Token, Match::Substring];
    for (name, place) in names.iter().zip(places.into_iter().cycle()) {
        let banned = WordRules::builder().ban(place, [name.display()]);
        policy.set_words(banned.clone().build().unwrap());
        assert_eq!(policy.parse(name.display()).unwrap_err().code(), "banned_word", "{name:?}");
        policy.set_words(banned.allow([name.display()]).build().unwrap());
        assert_eq!(policy.parse(name.display()).as_ref(), Ok(name));
    }
}

#[test]
fn word_rules_take_any_text_and_never_change_a_key() {
    let compiles = |word: &String| WordRules::builder().allow([word]).build().is_ok();
    let words: Vec<String> = random_strings(6, 600).filter(compiles).collect();
    let rules = WordRules::builder()
        .ban(Match::Substring, &words[..100])
        .reserve(Match::Token, &words[100..200])
        .allow(&words[200..]);
    let bare = NamePolicy::builder().extra_characters("★¨😀ﷺ").build().unwrap();
    let with_words = bare.to_builder().words(rules.build().unwrap()).build().unwrap();
    let mut refused_for_a_word = 0;
    for input in random_strings(7, 10_000) {
        match with_words.parse(&input) {
            Err(error) if error.code().ends_with("_word") => refused_for_a_word += 1,
            outcome => assert_eq!(outcome, bare.parse(&input), "{input:?}"),
        }
    }
    assert!(refused_for_a_word > 100);
}
