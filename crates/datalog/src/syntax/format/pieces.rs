//! Tokens with what the layout needs to know: the comments before each, and how it is spaced.

use crate::syntax::cursor::Role;
use crate::syntax::lexer::{Kind, Token};

pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub role: Role,
    pub comments: Vec<Comment<'a>>,
    /// The line breaks right before it.
    pub newlines: usize,
    /// Whether a space comes before it when it does not start a line.
    pub spaced: bool,
    /// The index of the bracket that closes it, or else its own.
    pub last: usize,
}

pub(super) struct Comment<'a> {
    pub text: &'a str,
    pub newlines: usize,
}

impl Piece<'_> {
    /// Whether its comments can stand in the middle of a line.
    pub fn is_inline(&self) -> bool {
        let fits = |it: &Comment<'_>| it.newlines == 0 && !it.text.contains('\n');
        self.comments.is_empty() || self.newlines == 0 && self.comments.iter().all(fits)
    }
}

/// The last one is the end of the file, and has the comments that come after every statement.
pub(super) fn pieces<'a>(source: &'a str, tokens: &[Token<'a>], roles: &[Role]) -> Vec<Piece<'a>> {
    let (mut pieces, mut open) = (Vec::<Piece<'_>>::new(), Vec::new());
    let (mut end, mut statement) = (0, "");
    for (at, (token, &role)) in tokens.iter().zip(roles).enumerate() {
        let is_end = token.kind == Kind::End;
        let (mut comments, newlines) =
            comments(&source[end..if is_end { source.len() } else { token.start }]);
        // A separator that starts a line moves to the line above. A comment after it must not follow.
        if pieces.last().is_some_and(|last| matches!(last.text, "," | ";") && last.newlines > 0) {
            comments.iter_mut().take(1).for_each(|first| first.newlines = first.newlines.max(1));
        }
        end = token.start + token.text.len();
        if role == Role::Statement {
            // The braces of a component hold statements, and are no group.
            open.clear();
            statement = token.text;
        }
        let spaced =
            at > 0 && is_spaced(statement, (&tokens[at - 1], roles[at - 1]), (token, role));
        let role = if is_end { Role::Statement } else { role };
        pieces.push(Piece { text: token.text, role, comments, newlines, spaced, last: at });
        match token.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|first| pieces[first].last = at),
            _ => {}
        }
    }
    pieces
}

/// The comments in the space between two tokens, and the line breaks after the last.
fn comments(mut gap: &str) -> (Vec<Comment<'_>>, usize) {
    let mut comments = Vec::new();
    loop {
        let (space, rest) = gap.split_at(gap.find('/').unwrap_or(gap.len()));
        let newlines = space.matches('\n').count();
        let length = match rest.strip_prefix("/*") {
            _ if rest.is_empty() => return (comments, newlines),
            Some(inside) => inside.find("*/").map_or(rest.len(), |at| at + 4),
            None => rest.find('\n').unwrap_or(rest.len()),
        };
        comments.push(Comment { text: rest[..length].trim_end(), newlines });
        gap = &rest[length..];
    }
}

fn is_spaced(
    statement: &str,
    before: (&Token<'_>, Role),
    (token, role): (&Token<'_>, Role),
) -> bool {
    let is_generic = matches!(statement, ".comp" | ".init");
    let has_options = matches!(statement, ".input" | ".output" | ".printsize");
    match (before.0.text, token.text) {
        (_, "," | ")" | "]" | ".") | ("(" | "[" | "!" | "$" | "@", _) | ("{", "}") => false,
        ("-", _) => before.1 != Role::Prefix,
        (_, "(") => {
            before.0.kind != Kind::Word || !matches!(before.1, Role::Other | Role::Statement)
        }
        (_, ":") => role == Role::Aggregate || is_generic,
        ("<", _) | (_, "<" | ">") => !is_generic,
        ("=", _) | (_, "=") => !has_options,
        _ => true,
    }
}
