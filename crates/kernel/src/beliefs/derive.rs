//! Running the belief rules over a view's claims, in independent chunks side by side.
//!
//! The stock rules never look beyond a *key*: one merged subject and one group of rival predicates.
//! So any set of whole keys can be derived alone, which keeps the work in cache, bounds memory, and
//! lets this thread read and write SQLite while the pool derives.

use std::collections::BTreeMap;

use lifeworld_core::{Beliefs, Name, RecordedClaim};
use lifeworld_rules::{Context, Merges};
use lifeworld_storage::ClaimFilter;

use crate::Result;
use crate::pool::side_by_side;
use crate::view::View;

/// A chunk is closed at the first boundary between subjects after this many claims.
const CLAIMS_A_CHUNK: usize = 4096;

/// Takes claims a key or more at a time.
pub struct Pipeline<'a> {
    chunk: Vec<RecordedClaim>,
    start: &'a mut dyn FnMut(Vec<RecordedClaim>) -> Result<()>,
    /// None if the rules may look beyond a key, so that all must be judged at once.
    keyed_by: Option<&'a Context<'a>>,
}

impl Pipeline<'_> {
    pub fn push(&mut self, claim: RecordedClaim) -> Result<()> {
        self.chunk.push(claim);
        Ok(())
    }

    /// Says that every key begun so far is whole.
    pub fn boundary(&mut self) -> Result<()> {
        let Some(context) = self.keyed_by.filter(|_| self.chunk.len() >= CLAIMS_A_CHUNK) else {
            return Ok(());
        };
        let mut claims =
            std::mem::replace(&mut self.chunk, Vec::with_capacity(CLAIMS_A_CHUNK * 9 / 8));
        if claims.len() < 2 * CLAIMS_A_CHUNK {
            return (self.start)(claims);
        }
        let lengths = cut_between_keys(&mut claims, context);
        let mut claims = claims.into_iter();
        lengths.into_iter().try_for_each(|it| (self.start)(claims.by_ref().take(it).collect()))
    }
}

/// Most of a personal world is about one subject. This sorts its claims by predicate, and gives the
/// lengths of chunks that part no rivals.
fn cut_between_keys(claims: &mut [RecordedClaim], context: &Context) -> Vec<usize> {
    let order = |a: &RecordedClaim, b: &RecordedClaim| {
        let [a, b] =
            [a, b].map(|it| (canonical(context.merges, &it.claim.subject), &it.claim.predicate));
        a.cmp(&b)
    };
    claims.sort_by(order);
    let (mut lengths, mut length, mut last_rivals) = (Vec::new(), 0, BTreeMap::new());
    // The last subject and predicate that may still be a rival of one in the chunk.
    let mut reach = None;
    for run in claims.chunk_by(|a, b| order(a, b).is_eq()) {
        let (subject, predicate) =
            (canonical(context.merges, &run[0].claim.subject), &run[0].claim.predicate);
        if length >= CLAIMS_A_CHUNK && reach < Some((subject, Some(predicate.clone()))) {
            lengths.push(std::mem::take(&mut length));
        }
        let last_rival = || context.ontology.rival_group(predicate).pop_last();
        let last_rival = last_rivals.entry(predicate).or_insert_with(last_rival).clone();
        reach = reach.max(Some((subject, last_rival)));
        length += run.len();
    }
    lengths.push(length);
    lengths
}

impl View<'_> {
    /// Derives the claims that `feed` pushes, and gives each chunk's beliefs to `sink`.
    pub fn derive(
        &self,
        merges: &Merges,
        feed: impl FnOnce(&mut Pipeline) -> Result<()>,
        sink: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        let (pack, context) = (self.setup.pack()?, self.setup.context(merges, self.deadline));
        let work = |claims: Vec<RecordedClaim>| Ok(pack.beliefs(&claims, &context)?);
        side_by_side(|start| self.in_chunks(merges, feed, start), work, sink)
    }

    /// Hands each chunk that `feed` pushes to `start`, but for the last, which may be empty.
    pub(super) fn in_chunks(
        &self,
        merges: &Merges,
        feed: impl FnOnce(&mut Pipeline) -> Result<()>,
        start: &mut dyn FnMut(Vec<RecordedClaim>) -> Result<()>,
    ) -> Result<Vec<RecordedClaim>> {
        let context = self.setup.context(merges, self.deadline);
        let keyed_by = self.setup.pack()?.is_key_local().then_some(&context);
        let start = &mut |claims| start(self.with_lent(merges, claims)?);
        let mut pipeline = Pipeline { chunk: Vec::new(), start, keyed_by };
        feed(&mut pipeline)?;
        pipeline.boundary()?;
        self.with_lent(merges, pipeline.chunk)
    }

    /// The same for all claims.
    pub(super) fn all_in_chunks(
        &self,
        merges: &Merges,
        start: &mut dyn FnMut(Vec<RecordedClaim>) -> Result<()>,
    ) -> Result<Vec<RecordedClaim>> {
        self.in_chunks(merges, |pipeline| self.feed_all(merges, |_| true, pipeline), start)
    }

    /// Pushes every reading under a predicate that `wanted` accepts, in the order of merged subjects.
    pub fn feed_all(
        &self,
        merges: &Merges,
        wanted: impl Fn(&Name) -> bool,
        pipeline: &mut Pipeline,
    ) -> Result<()> {
        self.feed_wanted(merges, &wanted, pipeline)
    }

    fn feed_wanted(
        &self,
        merges: &Merges,
        wanted: &dyn Fn(&Name) -> bool,
        pipeline: &mut Pipeline,
    ) -> Result<()> {
        // The name that stands for others is the smallest, so their claims are fetched ahead.
        let mut classes = aliases(merges).into_iter().peekable();
        let mut push_aliases_up_to = |subject: Option<&Name>, pipeline: &mut Pipeline| {
            while let Some((_, names)) =
                classes.next_if(|&(canonical, _)| subject.is_none_or(|it| canonical <= it))
            {
                pipeline.boundary()?;
                for name in names {
                    let push = |claim: RecordedClaim| {
                        if wanted(&claim.claim.predicate) { pipeline.push(claim) } else { Ok(()) }
                    };
                    self.for_each_reading(ClaimFilter::Subject(name), push)?;
                }
            }
            Result::<()>::Ok(())
        };
        let (mut subject, mut is_alias) = (None, false);
        self.for_each_reading(ClaimFilter::All, |claim| {
            if subject.as_ref() != Some(&claim.claim.subject) {
                pipeline.boundary()?;
                let subject = subject.insert(claim.claim.subject.clone());
                is_alias = merges.contains_key(subject);
                push_aliases_up_to(Some(subject), pipeline)?;
            }
            if !is_alias && wanted(&claim.claim.predicate) { pipeline.push(claim) } else { Ok(()) }
        })?;
        push_aliases_up_to(None, pipeline)
    }
}

/// For each name that stands for others, those others.
pub fn aliases(merges: &Merges) -> BTreeMap<&Name, Vec<&Name>> {
    let mut aliases = BTreeMap::<_, Vec<_>>::new();
    for (name, canonical) in merges {
        aliases.entry(canonical).or_default().push(name);
    }
    aliases
}

pub fn canonical<'a>(merges: &'a Merges, name: &'a Name) -> &'a Name {
    merges.get(name).unwrap_or(name)
}
