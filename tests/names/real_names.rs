//! The default policy on real names, as lines of `locale<TAB>name` in `NAMES_FILE`.

use std::collections::{HashMap, HashSet};
use std::{env, fs};

use name_registry::name::NamePolicy;

pub fn names() -> Vec<String> {
    let path = env::var_os("NAMES_FILE").expect("NAMES_FILE names a file of real names");
    let text = fs::read_to_string(path).unwrap();
    let names: Vec<_> =
        text.lines().map(|line| line.split_once('\t').unwrap().1.to_owned()).collect();
    assert!(names.len() >= 1_000, "too few names to measure a share on");
    names
}

#[test]
#[ignore = "needs real names in NAMES_FILE"]
fn at_most_one_in_a_thousand_is_refused() {
    let (policy, names) = (NamePolicy::default(), names());
    let refused: Vec<_> =
        names.iter().filter_map(|name| Some((name, policy.parse(name).err()?))).collect();
    println!("refused {} of {}: {refused:?}", refused.len(), names.len());
    assert!(refused.len() * 1_000 <= names.len());
}

#[test]
#[ignore = "needs real names in NAMES_FILE"]
fn at_most_two_in_a_thousand_are_merged_as_look_alikes() {
    let policy = NamePolicy::default();
    let (mut name_keys, mut first_with_look, mut merged) =
        (HashSet::new(), HashMap::new(), Vec::new());
    for name in names().iter().filter_map(|name| policy.parse(name).ok()) {
        if name_keys.insert(name.name_key().to_owned())
            && let Some(twin) = first_with_look.insert(name.look_key().to_owned(), name.to_string())
        {
            merged.push((twin, name.to_string()));
        }
    }
    println!("merged {} of {}: {merged:?}", merged.len(), name_keys.len());
    assert!(merged.len() * 500 <= name_keys.len());
}

#[test]
#[ignore = "needs real names in NAMES_FILE"]
fn the_fast_path_equals_the_plain_pipeline() {
    let policy = NamePolicy::default();
    let plain = policy.without_fast_path();
    for name in names() {
        assert_eq!(policy.parse(&name), plain.parse(&name));
    }
}
