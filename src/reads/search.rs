//! Finding names by their beginning.

use crate::db::{Op, call, composite};
use crate::name::{MAX_NAME_BYTES, Name, typing};
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Page, Result, Rules, check_limit};

operations! {
    /// The current names that a player may be typing, for a friend list or a whisper. The names that start exactly as
    /// typed come first, in any case or width, and then the others. Each group is in the order of its keys.
    ///
    /// Spaces and punctuation inside a name are optional, so `dreamw` finds `Dream Walker`. A plain letter also stands
    /// for its accented forms, and hiragana and katakana stand for each other. A Hangul consonant stands for the
    /// syllables that start with it, so `ㄱㅊㅅ` finds `김철수`. The end of the text stands for whatever more key presses
    /// could turn it into, so `받` finds `바다`. A later word of a name is not searched: `walker` does not find
    /// `Dream Walker`. [The guide](crate::guide::search) has the whole list.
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
    let last = page.after.map(|last| rules.policy.adopt(last)).transpose()?;
    let beginnings = typing::beginnings(&typed);
    let call = call!(search(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        typed = typed.as_str(),
        past_typed = past_keys_starting_with(&typed).as_str(),
        after = last.as_ref().map(Name::name_key),
        beginnings = composite!(automaton(beginnings.firsts, beginnings.lasts, beginnings.targets)),
        has_tags = rules.policy.tags().is_some(),
        limit = check_limit(page.limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}

/// The first text that sorts after every key with this start.
fn past_keys_starting_with(start: &str) -> String {
    let mut past = start.trim_end_matches(char::MAX).to_owned();
    match past.pop().and_then(|last| (last..=char::MAX).nth(1)) {
        Some(next) => past.push(next),
        None => {
            past.extend(std::iter::repeat_n(char::MAX, MAX_NAME_BYTES / char::MAX.len_utf8() + 1))
        }
    }
    past
}
