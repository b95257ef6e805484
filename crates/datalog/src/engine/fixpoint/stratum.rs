//! Evaluates one stratum: its given rows, then its rules that run once, then its recursion.

use std::borrow::Cow;

use super::equivalence::Classes;
use super::evaluation::{Clause, Evaluation};
use super::recursion::Recursion;
use super::target::Target;
use super::widths;
use crate::engine::RuleProfile;
use crate::engine::database::chunks_of;
use crate::engine::guard::Flow;
use crate::engine::store::Chunk;
use crate::operator::Operator;
use crate::program::{Atom, Literal, RelationId, RelationKind, Rule, Stratum, Term};
use crate::rows::Rows;

/// The positive atoms of a rule's body, with their places in it.
pub(super) fn atoms(rule: &Rule) -> impl Iterator<Item = (usize, &Atom)> + Clone {
    rule.body.iter().enumerate().filter_map(|(place, literal)| match literal {
        Literal::Positive(atom) => Some((place, atom)),
        _ => None,
    })
}

impl<'a> Evaluation<'a> {
    pub fn stratum(&mut self, stratum: &Stratum, given: &mut [Vec<Chunk>]) -> Flow {
        let program = self.program;
        let mut may_repeat = self.take_in(stratum, given)?;
        let (once, mut recursive) = self.sort_rules(stratum, &mut may_repeat);
        let subsumed =
            |r: &RelationId| program.subsumptions.iter().any(|s| s.dominated.relation == *r);
        let subsumes = stratum.relations.iter().any(subsumed);
        if once.is_empty() && may_repeat.is_empty() && !subsumes {
            // Either it is an operator's finished output, or there is nothing to start from.
            return self.guard.check();
        }

        let mut relations = stratum.relations.clone();
        let is_equivalence =
            |r: &&RelationId| matches!(program.relations[**r].kind, RelationKind::Equivalence);
        let mut classes: Vec<_> =
            relations.iter().filter(is_equivalence).map(|&r| Classes::new(r)).collect();
        let dominance = self.dominance(&stratum.relations, &mut recursive);
        relations.extend(dominance.graves());
        if !subsumes {
            self.factor(&mut recursive, &mut relations);
        }
        let rules = once.iter().chain(&recursive).chain(&dominance.clauses).map(|c| &*c.rule);
        let bits = widths::infer(
            self.catalog,
            &relations,
            rules,
            &classes,
            recursive.is_empty() && !subsumes,
        );
        let mut targets: Vec<_> = relations
            .iter()
            .zip(bits)
            .map(|(&r, bits)| Target::new(r, bits, self.tuning))
            .collect();

        for target in targets.iter_mut().filter(|target| may_repeat.contains(&target.relation)) {
            target.admit(&mut self.catalog[target.relation].table, self.guard, self.tuning)?;
        }
        for clause in &once {
            self.run_once(clause, &mut targets)?;
        }
        for classes in &mut classes {
            self.close(classes, &mut targets)?;
        }
        if recursive.is_empty() {
            for clause in &dominance.clauses {
                self.run_once(clause, &mut targets)?;
            }
        } else {
            let dominance = &dominance.clauses;
            self.recurse(Recursion {
                clauses: &recursive,
                dominance,
                classes: &mut classes,
                targets: &mut targets,
            })?;
        }
        drop(targets);
        self.bury(&dominance)?;
        self.guard.check()
    }

    /// Fills tables with inserted rows and operators' output. Returns those that may hold repeats.
    fn take_in(&mut self, stratum: &Stratum, given: &mut [Vec<Chunk>]) -> Flow<Vec<RelationId>> {
        let mut may_repeat = Vec::new();
        for &relation in &stratum.relations {
            let mut chunks = std::mem::take(&mut given[relation]);
            let mut repeats = !chunks.is_empty();
            if let RelationKind::Computed(operator) = &self.program.relations[relation].kind {
                chunks.extend(self.operate(operator)?);
                let last = operator.inputs[operator.inputs.len() - 1];
                repeats |= !operator.gives_distinct_rows(!self.catalog[last].table.is_empty());
            }
            chunks.into_iter().for_each(|chunk| self.catalog[relation].table.push(chunk));
            may_repeat.extend(repeats.then_some(relation));
        }
        Ok(may_repeat)
    }

    fn operate(&mut self, operator: &Operator) -> Flow<Vec<Chunk>> {
        let inputs = operator.inputs.iter().map(|&input| &self.catalog[input]);
        // The inputs as rows, and as much again for the operator's work and for its output.
        let words: usize = inputs.clone().map(|input| input.table.len() * input.arity).sum();
        self.guard.afford(3 * words * size_of::<u64>())?;
        let inputs: Vec<Rows> = inputs.map(|input| input.table.to_rows(input.arity)).collect();
        let within = |bytes| self.guard.check().and_then(|()| self.guard.afford(3 * bytes));
        let output =
            operator.apply_within(&inputs.iter().collect::<Vec<_>>(), self.symbols, within)?;
        drop(inputs);
        Ok(chunks_of(&output, self.tuning))
    }

    /// The rules that run once and the recursive ones, less any that read an empty relation and so
    /// cannot fire. Facts need no plan, and go straight to their tables.
    fn sort_rules(
        &mut self,
        stratum: &Stratum,
        may_repeat: &mut Vec<RelationId>,
    ) -> (Vec<Clause<'a>>, Vec<Clause<'a>>) {
        let (mut once, mut recursive) = (Vec::new(), Vec::new());
        for &number in &stratum.rules {
            let rule = &self.program.rules[number];
            let clause = Clause { rule: Cow::Borrowed(rule), origin: Some(number) };
            let is_own =
                |atom: &Atom| stratum.recursive && stratum.relations.contains(&atom.relation);
            if rule.body.is_empty() {
                let constant =
                    |term: &Term| if let Term::Constant(word) = *term { word } else { 0 };
                let row: Vec<_> = rule.head.args.iter().map(constant).collect();
                let fact = Chunk::from_row_major(row.len(), 1, &row);
                self.catalog[rule.head.relation].table.adopt(fact, self.tuning);
                if !may_repeat.contains(&rule.head.relation) {
                    may_repeat.push(rule.head.relation);
                }
                self.record(&clause, RuleProfile { tuples: 1, added: 1, ..RuleProfile::default() });
            } else if atoms(rule)
                .all(|(_, a)| is_own(a) || !self.catalog[a.relation].table.is_empty())
            {
                if atoms(rule).any(|(_, atom)| is_own(atom)) { &mut recursive } else { &mut once }
                    .push(clause);
            }
        }
        (once, recursive)
    }

    pub fn run_once(&mut self, clause: &Clause<'_>, targets: &mut [Target]) -> Flow {
        let started = self.clock();
        let plan = self.plan(&clause.rule, None)?;
        let rows = plan.driver.map_or(0, |relation| self.catalog[relation].table.len());
        let target = Target::place(targets, clause.rule.head.relation);
        let work = match self.is_idle(&plan, rows, &targets[target])? {
            true => RuleProfile::default(),
            false => self.derive(&plan, 0..rows, &mut targets[target])?,
        };
        if let Some(started) = started {
            self.record(clause, RuleProfile { time: started.elapsed(), ..work });
        }
        Ok(())
    }
}
