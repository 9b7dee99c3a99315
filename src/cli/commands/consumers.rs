//! Listing the readers of the outbox, and removing one.

use clap::Args;
use name_registry::outbox::{Consumer, ConsumerId, ConsumerLag};
use name_registry::{Error, Namespace};
use serde_json::json;

use crate::database::{self, any_rules};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, length, row, say};

#[derive(Args)]
pub struct Consumers {
    /// Only the consumers of this namespace
    namespace: Option<Namespace>,
    /// Remove this consumer, which has been retired. Until then, history is kept for it
    #[arg(long, value_name = "CONSUMER", requires = "namespace")]
    remove: Option<ConsumerId>,
}

impl Consumers {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (conn, mut lags) = (&mut options.connect()?, Vec::new());
        for namespace in database::chosen_namespaces(conn, self.namespace.as_slice())? {
            let consumers = any_rules().health(conn, &namespace)?.consumers.into_iter();
            let chosen =
                consumers.filter(|lag| self.remove.as_ref().is_none_or(|id| *id == lag.consumer));
            lags.extend(chosen.map(|lag| (namespace.clone(), lag)));
        }

        let data = lags.iter().map(|(namespace, ConsumerLag { consumer, unread, oldest_unread, .. })| {
            json!({ "namespace": namespace, "consumer": consumer, "unread": unread, "oldest_unread": oldest_unread })
        });
        let mut list = Answer::new(&data.collect::<Vec<_>>());
        list.heading(
            lags.len(),
            &["NAMESPACE", "CONSUMER", "UNREAD", "OLDEST UNREAD"],
            "There are no consumers.",
        );
        for (namespace, lag) in &lags {
            row!(list, namespace, lag.consumer, lag.unread, length(lag.oldest_unread));
        }

        let (Some(namespace), Some(id)) = (&self.namespace, &self.remove) else { return Ok(list) };
        if lags.is_empty() {
            let failure = Failure::usage(
                Error::UnknownConsumer.code(),
                format!("{namespace} has no consumer {id}"),
            );
            return Err(failure.with_hint("`name-registry consumers` lists them."));
        }
        options.confirm(&list, "Remove this consumer, and forget how far it has read?")?;
        any_rules().unsubscribe(conn, &Consumer::new(namespace, id))?;
        let mut answer = Answer::new(&json!({ "namespace": namespace, "removed": id }));
        say!(answer, "The consumer {id} is removed from {namespace}.");
        Ok(answer)
    }
}
