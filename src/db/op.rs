//! An operation that is ready to run on any kind of connection.

use std::sync::Arc;
use std::time::Duration;

use super::{Columns, Nesting, Statement};
use crate::types::{Error, Result};

pub(crate) enum Op<T> {
    /// The answer is known, and so is the outcome for the call's span.
    Ready(T, &'static str),
    Ask(Question<T>),
}

pub(crate) struct Question<T> {
    pub(super) statement: Arc<Statement>,
    pub(super) wait_limit: Duration,
    pub(super) then: Then<T>,
    pub(super) place: Place,
}

/// Where a question may be asked.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    Alone,
    InTest,
}

impl Place {
    pub(super) fn check(self, nesting: Nesting) -> Result<()> {
        match self {
            Self::Alone if nesting.is_in_hosts_transaction() => Err(Error::InTransaction),
            Self::InTest if !nesting.is_in_test() => Err(Error::NotInTestTransaction),
            _ => Ok(()),
        }
    }
}

/// Reads the rows, and gives the answer or the next question.
type Then<T> = Box<dyn FnOnce(Vec<Columns>) -> Result<Op<T>> + Send>;

impl<T> Op<T> {
    pub(crate) fn ready(answer: T) -> Self {
        Self::Ready(answer, "ok")
    }

    pub(super) fn ask(
        statement: Statement,
        wait_limit: Duration,
        then: impl FnOnce(Vec<Columns>) -> Result<Self> + Send + 'static,
    ) -> Self {
        let (statement, then) = (Arc::new(statement), Box::new(then));
        Self::Ask(Question { statement, wait_limit, then, place: Place::Anywhere })
    }

    /// For an operation whose answer would be wrong if the host rolled it back.
    pub(crate) fn alone(self) -> Self {
        self.only(Place::Alone)
    }

    /// For an operation that must never be committed.
    pub(crate) fn in_test(self) -> Self {
        self.only(Place::InTest)
    }

    fn only(mut self, place: Place) -> Self {
        if let Self::Ask(question) = &mut self {
            question.place = place;
        }
        self
    }
}

/// Lets an operation whose arguments cannot be wrong return a bare `Op`.
impl<T> From<Op<T>> for Result<Op<T>> {
    fn from(op: Op<T>) -> Self {
        Ok(op)
    }
}
