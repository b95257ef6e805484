//! Evaluating stock relations over only the facts that their rules read.

use std::collections::BTreeSet;

use lifeworld_core::{Beliefs, Cell, Fact, Name, Table, Time};
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_rules::{Results, Run};
use lifeworld_storage::Selection;

use crate::feeds::fed;
use crate::reading::{Reading, Source, independent_of};
use crate::statistics::{self, Statistics};
use crate::view::View;
use crate::{Error, ErrorKind, Result};

/// What the feed of beliefs would load in full.
const BELIEFS: [&str; 3] = ["belief", "conflict_member", "weight"];

impl View<'_> {
    /// Derives stock relations as of now.
    pub fn conclude(&self, relations: &[&str]) -> Result<Results<'_>> {
        self.conclude_with(self.now, relations, |_| Ok(()))
    }

    /// The same at any time, with some inputs of the caller's.
    pub fn conclude_with(
        &self,
        at: Time,
        relations: &[&str],
        add: impl FnOnce(&mut Run) -> Result<()>,
    ) -> Result<Results<'_>> {
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted = ids(program, relations)?;
        let needed = program.needs(&wanted);
        let own = [ids(program, &BELIEFS)?, ids(program, statistics::RELATIONS)?].concat();
        let independent = own.iter().any(|&id| needed[id]).then(|| independent_of(program, &own));
        let read = |it: Vec<bool>| Some((Reading::of(program, &wanted, &needed, &it)?, it));
        let mut run = match independent.and_then(read) {
            Some((reading, independent)) => {
                let others = fed(self.setup.topics, program)
                    .into_iter()
                    .filter(|&id| needed[id] && independent[id]);
                let mut run =
                    self.inputs_for(program, at, &Vec::from_iter(others), &[], Some(&wanted))?;
                self.load_read_facts(&reading, &needed, at, &mut run)?;
                run
            }
            None => self.inputs_for(program, at, &wanted, &[], Some(&wanted))?,
        };
        add(&mut run)?;
        Ok(run.evaluate(&wanted)?)
    }

    fn load_read_facts(
        &self,
        reading: &Reading,
        needed: &[bool],
        at: Time,
        run: &mut Run,
    ) -> Result<()> {
        let program = run.program();
        let needs = |name: &&str| program.library_relation(name).is_some_and(|id| needed[id]);
        let [whole, current] = self.predicates(program, [&reading.whole, &reading.current], at)?;
        let mut statistics =
            statistics::RELATIONS.iter().any(needs).then(|| Statistics::new(self, at));
        let counted = statistics.iter().flat_map(Statistics::predicates);
        let selected = Vec::from_iter(counted.chain(current.iter().cloned()));

        let mut beliefs = Beliefs::default();
        let selection =
            Selection { whole: &Vec::from_iter(whole.iter().cloned()), current: &selected, at };
        self.for_each_selected_fact(selection, |fact| {
            statistics.iter_mut().for_each(|statistics| statistics.add(&fact));
            if whole.contains(&fact.predicate) || current.contains(&fact.predicate) {
                beliefs.facts.push(fact);
            }
        })?;
        if needs(&"conflict_member") {
            beliefs.conflicts = self.conflict_members(None, None)?;
        }
        run.load_beliefs(&beliefs)?;
        if needs(&"weight") {
            run.load_weights(&beliefs, at, &self.setup.ontology)?;
        }
        statistics.map_or(Ok(()), |statistics| statistics.load(run))
    }

    /// The predicates that each set of sources stands for.
    fn predicates(
        &self,
        program: &Program,
        sets: [&BTreeSet<Source>; 2],
        at: Time,
    ) -> Result<[BTreeSet<Name>; 2]> {
        let guard =
            |source: &Source| if let Source::Column(id, _) = source { Some(*id) } else { None };
        let guards = Vec::from_iter(sets.into_iter().flatten().filter_map(guard));
        let results = self.inputs(program, at, &guards)?.evaluate(&guards)?;
        let words = |source: &Source| match *source {
            Source::Constant(word) => vec![word],
            Source::Column(id, column) => {
                results.database().rows(id).iter().map(|row| row[column]).collect()
            }
        };
        Ok(sets.map(|set| set.iter().flat_map(words).map(|word| results.name(word)).collect()))
    }

    pub fn for_each_selected_fact(
        &self,
        selection: Selection,
        mut visit: impl FnMut(Fact),
    ) -> Result<()> {
        let Selection { whole, current, at } = selection;
        let mut keep = |fact: Fact| {
            let is_current = fact.is_believed_at(at);
            if whole.contains(&fact.predicate) || is_current && current.contains(&fact.predicate) {
                visit(fact);
            }
            Ok(())
        };
        let predicates = BTreeSet::from_iter(whole.iter().chain(current));
        let Some(ledger) = self.shared_beliefs()? else {
            return if predicates.is_empty() {
                Ok(())
            } else {
                self.for_each_fact(None, None, keep)
            };
        };
        for predicate in predicates {
            let one = std::slice::from_ref(predicate);
            let selection = Selection {
                whole: if whole.contains(predicate) { one } else { &[] },
                current: one,
                at,
            };
            self.amended(
                None,
                Some(predicate),
                |_, keep| ledger.for_each_selected_fact(selection, keep),
                &mut keep,
            )?;
        }
        Ok(())
    }
}

pub fn ids(program: &Program, relations: &[&str]) -> Result<Vec<RelationId>> {
    let missing =
        |name| Error::new(ErrorKind::Rules, format!("the stock relation `{name}` is not declared"));
    relations
        .iter()
        .map(|name| program.library_relation(name).ok_or_else(|| missing(name)))
        .collect()
}

/// A row of a stock relation. A replaced stock file that lacks one of its columns is refused.
#[derive(Clone, Copy)]
pub struct Row<'a>(&'a [Cell]);

/// Reads each row of a stock relation, in the order of their values.
pub fn read<T>(results: &Results, relation: &str, convert: impl FnMut(Row) -> T) -> Result<Vec<T>> {
    Ok(rows(&results.stock_table(relation)?).map(convert).collect())
}

pub fn rows(table: &Table) -> impl Iterator<Item = Row<'_>> {
    table.rows().map(Row)
}

impl Row<'_> {
    pub fn name(self, column: usize) -> Name {
        if let Some(Cell::Text(text)) = self.0.get(column) {
            text.clone()
        } else {
            Name::trusted("")
        }
    }

    pub fn text(self, column: usize) -> String {
        self.name(column).to_string()
    }

    /// None for the empty text, which is how rules say that there is none.
    pub fn optional(self, column: usize) -> Option<String> {
        Some(self.text(column)).filter(|text| !text.is_empty())
    }

    pub fn count(self, column: usize) -> usize {
        if let Some(&Cell::Integer(number)) = self.0.get(column) {
            number.max(0) as usize
        } else {
            0
        }
    }

    pub fn float(self, column: usize) -> f64 {
        if let Some(&Cell::Float(float)) = self.0.get(column) { float } else { 0.0 }
    }

    pub fn flag(self, column: usize) -> bool {
        self.0.get(column) == Some(&Cell::Boolean(true))
    }

    /// None for an open end.
    pub fn time(self, column: usize) -> Option<Time> {
        if let Some(&Cell::Time(time)) = self.0.get(column) { Some(time) } else { None }
    }
}
