//! Keeps an `eqrel` closed, with a union-find that adds each implied pair once.

use rustc_hash::FxHashMap;

use super::evaluation::Evaluation;
use super::target::Target;
use crate::engine::guard::Flow;
use crate::engine::store::Frame;
use crate::program::RelationId;
use crate::value::Word;

pub(super) struct Classes {
    pub relation: RelationId,
    /// The rows of the relation that are accounted for.
    closed: usize,
    class_of: FxHashMap<Word, usize>,
    members: Vec<Vec<Word>>,
}

impl Classes {
    pub fn new(relation: RelationId) -> Self {
        Self { relation, closed: 0, class_of: FxHashMap::default(), members: Vec::new() }
    }

    /// Puts `a` and `b` in one class, and reports every pair that this implies.
    fn unite(&mut self, a: Word, b: Word, imply: &mut impl FnMut(Word, Word) -> Flow) -> Flow {
        let mut classes = [0; 2];
        for (class, value) in classes.iter_mut().zip([a, b]) {
            *class = *self.class_of.entry(value).or_insert(self.members.len());
            if *class == self.members.len() {
                self.members.push(vec![value]);
                imply(value, value)?;
            }
        }
        classes.sort_unstable_by_key(|&class| self.members[class].len());
        let [smaller, larger] = classes;
        if smaller != larger {
            let moved = std::mem::take(&mut self.members[smaller]);
            for &a in &moved {
                self.class_of.insert(a, larger);
                self.members[larger].iter().try_for_each(|&b| imply(a, b).and(imply(b, a)))?;
            }
            self.members[larger].extend(moved);
        }
        Ok(())
    }
}

impl Evaluation<'_> {
    /// Adds the pairs that the relation's new rows imply.
    pub fn close(&mut self, classes: &mut Classes, targets: &mut [Target]) -> Flow {
        let Self { guard, tuning, .. } = *self;
        let target = &mut targets[Target::place(targets, classes.relation)];
        let (stored, sieve) = (&mut self.catalog[classes.relation], &mut self.worker.sieve);
        target.prepare(stored, false, 0, sieve, guard, tuning)?;
        let table = &mut stored.table;
        let mut flush = |pairs: &mut Frame| {
            target.harvest.keep(pairs, &[0, 1], target.seen.as_ref(), sieve, guard)?;
            pairs.len = 0;
            pairs.columns.iter_mut().for_each(Vec::clear);
            guard.check()
        };
        let mut pairs = Frame { len: 0, columns: vec![Vec::new(); 2] };
        let mut imply = |a, b| {
            pairs.columns[0].push(a);
            pairs.columns[1].push(b);
            pairs.len += 1;
            if pairs.len < tuning.batch { Ok(()) } else { flush(&mut pairs) }
        };
        let outcome =
            table.pieces(classes.closed..table.len()).try_for_each(|(chunk, mut rows)| {
                let value = |column: usize, row| chunk.columns()[column].get(row);
                rows.try_for_each(|row| classes.unite(value(0, row), value(1, row), &mut imply))
            });
        let outcome = outcome.and_then(|()| flush(&mut pairs));
        target.harvest.store(table);
        target.harvest.produced = 0;
        classes.closed = table.len();
        outcome
    }
}
