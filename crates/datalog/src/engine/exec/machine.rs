//! One thread's interpreter, and the buffers that it reuses.

use std::ops::Range;

use super::matches::Matches;
use super::{aggregate, compute, join};
use crate::engine::guard::{Flow, Guard};
use crate::engine::plan::{Op, Plan, Step};
use crate::engine::store::{Catalog, Frame, Index, IndexId, Span, Table};
use crate::symbols::Symbols;

/// What every step of a run reads.
pub(crate) struct Context<'a> {
    pub catalog: &'a Catalog,
    pub symbols: &'a Symbols,
    pub guard: &'a Guard<'a>,
    pub batch: usize,
    pub plan: &'a Plan,
    /// What the plan's scan reads.
    pub table: &'a Table,
    pub rows: Range<usize>,
}

impl<'a> Context<'a> {
    #[inline]
    pub(super) fn index(&self, id: IndexId) -> &'a Index {
        &self.catalog[id.relation].indexes[id.slot]
    }
}

/// Takes the batches that pass every step.
pub(crate) trait Sink {
    fn take(&mut self, frame: &Frame) -> Flow;

    /// Whether nothing more could change the outcome.
    fn is_satisfied(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct Machine {
    /// Boxed, because one is taken and put back for every step of every batch.
    #[expect(clippy::vec_box)]
    spare: Vec<Box<Buffers>>,
}

/// The working space of one step.
#[derive(Default)]
pub(super) struct Buffers {
    pub frame: Frame,
    pub matches: Matches,
    pub codes: Vec<u64>,
    pub words: Vec<u64>,
    pub defined: Vec<bool>,
    pub spans: [Vec<Span>; 3],
    pub rows: Vec<u32>,
}

/// The steps after the current one, and where they lead.
pub(super) struct Rest<'a> {
    pub machine: &'a mut Machine,
    pub context: &'a Context<'a>,
    pub steps: &'a [Step],
    pub sink: &'a mut dyn Sink,
}

impl Rest<'_> {
    #[inline]
    pub fn run(&mut self, frame: &mut Frame) -> Flow {
        self.machine.run_steps(self.context, self.steps, frame, self.sink)
    }

    /// Checks the limits, and whether there is any point in more rows.
    #[inline]
    pub fn wants_more(&self) -> Flow<bool> {
        self.context.guard.check()?;
        Ok(!self.sink.is_satisfied())
    }
}

impl Machine {
    pub fn run(&mut self, context: &Context<'_>, sink: &mut dyn Sink) -> Flow {
        let mut buffers = self.borrow(context);
        buffers.frame.len = 1;
        self.run_steps(context, &context.plan.steps, &mut buffers.frame, sink)?;
        self.spare.push(buffers);
        Ok(())
    }

    #[inline]
    fn borrow(&mut self, context: &Context<'_>) -> Box<Buffers> {
        let mut buffers = self.spare.pop().unwrap_or_default();
        buffers.frame.widen(context.plan.width);
        buffers
    }

    pub(super) fn run_steps(
        &mut self,
        context: &Context<'_>,
        steps: &[Step],
        frame: &mut Frame,
        sink: &mut dyn Sink,
    ) -> Flow {
        if steps.is_empty() {
            return if frame.len > 0 { sink.take(frame) } else { Ok(()) };
        }
        let mut buffers = self.borrow(context);
        let mut rest = Rest { machine: self, context, steps, sink };
        let outcome = advance(&mut rest, frame, &mut buffers);
        self.spare.push(buffers);
        outcome
    }
}

/// Runs steps on `frame` in place, until one takes the rest over.
fn advance(rest: &mut Rest<'_>, frame: &mut Frame, buffers: &mut Buffers) -> Flow {
    let context = rest.context;
    while frame.len > 0 {
        let Some((Step { op, carry }, later)) = rest.steps.split_first() else {
            return rest.sink.take(frame);
        };
        rest.steps = later;
        match op {
            Op::Scan(reads) => return join::scan(rest, reads, carry, frame, buffers),
            Op::Join(join) if join::multiplies(context, join) => {
                return join::expand(rest, join, carry, frame, buffers);
            }
            Op::Intersect(step) => return super::intersect::run(rest, step, carry, frame, buffers),
            Op::Range(range) => return compute::range(rest, range, carry, frame, buffers),
            Op::Join(join) => join::pick(context, join, carry, frame, buffers),
            Op::Filter(comparison) => compute::filter(context, comparison, carry, frame, buffers)?,
            Op::Bind(variable, expr) => {
                compute::bind(context, *variable, expr, carry, frame, buffers)?
            }
            Op::InRange(range) => compute::in_range(context, range, carry, frame, buffers)?,
            Op::Fold(fold) => aggregate::fold(context, fold, carry, frame, buffers),
            Op::Aggregate(step) => {
                aggregate::run(rest.machine, context, step, carry, frame, buffers)?
            }
        }
    }
    Ok(())
}
