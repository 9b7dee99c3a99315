//! Moving a namespace from one database to another.

use uuid::Uuid;

use super::clearing::{clear, untie};
use super::step::ROWS_PER_PAGE;
use crate::db::{Arg, Decode, Driver, Routine, Value, call, composite, labels, record};
use crate::registry::{Rulebook, both_ways};
use crate::revision::REVISION;
use crate::steps::Work;
use crate::types::{InvalidInput, MoveError, Namespace, Progress, Result, WorldId};

/// Which namespace moves, and where to. Give every step of a move the same value.
///
/// The namespaces that were merged into it go along, because they have its owners' earlier history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Move<'a> {
    namespace: &'a Namespace,
    database: &'a WorldId,
    new_namespace: &'a Namespace,
}

impl<'a> Move<'a> {
    /// A move to the database that you know by this name. The source returns that name in
    /// [`Moved`](crate::Error::Moved).
    pub fn new(namespace: &'a Namespace, database: &'a WorldId) -> Self {
        Self { namespace, database, new_namespace: namespace }
    }

    /// Gives the namespace another scope or class in the target, as when every database calls its world
    /// `main`. The key options must be the same.
    pub fn with_new_namespace(mut self, namespace: &'a Namespace) -> Self {
        self.new_namespace = namespace;
        self
    }
}

/// How far a move has come, as [`begin_move`](crate::PgNameRegistry::begin_move) found it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use = "copy your own tables only if it is `Copied`"]
pub enum Begun {
    /// The source is paused, and the target has its copy. Copy your own tables now.
    Copied,
    /// An earlier [`finish_move`](crate::PgNameRegistry::finish_move) has made the source hand the namespace over. The
    /// target may be live, so do not copy over its rows. Call `finish_move` again.
    HandedOver,
}

both_ways! {
    methods
    /// Pauses a namespace in the source, and copies all of it to the target, a page at a time. Its history, holds,
    /// reservations, requests, reports and consumers' positions are all in the copy.
    ///
    /// The source still answers reads, and the target takes no call for the namespace yet. So copy your own tables now,
    /// and then call [`finish_move`](Self::finish_move). If this is interrupted, call it again, and it continues where
    /// it stopped.
    ///
    /// # Errors
    ///
    /// [`MoveError`]; [`Pending`](crate::Refusal::Pending) while the namespace has a prepared claim;
    /// [`KeyMismatch`](crate::Error::KeyMismatch) when the rules for it in the target have other key options;
    /// [`NotMigrated`](crate::Error::NotMigrated) or [`NewerSchema`](crate::schema::SetupError::NewerSchema)
    /// unless both databases are of this release; [`InTransaction`](crate::Error::InTransaction). All of these
    /// are found before the source is paused.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, old, world, account| {
    /// # let database = TestDatabase::migrated();
    /// # let new = &mut database.connect();
    /// use name_registry::worlds::{Begun, Move, WorldId};
    ///
    /// let seoul = WorldId::new("seoul-2")?;
    /// if names.begin_move(old, new, Move::new(world, &seoul), |_| {})? == Begun::Copied {
    ///     // Copy your own tables here.
    /// }
    /// names.finish_move(old, new, Move::new(world, &seoul), |_| {})?;
    ///
    /// assert!(names.lookup(new, world, "Arin")?.is_some());
    /// assert!(matches!(names.lookup(old, world, "Arin"), Err(Error::Moved { database, .. }) if database == seoul));
    /// # Ok(()) }) }
    /// ```
    blocking: pub fn begin_move<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(
        &self,
        source: &mut C,
        target: &mut C,
        order: Move<'_>,
        on_progress: impl FnMut(Progress),
    ) -> Result<Begun> {
        crate::db::block_on(Mover::new(&self.rulebook, order)?.begin(source, target, on_progress))
    }
    async: pub async fn begin_move<C: crate::driver::AsyncConnection<D>, D>(
        &self,
        source: &mut C,
        target: &mut C,
        order: Move<'_>,
        on_progress: impl FnMut(Progress),
    ) -> Result<Begun> {
        Mover::new(&self.rulebook, order)?.begin(source, target, on_progress).await
    }

    /// Makes the source hand the namespace over, opens the copy in the target, and then deletes the source's rows. From
    /// the handover on, the source answers [`Moved`](crate::Error::Moved).
    ///
    /// If it is interrupted, call it again. Calling it after the move is done changes nothing.
    ///
    /// # Errors
    ///
    /// [`MoveError::Incomplete`] before [`begin_move`](Self::begin_move) has ended, and
    /// [`MoveError::NotMoving`] after [`abandon_move`](Self::abandon_move).
    blocking: pub fn finish_move<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(
        &self,
        source: &mut C,
        target: &mut C,
        order: Move<'_>,
        on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        crate::db::block_on(Mover::new(&self.rulebook, order)?.finish(source, target, on_progress))
    }
    async: pub async fn finish_move<C: crate::driver::AsyncConnection<D>, D>(
        &self,
        source: &mut C,
        target: &mut C,
        order: Move<'_>,
        on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        Mover::new(&self.rulebook, order)?.finish(source, target, on_progress).await
    }

    /// Opens the source again, and then deletes the copy. Calling it again changes nothing.
    ///
    /// If the target is down, pass `None`. The target's copy can never be opened. A later call with the target, or the
    /// next move, deletes that copy.
    ///
    /// # Errors
    ///
    /// [`MoveError::TooLate`] once [`finish_move`](Self::finish_move) has made the source hand the namespace over.
    blocking: pub fn abandon_move<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(
        &self,
        source: &mut C,
        target: Option<&mut C>,
        order: Move<'_>,
    ) -> Result<()> {
        crate::db::block_on(Mover::new(&self.rulebook, order)?.abandon(source, target))
    }
    async: pub async fn abandon_move<C: crate::driver::AsyncConnection<D>, D>(
        &self,
        source: &mut C,
        target: Option<&mut C>,
        order: Move<'_>,
    ) -> Result<()> {
        Mover::new(&self.rulebook, order)?.abandon(source, target).await
    }
}

/// How far a move has come in its source.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// This is the target, so the step is refused.
    Arriving,
    Here,
    Leaving,
    Left,
    Clearing,
    Gone,
}

labels! {
    Stage { "arriving" => Arriving, "here" => Here, "leaving" => Leaving, "left" => Left, "clearing" => Clearing, "gone" => Gone }
}

record! {
    /// One pause of the source, which is what a target copies.
    #[derive(Clone, Copy)]
    struct Attempt {
        copy_id: Uuid,
        number: usize,
    }
}

impl From<Attempt> for Arg {
    fn from(attempt: Attempt) -> Self {
        composite!(attempt(attempt.copy_id, attempt.number))
    }
}

record! {
    struct Member {
        namespace: Namespace,
        stage: Option<Stage>,
        attempt: Option<Attempt>,
        other_copy_id: Option<Uuid>,
    }
}

/// What the source says of the move.
struct Survey {
    members: Vec<Namespace>,
    stage: Stage,
    attempt: Option<Attempt>,
    other_copy_id: Option<Uuid>,
}

record! {
    struct PageStart {
        part: usize,
        after_key: Option<String>,
    }
}

fn start_arg(start: Option<&PageStart>) -> Arg {
    let part = start.and_then(|start| start.part.try_into().ok());
    composite!(page_start(Value::Integer(part), start.and_then(|start| start.after_key.as_deref())))
}

record! {
    struct Page {
        rows: String,
        next: Option<PageStart>,
    }
}
record! {
    struct Copied {
        next: Option<PageStart>,
        rows_done: u64,
    }
}

struct Mover<'a> {
    order: Move<'a>,
    key_scheme: &'static str,
    work: Work<'a>,
}

impl<'a> Mover<'a> {
    fn new(rulebook: &Rulebook, order: Move<'a>) -> Result<Self, InvalidInput> {
        rulebook.admit([order.namespace, order.new_namespace])?;
        let wait_limit = rulebook.rules(order.namespace).wait_limit;
        Ok(Self {
            order,
            key_scheme: rulebook.rules(order.new_namespace).key_scheme(),
            work: Work { operation: "move", namespace: order.namespace, wait_limit },
        })
    }

    fn in_target<'b>(&'b self, member: &'b Namespace) -> &'b Namespace {
        if member == self.order.namespace { self.order.new_namespace } else { member }
    }

    async fn survey<C: Driver<D>, D>(&self, source: &mut C) -> Result<Survey> {
        let call = call!(move_members(
            namespace = self.order.namespace,
            key_scheme = self.key_scheme,
            destination = self.order.database.as_str(),
            new_namespace = self.order.new_namespace,
            revision = REVISION,
        ));
        let mut rows: Vec<Member> = self.work.list(source, call).await?;
        let members = rows.iter().map(|row| row.namespace.clone()).collect();
        let Member { stage, attempt, other_copy_id, .. } =
            Member::required(rows.pop(), "a namespace")?;
        Ok(Survey { members, stage: stage.unwrap_or(Stage::Here), attempt, other_copy_id })
    }

    fn receive(&self, members: &[Namespace], attempt: Arg) -> Routine {
        call!(move_receive(
            namespace = self.order.new_namespace,
            key_scheme = self.key_scheme,
            group =
                members.iter().map(|member| self.in_target(member).to_string()).collect::<Vec<_>>(),
            attempt = attempt,
            revision = REVISION,
        ))
    }

    async fn begin<C: Driver<D>, D>(
        self,
        source: &mut C,
        target: &mut C,
        on_progress: impl FnMut(Progress),
    ) -> Result<Begun> {
        let (work, namespace) = (self.work, self.order.namespace);
        let mut survey = self.survey(source).await?;
        if survey.stage == Stage::Here {
            self.discard(target, survey.attempt).await?;
            work.act(target, self.receive(&survey.members, Arg::Label(None))).await?;
            let pause = call!(move_pause(
                namespace = namespace,
                key_scheme = self.key_scheme,
                destination = self.order.database.as_str(),
                new_namespace = self.order.new_namespace,
            ));
            work.act(source, pause).await?;
            survey = self.survey(source).await?;
        }
        let attempt = match (survey.stage, survey.attempt) {
            (Stage::Leaving, Some(attempt)) => attempt,
            (Stage::Here, _) => return Err(MoveError::NotMoving.into()),
            _ => return Ok(Begun::HandedOver),
        };

        for member in &survey.members {
            untie(work, source, member).await?;
        }
        work.act(target, self.receive(&survey.members, attempt.into())).await?;
        self.copy(source, target, &survey.members, attempt, on_progress).await?;
        Ok(Begun::Copied)
    }

    async fn copy<C: Driver<D>, D>(
        &self,
        source: &mut C,
        target: &mut C,
        members: &[Namespace],
        attempt: Attempt,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        let total =
            self.work.get(source, call!(move_size(namespace = self.order.namespace))).await?;
        let mut done = 0;
        for member in members {
            // The target knows which page is due, so the first call sends no page and only asks.
            let (mut page, done_before) = (Arg::Label(None), done);
            loop {
                let write = call!(move_write(
                    namespace = self.in_target(member),
                    attempt = attempt,
                    page = page,
                    old = self.order.namespace,
                    new = self.order.new_namespace,
                ));
                let copied: Copied = self.work.get(target, write).await?;
                done = done_before + copied.rows_done;
                on_progress(Progress { done: done.min(total), total });
                if copied.next.is_none() {
                    break;
                }

                let start = start_arg(copied.next.as_ref());
                let read = call!(move_read(
                    namespace = member,
                    attempt = attempt,
                    start = start.clone(),
                    limit = ROWS_PER_PAGE
                ));
                let Page { rows, next } = self.work.get(source, read).await?;
                page = composite!(page(start, Value::Text(Some(rows)), start_arg(next.as_ref())));
            }
        }
        Ok(())
    }

    async fn finish<C: Driver<D>, D>(
        self,
        source: &mut C,
        target: &mut C,
        on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        let (work, Move { namespace, new_namespace, .. }) = (self.work, self.order);
        let mut survey = self.survey(source).await?;
        if let (Stage::Leaving, Some(attempt)) = (survey.stage, survey.attempt) {
            let whole = call!(move_whole_copy(namespace = new_namespace, attempt = attempt));
            let copy_id: Uuid = work.get(target, whole).await?;
            work.act(
                source,
                call!(move_give_up(
                    namespace = namespace,
                    attempt = attempt,
                    other_copy_id = copy_id
                )),
            )
            .await?;
            survey = self.survey(source).await?;
        }
        let copy_id = survey.other_copy_id.ok_or(MoveError::NotMoving)?;
        work.act(target, call!(move_open(namespace = new_namespace, copy_id = copy_id))).await?;
        work.act(source, call!(move_let_go(namespace = namespace, other_copy_id = copy_id)))
            .await?;
        clear(work, source, namespace, on_progress).await
    }

    async fn abandon<C: Driver<D>, D>(self, source: &mut C, target: Option<&mut C>) -> Result<()> {
        self.survey(source).await?;
        let abandoned =
            self.work.get(source, call!(move_reopen(namespace = self.order.namespace))).await?;
        match target {
            Some(target) => self.discard(target, abandoned).await,
            None => Ok(()),
        }
    }

    /// Deletes the copy of this attempt or of an earlier one, if the target has it.
    async fn discard<C: Driver<D>, D>(
        &self,
        target: &mut C,
        abandoned: Option<Attempt>,
    ) -> Result<()> {
        let (Some(attempt), namespace) = (abandoned, self.order.new_namespace) else {
            return Ok(());
        };
        if self
            .work
            .get(target, call!(move_discard(namespace = namespace, abandoned = attempt)))
            .await?
        {
            clear(self.work, target, namespace, |_| {}).await?;
        }
        Ok(())
    }
}
