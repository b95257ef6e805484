//! How near a rule or a relation comes to a tuple that is not there.

use super::search::{Bindings, Match};
use super::{Explainer, Tuple};
use crate::compile::Pattern;
use crate::diagnostic::nearest;
use crate::program::{Literal, Rule, Term};
use crate::value::{Type, Word};

pub(super) const MOST_EXAMPLES: usize = 3;

/// The furthest that one alternative of a rule gets.
pub(super) struct Attempt<'p> {
    pub rule: &'p Rule,
    pub start: Bindings,
    /// The positions of the premises that hold together.
    pub held: Vec<usize>,
    pub failed: Vec<usize>,
    pub matched: Match,
}

impl Explainer<'_> {
    /// A tuple that would satisfy a library rule but for one of the rule's constants, and that
    /// constant's column. It explains more than a test that some other tuple went on to fail.
    pub(super) fn turned_away(&self, attempt: &Attempt<'_>) -> Option<(Tuple, &str)> {
        let rule = attempt.rule;
        if !self.program.in_library(rule.span)
            || rule.body[*attempt.failed.first()?].positive().is_some()
        {
            return None;
        }
        let all: Vec<usize> = (0..rule.body.len()).collect();
        let atoms = all.iter().filter_map(|&at| Some((at, rule.body[at].positive()?)));
        let mut columns = atoms.flat_map(|(at, atom)| {
            (0..atom.args.len()).rev().map(move |column| (at, atom, column))
        });
        columns.find_map(|(at, atom, column)| {
            atom.args[column].constant()?;
            let (mut body, mut relaxed) = (rule.body.clone(), atom.clone());
            relaxed.args[column] = Term::Any;
            body[at] = Literal::Positive(relaxed);
            let row = self.search(&body).first(&all, &attempt.start)?.rows.swap_remove(at);
            let name = &self.program.relations[atom.relation].columns[column].name;
            Some((Tuple { relation: atom.relation, row }, name.as_str()))
        })
    }

    /// Takes the premises in the order written, keeping each that can hold with those kept so far.
    pub(super) fn attempt<'p>(&self, rule: &'p Rule, start: Bindings) -> Attempt<'p> {
        let search = self.search_rule(rule);
        let mut matched =
            Match { bindings: start.clone(), rows: vec![Vec::new(); rule.body.len()] };
        let (mut held, mut failed) = (Vec::new(), Vec::new());
        let mut waiting: Vec<usize> = (0..rule.body.len()).collect();
        loop {
            // Past a failure, only premises about values already found say anything.
            let bound = |variable: usize| matched.bindings[variable].is_some();
            let is_next = |&at: &usize| {
                let literal = &rule.body[at];
                literal.is_ready(bound)
                    && (failed.is_empty() || literal.variables().into_iter().all(bound))
            };
            let Some(next) = waiting.iter().position(is_next).map(|at| waiting.remove(at)) else {
                break;
            };
            held.push(next);
            match search.first(&held, &start) {
                Some(further) => matched = further,
                None => failed.extend(held.pop()),
            }
        }
        Attempt { rule, start, held, failed, matched }
    }

    /// Tuples that fit `pattern` in all but one column, misspellings first.
    pub(super) fn near_misses(&self, Pattern { relation, columns }: &Pattern) -> Vec<Tuple> {
        let symbols = self.database.symbols();
        let known: Vec<(usize, Word)> =
            (0..columns.len()).filter_map(|at| Some((at, columns[at]?))).collect();
        let (mut misspelt, mut others) = (Vec::new(), Vec::new());
        for &(at, word) in known.iter().rev() {
            let mut relaxed = columns.clone();
            relaxed[at] = None;
            let rows = self.rows(self.database, *relation, &relaxed);
            if self.program.relations[*relation].columns[at].ty == Type::Symbol
                && let Some(near) =
                    nearest(symbols.text(word), rows.iter().map(|row| symbols.text(row[at])))
            {
                misspelt.extend(rows.iter().find(|row| symbols.text(row[at]) == near).cloned());
            }
            // A tuple about something else is not near, whatever its other columns say.
            if at != known[0].0 {
                others.extend(rows.into_iter().take(MOST_EXAMPLES));
            }
        }
        others.retain(|row| !misspelt.contains(row));
        let rows = misspelt.into_iter().chain(others).take(MOST_EXAMPLES);
        rows.map(|row| Tuple { relation: *relation, row }).collect()
    }
}
