//! LM-cut (Helmert and Domshlak 2009), computed incrementally (Pommerening and Helmert 2013).
//!
//! With deletes ignored, find the costliest chain of supporters to a goal, cut it just before the
//! goal, charge the cheapest operator of that cut to all of them, and repeat until the goals are
//! free. A state starts from its parent's landmarks, less those that the step between them used,
//! so it usually has only a cut or two of its own to find.

use super::landmarks::Landmarks;
use super::lists::Lists;
use super::queue::Queue;
use super::repeats::Repeats;
use super::states::true_facts;
use super::task::{Fact, Task, Weight};

const UNREACHED: u64 = u64::MAX;

/// Lower bounds for any plan from a state. `weight` holds for those that pay only `penalty`.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub penalty: u128,
    pub weight: Weight,
    /// An index into [`Landmarks::sets`].
    pub landmarks: u32,
}

/// An evaluated state, and the operator that leads from it to the one being evaluated.
#[derive(Clone, Copy)]
pub struct Parent {
    pub penalty: u128,
    pub landmarks: u32,
    pub operator: u32,
}

#[derive(Clone, Copy)]
struct Progress {
    /// Preconditions not reached yet.
    unmet: u32,
    /// The costliest precondition, once all are reached.
    supporter: Fact,
}

/// Where a fact stands in the search for one cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Unknown,
    /// A goal follows from it at no cost.
    Goal,
    /// It follows from the state without passing through the goal zone.
    Before,
    /// It does not, or is being looked into.
    Beyond,
}

pub struct LmCut<'a> {
    task: &'a Task,
    // The relaxed task: the real operators, then a free one for each way to meet a goal.
    needs: Lists,
    adds: Lists,
    consumers: Lists,
    achievers: Lists,
    /// For each goal, a fact that says it is met.
    goals: Vec<Fact>,
    repeats: Vec<Repeats<'a>>,
    /// Weights are rounded down by this many bits where their sum would not fit in a word.
    shift: u32,
    full_weights: Vec<u64>,
    unstarted: Vec<Progress>,

    pub landmarks: Landmarks,
    // Scratch space for one evaluation.
    weights: Vec<u64>,
    progress: Vec<Progress>,
    costs: Vec<u64>,
    queue: Queue,
    zones: Vec<Zone>,
    zoned: Vec<Fact>,
    cut: Vec<u32>,
    found: Vec<u32>,
}

impl<'a> LmCut<'a> {
    pub fn new(task: &'a Task) -> Self {
        let always = task.facts as Fact;
        let (mut needs, mut adds) = (Lists::default(), Lists::default());
        let mut relaxed = |conditions: &[Fact], effects: &[Fact]| {
            needs.push(if conditions.is_empty() {
                std::slice::from_ref(&always)
            } else {
                conditions
            });
            adds.push(effects);
        };
        task.operators
            .iter()
            .for_each(|operator| relaxed(&operator.needs, &task.may_add(operator)));
        let (mut goals, mut facts) = (Vec::new(), always + 1);
        for goal in &task.goals {
            if let [way] = &goal.ways[..]
                && let [only] = way[..]
            {
                goals.push(only);
            } else {
                goal.ways.iter().for_each(|way| relaxed(way, &[facts]));
                goals.push(facts);
                facts += 1;
            }
        }
        let total = task
            .operators
            .iter()
            .fold(1, |sum: Weight, operator| sum.saturating_add(operator.weight));
        let shift = total.ilog2().saturating_sub(61);
        let mut full_weights: Vec<u64> =
            task.operators.iter().map(|operator| (operator.weight >> shift) as u64).collect();
        full_weights.resize(needs.len(), 0);
        let unstarted: Vec<Progress> = (0..needs.len() as u32)
            .map(|index| Progress { unmet: needs[index].len() as u32, supporter: Fact::MAX })
            .collect();
        Self {
            task,
            consumers: needs.inverse(facts as usize),
            achievers: adds.inverse(facts as usize),
            needs,
            adds,
            goals,
            repeats: Repeats::all(task),
            shift,
            weights: full_weights.clone(),
            full_weights,
            progress: unstarted.clone(),
            unstarted,
            landmarks: Landmarks::default(),
            costs: vec![UNREACHED; facts as usize],
            queue: Queue::default(),
            zones: vec![Zone::Unknown; facts as usize],
            zoned: Vec::new(),
            cut: Vec::new(),
            found: Vec::new(),
        }
    }

    /// `None` if a required goal cannot be reached from `state`.
    pub fn evaluate(&mut self, state: &[u64], parent: Option<Parent>) -> Option<Estimate> {
        // Counters claim their share of the weights first, which old landmarks would have spent.
        let parent = parent.filter(|_| self.repeats.is_empty());
        let mut bound = self.inherit(parent);
        self.explore(state);
        let lost = self
            .goals
            .iter()
            .zip(&self.task.goals)
            .filter(|(met, _)| self.costs[**met as usize] == UNREACHED);
        let penalty = lost.map(|(_, goal)| goal.penalty).sum::<Option<u128>>()?;
        if parent.is_some_and(|parent| parent.penalty != penalty) {
            // Some inherited landmarks may be on the way to a goal that is now given up.
            return self.evaluate(state, None);
        }
        if !self.repeats.is_empty() {
            for repeats in &self.repeats {
                if self.costs[self.goals[repeats.goal] as usize] != UNREACHED {
                    bound += Weight::from(repeats.charge(state, &mut self.weights));
                }
            }
            self.explore(state);
        }
        // Each cut makes one more operator free, so this ends.
        while let Some(goal) = self.costliest_goal() {
            self.find_cut(goal);
            let share = self.cut.iter().map(|&operator| self.weights[operator as usize]).min()?;
            bound += Weight::from(share);
            self.found.push(self.landmarks.intern(share, &self.cut));
            self.discount_cut(share);
        }
        Some(Estimate {
            penalty,
            weight: bound << self.shift,
            landmarks: self.landmarks.sets.push(&self.found),
        })
    }

    /// For each of `operators`, the bound that its successor inherits from a state's landmarks.
    pub fn bequests(&mut self, landmarks: u32, operators: &[u32], bounds: &mut Vec<Weight>) {
        let (spent, mut total) = (&mut self.weights, 0);
        operators.iter().for_each(|&operator| spent[operator as usize] = 0);
        for (_, share, members) in self.landmarks.of(landmarks) {
            total += share;
            members.iter().for_each(|&member| {
                spent[member as usize] = spent[member as usize].wrapping_add(share)
            });
        }
        bounds.clear();
        bounds.extend(
            operators
                .iter()
                .map(|&operator| Weight::from(total - spent[operator as usize]) << self.shift),
        );
    }

    fn inherit(&mut self, parent: Option<Parent>) -> Weight {
        self.weights.copy_from_slice(&self.full_weights);
        self.found.clear();
        let Some(parent) = parent else { return 0 };
        let mut bound = 0;
        for (index, share, members) in self.landmarks.of(parent.landmarks) {
            if members.binary_search(&parent.operator).is_err() {
                members.iter().for_each(|&member| self.weights[member as usize] -= share);
                self.found.push(index);
                bound += share;
            }
        }
        Weight::from(bound)
    }

    /// h-max: the cost of each fact, where an operator costs its weight plus its supporter.
    fn explore(&mut self, state: &[u64]) {
        self.progress.copy_from_slice(&self.unstarted);
        self.costs.fill(UNREACHED);
        let Self { costs, queue, progress, weights, consumers, adds, task, .. } = self;
        let (costs, progress) = (&mut costs[..], &mut progress[..]);
        for fact in true_facts(state, task.facts).chain([task.facts as Fact]) {
            costs[fact as usize] = 0;
            queue.push(0, fact);
        }
        while let Some((cost, fact)) = queue.pop() {
            if costs[fact as usize] < cost {
                continue;
            }
            for &operator in &consumers[fact] {
                let progress = &mut progress[operator as usize];
                progress.unmet -= 1;
                if progress.unmet == 0 {
                    progress.supporter = fact;
                    offer(&adds[operator], cost + weights[operator as usize], costs, queue);
                }
            }
        }
    }

    fn costliest_goal(&self) -> Option<Fact> {
        let open =
            self.goals.iter().filter(|&&goal| !matches!(self.costs[goal as usize], 0 | UNREACHED));
        open.max_by_key(|&&goal| self.costs[goal as usize]).copied()
    }

    /// Leaves in `cut` the operators that lead from before the goal zone into it. Both zones are
    /// found backward from the goal, so the work is near the size of the cut, not of the task.
    fn find_cut(&mut self, goal: Fact) {
        self.cut.clear();
        self.mark(goal, Zone::Goal);
        let mut next = 0;
        while let Some(&fact) = self.zoned.get(next) {
            next += 1;
            for &operator in &self.achievers[fact] {
                let Progress { unmet: 0, supporter } = self.progress[operator as usize] else {
                    continue;
                };
                if self.weights[operator as usize] > 0 {
                    self.cut.push(operator);
                } else if self.zones[supporter as usize] == Zone::Unknown {
                    self.zones[supporter as usize] = Zone::Goal;
                    self.zoned.push(supporter);
                }
            }
        }
        let mut cut = std::mem::take(&mut self.cut);
        cut.retain(|&operator| {
            self.is_before(self.progress[operator as usize].supporter, self.costs[goal as usize])
        });
        cut.sort_unstable();
        cut.dedup();
        self.cut = cut;
        self.zoned.drain(..).for_each(|fact| self.zones[fact as usize] = Zone::Unknown);
    }

    /// Nothing in the goal zone is cheaper than the goal, so whatever is cheaper lies before it.
    fn is_before(&mut self, start: Fact, goal_cost: u64) -> bool {
        if self.costs[start as usize] < goal_cost {
            return true;
        }
        if self.zones[start as usize] != Zone::Unknown {
            return self.zones[start as usize] == Zone::Before;
        }
        let first = self.zoned.len();
        self.mark(start, Zone::Beyond);
        let mut next = first;
        while let Some(&fact) = self.zoned.get(next) {
            next += 1;
            for &operator in &self.achievers[fact] {
                let Progress { unmet: 0, supporter } = self.progress[operator as usize] else {
                    continue;
                };
                let zone = self.zones[supporter as usize];
                if zone == Zone::Before || self.costs[supporter as usize] < goal_cost {
                    // Nothing was learnt about the others that were passed on the way.
                    self.zoned
                        .drain(first..)
                        .for_each(|fact| self.zones[fact as usize] = Zone::Unknown);
                    self.mark(fact, Zone::Before);
                    self.mark(start, Zone::Before);
                    return true;
                } else if zone == Zone::Unknown {
                    self.zones[supporter as usize] = Zone::Beyond;
                    self.zoned.push(supporter);
                }
            }
        }
        false
    }

    fn mark(&mut self, fact: Fact, zone: Zone) {
        self.zones[fact as usize] = zone;
        self.zoned.push(fact);
    }

    /// Makes the cut cheaper, and brings costs and supporters up to date.
    fn discount_cut(&mut self, share: u64) {
        let Self { costs, queue, progress, weights, consumers, needs, adds, cut, .. } = self;
        let resupport = |operator: u32,
                         progress: &mut Progress,
                         weight: u64,
                         costs: &mut [u64],
                         queue: &mut Queue| {
            for &need in &needs[operator] {
                if costs[need as usize] > costs[progress.supporter as usize] {
                    progress.supporter = need;
                }
            }
            offer(&adds[operator], costs[progress.supporter as usize] + weight, costs, queue);
        };
        for &operator in cut.iter() {
            weights[operator as usize] -= share;
            resupport(
                operator,
                &mut progress[operator as usize],
                weights[operator as usize],
                costs,
                queue,
            );
        }
        while let Some((cost, fact)) = queue.pop() {
            if costs[fact as usize] < cost {
                continue;
            }
            for &operator in &consumers[fact] {
                let progress = &mut progress[operator as usize];
                if progress.supporter == fact {
                    resupport(operator, progress, weights[operator as usize], costs, queue);
                }
            }
        }
    }
}

#[inline]
fn offer(facts: &[Fact], cost: u64, costs: &mut [u64], queue: &mut Queue) {
    for &fact in facts {
        if cost < costs[fact as usize] {
            costs[fact as usize] = cost;
            queue.push(cost, fact);
        }
    }
}
