//! The course of one operation, apart from the sending, which is all that the front ends differ in.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use diesel::QueryResult;

use super::op::Question;
use super::{Nesting, Op, Row, Statement, Trace};
use crate::types::{Error, Result, is_in_failed_transaction};

pub(super) type Turn<'a, R, T> = ControlFlow<Result<T>, Exchange<'a, R, T>>;

/// A question that waits to be sent.
pub(super) struct Exchange<'a, R: Row, T> {
    trace: &'a Trace,
    question: Question<R, T>,
    nesting: Nesting,
    first_sent: Instant,
    conflict: Option<Error>,
}

impl<'a, R: Row, T> Exchange<'a, R, T> {
    pub(super) fn start(
        trace: &'a Trace,
        op: Result<Op<R, T>>,
        nesting: Nesting,
    ) -> Turn<'a, R, T> {
        match op {
            Err(error) => Break(Err(trace.fail(error))),
            Ok(Op::Ready(value)) => Break(Ok(trace.succeed("ok", value))),
            Ok(Op::Declined(value, code)) => Break(Ok(trace.succeed(code, value))),
            Ok(Op::Ask(question)) => match question.place.check(nesting) {
                Err(error) => Break(Err(trace.fail(error))),
                Ok(()) => Continue(Self {
                    trace,
                    question,
                    nesting,
                    first_sent: Instant::now(),
                    conflict: None,
                }),
            },
        }
    }

    pub(super) fn statement(&self) -> Statement<R::Sql> {
        let waited = self.conflict.as_ref().map_or(Duration::ZERO, |_| self.first_sent.elapsed());
        self.question.body.after(waited)
    }

    pub(super) fn receive(mut self, rows: QueryResult<Vec<R>>) -> Turn<'a, R, T> {
        let error = match (rows, self.conflict.take()) {
            (Ok(rows), _) => return self.read(rows),
            // The host began a transaction that diesel does not know of.
            (Err(error), Some(conflict)) if is_in_failed_transaction(&error) => {
                return Break(Err(self.trace.fail(conflict)));
            }
            (Err(error), _) => Error::from_own_query(error),
        };

        // A lone statement runs at the database's default level, which it cannot change. Sent again,
        // it sees the rival that it lost to, as it would have under READ COMMITTED.
        let has_time = self.first_sent.elapsed() < self.question.body.wait_limit();
        if matches!(error, Error::Conflict(_)) && !self.nesting.is_in_transaction() && has_time {
            self.conflict = Some(error);
            return Continue(self);
        }
        Break(Err(self.trace.fail(error)))
    }

    fn read(self, rows: Vec<R>) -> Turn<'a, R, T> {
        let is_replay = rows.first().is_some_and(Row::is_replay);
        match (self.question.then)(rows) {
            Ok(Op::Ready(value)) if is_replay => Break(Ok(self.trace.succeed("replayed", value))),
            next => Self::start(self.trace, next, self.nesting),
        }
    }
}
