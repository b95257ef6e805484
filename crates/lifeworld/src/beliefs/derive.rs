//! Running the belief rules over a view's claims, in independent chunks side by side.
//!
//! The stock rules never look beyond a *key*: one merged subject and one group of rival predicates.
//! So any set of whole keys can be derived alone, which keeps the work in cache, bounds memory, and
//! lets this thread read and write SQLite while the pool derives.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use lifeworld_core::{Beliefs, Name, RecordedClaim};
use lifeworld_rules::{Context, Merges, RulesError};
use lifeworld_storage::ClaimFilter;

use crate::view::View;
use crate::{Error, ErrorKind, Result};

/// A chunk is closed at the first boundary between subjects after this many claims.
const CLAIMS_A_CHUNK: usize = 4096;

type Derived = Result<Beliefs, RulesError>;

/// Takes claims a key or more at a time, and hands over their beliefs in the same order.
pub(super) struct Pipeline<'a> {
    chunk: Vec<RecordedClaim>,
    running: VecDeque<Receiver<Derived>>,
    start: &'a dyn Fn(Vec<RecordedClaim>) -> Receiver<Derived>,
    sink: &'a mut dyn FnMut(Beliefs) -> Result<()>,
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
            self.running.push_back((self.start)(std::mem::take(&mut self.chunk)));
            self.drain_to(2 * rayon::current_num_threads())?;
        }
        Ok(())
    }

    fn drain_to(&mut self, limit: usize) -> Result<()> {
        while self.running.len() > limit {
            let derived = self.running.pop_front().and_then(wait);
            (self.sink)(derived.ok_or_else(|| {
                Error::new(ErrorKind::Rules, "a derivation stopped unexpectedly")
            })??)?;
        }
        Ok(())
    }
}

/// A caller that is itself one of the pool's threads must work while it waits, or none might.
fn wait(receiver: Receiver<Derived>) -> Option<Derived> {
    loop {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(TryRecvError::Empty) => return receiver.recv().ok(),
            received => return received.ok(),
        }
    }
}

impl View<'_> {
    /// Derives the claims that `feed` pushes, and gives each chunk's beliefs to `sink`.
    pub(super) fn derive(
        &self,
        merges: &Merges,
        feed: impl FnOnce(&mut Pipeline) -> Result<()>,
        mut sink: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        let pack = self.setup.pack()?;
        let context =
            &Context { ontology: &self.setup.ontology, merges, vetoed: &self.setup.vetoed };
        rayon::in_place_scope(|scope| {
            let start = &|chunk: Vec<RecordedClaim>| {
                let (sender, receiver) = mpsc::channel();
                // Nobody listens only if an earlier chunk failed.
                scope.spawn(move |_| drop(sender.send(pack.beliefs(&chunk, context))));
                receiver
            };
            let (chunk, running, is_key_local) = (Vec::new(), VecDeque::new(), pack.is_key_local());
            let mut pipeline = Pipeline { chunk, running, start, sink: &mut sink, is_key_local };
            feed(&mut pipeline)?;
            // Here, not on the pool: for a small write, the last chunk is the only one.
            let last = pack.beliefs(&pipeline.chunk, context)?;
            pipeline.drain_to(0)?;
            (pipeline.sink)(last)
        })
    }

    /// Pushes every claim under a predicate that `wanted` accepts, in the order of merged subjects.
    pub(super) fn feed_all(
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
