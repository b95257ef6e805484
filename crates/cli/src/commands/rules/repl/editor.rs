//! Line editing: completing names, and going on to another line.

use rustyline::completion::Completer;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

pub use lifeworld_datalog::syntax::is_unfinished;

/// What Tab can complete, in order.
pub struct Names(pub Vec<String>);

impl Names {
    /// Where the last word of `before` starts, and what it could become.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let is_command = before.starts_with(':') && !before.contains(' ');
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || is_command;
        let start = before.trim_end_matches(in_word).len();
        (start, self.0.iter().filter(|name| name.starts_with(&before[start..])).cloned().collect())
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..at]))
    }
}

impl Validator for Names {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let goes_on = is_unfinished(context.input());
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names {}

impl rustyline::Helper for Names {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_is_completed() {
        let names = Names([":why", ":why-not", "fact(", "holds("].map(String::from).into());
        assert_eq!(names.completions("fact(x), !ho"), (10, vec!["holds(".to_owned()]));
        assert_eq!(names.completions(":why-"), (0, vec![":why-not".to_owned()]));
        assert_eq!(names.completions(":why f"), (5, vec!["fact(".to_owned()]));
    }
}
