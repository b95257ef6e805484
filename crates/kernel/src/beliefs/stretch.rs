//! The part of a busy key that a write can affect.
//!
//! The stock rules promise two things. Where a key's predicates take many objects, claims about one
//! object never bear on another. Elsewhere a claim changes nothing before its start, and bears on
//! nothing once it has ended. So each claim and fact has a *place*, from its object or from its end,
//! and a write needs only those at some places.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use lifeworld_core::{
    Beliefs, Cardinality, ConflictMember, Digest, Fact, Name, RecordedClaim, Time,
};
use lifeworld_rules::ClaimSpan;

use crate::keys::{Judge, Key};

/// A key with no more claims than this is derived whole, which costs about the same.
const SMALL_KEY: usize = if cfg!(debug_assertions) { 3 } else { 32 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    Time,
    Object,
}

impl Axis {
    pub fn of(judge: &Judge, key: &Key) -> Self {
        let takes_many =
            |it: &Name| judge.ontology.predicate(it).cardinality() == Cardinality::Many;
        if judge.group(&key.1).iter().all(takes_many) { Self::Object } else { Self::Time }
    }

    /// None if the key of these claims is derived whole.
    pub fn if_busy<'a>(
        judge: &Judge,
        key: &Key,
        mut claims: impl ExactSizeIterator<Item = &'a RecordedClaim>,
    ) -> Option<Self> {
        let is_busy =
            claims.len() > SMALL_KEY && judge.pack.keeps_stretches() && !judge.is_tied(key);
        is_busy.then(|| Self::of(judge, key)).filter(|axis| claims.all(|it| axis.confines(it)))
    }

    /// False for a claim that bears on others even once it has ended, in a way that
    /// [`Stretch::overrulable_from`] does not see.
    pub fn confines(self, RecordedClaim { id, claim, recorded, .. }: &RecordedClaim) -> bool {
        // The unnamed witness is as sure of a statement as in its surest claim, of any date.
        let is_unnamed = claim.confirmed || claim.source == "import" && recorded.role.is_none();
        let is_unsure = is_unnamed && claim.confidence < 1.0;
        // Confirmations are looked up by the subject that they were written with.
        self == Self::Object
            || !(is_unsure || claim.confirmed && (claim.negated || id.is_mirrored()))
    }

    pub fn place(self, object: &Name, end: Time) -> i64 {
        match self {
            Self::Time => end.micros(),
            Self::Object => Digest::default().text(object).finish(),
        }
    }

    /// `spans` are the claim's own. One without any, such as a retracted one, is never left behind.
    pub fn place_of_claim(self, judge: &Judge, stored: &RecordedClaim, spans: &[ClaimSpan]) -> i64 {
        let end = spans.iter().map(|span| span.valid_to).max().unwrap_or(Time::FOREVER);
        self.place(judge.object(&stored.claim.predicate, &stored.claim.object), end)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub axis: Axis,
    /// Nothing before this time changes.
    from: Time,
    pub places: Vec<RangeInclusive<i64>>,
}

impl Stretch {
    /// That which bears on some objects, each from some time on.
    pub fn of<'a>(axis: Axis, statements: impl IntoIterator<Item = (&'a Name, Time)>) -> Self {
        let statements = statements.into_iter();
        if axis == Axis::Time {
            let from = statements.map(|it| it.1).min().unwrap_or(Time::FOREVER);
            return Self { axis, from, places: vec![from.micros()..=i64::MAX] };
        }
        let places = BTreeSet::from_iter(statements.map(|(object, at)| axis.place(object, at)));
        Self { axis, from: Time::BEGINNING, places: places.into_iter().map(|it| it..=it).collect() }
    }

    /// That which writing or retracting `claims` can affect.
    pub fn touched_by<'a>(
        judge: &'a Judge,
        axis: Axis,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
    ) -> Self {
        let statement = |it: &'a RecordedClaim| {
            (judge.object(&it.claim.predicate, &it.claim.object), it.claim.valid_from)
        };
        Self::of(axis, claims.into_iter().map(statement))
    }

    /// Even once it has ended, a confirmed claim overrules those observed no later, and any of a
    /// role's but plain news. So the stretch's `claims` are enough around `write` only if they hold
    /// all that was confirmed from this time on.
    pub fn overrulable_from<'a>(
        &self,
        judge: &Judge,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        write: i64,
    ) -> Option<Time> {
        let counts = |it: &&RecordedClaim| {
            it.retraction.as_ref().is_none_or(|it| it.recorded.write >= write)
        };
        let heard = |RecordedClaim { claim, recorded, .. }: &RecordedClaim| {
            let is_news = || !claim.negated && judge.group(&claim.predicate).len() == 1;
            if recorded.role.is_none() || is_news() { claim.observed_at } else { Time::BEGINNING }
        };
        claims.into_iter().filter(|_| self.axis == Axis::Time).filter(counts).map(heard).min()
    }

    /// Whether one of the stretch's `claims` was made after another witness's had begun, and starts
    /// before that. Its end may then depend on claims that have ended, so the stretch is not enough.
    pub fn has_late_import<'a>(&self, claims: impl IntoIterator<Item = &'a RecordedClaim>) -> bool {
        let mut claims = Vec::from_iter(claims.into_iter().filter(|_| self.axis == Axis::Time));
        claims.sort_unstable_by_key(|it| std::cmp::Reverse(it.claim.valid_from));
        let voice = |it: &'a RecordedClaim| (it.witness(), it.claim.confirmed);
        // Of the claims that start later: the next, and the next in another voice than that one's.
        let mut next: [Option<&RecordedClaim>; 2] = [None; 2];
        for together in claims.chunk_by(|a, b| a.claim.valid_from == b.claim.valid_from) {
            let is_late = |it: &&'a RecordedClaim| {
                let mut others =
                    next.into_iter().flatten().filter(|other| voice(other) != voice(it));
                others.any(|other| other.claim.valid_from < it.claim.observed_at)
            };
            if together.iter().any(is_late) {
                return true;
            }
            for &it in together {
                next = [Some(it), next.into_iter().flatten().find(|old| voice(old) != voice(it))];
            }
        }
        false
    }

    /// Whether a claim or fact that it has given this place still lies within it.
    pub fn keeps(&self, place: i64) -> bool {
        self.axis == Axis::Object || place >= self.from.micros()
    }

    /// Joins the `new` beliefs, derived from the stretch's claims alone, to what came before it.
    /// The `old` ones are those that were stored at its places.
    ///
    /// None if they do not fit where they meet, in which case the key is derived whole.
    pub fn splice(&self, old: &Beliefs, mut new: Beliefs) -> Option<Beliefs> {
        new.facts.retain(|fact| fact.valid_to >= self.from);
        let begun = old.facts.iter().filter(|fact| fact.valid_from < self.from);
        let mut begun: HashMap<_, _> = begun.map(|fact| (verdict(fact), fact)).collect();
        for fact in new.facts.iter_mut().filter(|fact| fact.valid_from < self.from) {
            let old = begun.remove(&verdict(fact))?;
            // The last observation may lie in a part that the fact has lost, or never had.
            if fact.last_observed < old.last_observed
                || fact.last_observed > old.last_observed && fact.valid_from < old.valid_from
            {
                return None;
            }
            fact.valid_from = old.valid_from;
        }

        new.conflicts.retain(|member| member.valid_to >= self.from);
        let members = old.conflicts.iter().filter(|member| member.valid_from < self.from);
        let mut members: HashMap<_, _> = members.map(|it| (side(it), it.valid_from)).collect();
        for member in new.conflicts.iter_mut().filter(|member| member.valid_from < self.from) {
            member.valid_from = members.remove(&side(member))?;
        }
        (begun.is_empty() && members.is_empty()).then_some(new)
    }
}

/// All that stays the same throughout a fact.
fn verdict(fact: &Fact) -> impl std::hash::Hash + Eq + use<> {
    let statement = (fact.predicate.clone(), fact.object.clone(), fact.negated);
    (statement, fact.standing, fact.confidence.to_bits(), fact.contested)
}

fn side(member: &ConflictMember) -> impl std::hash::Hash + Eq + use<> {
    let statement = (member.predicate.clone(), member.object.clone(), member.negated);
    (statement, member.rivalry.clone(), member.high_impact)
}

/// Those of one claim, among `spans` in the order of their claims.
pub(crate) fn spans_of<'a>(stored: &RecordedClaim, spans: &'a [ClaimSpan]) -> &'a [ClaimSpan] {
    let rest = &spans[spans.partition_point(|span| span.claim < stored.id)..];
    &rest[..rest.iter().take_while(|span| span.claim == stored.id).count()]
}
