//! A cache of one namespace's names, such as each server keeps.

use std::collections::BTreeMap;

use diesel::prelude::*;
use name_registry::outbox::{Event, Position};
use name_registry::schema::current_names;
use name_registry::{MAX_LIST_LENGTH, Namespace, Owner, PgNameRegistry, Result};

pub struct NameCache {
    pub names: BTreeMap<Owner, String>,
    pub namespace: Namespace,
    position: Position,
}

impl NameCache {
    /// Step 1. The position comes first, so that nothing can happen unseen between it and the load.
    pub fn at_head(
        registry: &PgNameRegistry,
        conn: &mut PgConnection,
        namespace: &Namespace,
    ) -> Result<Self> {
        let position = registry.outbox_head(conn, namespace)?;
        Ok(Self { names: BTreeMap::new(), namespace: namespace.clone(), position })
    }

    /// Step 2. Names may change meanwhile.
    pub fn load(&mut self, conn: &mut PgConnection) -> Result<()> {
        let rows = current_names::table
            .filter(current_names::namespace.eq(self.namespace.as_str()))
            .select((current_names::owner, current_names::name));
        for (owner, name) in rows.load::<(String, String)>(conn)? {
            self.names.insert(owner.parse()?, name);
        }
        Ok(())
    }

    /// Step 3, and again every second or so, or when woken. It applies every change, even one that
    /// the load has seen already: each owner's last change then has the last word.
    pub fn catch_up(&mut self, registry: &PgNameRegistry, conn: &mut PgConnection) -> Result<()> {
        loop {
            let events =
                registry.read_events(conn, &self.namespace, self.position, MAX_LIST_LENGTH)?;
            let is_last_page = events.len() < MAX_LIST_LENGTH;
            for Event { position, change, .. } in events {
                match change.new_name {
                    Some(name) => self.names.insert(change.owner, name),
                    None => self.names.remove(&change.owner),
                };
                self.position = position;
            }
            if is_last_page {
                return Ok(());
            }
        }
    }
}
