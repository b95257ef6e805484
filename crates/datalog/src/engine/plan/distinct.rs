//! Proves that a plan never produces a head tuple twice, which spares looking for repeats.
//!
//! A plan produces one tuple for each combination of its choices: a row of each atom that it
//! enumerates, and a value of each range or intersection. If the head tuple determines every choice,
//! two combinations cannot give the same one. A row is determined by any key of its relation, and in
//! turn determines all the variables of its atom.

use smallvec::SmallVec;

use super::body::variables_of;
use super::builder::{Pipeline, Planner};
use super::step::{Intersect, Op};
use crate::program::{Atom, Range, Rule, Term};

impl Planner<'_> {
    pub(super) fn is_distinct(&mut self, rule: &Rule, pipeline: &Pipeline<'_>) -> bool {
        let mut known = SmallVec::<[bool; 32]>::from_elem(false, self.variables);
        variables_of(&rule.head).for_each(|variable| known[variable] = true);
        let mut open: Vec<&Atom> = pipeline.enumerated.clone();
        while let Some(place) = open.iter().position(|atom| {
            self.catalog[atom.relation].is_identified_by(|column| match atom.args[column] {
                Term::Variable(variable) => known[variable],
                Term::Constant(_) => true,
                Term::Any => false,
            })
        }) {
            variables_of(open.swap_remove(place)).for_each(|variable| known[variable] = true);
        }
        let is_known = |op: &Op| match *op {
            Op::Range(Range { result: variable, .. })
            | Op::Intersect(Intersect { variable, .. }) => known[variable],
            _ => true,
        };
        open.is_empty() && pipeline.ops.iter().all(is_known)
    }
}
