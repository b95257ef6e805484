//! A*, evaluating a state only when it reaches the front of the queue.
//!
//! Until then it waits under the bound that it inherits from its parent's landmarks, which costs
//! next to nothing, so most states of the last layer are never evaluated at all. LM-cut is not
//! consistent, so a state reached by a lighter path is opened again.

use std::collections::BTreeMap;

use super::Outcome;
use super::budget::{Allowance, Limit, Meter};
use super::lmcut::{LmCut, Parent};
use super::states::{Seen, Space};
use super::stubborn::Stubborn;
use super::task::{Task, Weight};

/// How good a plan is: the penalty for the goals it leaves, then its weight. Lower is better.
type Score = (u128, Weight);

const NO_PLAN: Score = (u128::MAX, Weight::MAX);
const NONE: u32 = u32::MAX;
/// The part of a budget that is kept back, to find some plan if the best one is out of reach.
const RESERVE: f64 = 0.15;
/// How much more the hurried search trusts the estimate than the weight so far.
const HURRY: Weight = 8;
/// How many free steps the hurried search takes to be worth the cheapest paid one.
const FREE_STEPS_PER_PAID: Weight = 16;

/// Solves one part, leaving some of the budget for the others, of which `parts_left` counts it too.
pub fn search(task: &Task, meter: &mut Meter, parts_left: usize) -> Outcome {
    // Twice an even share, since most parts use next to none of theirs.
    let share = 2.0 / (parts_left + 1) as f64;
    let whole = meter.allow(share);
    let (mut best, stopped_by) =
        Search::new(task, 1).run(meter.allow(share * (1.0 - RESERVE)), meter);
    if stopped_by.is_some() {
        let priced = with_free_steps_priced(task);
        let (hurried, _) = Search::new(&priced, HURRY).run(whole, meter);
        let hurried = hurried.map(|((penalty, _), ids)| ((penalty, weight_of(task, &ids)), ids));
        best = best.into_iter().chain(hurried).min();
    }
    Outcome { plan: best.map(|(_, steps)| steps), stopped_by }
}

/// A free step, which weighs at most 1, may move a counter for ever. Unless it is given a price,
/// all those states come before any paid step that the estimate does not reward.
fn with_free_steps_priced(task: &Task) -> Task {
    let paid = task.operators.iter().map(|operator| operator.weight).filter(|&weight| weight > 1);
    let price = paid.min().unwrap_or(0) / FREE_STEPS_PER_PAID;
    let mut priced = task.clone();
    for operator in &mut priced.operators {
        operator.weight = operator.weight.max(price);
    }
    priced
}

fn weight_of(task: &Task, ids: &[usize]) -> Weight {
    let weights: BTreeMap<usize, Weight> =
        task.operators.iter().map(|operator| (operator.id, operator.weight)).collect();
    ids.iter().map(|id| weights[id]).fold(0, Weight::saturating_add)
}

struct Node {
    /// The weight of the lightest known path here.
    so_far: Weight,
    /// Lower bounds on what is still to pay.
    to_go: Weight,
    penalty: u128,
    parent: u32,
    operator: u32,
    /// `NONE` until it is evaluated.
    landmarks: u32,
    open: bool,
}

struct Search<'a> {
    task: &'a Task,
    space: Space<'a>,
    heuristic: LmCut<'a>,
    stubborn: Option<Stubborn<'a>>,
    /// 1 for an optimal search.
    hurry: Weight,
    seen: Seen,
    nodes: Vec<Node>,
    /// By score and then by what is still to pay. A node may also be under keys it no longer has.
    queue: BTreeMap<(Score, Weight), Vec<u32>>,
    best: (Score, u32),
    /// The lowest score that a state with an unlisted value could have led to.
    unexplored: Score,
    // Scratch space for one expansion.
    applicable: Vec<u32>,
    bequests: Vec<Weight>,
    successor: Vec<u64>,
}

impl<'a> Search<'a> {
    fn new(task: &'a Task, hurry: Weight) -> Self {
        let space = Space::new(task);
        let initial = space.initial();
        Self {
            task,
            space,
            heuristic: LmCut::new(task),
            stubborn: Stubborn::new(task),
            hurry,
            seen: Seen::new(initial.len()),
            nodes: Vec::new(),
            queue: BTreeMap::new(),
            best: (NO_PLAN, NONE),
            unexplored: NO_PLAN,
            applicable: Vec::new(),
            bequests: Vec::new(),
            successor: initial,
        }
    }

    fn run(
        mut self,
        allowance: Allowance,
        meter: &mut Meter,
    ) -> (Option<(Score, Vec<usize>)>, Option<Limit>) {
        self.reach(Node {
            so_far: 0,
            to_go: 0,
            penalty: 0,
            parent: NONE,
            operator: NONE,
            landmarks: NONE,
            open: true,
        });
        let mut stopped_by = None;
        while let Some(id) = self.next() {
            stopped_by = meter.exceeded(allowance, self.bytes());
            if stopped_by.is_some() {
                break;
            }
            if self.nodes[id as usize].landmarks != NONE || self.evaluate(id) {
                let before = self.nodes.len();
                self.expand(id);
                meter.expanded += 1;
                meter.generated += (self.nodes.len() - before) as u64;
            }
        }
        let (score, last) = self.best;
        let plan = (last != NONE).then(|| (score, self.path_to(last)));
        (plan, stopped_by.or((self.unexplored < score).then_some(Limit::Values)))
    }

    fn key(&self, id: u32) -> (Score, Weight) {
        let node = &self.nodes[id as usize];
        (
            (node.penalty, node.so_far.saturating_add(node.to_go.saturating_mul(self.hurry))),
            node.to_go,
        )
    }

    fn enqueue(&mut self, id: u32) {
        self.nodes[id as usize].open = true;
        let key = self.key(id);
        if key.0 < self.best.0 {
            self.queue.entry(key).or_default().push(id);
        }
    }

    /// Closes and returns the most promising node, unless none could beat the best plan.
    fn next(&mut self) -> Option<u32> {
        loop {
            let mut front = self.queue.first_entry().filter(|front| front.key().0 < self.best.0)?;
            let key = *front.key();
            let Some(id) = front.get_mut().pop() else {
                front.remove();
                continue;
            };
            if self.nodes[id as usize].open && self.key(id) == key {
                self.nodes[id as usize].open = false;
                return Some(id);
            }
        }
    }

    /// Returns whether the node is still the most promising. If not, it is queued or dropped.
    fn evaluate(&mut self, id: u32) -> bool {
        let (node, before) = (&self.nodes[id as usize], self.key(id));
        let parent = self.nodes.get(node.parent as usize);
        let parent = parent.map(|parent| Parent {
            penalty: parent.penalty,
            landmarks: parent.landmarks,
            operator: node.operator,
        });
        let estimate = self.heuristic.evaluate(self.seen.get(id), parent);
        let node = &mut self.nodes[id as usize];
        let Some(estimate) = estimate else {
            (node.penalty, node.to_go) = NO_PLAN;
            return false;
        };
        (node.penalty, node.to_go) =
            (node.penalty, node.to_go).max((estimate.penalty, estimate.weight));
        node.landmarks = estimate.landmarks;
        let unchanged = self.key(id) == before;
        if !unchanged {
            self.enqueue(id);
        }
        unchanged
    }

    fn expand(&mut self, id: u32) {
        let Node { so_far, to_go, penalty, landmarks, .. } = self.nodes[id as usize];
        self.space.applicable(self.seen.get(id), &mut self.applicable);
        if let Some(stubborn) = &mut self.stubborn {
            stubborn.prune(self.seen.get(id), &mut self.applicable);
        }
        // Ties are served last in, first out, and should go to the operator that was written first.
        self.applicable.sort_unstable_by(|a, b| b.cmp(a));
        self.heuristic.bequests(landmarks, &self.applicable, &mut self.bequests);
        for index in 0..self.applicable.len() {
            let operator = self.applicable[index];
            let weight = self.task.operators[operator as usize].weight;
            let (so_far, to_go) = (
                so_far.saturating_add(weight),
                to_go.saturating_sub(weight).max(self.bequests[index]),
            );
            self.successor.copy_from_slice(self.seen.get(id));
            match self.space.apply(operator, &mut self.successor) {
                Some(()) => self.reach(Node {
                    so_far,
                    to_go,
                    penalty,
                    parent: id,
                    operator,
                    landmarks: NONE,
                    open: true,
                }),
                None => {
                    self.unexplored = self.unexplored.min((penalty, so_far.saturating_add(to_go)))
                }
            }
        }
    }

    /// Records a path to the state in `successor`.
    fn reach(&mut self, arrival: Node) {
        let (id, is_new) = self.seen.insert(&self.successor);
        if is_new {
            self.nodes.push(arrival);
        } else {
            let node = &mut self.nodes[id as usize];
            let bound = (arrival.penalty, arrival.to_go);
            let sharper = node.open && node.landmarks == NONE && bound > (node.penalty, node.to_go);
            if sharper {
                (node.penalty, node.to_go) = bound;
            }
            if arrival.so_far < node.so_far {
                (node.so_far, node.parent, node.operator) =
                    (arrival.so_far, arrival.parent, arrival.operator);
            } else if !sharper {
                return;
            }
        }
        if let Some(penalty) = self.space.penalty(&self.successor) {
            self.best = self.best.min(((penalty, self.nodes[id as usize].so_far), id));
        }
        self.enqueue(id);
    }

    fn path_to(&self, last: u32) -> Vec<usize> {
        let nodes = std::iter::successors(self.nodes.get(last as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let steps = nodes.filter_map(|node| self.task.operators.get(node.operator as usize));
        let mut ids: Vec<usize> = steps.map(|operator| operator.id).collect();
        ids.reverse();
        ids
    }

    fn bytes(&self) -> usize {
        self.seen.bytes()
            + self.heuristic.landmarks.bytes()
            + self.nodes.len() * (size_of::<Node>() + 8)
    }
}
