//! Writing derivations out as a tree.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::derivation::{Derivation, Goal};
use super::search::Match;
use super::tree::{Explanation, Line, LineKind};
use super::{Explainer, Tuple};
use crate::program::{Aggregate, Literal, RelationId, RelationKind, Variable};
use crate::rows::Rows;
use crate::unit::{Unit, variable_units};

/// What goes under a line. Depths are relative to the place where it is put.
enum Part {
    Line(Line),
    Proof(usize, Goal),
}

impl Explainer<'_> {
    /// Appends a proof of each of `tuples` at `depth`.
    pub(super) fn prove(&self, tuples: Vec<Tuple>, depth: usize, out: &mut Explanation) {
        let mut shown = FxHashSet::default();
        let mut stack = self.first_few(tuples.into_iter().map(Goal::from).collect(), depth);
        stack.reverse();
        while let Some(part) = stack.pop() {
            if out.lines.len() >= self.detail.lines {
                let note = format!("… the rest is left out, after {} lines", out.lines.len());
                return out.lines.push(Line::new(depth, LineKind::Note, note));
            }
            match part {
                Part::Line(line) => out.lines.push(line),
                Part::Proof(at, goal) => {
                    let parts = self.step(goal, at, at == 0, &mut shown);
                    stack.extend(parts.into_iter().rev());
                }
            }
        }
    }

    fn first_few(&self, goals: Vec<Goal>, depth: usize) -> Vec<Part> {
        let rest = self.the_rest(goals.len(), depth);
        let shown = goals.into_iter().take(self.detail.breadth);
        shown.map(|goal| Part::Proof(depth, goal)).chain(rest).collect()
    }

    fn the_rest(&self, count: usize, depth: usize) -> Option<Part> {
        let rest = count.checked_sub(self.detail.breadth).filter(|&rest| rest > 0)?;
        Some(Part::Line(Line::new(depth, LineKind::Note, format!("… and {rest} more"))))
    }

    /// The line for `goal`, and what goes under it.
    fn step(
        &self,
        goal: Goal,
        depth: usize,
        is_root: bool,
        shown: &mut FxHashSet<Goal>,
    ) -> Vec<Part> {
        let id = goal.tuple.relation;
        let mut line = Line::new(depth, LineKind::Derived, self.tuple_text(&goal.tuple));
        line.tuple = Some(goal.tuple.clone());
        let Some(derivation) = self.derivation(&goal) else {
            let line = Line { kind: LineKind::Note, ..line };
            return vec![Part::Line(line.remark("holds, but its proof takes too long to find"))];
        };
        match &*derivation {
            Derivation::Closure(links) if links.len() == 1 && links[0].tuple == goal.tuple => {
                return vec![Part::Proof(depth, links[0].clone())];
            }
            Derivation::Closure(_) => line.remark = "by equivalence".to_owned(),
            Derivation::Given => {}
            Derivation::Operator => {
                if let RelationKind::Computed(operator) = &self.program.relations[id].kind {
                    line.remark = format!("by {}", operator.name());
                    line.rule = Some(self.program.location(operator.span));
                }
            }
            Derivation::Rule(index, _) => {
                line.rule = Some(self.program.location(self.program.rules[*index].span));
            }
        }
        if self.is_given(&derivation) {
            line.kind = LineKind::Given;
        }
        if self.program.relations[id].is_generated() {
            return self.support(&goal, &derivation, depth);
        }
        if !self.database.contains(id, &goal.tuple.row) {
            line.remark = "later subsumed".to_owned();
        }
        if line.kind == LineKind::Derived && !shown.insert(goal.clone()) {
            return vec![Part::Line(Line { kind: LineKind::Repeated, ..line }.remark("see above"))];
        }
        let mut parts = self.support(&goal, &derivation, depth + 1);
        let opens = is_root && !parts.iter().any(|part| self.is_internal(part));
        if self.is_folded(&goal, &derivation) && !opens {
            parts = self.first_few(self.foundation(parts), depth + 1);
        }
        parts.insert(0, Part::Line(line));
        parts
    }

    fn is_given(&self, derivation: &Derivation) -> bool {
        match derivation {
            Derivation::Rule(index, _) => self.program.rules[*index].body.is_empty(),
            _ => matches!(derivation, Derivation::Given),
        }
    }

    /// Whether a brief proof skips from here to what the library's rules rest on.
    fn is_folded(&self, goal: &Goal, derivation: &Derivation) -> bool {
        !self.detail.library
            && match derivation {
                Derivation::Rule(index, _) => {
                    self.program.in_library(self.program.rules[*index].span)
                }
                _ => self.program.is_library(goal.tuple.relation),
            }
    }

    fn is_internal(&self, part: &Part) -> bool {
        matches!(part, Part::Proof(_, goal) if self.is_hidden(goal.tuple.relation))
    }

    /// Whether it is the library's own business, which a brief explanation does not go into.
    pub(super) fn is_hidden(&self, relation: RelationId) -> bool {
        let internal = self.program.relations[relation].name.starts_with('_');
        !self.detail.library && internal && self.program.is_library(relation)
    }

    /// The given tuples, and those of the user's rules, that `parts` rest on.
    fn foundation(&self, mut parts: Vec<Part>) -> Vec<Goal> {
        /// Enough to find the tuples to show, however many an operator folded.
        const MOST_STEPS: usize = 2000;
        let (mut met, mut found) = (FxHashSet::default(), Vec::new());
        parts.reverse();
        while let Some(part) = parts.pop() {
            let Part::Proof(_, goal) = part else { continue };
            if !met.insert(goal.clone()) {
                continue;
            }
            let id = goal.tuple.relation;
            let is_background = self.program.is_library(id)
                && self.wording.is_background(&self.program.relations[id]);
            match self.derivation(&goal) {
                _ if is_background => {}
                Some(how)
                    if !self.is_given(&how)
                        && self.is_folded(&goal, &how)
                        && met.len() < MOST_STEPS =>
                {
                    parts.extend(self.support(&goal, &how, 0).into_iter().rev());
                }
                _ => found.push(goal),
            }
        }
        found
    }

    fn support(&self, goal: &Goal, derivation: &Derivation, depth: usize) -> Vec<Part> {
        let mut parts = Vec::new();
        match (derivation, &self.program.relations[goal.tuple.relation].kind) {
            (Derivation::Rule(index, matched), _) => {
                let rule = &self.program.rules[*index];
                let units = variable_units(self.program, &rule.body, rule.variables.len());
                self.premise_parts(
                    &rule.body,
                    (&rule.variables, &units),
                    matched,
                    depth,
                    &mut parts,
                );
            }
            (Derivation::Closure(links), _) => {
                parts.extend(links.iter().map(|link| Part::Proof(depth, link.clone())));
            }
            (Derivation::Operator, RelationKind::Computed(operator)) => {
                let inputs: Vec<Rc<Rows>> =
                    operator.inputs.iter().map(|&id| self.whole(id)).collect();
                let inputs: Vec<&Rows> = inputs.iter().map(Rc::as_ref).collect();
                let witnesses =
                    operator.witnesses(&inputs, &goal.tuple.row, self.database.symbols());
                let goals =
                    witnesses.into_iter().map(|(relation, row)| Tuple { relation, row }.into());
                parts = self.first_few(goals.collect(), depth);
            }
            _ => {}
        }
        parts
    }

    fn premise_parts(
        &self,
        body: &[Literal],
        variables: (&[Variable], &[Unit]),
        matched: &Match,
        depth: usize,
        parts: &mut Vec<Part>,
    ) {
        for (literal, row) in body.iter().zip(&matched.rows) {
            let (text, remark) = match literal {
                _ if literal.record_part(|id| variables.0[id].name.is_some()).is_some() => continue,
                Literal::Positive(atom) => {
                    let tuple = Tuple { relation: atom.relation, row: row.clone() };
                    parts.push(Part::Proof(depth, tuple.into()));
                    continue;
                }
                Literal::Negative(atom) => {
                    let absent = self.pattern_text(atom.relation, &atom.pattern(&matched.bindings));
                    (format!("!{absent}"), "there is none".to_owned())
                }
                _ => self.premise_text(literal, variables, &matched.bindings),
            };
            parts.push(Part::Line(Line::new(depth, LineKind::Holds, text).remark(remark)));
            if let Literal::Aggregate(aggregate) = literal {
                self.aggregate_parts(aggregate, variables, matched, depth + 1, parts);
            }
        }
    }

    /// The matches that were folded, or for `min` and `max` those that attain the result.
    fn aggregate_parts(
        &self,
        aggregate: &Aggregate,
        variables: (&[Variable], &[Unit]),
        outer: &Match,
        depth: usize,
        parts: &mut Vec<Part>,
    ) {
        let mut count = 0;
        self.aggregated(aggregate, &outer.bindings, &mut |matched, value| {
            if !aggregate.function.picks() || outer.bindings[aggregate.result] == Some(value) {
                count += 1;
                if count <= self.detail.breadth {
                    self.premise_parts(&aggregate.body, variables, matched, depth, parts);
                }
            }
        });
        if count == 0 {
            parts.push(Part::Line(Line::new(depth, LineKind::Note, "nothing matches")));
        }
        parts.extend(self.the_rest(count, depth));
    }
}
