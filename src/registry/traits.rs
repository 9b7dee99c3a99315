//! The player's path, as a blocking and an async trait.

use crate::types::{
    Availability, Change, CurrentName, Namespace, Outcome, RequestId, Reservation, Result, Subject,
    Token,
};

/// What a player does with names, over a connection `C`.
///
/// [`PgNameRegistry`](crate::PgNameRegistry) implements it for every diesel PostgreSQL connection,
/// pooled or not. Each method is one round trip, and joins the connection's transaction if it has
/// one. The trait is small and usable as `dyn`, so a host's unit tests can fake it.
///
/// Any method can fail with a database [`Error`](crate::Error); each lists only its refusals.
pub trait NameRegistry<C: ?Sized> {
    /// Whether a stranger could take the name just now. It works on a standby.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// assert!(names.check(conn, world, "Mira")?.is_available());
    /// assert_eq!(names.check(conn, world, "ARIN")?, Availability::Unavailable(Refusal::Taken));
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// None is a refusal: an invalid or taken name is [`Availability::Unavailable`].
    fn check(&self, conn: &mut C, namespace: &Namespace, name: &str) -> Result<Availability>;

    /// Keeps a name for the subject until a deadline, five minutes by default.
    ///
    /// An actor has one reservation in a namespace, and a new one replaces it only if the new one
    /// succeeds. Reserving the same name again gives another token, and the latest four all work
    /// until one is used. That keeps the deadline, and so does another spelling or a look-alike.
    ///
    /// # Errors
    ///
    /// The refusals of [`claim`](Self::claim), and [`OwnerBusy`](crate::Refusal::OwnerBusy).
    fn reserve(&self, conn: &mut C, subject: &Subject, name: &str) -> Result<Reservation>;

    /// Gives the owner the name that the token reserved. Call it inside the transaction that
    /// updates the host's own rows, after locking them.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let subject = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let token = names.reserve(conn, &subject, "아린")?.token;
    ///
    /// let request_id = RequestId::new("the client's key")?;
    /// assert!(names.commit(conn, &subject, &token, &request_id)?.is_applied());
    /// assert!(!names.commit(conn, &subject, &token, &request_id)?.is_applied());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidToken`](crate::Refusal::InvalidToken), [`Expired`](crate::Refusal::Expired), and
    /// the refusals of [`claim`](Self::claim), since blocks, the cooldown and word lists that have
    /// changed are checked again. Changed lists cost a second round trip. The
    /// replay of a creation is [`Error::AlreadyCreated`](crate::Error::AlreadyCreated).
    fn commit(
        &self,
        conn: &mut C,
        subject: &Subject,
        token: &Token,
        request_id: &RequestId,
    ) -> Result<Outcome<Change>>;

    /// Gives up a reservation. A token that opens none of the subject's changes nothing and is not
    /// refused, so cancelling twice is harmless.
    ///
    /// # Errors
    ///
    /// None is a refusal.
    fn cancel(&self, conn: &mut C, subject: &Subject, token: &Token) -> Result<()>;

    /// Reserves and commits in one step, for a game with no confirmation screen. It also redeems a
    /// name that is held for the actor.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let subject = Subject::creation(world, account, &Owner::new("character", 1002)?);
    /// let refused = names.claim(conn, &subject, "Ａｒｉｎ", &RequestId::new(1)?).unwrap_err();
    /// assert_eq!(refused.refusal(), Some(&Refusal::Taken));
    ///
    /// let change = names.claim(conn, &subject, "Mira", &RequestId::new(2)?)?.into_inner();
    /// assert_eq!(change.new_name.as_deref(), Some("Mira"));
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// A [`Refusal`](crate::Refusal) when the name is invalid, taken, held or unchanged; when the
    /// owner is not as the subject says or is in its cooldown; when the request id was used for
    /// something else; or when the namespace is paused. The replay of a creation is
    /// [`Error::AlreadyCreated`](crate::Error::AlreadyCreated).
    fn claim(
        &self,
        conn: &mut C,
        subject: &Subject,
        name: &str,
        request_id: &RequestId,
    ) -> Result<Outcome<Change>>;

    /// Who bears the name, in any case or width. It never returns a reservation, a hold or a mere
    /// look-alike. It does not validate, so it finds imported names that today's policy refuses.
    /// It works on a standby.
    ///
    /// It also finds a name as another keyboard types it, such as `O’Hara` for `O'Hara`. An exact match
    /// wins, and of two other spellings it picks neither.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) only for text that is too long or has NUL.
    fn lookup(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        name: &str,
    ) -> Result<Option<CurrentName>>;
}

/// [`NameRegistry`] for async code, with futures that are `Send`.
///
/// [`AsyncPgNameRegistry`](crate::AsyncPgNameRegistry) implements it for every `diesel-async`
/// PostgreSQL connection. A fake implements it with plain `async fn`s. Be generic over it, since it
/// cannot be used as `dyn`.
///
/// ```
/// use name_registry::{AsyncNameRegistry, Namespace, Result};
///
/// async fn is_free<C>(names: &impl AsyncNameRegistry<C>, conn: &mut C, world: &Namespace) -> Result<bool> {
///     Ok(names.check(conn, world, "Arin").await?.is_available())
/// }
/// ```
#[cfg(feature = "async")]
pub trait AsyncNameRegistry<C: ?Sized>: Send + Sync {
    /// [`NameRegistry::check`].
    ///
    /// # Errors
    ///
    /// The same.
    fn check(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        name: &str,
    ) -> impl Future<Output = Result<Availability>> + Send;

    /// [`NameRegistry::reserve`].
    ///
    /// # Errors
    ///
    /// The same.
    fn reserve(
        &self,
        conn: &mut C,
        subject: &Subject,
        name: &str,
    ) -> impl Future<Output = Result<Reservation>> + Send;

    /// [`NameRegistry::commit`].
    ///
    /// # Errors
    ///
    /// The same.
    fn commit(
        &self,
        conn: &mut C,
        subject: &Subject,
        token: &Token,
        request_id: &RequestId,
    ) -> impl Future<Output = Result<Outcome<Change>>> + Send;

    /// [`NameRegistry::cancel`].
    ///
    /// # Errors
    ///
    /// The same.
    fn cancel(
        &self,
        conn: &mut C,
        subject: &Subject,
        token: &Token,
    ) -> impl Future<Output = Result<()>> + Send;

    /// [`NameRegistry::claim`].
    ///
    /// # Errors
    ///
    /// The same.
    fn claim(
        &self,
        conn: &mut C,
        subject: &Subject,
        name: &str,
        request_id: &RequestId,
    ) -> impl Future<Output = Result<Outcome<Change>>> + Send;

    /// [`NameRegistry::lookup`].
    ///
    /// # Errors
    ///
    /// The same.
    fn lookup(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        name: &str,
    ) -> impl Future<Output = Result<Option<CurrentName>>> + Send;
}
