//! What stands at a place in a text that need not parse, for an editor.

use std::ops::Range;

use super::lexer::{Kind, Token, tokens};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Spot<'a> {
    /// The name or the inside of the quotes that is there. Empty if there is neither.
    pub word: Range<usize>,
    pub kind: SpotKind,
    /// The innermost atom whose arguments it is among.
    pub atom: Option<Argument<'a>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpotKind {
    Comment,
    Text,
    Directive,
    /// After the `:` of a column in a `.decl`, or in a `.type`.
    Type,
    /// A name that a `(` follows, or that a directive has for a relation.
    Call,
    /// A name that a `:` follows.
    Label,
    #[default]
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    pub relation: &'a str,
    /// From 0.
    pub position: usize,
    pub label: Option<&'a str>,
}

pub fn spot(text: &str, offset: usize) -> Spot<'_> {
    let tokens = tokens(text);
    let end = |token: &Token<'_>| token.start + token.text.len();
    let is_there = |token: &Token<'_>| match token.kind {
        Kind::Word | Kind::Directive => (token.start..=end(token)).contains(&offset),
        Kind::Text => (token.start + 1..end(token)).contains(&offset),
        Kind::UnclosedText | Kind::UnclosedComment => token.start < offset && offset <= end(token),
        _ => false,
    };
    let found = tokens.iter().position(is_there);
    let count = tokens.iter().take_while(|it| it.kind != Kind::End && it.start < offset).count();
    let before = &tokens[..found.unwrap_or(count)];
    let (directive, atom) = surroundings(before);
    let is_type = match directive {
        Some(".decl") => before.last().is_some_and(|it| it.text == ":"),
        Some(".type") => before.last().is_some_and(|it| matches!(it.text, ":" | "<:" | "=" | "|")),
        _ => false,
    };
    let atom = atom.filter(|_| directive.is_none());
    let Some(at) = found else {
        let gap = text.get(before.last().map_or(0, end)..offset).unwrap_or_default();
        let line = gap.rsplit('\n').next().unwrap_or_default();
        let kind = match is_type {
            _ if line.contains("//") || gap.rfind("/*") > gap.rfind("*/") => SpotKind::Comment,
            true => SpotKind::Type,
            false => SpotKind::Other,
        };
        return Spot { word: offset..offset, kind, atom };
    };
    let (token, whole) = (&tokens[at], tokens[at].start..end(&tokens[at]));
    let (word, kind) = match (token.kind, tokens[at + 1].text) {
        (Kind::Text, _) => (whole.start + 1..whole.end - 1, SpotKind::Text),
        (Kind::UnclosedText, _) => (whole.start + 1..offset, SpotKind::Text),
        (Kind::UnclosedComment, _) => (offset..offset, SpotKind::Comment),
        (Kind::Directive, _) => (whole, SpotKind::Directive),
        _ if is_type => (whole, SpotKind::Type),
        (_, ":") => (whole, SpotKind::Label),
        (_, "(") => (whole, SpotKind::Call),
        _ if directive.is_some() => (whole, SpotKind::Call),
        _ => (whole, SpotKind::Other),
    };
    Spot { word, kind, atom }
}

/// The directive that `before` ends in, and the atom.
fn surroundings<'a>(before: &[Token<'a>]) -> (Option<&'a str>, Option<Argument<'a>>) {
    let (mut directive, mut open) = (None, Vec::<Option<Argument<'_>>>::new());
    for (at, token) in before.iter().enumerate() {
        let name = at.checked_sub(1).map(|at| before[at]).filter(|it| it.kind == Kind::Word);
        match (token.text, open.last_mut()) {
            _ if token.kind == Kind::Directive => {
                (directive, open) = (Some(token.text), Vec::new())
            }
            (".", _) => (directive, open) = (None, Vec::new()),
            ("(", _) => {
                // A directive has no full stop: the head of a rule is what shows that it is over.
                directive = directive.filter(|_| !name.is_some_and(|name| name.leads));
                open.push(name.map(|it| Argument { relation: it.text, position: 0, label: None }));
            }
            ("[" | "{", _) => open.push(None),
            (")" | "]" | "}", _) => drop(open.pop()),
            (",", Some(Some(atom))) => (atom.position, atom.label) = (atom.position + 1, None),
            (":", Some(Some(atom))) => atom.label = name.map(|name| name.text),
            _ => {}
        }
    }
    (directive, open.pop().flatten())
}
