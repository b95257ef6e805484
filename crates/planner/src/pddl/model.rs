//! A domain and a problem together, with every name resolved to a number.

use lifeworld_datalog::program::Term;
use lifeworld_datalog::value::Word;
use lifeworld_formats::{Problem, did_you_mean, quoted};
use rustc_hash::FxHashMap;

use super::syntax::{self, Node};
use crate::Cost;

/// The type of every object.
pub(super) const OBJECT: usize = 0;

/// A planning task read from PDDL.
#[derive(Debug, Default)]
pub struct Pddl {
    /// Each with the types that it is a kind of.
    pub(super) types: Names<Vec<usize>>,
    /// Each with its declared types.
    pub(super) objects: Names<Vec<usize>>,
    /// Each with its arity.
    pub(super) predicates: Names<usize>,
    pub(super) functions: Names<usize>,
    pub(super) actions: Names<Action>,
    pub(super) init: Vec<(usize, Vec<Word>)>,
    pub(super) values: FxHashMap<(usize, Vec<Word>), Cost>,
    pub(super) goal: Vec<Condition>,
    /// Without one, every action costs 1.
    pub(super) has_metric: bool,
}

#[derive(Debug, Default)]
pub(super) struct Action {
    /// Each with the types of which it may be any.
    pub parameters: Names<Vec<usize>>,
    pub conditions: Vec<Condition>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
    pub charges: Vec<Charge>,
}

/// A predicate or function applied to parameters and objects.
#[derive(Clone, Debug)]
pub(super) struct Atom {
    pub symbol: usize,
    pub args: Vec<Term>,
}

/// Something that must have the given truth value.
#[derive(Clone, Debug)]
pub(super) enum Condition {
    Atom(Atom, bool),
    Equal([Term; 2], bool),
}

#[derive(Debug)]
pub(super) enum Charge {
    Fixed(Cost),
    Function(Atom),
}

/// Things of one kind, numbered in order of declaration.
#[derive(Debug, Default)]
pub(super) struct Names<T> {
    pub entries: Vec<(String, T)>,
    numbers: FxHashMap<String, usize>,
}

impl<T: Default> Names<T> {
    /// The number of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.entries.push((name.to_owned(), T::default()));
            self.entries.len() - 1
        })
    }

    pub fn declare(
        &mut self,
        node: &Node,
        name: &str,
        kind: &str,
        value: T,
    ) -> Result<(), Problem> {
        if self.numbers.contains_key(name) {
            return Err(node.error(format!("the {kind} {} is declared twice", quoted(name))));
        }
        let number = self.intern(name);
        self.entries[number].1 = value;
        Ok(())
    }

    pub fn find(&self, node: &Node, name: &str, kind: &str) -> Result<usize, Problem> {
        self.numbers.get(name).copied().ok_or_else(|| {
            let hint = did_you_mean(name, self.entries.iter().map(|(name, _)| name.as_str()));
            node.error(format!("the {kind} {} is not declared{hint}", quoted(name)))
        })
    }
}

impl Pddl {
    /// Each file is given as its name and its text.
    pub fn read(domain: (&str, &str), problem: (&str, &str)) -> Result<Self, Problem> {
        let domain_forms = syntax::parse(domain.0, domain.1)?;
        let domain_sections = syntax::sections(domain.0, &domain_forms, "domain")?;
        let mut task = Self::default();
        task.types.intern("object");
        task.read_declarations(domain_sections)?;

        let problem_forms = syntax::parse(problem.0, problem.1)?;
        let problem_sections = syntax::sections(problem.0, &problem_forms, "problem")?;
        // Some domains name objects that only their problems declare.
        task.read_objects(problem_sections)?;
        task.read_actions(domain_sections)?;
        task.read_problem(problem.0, problem_sections)?;
        Ok(task)
    }

    /// The objects that are of any of `types`, or of a type below one.
    pub(super) fn members(&self, types: &[usize]) -> Vec<Word> {
        let mut within = vec![types.contains(&OBJECT); self.types.entries.len()];
        types.iter().for_each(|&ty| within[ty] = true);
        let mut below = vec![Vec::new(); within.len()];
        for (ty, (_, parents)) in self.types.entries.iter().enumerate() {
            parents.iter().filter(|_| ty != OBJECT).for_each(|&parent| below[parent].push(ty));
        }
        let mut pending = types.to_vec();
        while let Some(ty) = pending.pop() {
            pending.extend(
                below[ty].iter().filter(|&&child| !std::mem::replace(&mut within[child], true)),
            );
        }
        let objects = (0..).zip(&self.objects.entries);
        objects
            .filter(|(_, (_, declared))| declared.iter().any(|&ty| within[ty]))
            .map(|(object, _)| object)
            .collect()
    }
}
