//! A Datalog engine for rules loaded at run time, in Soufflé's syntax.
//!
//! Internal to lifeworld: nothing here is a stable interface.
//!
//! Text is parsed and checked into a [`program::Program`], in which every value is one 64-bit
//! [`value::Word`]. Two evaluators give that program its meaning: a naive one, kept as the readable
//! specification, and a fast one that property tests hold against it.
//!
//! | step | modules |
//! |---|---|
//! | text to syntax trees | [`syntax`] |
//! | trees to a program, or to errors | [`compile`], [`diagnostic`], [`limits`], [`lint`] |
//! | what values, functors and operators mean | [`value`], [`record`], [`functor`], [`meaning`], [`operator`] |
//! | a program cut down to a question | [`dependency`], [`demand`] |
//! | evaluation | [`naive`], [`engine`] |
//! | afterwards | [`explain`], [`cost`] |

pub mod binding;
pub mod compile;
pub mod cost;
pub mod demand;
pub mod dependency;
pub mod diagnostic;
pub mod engine;
pub mod explain;
pub mod facts;
pub mod functor;
pub mod limits;
pub mod lint;
pub mod meaning;
pub mod naive;
pub mod operator;
pub mod program;
pub mod record;
pub mod rows;
pub mod symbols;
pub mod syntax;
pub mod unit;
pub mod value;

#[cfg(test)]
mod tests;
