//! Plans an aggregate as a pipeline inside its rule's.

use super::atom::Goal;
use super::body::Body;
use super::builder::{Pipeline, Planner};
use super::order::{Choice, Start};
use super::step::{Aggregation, Memo, Op, Variables, each_variable, link};
use crate::engine::guard::Flow;
use crate::program::{Aggregate, AggregateFunction, Expr, Literal, Term};
use crate::value::Type;

impl Planner<'_> {
    pub(super) fn aggregate(
        &mut self,
        outer: &mut Pipeline<'_>,
        place: usize,
        aggregate: &Aggregate,
    ) -> Flow {
        let Aggregate { function, ty, ref target, .. } = *aggregate;
        let mut outputs = Variables::new();
        target.iter().for_each(|target| each_variable(target, &mut |v| outputs.push(v)));
        let mut body = Body::new(&aggregate.body, self.variables, &outputs);
        aggregate.outer.iter().for_each(|&variable| body.bind(variable));
        let order = self.order(&body, Start::Nested);
        let extreme = matches!(function, AggregateFunction::Min | AggregateFunction::Max);
        let mut inner = Pipeline::new(body, !extreme);

        self.place_filters(&mut inner)?;
        if let [Choice::Literal(only)] = order.choices[..]
            && let Literal::Positive(atom) = &aggregate.body[only]
            && let Some(target) = match *target {
                None => Some(None),
                Some(Expr::Variable(v)) if ty != Type::Symbol && !inner.body.is_bound(v) => {
                    atom.args.contains(&Term::Variable(v)).then_some(Some(v))
                }
                Some(_) => None,
            }
        {
            self.join(&mut inner, only, atom, Goal::Aggregate { function, ty, target })?;
        }
        self.place_all(&mut inner, &order.choices)?;

        let folded = match inner.ops.last() {
            Some(Op::Fold(fold)) => Some(fold.result),
            _ => None,
        };
        let value = folded.or_else(|| Some(self.hold(&mut inner, target.as_ref()?)));
        let group = self.fresh_variable();
        let outputs: Variables = value.into_iter().chain([group]).collect();
        let tests = outer.body.is_bound(aggregate.result);
        let result = if tests { self.fresh_variable() } else { aggregate.result };
        outer.ops.push(Op::Aggregate(Box::new(Aggregation {
            function,
            ty,
            outer: aggregate.outer.iter().copied().collect(),
            steps: link(inner.ops, &outputs),
            group,
            value,
            folded: folded.is_some(),
            memo: folded.is_none().then(Memo::default),
            result,
        })));
        if tests {
            outer.require_equal(aggregate.result, result);
        }
        outer.body.place(place);
        outer.body.bind(aggregate.result);
        Ok(())
    }
}
