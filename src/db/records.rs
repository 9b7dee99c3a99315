//! The crate's types that several capabilities read from replies.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Label, SelectList, Verdict, labels, parsed, record};
use crate::types::{
    Actor, Change, ChangeKind, Claim, ClaimKind, CurrentName, Error, Hold, HoldAction, HoldRecord,
    Namespace, Owner, Passport, Peer, Position, RequestId, Version, WorldId,
};

parsed! {
    Namespace: |text: String| text.parse()?;
    Owner: |text: String| text.parse()?;
    Actor: |text: String| text.parse()?;
    RequestId: |text: String| text.parse()?;
    WorldId: |text: String| text.parse()?;
    Passport: |number: Uuid| Self(number);
    Version: |number: i64| number.into();
    Position: |number: i64| number.into();
    ClaimKind: |label: Label| {
        let known = CLAIM_KINDS.iter().find(|(known, _)| *known == label.0);
        known.map_or(Self::Unknown, |(_, kind)| *kind)
    };
    Claim: |right: Right| right.into_claim();
}

record! { Peer { namespace, owner } }
record! { CurrentName { owner, name, needs_name, version } }

// The fields of these two types are part of the verdict itself.
record! {
    Hold { name, ends_at }

    fn select_with_verdict(list: &mut SelectList) {
        Verdict::select(list);
        Self::select(list);
    }
}
record! {
    Change { namespace, owner, version, kind, old_name, new_name, needs_name, actor, reason, peer, changed_at }

    fn select_with_verdict(list: &mut SelectList) {
        Verdict::select(list);
        list.field("change", |change: &Self| change);
    }
}

record! {
    HoldRecord { id, recorded_at, namespace, action, kind, name, account, owner, ends_at, actor, reason }
}

labels! { HoldAction { "placed" => Placed, "lifted" => Lifted } }
labels! {
    ChangeKind {
        "created" => Created,
        "renamed" => Renamed,
        "forced" => Forced,
        "released" => Released,
        "restored" => Restored,
        "moved_out" => MovedOut,
        "moved_in" => MovedIn,
        "imported" => Imported,
        "merged" => Merged,
        "displaced" => Displaced,
        "erased" => Erased,
        _ => Unknown,
    }
}

const CLAIM_KINDS: [(&str, ClaimKind); 17] = [
    ("current", ClaimKind::Current),
    ("reserved", ClaimKind::Reserved),
    ("prepared", ClaimKind::Prepared),
    ("shown", ClaimKind::Shown),
    ("former", ClaimKind::Former),
    ("vacated", ClaimKind::Vacated),
    ("promised", ClaimKind::Promised),
    ("proposed", ClaimKind::Proposed),
    ("granted", ClaimKind::Granted),
    ("sold", ClaimKind::Sold),
    ("unsold", ClaimKind::Unsold),
    ("blocked", ClaimKind::Blocked),
    ("barred", ClaimKind::Barred),
    ("lost", ClaimKind::Lost),
    ("unnamed", ClaimKind::Unnamed),
    ("released", ClaimKind::Released),
    ("awaited", ClaimKind::Awaited),
];

pub(crate) fn claim_label(kind: ClaimKind) -> &'static str {
    CLAIM_KINDS.iter().find(|(_, known)| *known == kind).map_or("unknown", |(label, _)| label)
}

record! {
    /// A [`Claim`] with its keys.
    pub(crate) struct Right {
        namespace: Namespace,
        kind: ClaimKind,
        name: String,
        pub(crate) name_key: String,
        pub(crate) look_key: Option<String>,
        actor: Option<Actor>,
        owner: Option<Owner>,
        ends_at: Option<DateTime<Utc>>,
        placed_by: Option<Actor>,
        reason: Option<String>,
    }
}

impl Right {
    pub(crate) fn into_claim(self) -> Claim {
        let Self { namespace, kind, name, actor, owner, ends_at, placed_by, reason, .. } = self;
        Claim { namespace, kind, name, actor, owner, ends_at, placed_by, reason }
    }
}

record! {
    /// The positions of the outbox that a reader can go on from.
    pub(crate) struct KeptPositions {
        oldest: Position,
        newest: Position,
    }
}

impl KeptPositions {
    pub(crate) fn into_gap(self) -> Error {
        Error::OutboxGap { oldest: self.oldest, newest: self.newest }
    }
}
