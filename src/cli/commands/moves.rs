//! Moving a namespace to another database.

use clap::{Args, Subcommand};
use name_registry::worlds::{Begun, Move, WorldId};
use name_registry::{Namespace, NamespaceState};
use serde_json::json;

use super::example;
use super::wipe::contents;
use crate::arguments::not_blank;
use crate::database;
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, progress, say, spinner};

#[derive(Subcommand)]
pub enum Step {
    /// Pause the namespace in --database-url, and copy it to the target. Run it again to resume
    #[command(after_help = example!("move begin world-2:character --to seoul --target-url postgres://ops@seoul.example/game"))]
    Begin(Route),
    /// Open the copy in the target, and delete the source's rows. Give the same options as for `begin`
    Finish(Route),
    /// Open the source again, and delete the copy. If the target is down, leave out --target-url
    Abandon(Route),
}

#[derive(Args)]
pub struct Route {
    /// The namespace to move. Each class of a world is one, so move its guilds too
    namespace: Namespace,
    /// What you call the target database, such as seoul. The source tells that to any server that still asks it
    #[arg(long, value_name = "NAME")]
    to: WorldId,
    /// The target database, on which `migrate` has been run
    #[arg(long, value_name = "URL", env = "TARGET_DATABASE_URL", hide_env_values = true, value_parser = not_blank)]
    target_url: Option<String>,
    /// What the namespace is to be called in the target, if the target has one of its name
    #[arg(long, value_name = "NAMESPACE")]
    new_namespace: Option<Namespace>,
}

impl Step {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (Self::Begin(route) | Self::Finish(route) | Self::Abandon(route)) = self;
        let Route { namespace, to, .. } = route;
        let there = route.new_namespace.as_ref().unwrap_or(namespace);
        let order = Move::new(namespace, to).with_new_namespace(there);
        let answer = |stage: &str| {
            Answer::new(
                &json!({ "namespace": namespace, "to": to, "new_namespace": there, "stage": stage }),
            )
        };

        let (names, source) = &mut options.open(namespace)?;
        let mut target = route.target_url.as_deref().map(database::connect).transpose()?;
        match (self, &mut target) {
            (Self::Abandon(_), target) => {
                let _spinner = spinner("Abandoning");
                names.abandon_move(source, target.as_mut(), order)?;
                let mut answer = answer("abandoned");
                say!(answer, "The move is abandoned, and {namespace} is open in the source.");
                Ok(answer.following_up(match target {
                    Some(_) => "Your own tables must follow: delete what you copied to the target.",
                    None => "When the target is up again, run this with --target-url to delete its copy.",
                }))
            }
            (_, None) => Err(Failure::usage(
                "usage",
                "say where the target is, with --target-url or TARGET_DATABASE_URL",
            )),
            (Self::Begin(_), Some(target)) => {
                Ok(match names.begin_move(source, target, order, progress("Copying"))? {
                    Begun::Copied => {
                        let mut answer = answer("copied");
                        say!(
                            answer,
                            "{namespace} is copied to {to}. Nobody can take a name in it until you finish or abandon the move."
                        );
                        answer.following_up("Your own tables must follow: copy them now, and then run `name-registry move finish`.")
                    }
                    Begun::HandedOver => {
                        let mut answer = answer("handed_over");
                        say!(answer, "{namespace} has been handed over to {to} already.");
                        answer.following_up("It may be live there, so do not copy your own tables again. Run `name-registry move finish`.")
                    }
                })
            }
            (Self::Finish(_), Some(target)) => {
                // In any other state it was confirmed before, or the library refuses it.
                if matches!(database::state(source, namespace)?, NamespaceState::Moving { .. }) {
                    let (_, preview) = contents(
                        source,
                        namespace,
                        &format!("would be handed over to {to} and deleted here"),
                    )?;
                    options.confirm(
                        &preview,
                        "Have you copied your own tables, and shall the move be finished?",
                    )?;
                }
                names.finish_move(source, target, order, progress("Deleting the source's rows"))?;
                let mut answer = answer("moved");
                say!(answer, "{namespace} has moved, and is open in {to} as {there}.");
                Ok(answer.following_up(format!(
                    "Your own side must follow: point this world's servers and outbox readers at {to}, and delete its rows in the source."
                )))
            }
        }
    }
}
