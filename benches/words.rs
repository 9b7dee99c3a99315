//! A parse with a list of 1,000 words, beside a parse without and beside other filters with that list.
//! One iteration handles every name; the throughput is names per second.

#[path = "../tests/support/filters.rs"]
mod filters;
#[path = "normalize_support/sample.rs"]
#[allow(dead_code, reason = "it is shared with another benchmark")]
mod sample;

use std::hint::black_box;
use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use name_registry::name::{Match, NamePolicy, WordRules};

/// Those of `WORDS_FILE`, and then seeded nonsense: half in ASCII letters, half in Hangul syllables.
fn word_list(len: usize) -> Vec<String> {
    let file =
        env::var_os("WORDS_FILE").map(|path| fs::read_to_string(path).unwrap()).unwrap_or_default();
    let mut rng = fastrand::Rng::with_seed(2);
    let nonsense = (0..).map(|index| match index % 2 {
        0 => (0..rng.usize(4..9)).map(|_| rng.lowercase()).collect(),
        _ => (0..rng.usize(2..5)).map(|_| rng.char('가'..='힣')).collect(),
    });
    file.lines().map(str::to_owned).chain(nonsense).take(len).collect()
}

fn words(criterion: &mut Criterion) {
    // One of the filters would take minutes for more.
    let names: Vec<_> = sample::names().into_iter().take(5_000).collect();
    let (list, long_list) = (word_list(1_000), word_list(10_000));
    let list: Vec<_> = list.iter().map(String::as_str).collect();
    let compile = || WordRules::builder().ban(Match::Substring, &long_list).build().unwrap();
    let parse =
        |policy: NamePolicy| Box::new(move |name: &str| black_box(&policy.parse(name)).is_err());
    let others: [filters::Filter<'_>; 2] = [
        ("no words", parse(NamePolicy::default())),
        ("10,000 words", parse(NamePolicy::builder().words(compile()).build().unwrap())),
    ];

    let mut group = criterion.benchmark_group("words");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(names.len() as u64));
    for (filter, refuses) in others.into_iter().chain(filters::filters(&list)) {
        group.bench_function(filter, |bencher| {
            bencher.iter(|| names.iter().filter(|(_, name)| refuses(black_box(name))).count());
        });
    }
    group.throughput(Throughput::Elements(long_list.len() as u64));
    group.bench_function("compiling 10,000", |bencher| bencher.iter(compile));
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = words
}
criterion_main!(benches);
