//! Four routes, and what each error means in HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use diesel::{ExpressionMethods as _, OptionalExtension as _, QueryDsl as _};
use diesel_async::pooled_connection::AsyncDieselConnectionManager;
use diesel_async::pooled_connection::deadpool::{Pool, PoolError};
use diesel_async::{AsyncPgConnection, RunQueryDsl as _, SimpleAsyncConnection as _};
use name_registry::retry::{MaybeConflict, Retry};
use name_registry::{
    Actor, AsyncPgNameRegistry, Availability, Change, CurrentName, Error, Namespace, Outcome,
    Owner, RateLimit, Refusal, RequestId, Reservation, Subject, Token,
};
use serde::Deserialize;
use serde_json::json;

diesel::table! { characters (id) { id -> BigInt, account -> Text, name -> Nullable<Text> } }

struct Game {
    pool: Pool<AsyncPgConnection>,
    names: AsyncPgNameRegistry,
    world: Namespace,
    limit: RateLimit,
}

pub async fn app(database_url: &str) -> Result<Router, Box<dyn std::error::Error>> {
    let pool = Pool::builder(AsyncDieselConnectionManager::<AsyncPgConnection>::new(database_url))
        .build()?;
    let table =
        "CREATE TABLE characters (id bigserial PRIMARY KEY, account text NOT NULL, name text)";
    pool.get().await?.batch_execute(table).await?;

    let game = Game {
        pool,
        names: AsyncPgNameRegistry::default(),
        world: Namespace::new("world-1", "character")?,
        limit: RateLimit::new("naming", 20, Duration::from_secs(10 * 60))?,
    };
    Ok(Router::new()
        .route("/check", get(check))
        .route("/reserve", post(reserve))
        .route("/commit", post(commit))
        .route("/lookup", get(lookup))
        .layer(DefaultBodyLimit::max(4096))
        .with_state(Arc::new(game)))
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

async fn check(
    game: State<Arc<Game>>,
    headers: HeaderMap,
    wish: Query<Wish>,
) -> Reply<Availability> {
    let conn = &mut game.pool.get().await?;
    game.names.throttle(conn, &game.world, &signed_in(&headers)?, &game.limit).await?;
    Ok(Json(game.names.check(conn, &game.world, &wish.name).await?))
}

async fn reserve(
    game: State<Arc<Game>>,
    headers: HeaderMap,
    wish: Json<Wish>,
) -> Reply<Reservation> {
    let (account, conn) = (signed_in(&headers)?, &mut game.pool.get().await?);
    game.names.throttle(conn, &game.world, &account, &game.limit).await?;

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

async fn commit(
    game: State<Arc<Game>>,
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

async fn lookup(game: State<Arc<Game>>, wish: Query<Wish>) -> Reply<CurrentName> {
    let found = game.names.lookup(&mut game.pool.get().await?, &game.world, &wish.name).await?;
    found
        .map(Json)
        .ok_or(Failure::Request(StatusCode::NOT_FOUND, "nobody has that name".to_owned()))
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
            return (StatusCode::TOO_MANY_REQUESTS, wait, Json(refusal)).into_response();
        }
        Refusal::Invalid(_) | Refusal::RequestMismatch => StatusCode::UNPROCESSABLE_ENTITY,
        Refusal::InvalidToken | Refusal::Expired | Refusal::Erased => StatusCode::GONE,
        _ => StatusCode::CONFLICT,
    };
    (status, Json(refusal)).into_response()
}
