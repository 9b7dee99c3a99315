//! The player's path over HTTP, on axum and a `diesel-async` pool.
//!
//! `cargo run --example server` serves on loopback until Ctrl-C, and prints requests to try. It
//! trusts an `X-Account` header, where a real game would check a session. `NAME_RULES` names another
//! file of rules than `rules/names.toml`.

#[path = "../tests/support/database.rs"]
mod database;
#[path = "server/languages.rs"]
mod languages;
#[path = "server/routes.rs"]
mod routes;
mod rules;

use std::net::Ipv4Addr;

use name_registry::AsyncPgNameRegistry;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    tracing_subscriber::fmt()
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
        .init();
    let port = std::env::args().nth(1).map_or(Ok(3000), |port| port.parse())?;

    let file = std::env::var_os("NAME_RULES").unwrap_or_else(|| rules::DEFAULT_FILE.into());
    let names = AsyncPgNameRegistry::from(rules::read(file.as_ref())?);

    let database = database::TestDatabase::migrated();
    let app = routes::app(&database.url(), names.clone(), names).await?;
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;

    let at = listener.local_addr()?;
    println!(
        r#"Try:
  curl -H 'X-Account: 7' '{at}/check?name=Arin'
  curl -H 'X-Account: 7' -H 'Content-Type: application/json' -d '{{"name": "Arin"}}' {at}/reserve
  curl -H 'X-Account: 7' -H 'Content-Type: application/json' -H 'Idempotency-Key: 1' -d '{{"token": "..."}}' {at}/commit
  curl -H 'X-Account: 8' -H 'Accept-Language: ko' '{at}/check?name=Arin'
  curl '{at}/lookup?name=arin'
To rename, add "character": 1 to both bodies."#
    );
    let stop = async { tokio::signal::ctrl_c().await.unwrap_or_default() };
    Ok(axum::serve(listener, app).with_graceful_shutdown(stop).await?)
}

#[cfg(test)]
#[path = "server/tests.rs"]
mod tests;
