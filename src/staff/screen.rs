//! Checking the names that are in use against word rules.

use crate::db::{Op, call};
use crate::name::{NameError, Screen, WordRules};
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Owner, Page, Result, Rules, check_limit};

/// What one page of a [`screen`](crate::PgNameRegistry::screen) found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Screened {
    /// The names that have a listed word.
    pub flagged: Vec<Flagged>,
    /// How many names the page had.
    pub looked_at: usize,
    /// The owner after which the next page starts. `None` on the last page.
    pub next: Option<Owner>,
}

/// A name that has a listed word.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Flagged {
    /// The name, with the version to expect when you act on it.
    pub current: CurrentName,
    /// The list's entry.
    pub word: String,
}

operations! {
    /// Looks for banned and reserved words in a page of the current names, whatever else is wrong with them. The word
    /// lists need not be the ones that the policy uses. It takes no lock, and works on a standby.
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), or a page limit out of range.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::name::{Match, WordRules};
    ///
    /// let words = WordRules::builder().reserve(Match::Substring, ["rin"]).build().unwrap();
    /// let page = names.screen(conn, world, &words, Page::first(1000))?;
    /// assert_eq!((page.flagged[0].word.as_str(), page.next), ("rin", None));
    /// # Ok(()) }) }
    /// ```
    fn screen(&self, namespace: &Namespace, words: &WordRules, page: Page<&Owner>) -> Screened {
        in namespace => screen(self.rules(namespace), namespace, words.clone(), page)
    }
}

fn screen(
    rules: &Rules,
    namespace: &Namespace,
    words: WordRules,
    page: Page<&Owner>,
) -> Result<Op<Screened>> {
    let (after, limit) = (page.after.map_or("", Owner::as_str), page.limit);
    let flag = move |name: CurrentName| match words.check(&name.name, Screen::New) {
        Err(NameError::BannedWord { word } | NameError::ReservedWord { word })
            if !name.needs_name =>
        {
            Some(Flagged { current: name, word })
        }
        _ => None,
    };

    let call = call!(names_after(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        owner = after,
        limit = check_limit(limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(move |names: Vec<CurrentName>| {
        let (next, looked_at) = (names.get(limit - 1).map(|name| name.owner.clone()), names.len());
        Ok(Screened { flagged: names.into_iter().filter_map(flag).collect(), looked_at, next })
    }))
}
