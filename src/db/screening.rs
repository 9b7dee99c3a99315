//! Holding a name that only the database knows against the word lists: that of a reservation, or of
//! an owner that comes back or moves.

use super::{Call, Decode, Op, Reply, Verdict, composite};
use crate::name::{Screen, WordRules};
use crate::types::Result;

impl Call {
    /// For a routine that takes `p_screening`. It is called again if it asks about a name.
    pub(crate) fn screened<R: Decode, T>(
        self,
        words: WordRules,
        screen: Screen,
        finish: impl FnOnce(Reply<R>) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        self.having_screened(None, words, screen, finish)
    }

    fn having_screened<R: Decode, T>(
        self,
        name: Option<&str>,
        words: WordRules,
        screen: Screen,
        finish: impl FnOnce(Reply<R>) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        let ban = name.and_then(|name| words.check(name, screen).err());
        let screening = composite!(screening(words.digest(), name, ban.is_some()));
        // With no word lists, the routine asks about nothing.
        let again = words.digest().map(|_| self.clone());
        self.and("screening", screening).then(move |reply: Reply<R>| {
            match (&reply.verdict, again) {
                (Some(Verdict::Unscreened(name)), Some(again)) => {
                    Ok(again.having_screened(Some(name), words, screen, finish))
                }
                _ => finish(reply.with_name_error(ban)).map(Op::ready),
            }
        })
    }
}
