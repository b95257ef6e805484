//! Turns an ordered body into steps.

use super::atom::Goal;
use super::body::{Body, variables_of};
use super::order::{Choice, Start};
use super::step::{Op, Plan, Variables, link};
use crate::engine::Tuning;
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::Catalog;
use crate::program::{Atom, Comparator, Comparison, Expr, Literal, Rule, Span, Term, VariableId};
use crate::value::Type;

/// Plans one rule.
pub(crate) struct Planner<'a> {
    pub(super) catalog: &'a mut Catalog,
    pub(super) guard: &'a Guard<'a>,
    pub(super) tuning: Tuning,
    /// The number of the rule's own variables.
    pub(super) variables: usize,
    /// That and the number of variables added since.
    width: usize,
}

/// The steps made so far for one body.
pub(super) struct Pipeline<'a> {
    pub body: Body<'a>,
    pub ops: Vec<Op>,
    /// Every match counts, even those that differ in no variable that is read.
    pub counts_matches: bool,
    /// The atoms of which each matching row is followed, rather than just one.
    pub enumerated: Vec<&'a Atom>,
}

impl<'a> Pipeline<'a> {
    pub fn new(body: Body<'a>, counts_matches: bool) -> Self {
        Self { body, ops: Vec::new(), counts_matches, enumerated: Vec::new() }
    }

    pub fn require_equal(&mut self, a: VariableId, b: VariableId) {
        self.ops.push(Op::Filter(Comparison {
            comparator: Comparator::Equal,
            ty: Type::Unsigned,
            left: Expr::Variable(a),
            right: Expr::Variable(b),
            span: Span::default(),
        }));
    }
}

impl<'a> Planner<'a> {
    /// With `delta`, the plan scans that literal of the body, which must be a positive atom.
    pub fn plan(
        rule: &Rule,
        delta: Option<usize>,
        catalog: &'a mut Catalog,
        guard: &'a Guard<'a>,
        tuning: Tuning,
    ) -> Flow<Plan> {
        let variables = rule.variables.len();
        let mut planner = Self { catalog, guard, tuning, variables, width: variables };
        let outputs: Variables = variables_of(&rule.head).collect();
        let body = Body::new(&rule.body, variables, &outputs);
        let order = planner.order(&body, delta.map_or(Start::Scan, Start::Delta));
        let mut pipeline = Pipeline::new(body, false);
        let (mut driver, mut choices) = (None, &order.choices[..]);
        if let [Choice::Literal(first), rest @ ..] = choices
            && let Literal::Positive(atom) = &rule.body[*first]
        {
            planner.place_filters(&mut pipeline)?;
            planner.scan(&mut pipeline, *first, atom);
            (driver, choices) = (Some(atom.relation), rest);
        }
        planner.place_all(&mut pipeline, choices)?;
        let head: Variables =
            rule.head.args.iter().map(|&t| planner.hold_term(&mut pipeline, t)).collect();
        // Proving it takes longer than finding the repeats among a few rows.
        let many =
            driver.is_some_and(|relation| planner.catalog[relation].table.len() > tuning.few);
        let distinct = delta.is_none() && many && planner.is_distinct(rule, &pipeline);
        let steps = link(pipeline.ops, &head);
        Ok(Plan {
            steps,
            head,
            width: planner.width,
            driver,
            work_per_row: order.work_per_row,
            distinct,
        })
    }

    pub(super) fn place_all(&mut self, pipeline: &mut Pipeline<'_>, choices: &[Choice]) -> Flow {
        for &choice in choices {
            self.place_filters(pipeline)?;
            match choice {
                Choice::Literal(place) if pipeline.body.is_placed(place) => {}
                Choice::Literal(place) => self.place(pipeline, place)?,
                Choice::Intersect(places, variable) => {
                    self.intersect(pipeline, places, variable)?
                }
            }
        }
        self.place_filters(pipeline)
    }

    pub(super) fn place_filters(&mut self, pipeline: &mut Pipeline<'_>) -> Flow {
        while let Some(place) = pipeline.body.next_filter() {
            self.place(pipeline, place)?;
        }
        Ok(())
    }

    fn place(&mut self, pipeline: &mut Pipeline<'_>, place: usize) -> Flow {
        let body = &mut pipeline.body;
        let op = match &body.literals[place] {
            Literal::Positive(atom) => return self.join(pipeline, place, atom, Goal::Matches),
            Literal::Negative(atom) => return self.join(pipeline, place, atom, Goal::Absence),
            Literal::Aggregate(aggregate) => return self.aggregate(pipeline, place, aggregate),
            Literal::Comparison(comparison) => match body.assignment(comparison) {
                Some((variable, value)) => {
                    body.bind(variable);
                    Op::Bind(variable, value.clone())
                }
                None => Op::Filter(comparison.clone()),
            },
            Literal::Range(range) if body.is_bound(range.result) => Op::InRange(range.clone()),
            Literal::Range(range) => {
                body.bind(range.result);
                Op::Range(range.clone())
            }
        };
        body.place(place);
        pipeline.ops.push(op);
        Ok(())
    }

    pub(super) fn fresh_variable(&mut self) -> VariableId {
        self.width += 1;
        self.width - 1
    }

    /// A variable that holds the value of `expr`.
    pub(super) fn hold(&mut self, pipeline: &mut Pipeline<'_>, expr: &Expr) -> VariableId {
        if let Expr::Variable(variable) = *expr {
            return variable;
        }
        let variable = self.fresh_variable();
        pipeline.ops.push(Op::Bind(variable, expr.clone()));
        variable
    }

    pub(super) fn hold_term(&mut self, pipeline: &mut Pipeline<'_>, term: Term) -> VariableId {
        match term {
            Term::Variable(variable) => variable,
            Term::Constant(word) => self.hold(pipeline, &Expr::Constant(word)),
            Term::Any => self.hold(pipeline, &Expr::Constant(0)),
        }
    }
}
