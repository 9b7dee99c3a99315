//! Messages for players.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::DateTime;
use fluent_bundle::{FluentArgs, FluentBundle, FluentResource};
use name_registry::messages::{Argument, ENGLISH, FALLBACK, KOREAN};
use name_registry::name::{Match, Tags, WordRules};
use name_registry::{NamePolicy, Refusal};

fn format(file: &str, id: &str, refusal: &Refusal) -> String {
    let mut bundle =
        FluentBundle::new(vec![if file == KOREAN { "ko" } else { "en" }.parse().unwrap()]);
    bundle.add_resource(FluentResource::try_new(file.to_owned()).unwrap()).unwrap();
    bundle.set_use_isolating(false);
    let mut arguments = FluentArgs::new();
    for (name, argument) in refusal.arguments() {
        match argument {
            Argument::Number(number) => arguments.set(name, number),
            other => arguments.set(name, other.to_string()),
        }
    }

    let (message, mut errors) = (bundle.get_message(id).expect(id), Vec::new());
    let text = bundle.format_pattern(message.value().unwrap(), Some(&arguments), &mut errors);
    assert_eq!(errors, [], "{id}");
    text.into_owned()
}

fn invalid(policy: &NamePolicy, name: &str) -> Refusal {
    policy.parse(name).unwrap_err().into()
}

fn every_refusal() -> Vec<Refusal> {
    use Refusal::*;

    let words = WordRules::builder().ban(Match::Token, ["bad"]).reserve(Match::Token, ["gm"]);
    let tagged =
        NamePolicy::builder().words(words.build().unwrap()).tags(Tags::drawn(4)).build().unwrap();
    let long = ["a".repeat(33), "a".repeat(513)];
    let names = [
        "",
        "a",
        "--",
        "a\u{200B}b",
        "a<",
        "aб",
        "\u{301}a",
        "x\u{301}\u{301}",
        "a\u{200D}b",
        "bad",
        "gm",
        "ab#1",
        "ab#1234",
    ];
    let (korean, until) = (NamePolicy::korean(), DateTime::UNIX_EPOCH);

    #[rustfmt::skip]
    let others = [
        Taken, Held { until: None }, Held { until: Some(until) }, Unchanged, Cooldown { until }, InvalidToken, Expired,
        OwnerBusy, UnknownOwner, OwnerExists, Released, NotReleased, StaleVersion { current: 1.into() }, RequestMismatch,
        Erased, QuotaReached { quota: 1 }, NotHeld, NotBorne, NoFreeTag, NoFreePlaceholder, RateLimited { retry_after: Duration::ZERO },
        Paused, Pending, Revoked, tagged.adopt(&"ﷺ".repeat(99)).unwrap_err().into(),
    ];
    (names.into_iter().chain(long.iter().map(String::as_str)).map(|name| invalid(&tagged, name)))
        .chain(["가", "a b", "ㅋㅋ", "Иван"].map(|name| invalid(&korean, name)))
        .chain(others)
        .collect()
}

/// A new variant must get an arm in `code`, so this notices it.
fn codes_in_the_source() -> BTreeSet<&'static str> {
    let sources =
        [include_str!("../../src/types/refusal.rs"), include_str!("../../src/name/error.rs")];
    let lines = sources.into_iter().flat_map(str::lines);
    lines.filter_map(|line| line.split_once(" => \"")?.1.strip_suffix("\",")).collect()
}

#[test]
fn every_code_formats_in_both_languages_and_no_message_is_left_over() {
    let refusals = every_refusal();
    let mut codes: BTreeSet<_> = refusals.iter().map(Refusal::code).collect();
    assert_eq!(codes, codes_in_the_source());

    let has_hangul = |text: String| text.contains(|c| ('가'..='힣').contains(&c));
    for (id, refusal) in
        refusals.iter().map(|it| (it.code(), it)).chain([(FALLBACK, &Refusal::Taken)])
    {
        assert!(
            !has_hangul(format(ENGLISH, id, refusal)) && has_hangul(format(KOREAN, id, refusal)),
            "{id}"
        );
    }
    codes.insert(FALLBACK);
    for file in [ENGLISH, KOREAN] {
        let ids = file.lines().filter_map(|line| Some(line.split_once(" =")?.0));
        assert_eq!(ids.collect::<BTreeSet<_>>(), codes);
    }
}

#[test]
fn arguments_reach_the_player_and_nothing_that_is_unsafe_or_secret() {
    let until = DateTime::from_timestamp(1_800_000_001, 0).unwrap();
    let wait =
        |milliseconds| Refusal::RateLimited { retry_after: Duration::from_millis(milliseconds) };
    let policy = NamePolicy::default();
    for (refusal, expected) in [
        (
            Refusal::Held { until: Some(until) },
            "That name is not available until 2027-01-15 08:01 UTC.",
        ),
        (Refusal::Held { until: None }, "That name is not available yet."),
        (wait(200), "Too many attempts. Try again in a second."),
        (
            Refusal::OneOf { index: 1, refusal: Box::new(wait(1001)) },
            "Too many attempts. Try again in 2 seconds.",
        ),
        (invalid(&policy, "a<"), "“<” cannot be used in a name."),
        (invalid(&policy, "a"), "The name needs at least 2 characters."),
    ] {
        assert_eq!(format(ENGLISH, refusal.code(), &refusal), expected);
    }
    assert_eq!(
        format(KOREAN, "too_short", &invalid(&NamePolicy::korean(), "가")),
        "이름은 영문 기준 4자 이상이어야 합니다. 한글은 한 글자를 2자로 셉니다."
    );
    assert_eq!(
        invalid(&policy, "a\u{202E}b").arguments(),
        [("character", Argument::Text("U+202E".to_owned())), ("position", Argument::Number(2))]
    );
    let words = WordRules::builder().ban(Match::Token, ["bad"]).build().unwrap();
    assert_eq!(
        invalid(&NamePolicy::builder().words(words).build().unwrap(), "bad").arguments(),
        []
    );
}
