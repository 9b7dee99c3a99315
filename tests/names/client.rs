//! A game's client, which reads the policy that its server has serialised.

use name_registry::name::{
    Length, LengthUnit, Match, NamePolicy, Permission, Script, Tags, WithWords, WordRules,
};

use crate::support::{every_scheme, random_strings};

fn policies() -> Vec<NamePolicy> {
    let words = WordRules::builder()
        .ban(Match::Substring, ["\u{FEFF}\"ab\",,", "", "가나"])
        .ban(Match::Token, ["im"])
        .reserve(Match::WholeName, ["lo", "か力"])
        .allow(["abi"])
        .build()
        .unwrap();
    let with_words = |policy: NamePolicy| policy.to_builder().words(words.clone());
    let builders = [
        with_words(NamePolicy::ascii()),
        with_words(NamePolicy::korean()).extra_characters("★😀").tags(Tags::drawn(1).or_chosen()),
        with_words(NamePolicy::default()).scripts([Script::Greek, Script::Thai]).punctuation("'"),
    ];
    let all = builders.into_iter().chain(every_scheme().into_iter().map(with_words));
    all.map(|builder| builder.build().unwrap()).collect()
}

#[test]
fn it_refuses_exactly_what_the_server_does() {
    let mut banned = 0;
    for (seed, server) in (0..).zip(policies()) {
        let json = serde_json::to_string(&WithWords(&server)).unwrap();
        let client: NamePolicy = serde_json::from_str(&json).unwrap();
        assert_eq!(client.key_scheme(), server.key_scheme());
        for input in random_strings(seed, 1000) {
            let answer = client.parse(&input);
            assert_eq!(answer, server.parse(&input), "{input:?} under {json}");
            banned += usize::from(answer.is_err_and(|error| error.code() == "banned_word"));
        }
    }
    assert!(banned > 20, "only {banned} names met a word");
}

#[test]
fn word_lists_are_left_out_unless_they_are_asked_for() {
    let server = &policies()[1];
    let json = serde_json::to_string(server).unwrap();
    assert!(!json.contains("가나") && !json.contains("words"), "{json}");
    let client: NamePolicy = serde_json::from_str(&json).unwrap();
    assert_eq!((server.parse("가나다").is_ok(), client.parse("가나다").is_ok()), (false, true));
}

#[test]
fn a_policy_tells_its_options() {
    let (policy, length) = (&policies()[1], policies()[1].length());
    assert_eq!(
        (length.range(), length.unit(), length.takes_one_syllable()),
        (4..=16, LengthUnit::Weight, false)
    );
    assert_eq!(policy.scripts(), Some(vec![Script::Ascii, Script::Hangul]));
    assert_eq!([policy.spaces(), policy.loose_jamo()], [Permission::Refused; 2]);
    assert_eq!((policy.punctuation(), policy.extra_characters()), (&[][..], &['★', '😀'][..]));
    assert_eq!(policy.tags().map(|tags| (tags.digits(), tags.can_be_chosen())), Some((1, true)));

    let default = NamePolicy::default();
    assert_eq!(
        (default.length(), default.scripts(), default.tags()),
        (Length::default(), None, None)
    );
}
