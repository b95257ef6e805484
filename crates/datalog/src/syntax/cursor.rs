//! The parser's place among the tokens: looking, taking, complaining and recovering.

use super::ast::Name;
use super::lexer::{Kind, Token, tokens};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::Span;

/// Boxed, to keep the frames of a deep descent small.
pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// What a token turned out to be, where the formatter cannot tell by its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Other,
    /// The first of a statement, or the `}` of a component.
    Statement,
    Prefix,
    Infix,
    /// The function of an aggregate, or its colon.
    Aggregate,
}

pub(super) struct Parser<'a> {
    pub source: &'a str,
    file: usize,
    pub tokens: Vec<Token<'a>>,
    /// One for each token.
    pub roles: Vec<Role>,
    at: usize,
    nesting: usize,
    /// The depth of the deepest expression so far, which an aggregate reads to learn its own.
    pub deepest: usize,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(file: usize, source: &'a str) -> Self {
        let tokens = tokens(source);
        Self {
            source,
            file,
            roles: vec![Role::Other; tokens.len()],
            tokens,
            at: 0,
            nesting: 0,
            deepest: 0,
            errors: Vec::new(),
        }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// Notes the role of the next token.
    pub fn mark(&mut self, role: Role) {
        self.roles[self.at] = role;
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn span(&self, token: Token<'_>) -> Span {
        Span { file: self.file, start: token.start, end: token.start + token.text.len() }
    }

    /// The span of the next token.
    pub fn here(&self) -> Span {
        self.span(self.peek())
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.span(self.tokens[self.at.saturating_sub(1)]))
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.peek().kind != Kind::Word {
            return Err(self.expected(what));
        }
        Ok(Name { span: self.here(), text: self.take().text.to_owned() })
    }

    /// One or more of `item`, with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of `item` in brackets, with commas between them.
    pub fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(",", item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// Every recursion of the parser passes through here.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == limits::NESTING {
            let message = format!("this is nested more than {} deep", limits::NESTING);
            return Err(Diagnostic::new(Code::Limit, self.here(), message).into());
        }
        self.nesting += 1;
        let result = inner(self);
        self.nesting -= 1;
        result
    }

    /// How far ahead the token is that follows the bracket which opens `open` tokens ahead.
    pub fn past_brackets(&self, open: usize) -> usize {
        let mut depth = 0_usize;
        for count in open.. {
            match self.ahead(count).text {
                "(" if depth > limits::NESTING => return count,
                "(" => depth += 1,
                ")" if depth <= 1 => return count + 1,
                ")" => depth -= 1,
                "" | "." => return count,
                _ => {}
            }
        }
        open
    }

    pub fn unsupported(&self, what: &str, instead: &str) -> Box<Diagnostic> {
        let message = format!("{what} are not supported");
        Diagnostic::new(Code::Unsupported, self.here(), message).hint(instead).into()
    }

    /// Fails at `@[…]` or `@![…]`.
    pub fn refuse_annotation(&self) -> Parsed<()> {
        if self.at("@") && matches!(self.ahead(1).text, "[" | "!") {
            return Err(self.unsupported("annotations", "make it a comment"));
        }
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        if let Err(error) = self.refuse_annotation() {
            return error;
        }
        let token = self.peek();
        let error = |message: String| Diagnostic::new(Code::Syntax, self.here(), message);
        Box::new(match token.kind {
            Kind::UnclosedText => error("this text has no closing `\"` on its line".into()),
            Kind::UnclosedComment => {
                let span = Span { end: token.start + 2, ..self.here() };
                Diagnostic::new(Code::Syntax, span, "this comment has no closing `*/`")
            }
            Kind::End => error(format!("expected {what}, but the text ends here")),
            _ => {
                let error = error(format!("expected {what}, found `{}`", token.text));
                match habit(token.text) {
                    Some(hint) => error.hint(hint),
                    None => error,
                }
            }
        })
    }

    /// Skips the rest of the statement that began at `start`. Gives the names it seems to define.
    pub fn recover(&mut self, start: usize) -> Vec<Name> {
        let directive = self.tokens[start].kind == Kind::Directive;
        self.at = self.at.max(start + 1);
        while !matches!(self.peek().kind, Kind::End | Kind::Directive) {
            let head = self.peek().leads && self.ahead(1).text == "(";
            // A premise is indented, and a head is not.
            let margin = self.source[..self.peek().start].ends_with('\n');
            if head && (directive || margin) || self.take().text == "." {
                break;
            }
        }
        let statement = self.tokens[start + usize::from(directive)..self.at].iter();
        let names = statement.take_while(|token| token.kind == Kind::Word || token.text == ",");
        names.map(|&token| Name { text: token.text.to_owned(), span: self.span(token) }).collect()
    }
}

/// How to say here what other languages say with `token`.
pub(super) fn habit(token: &str) -> Option<&'static str> {
    Some(match token.to_lowercase().as_str() {
        "select" => {
            "a question names a relation and its columns, as in `holds(who, \"likes\", what)`"
        }
        "==" => "equality is written `=`",
        "<>" => "inequality is written `!=`",
        "and" | "&&" | "&" => "premises that must all hold are joined by `,`",
        "or" | "||" | "|" => "alternatives are joined by `;`, as in `(x = 1 ; x = 2)`",
        "not" | "~" | "\\" => "negation is written `!`, as in `!holds(x, \"likes\", _)`",
        "'" | "“" | "”" | "‘" | "’" | "`" => {
            "text goes in straight double quotes: \"like this\""
        }
        "*" => "any value is written `_`",
        "#" | "%" | "-" => "a comment starts with `//`",
        "if" | "where" | ":" | "<" => "a rule is written `head(x) :- premise(x), premise(x).`",
        _ => return None,
    })
}
