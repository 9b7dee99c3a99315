//! Looking up names and owners.

use std::collections::BTreeSet;

use clap::Args;
use name_registry::staff::{HoldFilter, MatchedKey};
use name_registry::{
    Actor, Change, ClaimKind, CurrentName, Error, Namespace, Owner, Page, Party, Peer,
};
use serde_json::json;

use super::lists::claims_table;
use crate::arguments::party;
use crate::database::{all_pages, any_rules, page_after};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, label, or_dash, row, say, time};

fn name_row(answer: &mut Answer, current: &CurrentName) {
    let remark = if current.needs_name { ", a placeholder" } else { "" };
    row!(answer, current.owner, current.name, format!("version {}{remark}", current.version));
}

#[derive(Args)]
pub struct Lookup {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The names, in any case. The command fails if nobody has one of them
    #[arg(required = true)]
    names: Vec<String>,
}

impl Lookup {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let typed: Vec<_> = self.names.iter().map(String::as_str).collect();
        let found = names.lookup_many(conn, &self.namespace, &typed)?;

        let pairs = typed.iter().zip(&found);
        let data =
            pairs.clone().map(|(typed, current)| json!({ "typed": typed, "current": current }));
        let mut answer = Answer::new(&data.collect::<Vec<_>>());
        for (typed, current) in pairs {
            match current {
                Some(current) => name_row(&mut answer, current),
                None => row!(answer, "nobody", typed),
            }
        }
        Ok(answer.finding_if(found.contains(&None)))
    }
}

#[derive(Args)]
pub struct Search {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The start of a name, or Hangul initials. An empty text lists every name
    prefix: String,
    /// How many names to list, up to 1000
    #[arg(long, default_value_t = 50)]
    limit: usize,
    /// Go on after this name, which was the last of the list before
    #[arg(long, value_name = "NAME")]
    after: Option<String>,
}

impl Search {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let page = self
            .after
            .as_deref()
            .map_or(Page::first(self.limit), |last| Page::after(last, self.limit));
        let found = names.search(conn, &self.namespace, &self.prefix, page)?;

        let mut answer = Answer::new(&found);
        answer.heading(found.len(), &["OWNER", "NAME", "VERSION"], "No name starts so.");
        for current in &found {
            name_row(&mut answer, current);
        }
        Ok(match found.get(self.limit - 1) {
            Some(_) => {
                answer.following_up("There may be more. To go on, give the last name as --after.")
            }
            None => answer,
        })
    }
}

#[derive(Args)]
pub struct Status {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The owner, such as character:1001. The command fails if it has no name here
    #[arg(required_unless_present = "account")]
    owner: Option<Owner>,
    /// An account, in place of an owner
    #[arg(long, value_name = "ID", conflicts_with = "owner")]
    account: Option<Actor>,
}

impl Status {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let party = party(self.owner.as_ref(), self.account.as_ref())?;
        let mut status = names.status(conn, &self.namespace, party)?;
        // The library's answer is for the player, who is shown no bar, no reason and no secret end.
        let filter = HoldFilter::default().kept_for(party);
        status
            .claims
            .retain(|claim| matches!(claim.kind, ClaimKind::Reserved | ClaimKind::Prepared));
        status.claims.extend(all_pages(|last| {
            names.holds(conn, &self.namespace, filter, page_after(last))
        })?);

        let mut answer = Answer::new(&status);
        match (&status.current, party) {
            (Some(current), _) => name_row(&mut answer, current),
            (None, Party::Owner(owner)) => say!(
                answer,
                "{owner} has no name here. `name-registry history` shows whether it ever had one."
            ),
            (None, _) => {}
        }
        if let Some(end) = status.cooldown_until {
            say!(answer, "Its cooldown ends at {}.", time(end));
        }
        if let Some(lost) = &status.lost_name {
            say!(answer, "It has lost the name {lost}.");
        }
        say!(answer, "");
        claims_table(&mut answer, &status.claims, "No name is held for it or barred to it.");
        Ok(answer.finding_if(self.owner.is_some() && status.current.is_none()))
    }
}

#[derive(Args)]
pub struct Explain {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The name, as the player typed it
    name: String,
    /// Use the rules for this kind of owner, if the class has any
    #[arg(long)]
    kind: Option<String>,
}

impl Explain {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let names = self.kind.as_deref().map_or_else(|| names.clone(), |kind| names.for_kind(kind));
        let explanation = names.explain(conn, &self.namespace, &self.name)?;

        let mut answer = Answer::new(&explanation);
        for refusal in &explanation.refusals {
            say!(answer, "refused as {}: {refusal}", refusal.code());
        }
        let relations = explanation.obstacles.iter().map(|obstacle| {
            let relation = match (&obstacle.reading, obstacle.key) {
                (Some(_), _) => "a disguise of",
                (None, MatchedKey::Look) => "a look-alike of",
                (None, _) => "the same name as",
            };
            format!("It is unavailable, as {relation} {}.", obstacle.claim.name)
        });
        for sentence in relations.collect::<BTreeSet<_>>() {
            say!(answer, "{sentence}");
        }
        let claims: Vec<_> = explanation.obstacles.iter().map(|it| it.claim.clone()).collect();
        let is_available = explanation.refusals.is_empty() && claims.is_empty();
        claims_table(
            &mut answer,
            &claims,
            if is_available { "available" } else { "Nobody has it or holds it." },
        );
        Ok(answer.finding_if(!is_available))
    }
}

#[derive(Args)]
pub struct History {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// The owner, such as character:1001. The command fails if it has no history here
    owner: Owner,
}

impl History {
    /// Versions rise across transfers and merges, so going on below the last one never loops.
    pub fn run(self, options: &Options) -> Result<Answer> {
        let conn = &mut options.connect_for(&self.namespace)?;
        let mut changes: Vec<Change> = Vec::new();
        let mut next = Some(Peer { namespace: self.namespace, owner: self.owner });
        while let Some(Peer { namespace, owner }) = next.take() {
            let older = all_pages(|last: Option<&Change>| {
                let page = page_after(last.or(changes.last()).map(|change| change.version));
                match any_rules().history(conn, &namespace, &owner, page) {
                    Err(Error::Moved { .. }) if !changes.is_empty() => Ok(Vec::new()),
                    page => page,
                }
            })?;
            for change in older {
                next = change.peer.clone().filter(|_| change.new_name.is_some());
                changes.push(change);
                if next.is_some() {
                    break;
                }
            }
        }

        let mut answer = Answer::new(&changes);
        changes_table(&mut answer, &changes, "The registry has no history of that owner here.");
        Ok(answer.finding_if(changes.is_empty()))
    }
}

pub fn changes_table(answer: &mut Answer, changes: &[Change], if_none: &str) {
    let columns =
        ["TIME", "NAMESPACE", "OWNER", "VERSION", "CHANGE", "OLD NAME", "NEW NAME", "BY", "REASON"];
    answer.heading(changes.len(), &columns, if_none);
    for change in changes {
        let peer = change.peer.as_ref().map(|peer| format!(" ({} {})", peer.namespace, peer.owner));
        row!(
            answer,
            time(change.changed_at),
            change.namespace,
            change.owner,
            change.version,
            label(change.kind) + &peer.unwrap_or_default(),
            or_dash(change.old_name.as_ref()),
            or_dash(change.new_name.as_ref()),
            or_dash(change.actor.as_ref()),
            or_dash(change.reason.as_ref()),
        );
    }
}
