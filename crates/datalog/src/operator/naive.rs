//! What each operator means, written to be read rather than to be fast.

use std::cmp::Ordering;

use super::{Kind, Operator, Pair, ends};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

type Row<'a> = &'a [Word];

impl Operator {
    /// The same rows as [`Self::apply`], straight from the definition.
    pub fn naive(&self, inputs: &[&Rows], symbols: &Symbols) -> Rows {
        let mut out = Vec::new();
        for row in inputs[0].iter() {
            for made in self.made_from(row, inputs, symbols) {
                self.emit(&mut out, row, &made);
            }
        }
        Rows::from_words(self.output.len(), out)
    }

    /// The values that the operator makes for one row of its first input, or for that row's group.
    fn made_from(&self, row: Row<'_>, inputs: &[&Rows], symbols: &Symbols) -> Vec<Vec<Word>> {
        let (rows, others) = ends(inputs);
        let peers: Vec<Row<'_>> =
            others.iter().filter(|other| self.counts_for(row, other, symbols)).collect();
        let at = |instant: u64| {
            peers.iter().copied().filter(move |peer| contains(self.other_interval(peer), instant))
        };
        let cuts = || peers.iter().map(|peer| self.other_interval(peer));
        match self.kind {
            Kind::Fold => vec![self.fold_all(peers.iter().copied())],
            Kind::Sweep => self
                .segments(cuts(), |instant| at(instant).next().map(|_| self.fold_all(at(instant)))),
            Kind::Coalesce => {
                let mut runs =
                    self.segments(cuts(), |instant| at(instant).next().map(|_| Vec::new()));
                for run in &mut runs {
                    let whole = self.interval_of(run);
                    run.extend(self.fold_all(
                        peers.iter().copied().filter(|p| overlap(self.other_interval(p), whole)),
                    ));
                }
                runs
            }
            Kind::Subtract if !self.least.is_empty() => {
                let is_mate = |mate: &Row<'_>| {
                    self.by.iter().chain(&self.unlike).all(|pair| mate[pair.own] == row[pair.own])
                };
                let is_clear = |mate: Row<'_>, instant| {
                    let beats = |other| {
                        self.counts_for(mate, other, symbols)
                            && contains(self.other_interval(other), instant)
                    };
                    contains(self.own_interval(mate), instant) && !others.iter().any(beats)
                };
                let cuts = (rows.iter().map(|mate| self.own_interval(mate)))
                    .chain(others.iter().map(|other| self.other_interval(other)));
                self.segments(cuts, |instant| {
                    let clear = rows.iter().filter(is_mate).filter(|it| is_clear(it, instant));
                    let least = clear.min_by(|a, b| compare(&self.least, a, b, symbols));
                    (least == Some(row)).then(Vec::new)
                })
            }
            Kind::Intersect | Kind::Subtract => {
                let own = self.own_interval(row);
                let kept = |instant| at(instant).next().is_some() == (self.kind == Kind::Intersect);
                self.segments(cuts().chain([own]), |instant| {
                    (contains(own, instant) && kept(instant)).then(Vec::new)
                })
            }
            Kind::Overlap => {
                let own = self.own_interval(row);
                let pair = |peer: &Row<'_>| {
                    let other = self.other_interval(peer);
                    let both = [own[0].max(other[0]), own[1].min(other[1])];
                    overlap(own, other)
                        .then(|| [&both.map(|end| self.axis_word(end))[..], peer].concat())
                };
                peers.iter().filter_map(pair).collect()
            }
            Kind::Next => {
                let Pair { own, other, ty } = self.axis[0];
                let later = peers
                    .iter()
                    .map(|peer| peer[other])
                    .filter(|&v| ty.sort_key(v) > ty.sort_key(row[own]));
                later
                    .min_by_key(|&value| ty.sort_key(value))
                    .map(|value| vec![value])
                    .into_iter()
                    .collect()
            }
            Kind::Enumerate => {
                let mut smaller: Vec<Vec<Word>> = (rows.iter())
                    .filter(|other| compare(&self.by, row, other, symbols).is_gt())
                    .map(|other| self.by.iter().map(|pair| other[pair.own]).collect())
                    .collect();
                smaller.sort();
                smaller.dedup();
                vec![vec![smaller.len() as Word]]
            }
            Kind::Connect => {
                let (left, right) = (self.axis[0], self.axis[1]);
                let mut reached = vec![row[left.own]];
                while let Some(new) = (peers.iter())
                    .flat_map(|edge| {
                        [[edge[left.own], edge[right.own]], [edge[right.own], edge[left.own]]]
                    })
                    .find(|[from, to]| reached.contains(from) && !reached.contains(to))
                {
                    reached.push(new[1]);
                }
                reached.sort_by(|&a, &b| left.ty.compare(a, b, symbols));
                vec![vec![row[left.own], reached[0]], vec![row[right.own], reached[0]]]
            }
        }
    }

    /// Whether `other` is in the group of `row`, and passes `unlike` and the rank against it.
    pub(super) fn counts_for(&self, row: Row<'_>, other: Row<'_>, symbols: &Symbols) -> bool {
        self.by.iter().all(|pair| row[pair.own] == other[pair.other])
            && self.unlike.is_none_or(|pair| row[pair.own] != other[pair.other])
            && match compare(&self.rank.columns, row, other, symbols) {
                Ordering::Less => !self.rank.lower_wins,
                Ordering::Equal => !self.rank.strict,
                Ordering::Greater => self.rank.lower_wins,
            }
    }

    /// The maximal intervals, each followed by its values, over which `values` is one `Some`.
    /// It may change only at the ends of `intervals`.
    fn segments(
        &self,
        intervals: impl Iterator<Item = [u64; 2]>,
        values: impl Fn(u64) -> Option<Vec<Word>>,
    ) -> Vec<Vec<Word>> {
        let mut instants: Vec<u64> = intervals.flatten().collect();
        instants.sort_unstable();
        instants.dedup();
        let mut changes: Vec<_> =
            instants.into_iter().map(|instant| (instant, values(instant))).collect();
        changes.dedup_by(|later, earlier| later.1 == earlier.1);
        (changes.iter().zip(changes.iter().skip(1)))
            .filter_map(|((from, values), (to, _))| {
                Some(
                    [&[self.axis_word(*from), self.axis_word(*to)], &values.as_ref()?[..]].concat(),
                )
            })
            .collect()
    }

    fn fold_all<'a>(&self, rows: impl Iterator<Item = Row<'a>> + Clone) -> Vec<Word> {
        (self.folds.iter())
            .map(|fold| {
                let mut keys: Vec<u64> = rows.clone().map(|row| fold.key(row)).collect();
                keys.sort_unstable();
                fold.of_sorted(&keys)
            })
            .collect()
    }

    pub(super) fn own_interval(&self, row: Row<'_>) -> [u64; 2] {
        self.interval_of(&[row[self.axis[0].own], row[self.axis[1].own]])
    }

    pub(super) fn other_interval(&self, row: Row<'_>) -> [u64; 2] {
        self.interval_of(&[row[self.axis[0].other], row[self.axis[1].other]])
    }

    /// The sort keys of the first two words.
    pub(super) fn interval_of(&self, words: &[Word]) -> [u64; 2] {
        [words[0], words[1]].map(|word| self.axis[0].ty.sort_key(word))
    }
}

fn compare(columns: &[Pair], row: Row<'_>, other: Row<'_>, symbols: &Symbols) -> Ordering {
    let mut each =
        columns.iter().map(|pair| pair.ty.compare(row[pair.own], other[pair.other], symbols));
    each.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

fn contains([from, to]: [u64; 2], instant: u64) -> bool {
    from <= instant && instant < to
}

pub(super) fn overlap(a: [u64; 2], b: [u64; 2]) -> bool {
    a[0].max(b[0]) < a[1].min(b[1])
}
