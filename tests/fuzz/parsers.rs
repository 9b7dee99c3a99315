//! Gives libFuzzer's input to the parser that `PARSER` names, and checks what must hold for any text.

#![no_main]

// Compiled in, to reach the parts that only the registry calls.
#[allow(unexpected_cfgs)]
#[path = "../../src/name/mod.rs"]
mod name;

use std::str::FromStr;
use std::sync::LazyLock;

use name_registry::name::WithWords;
use name_registry::worlds::Passport;
use name_registry::{Actor, Namespace, Owner, PgNameRegistry, Token};

use self::name::{Case, Match, NamePolicy, Normalization, Separators, Tags, WordRules};

static PARSER: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("names") => names,
    Ok("words") => words,
    Ok("rules") => rules,
    Ok("ids") => ids,
    _ => panic!("set PARSER to names, words, rules or ids"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(&String::from_utf8_lossy(bytes)));

fn names(typed: &str) {
    static POLICIES: LazyLock<Vec<[NamePolicy; 2]>> = LazyLock::new(|| {
        let tagged =
            NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).separators(Separators::Ignored);
        let exact = NamePolicy::builder().case(Case::Sensitive).normalization(Normalization::Nfc);
        let policies = [
            NamePolicy::default(),
            NamePolicy::korean(),
            tagged.build().unwrap(),
            exact.build().unwrap(),
        ];
        policies.map(|policy| [policy.without_fast_path(), policy]).into()
    });

    for [slow, policy] in POLICIES.iter() {
        let (parsed, adopted) = (policy.parse(typed), policy.adopt(typed));
        assert_eq!((&parsed, &adopted), (&slow.parse(typed), &slow.adopt(typed)));
        assert!(parsed.is_err() || parsed == adopted);
        if let Ok(name) = adopted {
            assert_eq!(policy.adopt(name.display()).as_ref(), Ok(&name));
            assert!(
                [name.name_key(), name.look_key()]
                    .iter()
                    .all(|key| (1..=1024).contains(&key.len()))
            );
            policy.readings(&name);
            name::keyboard::other_spellings(name.name_key());
        }
        if let Ok(prefix) = policy.prefix_key(typed) {
            name::typing::beginnings(&prefix);
        }
    }
}

/// The first line is a name, and the others are a word list.
fn words(text: &str) {
    static BARE: LazyLock<NamePolicy> = LazyLock::new(NamePolicy::default);
    let (typed, list) = text.split_once('\n').unwrap_or((text, text));

    for place in [Match::WholeName, Match::Token, Match::Substring] {
        let Ok(words) = WordRules::builder().ban(place, list.lines()).build() else { return };
        match BARE.to_builder().words(words).build().unwrap().parse(typed) {
            Err(error) if error.code() == "banned_word" => {}
            Err(_) => assert!(BARE.parse(typed).is_err()),
            parsed => assert_eq!(parsed, BARE.parse(typed)),
        }
    }
}

fn rules(text: &str) {
    // Such a rule would have any file of this machine read.
    if text.contains("file") || text.contains('\\') {
        return;
    }
    let write = |names: &PgNameRegistry| toml::to_string(&WithWords(names)).unwrap();
    if let Ok(names) = toml::from_str(text) {
        let written = write(&names);
        assert_eq!(write(&toml::from_str(&written).unwrap()), written);
    }
}

fn ids(text: &str) {
    fn reads_back<T: FromStr + ToString>(text: &str) {
        assert!(text.parse::<T>().ok().is_none_or(|id| id.to_string() == text));
    }
    reads_back::<Namespace>(text);
    reads_back::<Owner>(text);
    reads_back::<Actor>(text);
    if let Ok(passport) = text.parse::<Passport>() {
        reads_back::<Passport>(&passport.to_string());
    }
    if let Ok(token) = text.parse::<Token>() {
        assert_eq!(token.expose().parse::<Token>().unwrap().expose(), token.expose());
    }
}
