//! Parsing expressions, by precedence climbing.

use super::ast::{Aggregate, Constant, Expr, ExprKind, Formula, Record, Test};
use super::cursor::{Parsed, Parser, Role};
use super::lexer::Kind;
use super::literal;
use crate::diagnostic::{Code, Diagnostic};
use crate::functor::Functor;
use crate::functor::signature::{INFIX, PREFIX, PREFIX_BINDING};
use crate::limits;
use crate::program::{AggregateFunction, Span};
use crate::record::Form;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binding_above(0)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn binding_above(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.nested(Self::operand)?;
        while let Some((_, functor, binding)) =
            INFIX.iter().find(|entry| self.at(entry.0) && entry.2 > floor)
        {
            self.mark(Role::Infix);
            self.take();
            let to_the_right = u8::from(*functor == Functor::Power);
            let right = self.nested(|parser| parser.binding_above(binding - to_the_right))?;
            let start = left.span;
            left = self.node(ExprKind::Operation(functor.clone(), vec![left, right]), start)?;
        }
        Ok(left)
    }

    fn node(&mut self, kind: ExprKind, start: Span) -> Parsed<Expr> {
        let below = match &kind {
            ExprKind::Operation(_, args) => args.iter().map(|arg| arg.depth).max(),
            ExprKind::Call(call) => call.args.iter().map(|arg| arg.depth).max(),
            ExprKind::Record(record) => record.fields.iter().map(|field| field.depth).max(),
            ExprKind::Aggregate(_) => Some(self.deepest),
            _ => None,
        };
        let (span, depth) = (self.since(start), below.unwrap_or(0) + 1);
        if depth > limits::EXPRESSION_DEPTH {
            let message = format!("this chains more than {} operations", limits::EXPRESSION_DEPTH);
            let error = Diagnostic::new(Code::Limit, span, message);
            return Err(error.hint("give a part of it a name: `part = …`").into());
        }
        self.deepest = self.deepest.max(depth);
        Ok(Expr { kind, span, depth })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let (token, start) = (self.peek(), self.here());
        if let Some((_, functor)) = PREFIX.iter().find(|entry| entry.0 == token.text) {
            self.mark(Role::Prefix);
            self.take();
            let operand = self.binding_above(PREFIX_BINDING)?;
            return self.node(prefixed(functor, operand), start);
        }
        if let Some(function) = self.aggregate_ahead() {
            return self.aggregate(function);
        }
        let kind = match (token.kind, token.text) {
            (_, "(") => {
                self.take();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(Expr { span: self.since(start), ..inner });
            }
            (_, "[" | "nil") => self.record()?,
            (_, "$") if self.ahead(1).kind == Kind::Word => self.record()?,
            (_, "__LINE__" | "__FILE__" | "__INCL__") => {
                let what = format!("macros such as `{}`", token.text);
                return Err(
                    self.unsupported(&what, "write its value, or expand it first with `cpp -P`")
                );
            }
            (_, "$" | "autoinc") => {
                let instead =
                    "their values depend on the order of evaluation; `count` gives a rank";
                return Err(self.unsupported("counters (`autoinc`)", instead));
            }
            (_, "@") => {
                self.refuse_annotation()?;
                self.take();
                ExprKind::Call(Box::new(self.atom()?))
            }
            (Kind::Word, _) if self.ahead(1).text == "(" => ExprKind::Call(Box::new(self.atom()?)),
            _ => self.leaf()?,
        };
        self.node(kind, start)
    }

    fn leaf(&mut self) -> Parsed<ExprKind> {
        let token = self.peek();
        let kind = match token.kind {
            Kind::Word if token.text == "_" => ExprKind::Wildcard,
            Kind::Word if token.text.contains('.') => {
                let message = format!("a variable cannot have a dot in it: `{}`", token.text);
                let error = Diagnostic::new(Code::Syntax, self.here(), message);
                return Err(error.hint("a column is picked by its name: `person(name: x)`").into());
            }
            Kind::Word => ExprKind::Variable(token.text.to_owned()),
            Kind::Text => ExprKind::Constant(Constant::Text(literal::unquote(token.text))),
            Kind::Numeral => ExprKind::Constant(literal::numeral(token.text).map_err(|hint| {
                let message = format!("cannot read `{}` as a number", token.text);
                Diagnostic::new(Code::BadConstant, self.here(), message).hint(hint)
            })?),
            _ => return Err(self.expected("a variable, a constant or an expression")),
        };
        self.take();
        Ok(kind)
    }

    /// `count`, `min` and the rest are not reserved: a colon to come is what makes an aggregate.
    fn aggregate_ahead(&self) -> Option<AggregateFunction> {
        let function = aggregate_named(self.peek().text)?;
        let next = self.ahead(1);
        let is_operator = |text| INFIX.iter().any(|entry| entry.0 == text);
        if next.text == ":" || next.kind != Kind::Mark && !is_operator(next.text) {
            return (next.kind != Kind::End).then_some(function);
        }
        let mut count = 1;
        while matches!(next.text, "(" | "-" | "@") && count < 4 * limits::EXPRESSION_DEPTH {
            let token = self.ahead(count);
            count = match token.kind {
                _ if token.text == ":" => return Some(function),
                _ if token.text == "(" => self.past_brackets(count),
                _ if aggregate_named(token.text).is_some() => return None,
                Kind::Word | Kind::Numeral | Kind::Text => count + 1,
                _ if is_operator(token.text) || token.text == "@" => count + 1,
                _ => return None,
            };
        }
        None
    }

    fn aggregate(&mut self, function: AggregateFunction) -> Parsed<Expr> {
        let start = self.here();
        let outside = std::mem::take(&mut self.deepest);
        self.mark(Role::Aggregate);
        self.take();
        let counts = function == AggregateFunction::Count;
        let target = if counts || self.at(":") { None } else { Some(self.expression()?) };
        self.mark(Role::Aggregate);
        if counts != target.is_none() || !self.eat(":") {
            let name = function.name();
            let form = format!("{name} {}: {{ relation(x) }}", if counts { "" } else { "x " });
            let error = self.expected(if counts || target.is_some() { "`:`" } else { "a value" });
            return Err(error.hint(format!("this aggregate is written `{form}`")).into());
        }
        let body = if self.eat("{") {
            let body = self.nested(Self::disjunction)?;
            self.expect("}")?;
            body
        } else {
            Formula::Test(Box::new(Test::Atom(self.atom()?)))
        };
        let kind = ExprKind::Aggregate(Box::new(Aggregate { function, target, body }));
        let node = self.node(kind, start);
        self.deepest = self.deepest.max(outside);
        node
    }

    fn record(&mut self) -> Parsed<ExprKind> {
        let (form, fields) = if self.eat("nil") {
            (Form::Nil, Vec::new())
        } else if self.eat("$") {
            let form = Form::Branch(self.name("the name of a branch")?.text);
            let has_fields = self.at("(");
            (
                form,
                if has_fields { self.bracketed(["(", ")"], Self::expression)? } else { Vec::new() },
            )
        } else {
            (Form::Tuple, self.bracketed(["[", "]"], Self::expression)?)
        };
        Ok(ExprKind::Record(Record { form, fields }))
    }
}

fn aggregate_named(name: &str) -> Option<AggregateFunction> {
    AggregateFunction::ALL.into_iter().find(|function| function.name() == name)
}

/// A minus joins its numeral, since the least number has no positive twin to negate.
fn prefixed(functor: &Functor, operand: Expr) -> ExprKind {
    match (functor, &operand.kind) {
        (Functor::Negate, ExprKind::Constant(Constant::Whole(value))) => {
            ExprKind::Constant(Constant::Whole(-value))
        }
        _ => ExprKind::Operation(functor.clone(), vec![operand]),
    }
}
