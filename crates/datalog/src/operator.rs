//! Operators: relations computed from whole relations, where rules would be quadratic.

use crate::program::{Relation, RelationId, Span};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// A word of a `.compute` directive, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// `.compute output = operator(inputs, roles)` as written, with its relations looked up.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub output: &'a Relation,
    pub operator: Name<'a>,
    pub inputs: Vec<(RelationId, &'a Relation)>,
    /// `role: column` is `role: [column]`.
    pub roles: Vec<(Name<'a>, Vec<Name<'a>>)>,
    pub span: Span,
}

/// What is wrong with a [`Call`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misuse {
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
}

/// Checks a call and turns its column names into positions.
pub fn resolve(call: &Call<'_>) -> Result<Operator, Vec<Misuse>> {
    Err(vec![Misuse {
        span: call.operator.span,
        message: format!("there is no operator `{}`", call.operator.text),
        hint: None,
    }])
}

/// A checked call. Its methods take the distinct rows of each of `inputs`, in any order.
#[derive(Clone, Debug)]
pub struct Operator {
    pub inputs: Vec<RelationId>,
    /// The whole directive.
    pub span: Span,
    arity: usize,
}

impl Operator {
    /// The output, in no particular order and perhaps with repeats.
    pub fn apply(&self, _inputs: &[&Rows], _symbols: &Symbols) -> Rows {
        Rows::new(self.arity)
    }

    /// The same rows as [`Self::apply`], straight from the definition.
    pub fn naive(&self, _inputs: &[&Rows], _symbols: &Symbols) -> Rows {
        Rows::new(self.arity)
    }

    /// The input rows that account for `output`.
    pub fn witnesses(
        &self,
        _inputs: &[&Rows],
        _output: &[Word],
        _symbols: &Symbols,
    ) -> Vec<(RelationId, Vec<Word>)> {
        Vec::new()
    }

    /// For why-not, given the known columns of a missing output: the rows of the first input that
    /// could have given it, each with the rows of the second that stood in its way.
    pub fn obstacles(
        &self,
        _inputs: &[&Rows],
        _output: &[Option<Word>],
        _symbols: &Symbols,
    ) -> Vec<Obstacle> {
        Vec::new()
    }
}

/// A row of an operator's first input, and the rows of its second that cut into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub row: Vec<Word>,
    pub blockers: Vec<Vec<Word>>,
}
