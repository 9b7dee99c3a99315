//! The course of one operation, apart from the sending, which is all that the front ends differ in.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Instant;

use diesel::QueryResult;

use super::driver::{DieselQuery, DieselRow};
use super::op::Question;
use super::{Nesting, Op, Trace};
use crate::types::{Error, Result, is_in_failed_transaction};

pub(super) type Turn<'a, T> = ControlFlow<Result<T>, Exchange<'a, T>>;

/// A question that waits to be sent.
pub(super) struct Exchange<'a, T> {
    trace: &'a Trace,
    question: Question<T>,
    nesting: Nesting,
    first_sent: Instant,
    conflict: Option<Error>,
}

impl<'a, T> Exchange<'a, T> {
    pub(super) fn start(trace: &'a Trace, op: Result<Op<T>>, nesting: Nesting) -> Turn<'a, T> {
        match op {
            Err(error) => Break(Err(trace.fail(error))),
            Ok(Op::Ready(value, outcome)) => Break(Ok(trace.succeed(outcome, value))),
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

    pub(super) fn query(&self) -> DieselQuery {
        DieselQuery(Arc::clone(&self.question.statement))
    }

    pub(super) fn receive(mut self, rows: QueryResult<Vec<DieselRow>>) -> Turn<'a, T> {
        let error = match (rows, self.conflict.take()) {
            (Ok(rows), _) => {
                let next = (self.question.then)(rows.into_iter().map(|row| row.0).collect());
                return Self::start(self.trace, next, self.nesting);
            }
            // The host began a transaction that diesel does not know of.
            (Err(error), Some(conflict)) if is_in_failed_transaction(&error) => {
                return Break(Err(self.trace.fail(conflict)));
            }
            (Err(error), _) => Error::from_own_query(error),
        };

        // A lone statement runs at the database's default level, which it cannot change. Sent again,
        // it sees the rival that it lost to, as it would have under READ COMMITTED.
        let spent = self.first_sent.elapsed();
        let has_time = spent < self.question.wait_limit;
        if matches!(error, Error::Conflict(_)) && !self.nesting.is_in_transaction() && has_time {
            self.conflict = Some(error);
            Arc::make_mut(&mut self.question.statement).set_spent(spent);
            return Continue(self);
        }
        Break(Err(self.trace.fail(error)))
    }
}
