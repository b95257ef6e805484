//! A checked program: what the front end produces and every evaluator consumes.
//!
//! By this point names are resolved, types are known, disjunctions and multiple heads are separate
//! rules, every variable can be bound, and the relations are stratified. A body is a *set* of
//! literals: their order carries no meaning.

use crate::functor::Functor;
use crate::operator::Operator;
use crate::value::{Type, Word};

/// An index into [`Program::relations`].
pub type RelationId = usize;
/// An index into the enclosing rule's `variables`.
pub type VariableId = usize;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub relations: Vec<Relation>,
    /// Facts are rules with an empty body.
    pub rules: Vec<Rule>,
    pub subsumptions: Vec<Subsumption>,
    /// In evaluation order; every relation is in exactly one.
    pub strata: Vec<Stratum>,
    /// The symbol constants. Entry `i` is the word `i`.
    pub symbols: Vec<String>,
    pub files: Vec<SourceFile>,
}

impl Program {
    pub fn relation_named(&self, name: &str) -> Option<RelationId> {
        self.relations.iter().position(|relation| relation.name == name)
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// A range of bytes in one of [`Program::files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub name: String,
    pub columns: Vec<Column>,
    pub kind: RelationKind,
    pub inputs: Vec<IoDirective>,
    pub outputs: Vec<IoDirective>,
    pub print_size: bool,
    /// The comment above the declaration.
    pub doc: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    /// The type as declared, which tells a host that a number is a time, say.
    pub type_name: String,
}

#[derive(Clone, Debug)]
pub enum RelationKind {
    Plain,
    /// Binary, and closed under reflexivity, symmetry and transitivity.
    Equivalence,
    /// Defined by `.compute` alone, over relations of earlier strata.
    Computed(Operator),
}

/// Where `.input` reads or `.output` writes.
#[derive(Clone, Debug)]
pub struct IoDirective {
    pub medium: Medium,
    /// Absent for Soufflé's default name.
    pub filename: Option<String>,
    pub delimiter: String,
    pub headers: bool,
    /// Fields are quoted as in RFC 4180.
    pub quoted: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Text,
    Parquet,
    /// Standard input or output.
    Console,
}

/// Relations that depend on each other, and so reach their fixpoint together.
#[derive(Clone, Debug)]
pub struct Stratum {
    pub relations: Vec<RelationId>,
    /// Indices into [`Program::rules`].
    pub rules: Vec<usize>,
    pub recursive: bool,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// Never holds [`Term::Any`].
    pub head: Atom,
    pub body: Vec<Literal>,
    /// Those local to an aggregate too, each with an id of its own.
    pub variables: Vec<Variable>,
    pub span: Span,
}

/// `dominated <= dominating :- body.` A tuple never dominates itself.
#[derive(Clone, Debug)]
pub struct Subsumption {
    pub dominated: Atom,
    pub dominating: Atom,
    pub body: Vec<Literal>,
    pub variables: Vec<Variable>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Absent for one that stands for an expression written as an argument.
    pub name: Option<String>,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub relation: RelationId,
    pub args: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Variable(VariableId),
    Constant(Word),
    Any,
}

#[derive(Clone, Debug)]
pub enum Literal {
    Positive(Atom),
    Negative(Atom),
    Comparison(Comparison),
    Range(Range),
    Aggregate(Aggregate),
}

/// An equality with a lone unbound variable on either side binds it. Where an expression has no
/// value, as after a division by zero, the literal is false.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub comparator: Comparator,
    /// The type of both sides.
    pub ty: Type,
    pub left: Expr,
    pub right: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// String constraints such as `match` are calls that give 1 or 0, compared with a constant.
#[derive(Clone, Debug)]
pub enum Expr {
    Variable(VariableId),
    Constant(Word),
    /// The type is that of the first argument, which picks the overload.
    Call(Functor, Type, Vec<Expr>),
}

/// `result = range(from, to, step)`: binds `result` to each value in turn, or tests it.
#[derive(Clone, Debug)]
pub struct Range {
    pub result: VariableId,
    pub ty: Type,
    pub from: Expr,
    pub to: Expr,
    pub step: Option<Expr>,
    pub span: Span,
}

/// `result = function target : { body }`: binds `result`, or tests it.
///
/// It folds over every way to match `body`'s positive atoms with tuples, so tuples that differ only
/// under a wildcard count separately. With no match, count and sum are 0 and the others are false.
/// Floats are added in ascending order. Witnesses are already rewritten into ordinary literals.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub result: VariableId,
    pub function: AggregateFunction,
    /// The type of `target`.
    pub ty: Type,
    /// Absent for `count`.
    pub target: Option<Expr>,
    pub body: Vec<Literal>,
    /// The enclosing variables that it reads, which must be bound first.
    pub outer: Vec<VariableId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateFunction {
    Count,
    Sum,
    Min,
    Max,
    /// Always a float.
    Mean,
}
