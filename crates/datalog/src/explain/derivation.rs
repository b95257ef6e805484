//! Finding one well-founded derivation of a tuple.
//!
//! Under recursion, a rule that matches may only lead back to the tuple in question. So the search
//! goes backward, breadth first, noting every way to derive each tuple of the stratum that it meets,
//! and settles on a way only once all of its premises are settled. Earlier strata are complete, and
//! their tuples are explained when they are shown.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Match, bind_head};
use super::{Explainer, Tuple};
use crate::program::{RelationId, RelationKind};
use crate::value::Word;

/// A way costs about as much time and memory as looking at this many rows.
const WAY_COST: usize = 25;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Goal {
    pub tuple: Tuple,
    /// For a pair of an equivalence: given or derived as it stands, not by closure.
    pub direct: bool,
}

impl From<Tuple> for Goal {
    fn from(tuple: Tuple) -> Self {
        Self { tuple, direct: false }
    }
}

pub(super) enum Derivation {
    Given,
    Rule(usize, Match),
    Operator,
    /// A pair of an equivalence, from a direct pair and perhaps another that leads up to it.
    Closure(Vec<Goal>),
}

type Way<'w> = &'w mut dyn FnMut(Goal, Derivation) -> ControlFlow<()>;

/// The ways that are still waiting for premises.
#[derive(Default)]
struct Unsettled {
    ways: Vec<(Goal, Rc<Derivation>, usize)>,
    waiting_on: FxHashMap<Goal, Vec<usize>>,
    met: FxHashSet<Goal>,
    to_expand: VecDeque<Goal>,
}

impl Explainer<'_> {
    /// `None` if the search ran out of its budget.
    pub(super) fn derivation(&self, goal: &Goal) -> Option<Rc<Derivation>> {
        let mut search = Unsettled { to_expand: [goal.clone()].into(), ..Unsettled::default() };
        search.met.insert(goal.clone());
        while !self.is_settled(goal) && !self.is_exhausted() {
            let next = search.to_expand.pop_front()?;
            let _ = self.ways(&next, &mut |conclusion, derivation| {
                self.note(conclusion, derivation, &mut search);
                if self.is_settled(&next) { Break(()) } else { Continue(()) }
            });
        }
        self.derivations.borrow().get(goal).cloned()
    }

    fn is_settled(&self, goal: &Goal) -> bool {
        self.derivations.borrow().contains_key(goal)
    }

    fn note(&self, conclusion: Goal, derivation: Derivation, search: &mut Unsettled) {
        self.spend(WAY_COST);
        let stratum = self.stratum_of[conclusion.tuple.relation];
        let mut open = self.premises(&derivation);
        open.retain(|goal| {
            self.stratum_of[goal.tuple.relation] == stratum && !self.is_settled(goal)
        });
        let way = search.ways.len();
        search.ways.push((conclusion, Rc::new(derivation), open.len()));
        let mut complete = VecDeque::from_iter(open.is_empty().then_some(way));
        for premise in open {
            // The ways to a direct pair are noted together with the closure that uses it.
            if !premise.direct && search.met.insert(premise.clone()) {
                search.to_expand.push_back(premise.clone());
            }
            search.waiting_on.entry(premise).or_default().push(way);
        }
        while let Some(way) = complete.pop_front() {
            let (conclusion, derivation, _) = search.ways[way].clone();
            for user in search.waiting_on.remove(&conclusion).unwrap_or_default() {
                search.ways[user].2 -= 1;
                complete.extend((search.ways[user].2 == 0).then_some(user));
            }
            self.derivations.borrow_mut().entry(conclusion).or_insert(derivation);
        }
    }

    fn premises(&self, derivation: &Derivation) -> Vec<Goal> {
        match derivation {
            Derivation::Given | Derivation::Operator => Vec::new(),
            Derivation::Closure(links) => links.clone(),
            Derivation::Rule(index, matched) => {
                let body = self.program.rules[*index].body.iter().zip(&matched.rows);
                let atoms = body.filter_map(|(literal, row)| Some((literal.positive()?, row)));
                atoms
                    .map(|(atom, row)| Tuple { relation: atom.relation, row: row.clone() }.into())
                    .collect()
            }
        }
    }

    fn ways(&self, goal: &Goal, way: Way<'_>) -> ControlFlow<()> {
        let Tuple { relation, row } = &goal.tuple;
        let pattern: Vec<_> = row.iter().copied().map(Some).collect();
        match self.program.relations[*relation].kind {
            _ if !self.derived[*relation] => way(goal.clone(), Derivation::Given),
            RelationKind::Plain => self.direct_ways(*relation, &pattern, way),
            RelationKind::Equivalence => self.closure_ways(goal, way),
            RelationKind::Computed(_) if self.given_rows(*relation, &pattern).is_empty() => {
                way(goal.clone(), Derivation::Operator)
            }
            RelationKind::Computed(_) => way(goal.clone(), Derivation::Given),
        }
    }

    /// Every way to be given or to derive by a rule some tuple that fits `pattern`.
    fn direct_ways(
        &self,
        relation: RelationId,
        pattern: &[Option<Word>],
        way: Way<'_>,
    ) -> ControlFlow<()> {
        let direct = matches!(self.program.relations[relation].kind, RelationKind::Equivalence);
        let goal = |row| Goal { tuple: Tuple { relation, row }, direct };
        for row in self.given_rows(relation, pattern) {
            way(goal(row), Derivation::Given)?;
        }
        self.spend(self.rules_of[relation].len());
        for &index in &self.rules_of[relation] {
            let rule = &self.program.rules[index];
            let Some(start) = bind_head(&rule.head, pattern, rule.variables.len()) else {
                continue;
            };
            self.search_rule(rule).all(&start, &mut |matched| {
                let row = rule.head.pattern(&matched.bindings).into_iter().flatten().collect();
                way(goal(row), Derivation::Rule(index, matched.clone()))
            })?;
        }
        Continue(())
    }

    /// `a` and `c` are equivalent if a direct pair joins `c` to `a`, or to some `b` equivalent to `a`.
    fn closure_ways(&self, goal: &Goal, way: Way<'_>) -> ControlFlow<()> {
        let Tuple { relation, ref row } = goal.tuple;
        let (a, c) = (row[0], row[1]);
        for (pattern, far_end) in [([None, Some(c)], 0), ([Some(c), None], 1)] {
            self.direct_ways(relation, &pattern, &mut |link, derivation| {
                let b = link.tuple.row[far_end];
                let lead = (a != b && a != c).then(|| Tuple { relation, row: vec![a, b] }.into());
                way(link.clone(), derivation)?;
                way(goal.clone(), Derivation::Closure(lead.into_iter().chain([link]).collect()))
            })?;
        }
        Continue(())
    }
}
