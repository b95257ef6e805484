//! From a rule to the steps that evaluate it.
//!
//! A plan is made just before it runs, from the relations as they then are, and a recursive rule is
//! planned again as they grow. Planning builds the indexes that the plan will read.

mod aggregate;
mod atom;
mod body;
mod builder;
mod distinct;
mod order;
mod step;

pub(crate) use body::{each_mention, variables_of};
pub(crate) use builder::Planner;
pub(crate) use step::{
    Aggregation, Check, Fold, Intersect, Join, Memo, Op, Plan, Reads, Side, Step, Take,
};
