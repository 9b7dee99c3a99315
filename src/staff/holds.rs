//! Listing holds and blocks, and the record of who placed and lifted them.

use crate::db::{Arg, Op, Right, call, claim_label};
use crate::name::Name;
use crate::registry::operations;
use crate::types::{
    Claim, ClaimKind, HoldRecord, Namespace, Page, Party, Result, Rules, check_limit,
};

/// Which holds to list. The default is all of them, blocks and bars included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[must_use]
pub struct HoldFilter<'a> {
    kind: Option<ClaimKind>,
    name: Option<&'a str>,
    party: Option<Party<'a>>,
}

impl<'a> HoldFilter<'a> {
    /// Only those of this kind.
    pub fn of_kind(mut self, kind: ClaimKind) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Only those on this name, in any case or width.
    pub fn on_name(mut self, name: &'a str) -> Self {
        self.name = Some(name);
        self
    }

    /// Only those that are kept for this owner or account, or barred to this owner.
    pub fn kept_for(mut self, party: impl Into<Party<'a>>) -> Self {
        self.party = Some(party.into());
        self
    }

    fn name(self, rules: &Rules) -> Result<Option<Name>> {
        Ok(self.name.map(|name| rules.policy.adopt(name)).transpose()?)
    }
}

operations! {
    /// The holds, blocks and bars that are in force, in the order of their names' keys. Reservations,
    /// prepared claims and lost names are listed only if the filter asks for that kind.
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), or a page limit out of range.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::staff::{Block, HoldFilter};
    ///
    /// let _ = names.block(conn, world, &Actor::new("gm-3")?, Block::new("Faker", "a streamer"), &RequestId::new(1)?)?;
    /// let blocks = HoldFilter::default().of_kind(ClaimKind::Blocked);
    /// let page = names.holds(conn, world, blocks, Page::first(50))?;
    /// assert_eq!(page[0].reason.as_deref(), Some("a streamer"));
    /// assert!(names.holds(conn, world, blocks, Page::after(&page[0], 50))?.is_empty());
    /// # Ok(()) }) }
    /// ```
    fn holds(&self, namespace: &Namespace, filter: HoldFilter<'_>, page: Page<&Claim>) -> Vec<Claim> {
        in namespace => holds(self.rules(namespace), namespace, filter, page)
    }

    /// Who placed and lifted holds, blocks and bars, and why, newest first. It includes the namespaces that were merged
    /// into this one. A hold that the rules placed on an old name belongs to a change in its owner's
    /// [`history`](Self::history), so only its lifting is here.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn hold_history(&self, namespace: &Namespace, filter: HoldFilter<'_>, page: Page<&HoldRecord>) -> Vec<HoldRecord> {
        in namespace => hold_history(self.rules(namespace), namespace, filter, page)
    }
}

/// The database orders only by key, and gives all the rows of a key together.
fn place(name_key: &str, claim: &Claim) -> impl Ord + use<> {
    let Claim { kind, name, actor, owner, ends_at, placed_by, reason, .. } = claim.clone();
    (name_key.to_owned(), claim_label(kind), name, actor, owner, ends_at, placed_by, reason)
}

fn holds(
    rules: &Rules,
    namespace: &Namespace,
    filter: HoldFilter<'_>,
    page: Page<&Claim>,
) -> Result<Op<Vec<Claim>>> {
    let (limit, name) = (check_limit(page.limit)?, filter.name(rules)?);
    if matches!(filter.kind, Some(ClaimKind::Current | ClaimKind::Released | ClaimKind::Unknown)) {
        return Ok(Op::ready(Vec::new()));
    }
    let last = page.after.map(|last| rules.policy.adopt(&last.name)).transpose()?;
    let from_key = last.as_ref().map_or("", Name::name_key);
    let (seen, room) = (page.after.map(|last| place(from_key, last)), page.limit);

    let call = call!(list_holds(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        kind = Arg::Label(filter.kind.map(claim_label)),
        name_key = name.as_ref().map(Name::name_key),
        party = filter.party,
        from_key = from_key,
        limit = limit,
    ));
    Ok(call.within(rules.wait_limit).list(move |rights: Vec<Right>| {
        let placed = rights.into_iter().map(|right| {
            let (key, claim) = (right.name_key.clone(), right.into_claim());
            (Some(place(&key, &claim)), claim)
        });
        let mut claims: Vec<_> = placed.filter(|(place, _)| *place > seen).collect();
        claims.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(claims.into_iter().take(room).map(|(_, claim)| claim).collect())
    }))
}

fn hold_history(
    rules: &Rules,
    namespace: &Namespace,
    filter: HoldFilter<'_>,
    page: Page<&HoldRecord>,
) -> Result<Op<Vec<HoldRecord>>> {
    let (schemes, keys) = filter.name(rules)?.map(|name| name.keys_by_scheme()).unwrap_or_default();
    let call = call!(hold_history(
        namespace = namespace,
        kind = filter.kind.map(claim_label),
        schemes = schemes,
        name_keys = keys,
        party = filter.party,
        before = page.after.map(|last| last.recorded_at),
        id = page.after.map(|last| last.id),
        limit = check_limit(page.limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}
