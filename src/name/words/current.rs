//! The word lists that are in force for a policy, which can be swapped while it is in use.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwapOption;

use super::{Screen, WordRules};
use crate::name::NameError;

/// Where a new policy gets its lists from.
#[derive(Clone, Debug)]
pub(in crate::name) enum WordSource {
    Own(WordRules),
    Following(Arc<CurrentWords>),
}

impl Default for WordSource {
    fn default() -> Self {
        Self::Own(WordRules::default())
    }
}

#[derive(Default)]
pub(in crate::name) struct CurrentWords {
    own: ArcSwapOption<WordRules>,
    /// The parent's lists apply until this policy has lists of its own.
    parent: Option<Arc<Self>>,
    /// Lets a policy that has never had words skip the cost of loading them.
    ever_set: AtomicBool,
}

impl CurrentWords {
    pub(in crate::name) fn new(source: WordSource) -> Self {
        match source {
            WordSource::Following(parent) => Self { parent: Some(parent), ..Self::default() },
            WordSource::Own(words) => {
                let current = Self::default();
                current.set(words);
                current
            }
        }
    }

    pub(in crate::name) fn set(&self, words: WordRules) {
        self.ever_set.fetch_or(words.digest().is_some(), Ordering::AcqRel);
        self.own.store(Some(Arc::new(words)));
    }

    fn read<T>(&self, read: impl FnOnce(&WordRules) -> T) -> T {
        match (&*self.own.load(), &self.parent) {
            (Some(words), _) => read(words),
            (None, Some(parent)) => parent.read(read),
            (None, None) => read(&WordRules::default()),
        }
    }

    pub(in crate::name) fn get(&self) -> WordRules {
        self.read(WordRules::clone)
    }

    #[inline]
    pub(in crate::name) fn may_have_any(&self) -> bool {
        self.ever_set.load(Ordering::Acquire)
            || self.parent.as_ref().is_some_and(|it| it.may_have_any())
    }

    pub(in crate::name) fn check(&self, display: &str) -> Result<(), NameError> {
        self.read(|words| words.check(display, Screen::New))
    }
}

impl fmt::Debug for CurrentWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
