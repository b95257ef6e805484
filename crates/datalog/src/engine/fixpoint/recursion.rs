//! Semi-naive evaluation of a stratum's recursive rules.
//!
//! A rule has one *version* for each of its recursive atoms. A version remembers how far it has read
//! that atom's table, and joins each further row with the rows that the rule's other versions have
//! read. So every combination of rows is found when the last of them is read, and the fixpoint is
//! reached when every version has read everything.

use std::ops::Range;

use super::equivalence::Classes;
use super::evaluation::{Clause, Evaluation};
use super::stratum::atoms;
use super::target::Target;
use crate::engine::RuleProfile;
use crate::engine::guard::Flow;
use crate::engine::plan::{Op, Plan, Take};
use crate::program::RelationId;

pub(super) struct Recursion<'r, 'a> {
    pub clauses: &'r [Clause<'a>],
    /// The rules that subsumption was rewritten into.
    pub dominance: &'r [Clause<'a>],
    pub classes: &'r mut [Classes],
    pub targets: &'r mut [Target],
}

struct Version<'r, 'a> {
    clause: &'r Clause<'a>,
    /// The place of its atom in the body.
    place: usize,
    relation: RelationId,
    target: usize,
    /// The versions of the same rule, itself among them.
    siblings: Range<usize>,
    read: usize,
    /// Where this round must stop reading.
    limit: usize,
    plan: Option<Plan>,
    /// The rows that its siblings' relations had when the plan was made.
    planned_for: usize,
}

impl<'a> Evaluation<'a> {
    pub fn recurse(&mut self, recursion: Recursion<'_, 'a>) -> Flow {
        let Recursion { clauses, dominance, classes, targets } = recursion;
        if dominance.is_empty() && classes.is_empty() && self.run_partitioned(clauses, targets)? {
            return Ok(());
        }
        for target in targets.iter() {
            self.catalog[target.relation].growing = Some(target.bits.clone());
        }
        let (mut deriving, mut burying) =
            (versions(clauses, targets), versions(dominance, targets));
        // What subsumption removes depends on what it meets, so there the rounds are kept strictly
        // apart. Otherwise a rule may as well use what an earlier one derived in the same round.
        let strict = !dominance.is_empty();
        let mut progress = true;
        while progress {
            self.round(&mut burying, targets, strict)?;
            progress = self.round(&mut deriving, targets, strict)?;
            classes.iter_mut().try_for_each(|classes| self.close(classes, targets))?;
        }
        targets.iter().for_each(|target| self.catalog[target.relation].forget());
        Ok(())
    }

    /// Whether any version had rows to read.
    fn round(
        &mut self,
        versions: &mut [Version<'_, 'a>],
        targets: &mut [Target],
        strict: bool,
    ) -> Flow<bool> {
        for version in versions.iter_mut() {
            version.limit =
                if strict { self.catalog[version.relation].table.len() } else { usize::MAX };
        }
        // Only graves are both negated and growing. The round sees them as they are now.
        let dead: Vec<_> = (targets.iter().filter(|_| strict))
            .map(|target| (target.relation, self.catalog[target.relation].table.len()))
            .collect();
        let mut progress = false;
        for number in 0..versions.len() {
            let version = &mut versions[number];
            let end = version.limit.min(self.catalog[version.relation].table.len());
            let rows = std::mem::replace(&mut version.read, end)..end;
            progress |= !rows.is_empty();
            let siblings = version.siblings.clone();
            if !rows.is_empty() && versions[siblings].iter().all(|sibling| sibling.read > 0) {
                self.run_version(versions, number, rows, &dead, targets)?;
            }
        }
        Ok(progress)
    }

    fn run_version(
        &mut self,
        versions: &mut [Version<'_, 'a>],
        number: usize,
        rows: Range<usize>,
        dead: &[(RelationId, usize)],
        targets: &mut [Target],
    ) -> Flow {
        let started = self.clock();
        let others = versions[number].siblings.clone().filter(|&other| other != number);
        let size: usize =
            others.clone().map(|o| self.catalog[versions[o].relation].table.len()).sum();
        let version = &mut versions[number];
        if version.plan.is_none() || size > 4 * version.planned_for.max(self.tuning.few) {
            version.plan = Some(self.plan(&version.clause.rule, Some(version.place))?);
            version.planned_for = size;
        }
        let Version { clause, target, plan: Some(ref plan), .. } = versions[number] else {
            return Ok(());
        };
        for step in &plan.steps {
            let Op::Join(join) = &step.op else { continue };
            let relation = join.side.index.relation;
            let wanted = match join.take {
                Take::None => dead.iter().find(|grave| grave.0 == relation).map(|grave| grave.1),
                _ => (others.clone().map(|other| &versions[other]))
                    .filter_map(|other| (other.relation == relation).then_some(other.read))
                    .max(),
            };
            let stored = &mut self.catalog[relation];
            stored.indexes[join.side.index.slot].catch_up(
                &stored.table,
                wanted.unwrap_or(0),
                self.guard,
            )?;
        }
        let work = self.derive(plan, rows, &mut targets[target])?;
        if let Some(started) = started {
            self.record(clause, RuleProfile { time: started.elapsed(), ..work });
        }
        Ok(())
    }
}

fn versions<'r, 'a>(clauses: &'r [Clause<'a>], targets: &[Target]) -> Vec<Version<'r, 'a>> {
    let mut versions = Vec::new();
    for clause in clauses {
        let own =
            atoms(&clause.rule).filter(|(_, a)| targets.iter().any(|t| t.relation == a.relation));
        let siblings = versions.len()..versions.len() + own.clone().count();
        versions.extend(own.map(|(place, atom)| Version {
            clause,
            place,
            relation: atom.relation,
            target: Target::place(targets, clause.rule.head.relation),
            siblings: siblings.clone(),
            read: 0,
            limit: 0,
            plan: None,
            planned_for: 0,
        }));
    }
    versions
}
