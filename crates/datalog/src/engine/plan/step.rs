//! The steps of a plan. Each takes a batch of bindings and drops, extends or multiplies its rows.
//!
//! Steps read only variables: a constant or an expression is first bound to one of the plan's own.

use std::sync::RwLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::store::{IndexId, Summary};
use crate::program::{
    AggregateFunction, Comparator, Comparison, Expr, Range, RelationId, VariableId,
};
use crate::value::{Type, Word};

pub(super) type Variables = SmallVec<[VariableId; 8]>;

pub(crate) struct Plan {
    pub steps: Vec<Step>,
    pub head: Variables,
    /// The number of variables.
    pub width: usize,
    /// The relation that [`Op::Scan`] reads. Its rows are what threads share out.
    pub driver: Option<RelationId>,
    /// An estimate of the row operations that each scanned row leads to.
    pub work_per_row: f64,
    /// Whether it is certain that no head tuple is produced twice.
    pub distinct: bool,
}

pub(crate) struct Step {
    pub op: Op,
    /// The variables bound before this step and read after it.
    pub carry: Variables,
}

pub(crate) enum Op {
    Scan(Reads),
    Join(Join),
    Intersect(Intersect),
    Filter(Comparison),
    /// Drops the rows where the expression has no value.
    Bind(VariableId, Expr),
    Range(Range),
    /// A range whose result is already bound.
    InRange(Range),
    Aggregate(Box<Aggregation>),
    Fold(Box<Fold>),
}

/// What is asked of each candidate row of a relation, and what is taken from those that pass.
#[derive(Default)]
pub(crate) struct Reads {
    pub checks: Vec<Check>,
    /// A column, and the variable that it binds.
    pub binds: SmallVec<[(usize, VariableId); 8]>,
}

/// `column comparator operand`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub column: usize,
    pub comparator: Comparator,
    pub ty: Type,
    pub operand: VariableId,
}

/// The rows of an index that have a given key.
pub(crate) struct Side {
    pub index: IndexId,
    pub key: Variables,
    /// Inequalities on the column that the index sorts by, met by binary search.
    pub bounds: Vec<Check>,
}

pub(crate) struct Join {
    pub side: Side,
    pub reads: Reads,
    pub take: Take,
}

/// Which of the matching rows a join goes on with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Take {
    Each,
    First,
    Last,
    /// It goes on only if there are none.
    None,
}

/// Binds a variable to each value that two sorted lists share: the step that closes a cycle.
pub(crate) struct Intersect {
    /// Each with its sorted column.
    pub sides: [(Side, usize); 2],
    pub variable: VariableId,
}

/// An aggregate: a plan of its own, started with one row for each distinct value of `outer`.
pub(crate) struct Aggregation {
    pub function: AggregateFunction,
    pub ty: Type,
    pub outer: Variables,
    pub steps: Vec<Step>,
    /// Numbers the starting rows, and so tells which of them a match belongs to.
    pub group: VariableId,
    /// What is folded. Absent for a count of matches.
    pub value: Option<VariableId>,
    /// The steps end with the answer itself, at most once for each group.
    pub folded: bool,
    /// Absent where working the answer out is as quick as remembering it.
    pub memo: Option<Memo>,
    pub result: VariableId,
}

/// Answers by outer values, shared between threads and between the rounds of a recursion.
pub(crate) type Memo = RwLock<FxHashMap<SmallVec<[Word; 2]>, Option<Word>>>;

/// Aggregates a key's rows without visiting them. Drops a row whose key has none.
pub(crate) struct Fold {
    pub side: Side,
    pub function: AggregateFunction,
    pub ty: Type,
    /// The column folded, and its summary. Absent for a count.
    pub target: Option<(usize, Summary)>,
    pub result: VariableId,
}

impl Op {
    fn visit(&self, read: &mut impl FnMut(VariableId), bind: &mut impl FnMut(VariableId)) {
        let mut reads = |reads: &Reads, read: &mut dyn FnMut(VariableId)| {
            reads.checks.iter().for_each(|check| read(check.operand));
            reads.binds.iter().for_each(|&(_, variable)| bind(variable));
        };
        match self {
            Self::Scan(scan) => reads(scan, read),
            Self::Join(join) => {
                reads(&join.reads, read);
                join.side.inputs().for_each(read);
            }
            Self::Intersect(Intersect { sides, variable }) => {
                sides.iter().flat_map(|(side, _)| side.inputs()).for_each(read);
                bind(*variable);
            }
            Self::Filter(Comparison { left, right, .. }) => {
                [left, right].into_iter().for_each(|expr| each_variable(expr, read));
            }
            Self::Bind(variable, expr) => {
                each_variable(expr, read);
                bind(*variable);
            }
            Self::Range(range) | Self::InRange(range) => {
                range_ends(range).for_each(|expr| each_variable(expr, read));
                if matches!(self, Self::Range(_)) { bind(range.result) } else { read(range.result) }
            }
            Self::Aggregate(aggregation) => {
                aggregation.outer.iter().copied().for_each(read);
                bind(aggregation.result);
            }
            Self::Fold(fold) => {
                fold.side.inputs().for_each(read);
                bind(fold.result);
            }
        }
    }
}

impl Side {
    fn inputs(&self) -> impl Iterator<Item = VariableId> {
        self.key.iter().copied().chain(self.bounds.iter().map(|bound| bound.operand))
    }
}

/// Makes steps of `ops`, carrying each variable only as far as its last use, or to the end for
/// `outputs`.
pub(super) fn link(ops: Vec<Op>, outputs: &[VariableId]) -> Vec<Step> {
    let mut live = Variables::new();
    let revive = |live: &mut Variables, variables: &[VariableId]| {
        for variable in variables {
            if !live.contains(variable) {
                live.push(*variable);
            }
        }
    };
    revive(&mut live, outputs);
    let mut steps: Vec<_> =
        ops.into_iter().map(|op| Step { op, carry: Variables::new() }).collect();
    for step in steps.iter_mut().rev() {
        let mut inputs = Variables::new();
        step.op.visit(&mut |read| inputs.push(read), &mut |bound| live.retain(|v| *v != bound));
        step.carry.extend_from_slice(&live);
        revive(&mut live, &inputs);
    }
    steps
}

pub(super) fn each_variable(expr: &Expr, visit: &mut impl FnMut(VariableId)) {
    expr.all_variables(&mut |variable| {
        visit(variable);
        true
    });
}

pub(super) fn range_ends(range: &Range) -> impl Iterator<Item = &Expr> {
    [&range.from, &range.to].into_iter().chain(&range.step)
}
