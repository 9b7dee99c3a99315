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
use name_registry::name::NamePolicy;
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

/// Real names of every set, dressed as players write them: with spaces, digits and mixed case.
fn as_players_write(all: &[(&str, String)]) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(3);
    let dress = |(index, (set, name)): (usize, &(&str, String))| {
        let next = all.iter().skip(index + 1).find(|(it, _)| it == set);
        let other = next.map_or(name, |(_, other)| other);
        match rng.u8(..8) {
            0 => format!("{name} {other}"),
            1 => format!("{name}{}", rng.u16(1..100)),
            2 => format!("{}{}", name.to_lowercase(), rng.u16(1970..2016)),
            3 => format!("{}_{other}", name.to_uppercase()),
            4 => format!("{name}{other}{}", rng.u16(..1000)),
            5 => format!("{} {}", name.to_lowercase(), rng.u16(1..100)),
            6 if name.is_ascii() => format!("xX{name}Xx"),
            _ => format!("{name} {}", other.to_uppercase()),
        }
    };
    let policy = NamePolicy::default();
    all.iter().enumerate().map(dress).filter(|name| policy.parse(name).is_ok()).collect()
}

fn normalize(criterion: &mut Criterion) {
    let mut all = sample::names();
    all.extend(as_players_write(&all).into_iter().map(|name| ("players", name)));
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
    for set in sample::SETS.into_iter().chain(["players"]) {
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

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = normalize
}
criterion_main!(benches);
