//! A cache of one namespace's names, such as each server keeps.

use std::collections::BTreeMap;

use diesel::PgConnection;
use name_registry::outbox::{Event, Position};
use name_registry::{MAX_LIST_LENGTH, Namespace, Owner, Page, PgNameRegistry, Result};

pub struct NameCache {
    pub names: BTreeMap<Owner, String>,
    namespace: Namespace,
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
    pub fn load(&mut self, registry: &PgNameRegistry, conn: &mut PgConnection) -> Result<()> {
        let mut page = registry.search(conn, &self.namespace, "", Page::first(MAX_LIST_LENGTH))?;
        while let Some(last) = page.last() {
            let after = Page::after(last.name.as_str(), MAX_LIST_LENGTH);
            let next = registry.search(conn, &self.namespace, "", after)?;
            self.names.extend(page.into_iter().map(|current| (current.owner, current.name)));
            page = next;
        }
        Ok(())
    }

    /// Step 3, and again every second or so. It applies every change, even one that the load has
    /// seen already: each owner's last change then has the last word.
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
