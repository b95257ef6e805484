//! Why a tuple holds, and why one does not.
//!
//! Evaluation records nothing. An explanation is found afterwards, by matching rules backward
//! against the finished relations, so a run that is never questioned pays nothing.

mod attempt;
mod derivation;
mod history;
mod missing;
mod proof;
mod search;
mod tree;
mod wording;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::compile::Pattern;
use crate::engine::Database;
use crate::program::{Program, RelationId};
use crate::rows::Rows;
use crate::value::Word;
use derivation::{Derivation, Goal};
pub use tree::{Explanation, Line, LineKind};
pub use wording::{PlainWording, Wording, duration_text, quoted};

/// A tuple of a relation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tuple {
    pub relation: RelationId,
    pub row: Vec<Word>,
}

/// How much an explanation shows.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    /// The steps inside the library too, and not only the given tuples that they rest on.
    pub library: bool,
    /// The most tuples shown of an aggregate, an operator or a question with open columns.
    pub breadth: usize,
    pub lines: usize,
}

impl Detail {
    pub const BRIEF: Self = Self { library: false, breadth: 12, lines: 400 };
    pub const FULL: Self = Self { library: true, breadth: 1000, lines: 100_000 };
}

pub struct Explainer<'a> {
    program: &'a Program,
    database: &'a Database,
    inputs: &'a [Rows],
    wording: &'a dyn Wording,
    detail: Detail,
    rules_of: Vec<Vec<usize>>,
    stratum_of: Vec<usize>,
    derived: Vec<bool>,
    /// Only ever added to, each after those that it rests on, so no proof can be circular.
    derivations: RefCell<FxHashMap<Goal, Rc<Derivation>>>,
    cache: history::Cache,
    /// The rows that one explanation may still look at.
    budget: Cell<usize>,
}

impl<'a> Explainer<'a> {
    /// `database` is the result of `program` with every relation kept, and `inputs` are the tuples
    /// that it was given, by relation. Only those of relations that also have rules are read.
    pub fn new(
        program: &'a Program,
        database: &'a Database,
        inputs: &'a [Rows],
        wording: &'a dyn Wording,
    ) -> Self {
        let mut rules_of = vec![Vec::new(); program.relations.len()];
        for (index, rule) in program.rules.iter().enumerate() {
            rules_of[rule.head.relation].push(index);
        }
        let mut stratum_of = vec![0; program.relations.len()];
        for (index, stratum) in program.strata.iter().enumerate() {
            stratum.relations.iter().for_each(|&relation| stratum_of[relation] = index);
        }
        let (derivations, cache, budget) = Default::default();
        let detail = Detail::BRIEF;
        Self {
            program,
            database,
            inputs,
            wording,
            detail,
            rules_of,
            stratum_of,
            derived: program.derived(),
            derivations,
            cache,
            budget,
        }
    }

    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    pub fn holds(&self, pattern: &Pattern) -> bool {
        !self.database.lookup(pattern.relation, &pattern.columns).is_empty()
    }

    /// A proof of each tuple that fits `pattern`. It has no lines if there is none.
    pub fn why(&self, pattern: &Pattern) -> Explanation {
        self.budget.set(search::BUDGET);
        let mut explanation = Explanation::default();
        let rows = self.rows(self.database, pattern.relation, &pattern.columns);
        let tuples = rows.into_iter().map(|row| Tuple { relation: pattern.relation, row });
        self.prove(tuples.collect(), 0, &mut explanation);
        explanation
    }

    /// For each rule that could give a tuple that fits `pattern`, what stops it.
    pub fn why_not(&self, pattern: &Pattern) -> Explanation {
        self.budget.set(search::BUDGET);
        self.absence(pattern)
    }
}
