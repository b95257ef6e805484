//! Text to syntax trees. The parser recovers at the next statement, so one run finds every error.

pub mod ast;
mod clause;
mod component;
mod cursor;
mod directive;
mod expression;
mod lexer;
mod literal;
mod prompt;

use crate::diagnostic::Diagnostic;
use crate::limits;
use ast::{Formula, Item};
use cursor::Parser;
use lexer::Kind;
pub(crate) use lexer::starts_with_date;
pub use literal::{DURATION_UNITS, quote};
pub use prompt::{Statement, classify, is_unfinished};

/// Parses the text of the file numbered `file`.
pub fn parse_file(file: usize, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut parser = Parser::new(file, text);
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        parser.statement(&mut items);
    }
    let room = limits::ERRORS.saturating_sub(diagnostics.len());
    diagnostics.extend(parser.errors.into_iter().take(room));
    items
}

impl Parser<'_> {
    /// Adds one statement to `items`, or notes its error and skips it.
    fn statement(&mut self, items: &mut Vec<Item>) {
        let start = self.position();
        let parsed = match self.peek().kind {
            Kind::Directive => self.directive(items),
            _ => self.clause().map(|clause| items.push(clause)),
        };
        if let Err(error) = parsed {
            self.errors.push(*error);
            items.extend(self.recover(start).into_iter().map(Item::Unreadable));
            while self.errors.len() >= limits::ERRORS && self.take().kind != Kind::End {}
        }
    }
}

/// Parses a lone atom or rule body, with or without a full stop.
pub fn parse_question(file: usize, text: &str) -> Result<Formula, Box<Diagnostic>> {
    let mut parser = Parser::new(file, text);
    let body = parser.disjunction()?;
    parser.eat(".");
    match parser.peek().kind {
        Kind::End => Ok(body),
        _ => Err(parser.expected("`,` or the end of the question")),
    }
}
