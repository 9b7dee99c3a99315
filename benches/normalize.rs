//! Our whole parse (display name, validation, both keys) beside peers that make a single key.
//! One iteration handles every name of a set; the throughput is names per second.

#[path = "normalize_support/sample.rs"]
mod sample;

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group,
    criterion_main,
};
use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizer;
use name_registry::name::{Match, NamePolicy, WordRules};
use precis_profiles::Nickname;
use precis_profiles::precis_core::profile::Profile;

fn measure(
    group: &mut BenchmarkGroup<WallTime>,
    id: BenchmarkId,
    names: &[&str],
    each: impl Fn(&str),
) {
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(names.len() as u64));
    group.bench_function(id, |bencher| {
        bencher.iter(|| names.iter().for_each(|name| each(black_box(name))));
    });
}

fn parse_with(policy: &NamePolicy) -> impl Fn(&str) {
    |input| {
        black_box(&policy.parse(input));
    }
}

fn normalize(criterion: &mut Criterion) {
    let all = sample::names();
    let policy = NamePolicy::default();
    let plain = policy.without_fast_path();
    let (nfkc, case_mapper) = (ComposingNormalizer::new_nfkc(), CaseMapper::new());
    let nickname = Nickname::new();

    // Each step borrows its input when it changes nothing, and the key is never copied out.
    let icu4x = |input: &str| {
        let normalized = nfkc.normalize(input);
        let folded = case_mapper.fold_string(&normalized);
        black_box(&nfkc.normalize(&folded));
    };
    let precis = |input: &str| {
        black_box(&nickname.enforce(input));
    };

    let mut group = criterion.benchmark_group("normalize");
    for set in sample::SETS {
        let of_set = all.iter().filter(|(it, _)| *it == set);
        let names: Vec<&str> = of_set.map(|(_, name)| name.as_str()).collect();
        if names.is_empty() {
            eprintln!("NAMES_FILE has no {set} names");
            continue;
        }
        let id = |contender| BenchmarkId::new(contender, set);
        measure(&mut group, id("name-registry"), &names, parse_with(&policy));
        measure(&mut group, id("icu4x"), &names, icu4x);
        measure(&mut group, id("precis"), &names, precis);
        measure(&mut group, id("plain"), &names, parse_with(&plain));
    }
    group.finish();
}

/// Seeded nonsense: half in ASCII letters, half in Hangul syllables.
fn word_list(len: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut word = |index: usize| match index % 2 {
        0 => (0..rng.usize(4..9)).map(|_| rng.lowercase()).collect(),
        _ => (0..rng.usize(2..5)).map(|_| rng.char('가'..='힣')).collect(),
    };
    (0..len).map(&mut word).collect()
}

fn words(criterion: &mut Criterion) {
    let all = sample::names();
    let names: Vec<&str> = all.iter().map(|(_, name)| name.as_str()).collect();
    let compile =
        |list: &[String]| WordRules::builder().ban(Match::Substring, list).build().unwrap();

    let mut group = criterion.benchmark_group("words");
    for len in [0, 100, 10_000] {
        let policy = NamePolicy::default();
        policy.set_words(compile(&word_list(len)));
        measure(&mut group, BenchmarkId::new("parse", len), &names, parse_with(&policy));
    }
    let list = word_list(10_000);
    group.throughput(Throughput::Elements(list.len() as u64));
    group.bench_function("compile/10000", |bencher| bencher.iter(|| compile(&list)));
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = normalize, words
}
criterion_main!(benches);
