//! Running the belief rules over a view's claims, in independent chunks side by side.
//!
//! The stock rules never look beyond a *key*: one merged subject and one group of rival predicates.
//! So any set of whole keys can be derived alone, which keeps the work in cache, bounds memory, and
//! lets this thread read and write SQLite while the pool derives.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use lifeworld_core::{Beliefs, Name, RecordedClaim};
use lifeworld_rules::{Context, Merges, Pack};
use lifeworld_storage::ClaimFilter;

use crate::view::View;
use crate::{Error, ErrorKind, Result};

/// A chunk is closed at the first boundary between subjects after this many claims.
const CLAIMS_A_CHUNK: usize = 4096;

/// Whole keys, and what to judge them by.
pub(crate) struct Chunk<'a> {
    pub claims: &'a [RecordedClaim],
    pub pack: &'a Pack,
    pub context: &'a Context<'a>,
}

/// Takes claims a key or more at a time.
pub(crate) struct Pipeline<'a> {
    chunk: Vec<RecordedClaim>,
    start: &'a mut dyn FnMut(Vec<RecordedClaim>) -> Result<()>,
    is_key_local: bool,
}

impl Pipeline<'_> {
    pub fn push(&mut self, claim: RecordedClaim) -> Result<()> {
        self.chunk.push(claim);
        Ok(())
    }

    /// Says that every key begun so far is whole.
    pub fn boundary(&mut self) -> Result<()> {
        if self.is_key_local && self.chunk.len() >= CLAIMS_A_CHUNK {
            let next = Vec::with_capacity(CLAIMS_A_CHUNK * 9 / 8);
            (self.start)(std::mem::replace(&mut self.chunk, next))?;
        }
        Ok(())
    }
}

/// A caller that is itself one of the pool's threads must work while it waits, or none might.
fn wait<T>(receiver: Receiver<Result<T>>) -> Result<T> {
    let received = loop {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(TryRecvError::Empty) => break receiver.recv().ok(),
            received => break received.ok(),
        }
    };
    received.ok_or_else(|| Error::new(ErrorKind::Rules, "a derivation stopped unexpectedly"))?
}

impl View<'_> {
    /// Derives the claims that `feed` pushes, and gives each chunk's beliefs to `sink`.
    pub(super) fn derive(
        &self,
        merges: &Merges,
        feed: impl FnOnce(&mut Pipeline) -> Result<()>,
        sink: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        self.in_chunks(merges, feed, |it| Ok(it.pack.beliefs(it.claims, it.context)?), sink)
    }

    /// Runs `work` on the pool for each chunk that `feed` pushes, and `sink` here on the results,
    /// in the same order. There is always a last chunk, even if it is empty.
    pub fn in_chunks<T: Send>(
        &self,
        merges: &Merges,
        feed: impl FnOnce(&mut Pipeline) -> Result<()>,
        work: impl Fn(Chunk) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let pack = self.setup.pack()?;
        let context =
            &Context { ontology: &self.setup.ontology, merges, vetoed: &self.setup.vetoed };
        let work = &|claims: Vec<RecordedClaim>| work(Chunk { claims: &claims, pack, context });
        rayon::in_place_scope(|scope| {
            let mut running = VecDeque::new();
            let start = &mut |claims| {
                let (sender, receiver) = mpsc::channel();
                // Nobody listens only if an earlier chunk failed.
                scope.spawn(move |_| drop(sender.send(work(claims))));
                running.push_back(receiver);
                let is_full = running.len() > 2 * rayon::current_num_threads();
                running.pop_front_if(|_| is_full).map_or(Ok(()), |oldest| sink(wait(oldest)?))
            };
            let mut pipeline =
                Pipeline { chunk: Vec::new(), start, is_key_local: pack.is_key_local() };
            feed(&mut pipeline)?;
            // Here, not on the pool: for a small write, the last chunk is the only one.
            let last = work(pipeline.chunk)?;
            running.into_iter().try_for_each(|receiver| sink(wait(receiver)?))?;
            sink(last)
        })
    }

    /// Pushes every claim under a predicate that `wanted` accepts, in the order of merged subjects.
    pub fn feed_all(
        &self,
        merges: &Merges,
        wanted: impl Fn(&Name) -> bool,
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
                    self.for_each_claim(ClaimFilter::Subject(name), push)?;
                }
            }
            Result::<()>::Ok(())
        };
        let (mut subject, mut is_alias) = (None, false);
        self.for_each_claim(ClaimFilter::All, |claim| {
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
pub(super) fn aliases(merges: &Merges) -> BTreeMap<&Name, Vec<&Name>> {
    let mut aliases = BTreeMap::<_, Vec<_>>::new();
    for (name, canonical) in merges {
        aliases.entry(canonical).or_default().push(name);
    }
    aliases
}

pub(crate) fn canonical<'a>(merges: &'a Merges, name: &'a Name) -> &'a Name {
    merges.get(name).unwrap_or(name)
}
