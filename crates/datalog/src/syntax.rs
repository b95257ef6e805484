//! Text to syntax trees. The parser recovers at the next statement, so one run finds every error.

pub mod ast;
mod clause;
mod cursor;
mod directive;
mod expression;
mod lexer;
mod literal;
mod prompt;

use crate::diagnostic::Diagnostic;
use ast::{Formula, Item};
use cursor::Parser;
use lexer::Kind;
pub(crate) use lexer::starts_with_date;
pub use literal::DURATION_UNITS;
pub use prompt::{Statement, classify, is_unfinished};

/// Parses the text of the file numbered `file`.
pub fn parse_file(file: usize, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut parser = Parser::new(file, text);
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End && diagnostics.len() < crate::limits::ERRORS {
        let start = parser.position();
        let parsed = match parser.peek().kind {
            Kind::Directive => parser.directive(&mut items),
            _ => parser.clause().map(|clause| items.push(clause)),
        };
        if let Err(error) = parsed {
            diagnostics.push(*error);
            items.extend(parser.recover(start).into_iter().map(Item::Unreadable));
        }
    }
    items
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
