//! An operation that is ready to run on any kind of connection.

use std::time::Duration;

use super::decode::read_rows;
use super::{Columns, Decode, Statement};
use crate::types::Result;

pub(crate) enum Op<T> {
    /// The answer is known. The text is the outcome for the call's span.
    Ready(T, &'static str),
    Ask(Question<T>),
}

pub(crate) struct Question<T> {
    pub(super) statement: Statement,
    pub(super) wait_limit: Duration,
    pub(super) then: Then<T>,
    pub(super) place: Place,
}

/// Where a question may be asked.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    /// Outside the host's transaction.
    Alone,
    /// In a test transaction the question is not sent, and its reply has no rows.
    OutsideTests,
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
        Self::Ask(Question { statement, wait_limit, then: Box::new(then), place: Place::Anywhere })
    }

    /// For an operation whose answer would be wrong if the host rolled it back.
    pub(crate) fn alone(self) -> Self {
        self.only(Place::Alone)
    }

    /// For a first question that is not needed in a test transaction.
    pub(crate) fn outside_tests(self) -> Self {
        self.only(Place::OutsideTests)
    }

    fn only(mut self, place: Place) -> Self {
        if let Self::Ask(question) = &mut self {
            question.place = place;
        }
        self
    }
}

impl<R: Decode> Op<Vec<R>> {
    /// A plain query, for when the routines may not be installed.
    pub(crate) fn query(sql: &str) -> Self {
        let mut statement = Statement::selecting::<R>();
        statement.push("(").push(sql).push(Statement::END);
        Self::ask(statement, Duration::ZERO, |rows| read_rows(rows).map(Self::ready))
    }
}

/// Lets an operation whose arguments cannot be wrong return a bare `Op`.
impl<T> From<Op<T>> for Result<Op<T>> {
    fn from(op: Op<T>) -> Self {
        Ok(op)
    }
}
