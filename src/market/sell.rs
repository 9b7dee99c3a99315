//! Giving up a name to a buyer.

use std::time::Duration;

use crate::db::{
    Fingerprint, Op, Reply, Role, Screening, Wanted, call, cooldown, record, subject_arg,
};
use crate::registry::operations;
use crate::types::{
    Change, Error, Field, InvalidInput, Outcome, Party, Refusal, RequestId, Result, Rules, Subject,
};

/// The terms of a sale. The seller gets a placeholder unless it picks a new name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Sale<'a> {
    name: &'a str,
    buyer: Party<'a>,
    time_to_redeem: Duration,
    if_lapsed: IfLapsed<'a>,
    new_name: Option<&'a str>,
}

/// Where a sold name goes if its buyer has not taken it in time, or its hold is lifted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfLapsed<'a> {
    /// The name becomes free for anyone.
    Free,
    /// The name is held for this party, such as the seller, for this much longer. It is never free in between.
    HeldFor(Party<'a>, Duration),
}

impl<'a> Sale<'a> {
    /// The sale of the seller's current name to an owner or an account. `name` must be that current name.
    pub fn new(
        name: &'a str,
        buyer: impl Into<Party<'a>>,
        time_to_redeem: Duration,
        if_lapsed: IfLapsed<'a>,
    ) -> Self {
        Self { name, buyer: buyer.into(), time_to_redeem, if_lapsed, new_name: None }
    }

    /// The name that the seller takes instead.
    pub fn with_new_name(mut self, name: &'a str) -> Self {
        self.new_name = Some(name);
        self
    }
}

operations! {
    /// Renames the subject's owner, and holds its old name for a buyer. Nobody else can take the name, not even the
    /// seller. The buyer takes it with an ordinary `claim` or `reserve`, even if today's policy refuses its characters
    /// or length. Lifting the buyer's hold calls the sale off.
    ///
    /// A sale is a rename for both the seller and the buyer, so each obeys its cooldown and starts a new cooldown. If
    /// the buyer's cooldown would take up more than half of its time to redeem the name, that time starts when the
    /// cooldown ends. The same applies to the party that gets the name if the sale lapses. If either party is an
    /// account and there is a cooldown, the call takes a second round trip.
    ///
    /// # Errors
    ///
    /// The refusals of a [`claim`](Self::claim) of the new name. For the sold name:
    /// [`NotBorne`](crate::Refusal::NotBorne), [`Invalid`](crate::Refusal::Invalid) if a listed word or the host's own
    /// check refuses it, [`Taken`](crate::Refusal::Taken) if the buyer could never take it, and
    /// [`Held`](crate::Refusal::Held) while it is blocked or sold to someone else.
    /// [`UnknownOwner`](crate::Refusal::UnknownOwner) also when another party is not a current owner.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::market::{IfLapsed, Sale};
    ///
    /// let week = std::time::Duration::from_secs(7 * 24 * 60 * 60);
    /// let (seller, buyer) = (Owner::new("character", 1001)?, Actor::new(8)?);
    /// let sale = Sale::new("Arin", &buyer, week, IfLapsed::HeldFor(Party::Owner(&seller), week));
    /// let _ = names.sell(conn, &Subject::existing(world, account, &seller), sale, &RequestId::new(1)?)?;
    ///
    /// let newcomer = Subject::creation(world, &buyer, &Owner::new("character", 1002)?);
    /// let _ = names.claim(conn, &newcomer, "Arin", &RequestId::new(2)?)?;
    /// # Ok(()) }) }
    /// ```
    fn sell(&self, subject: &Subject, sale: Sale<'_>, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => sell(self.rulebook.of_all_kinds(subject.namespace()), subject, sale, request_id)
    }
}

record! {
    struct ActedFor {
        account: String,
        owner: String,
    }
}

fn sell(
    all_kinds: &Rules,
    subject: &Subject,
    sale: Sale<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    let seller = subject.existing_owner()?;
    let rules = all_kinds.of_kind(seller.kind());
    // An account is expected to give the name to the same kind of owner.
    let rules_of = |party| match party {
        Party::Owner(owner) => all_kinds.of_kind(owner.kind()),
        Party::Account(_) => rules,
    };
    let (heir, heirs_time) = match sale.if_lapsed {
        IfLapsed::Free => (None, None),
        IfLapsed::HeldFor(heir, time) => (Some(heir), Some(Field::HoldLength.duration(time)?)),
    };
    if sale.buyer == Party::Owner(seller) || Some(sale.buyer) == heir {
        return Err(InvalidInput::SameParty.into());
    }

    let sold = rules.policy.adopt(sale.name)?;
    let wanted = match sale.new_name {
        Some(name) => Wanted::of(rules, subject, name)?,
        None => Wanted::Placeholder(rules.placeholder_stem()?),
    };
    // The times are left out, because a host may work them out from a date on each attempt.
    let request = Fingerprint::of("sell")
        .and(seller.as_str())
        .and(sold.display())
        .and_name(&wanted)
        .and_party(Some(sale.buyer))
        .and_party(heir)
        .request(subject.actor(), request_id, rules);

    let replay = call!(replay_sale(
        namespace = subject.namespace(),
        request = request.clone(),
        buyer = Some(sale.buyer),
        heir = heir,
    ))
    .within(rules.wait_limit);
    let call = call!(sell(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = request,
        name_key = sold.name_key(),
        wanted = &wanted,
        cooldown = cooldown(rules, subject),
        buyer = Some(sale.buyer),
        buyers_cooldown = rules_of(sale.buyer).cooldown,
        length = Field::HoldLength.duration(sale.time_to_redeem)?,
        heir = heir,
        heirs_cooldown = heir.and_then(|heir| rules_of(heir).cooldown),
        heir_length = heirs_time,
    ));
    let screening = Screening::for_sale(rules_of(sale.buyer), sold.display());
    let [buyer, heir] = [Some(sale.buyer), heir].map(|party| match party {
        Some(Party::Account(account)) if rules.cooldown.is_some() => Some(account.to_string()),
        _ => None,
    });
    let accounts: Vec<_> = buyer.iter().chain(&heir).cloned().collect();
    let call = call.within(rules.wait_limit);
    let sell = move |merged: Vec<ActedFor>| {
        let owners_of = |account: Option<String>| {
            let its_own = merged.iter().filter(|it| Some(&it.account) == account.as_ref());
            its_own.map(|it| it.owner.clone()).collect::<Vec<_>>().into()
        };
        let call = call.and("buyers_merged", owners_of(buyer)).and("heirs_merged", owners_of(heir));
        Ok(call.screened_then(screening, move |reply: Reply<Change>| {
            match reply.with_name_error(wanted.error()).into_outcome() {
                Err(Error::Refused(Refusal::RequestMismatch)) => {
                    Ok(replay.row(Reply::into_outcome))
                }
                other => other.map(Op::ready),
            }
        }))
    };
    if accounts.is_empty() {
        return sell(Vec::new());
    }
    let find = call!(merged_owners(namespace = subject.namespace(), accounts = accounts));
    Ok(find.within(rules.wait_limit).ask(sell))
}
