//! Four routes over any registry, and what each error means in HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use diesel::{ExpressionMethods as _, OptionalExtension as _, QueryDsl as _};
use diesel_async::pooled_connection::AsyncDieselConnectionManager;
use diesel_async::pooled_connection::deadpool::{Pool, PoolError};
use diesel_async::{AsyncPgConnection, RunQueryDsl as _, SimpleAsyncConnection as _};
use name_registry::retry::{MaybeConflict, Retry};
use name_registry::{
    Actor, AsyncNameRegistry, AsyncPgNameRegistry, Availability, Change, CurrentName, Error,
    Namespace, Outcome, Owner, RateLimit, Refusal, RequestId, Reservation, Subject, Token,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::languages::Languages;

diesel::table! { characters (id) { id -> BigInt, account -> Text, name -> Nullable<Text> } }

/// The real registry, or a test's fake.
pub trait Names: AsyncNameRegistry<AsyncPgConnection> + 'static {}
impl<N: AsyncNameRegistry<AsyncPgConnection> + 'static> Names for N {}

struct Game<N> {
    pool: Pool<AsyncPgConnection>,
    names: N,
    world: Namespace,
    /// For `throttle`, which is no part of the trait.
    limiter: AsyncPgNameRegistry,
    limit: RateLimit,
    languages: Languages,
}

pub async fn app<N: Names>(
    database_url: &str,
    names: N,
    limiter: AsyncPgNameRegistry,
) -> Result<Router, Box<dyn std::error::Error>> {
    let pool = Pool::builder(AsyncDieselConnectionManager::<AsyncPgConnection>::new(database_url))
        .build()?;
    let table =
        "CREATE TABLE characters (id bigserial PRIMARY KEY, account text NOT NULL, name text)";
    pool.get().await?.batch_execute(table).await?;

    let game = Arc::new(Game {
        pool,
        names,
        limiter,
        languages: Languages::load()?,
        world: Namespace::new("world-1", "character")?,
        limit: RateLimit::new("naming", 20, Duration::from_secs(10 * 60))?,
    });
    Ok(Router::new()
        .route("/check", get(check))
        .route("/reserve", post(reserve))
        .route("/commit", post(commit))
        .route("/lookup", get(lookup))
        .layer(DefaultBodyLimit::max(4096))
        .layer(middleware::from_fn_with_state(game.clone(), describe_refusal))
        .with_state(game))
}

#[derive(Deserialize)]
struct Wish {
    name: String,
    /// Left out for a new character.
    character: Option<i64>,
}

#[derive(Deserialize)]
struct Purchase {
    token: String,
    character: Option<i64>,
}

type Reply<T> = Result<Json<T>, Failure>;

async fn check<N: Names>(
    game: State<Arc<Game<N>>>,
    headers: HeaderMap,
    wish: Query<Wish>,
) -> Reply<Value> {
    let conn = &mut game.pool.get().await?;
    game.limiter.throttle(conn, &game.world, &signed_in(&headers)?, &game.limit).await?;
    Ok(Json(match game.names.check(conn, &game.world, &wish.name).await? {
        Availability::Available(name) => json!({ "available": name }),
        Availability::Unavailable(refusal) => {
            json!({ "unavailable": game.languages.describe(&refusal, &headers) })
        }
    }))
}

async fn reserve<N: Names>(
    game: State<Arc<Game<N>>>,
    headers: HeaderMap,
    wish: Json<Wish>,
) -> Reply<Reservation> {
    let (account, conn) = (signed_in(&headers)?, &mut game.pool.get().await?);
    game.limiter.throttle(conn, &game.world, &account, &game.limit).await?;

    let subject = match wish.character {
        Some(id) => {
            Subject::existing(&game.world, &account, &lock_own_character(conn, &account, id).await?)
        }
        None => {
            Subject::creation_of_kind(&game.world, &account, "character").map_err(Error::from)?
        }
    };
    Ok(Json(game.names.reserve(conn, &subject, &wish.name).await?))
}

async fn commit<N: Names>(
    game: State<Arc<Game<N>>>,
    headers: HeaderMap,
    purchase: Json<Purchase>,
) -> Reply<Outcome<Change>> {
    let account = signed_in(&headers)?;
    let request_id: RequestId = parse_header(&headers, "Idempotency-Key", StatusCode::BAD_REQUEST)?;
    let token: Token = purchase.token.parse().map_err(Error::from)?;

    let work = async |conn: &mut AsyncPgConnection| {
        let (id, subject) = if let Some(id) = purchase.character {
            (
                id,
                Subject::existing(
                    &game.world,
                    &account,
                    &lock_own_character(conn, &account, id).await?,
                ),
            )
        } else {
            let insert = diesel::insert_into(characters::table)
                .values(characters::account.eq(account.as_str()));
            let id = insert.returning(characters::id).get_result(conn).await?;
            (id, Subject::creation(&game.world, &account, &owner(id)?))
        };

        let outcome = game.names.commit(conn, &subject, &token, &request_id).await?;
        if let Outcome::Applied(change) = &outcome {
            diesel::update(characters::table.find(id))
                .set(characters::name.eq(&change.new_name))
                .execute(conn)
                .await?;
        }
        Ok(outcome)
    };
    match Retry::default().transaction_async(&mut *game.pool.get().await?, work).await {
        Err(Failure::Registry(Error::AlreadyCreated(first))) => Ok(Json(Outcome::Replayed(*first))),
        other => other.map(Json),
    }
}

async fn lookup<N: Names>(game: State<Arc<Game<N>>>, wish: Query<Wish>) -> Reply<CurrentName> {
    let found = game.names.lookup(&mut *game.pool.get().await?, &game.world, &wish.name).await?;
    found
        .map(Json)
        .ok_or(Failure::Request(StatusCode::NOT_FOUND, "nobody has that name".to_owned()))
}

/// Gives a refusal its body, since only here are both it and the request's language known.
async fn describe_refusal<N: Names>(
    game: State<Arc<Game<N>>>,
    headers: HeaderMap,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = next.run(request).await.into_parts();
    head.headers.insert(header::VARY, header::ACCEPT_LANGUAGE.into());
    let Some(refusal) = head.extensions.remove::<Refusal>() else {
        return Response::from_parts(head, body);
    };
    head.headers.remove(header::CONTENT_LENGTH);
    (head, Json(game.languages.describe(&refusal, &headers))).into_response()
}

fn signed_in(headers: &HeaderMap) -> Result<Actor, Failure> {
    parse_header(headers, "X-Account", StatusCode::UNAUTHORIZED)
}

fn parse_header<T: std::str::FromStr>(
    headers: &HeaderMap,
    name: &str,
    status: StatusCode,
) -> Result<T, Failure> {
    let value = headers.get(name).and_then(|value| value.to_str().ok()?.parse().ok());
    value.ok_or_else(|| {
        Failure::Request(status, format!("send the header {name}, of 1 to 128 characters"))
    })
}

fn owner(id: i64) -> Result<Owner, Error> {
    Ok(Owner::new("character", id)?)
}

async fn lock_own_character(
    conn: &mut AsyncPgConnection,
    account: &Actor,
    id: i64,
) -> Result<Owner, Failure> {
    let own = characters::table.find(id).filter(characters::account.eq(account.as_str()));
    match own.select(characters::id).for_update().first(conn).await.optional()? {
        Some(id) => Ok(owner(id)?),
        None => {
            Err(Failure::Request(StatusCode::FORBIDDEN, "that is not your character".to_owned()))
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{1}")]
    Request(StatusCode, String),
    #[error(transparent)]
    Registry(#[from] Error),
    #[error(transparent)]
    Pool(#[from] PoolError),
}

impl From<diesel::result::Error> for Failure {
    fn from(error: diesel::result::Error) -> Self {
        Self::Registry(error.into())
    }
}

impl MaybeConflict for Failure {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Registry(error) if error.is_conflict())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Registry(Error::Refused(refusal)) => return refused(refusal),
            Self::Request(status, message) => {
                return (*status, Json(json!({ "message": message }))).into_response();
            }
            Self::Registry(error) if !error.is_retryable() => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Registry(_) | Self::Pool(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        tracing::error!(error = %self);
        status.into_response()
    }
}

fn refused(refusal: &Refusal) -> Response {
    let status = match refusal {
        Refusal::RateLimited { retry_after } => {
            let wait = [(header::RETRY_AFTER, retry_after.as_secs() + 1)];
            return (StatusCode::TOO_MANY_REQUESTS, wait, Extension(refusal.clone()))
                .into_response();
        }
        Refusal::Invalid(_) | Refusal::RequestMismatch => StatusCode::UNPROCESSABLE_ENTITY,
        Refusal::InvalidToken | Refusal::Expired | Refusal::Erased => StatusCode::GONE,
        _ => StatusCode::CONFLICT,
    };
    (status, Extension(refusal.clone())).into_response()
}
