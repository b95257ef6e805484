//! Lowering expressions, and checking their types.

use super::infer::{DATE, Node};
use super::lower::{Block, Lowering, UNKNOWN};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::functor::signature::{NAMED, Slot};
use crate::functor::{Functor, pattern_error};
use crate::program::{Expr, Literal, Range, Span, VariableId};
use crate::record::Field;
use crate::syntax::ast::{self, Call, Constant, ExprKind, Name};
use crate::syntax::starts_with_date;
use crate::value::{Type, TypeSet};

/// The `x` of `x = range(…)` or `x = count : …`, and the span of that whole premise.
pub(super) type Receiver = Option<(VariableId, Span)>;

/// Written like functors, but not functions of values.
pub(super) const FORMS: [&str; 4] = ["range", "as", "open_start", "open_end"];

impl Lowering<'_, '_> {
    pub fn expression<'a>(
        &mut self,
        block: &mut Block<'a>,
        expr: &'a ast::Expr,
        receiver: Receiver,
    ) -> (Expr, Node) {
        let variable = match &expr.kind {
            ExprKind::Variable(name) => block.names[name.as_str()],
            ExprKind::Wildcard => self.variable(Some("_"), expr.span),
            ExprKind::Constant(constant) => return self.constant(constant, expr.span),
            ExprKind::Operation(functor, args) => {
                return self.apply(block, functor, args, expr.span);
            }
            ExprKind::Call(call) => return self.call(block, call, receiver),
            ExprKind::Record(record) => return self.record(block, record, expr.span),
            ExprKind::Aggregate(inner) => return self.aggregate(block, inner, expr, receiver),
        };
        (Expr::Variable(variable), self.variables[variable].node)
    }

    pub fn constant(&mut self, constant: &Constant, span: Span) -> (Expr, Node) {
        let possible = match constant {
            Constant::Whole(value) => match (i64::try_from(*value), u64::try_from(*value)) {
                (Ok(_), Ok(_)) => TypeSet::NUMERIC,
                (Ok(_), Err(_)) => TypeSet::SIGNED,
                (Err(_), Ok(_)) => TypeSet::of(&[Type::Unsigned, Type::Float]),
                (Err(_), Err(_)) => TypeSet::of(&[Type::Float]),
            },
            Constant::Unsigned(_) => TypeSet::of(&[Type::Unsigned]),
            Constant::Float(_) => TypeSet::of(&[Type::Float]),
            Constant::Duration(_) | Constant::Time(_) => TypeSet::of(&[Type::Number]),
            Constant::Text(text) if starts_with_date(text) && self.host("time").is_some() => DATE,
            Constant::Text(_) => TypeSet::of(&[Type::Symbol]),
        };
        let node = self.types.node(possible, span);
        self.constants.push((constant.clone(), node, span));
        (Expr::Constant(self.constants.len() as u64 - 1), node)
    }

    pub fn host(&self, name: &str) -> Option<Functor> {
        let hosts = &self.builder.program.scope.hosts;
        hosts.iter().rfind(|host| host.name == name).cloned().map(Functor::Host)
    }

    /// Stands in for an expression that has been reported, and fits anywhere.
    pub fn mistaken(&mut self, span: Span) -> (Expr, Node) {
        self.failed = true;
        (self.constant(&Constant::Whole(0), span).0, self.types.node(TypeSet::ANY_OR_RECORD, span))
    }

    pub fn call<'a>(
        &mut self,
        block: &mut Block<'a>,
        call: &'a Call,
        to: Receiver,
    ) -> (Expr, Node) {
        let name = call.name.text.as_str();
        let named = NAMED.iter().find(|entry| entry.0 == name).map(|entry| entry.1.clone());
        let functor = named.or_else(|| self.host(name));
        let arity = match (&functor, name) {
            (Some(functor), _) => functor.signature().arity,
            (_, "range") => 2..=3,
            (_, "as") => 2..=2,
            (_, "open_start" | "open_end") => 0..=0,
            _ => return self.unknown_functor(&call.name),
        };
        if let Some(label) = call.labels.first() {
            let message = format!("`{name}` is a functor, so its arguments have no names");
            self.report(Diagnostic::new(Code::BadColumn, label.span, message));
            return self.mistaken(call.span);
        }
        if !arity.contains(&call.args.len()) {
            let wanted = match (*arity.start(), *arity.end()) {
                (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
                (least, most) if least == most => counted(least, "argument"),
                (least, most) => format!("{least} or {most} arguments"),
            };
            let message = format!("`{name}` takes {wanted}, but this gives it {}", call.args.len());
            let error = Diagnostic::new(Code::Arity, call.span, message);
            let aggregates = matches!(name, "min" | "max");
            self.report(if aggregates { error.hint(aggregate_hint(name)) } else { error });
            return self.mistaken(call.span);
        }
        match (functor, name) {
            (Some(functor), _) => self.apply(block, &functor, &call.args, call.span),
            (_, "range") => self.range(block, call, to),
            (_, "as") => self.cast(block, call),
            (_, "open_start") => self.constant(&Constant::Time(i64::MIN), call.span),
            _ => self.constant(&Constant::Time(i64::MAX), call.span),
        }
    }

    fn unknown_functor(&mut self, name: &Name) -> (Expr, Node) {
        let (text, program) = (name.text.as_str(), &self.builder.program);
        let error = Diagnostic::new(
            Code::UnknownFunctor,
            name.span,
            format!("there is no functor `{text}`"),
        );
        let error = match (self.builder.relations.get(text), text.to_lowercase().as_str()) {
            (Some(&id), _) => {
                let premise = program.relations[id].with_variables();
                error.hint(format!(
                    "`{text}` is a relation: make `{premise}` a premise, and use its variables"
                ))
            }
            (_, "avg" | "average") => error.hint(aggregate_hint("mean")),
            (_, lower @ ("count" | "sum" | "mean")) => error.hint(aggregate_hint(lower)),
            (_, "len" | "length") => error.hint("did you mean `strlen`?"),
            _ => error.suggest(text, program.scope.functors()),
        };
        self.report(error);
        self.mistaken(name.span)
    }

    fn apply<'a>(
        &mut self,
        block: &mut Block<'a>,
        functor: &Functor,
        args: &'a [ast::Expr],
        span: Span,
    ) -> (Expr, Node) {
        let signature = functor.signature();
        let shared = self.types.node(signature.shared, span);
        let node_of = |this: &mut Self, slot, span| match slot {
            Slot::Shared => shared,
            Slot::Fixed(ty) => this.types.node(TypeSet::of(&[ty]), span),
        };
        let mut values = Vec::with_capacity(args.len());
        for (index, arg) in args.iter().enumerate() {
            let slot = signature.parameters[index.min(signature.parameters.len() - 1)];
            let wanted = node_of(self, slot, arg.span);
            let (value, node) = self.expression(block, arg, None);
            self.agree(arg, node, wanted, |this| match slot {
                Slot::Shared if index > 0 => {
                    format!("`{}` is", this.builder.program.excerpt(args[0].span))
                }
                _ => format!("`{}` takes", functor.name()),
            });
            values.push(value);
        }
        if let (Functor::Match, true) = (functor, self.builder.warn)
            && let ExprKind::Constant(Constant::Text(pattern)) = &args[0].kind
            && let Some(cause) = pattern_error(pattern)
        {
            let message = format!("this is not a regular expression: {cause}");
            let warning = Diagnostic::new(Code::BadPattern, args[0].span, message);
            self.report(warning.hint("neither `match` nor `!match` will ever hold"));
        }
        (Expr::Call(functor.clone(), UNKNOWN, values), node_of(self, signature.result, span))
    }

    fn range<'a>(&mut self, block: &mut Block<'a>, call: &'a Call, to: Receiver) -> (Expr, Node) {
        let node = self.types.node(TypeSet::NUMERIC, call.span);
        let mut bound = |arg| {
            let (value, found) = self.expression(block, arg, None);
            self.agree(arg, found, node, |_| "this `range` takes".into());
            value
        };
        let (from, until) = (bound(&call.args[0]), bound(&call.args[1]));
        let step = call.args.get(2).map(bound);
        let (result, span) = self.receiver(to, node, call.span);
        if self.has_room() {
            block.body.push(Literal::Range(Range {
                result,
                ty: UNKNOWN,
                from,
                to: until,
                step,
                span,
            }));
        }
        (Expr::Variable(result), node)
    }

    /// The variable that takes a value of the type `node`, and the span of the literal that gives it.
    pub fn receiver(&mut self, given: Receiver, node: Node, span: Span) -> (VariableId, Span) {
        given.unwrap_or_else(|| {
            let variable = self.variable(None, span);
            self.types.unify(self.variables[variable].node, node);
            (variable, span)
        })
    }

    fn cast<'a>(&mut self, block: &mut Block<'a>, call: &'a Call) -> (Expr, Node) {
        let (arg, ty) = (&call.args[0], &call.args[1]);
        let text =
            ty.variable().map_or_else(|| self.builder.program.excerpt(ty.span), str::to_owned);
        let name = Name { text, span: ty.span };
        let Some(id) = self.builder.named_type(&name) else { return self.mistaken(call.span) };
        let declared = &self.builder.program.scope.types.all[id];
        let wanted = self.types.declared(declared.primitive, declared.record, call.span);
        let (value, node) = self.expression(block, arg, None);
        self.agree(arg, node, wanted, |_| format!("`{}` is", name.text));
        (value, wanted)
    }

    /// "a number", "an unsigned".
    pub fn describe(&self, node: Node) -> String {
        match (self.types.record(node), self.types.field(node)) {
            (Some(index), _) => {
                format!("a `{}`", self.builder.program.scope.types.records[index].name)
            }
            (_, Field::Record) => "a record".to_owned(),
            (_, Field::Plain(Type::Unsigned)) => "an unsigned".to_owned(),
            (_, Field::Plain(ty)) => format!("a {}", ty.name()),
        }
    }

    /// Gives `expr` the type `wanted`, or reports "`expr` is a symbol, but {`demand`} a number".
    pub fn agree(
        &mut self,
        expr: &ast::Expr,
        found: Node,
        wanted: Node,
        demand: impl FnOnce(&Self) -> String,
    ) -> bool {
        if self.types.unify(found, wanted) {
            return true;
        }
        let text = self.builder.program.excerpt(expr.span);
        let (is, should) = (self.describe(found), self.describe(wanted));
        let message = format!("`{text}` is {is}, but {} {should}", demand(self));
        let mut error = Diagnostic::new(Code::TypeMismatch, expr.span, message);
        let cause = self.types.cause(found);
        if expr.variable().is_some() && cause != expr.span {
            error = error.note(cause, format!("{is} because of this"));
        }
        self.report(match (self.types.settle(wanted), &expr.kind) {
            _ if [found, wanted].iter().any(|&it| self.types.field(it) == Field::Record) => error,
            (Type::Symbol, ExprKind::Constant(_)) => {
                error.hint(format!("text goes in quotes: \"{text}\""))
            }
            (Type::Symbol, _) => error.hint(format!("`to_string({text})` converts it")),
            (ty, ExprKind::Constant(_)) if self.types.settle(found) != Type::Symbol => {
                error.hint(format!("write a whole number, or convert with `to_{}`", ty.name()))
            }
            (ty, _) => error.hint(format!("`to_{}({text})` converts it", ty.name())),
        });
        false
    }
}

fn aggregate_hint(function: &str) -> String {
    let target = if function == "count" { "" } else { "x " };
    format!("over many tuples, write `result = {function} {target}: {{ relation(x) }}`")
}
