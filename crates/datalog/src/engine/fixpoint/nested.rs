//! Evaluates a stratum of few rows by nested loops.
//!
//! One write gives the rules a handful of claims. Planning a rule and indexing its relations then
//! costs many times what comparing every pair of rows does.

use smallvec::SmallVec;

use super::evaluation::Evaluation;
use super::stratum::atoms;
use crate::engine::store::{Catalog, Chunk, Table};
use crate::program::{Atom, Expr, Literal, RelationKind, Rule, Stratum, Term, VariableId};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

impl Evaluation<'_> {
    /// False if the stratum needs plans after all, in which case nothing has changed.
    pub fn stratum_by_loops(&mut self, stratum: &Stratum, given: &[Vec<Chunk>]) -> bool {
        let (program, &[relation]) = (self.program, &stratum.relations[..]) else { return false };
        let is_plain = !stratum.recursive
            && given[relation].is_empty()
            && matches!(program.relations[relation].kind, RelationKind::Plain)
            && program.subsumptions.iter().all(|it| it.dominated.relation != relation);
        if !is_plain || !self.profile.rules.is_empty() {
            return false;
        }
        let (catalog, budget) = (&*self.catalog, self.tuning.nested);
        let rules =
            stratum.rules.iter().map(|&rule| &program.rules[rule]).filter(|rule| {
                atoms(rule).all(|(_, atom)| !catalog[atom.relation].table.is_empty())
            });
        if rules.clone().any(|rule| least_work(rule, catalog) >= budget) {
            return false;
        }
        let (arity, mut found) = (catalog[relation].arity, Rows::new(catalog[relation].arity));
        for rule in rules {
            let bindings = SmallVec::from_elem(None, rule.variables.len());
            let mut search = Search { catalog, symbols: self.symbols, bindings, budget };
            let keep = &mut |search: &mut Search| {
                let row = rule.head.args.iter().filter_map(|term| term.value(&search.bindings));
                found.push(&SmallVec::<[Word; 16]>::from_iter(row));
                search.spend(ROW_FOUND)
            };
            if search.solve(&mut SmallVec::<[_; 16]>::from_iter(&rule.body), keep).is_none() {
                return false;
            }
        }
        if !found.is_empty() {
            let mut rows = Vec::from_iter(found.iter());
            rows.sort_unstable();
            rows.dedup();
            let chunk = Chunk::from_row_major(arity, rows.len(), &rows.concat());
            self.catalog[relation].table.push(chunk);
        }
        true
    }
}

/// What a row of the head costs, where looking at a row costs 1.
const ROW_FOUND: usize = 8;

/// If each row of the first atom met one row of every other.
fn least_work(rule: &Rule, catalog: &Catalog) -> usize {
    let mut sizes = rule.body.iter().filter_map(|literal| match literal {
        Literal::Positive(atom) | Literal::Negative(atom) => {
            Some(catalog[atom.relation].table.len())
        }
        _ => None,
    });
    sizes.next().unwrap_or(0).saturating_mul(ROW_FOUND + sizes.sum::<usize>())
}

/// A search for the matches of one rule's body. Its methods give None once the budget is spent.
struct Search<'a> {
    catalog: &'a Catalog,
    symbols: &'a Symbols,
    bindings: SmallVec<[Option<Word>; 32]>,
    budget: usize,
}

type OnMatch<'f, 'a> = &'f mut dyn FnMut(&mut Search<'a>) -> Option<()>;

impl<'a> Search<'a> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(work)?;
        Some(())
    }

    /// Calls `on_match` for each way to satisfy `body`, which it reorders: tests come as soon as
    /// they can, and atoms as they were written.
    fn solve(&mut self, body: &mut [&Literal], on_match: OnMatch<'_, 'a>) -> Option<()> {
        if body.is_empty() {
            return on_match(self);
        }
        let is_ready = |literal: &Literal| literal.is_ready(|it| self.bindings[it].is_some());
        let is_test = |it: &Literal| matches!(it, Literal::Comparison(_) | Literal::Negative(_));
        let next = (body.iter().position(|it| is_test(it) && is_ready(it)))
            .or_else(|| body.iter().position(|it| is_ready(it)))?;
        body[..=next].rotate_right(1);
        let (literal, rest) = body.split_first_mut()?;
        let value = |expr: &Expr| expr.value(&self.bindings, self.symbols);
        match *literal {
            Literal::Positive(atom) => self.join(atom, rest, on_match),
            Literal::Negative(atom) => {
                let (table, known) = (self.table(atom)?, self.known(atom));
                let is_there = rows_of(table).any(|(chunk, row)| agrees(&known, chunk, row));
                if is_there { Some(()) } else { self.solve(rest, on_match) }
            }
            Literal::Comparison(it) => {
                match (&it.left, value(&it.left), &it.right, value(&it.right)) {
                    (_, Some(a), _, Some(b)) if it.comparator.holds(it.ty, a, b, self.symbols) => {
                        self.solve(rest, on_match)
                    }
                    (&Expr::Variable(variable), None, _, Some(word))
                    | (_, Some(word), &Expr::Variable(variable), None) => {
                        self.assign(variable, word, rest, on_match)
                    }
                    _ => Some(()),
                }
            }
            Literal::Range(range) => {
                let values = range.values(&self.bindings, self.symbols).take(self.budget + 1);
                let values = SmallVec::<[Word; 8]>::from_iter(values);
                self.spend(values.len())?;
                values.into_iter().try_for_each(|it| self.assign(range.result, it, rest, on_match))
            }
            Literal::Aggregate(aggregate) => {
                let mut values = SmallVec::<[Word; 8]>::new();
                let gather = &mut |search: &mut Self| {
                    let target = aggregate.target.as_ref();
                    values.extend(
                        target.map_or(Some(0), |it| it.value(&search.bindings, search.symbols)),
                    );
                    Some(())
                };
                self.solve(&mut SmallVec::<[_; 8]>::from_iter(&aggregate.body), gather)?;
                match aggregate.function.fold(aggregate.ty, &mut values, self.symbols) {
                    Some(word) => self.assign(aggregate.result, word, rest, on_match),
                    None => Some(()),
                }
            }
        }
    }

    fn join(
        &mut self,
        atom: &Atom,
        rest: &mut [&Literal],
        on_match: OnMatch<'_, 'a>,
    ) -> Option<()> {
        let (table, known) = (self.table(atom)?, self.known(atom));
        let free = atom.args.iter().enumerate().filter_map(|(column, &term)| match term {
            Term::Variable(variable) if self.bindings[variable].is_none() => {
                Some((column, variable))
            }
            _ => None,
        });
        let free = SmallVec::<[_; 16]>::from_iter(free);
        for (chunk, row) in rows_of(table).filter(|&(chunk, row)| agrees(&known, chunk, row)) {
            // A variable may stand in two columns.
            let fits = free.iter().all(|&(column, variable)| {
                let word = chunk.columns()[column].get(row);
                *self.bindings[variable].get_or_insert(word) == word
            });
            if fits {
                self.solve(rest, on_match)?;
            }
            free.iter().for_each(|&(_, variable)| self.bindings[variable] = None);
        }
        Some(())
    }

    /// Binds a variable or, if it is bound, tests it.
    fn assign(
        &mut self,
        variable: VariableId,
        word: Word,
        rest: &mut [&Literal],
        on_match: OnMatch<'_, 'a>,
    ) -> Option<()> {
        let before = self.bindings[variable];
        if *self.bindings[variable].get_or_insert(word) == word {
            self.solve(rest, on_match)?;
        }
        self.bindings[variable] = before;
        Some(())
    }

    /// Pays for one pass over it.
    fn table(&mut self, atom: &Atom) -> Option<&'a Table> {
        let table = &self.catalog[atom.relation].table;
        self.spend(table.len()).map(|()| table)
    }

    /// The columns whose values are known, with those values.
    fn known(&self, atom: &Atom) -> SmallVec<[(usize, Word); 8]> {
        let values = atom.args.iter().map(|term| term.value(&self.bindings));
        values.enumerate().filter_map(|(column, word)| Some((column, word?))).collect()
    }
}

fn rows_of(table: &Table) -> impl Iterator<Item = (&Chunk, usize)> {
    table.pieces(0..table.len()).flat_map(|(chunk, rows)| rows.map(move |row| (chunk, row)))
}

fn agrees(known: &[(usize, Word)], chunk: &Chunk, row: usize) -> bool {
    known.iter().all(|&(column, word)| chunk.columns()[column].get(row) == word)
}
