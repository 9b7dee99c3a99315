//! Sleeping until a namespace changes.

use std::pin::pin;
use std::time::Duration;

use diesel_async::{AsyncConnection as _, AsyncPgConnection, SimpleAsyncConnection as _};
use futures_util::StreamExt as _;
use name_registry::{Namespace, outbox};

/// A connection of its own, straight to the primary: a pool in transaction mode forgets `LISTEN`.
pub struct Listener(AsyncPgConnection);

impl Listener {
    /// Listen first and then read, so that no change falls between the two.
    pub async fn connect(url: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut conn = AsyncPgConnection::establish(url).await?;
        conn.batch_execute(&format!("LISTEN {}", outbox::CHANNEL)).await?;
        Ok(Self(conn))
    }

    /// A notification only says when to read the outbox. So one that is lost, as when the connection
    /// breaks, delays a change by `longest` and never loses it.
    pub async fn wait(&mut self, namespace: &Namespace, longest: Duration) -> Woken {
        let mut notifications = pin!(self.0.notifications_stream());
        let notified = async {
            while let Some(Ok(notification)) = notifications.next().await {
                if notification.payload == namespace.as_str() {
                    return;
                }
            }
            std::future::pending().await
        };
        tokio::time::timeout(longest, notified)
            .await
            .map_or(Woken::ByTheClock, |()| Woken::ByAChange)
    }
}

#[derive(Debug, PartialEq)]
pub enum Woken {
    ByAChange,
    ByTheClock,
}
