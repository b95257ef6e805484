//! Operators: relations computed from whole relations, where rules would be quadratic.
//!
//! `.compute output = operator(input, ..., role: column, ...)` is pure and stratified like an
//! aggregate. Each operator has a definition in `naive`, a kernel that property tests hold against
//! it, and witnesses for proofs in `explain`. The kernels cost O((input + output) log input).
//! docs/language.md is the user's reference.

mod connect;
mod cover;
mod explain;
mod fold;
mod groups;
mod keys;
mod least;
mod naive;
mod next;
mod overlap;
mod resolve;
mod shape;
mod sweep;
#[cfg(test)]
mod tests;

use std::convert::Infallible;

use crate::program::{RelationId, Span};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::{Type, Word};
pub use explain::Obstacle;
use fold::Fold;
pub use resolve::{Call, Misuse, Name, resolve};

/// A checked call. Its methods take the distinct rows of each of `inputs`, in any order.
#[derive(Clone, Debug)]
pub struct Operator {
    pub inputs: Vec<RelationId>,
    /// The whole directive.
    pub span: Span,
    kind: Kind,
    /// The column types of each input.
    types: Box<[Vec<Type>]>,
    by: Box<[Pair]>,
    /// What `during`, `after` or `between` names.
    axis: Box<[Pair]>,
    unlike: Option<Pair>,
    rank: Rank,
    /// What `least` names, and then every column, to break ties. Empty without that role.
    least: Box<[Pair]>,
    folds: Box<[Fold]>,
    output: Box<[Origin]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Fold,
    Sweep,
    Coalesce,
    Intersect,
    Subtract,
    Overlap,
    Next,
    Enumerate,
    Connect,
}

/// A column of the first input, and its counterpart in the last.
#[derive(Clone, Copy, Debug)]
struct Pair {
    own: usize,
    other: usize,
    ty: Type,
}

/// How another row must compare with a row to count against it. With no columns, every row does.
#[derive(Clone, Debug, Default)]
struct Rank {
    columns: Box<[Pair]>,
    lower_wins: bool,
    strict: bool,
}

/// Where an output column comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// A column of the first input.
    Carried(usize),
    /// One of the values that the operator makes: an interval's ends first, if it makes one.
    Made(usize),
}

impl Operator {
    /// The operator's name, as rules spell it.
    pub fn name(&self) -> &'static str {
        self.kind.name()
    }

    /// Whether the output keeps every column that tells its rows apart, and so has no repeats.
    /// `has_others` is false if the last input is empty.
    pub fn gives_distinct_rows(&self, has_others: bool) -> bool {
        let carries = |column| self.output.contains(&Origin::Carried(column));
        let has_first_result = self.output.contains(&Origin::Made(0));
        let has_group = self.by.iter().all(|pair| carries(pair.own));
        let has_row = (0..self.types[0].len()).all(carries);
        match self.kind {
            Kind::Fold => has_group,
            Kind::Sweep | Kind::Coalesce | Kind::Connect => has_group && has_first_result,
            Kind::Next | Kind::Enumerate => has_row,
            Kind::Subtract if self.cuts_nothing(has_others) => {
                let is_end = |column| self.axis.iter().position(|pair| pair.own == column);
                let keeps = |end| self.output.contains(&Origin::Made(end));
                (0..self.types[0].len()).all(|it| carries(it) || is_end(it).is_some_and(keeps))
            }
            Kind::Intersect | Kind::Subtract | Kind::Overlap => false,
        }
    }

    /// Of a subtraction.
    fn cuts_nothing(&self, has_others: bool) -> bool {
        !has_others && self.least.is_empty()
    }

    /// The output, in no particular order and perhaps with repeats.
    pub fn apply(&self, inputs: &[&Rows], symbols: &Symbols) -> Rows {
        let Ok(rows) = self.apply_within(inputs, symbols, |_| Ok::<(), Infallible>(()));
        rows
    }

    /// Like [`Self::apply`], but gives up with the first error of `allow`, which is told the bytes
    /// of output so far now and then. Only cutting or pairing intervals can give far more rows than it takes.
    pub fn apply_within<E: Send + Sync>(
        &self,
        inputs: &[&Rows],
        symbols: &Symbols,
        allow: impl Fn(usize) -> Result<(), E> + Sync,
    ) -> Result<Rows, E> {
        let (rows, others) = ends(inputs);
        let words = match self.kind {
            _ if rows.is_empty() => Vec::new(),
            Kind::Intersect | Kind::Overlap | Kind::Next if others.is_empty() => Vec::new(),
            Kind::Subtract if self.cuts_nothing(!others.is_empty()) => self.uncut(rows),
            Kind::Fold => sweep::fold(self, rows),
            Kind::Sweep => sweep::sweep(self, rows),
            Kind::Coalesce => sweep::coalesce(self, rows),
            Kind::Intersect | Kind::Subtract => cover::cover(self, rows, others, symbols, allow)?,
            Kind::Overlap => overlap::overlap(self, rows, others, symbols, allow)?,
            Kind::Next => next::next(self, rows, others, symbols),
            Kind::Enumerate => self.enumerate(rows, symbols),
            Kind::Connect => connect::connect(self, rows, symbols),
        };
        Ok(Rows::from_words(self.output.len(), words))
    }

    /// Each row over its own interval, unless that is empty.
    fn uncut(&self, rows: &Rows) -> Vec<Word> {
        let mut out = Vec::with_capacity(rows.len() * self.output.len());
        for row in rows.iter() {
            let [from, to] = self.own_interval(row);
            if from < to {
                self.emit(&mut out, row, &[from, to].map(|end| self.axis_word(end)));
            }
        }
        out
    }

    fn enumerate(&self, rows: &Rows, symbols: &Symbols) -> Vec<Word> {
        let keys = keys::of(&self.by, rows, None, Some(symbols));
        let mut out = Vec::with_capacity(rows.len() * self.output.len());
        let sorted = keys::with_positions(&keys);
        for (number, equals) in sorted.chunk_by(|a, b| a.0 == b.0).enumerate() {
            for &(_, index) in equals {
                self.emit(&mut out, rows.row(index), &[number as Word]);
            }
        }
        out
    }

    /// Appends one output row.
    #[inline]
    fn emit(&self, out: &mut Vec<Word>, row: &[Word], made: &[Word]) {
        out.extend(self.output.iter().map(|origin| match *origin {
            Origin::Carried(column) => row[column],
            Origin::Made(index) => made[index],
        }));
    }

    /// The word that an axis value's sort key stands for.
    #[inline]
    fn axis_word(&self, key: u64) -> Word {
        keys::word_of(self.axis[0].ty, key)
    }
}

/// The first input and the last, which are the same for an operator that takes one.
fn ends<'a>(inputs: &[&'a Rows]) -> (&'a Rows, &'a Rows) {
    (inputs[0], inputs[inputs.len() - 1])
}
