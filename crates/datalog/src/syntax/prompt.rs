//! Telling what somebody has typed at a prompt, before it is known to be valid.

use super::lexer::{Kind, tokens};

#[derive(Debug, PartialEq, Eq)]
pub enum Statement {
    /// Space and comments.
    Nothing,
    /// A directive, a rule, or several facts.
    Definition,
    /// One atom of the named relation with a full stop, which could also be a question.
    Fact(String),
    Question,
}

pub fn classify(input: &str) -> Statement {
    let tokens = tokens(input);
    let count = |text| tokens.iter().filter(|token| token.text == text).count();
    match &tokens[..] {
        [] | [_] => Statement::Nothing,
        [first, ..] if first.kind == Kind::Directive => Statement::Definition,
        _ if count(":-") > 0 || count(".") > 1 => Statement::Definition,
        [first, .., stop, _] if stop.text == "." && is_one_atom(input) => {
            Statement::Fact(first.text.to_owned())
        }
        _ => Statement::Question,
    }
}

fn is_one_atom(input: &str) -> bool {
    let mut parser = super::cursor::Parser::new(0, input);
    parser.atom().is_ok() && parser.at(".")
}

/// Whether `input` goes on: a bracket or a comment is open, or a rule lacks its full stop.
///
/// An empty line ends it whatever is missing, so that the error can be shown.
pub fn is_unfinished(input: &str) -> bool {
    let tokens = tokens(input);
    let [.., last, _] = &tokens[..] else { return false };
    let count = |texts: &[&str]| tokens.iter().filter(|token| texts.contains(&token.text)).count();
    let is_open = count(&["(", "{", "["]) > count(&[")", "}", "]"]);
    let goes_on = is_open || matches!(last.text, "," | ";") || count(&[":-"]) > 0;
    let given_up = input.ends_with('\n') || last.text == "." || last.kind == Kind::UnclosedText;
    last.kind == Kind::UnclosedComment || goes_on && !given_up
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_told_apart_by_its_tokens() {
        assert_eq!(classify(" // a :- b."), Statement::Nothing);
        assert_eq!(classify("p(\":-\")"), Statement::Question);
        assert_eq!(classify("p(x), q(x)."), Statement::Question);
        assert_eq!(classify("p(1.5)."), Statement::Fact("p".to_owned()));
        assert_eq!(classify("p(1). p(2)."), Statement::Definition);
        assert!(is_unfinished("p(x) :-\n q(x)") && is_unfinished(".decl p(x: number,"));
        assert!(!is_unfinished("p(x) :- q(x)\n") && !is_unfinished("p(\"(\")"));
    }
}
