//! The worlds' side of the global namespace, whose owners live in East and West.

use std::time::SystemTime;

use diesel::prelude::*;
use name_registry::regions::{Admission, Notice, Prepared};
use name_registry::{Error, Owner, RequestId, Result};

use crate::game::{Database, Game, characters, record, showings};
use crate::link::{Link, Links};

/// A world does not learn the version of a change that it admits.
pub const NO_VERSION: i64 = 0;

pub fn world_of(owner: &Owner) -> Database {
    if owner.id().ends_with(['0', '2', '4', '6', '8']) { Database::East } else { Database::West }
}

pub fn admit(
    game: &Game,
    worlds: &mut Links<'_>,
    prepared: &Prepared,
    request: &RequestId,
) -> Result<Admission> {
    worlds.to(world_of(&prepared.owner)).transaction(|conn| {
        let outcome = game.names.admit(conn, prepared)?;
        if outcome.is_applied() {
            record(conn, request, (&prepared.namespace, &prepared.owner, NO_VERSION))?;
            show(conn, &prepared.owner, &prepared.name)?;
        }
        Ok(outcome.into_inner())
    })
}

pub fn deliver_notices(
    game: &Game,
    authority: &mut Link<'_>,
    worlds: &mut Links<'_>,
) -> Result<()> {
    let mut tell_world = |notice: Notice| {
        let change = &notice.change;
        worlds.to(world_of(&change.owner)).transaction(|conn| {
            let outcome = game.names.heed(conn, &notice)?;
            if outcome.is_applied() {
                show(conn, &change.owner, change.name())?;
            }
            Ok::<_, Error>(outcome.into_inner())
        })
    };
    authority.call(|conn| game.names.notify_worlds(conn, &game.global, &mut tell_world)).map(drop)
}

/// Notes the time under the row's lock and before the commit, so that whatever rests on this change
/// has a later one.
fn show(conn: &mut PgConnection, owner: &Owner, name: &str) -> QueryResult<()> {
    diesel::insert_into(characters::table)
        .values((characters::owner.eq(owner.as_str()), characters::name.eq(name)))
        .on_conflict(characters::owner)
        .do_update()
        .set(characters::name.eq(name))
        .execute(conn)?;
    let showing = (
        showings::since.eq(SystemTime::now()),
        showings::owner.eq(owner.as_str()),
        showings::name.eq(name),
    );
    diesel::insert_into(showings::table).values(showing).execute(conn).map(drop)
}
