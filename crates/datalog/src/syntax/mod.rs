//! Text to syntax trees. The parser recovers at the next statement, so one run finds every error.

pub mod ast;
mod clause;
mod component;
mod cursor;
mod directive;
mod expression;
mod format;
mod lexer;
mod literal;
mod prompt;
mod spot;

use crate::diagnostic::Diagnostic;
use crate::limits;
use ast::{Formula, Item};
use cursor::{Parser, Role};
pub use format::format;
use lexer::Kind;
pub(crate) use lexer::starts_with_date;
pub(crate) use literal::leading_text;
pub use literal::{DURATION_UNITS, duration, quote};
pub use prompt::{Statement, classify, is_unfinished};
pub use spot::{Argument, Spot, SpotKind, spot};

/// Parses the text of the file numbered `file`.
pub fn parse_file(file: usize, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut parser = Parser::new(file, text);
    let items = parser.file_items();
    let room = limits::ERRORS.saturating_sub(diagnostics.len());
    diagnostics.extend(parser.errors.into_iter().take(room));
    items
}

impl Parser<'_> {
    fn file_items(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        while self.peek().kind != Kind::End {
            self.statement(&mut items);
        }
        items
    }

    /// Adds one statement to `items`, or notes its error and skips it.
    fn statement(&mut self, items: &mut Vec<Item>) {
        let start = self.position();
        self.mark(Role::Statement);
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
