//! Holding a name that only the database knows against the word lists: that of a reservation, or of
//! an owner that comes back or moves.

use super::{Call, Op, Reply, composite};
use crate::name::{Screen, WordRules};
use crate::types::Result;

impl Call {
    /// For a routine that takes `p_screening` next. It is called again if it asks about a name.
    pub(crate) fn screened<T>(
        self,
        words: WordRules,
        screen: Screen,
        decode: impl FnOnce(Reply) -> Result<T> + Send + 'static,
    ) -> Op<Reply, T> {
        self.with_verdict_on(None, words, screen, decode)
    }

    fn with_verdict_on<T>(
        self,
        name: Option<&str>,
        words: WordRules,
        screen: Screen,
        decode: impl FnOnce(Reply) -> Result<T> + Send + 'static,
    ) -> Op<Reply, T> {
        let ban = name.and_then(|name| words.check(name, screen).err());
        let verdict = composite!(screening(words.digest(), name, ban.is_some()));
        self.clone().and(verdict).then(move |reply| match reply {
            Reply::Unscreened(name) => Ok(self.with_verdict_on(Some(&name), words, screen, decode)),
            Reply::InvalidName(None) => decode(Reply::InvalidName(ban)).map(Op::Ready),
            other => decode(other).map(Op::Ready),
        })
    }
}
