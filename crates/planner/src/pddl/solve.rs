//! From a PDDL task to a plan: ground it, search, and check the result against the task as read.

use std::sync::Arc;

use lifeworld_datalog::program::{
    self, Comparator, Comparison, Expr, Literal, Program, Rule, Span, Term, Variable,
};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::value::{Type, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Action, Atom, Charge, Condition, Pddl};
use super::problem::bind;
use crate::ground::{self, Schema, plain_relation};
use crate::search::{self, Goal, Meter, Operator, Task};
use crate::{Budget, Cost, Error, Plan, Step};

/// A PDDL task ready for search.
#[derive(Clone, Debug)]
pub struct Grounded<'a> {
    pddl: &'a Pddl,
    task: Task,
    /// By operator: the action, its arguments and its cost.
    steps: Vec<(usize, Vec<Word>, Cost)>,
}

impl Pddl {
    /// A cheapest plan. Grounding counts against the time budget too.
    pub fn plan(&self, budget: Budget) -> Result<Plan, Error> {
        let mut meter = Meter::start(budget);
        match self.ground(Budget { time: meter.time_left(), ..budget }) {
            Ok(grounded) => grounded.solve(&mut meter),
            Err(_) if meter.time_left().is_zero() => {
                Ok(Plan::new(None, Some(search::Limit::Time), &meter))
            }
            Err(error) => Err(error),
        }
    }

    pub fn ground(&self, budget: Budget) -> Result<Grounded<'_>, Error> {
        let mut lowering = Lowering::new(self);
        let mut schemas: Vec<_> = self
            .actions
            .entries
            .iter()
            .map(|(name, action)| lowering.schema(name, action))
            .collect();
        // One schema for each literal of the goal, since a goal can have thousands.
        for condition in &self.goal {
            schemas.push(lowering.schema(
                "goal",
                &Action { conditions: vec![condition.clone()], ..Action::default() },
            ));
        }
        let Lowering { program, rows, .. } = lowering;
        let grounding = ground::ground(
            &program,
            Arc::new(Symbols::default()),
            &schemas,
            |id| rows[id].clone(),
            budget.time,
        )?;

        let (mut task, mut steps) = (Task::over_atoms(grounding.initial), Vec::new());
        task.goals = vec![Goal { ways: Vec::new(), penalty: None }; self.goal.len()];
        for instance in grounding.instances {
            if let Some(goal) = instance.schema.checked_sub(self.actions.entries.len()) {
                task.goals[goal].ways.push(instance.needs);
            } else if let Some(cost) = self.cost(instance.schema, &instance.args) {
                task.operators.push(Operator::on_atoms(
                    steps.len(),
                    instance.needs,
                    &instance.adds,
                    &instance.removes,
                ));
                steps.push((instance.schema, instance.args, cost));
            }
        }
        let costs: Vec<Cost> = steps.iter().map(|&(_, _, cost)| cost).collect();
        task.operators
            .iter_mut()
            .zip(Cost::in_common_units(&costs))
            .for_each(|(operator, weight)| operator.weight = weight);
        Ok(Grounded { pddl: self, task, steps })
    }

    /// `None` if a function has no value there, which in PDDL means that the action cannot apply.
    fn cost(&self, action: usize, args: &[Word]) -> Option<Cost> {
        let amount = |charge: &Charge| match charge {
            Charge::Fixed(cost) => Some(*cost),
            Charge::Function(atom) => self.values.get(&atom.bind(args)).copied(),
        };
        if self.has_metric {
            self.actions.entries[action].1.charges.iter().map(amount).sum()
        } else {
            Some(Cost::ONE)
        }
    }

    /// Whether the steps apply in turn and reach the goal, judged without grounding or search.
    fn accepts<'s>(&self, steps: impl Iterator<Item = (usize, &'s [Word])>) -> bool {
        let mut state: FxHashSet<_> = self.init.iter().cloned().collect();
        let hold = |conditions: &[Condition], args: &[Word], state: &FxHashSet<_>| {
            conditions.iter().all(|condition| match condition {
                Condition::Atom(atom, truth) => state.contains(&atom.bind(args)) == *truth,
                Condition::Equal([left, right], truth) => {
                    (bind(left, args) == bind(right, args)) == *truth
                }
            })
        };
        for (action, args) in steps {
            let action = &self.actions.entries[action].1;
            if !hold(&action.conditions, args, &state) {
                return false;
            }
            for atom in &action.deletes {
                state.remove(&atom.bind(args));
            }
            state.extend(action.adds.iter().map(|atom| atom.bind(args)));
        }
        hold(&self.goal, &[], &state)
    }
}

impl Grounded<'_> {
    pub fn search(self, budget: Budget) -> Result<Plan, Error> {
        self.solve(&mut Meter::start(budget))
    }

    fn solve(self, meter: &mut Meter) -> Result<Plan, Error> {
        let Self { pddl, task, steps } = self;
        let outcome = search::solve(task, meter);
        let chosen: Option<Vec<_>> =
            outcome.plan.map(|ids| ids.iter().map(|&id| &steps[id]).collect());
        if chosen.as_ref().is_some_and(|chosen| {
            !pddl.accepts(chosen.iter().map(|(action, args, _)| (*action, &args[..])))
        }) {
            return Err(Error::Replay(
                "the plan found does not solve the task, which is a fault in the planner"
                    .to_owned(),
            ));
        }
        let named = |(action, args, cost): &(usize, Vec<Word>, Cost)| {
            let args =
                args.iter().map(|&object| pddl.objects.entries[object as usize].0.as_str().into());
            Step::new(&pddl.actions.entries[*action].0, args.collect(), *cost)
        };
        Ok(Plan::new(
            chosen.map(|chosen| chosen.into_iter().map(named).collect()),
            outcome.stopped_by,
            meter,
        ))
    }
}

/// The task as relations: one for each predicate, in order, and one for each set of types in use.
struct Lowering<'a> {
    pddl: &'a Pddl,
    program: Program,
    rows: Vec<Rows>,
    type_relations: FxHashMap<Vec<usize>, usize>,
}

impl<'a> Lowering<'a> {
    fn new(pddl: &'a Pddl) -> Self {
        let mut lowering = Self {
            pddl,
            program: Program::default(),
            rows: Vec::new(),
            type_relations: FxHashMap::default(),
        };
        for (name, arity) in &pddl.predicates.entries {
            lowering.relation(name, Rows::new(*arity));
        }
        pddl.init.iter().for_each(|(predicate, row)| lowering.rows[*predicate].push(row));
        lowering
    }

    fn relation(&mut self, name: &str, rows: Rows) -> usize {
        self.program
            .relations
            .push(plain_relation(name, std::iter::repeat_n(Type::Number, rows.arity())));
        self.rows.push(rows);
        self.rows.len() - 1
    }

    fn schema(&mut self, name: &str, action: &Action) -> Schema {
        let span = Span::default();
        let atom =
            |atom: &Atom| program::Atom { relation: atom.symbol, args: atom.args.clone(), span };
        let expr = |term: &Term| {
            if let Term::Variable(id) = term {
                Expr::Variable(*id)
            } else {
                Expr::Constant(bind(term, &[]))
            }
        };
        let literal = |condition: &Condition| match condition {
            Condition::Atom(it, true) => Literal::Positive(atom(it)),
            Condition::Atom(it, false) => Literal::Negative(atom(it)),
            Condition::Equal([left, right], truth) => {
                let comparator = if *truth { Comparator::Equal } else { Comparator::NotEqual };
                Literal::Comparison(Comparison {
                    comparator,
                    ty: Type::Number,
                    left: expr(left),
                    right: expr(right),
                    span,
                })
            }
        };
        let (mut body, mut variables): (Vec<_>, _) =
            (action.conditions.iter().map(literal).collect(), Vec::new());
        for (name, types) in &action.parameters.entries {
            let relation = self.type_relation(types);
            body.push(Literal::Positive(program::Atom {
                relation,
                args: vec![Term::Variable(variables.len())],
                span,
            }));
            variables.push(Variable { name: Some(name.clone()), ty: Type::Number });
        }
        let args = (0..variables.len()).map(Term::Variable).collect();
        let head =
            program::Atom { relation: self.relation(name, Rows::new(variables.len())), args, span };
        Schema {
            rule: Rule { head, body, variables, span },
            adds: action.adds.iter().map(atom).collect(),
            removes: action.deletes.iter().map(atom).collect(),
        }
    }

    fn type_relation(&mut self, types: &[usize]) -> usize {
        if let Some(&relation) = self.type_relations.get(types) {
            return relation;
        }
        let relation = self.relation(
            &self.pddl.types.entries[types[0]].0,
            Rows::from_words(1, self.pddl.members(types)),
        );
        self.type_relations.insert(types.to_vec(), relation);
        relation
    }
}
