//! The steps that read a relation.

use smallvec::SmallVec;

use super::builder::{Pipeline, Planner};
use super::step::{Check, Fold, Intersect, Join, Op, Reads, Side, Take, Variables};
use crate::engine::guard::Flow;
use crate::engine::store::{Combine, IndexId, Order, Shape, Summary};
use crate::program::{
    AggregateFunction, Atom, Comparator, Expr, Literal, RelationId, Term, VariableId,
};
use crate::value::Type;

/// What a join is for.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Matches,
    Absence,
    /// The only atom of an aggregate, whose target, if it has one, is a variable of that atom.
    Aggregate {
        function: AggregateFunction,
        ty: Type,
        target: Option<VariableId>,
    },
}

/// An atom taken apart, given what is bound.
#[derive(Default)]
struct Parts {
    key_columns: SmallVec<[usize; 4]>,
    key: Variables,
    reads: Reads,
    /// Pairs to be found equal afterwards, for a variable written twice.
    repeats: Vec<(VariableId, VariableId)>,
}

impl Planner<'_> {
    pub(super) fn scan<'a>(&mut self, pipeline: &mut Pipeline<'a>, place: usize, atom: &'a Atom) {
        let Parts { key_columns, key, mut reads, repeats } = self.take_apart(pipeline, place, atom);
        let equal = |(column, operand)| Check {
            column,
            comparator: Comparator::Equal,
            ty: Type::Unsigned,
            operand,
        };
        reads.checks.splice(..0, key_columns.into_iter().zip(key).map(equal));
        pipeline.ops.push(Op::Scan(reads));
        pipeline.enumerated.push(atom);
        repeats.into_iter().for_each(|(a, b)| pipeline.require_equal(a, b));
    }

    pub(super) fn join<'a>(
        &mut self,
        pipeline: &mut Pipeline<'a>,
        place: usize,
        atom: &'a Atom,
        goal: Goal,
    ) -> Flow {
        let mut parts = self.take_apart(pipeline, place, atom);
        let alone = parts.repeats.is_empty() && pipeline.body.unplaced().next().is_none();
        let mut order = self.best_order(atom.relation, &parts);
        let mut take = match goal {
            Goal::Absence => Take::None,
            _ if parts.reads.binds.is_empty() && !pipeline.counts_matches => Take::First,
            _ => Take::Each,
        };
        if let Goal::Aggregate { function, ty, target } = goal
            && alone
        {
            let column = parts.reads.binds.iter().find(|bind| Some(bind.1) == target).map(|b| b.0);
            let checks = &parts.reads.checks;
            let bounded = checks.first().map(|check| (check.column, check.ty));
            let extreme = matches!(function, AggregateFunction::Min | AggregateFunction::Max);
            if checks.iter().all(|check| is_bound_on(check, bounded))
                && (extreme || ty != Type::Float || target.is_none())
            {
                return self.fold(pipeline, atom.relation, parts, bounded, (function, ty, column));
            }
            if extreme {
                // Walk in order, and stop at the first row that passes.
                order = column.map(|column| (column, ty));
                take = if function == AggregateFunction::Min { Take::First } else { Take::Last };
            }
        }
        let side = self.side(atom.relation, &mut parts, order)?;
        if take == Take::Each {
            pipeline.enumerated.push(atom);
        }
        pipeline.ops.push(Op::Join(Join { side, reads: parts.reads, take }));
        parts.repeats.into_iter().for_each(|(a, b)| pipeline.require_equal(a, b));
        Ok(())
    }

    fn fold(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        relation: RelationId,
        mut parts: Parts,
        order: Option<(usize, Type)>,
        (function, ty, column): (AggregateFunction, Type, Option<usize>),
    ) -> Flow {
        let side = self.side(relation, &mut parts, order)?;
        let index = &self.catalog[relation].indexes[side.index.slot];
        let combine = match function {
            AggregateFunction::Min => Combine::Least(Order::of(ty)),
            AggregateFunction::Max => Combine::Greatest(Order::of(ty)),
            _ => Combine::Total(ty),
        };
        let summarise =
            |column| (column, Summary::new(combine, &index.columns()[column], index.longest()));
        let target = column.map(summarise);
        let result = self.fresh_variable();
        pipeline.ops.push(Op::Fold(Box::new(Fold { side, function, ty, target, result })));
        Ok(())
    }

    pub(super) fn intersect(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        places: [usize; 2],
        variable: VariableId,
    ) -> Flow {
        let [first, second] = places.map(|place| {
            let mut parts = Parts::default();
            let (mut relation, mut sorted) = (0, 0);
            if let Literal::Positive(atom) = &pipeline.body.literals[place] {
                self.find_key(pipeline, atom, &mut parts);
                relation = atom.relation;
                sorted = atom.args.iter().take_while(|&&term| pipeline.body.knows(term)).count();
            }
            pipeline.body.place(place);
            let side = self.side(relation, &mut parts, Some((sorted, Type::Unsigned)))?;
            self.catalog[relation].indexes[side.index.slot].add_sketch();
            Ok((side, sorted))
        });
        pipeline.body.bind(variable);
        pipeline.ops.push(Op::Intersect(Intersect { sides: [first?, second?], variable }));
        Ok(())
    }

    fn find_key(&mut self, pipeline: &mut Pipeline<'_>, atom: &Atom, parts: &mut Parts) {
        parts.key_columns = pipeline.body.key(atom);
        parts.key =
            parts.key_columns.iter().map(|&c| self.hold_term(pipeline, atom.args[c])).collect();
    }

    /// Places an atom, and with it each comparison of one of its columns with something known, which
    /// can then be tested before any other column is read.
    fn take_apart(&mut self, pipeline: &mut Pipeline<'_>, place: usize, atom: &Atom) -> Parts {
        let mut parts = Parts::default();
        self.find_key(pipeline, atom, &mut parts);
        pipeline.body.place(place);
        let new_column = |body: &super::body::Body<'_>, expr: &Expr| match *expr {
            Expr::Variable(variable) if !body.is_bound(variable) => {
                atom.args.iter().position(|&term| term == Term::Variable(variable))
            }
            _ => None,
        };
        for (place, literal) in pipeline.body.literals.iter().enumerate() {
            let Literal::Comparison(c) = literal else { continue };
            // Symbols order by their text, which a column does not have.
            if pipeline.body.is_placed(place)
                || (c.ty == Type::Symbol && is_inequality(c.comparator))
            {
                continue;
            }
            for (own, comparator, other) in
                [(&c.left, c.comparator, &c.right), (&c.right, mirror(c.comparator), &c.left)]
            {
                if let Some(column) = new_column(&pipeline.body, own)
                    && pipeline.body.can_compute(other)
                {
                    let operand = self.hold(pipeline, other);
                    parts.reads.checks.push(Check { column, comparator, ty: c.ty, operand });
                    pipeline.body.place(place);
                }
            }
        }
        // An inequality rejects more rows than `!=` does.
        parts.reads.checks.sort_by_key(|check| check.comparator == Comparator::NotEqual);
        for (column, &term) in atom.args.iter().enumerate() {
            let Term::Variable(variable) = term else { continue };
            if parts.key_columns.contains(&column) {
                continue;
            }
            if pipeline.body.is_bound(variable) {
                let copy = self.fresh_variable();
                parts.reads.binds.push((column, copy));
                parts.repeats.push((variable, copy));
            } else if pipeline.body.mentions(variable) > 0
                || atom.args[column + 1..].contains(&term)
            {
                parts.reads.binds.push((column, variable));
            }
            pipeline.body.bind(variable);
        }
        parts
    }

    /// The column with the most inequalities, if keys have enough rows for sorting them to pay.
    fn best_order(&mut self, relation: RelationId, parts: &Parts) -> Option<(usize, Type)> {
        let (checks, stored) = (&parts.reads.checks, &mut self.catalog[relation]);
        let candidates = checks.iter().filter(|check| is_inequality(check.comparator));
        let bounds =
            |&order: &(usize, Type)| checks.iter().filter(|c| is_bound_on(c, Some(order))).count();
        let best = candidates.map(|check| (check.column, check.ty)).max_by_key(bounds)?;
        let long = stored.rows_per_key(&parts.key_columns, self.tuning) > self.tuning.few as f64;
        (long && stored.growing.is_none()).then_some(best)
    }

    /// Finds or builds the index, and moves the checks that its order can meet out of `parts`.
    fn side(
        &mut self,
        relation: RelationId,
        parts: &mut Parts,
        order: Option<(usize, Type)>,
    ) -> Flow<Side> {
        let Reads { checks, binds } = &mut parts.reads;
        let read = checks.iter().map(|check| check.column).chain(binds.iter().map(|bind| bind.0));
        let columns: SmallVec<[usize; 16]> = read.chain(order.map(|order| order.0)).collect();
        let bounds = checks.extract_if(.., |check| is_bound_on(check, order)).collect();
        let shape = Shape {
            key: parts.key_columns.clone(),
            order: order.map(|(c, ty)| (c, Order::of(ty))),
        };
        let slot = self.catalog[relation].index(shape, &columns, self.tuning, self.guard)?;
        Ok(Side { index: IndexId { relation, slot }, key: std::mem::take(&mut parts.key), bounds })
    }
}

fn is_inequality(comparator: Comparator) -> bool {
    !matches!(comparator, Comparator::Equal | Comparator::NotEqual)
}

fn is_bound_on(check: &Check, order: Option<(usize, Type)>) -> bool {
    is_inequality(check.comparator) && order == Some((check.column, check.ty))
}

/// The comparator that says the same with its sides exchanged.
fn mirror(comparator: Comparator) -> Comparator {
    match comparator {
        Comparator::Less => Comparator::Greater,
        Comparator::LessOrEqual => Comparator::GreaterOrEqual,
        Comparator::Greater => Comparator::Less,
        Comparator::GreaterOrEqual => Comparator::LessOrEqual,
        symmetric => symmetric,
    }
}
