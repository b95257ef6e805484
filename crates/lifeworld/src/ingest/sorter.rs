//! Putting any number of claims in the ledger's order, in bounded memory.
//!
//! In that order each page of the ledger is written once. Stored a batch at a time instead, every
//! batch would touch every page, and the cost would grow with the square of the input.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use lifeworld_core::{Claim, ClaimId, Name};
use lifeworld_kernel::order::in_ledger_order;
use rayon::prelude::*;

use crate::Result;
use crate::scratch::{Block, Decoder, Encoder, Scratch, damaged};

/// So many claims are sorted in memory, as one run.
const CLAIMS_A_RUN: usize = if cfg!(test) { 3000 } else { 1 << 20 };
/// A merge holds one block of each run.
const CLAIMS_A_BLOCK: usize = if cfg!(test) { 70 } else { 1 << 12 };
const CLAIMS_A_BATCH: usize = 16 * CLAIMS_A_BLOCK;

#[derive(Default)]
pub(crate) struct Sorter {
    /// As they came, so that none is moved again.
    waiting: Vec<Vec<Claim>>,
    scratch: Scratch,
    runs: Vec<Vec<Block>>,
    count: usize,
    /// How many of those are in the runs.
    written: usize,
}

impl Sorter {
    pub fn extend(&mut self, claims: Vec<Claim>) -> Result<()> {
        self.count += claims.len();
        self.waiting.push(claims);
        if self.count - self.written >= CLAIMS_A_RUN { self.write_run() } else { Ok(()) }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    fn write_run(&mut self) -> Result<()> {
        let encode = |claims: &[(ClaimId, &Claim)]| {
            let mut bytes = Vec::new();
            claims.iter().for_each(|(_, claim)| Encoder(&mut bytes).claim(claim));
            bytes
        };
        let sorted = in_ledger_order(&Vec::from_iter(self.waiting.iter().flatten()));
        let blocks: Vec<_> = sorted.par_chunks(CLAIMS_A_BLOCK).map(encode).collect();
        self.runs.push(blocks.iter().map(|it| self.scratch.write(it)).collect::<Result<_>>()?);
        self.waiting.clear();
        self.written = self.count;
        Ok(())
    }

    /// Hands over batches that follow each other in the order of subject and predicate, each with
    /// how many claims came before it. Within one, the order is any.
    pub fn finish(mut self, mut take: impl FnMut(&[&Claim], usize) -> Result<()>) -> Result<()> {
        if self.runs.is_empty() {
            return take(&Vec::from_iter(self.waiting.iter().flatten()), 0);
        }
        self.write_run()?;

        let mut runs = Vec::new();
        let mut heads = BinaryHeap::new();
        for blocks in &self.runs {
            let mut run = Run { scratch: &self.scratch, blocks, claims: Vec::new() };
            heads.extend(run.next_key()?.map(|key| Reverse((key, runs.len()))));
            runs.push(run);
        }
        let (mut batch, mut done) = (Vec::new(), 0);
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((key, run)) = &mut *head;
            batch.extend(runs[*run].claims.pop());
            match runs[*run].next_key()? {
                Some(next) => *key = next,
                None => drop(PeekMut::pop(head)),
            }
            if batch.len() == CLAIMS_A_BATCH {
                take(&Vec::from_iter(&batch), done)?;
                done += batch.drain(..).len();
            }
        }
        take(&Vec::from_iter(&batch), done)
    }
}

struct Run<'a> {
    scratch: &'a Scratch,
    /// Those not yet read.
    blocks: &'a [Block],
    /// What is left of the last block read, backwards.
    claims: Vec<Claim>,
}

impl Run<'_> {
    fn next_key(&mut self) -> Result<Option<(Name, Name)>> {
        if self.claims.is_empty()
            && let Some(block) = self.blocks.split_off_first()
        {
            let bytes = self.scratch.read(*block)?;
            let mut decoder = Decoder::new(&bytes);
            while !decoder.is_done() {
                self.claims.push(decoder.claim().ok_or_else(damaged)?);
            }
            self.claims.reverse();
        }
        Ok(self.claims.last().map(|claim| (claim.subject.clone(), claim.predicate.clone())))
    }
}

#[cfg(test)]
mod tests {
    use lifeworld_core::ClaimDraft;

    use super::*;

    /// Subjects of every length around the end of a [`Start`], some a prefix of others.
    fn claims(count: usize) -> Vec<Claim> {
        let claim = |n: usize| {
            let subject = format!("{}{}", "s".repeat(n * 7 % 37), n * 31 % 13);
            let names = [subject, "p".repeat(1 + n % 5), n.to_string()];
            let [subject, predicate, object] = names.map(Name::trusted);
            ClaimDraft::new(subject, predicate, object).resolve().unwrap()
        };
        (0..count).map(claim).collect()
    }

    fn key(claim: &Claim) -> (Name, Name, ClaimId) {
        (claim.subject.clone(), claim.predicate.clone(), claim.id())
    }

    #[test]
    fn runs_merge_into_the_order_of_the_ledger() {
        let mut all = claims(3 * CLAIMS_A_RUN + 17);
        let (mut sorter, mut merged) = (Sorter::default(), Vec::new());
        all.chunks(1000).for_each(|some| sorter.extend(some.to_vec()).unwrap());
        assert_eq!(sorter.runs.len(), 3);
        let keep = |batch: &[&Claim], _| {
            merged.extend(batch.iter().map(|&it| it.clone()));
            Ok(())
        };
        sorter.finish(keep).unwrap();
        assert!(merged.iter().is_sorted_by_key(|it| (&it.subject, &it.predicate)));

        all.sort_by_cached_key(key);
        assert!(in_ledger_order(&Vec::from_iter(&merged)).iter().map(|it| it.1).eq(&all));
    }
}
