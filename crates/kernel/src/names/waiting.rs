//! A role's word that two names are one thing, or are not, waits for the owner if it would change
//! what the owner has confirmed. Like masking, this is code, so that no installed rule can lift it.
//!
//! The claim or the alias is stored as usual, beside an entry that keeps it from counting. Where the
//! cause is hidden from the role, so is that entry, and the role's own view is as if nothing waited.

use std::collections::BTreeSet;
use std::rc::Rc;

use lifeworld_core::{
    Basis, Digest, EntityUpdate, EntryKind, Envelope, Identity, Name, Recorded, RecordedClaim,
    RecordedEntry, Time,
};
use lifeworld_rules::{Merges, Run};
use lifeworld_storage::ClaimFilter;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::beliefs::canonical;
use crate::feeds::Feed;
use crate::topic::{Kind, Topic};
use crate::view::View;
use crate::write::Writer;

pub const TOPIC: Topic = Topic { kinds: &[KIND], feeds: &[FEED], ..Topic::EMPTY };

pub(crate) const KINDS: [&str; 2] = [Entry::<true>::KIND, Entry::<false>::KIND];

const KIND: Kind = Kind::private(Entry::<false>::KIND);
const FEED: Feed =
    Feed { relations: &["waiting_link"], fill: |demand, run| demand.view.load_waiting_links(run) };

/// A `same_as` claim or an alias that a role wrote.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub names: [Name; 2],
    pub negated: bool,
    pub role: Name,
    pub write: i64,
    pub at: Time,
    /// None for an alias, which is the second name.
    claim: Option<Basis>,
}

/// `SEEN` if the role could tell for itself that the link must wait.
#[derive(Serialize, Deserialize)]
struct Entry<const SEEN: bool> {
    link: Link,
    /// A confirmed claim that it would change.
    against: Basis,
}

impl<const SEEN: bool> EntryKind for Entry<SEEN> {
    const KIND: &'static str = if SEEN { "waiting_link" } else { "waiting_link_unseen" };
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            entities: self.link.names.to_vec(),
            basis: self.link.claim.iter().chain([&self.against]).cloned().collect(),
            ..Envelope::default()
        }
    }
}

impl Link {
    fn holds_in(&self, merges: &Merges) -> bool {
        (canonical(merges, &self.names[0]) == canonical(merges, &self.names[1])) != self.negated
    }

    fn claim_id(&self) -> Option<i64> {
        if let Some(Basis::Claim { id, .. }) = self.claim { Some(id) } else { None }
    }

    fn is_alias(&self, write: i64, entity: &Name, alias: &Name) -> bool {
        self.claim.is_none() && self.write == write && self.names.iter().eq([entity, alias])
    }
}

struct Waiting(Vec<Link>);

impl Writer<'_> {
    /// Call it after a role has changed links, before the merges are derived again.
    pub(crate) fn hold_back_links(&mut self) -> Result<()> {
        // Whether or not a confirmed fact rests on the link, since that fact may be hidden.
        if self.session.view()?.undoes_owners_link(&self.recorded)? {
            self.session
                .require_owner("take back an alias or a same_as claim that the owner gave")?;
        }
        for (link, against) in self.harmful_links(self.recorded.role.as_ref())? {
            self.add(&Entry::<true> { link, against })?;
        }
        for (link, against) in self.harmful_links(None)? {
            self.add(&Entry::<false> { link, against })?;
        }
        Ok(())
    }

    /// The links that this write brings into force against a confirmed claim, as `role` sees it.
    fn harmful_links(&self, role: Option<&Name>) -> Result<Vec<(Link, Basis)>> {
        let Self { session, recorded, .. } = self;
        let view_after = |write| session.view()?.rewound(role, write, recorded.at);
        let view = view_after(recorded.write)?;
        let mut confirmed = view.claims(ClaimFilter::Ruled)?;
        confirmed.retain(|it| it.claim.confirmed && it.retraction.is_none());
        if confirmed.is_empty() {
            return Ok(Vec::new());
        }
        let (before, after) =
            (view_after(recorded.write - 1)?.derive_merges()?, view.derive_merges()?);
        let mut links = view.links_of_roles()?;
        links.retain(|link| link.holds_in(&after) && !link.holds_in(&before));

        let mut harmful = Vec::new();
        for stored in &confirmed {
            let claim = &stored.claim;
            let is_near = |link: &Link| {
                [&before, &after].into_iter().any(|merges| {
                    let own = [&claim.subject, &claim.object].map(|it| canonical(merges, it));
                    link.names.iter().any(|name| own.contains(&canonical(merges, name)))
                })
            };
            if links.iter().any(is_near) && view.is_changed(stored, &before, &after)? {
                let found = links.extract_if(.., |link| is_near(link));
                harmful.extend(found.map(|link| (link, Basis::of(stored))));
            }
        }
        Ok(harmful)
    }
}

impl View<'_> {
    /// Those that do not count.
    pub fn waiting_links(&self) -> Result<Vec<Link>> {
        let all: Rc<Waiting> = self.once(|| {
            let seen = self.entries::<Entry<true>>(None)?.into_iter().map(|it| it.entry.link);
            let unseen = self.entries::<Entry<false>>(None)?.into_iter().map(|it| it.entry.link);
            Ok(Waiting(seen.chain(unseen).collect()))
        })?;
        Ok(all.0.clone())
    }

    pub fn drop_waiting_aliases(&self, updates: &mut super::Updates) -> Result<()> {
        for link in self.waiting_links()? {
            for RecordedEntry { entry, recorded, .. } in &mut *updates {
                entry.aliases.retain(|alias| !link.is_alias(recorded.write, &entry.id, alias));
            }
        }
        Ok(())
    }

    pub(super) fn load_waiting_claims(&self, run: &mut Run) -> Result<()> {
        let waiting = self.waiting_links()?;
        let claims = waiting.iter().filter_map(Link::claim_id);
        Ok(run.insert("_waiting_link", claims.map(|id| [id.into()]))?)
    }

    /// Fills `waiting_link` with those that were neither retracted nor granted since.
    fn load_waiting_links(&self, run: &mut Run) -> Result<()> {
        let mut waiting = self.waiting_links()?;
        if waiting.is_empty() {
            return Ok(());
        }
        let (merges, claims) = (self.merges()?, self.claims(ClaimFilter::SameAs)?);
        let standing = claims.iter().filter(|it| it.retraction.is_none());
        let standing = BTreeSet::from_iter(standing.map(|it| it.id.0));
        waiting.retain(|it| {
            !it.holds_in(&merges) && it.claim_id().is_none_or(|id| standing.contains(&id))
        });
        for Link { names: [a, b], negated, role, at, .. } in &waiting {
            let id = Digest::statement(a, "same_as", b, *negated).hex();
            let row =
                [(&id).into(), role.into(), a.into(), b.into(), (*negated).into(), (*at).into()];
            run.insert("waiting_link", [row])?;
        }
        Ok(())
    }

    fn undoes_owners_link(&self, write: &Recorded) -> Result<bool> {
        let is_undone = |it: &RecordedClaim| {
            it.recorded.role.is_none()
                && it.retraction.as_ref().is_some_and(|it| it.recorded.write == write.write)
        };
        if self.claims(ClaimFilter::SameAs)?.iter().any(is_undone) {
            return Ok(true);
        }
        let recent = self.entries_during::<EntityUpdate>(write.at, Time::FOREVER)?.into_iter();
        for update in recent.filter(|it| it.recorded.write == write.write).map(|it| it.entry) {
            if !update.removed && update.former_aliases.is_empty() {
                continue;
            }
            let mut given = BTreeSet::new();
            let earlier = self.entries::<EntityUpdate>(Some(&update.id))?.into_iter();
            for old in earlier.filter(|it| it.recorded.role.is_none()).map(|it| it.entry) {
                given.retain(|alias| !old.removed && !old.former_aliases.contains(alias));
                given.extend(old.aliases);
            }
            if given.iter().any(|alias| update.removed || update.former_aliases.contains(alias)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those that do not wait yet.
    fn links_of_roles(&self) -> Result<Vec<Link>> {
        let waiting = BTreeSet::from_iter(self.waiting_links()?.iter().filter_map(Link::claim_id));
        let link = |names: [&Name; 2], negated, recorded: &Recorded, claim| {
            let (role, write, at) = (recorded.role.clone()?, recorded.write, recorded.at);
            Some(Link { names: names.map(Name::clone), negated, role, write, at, claim })
        };
        let mut links = Vec::new();
        for it in self.claims(ClaimFilter::SameAs)? {
            if !it.claim.confirmed && it.retraction.is_none() && !waiting.contains(&it.id.0) {
                let names = [&it.claim.subject, &it.claim.object];
                links.extend(link(names, it.claim.negated, &it.recorded, Some(Basis::of(&it))));
            }
        }
        for it in self.entity_updates()? {
            let aliases = it.entry.aliases.iter();
            links.extend(
                aliases.filter_map(|alias| link([&it.entry.id, alias], false, &it.recorded, None)),
            );
        }
        Ok(links)
    }

    /// Whether a claim would come under other names, or be judged with other claims.
    fn is_changed(&self, stored: &RecordedClaim, before: &Merges, after: &Merges) -> Result<bool> {
        let claim = &stored.claim;
        let is_renamed = |name| canonical(before, name) != canonical(after, name);
        let rivals = |merges, name, predicate| -> Result<BTreeSet<_>> {
            let claims = self.claims_about(merges, name, Some(predicate))?;
            Ok(claims.iter().filter(|it| it.claim.predicate != "same_as").map(|it| it.id).collect())
        };
        let inverse = self.setup.ontology.inverse(&claim.predicate);
        let turned = inverse.map(|predicate| (&claim.object, predicate));
        for (name, predicate) in turned.into_iter().chain([(&claim.subject, &claim.predicate)]) {
            if rivals(before, name, predicate)? != rivals(after, name, predicate)? {
                return Ok(true);
            }
        }
        Ok(is_renamed(&claim.subject) || is_renamed(&claim.object))
    }
}
