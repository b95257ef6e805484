//! Matching a body against finished relations, one binding at a time.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{Explainer, Tuple};
use crate::engine::Database;
use crate::program::{Aggregate, Atom, Expr, Literal, RelationId, Rule, VariableId};
use crate::value::Word;

/// The rows that one explanation may look at: some seconds' worth.
pub(super) const BUDGET: usize = 50_000_000;

pub(super) type Bindings = Vec<Option<Word>>;

/// Values for a rule's variables, and the row that each positive atom matched.
#[derive(Clone, Default)]
pub(super) struct Match {
    pub bindings: Bindings,
    /// By position in the body. Empty for other premises.
    pub rows: Vec<Vec<Word>>,
}

/// Gets each match, and says whether to go on.
pub(super) type Found<'f> = &'f mut dyn FnMut(&Match) -> ControlFlow<()>;

pub(super) struct Search<'s, 'a> {
    pub explainer: &'s Explainer<'a>,
    pub body: &'s [Literal],
    /// The stratum whose subsumed tuples count as present.
    pub within: Option<usize>,
}

impl Explainer<'_> {
    /// The rows that fit `pattern`, in the order of their values, so that proofs are repeatable.
    pub(super) fn rows(
        &self,
        from: &Database,
        relation: RelationId,
        pattern: &[Option<Word>],
    ) -> Vec<Vec<Word>> {
        let found = from.lookup(relation, pattern);
        self.spend(found.len() + 1);
        let mut rows: Vec<Vec<Word>> = found.iter().map(<[Word]>::to_vec).collect();
        self.sort(relation, &mut rows);
        rows
    }

    pub(super) fn sort(&self, relation: RelationId, rows: &mut [Vec<Word>]) {
        let (columns, symbols) =
            (&self.program.relations[relation].columns, self.database.symbols());
        rows.sort_unstable_by(|a, b| {
            let differing = (0..columns.len()).find(|&at| a[at] != b[at]);
            differing.map_or(std::cmp::Ordering::Equal, |at| {
                columns[at].ty.compare(a[at], b[at], symbols)
            })
        });
    }

    pub(super) fn spend(&self, rows: usize) {
        self.budget.set(self.budget.get().saturating_sub(rows));
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.budget.get() == 0
    }

    pub(super) fn search<'s>(&'s self, body: &'s [Literal]) -> Search<'s, 's> {
        Search { explainer: self, body, within: None }
    }

    /// Over the body of `rule`, which may have used tuples that were subsumed since.
    pub(super) fn search_rule<'s>(&'s self, rule: &'s Rule) -> Search<'s, 's> {
        Search { within: Some(self.stratum_of[rule.head.relation]), ..self.search(&rule.body) }
    }

    /// Gives `found` each match of an aggregate's body for which its target has a value.
    pub(super) fn aggregated(
        &self,
        aggregate: &Aggregate,
        bindings: &Bindings,
        found: &mut dyn FnMut(&Match, Word),
    ) {
        let _ = self.search(&aggregate.body).all(bindings, &mut |one| {
            let value = |target: &Expr| target.value(&one.bindings, self.database.symbols());
            if let Some(value) = aggregate.target.as_ref().map_or(Some(0), value) {
                found(one, value);
            }
            Continue(())
        });
    }

    pub(super) fn aggregate_value(
        &self,
        aggregate: &Aggregate,
        bindings: &Bindings,
    ) -> Option<Word> {
        let mut values = Vec::new();
        self.aggregated(aggregate, bindings, &mut |_, value| values.push(value));
        aggregate.function.fold(aggregate.ty, &mut values, self.database.symbols())
    }
}

impl Search<'_, '_> {
    pub fn all(&self, start: &Bindings, found: Found<'_>) -> ControlFlow<()> {
        self.some(&(0..self.body.len()).collect::<Vec<_>>(), start, found)
    }

    /// Matches only the premises at `positions`, which must be able to bind their variables.
    pub fn some(&self, positions: &[usize], start: &Bindings, found: Found<'_>) -> ControlFlow<()> {
        let mut so_far = Match { bindings: start.clone(), rows: vec![Vec::new(); self.body.len()] };
        self.extend(positions, &mut so_far, found)
    }

    pub fn first(&self, positions: &[usize], start: &Bindings) -> Option<Match> {
        let mut first = None;
        let _ = self.some(positions, start, &mut |one| {
            first = Some(one.clone());
            Break(())
        });
        first
    }

    fn extend(&self, waiting: &[usize], so_far: &mut Match, found: Found<'_>) -> ControlFlow<()> {
        if self.explainer.is_exhausted() {
            return Break(());
        }
        let is_ready = |at: &&usize| self.body[**at].is_ready(|v| so_far.bindings[v].is_some());
        let cost = |at: &usize| self.cost(&self.body[*at], &so_far.bindings);
        let Some(&next) =
            waiting.iter().filter(is_ready).min_by(|a, b| cost(a).total_cmp(&cost(b)))
        else {
            return found(so_far);
        };
        let rest: Vec<usize> = waiting.iter().copied().filter(|&at| at != next).collect();
        let before = so_far.bindings.clone();
        self.step(&self.body[next], &before, &mut |bindings, row| {
            (so_far.bindings, so_far.rows[next]) = (bindings, row);
            self.extend(&rest, so_far, found)
        })
    }

    /// Roughly the logarithm of the number of ways in which `literal` can hold.
    fn cost(&self, literal: &Literal, bindings: &Bindings) -> f64 {
        match literal {
            Literal::Comparison(_) => -2.0,
            Literal::Negative(_) => -1.0,
            Literal::Range(_) | Literal::Aggregate(_) => 5.0,
            Literal::Positive(atom) => {
                let known = atom.args.iter().filter(|term| term.value(bindings).is_some()).count();
                let size = (self.explainer.database.len(atom.relation) as f64).ln_1p();
                if known == atom.args.len() { 0.0 } else { size / (1 + known) as f64 }
            }
        }
    }

    /// Gives `each` every way in which `literal` extends `bindings`, with the row if it is an atom.
    fn step(
        &self,
        literal: &Literal,
        bindings: &Bindings,
        each: &mut dyn FnMut(Bindings, Vec<Word>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (explainer, symbols) = (self.explainer, self.explainer.database.symbols());
        let value = |expr: &Expr| expr.value(bindings, symbols);
        let mut assign = |variable: VariableId, word: Option<Word>| {
            if word.is_none() || bindings[variable].is_some_and(|own| Some(own) != word) {
                return Continue(());
            }
            let mut extended = bindings.clone();
            extended[variable] = word;
            each(extended, Vec::new())
        };
        let holds = match literal {
            Literal::Positive(atom) => {
                return self.candidates(atom, bindings).into_iter().try_for_each(|row| {
                    atom.matched(&row, bindings)
                        .map_or(Continue(()), |extended| each(extended, row))
                });
            }
            Literal::Negative(atom) => {
                explainer.database.lookup(atom.relation, &atom.pattern(bindings)).is_empty()
            }
            Literal::Comparison(one) => {
                match (&one.left, value(&one.left), &one.right, value(&one.right)) {
                    (_, Some(a), _, Some(b)) => one.comparator.holds(one.ty, a, b, symbols),
                    (Expr::Variable(lone), None, _, word)
                    | (_, word, Expr::Variable(lone), None) => {
                        return assign(*lone, word);
                    }
                    _ => false,
                }
            }
            Literal::Range(range) => {
                let values =
                    range.values(bindings, symbols).take_while(|_| !explainer.is_exhausted());
                return values
                    .inspect(|_| explainer.spend(1))
                    .try_for_each(|word| assign(range.result, Some(word)));
            }
            Literal::Aggregate(one) => {
                return assign(one.result, explainer.aggregate_value(one, bindings));
            }
        };
        if holds { each(bindings.clone(), Vec::new()) } else { Continue(()) }
    }

    fn candidates(&self, atom: &Atom, bindings: &Bindings) -> Vec<Vec<Word>> {
        let (explainer, pattern) = (self.explainer, atom.pattern(bindings));
        let mut rows = if self.within == Some(explainer.stratum_of[atom.relation]) {
            explainer.rows_ever(atom.relation, &pattern)
        } else {
            explainer.rows(explainer.database, atom.relation, &pattern)
        };
        // Where any of several would do, one that the proof has already brings in nothing unrelated.
        let (relation, proved) = (atom.relation, explainer.derivations.borrow());
        rows.sort_by_cached_key(|row| {
            !proved.contains_key(&Tuple { relation, row: row.clone() }.into())
        });
        rows
    }
}

/// The bindings under which `head` fits `pattern`, if there are any.
pub(super) fn bind_head(
    head: &Atom,
    pattern: &[Option<Word>],
    variables: usize,
) -> Option<Bindings> {
    let known = head.args.iter().zip(pattern).filter_map(|(&term, word)| Some((term, (*word)?)));
    let (args, row): (Vec<_>, Vec<_>) = known.unzip();
    Atom { args, ..*head }.matched(&row, &vec![None; variables])
}
