//! Finding names by their beginning.

use std::ops::Range;

use crate::db::{Arg, Op, call, composite};
use crate::name::PLACEHOLDER_MARK;
use crate::name::keyboard::{Completions, keys_starting_with, without};
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Page, Result, Rules, check_limit};

operations! {
    /// The current names that a player may be typing, for a friend list or a whisper. Those that start
    /// exactly as typed come first, in any case or width, and then the others. Each group is in the order
    /// of its keys.
    ///
    /// A plain letter also stands for its accented forms, and an apostrophe for any other. A Hangul
    /// consonant stands for the syllables that start with it, so `ㄱㅊㅅ` finds `김철수`. The last syllable
    /// stands for all that a two-set keyboard could still make of it, so `받` finds `바다`.
    ///
    /// Placeholders are not offered. An empty prefix lists every name, placeholders too.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for a prefix that is too long or has NUL.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let page = names.search(conn, world, "ar", Page::first(20))?;
    /// assert_eq!(page[0].name, "Arin");
    /// assert!(names.search(conn, world, "ar", Page::after(&page[0].name, 20))?.is_empty());
    /// # Ok(()) }) }
    /// ```
    fn search(&self, namespace: &Namespace, prefix: &str, page: Page<&str>) -> Vec<CurrentName> {
        in namespace => search(self.rules(namespace), namespace, prefix, page)
    }
}

fn search(
    rules: &Rules,
    namespace: &Namespace,
    prefix: &str,
    page: Page<&str>,
) -> Result<Op<Vec<CurrentName>>> {
    let typed = rules.policy.prefix_key(prefix)?;
    let (as_typed, mut completions) = (keys_starting_with(&typed), Completions::of(&typed));
    let mut exact = vec![as_typed];

    if let Some(last) = page.after {
        let last = rules.policy.adopt(last)?;
        // No key has a NUL, so this is the first that can follow the last.
        let seen = String::new()..format!("{}\u{1}", last.name_key());
        if last.name_key().starts_with(&typed) {
            exact = without(exact, &seen);
        } else {
            (exact, completions.ranges) = (Vec::new(), without(completions.ranges, &seen));
        }
    }
    // There can be a great many placeholders, so their keys are not even read.
    let mut placeholders = keys_starting_with(rules.placeholder_stem()?.name.name_key());
    if rules.policy.tags().is_some() {
        // Tags sort before the letter that a placeholder starts with.
        placeholders.start.push(':');
    }
    if !typed.is_empty() && !typed.contains(PLACEHOLDER_MARK) {
        exact = without(exact, &placeholders);
    }

    let call = call!(search(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        as_typed = ranges_arg(exact),
        completions = ranges_arg(completions.ranges),
        pattern = completions.pattern.as_str(),
        with_placeholders = typed.is_empty(),
        limit = check_limit(page.limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}

fn ranges_arg(ranges: Vec<Range<String>>) -> Arg {
    let (starts, ends): (Vec<_>, Vec<_>) =
        ranges.into_iter().map(|range| (range.start, range.end)).unzip();
    composite!(key_ranges(starts, ends))
}
