//! PDDL's surface: nested lists of words, in lower case, each with its place.

use lifeworld_formats::{Problem, quoted};

/// Real tasks nest under ten deep. The limit keeps every recursion over the tree shallow.
const DEEPEST: usize = 100;

#[derive(Debug)]
pub struct Node<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    form: Form<'a>,
}

#[derive(Debug)]
enum Form<'a> {
    Word(String),
    List(Vec<Node<'a>>),
}

/// The forms at the top level of a file.
pub fn parse<'a>(file: &'a str, text: &str) -> Result<Vec<Node<'a>>, Problem> {
    let (mut items, mut open) = (Vec::new(), Vec::new());
    let (mut letters, mut line, mut column) = (text.chars().peekable(), 1u32, 0u32);
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}');
    while let Some(letter) = letters.next() {
        column = column.saturating_add(1);
        let here = |message: &str| Problem::new(file, message).at(line.into(), column.into());
        match letter {
            '\r' if letters.peek() == Some(&'\n') => {}
            '\n' | '\r' => (line, column) = (line.saturating_add(1), 0),
            ';' => while letters.next_if(|&next| next != '\n' && next != '\r').is_some() {},
            '(' if open.len() == DEEPEST => {
                return Err(here(&format!("lists are nested more than {DEEPEST} deep")));
            }
            '(' => open.push((line, column, std::mem::take(&mut items))),
            ')' => {
                let (line, column, outer) =
                    open.pop().ok_or_else(|| here("this `)` closes nothing"))?;
                let list = std::mem::replace(&mut items, outer);
                items.push(Node { file, line, column, form: Form::List(list) });
            }
            _ if is_gap(letter) => {}
            _ => {
                let (mut word, start) = (String::from(letter), column);
                // Files in the wild write `?x -type` and `(at?x ?y)`.
                let stands_alone =
                    letter == '-' && letters.peek().is_some_and(|next| next.is_alphabetic());
                while let Some(next) = letters
                    .next_if(|&next| !(stands_alone || is_gap(next) || "();?".contains(next)))
                {
                    word.push(next);
                    column = column.saturating_add(1);
                }
                items.push(Node {
                    file,
                    line,
                    column: start,
                    form: Form::Word(word.to_lowercase()),
                });
            }
        }
    }
    match open.pop() {
        Some((line, column, _)) => {
            Err(Problem::new(file, "this `(` is never closed").at(line.into(), column.into()))
        }
        None => Ok(items),
    }
}

impl<'a> Node<'a> {
    pub fn error(&self, message: impl std::fmt::Display) -> Problem {
        Problem::new(self.file, message).at(self.line.into(), self.column.into())
    }

    pub fn expected(&self, what: &str) -> Problem {
        let found = match &self.form {
            Form::Word(word) => quoted(word),
            Form::List(_) => "a list".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// A refusal of valid PDDL that is outside what the planner does.
    pub fn unsupported(&self, what: &str) -> Problem {
        self.error(format!(
            "{what} is not supported; the planner reads STRIPS with typing, constants, equality, \
             negative preconditions and action costs"
        ))
    }

    pub fn as_word(&self) -> Option<&str> {
        if let Form::Word(word) = &self.form { Some(word) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node<'a>]> {
        if let Form::List(items) = &self.form { Some(items) } else { None }
    }

    /// A list that starts with a word: that word, and the rest.
    pub fn as_call(&self) -> Option<(&str, &[Node<'a>])> {
        let (head, rest) = self.as_list()?.split_first()?;
        Some((head.as_word()?, rest))
    }

    pub fn word(&self, what: &str) -> Result<&str, Problem> {
        self.as_word().ok_or_else(|| self.expected(what))
    }

    pub fn call(&self, what: &str) -> Result<(&str, &[Node<'a>]), Problem> {
        self.as_call().ok_or_else(|| self.expected(what))
    }
}

/// The sections of the one `(define (KIND name) …)` among `forms`.
pub fn sections<'n, 'a>(
    file: &str,
    forms: &'n [Node<'a>],
    kind: &str,
) -> Result<&'n [Node<'a>], Problem> {
    let shape = format!("(define ({kind} NAME) …)");
    // The oldest files open with a line of Lisp.
    let mut forms = forms.iter().filter(|form| !matches!(form.as_call(), Some(("in-package", _))));
    let form = forms
        .next()
        .ok_or_else(|| Problem::new(file, format!("expected {shape}, found nothing")))?;
    let Some(("define", [header, sections @ ..])) = form.as_call() else {
        return Err(form.expected(&shape));
    };
    match (header.as_call(), forms.next()) {
        (Some((found, [_])), None) if found == kind => Ok(sections),
        (Some((found, [_])), Some(extra)) if found == kind => {
            Err(extra.expected("the end of the file"))
        }
        (Some((found @ ("domain" | "problem"), [_])), _) => Err(header.error(format!(
            "this is a {found}, not a {kind}; give the domain first, then the problem"
        ))),
        _ => Err(header.expected(&format!("({kind} NAME)"))),
    }
}

/// `a b - t c`: each item with the names of its types, which are several under `either`.
pub fn typed_list<'n, 'a>(
    mut items: &'n [Node<'a>],
) -> Result<Vec<(&'n Node<'a>, &'n [Node<'a>])>, Problem> {
    let mut typed = Vec::new();
    while let Some(dash) = items.iter().position(|item| item.as_word() == Some("-")) {
        let ty =
            items.get(dash + 1).ok_or_else(|| items[dash].error("expected a type after `-`"))?;
        let names = match ty.as_call() {
            Some(("either", names @ [_, ..])) => names,
            _ if ty.as_word().is_some() => std::slice::from_ref(ty),
            _ => return Err(ty.expected("a type or (either TYPE…)")),
        };
        typed.extend(items[..dash].iter().map(|item| (item, names)));
        items = &items[dash + 2..];
    }
    typed.extend(items.iter().map(|item| (item, &[][..])));
    Ok(typed)
}
