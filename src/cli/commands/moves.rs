//! Moving a namespace to another database.

use clap::{Args, Subcommand};
use diesel::PgConnection;
use name_registry::worlds::{Begun, Move, WorldId};
use name_registry::{MovePhase, Namespace, NamespaceState, PgNameRegistry, schema};
use serde_json::json;

use super::example;
use super::states::remedy;
use super::wipe::contents;
use crate::arguments::{database_name, not_blank};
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
    #[arg(long, value_name = "NAME", value_parser = database_name)]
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
        let (names, source) = &mut options.open(&route.namespace)?;
        let state = database::state(source, &route.namespace)?;
        if matches!(state, NamespaceState::Moving { phase: MovePhase::Arriving, .. }) {
            let failure =
                Failure::usage("not_the_source", "--database-url must name the move's source");
            return Err(failure.with_hint(remedy(&route.namespace, &state).unwrap_or_default()));
        }

        let target = route.target_url.as_deref().map(connect_to_target).transpose();
        let mut target = target.map_err(|failure| failure.about("the target"))?;
        match (self, target.as_mut()) {
            (Self::Abandon(_), target) => route.abandon(names, source, target),
            (Self::Begin(_), Some(target)) => route.begin(names, source, target),
            (Self::Finish(_), Some(target)) => {
                // In any other state it was confirmed before, or the library refuses it.
                if matches!(state, NamespaceState::Moving { .. }) {
                    let fate = format!("would be handed over to {} and deleted here", route.to);
                    let (_, preview) = contents(source, &route.namespace, &fate)?;
                    options.confirm(
                        &preview,
                        "Have you copied your own tables, and shall the move be finished?",
                    )?;
                }
                route.finish(names, source, target)
            }
            (_, None) => Err(Failure::usage(
                "usage",
                "say where the target is, with --target-url or TARGET_DATABASE_URL",
            )),
        }
    }
}

fn connect_to_target(url: &str) -> Result<PgConnection> {
    let mut conn = database::connect(url)?;
    schema::verify(&mut conn)?;
    Ok(conn)
}

impl Route {
    fn there(&self) -> &Namespace {
        self.new_namespace.as_ref().unwrap_or(&self.namespace)
    }

    fn order(&self) -> Move<'_> {
        Move::new(&self.namespace, &self.to).with_new_namespace(self.there())
    }

    fn answer(&self, stage: &str, sentence: &str) -> Answer {
        let Self { namespace, to, .. } = self;
        let mut answer = Answer::new(
            &json!({ "namespace": namespace, "to": to, "new_namespace": self.there(), "stage": stage }),
        );
        say!(answer, "{namespace} {sentence}");
        answer
    }

    fn begin(
        &self,
        names: &PgNameRegistry,
        source: &mut PgConnection,
        target: &mut PgConnection,
    ) -> Result<Answer> {
        Ok(match names.begin_move(source, target, self.order(), progress("Copying"))? {
            Begun::Copied => self
                .answer("copied", "is copied. Nobody can take a name in it until you finish or abandon the move.")
                .following_up("Your own tables must follow: copy them now, and then run `name-registry move finish`."),
            Begun::HandedOver => self
                .answer("handed_over", "has been handed over already, and may be live in the target.")
                .following_up("So do not copy your own tables again. Run `name-registry move finish`."),
        })
    }

    fn finish(
        &self,
        names: &PgNameRegistry,
        source: &mut PgConnection,
        target: &mut PgConnection,
    ) -> Result<Answer> {
        names.finish_move(source, target, self.order(), progress("Deleting the source's rows"))?;
        let answer = self.answer(
            "moved",
            &format!("has moved, and is open in {} as {}.", self.to, self.there()),
        );
        Ok(answer.following_up(
            "Your own side must follow: point this world's servers and outbox readers at the target, and delete its rows in the source.",
        ))
    }

    fn abandon(
        &self,
        names: &PgNameRegistry,
        source: &mut PgConnection,
        mut target: Option<&mut PgConnection>,
    ) -> Result<Answer> {
        let _spinner = spinner("Abandoning");
        let has_copy = |target: &mut Option<&mut PgConnection>| {
            let state =
                target.as_mut().map(|conn| database::state(conn, self.there())).transpose()?;
            Ok::<_, Failure>(matches!(
                state,
                Some(NamespaceState::Moving {
                    phase: MovePhase::Arriving | MovePhase::Clearing,
                    ..
                })
            ))
        };
        let was_there = has_copy(&mut target)?;
        names.abandon_move(source, target.as_deref_mut(), self.order())?;

        if was_there && !has_copy(&mut target)? {
            let answer = self.answer(
                "abandoned",
                "is open in the source, and its copy in the target is deleted.",
            );
            return Ok(answer.following_up(
                "Your own tables must follow: delete what you copied to the target.",
            ));
        }
        let answer =
            self.answer("reopened", "is open in the source, but no copy of it was deleted.");
        Ok(answer
            .following_up("If the move had begun, run this again with the --target-url that it had, to delete the copy there.")
            .finding_if(target.is_some()))
    }
}
