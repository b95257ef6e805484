//! Which input rows account for an output row, or for the lack of one.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::naive::overlap;
use super::{Kind, Operator, Origin, ends};
use crate::program::RelationId;
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// Why-not shows a few rows, and each costs a pass over the second input.
const MOST_OBSTACLES: usize = 16;

/// A row of an operator's first input, and the rows of its second that cut into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub row: Vec<Word>,
    pub blockers: Vec<Vec<Word>>,
}

impl Operator {
    /// The input rows that account for `output`, in value order, those of the first input first.
    /// There are none for a row that the operator does not give.
    pub fn witnesses(
        &self,
        inputs: &[&Rows],
        output: &[Word],
        symbols: &Symbols,
    ) -> Vec<(RelationId, Vec<Word>)> {
        let (rows, others) = ends(inputs);
        let known: Vec<_> = output.iter().copied().map(Some).collect();
        let candidates = self.candidates(rows, &known, symbols);
        let (mut own, mut theirs) = (Vec::new(), Vec::new());
        if let Some((row, made)) = self.derivation(&candidates, inputs, output, symbols) {
            let peers = || {
                self.sorted(
                    others.iter().filter(|other| self.counts_for(row, other, symbols)),
                    1,
                    symbols,
                )
            };
            let during =
                |peer: &&[Word]| overlap(self.other_interval(peer), self.interval_of(&made));
            match self.kind {
                Kind::Enumerate => own.push(row),
                Kind::Fold => own = peers(),
                Kind::Sweep | Kind::Coalesce => own.extend(peers().into_iter().filter(during)),
                Kind::Connect => own = self.path(&peers(), made[0], made[1]),
                Kind::Intersect => theirs.extend(peers().into_iter().filter(during)),
                Kind::Overlap => {
                    theirs.extend(peers().into_iter().filter(|peer| **peer == made[2..]))
                }
                Kind::Next => theirs
                    .extend(peers().into_iter().filter(|peer| peer[self.axis[0].other] == made[0])),
                // What cut the row off at either end.
                Kind::Subtract => theirs.extend(peers().into_iter().filter(|peer| {
                    let (cut, kept) = (self.other_interval(peer), self.interval_of(&made));
                    overlap(cut, self.own_interval(row)) && (cut[1] == kept[0] || cut[0] == kept[1])
                })),
            }
            if self.inputs.len() == 2 {
                own.push(row);
            }
        }
        let last = self.inputs[self.inputs.len() - 1];
        let own = own.into_iter().map(|row| (self.inputs[0], row.to_vec()));
        own.chain(theirs.into_iter().map(|row| (last, row.to_vec()))).collect()
    }

    /// For why-not, given the known columns of a missing output: the first few rows of the first
    /// input that could have given it, each with the rows of the second that stood in its way.
    pub fn obstacles(
        &self,
        inputs: &[&Rows],
        output: &[Option<Word>],
        symbols: &Symbols,
    ) -> Vec<Obstacle> {
        let (rows, others) = ends(inputs);
        let obstacle = |row: &[Word]| {
            let blockers = others.iter().filter(|other| {
                self.kind == Kind::Subtract
                    && self.counts_for(row, other, symbols)
                    && overlap(self.own_interval(row), self.other_interval(other))
            });
            let blockers =
                self.sorted(blockers, 1, symbols).into_iter().map(<[Word]>::to_vec).collect();
            Obstacle { row: row.to_vec(), blockers }
        };
        self.candidates(rows, output, symbols)
            .into_iter()
            .take(MOST_OBSTACLES)
            .map(obstacle)
            .collect()
    }

    /// What the known columns of an output say about the row of the first input behind it.
    pub fn needs(&self, output: &[Option<Word>]) -> Vec<Option<Word>> {
        let mut row = vec![None; self.types[0].len()];
        for (origin, word) in self.output.iter().zip(output) {
            if let Origin::Carried(column) = *origin {
                row[column] = *word;
            }
        }
        row
    }

    /// The rows that agree with every known column that the output carries over.
    fn candidates<'a>(
        &self,
        rows: &'a Rows,
        output: &[Option<Word>],
        symbols: &Symbols,
    ) -> Vec<&'a [Word]> {
        let agrees = |row: &&[Word]| {
            self.output.iter().zip(output).all(|column| match column {
                (&Origin::Carried(column), &Some(word)) => row[column] == word,
                _ => true,
            })
        };
        self.sorted(rows.iter().filter(agrees), 0, symbols)
    }

    /// The first candidate that gives `output`, and the values that the operator made for it.
    fn derivation<'a>(
        &self,
        candidates: &[&'a [Word]],
        inputs: &[&Rows],
        output: &[Word],
        symbols: &Symbols,
    ) -> Option<(&'a [Word], Vec<Word>)> {
        // The kernel is run again with an output that hides nothing: all that it makes, and then
        // the group or the row that it came from.
        let (rows, others) = ends(inputs);
        let whole_row = self.inputs.len() == 2;
        let identity: Vec<usize> = if whole_row {
            (0..rows.arity()).collect()
        } else {
            self.by.iter().map(|pair| pair.own).collect()
        };
        let made = self.made_count();
        let origins = (0..made)
            .map(Origin::Made)
            .chain(identity.iter().map(|&column| Origin::Carried(column)));
        let verbose = Operator { output: origins.collect(), ..self.clone() };
        let narrowed = Rows::from_words(rows.arity(), candidates.concat());
        // Only a number, or being the least, depends on rows that are no candidates.
        let needs_all = self.kind == Kind::Enumerate || !self.least.is_empty();
        let first = if needs_all { rows } else { &narrowed };
        let results =
            verbose.apply(&if whole_row { vec![first, others] } else { vec![first] }, symbols);

        let mut matches: FxHashMap<&[Word], &[Word]> = FxHashMap::default();
        for result in results.iter() {
            let (values, source) = result.split_at(made);
            let agrees = |(origin, &word): (&Origin, &Word)| !matches!(*origin, Origin::Made(i) if values[i] != word);
            if self.output.iter().zip(output).all(agrees) {
                matches.entry(source).or_insert(values);
            }
        }
        candidates.iter().find_map(|&row| {
            let source: Vec<Word> = identity.iter().map(|&column| row[column]).collect();
            matches.get(&source[..]).map(|values| (row, values.to_vec()))
        })
    }

    fn made_count(&self) -> usize {
        match self.kind {
            Kind::Enumerate => 1,
            Kind::Overlap => self.axis.len() + self.types[1].len(),
            _ => self.axis.len() + self.folds.len(),
        }
    }

    /// A shortest chain of edges from `member` to `least`, or one edge if they are the same.
    fn path<'a>(&self, edges: &[&'a [Word]], member: Word, least: Word) -> Vec<&'a [Word]> {
        let mut neighbours: FxHashMap<Word, Vec<(Word, &[Word])>> = FxHashMap::default();
        for &edge in edges {
            let (a, b) = (edge[self.axis[0].own], edge[self.axis[1].own]);
            neighbours.entry(a).or_default().push((b, edge));
            neighbours.entry(b).or_default().push((a, edge));
        }
        let around = |node: Word| neighbours.get(&node).into_iter().flatten().copied();
        if member == least {
            return around(member).take(1).map(|(_, edge)| edge).collect();
        }
        let (mut queue, mut seen) = (VecDeque::from([least]), FxHashSet::from_iter([least]));
        let mut towards_least = FxHashMap::default();
        while let Some(node) = queue.pop_front() {
            for (next, edge) in around(node).filter(|&(next, _)| seen.insert(next)) {
                towards_least.insert(next, (node, edge));
                queue.push_back(next);
            }
        }
        let steps =
            std::iter::successors(towards_least.get(&member), |(node, _)| towards_least.get(node));
        steps.map(|&(_, edge)| edge).collect()
    }

    /// Rows of the first input (0) or the last (1), in an order that ignores the symbols' ids.
    fn sorted<'a>(
        &self,
        rows: impl Iterator<Item = &'a [Word]>,
        input: usize,
        symbols: &Symbols,
    ) -> Vec<&'a [Word]> {
        let types = &self.types[input.min(self.types.len() - 1)];
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| {
            let mut columns =
                types.iter().zip(a.iter().zip(*b)).map(|(ty, (&a, &b))| ty.compare(a, b, symbols));
            columns.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        rows
    }
}
