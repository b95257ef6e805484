//! A checked program: what the front end produces and every evaluator consumes.
//!
//! By this point names are resolved, types are known, disjunctions and multiple heads are separate
//! rules, every variable can be bound, and the relations are stratified. A body is a *set* of
//! literals: their order carries no meaning.

use crate::compile::Scope;
use crate::functor::Functor;
use crate::operator::Operator;
use crate::record::RecordType;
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
    pub scope: Scope,
}

impl Program {
    /// What `name` means in the user's files: their own relation, or else the library's.
    pub fn relation_named(&self, name: &str) -> Option<RelationId> {
        self.relations.iter().rposition(|relation| relation.name == name)
    }

    /// What `name` means in the library, whether or not the user hides it.
    pub fn library_relation(&self, name: &str) -> Option<RelationId> {
        let first = self.relations.iter().position(|relation| relation.name == name);
        first.filter(|&relation| self.is_library(relation))
    }

    pub fn is_library(&self, relation: RelationId) -> bool {
        self.in_library(self.relations[relation].span)
    }

    pub fn in_library(&self, span: Span) -> bool {
        span.file < self.scope.library_files
    }

    /// The source text of `span`.
    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start..span.end]
    }

    /// The same, on one line and short enough to quote in a message.
    pub fn excerpt(&self, span: Span) -> String {
        const LONGEST: usize = 90;
        let mut letters =
            self.text(span).lines().flat_map(|line| [line.trim(), " "]).flat_map(str::chars);
        let start: String = letters.by_ref().take(LONGEST).collect();
        start.trim_end().to_owned() + if letters.nth(1).is_some() { "…" } else { "" }
    }

    /// `file:line`.
    pub fn location(&self, span: Span) -> String {
        let file = &self.files[span.file];
        format!("{}:{}", file.name, file.position(span.start).0)
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// The line and the column of a byte, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1, line.chars().count() + 1)
    }
}

/// A range of bytes in one of [`Program::files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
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

impl Relation {
    /// A plain one, which is neither read nor written.
    pub fn new(name: String, columns: Vec<Column>, span: Span) -> Self {
        let (inputs, outputs, print_size, doc) = Default::default();
        Self { name, columns, kind: RelationKind::Plain, inputs, outputs, print_size, doc, span }
    }

    /// Whether the compiler made it up. Such names have a `#`, which no declared one can.
    pub fn is_generated(&self) -> bool {
        self.name.contains('#')
    }

    /// The name of the declared relation that it stands for.
    pub fn written_name(&self) -> &str {
        self.name
            .split_once('#')
            .map_or(&self.name, |(name, _)| name.strip_prefix('_').unwrap_or(name))
    }

    /// `name(column, …)`.
    pub fn with_variables(&self) -> String {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        format!("{}({})", self.name, names.join(", "))
    }

    /// `name(column: type, …)`.
    pub fn signature(&self) -> String {
        let columns =
            self.columns.iter().map(|column| format!("{}: {}", column.name, column.type_name));
        format!("{}({})", self.name, columns.collect::<Vec<_>>().join(", "))
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    /// The type as declared, or `Time` or `Duration` for any subtype of those.
    pub type_name: String,
    /// Its values are then symbols to the engine, and their text is that of the record.
    pub record: Option<RecordType>,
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
    /// Written with gzip.
    pub compressed: bool,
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

impl Rule {
    /// `to(x, …) :- from(x, …).`, where both have the columns of `like`.
    pub fn copying(like: &Relation, from: RelationId, to: RelationId) -> Self {
        let variable =
            |column: &Column| Variable { name: Some(column.name.clone()), ty: column.ty };
        let args: Vec<Term> = (0..like.columns.len()).map(Term::Variable).collect();
        let atom = |relation| Atom { relation, args: args.clone(), span: like.span };
        let variables = like.columns.iter().map(variable).collect();
        Self {
            head: atom(to),
            body: vec![Literal::Positive(atom(from))],
            variables,
            span: like.span,
        }
    }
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

impl Literal {
    pub fn span(&self) -> Span {
        match self {
            Self::Positive(atom) | Self::Negative(atom) => atom.span,
            Self::Comparison(comparison) => comparison.span,
            Self::Range(range) => range.span,
            Self::Aggregate(aggregate) => aggregate.span,
        }
    }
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

impl Comparator {
    pub const ALL: [Self; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
    ];

    pub fn name(self) -> &'static str {
        ["=", "!=", "<", "<=", ">", ">="][self as usize]
    }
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
/// A match for which `target` has no value is left out.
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

impl AggregateFunction {
    pub const ALL: [Self; 5] = [Self::Count, Self::Sum, Self::Min, Self::Max, Self::Mean];

    pub fn name(self) -> &'static str {
        ["count", "sum", "min", "max", "mean"][self as usize]
    }

    /// Whether its result is one of the values that it ranges over.
    pub fn picks(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }
}
