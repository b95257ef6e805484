//! The standard layout of a rule file.
//!
//! Only white space changes, so the tokens, the comments and the meaning stay. The author's blank
//! lines stay too, and so do line breaks between the premises of a rule.

mod layout;
mod pieces;

use super::cursor::Parser;
use crate::diagnostic::Diagnostics;
use crate::program::SourceFile;
use layout::Printer;

/// Fails with the syntax errors, if there are any. Nothing else about the rules is checked.
pub fn format(name: &str, text: &str) -> Result<String, Diagnostics> {
    let mut parser = Parser::new(0, text);
    parser.file_items();
    if !parser.errors.is_empty() {
        let file = SourceFile { name: name.to_owned(), text: text.to_owned() };
        return Err(Diagnostics::new(parser.errors, vec![file]));
    }
    let formatted = Printer::print(&pieces::pieces(text, &parser.tokens, &parser.roles));
    let is_windows = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    let formatted = formatted.replace("\r\n", "\n");
    Ok(if is_windows { formatted.replace('\n', "\r\n") } else { formatted })
}
