//! A program as it was written.

use crate::functor::Functor;
use crate::program::{AggregateFunction, Comparator, Span};
use crate::record::Form;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Item {
    Include(Name),
    Type(TypeDeclaration),
    RecordType(RecordDeclaration),
    Relation(Declaration),
    Io(Io),
    Compute(Compute),
    Rule(Rule),
    Subsumption(Subsumption),
    Component(Component),
    /// `.init name = Component<arguments>`.
    Instance(Name, Reference),
    /// A name in a statement that did not parse. Errors about it would only be echoes.
    Unreadable(Name),
}

#[derive(Clone, Debug)]
pub struct Component {
    /// Its name and its parameters.
    pub header: Reference,
    pub bases: Vec<Reference>,
    /// The relations for which the rules of its bases do not count.
    pub overrides: Vec<Name>,
    pub items: Vec<Item>,
    pub span: Span,
}

/// `Component<arguments>`.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub args: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct TypeDeclaration {
    pub name: Name,
    /// `<:` rather than `=`.
    pub subtype: bool,
    pub of: Vec<Name>,
}

/// A record type, or an algebraic data type.
#[derive(Clone, Debug)]
pub struct RecordDeclaration {
    pub name: Name,
    /// Each branch's name and fields. A record type has one, without a name.
    pub variants: Vec<(Option<Name>, Fields)>,
}

/// Each one's name and type.
pub type Fields = Vec<(Name, Name)>;

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub columns: Fields,
    pub equivalence: bool,
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct Io {
    pub kind: IoKind,
    pub relation: Name,
    pub options: Vec<(Name, Name)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoKind {
    Input,
    Output,
    PrintSize,
}

#[derive(Clone, Debug)]
pub struct Compute {
    pub output: Name,
    pub operator: Name,
    pub inputs: Vec<Name>,
    pub roles: Vec<(Name, Vec<Name>)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub heads: Vec<Call>,
    pub body: Formula,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Subsumption {
    pub dominated: Call,
    pub dominating: Call,
    pub body: Formula,
    pub span: Span,
}

/// An atom, or a functor applied by name.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: Name,
    pub args: Vec<Expr>,
    /// The columns that the last of `args` name. The others go by position.
    pub labels: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Formula {
    /// True when empty.
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Not(Box<Formula>, Span),
    Test(Box<Test>),
}

#[derive(Clone, Debug)]
pub enum Test {
    Atom(Call),
    Compare(Comparator, Expr, Expr),
    Truth(bool, Span),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Of the tree below, which the parser bounds so that walking it cannot exhaust the stack.
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Variable(String),
    Wildcard,
    Constant(Constant),
    Operation(Functor, Vec<Expr>),
    Call(Box<Call>),
    Aggregate(Box<Aggregate>),
    Record(Record),
}

/// `nil`, `[a, b]` or `$Branch(a, b)`.
#[derive(Clone, Debug)]
pub struct Record {
    pub form: Form,
    pub fields: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// A number, an unsigned or a float, as its place demands.
    Whole(i128),
    Unsigned(u64),
    Float(f64),
    /// In microseconds.
    Duration(i64),
    Time(i64),
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub function: AggregateFunction,
    pub target: Option<Expr>,
    pub body: Formula,
}

impl Expr {
    /// What it is computed from, short of the inside of an aggregate.
    pub fn operands(&self) -> &[Expr] {
        match &self.kind {
            ExprKind::Operation(_, args) => args,
            // The second argument of `as` is a type.
            ExprKind::Call(call) if call.name.text == "as" => &call.args[..call.args.len().min(1)],
            ExprKind::Call(call) => &call.args,
            ExprKind::Record(record) => &record.fields,
            _ => &[],
        }
    }

    /// Visits it and its operands, short of the inside of an aggregate.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.walk(visit));
    }

    /// Visits it and everything in it.
    pub fn walk_deep<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.walk(&mut |expr| {
            visit(expr);
            if let ExprKind::Aggregate(aggregate) = &expr.kind {
                aggregate.target.iter().for_each(|target| target.walk_deep(visit));
                aggregate.body.expressions(&mut |inner| inner.walk_deep(visit));
            }
        });
    }

    pub fn variable(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Variable(name) => Some(name),
            _ => None,
        }
    }
}

impl Test {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (args, sides): (&[Expr], _) = match self {
            Self::Atom(call) => (&call.args, None),
            Self::Compare(_, left, right) => (&[], Some([left, right])),
            Self::Truth(..) => (&[], None),
        };
        args.iter().chain(sides.into_iter().flatten())
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Atom(call) => call.span,
            Self::Compare(_, left, right) => left.span.to(right.span),
            Self::Truth(_, span) => *span,
        }
    }
}

impl Formula {
    /// Visits the outermost expressions of every test.
    pub fn expressions<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.expressions(visit));
            }
            Self::Not(inner, _) => inner.expressions(visit),
            Self::Test(test) => test.expressions().for_each(visit),
        }
    }
}
