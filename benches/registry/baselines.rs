//! What the registry is compared with. Every statement here is prepared once and cached.

#![allow(clippy::too_many_arguments, reason = "the routines take each column that they store")]

use chrono::{DateTime, TimeDelta, Utc};
use diesel::dsl::now;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::query_builder::{AstPass, QueryFragment, QueryId};
use diesel::result::{DatabaseErrorKind, Error as DieselError};
use diesel::sql_types::{Binary, Text};
use name_registry::schema::current_names;
use name_registry::{Error, Name, Namespace, Refusal, RequestId, Result, Subject, Token};
use sha2::{Digest as _, Sha256};

/// The routines have tables of their own, so that the textbook never meets their dead rows.
pub const SCHEMA: &str = concat!(
    include_str!("baselines.sql"),
    "CREATE SCHEMA routines; SET search_path = routines;",
    include_str!("baselines.sql"),
    "RESET search_path;",
    include_str!("routines.sql"),
);

diesel::table! {
    claims (namespace, name_key) {
        namespace -> Text, name_key -> Text, look_key -> Text, name -> Text, owner -> Text,
        actor -> Nullable<Text>, token_hash -> Nullable<Binary>, expires_at -> Nullable<Timestamptz>,
    }
}
diesel::table! {
    owners (namespace, owner) { namespace -> Text, owner -> Text, name_key -> Text, name -> Text, version -> BigInt }
}
diesel::table! {
    requests (namespace, actor, request_id) {
        namespace -> Text, actor -> Text, request_id -> Text, fingerprint -> Binary, result -> Text,
    }
}
diesel::table! {
    events (id) {
        id -> BigInt, namespace -> Text, owner -> Text, version -> BigInt, old_name -> Text, new_name -> Text,
        actor -> Text,
    }
}
diesel::table! { bare (name_key) { name_key -> Text, is_committed -> Bool } }

/// What a careful engineer writes with diesel, statement by statement.
#[derive(Clone, Copy)]
pub struct Textbook<'a> {
    namespace: &'a str,
    actor: &'a str,
    owner: &'a str,
}

impl<'a> Textbook<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let owner = subject.owner().expect("the benchmark's owners have ids").as_str();
        Self { namespace: subject.namespace().as_str(), actor: subject.actor().as_str(), owner }
    }

    /// Six round trips, or four to a refusal.
    pub fn reserve(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        request_id: &RequestId,
    ) -> Result<Token> {
        let token = Token::generate()?;
        conn.transaction(|conn| {
            self.look_up_request(conn, request_id)?;
            let claim = claims::table.find((self.namespace, name.name_key()));
            if claim.select(claims::owner).for_update().first::<String>(conn).optional()?.is_some()
            {
                return Err(Refusal::Taken.into());
            }
            diesel::insert_into(claims::table)
                .values((
                    claims::namespace.eq(self.namespace),
                    claims::name_key.eq(name.name_key()),
                    claims::look_key.eq(name.look_key()),
                    claims::name.eq(name.display()),
                    claims::owner.eq(self.owner),
                    claims::actor.eq(self.actor),
                    claims::token_hash.eq(Sha256::digest(token.expose()).to_vec()),
                    claims::expires_at
                        .eq(DateTime::<Utc>::from(std::time::SystemTime::now())
                            + TimeDelta::minutes(5)),
                ))
                .execute(conn)
                .map_err(taken_if_not_unique)?;
            self.record_request(conn, request_id, name)?;
            Ok(token)
        })
    }

    /// Ten round trips.
    pub fn commit(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        token: &Token,
        request_id: &RequestId,
    ) -> Result<()> {
        conn.transaction(|conn| {
            self.look_up_request(conn, request_id)?;
            let owner = owners::table.find((self.namespace, self.owner));
            let (old_key, old_name, version): (String, String, i64) =
                owner.select((owners::name_key, owners::name, owners::version)).for_update().first(conn)?;

            let claim = claims::table.find((self.namespace, name.name_key()));
            let hash: Option<Vec<u8>> =
                claim.filter(claims::expires_at.gt(now)).select(claims::token_hash).for_update().first(conn)?;
            if hash.as_deref() != Some(&Sha256::digest(token.expose())) {
                return Err(Refusal::InvalidToken.into());
            }

            diesel::delete(claims::table.find((self.namespace, old_key))).execute(conn)?;
            let promote = "UPDATE claims SET token_hash = NULL, expires_at = NULL WHERE namespace = ? AND name_key = ?";
            Prepared(promote, [self.namespace, name.name_key()]).execute(conn)?;
            let rename = "UPDATE owners SET name_key = ?, name = ?, version = version + 1 WHERE namespace = ? AND owner = ?";
            Prepared(rename, [name.name_key(), name.display(), self.namespace, self.owner]).execute(conn)?;

            self.record_request(conn, request_id, name)?;
            diesel::insert_into(events::table)
                .values((
                    events::namespace.eq(self.namespace),
                    events::owner.eq(self.owner),
                    events::version.eq(version + 1),
                    events::old_name.eq(old_name),
                    events::new_name.eq(name.display()),
                    events::actor.eq(self.actor),
                ))
                .execute(conn)?;
            Ok(())
        })
    }

    /// Seven round trips.
    pub fn create(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        request_id: &RequestId,
    ) -> Result<()> {
        let Self { namespace, actor, owner } = *self;
        let (display, name_key) = (name.display(), name.name_key());
        conn.transaction(|conn| {
            self.look_up_request(conn, request_id)?;
            let claim = "INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?)";
            Prepared(claim, [namespace, name_key, name.look_key(), display, owner, actor])
                .execute(conn)
                .map_err(taken_if_not_unique)?;
            Prepared("INSERT INTO owners VALUES (?, ?, ?, ?, 1)", [namespace, owner, name_key, display]).execute(conn)?;
            self.record_request(conn, request_id, name)?;
            let event = "INSERT INTO events (namespace, owner, version, new_name, actor) VALUES (?, ?, 1, ?, ?)";
            Prepared(event, [namespace, owner, display, actor]).execute(conn)?;
            Ok(())
        })
    }

    fn look_up_request(&self, conn: &mut PgConnection, request_id: &RequestId) -> Result<()> {
        let request = requests::table.find((self.namespace, self.actor, request_id.as_str()));
        match request.select(requests::fingerprint).first::<Vec<u8>>(conn).optional()? {
            Some(_) => Err(Error::from(Refusal::RequestMismatch)),
            None => Ok(()),
        }
    }

    fn record_request(
        &self,
        conn: &mut PgConnection,
        request_id: &RequestId,
        name: &Name,
    ) -> QueryResult<usize> {
        diesel::insert_into(requests::table)
            .values((
                requests::namespace.eq(self.namespace),
                requests::actor.eq(self.actor),
                requests::request_id.eq(request_id.as_str()),
                requests::fingerprint.eq(Sha256::digest(name.display()).to_vec()),
                requests::result.eq(name.display()),
            ))
            .execute(conn)
    }
}

fn taken_if_not_unique(error: DieselError) -> Error {
    match error {
        DieselError::DatabaseError(DatabaseErrorKind::UniqueViolation, _) => Refusal::Taken.into(),
        other => other.into(),
    }
}

diesel::define_sql_function! {
    fn reserve_name(
        namespace: Text, actor: Text, owner: Text, name: Text, name_key: Text, look_key: Text,
        token_hash: Binary, request_id: Text, fingerprint: Binary,
    ) -> Text;
}
diesel::define_sql_function! {
    fn commit_name(
        namespace: Text, actor: Text, owner: Text, name: Text, name_key: Text,
        token_hash: Binary, request_id: Text, fingerprint: Binary,
    ) -> Text;
}

diesel::define_sql_function! {
    fn create_name(
        namespace: Text, actor: Text, owner: Text, name: Text, name_key: Text, look_key: Text,
        request_id: Text, fingerprint: Binary,
    ) -> Text;
}

/// The textbook's statements in routines, on tables of the same shape, with one round trip each.
pub struct Routines<'a>(Textbook<'a>);

impl<'a> Routines<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        Self(Textbook::new(subject))
    }

    pub fn reserve(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        request_id: &RequestId,
    ) -> Result<Token> {
        let (Textbook { namespace, actor, owner }, token) = (self.0, Token::generate()?);
        let call = reserve_name(
            namespace,
            actor,
            owner,
            name.display(),
            name.name_key(),
            name.look_key(),
            Sha256::digest(token.expose()).to_vec(),
            request_id.as_str(),
            Sha256::digest(name.display()).to_vec(),
        );
        read_outcome(&diesel::select(call).get_result::<String>(conn)?).map(|()| token)
    }

    pub fn commit(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        token: &Token,
        request_id: &RequestId,
    ) -> Result<()> {
        let Textbook { namespace, actor, owner } = self.0;
        let call = commit_name(
            namespace,
            actor,
            owner,
            name.display(),
            name.name_key(),
            Sha256::digest(token.expose()).to_vec(),
            request_id.as_str(),
            Sha256::digest(name.display()).to_vec(),
        );
        read_outcome(&diesel::select(call).get_result::<String>(conn)?)
    }

    pub fn create(
        &self,
        conn: &mut PgConnection,
        name: &Name,
        request_id: &RequestId,
    ) -> Result<()> {
        let Textbook { namespace, actor, owner } = self.0;
        let (display, fingerprint) = (name.display(), Sha256::digest(name.display()).to_vec());
        let call = create_name(
            namespace,
            actor,
            owner,
            display,
            name.name_key(),
            name.look_key(),
            request_id.as_str(),
            fingerprint,
        );
        read_outcome(&diesel::select(call).get_result::<String>(conn)?)
    }
}

fn read_outcome(outcome: &str) -> Result<()> {
    match outcome {
        "applied" => Ok(()),
        "taken" => Err(Refusal::Taken.into()),
        other => Err(Error::UnexpectedReply(other.to_owned())),
    }
}

/// The least that any design could do in one step: a bare `INSERT`.
pub fn floor_of_a_claim(conn: &mut PgConnection, name: &Name) -> Result<()> {
    let insert = diesel::insert_into(bare::table)
        .values(bare::name_key.eq(name.name_key()))
        .on_conflict_do_nothing();
    if insert.execute(conn)? == 0 { Err(Refusal::Taken.into()) } else { Ok(()) }
}

/// The least in two steps: that `INSERT`, and a bare `UPDATE` if it won.
pub fn floor(conn: &mut PgConnection, name: &Name) -> Result<()> {
    floor_of_a_claim(conn, name)?;
    Prepared("UPDATE bare SET is_committed = true WHERE name_key = ?", [name.name_key()])
        .execute(conn)?;
    Ok(())
}

/// SQL with a `?` for each text. diesel prepares its own `UPDATE`s anew each time, which would cost
/// the baselines a round trip that a careful engineer avoids.
struct Prepared<'a, const N: usize>(&'static str, [&'a str; N]);

impl<const N: usize> QueryFragment<Pg> for Prepared<'_, N> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        for (index, sql) in self.0.split('?').enumerate() {
            out.push_sql(sql);
            if let Some(bind) = self.1.get(index) {
                out.push_bind_param::<Text, _>(bind)?;
            }
        }
        Ok(())
    }
}

impl<const N: usize> QueryId for Prepared<'_, N> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<const N: usize> diesel::query_dsl::RunQueryDslSupport for Prepared<'_, N> {}

diesel::table! {
    name_registry.namespaces (namespace) {
        namespace -> Text,
        key_scheme -> Text,
        state -> Text,
        successor -> Nullable<Text>,
    }
}
diesel::allow_tables_to_appear_in_same_query!(namespaces, current_names);

/// A lookup as one ordinary query, which no wait limit bounds.
pub fn lookup(conn: &mut PgConnection, namespace: &Namespace, name: &Name) -> QueryResult<bool> {
    use current_names as names;
    type Found = (String, String, String, bool, i64);

    let is_it = names::namespace.eq(namespaces::namespace).and(names::name_key.eq(name.name_key()));
    let found = (names::name_key, names::owner, names::name, names::needs_name, names::version);
    let (_, _, _, found): (String, String, Option<String>, Option<Found>) = namespaces::table
        .left_join(names::table.on(is_it))
        .filter(namespaces::namespace.eq(namespace.as_str()))
        .select((
            namespaces::key_scheme,
            namespaces::state,
            namespaces::successor,
            found.nullable(),
        ))
        .get_result(conn)?;
    Ok(found.is_some())
}
