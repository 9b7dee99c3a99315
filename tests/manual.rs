//! The links of the manual work on a git host and in rustdoc, and no page is left out of either.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Where rustdoc sends a link to a file that it does not have.
const OUTSIDE: &str = "crate::guide#files-outside-the-manual";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The lines of a Markdown file that are not in a block of code.
fn prose(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let mut is_code = false;
    let lines = text.lines().filter(|line| {
        let is_fence = line.trim_start().starts_with("```");
        is_code ^= is_fence;
        !is_code && !is_fence
    });
    lines.map(str::to_owned).collect()
}

/// The anchors that a git host and rustdoc both make of a file's headings.
fn anchors(path: &Path) -> Vec<String> {
    let anchor = |line: &String| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
        let kept = title.chars().filter(|&it| it.is_alphanumeric() || " -_".contains(it));
        Some(kept.collect::<String>().to_lowercase().replace(' ', "-"))
    };
    prose(path).iter().filter_map(anchor).collect()
}

struct Links {
    /// Each `[text](target)`.
    inline: Vec<String>,
    /// Each `[text][label]`.
    labels: BTreeSet<String>,
    /// Each `[label]: target`.
    definitions: BTreeMap<String, String>,
}

impl Links {
    fn of(path: &Path) -> Self {
        let lines = prose(path);
        let without_code: String = lines.join("\n").split('`').step_by(2).collect();
        let between = |start: &'static str, end: char| {
            let rests = without_code.split(start).skip(1);
            rests.filter_map(move |rest| Some(rest.split_once(end)?.0.to_owned()))
        };
        let definitions = lines.iter().filter_map(|line| line.strip_prefix('[')?.split_once("]: "));
        Self {
            inline: between("](", ')').collect(),
            labels: between("][", ']').collect(),
            definitions: definitions.map(|(label, target)| (label.into(), target.into())).collect(),
        }
    }
}

fn is_relative(target: &str) -> bool {
    !target.contains("://")
}

fn exists(from: &Path, target: &str) -> bool {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    path.exists() && (anchor.is_empty() || anchors(&path).iter().any(|it| it == anchor))
}

fn module(page: &str) -> String {
    page.trim_end_matches(".md").replace('-', "_")
}

fn in_rustdoc(target: &str) -> String {
    let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    match file {
        "README.md" => format!("crate::guide{anchor}"),
        _ if Path::new(file).extension().is_some_and(|it| it == "md") && !file.contains('/') => {
            format!("crate::guide::{}{anchor}", module(file))
        }
        _ => OUTSIDE.to_owned(),
    }
}

fn pages() -> Vec<String> {
    let paths = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
}

fn broken_on_a_git_host(problems: &mut Vec<String>) {
    let outside = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(str::to_owned);
    for file in pages().iter().map(|page| format!("docs/{page}")).chain(outside) {
        let path = in_repository(&file);
        let links = Links::of(&path);
        for target in links.inline.iter().chain(links.definitions.values()) {
            if is_relative(target) && !exists(&path, target) {
                problems.push(format!("{file} links to {target}, which does not exist"));
            }
        }
        for label in links.labels.iter().filter(|label| !links.definitions.contains_key(*label)) {
            problems.push(format!("{file} does not define [{label}]"));
        }
    }
}

fn broken_in_rustdoc(problems: &mut Vec<String>) {
    let overrides = Links::of(&in_repository("src/guide/links.md")).definitions;
    let mut unused: BTreeSet<_> = overrides.keys().collect();
    for page in pages() {
        let links = Links::of(&in_repository(&format!("docs/{page}")));
        for target in links.inline.iter().filter(|it| is_relative(it) && !it.starts_with('#')) {
            problems.push(format!("docs/{page} must link to {target} by a label, for rustdoc"));
        }
        for (label, target) in links.definitions.iter().filter(|(_, target)| is_relative(target)) {
            unused.remove(label);
            let wanted = in_rustdoc(target);
            if overrides.get(label) != Some(&wanted) {
                problems.push(format!("src/guide/links.md needs the line [{label}]: {wanted}"));
            }
        }
    }
    problems.extend(unused.iter().map(|it| format!("no page uses [{it}] of src/guide/links.md")));
}

fn left_out(problems: &mut Vec<String>) {
    let contents = Links::of(&in_repository("docs/README.md"));
    let modules = fs::read_to_string(in_repository("src/guide/mod.rs")).unwrap();
    for page in pages().iter().filter(|page| *page != "README.md") {
        if !contents.labels.iter().any(|label| contents.definitions.get(label) == Some(page)) {
            problems.push(format!("docs/README.md does not list {page}"));
        }
        let line = format!("{}: {page:?},", module(page));
        if !modules.lines().any(|it| it.trim() == line) {
            problems.push(format!("src/guide/mod.rs needs the line {line}"));
        }
    }
}

#[test]
fn every_link_works_and_every_page_is_listed() {
    let mut problems = Vec::new();
    broken_on_a_git_host(&mut problems);
    broken_in_rustdoc(&mut problems);
    left_out(&mut problems);
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}
