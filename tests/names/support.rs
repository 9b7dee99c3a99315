//! Helpers that several topics share.

use fastrand::Rng;
use name_registry::name::{Case, LookAlikes, NamePolicy, Normalization, Separators};

#[derive(Debug, PartialEq)]
pub enum Relation {
    /// One name key.
    Same,
    /// Two name keys and one look key.
    Twin,
    Distinct,
}

#[track_caller]
pub fn relation(policy: &NamePolicy, a: &str, b: &str) -> Relation {
    let (a, b) = (policy.parse(a).unwrap(), policy.parse(b).unwrap());
    if a.name_key() == b.name_key() {
        Relation::Same
    } else if a.look_key() == b.look_key() {
        Relation::Twin
    } else {
        Relation::Distinct
    }
}

#[track_caller]
pub fn refusal(policy: &NamePolicy, input: &str) -> &'static str {
    policy.parse(input).unwrap_err().code()
}

/// Asserts the outcome of each input: `"ok"` or the code of its refusal.
#[track_caller]
pub fn assert_outcomes(policy: &NamePolicy, cases: &[(&str, &str)]) {
    for &(input, expected) in cases {
        let outcome = policy.parse(input).map_or_else(|error| error.code(), |_| "ok");
        assert_eq!(outcome, expected, "{input:?}");
    }
}

/// One policy for each combination of key options, the default first.
pub fn every_scheme() -> Vec<NamePolicy> {
    let mut policies = Vec::new();
    for normalization in [Normalization::Nfkc, Normalization::Nfc] {
        for case in [Case::Insensitive, Case::Sensitive] {
            for separators in [Separators::Significant, Separators::Ignored] {
                for look_alikes in [LookAlikes::On, LookAlikes::ExceptRn, LookAlikes::Off] {
                    let builder = NamePolicy::builder().normalization(normalization).case(case);
                    policies.push(
                        builder.separators(separators).look_alikes(look_alikes).build().unwrap(),
                    );
                }
            }
        }
    }
    policies
}

/// Every code point of the planes that have characters, and a sample of the empty and private ones.
pub fn characters() -> impl Iterator<Item = char> {
    let planes = ('\0'..='\u{33FFF}').chain('\u{E0000}'..='\u{E1000}');
    planes.chain(('\u{34000}'..=char::MAX).step_by(251))
}

/// Characters that compose, reorder, fold, vanish or look like others, grouped by what they meet.
const POOLS: [&str; 12] = [
    "abimnrlILO01 _-.'’",
    "aeiIİıjJǰéệạßẞſ \u{300}\u{301}\u{302}\u{307}\u{308}\u{30C}\u{323}\u{327}\u{328}\u{31B}",
    "αΑιΙςσΣΐᾳᾼᾷωΩ\u{301}\u{308}\u{313}\u{342}\u{345}\u{37A}",
    "иИйЙеЁіІвВЮы a\u{301}\u{306}\u{308}",
    "가각나아ㄱㄳㅏㅣㅁㅇㅋㅠ\u{1100}\u{1161}\u{11A8}\u{FFA1}\u{FFC2}\u{3164}王a1",
    "かカガハー一力々ｶﾊﾞﾟｰ\u{3099}\u{309A}・\u{F900}𠮷Ａａ１\u{3000}ㄅ",
    "कनरड\u{93C}\u{94D}\u{93E}\u{902}\u{958}\u{929}\u{200C}\u{200D}কে\u{9BE}\u{9D7}\u{9CD}",
    "கஒ\u{BC6}\u{BBE}\u{BD7}\u{BCA}\u{BCD}ක\u{DD9}\u{DCF}\u{DCA}\u{DDC}\u{200D}",
    "นำาກຳ\u{E38}\u{E3A}\u{E48}\u{E49}\u{E4D}\u{E34}ཀ\u{F71}\u{F72}\u{F73}\u{F74}",
    "اأوعی\u{64E}\u{651}\u{653}\u{654}\u{655}\u{200C}١ﷺשי\u{5B4}",
    "a \t\r\n\0\u{A0}\u{2003}\u{200B}\u{34F}\u{FEFF}\u{202E}¨★#😀\u{FE0F}",
    "e\u{301}\u{323}\u{A7CE}\u{A7F1}\u{1ACF}\u{2065}\u{E0080}\u{10FFFF}",
];

/// Seeded strings, mostly from one pool each, so that many are valid and many nearly so.
pub fn random_strings(seed: u64, count: usize) -> impl Iterator<Item = String> {
    let pools = POOLS.map(|pool| pool.chars().collect::<Vec<_>>());
    let mut rng = Rng::with_seed(seed);
    (0..count).map(move |_| {
        let home = rng.usize(..pools.len());
        let len = if rng.u8(..50) == 0 { rng.usize(..200) } else { rng.usize(1..7) };
        (0..len)
            .map(|_| {
                let pool = match rng.u8(..30) {
                    0 => return rng.char(..),
                    1 => return rng.char(..'\u{3400}'),
                    2 => &pools[rng.usize(..pools.len())],
                    _ => &pools[home],
                };
                pool[rng.usize(..pool.len())]
            })
            .collect()
    })
}
