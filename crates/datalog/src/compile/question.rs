//! Compiling a lone atom or rule body against a finished program.

use super::alternatives::{Premise, alternatives};
use super::builder::Builder;
use super::lower::{Block, Lowering};
use super::stratify::stratify;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::limits;
use crate::program::{
    Atom, Column, Literal, Program, Relation, RelationId, Rule, SourceFile, Span, Term,
};
use crate::syntax::ast::{Formula, Test};
use crate::syntax::parse_question;

use crate::value::Word;

/// An atom whose columns are each a constant or left open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub relation: RelationId,
    pub columns: Vec<Option<Word>>,
}

impl Program {
    /// Adds a relation that holds the answers to `text`, an atom or a rule body. Its columns are the
    /// variables in order of appearance, but for those that start with `_`. A relation's name
    /// alone asks for all of it.
    ///
    /// This may add symbol constants. On failure the program is as it was.
    pub fn add_query(&mut self, name: &str, text: &str) -> Result<RelationId, Diagnostics> {
        self.ask(name, text, |builder, body, span| builder.query(name, body, span))
    }

    /// Reads a single atom, in which no variable is repeated, so that each is as good as `_`.
    ///
    /// This may add symbol constants.
    pub fn pattern(&mut self, name: &str, text: &str) -> Result<Pattern, Diagnostics> {
        self.ask(name, text, |builder, body, span| builder.pattern(body, span))
    }

    fn ask<T>(
        &mut self,
        name: &str,
        text: &str,
        lower: impl FnOnce(&mut Builder<'_>, &Formula, Span) -> Option<T>,
    ) -> Result<T, Diagnostics> {
        let (relations, rules, symbols) =
            (self.relations.len(), self.rules.len(), self.symbols.len());
        let whole = self.relation_named(text.trim()).map(|id| self.relations[id].with_variables());
        let text = whole.as_deref().unwrap_or(text);
        let span = Span { file: self.files.len(), start: 0, end: text.len() };
        self.files.push(SourceFile { name: name.to_owned(), text: text.to_owned() });
        let mut builder = Builder::new(self, false);
        let answer = match parse_question(span.file, text) {
            Ok(body) => lower(&mut builder, &body, span),
            Err(error) => builder.refuse(*error),
        };
        match (answer, builder.diagnostics) {
            (Some(answer), errors) if errors.is_empty() => {
                stratify(self);
                Ok(answer)
            }
            (_, errors) => {
                let errors = Diagnostics::new(errors, self.files.clone());
                self.files.pop();
                self.relations.truncate(relations);
                self.rules.truncate(rules);
                self.symbols.truncate(symbols);
                Err(errors)
            }
        }
    }
}

impl Builder<'_> {
    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }

    fn bodies<'a>(&mut self, body: &'a Formula, span: Span) -> Option<Vec<Vec<Premise<'a>>>> {
        alternatives(body, limits::ALTERNATIVES, span)
            .map_or_else(|error| self.refuse(*error), Some)
    }

    fn query(&mut self, name: &str, body: &Formula, span: Span) -> Option<RelationId> {
        let bodies = self.bodies(body, span)?;
        let mut asked: Vec<&crate::syntax::ast::Expr> = Vec::new();
        body.expressions(&mut |root| {
            root.walk(&mut |expr| {
                let shown = expr.variable().is_some_and(|name| !name.starts_with('_'));
                let is_new = || asked.iter().all(|one| one.variable() != expr.variable());
                if shown && asked.len() <= limits::COLUMNS && is_new() {
                    asked.push(expr);
                }
            });
        });
        if asked.len() > limits::COLUMNS {
            let message = format!("a question may have {} variables", limits::COLUMNS);
            return self.refuse(Diagnostic::new(Code::Limit, span, message));
        }
        let mut answers = None;
        for premises in &bodies {
            let (mut lowering, mut block) = (Lowering::new(self, span), Block::default());
            lowering.premises(&mut block, premises, asked.iter().copied());
            let ids: Vec<_> =
                asked.iter().filter_map(|e| Some(block.names[e.variable()?])).collect();
            let units = lowering.units(&block.body);
            let (body, variables) = lowering.finish(block, &[])?;
            let column = |&id: &usize| {
                let (name, ty) = (variables[id].name.clone().unwrap_or_default(), variables[id].ty);
                let type_name = units[id].name().or_else(|| declared_type(self.program, &body, id));
                Column {
                    name,
                    ty,
                    type_name: type_name.unwrap_or(ty.name()).to_owned(),
                    record: None,
                }
            };
            let columns: Vec<Column> = ids.iter().map(column).collect();
            let relation = *answers.get_or_insert_with(|| {
                // Rules can never have meant a question, so its name hides nothing.
                self.add_relation(
                    Relation::new(format!("_{name}#"), columns.clone(), span),
                    Vec::new(),
                )
            });
            let first = &self.program.relations[relation].columns;
            if let Some(at) = first.iter().zip(&columns).position(|(a, b)| a.ty != b.ty) {
                let message =
                    format!("the alternatives give `{}` different types", columns[at].name);
                return self.refuse(Diagnostic::new(Code::TypeMismatch, asked[at].span, message));
            }
            let head = Atom { relation, args: ids.into_iter().map(Term::Variable).collect(), span };
            self.program.rules.push(Rule { head, body, variables, span });
        }
        answers
    }

    fn pattern(&mut self, body: &Formula, span: Span) -> Option<Pattern> {
        let bodies = self.bodies(body, span)?;
        if let [premises] = &bodies[..]
            && let [Premise { test: Test::Atom(_), negated: false, .. }] = premises[..]
        {
            let (mut lowering, mut block) = (Lowering::new(self, span), Block::default());
            lowering.premises(&mut block, premises, []);
            let (body, variables) = lowering.finish(block, &[])?;
            if let [Literal::Positive(atom)] = &body[..]
                && atom.variables().count() == variables.len()
            {
                let columns = atom.args.iter().map(|term| term.constant()).collect();
                return Some(Pattern { relation: atom.relation, columns });
            }
        }
        let error = Diagnostic::new(Code::Syntax, span, "expected a single atom");
        self.refuse(error.hint("an atom looks like `relation(\"text\", 12, _)`"))
    }
}

/// That of the first column in which `variable` stands.
fn declared_type<'p>(program: &'p Program, body: &[Literal], variable: usize) -> Option<&'p str> {
    body.iter().filter_map(Literal::positive).find_map(|atom| {
        let column = atom.args.iter().position(|&term| term == Term::Variable(variable))?;
        Some(program.relations[atom.relation].columns[column].type_name.as_str())
    })
}
