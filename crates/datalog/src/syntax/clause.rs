//! Parsing facts, rules, subsumptions and their bodies.

use super::ast::{Call, Expr, ExprKind, Formula, Item, Name, Rule, Subsumption, Test};
use super::cursor::{Parsed, Parser, habit};
use super::lexer::Kind;
use crate::diagnostic::{Code, Diagnostic};
use crate::functor::signature::{INFIX, NAMED};
use crate::program::{Comparator, Span};

impl Parser<'_> {
    pub(super) fn clause(&mut self) -> Parsed<Item> {
        let start = self.here();
        if self.peek().kind != Kind::Word {
            return Err(self.expected("a rule, a fact or a directive"));
        }
        let first = self.atom()?;
        if self.eat("<=") {
            let dominating = self.atom()?;
            let body = self.body()?;
            let span = self.since(start);
            return Ok(Item::Subsumption(Subsumption { dominated: first, dominating, body, span }));
        }
        let mut heads = vec![first];
        while self.eat(",") {
            heads.push(self.atom()?);
        }
        let body = self.body()?;
        Ok(Item::Rule(Rule { heads, body, span: self.since(start) }))
    }

    /// `:- body.`, or a full stop alone.
    fn body(&mut self) -> Parsed<Formula> {
        let ruled = self.eat(":-");
        let body = if ruled { self.disjunction()? } else { Formula::All(Vec::new()) };
        if self.eat(".") {
            return Ok(body);
        }
        let wanted = if ruled { "`,` or `.`" } else { "`:-` or `.`" };
        if !self.peek().leads || habit(self.peek().text).is_some() {
            return Err(self.expected(wanted));
        }
        // The mistake is at the end of the line before, not on the next statement.
        let end = self.since(self.here()).end;
        let span = Span { start: end, end, ..self.here() };
        let error = Diagnostic::new(Code::Syntax, span, format!("expected {wanted} here"));
        Err(error.hint("every rule and fact ends with a full stop").into())
    }

    pub(super) fn atom(&mut self) -> Parsed<Call> {
        let name = self.name("the name of a relation")?;
        if !self.at("(") && super::lexer::DIRECTIVES.contains(&name.text.as_str()) {
            let error = Diagnostic::new(Code::Syntax, name.span, "a directive starts with a dot");
            return Err(error.hint(format!("write `.{}`", name.text)).into());
        }
        let mut labels = Vec::new();
        let args = self.bracketed(["(", ")"], |parser| parser.argument(&mut labels))?;
        Ok(Call { span: self.since(name.span), name, args, labels })
    }

    /// `value`, `column: value`, or `column:` for `column: column`.
    fn argument(&mut self, labels: &mut Vec<Name>) -> Parsed<Expr> {
        if !self.label_ahead() {
            let value = self.expression()?;
            if labels.is_empty() {
                return Ok(value);
            }
            let message = "after a named column, every column needs its name";
            let hint = match value.variable() {
                Some(name) => format!("`{name}:` is short for `{name}: {name}`"),
                None => "write `column: value`".to_owned(),
            };
            return Err(Diagnostic::new(Code::Syntax, value.span, message).hint(hint).into());
        }
        let label = self.name("the name of a column")?;
        self.take();
        labels.push(label.clone());
        if self.at(",") || self.at(")") {
            return Ok(Expr { kind: ExprKind::Variable(label.text), span: label.span, depth: 1 });
        }
        self.expression()
    }

    /// `count : { … }` and `count : relation(…)` are aggregates, though a column may be `count` too.
    fn label_ahead(&self) -> bool {
        let next = self.ahead(2);
        let is_functor = NAMED.iter().any(|entry| entry.0 == next.text);
        let is_atom = next.kind == Kind::Word && self.ahead(3).text == "(" && !is_functor;
        let is_aggregate = next.text == "{" || self.at("count") && is_atom;
        self.peek().kind == Kind::Word && self.ahead(1).text == ":" && !is_aggregate
    }

    pub(super) fn disjunction(&mut self) -> Parsed<Formula> {
        let conjunction =
            |parser: &mut Self| parser.separated(",", Self::premise).map(Formula::All);
        let mut alternatives = self.separated(";", conjunction)?;
        Ok(if alternatives.len() == 1 {
            alternatives.remove(0)
        } else {
            Formula::Any(alternatives)
        })
    }

    fn premise(&mut self) -> Parsed<Formula> {
        let start = self.here();
        if self.eat("!") {
            let inner = self.nested(Self::premise)?;
            return Ok(Formula::Not(Box::new(inner), self.since(start)));
        }
        if self.at("(") && !self.continues_expression(self.past_brackets(0)) {
            self.take();
            let group = self.nested(Self::disjunction)?;
            return if self.eat(")") { Ok(group) } else { Err(self.expected("`,`, `;` or `)`")) };
        }
        let is_foreign =
            ["not", "select"].iter().any(|word| self.peek().text.eq_ignore_ascii_case(word));
        if is_foreign && (self.ahead(1).kind == Kind::Word || self.ahead(1).text == "*") {
            return Err(self.expected("a premise"));
        }
        Ok(Formula::Test(Box::new(self.test()?)))
    }

    fn test(&mut self) -> Parsed<Test> {
        if matches!(self.peek().text, "." | ")" | "}" | "," | "") {
            return Err(self.expected("a premise"));
        }
        let left = self.expression()?;
        if let Some(comparator) = comparator(self.peek().text) {
            self.take();
            return Ok(Test::Compare(comparator, left, self.expression()?));
        }
        match left.kind {
            ExprKind::Call(call) => Ok(Test::Atom(*call)),
            ExprKind::Variable(word) if word == "true" || word == "false" => {
                Ok(Test::Truth(word == "true", left.span))
            }
            ExprKind::Variable(_) => Err(self.expected("`(` or a comparison")),
            _ => Err(self.expected("a comparison such as `=` or `<`")),
        }
    }

    /// Whether the token `count` ahead can follow `(x + 1)`, and so not a group of premises.
    fn continues_expression(&self, count: usize) -> bool {
        let text = self.ahead(count).text;
        comparator(text).is_some() || INFIX.iter().any(|entry| entry.0 == text)
    }
}

fn comparator(text: &str) -> Option<Comparator> {
    Comparator::ALL.into_iter().find(|comparator| comparator.name() == text)
}
