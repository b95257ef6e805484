//! What is wrong with a program, for people and for tools.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
pub use lifeworld_spelling::{edits, nearest};

use crate::program::{SourceFile, Span};

/// A report shows this many diagnostics, and counts the rest.
const MOST_SHOWN: usize = 50;
/// A report quotes this many bytes of source on either side of the start of a span.
const QUOTED_BYTES: usize = 400;
const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($variant:ident = $text:literal,)*) => {
        /// A kind of mistake. Its text is stable, and listed in the language reference.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn text(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

codes! {
    Syntax = "E01",
    Unsupported = "E02",
    Limit = "E03",
    Include = "E04",
    UnknownRelation = "E05",
    UnknownType = "E06",
    UnknownFunctor = "E07",
    Redeclared = "E08",
    Arity = "E09",
    TypeMismatch = "E10",
    Unbound = "E11",
    Cycle = "E12",
    BadConstant = "E13",
    BadDirective = "E14",
    BadOperator = "E15",
    BadComponent = "E16",
    BadColumn = "E17",
    Unused = "W01",
    Underivable = "W02",
    Sensitive = "W03",
    Singleton = "W04",
    UnknownPredicate = "W05",
    Shadowed = "W06",
    MergedRows = "W07",
    BadPattern = "W08",
    BareNumeral = "W09",
    IdleAddition = "W10",
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub hint: Option<String>,
    /// Other places that bear on it.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl AsRef<str>) -> Self {
        Self { code, message: printable(message.as_ref()), span, hint: None, notes: Vec::new() }
    }

    pub fn hint(self, hint: impl AsRef<str>) -> Self {
        Self { hint: Some(printable(hint.as_ref())), ..self }
    }

    pub fn note(mut self, span: Span, note: impl AsRef<str>) -> Self {
        self.notes.push((span, printable(note.as_ref())));
        self
    }

    /// Replaces the hint with "did you mean", if one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn severity(&self) -> Severity {
        if self.code.text().starts_with('W') { Severity::Warning } else { Severity::Error }
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    /// In the style of rustc.
    pub fn render(&self, files: &[SourceFile]) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let (primary, base) = quote(files, self.span);
        let mark = |kind: AnnotationKind, span: Span, base: &std::ops::Range<usize>| {
            kind.span(span.start - base.start..span.end.min(base.end) - base.start)
        };
        let mut snippets =
            vec![primary.annotation(mark(AnnotationKind::Primary, self.span, &base))];
        for (span, note) in &self.notes {
            if span.file == self.span.file && base.contains(&span.start) {
                let label = mark(AnnotationKind::Context, *span, &base).label(note);
                snippets[0] = snippets[0].clone().annotation(label);
            } else {
                let (other, base) = quote(files, *span);
                snippets.push(
                    other.annotation(mark(AnnotationKind::Context, *span, &base).label(note)),
                );
            }
        }
        let report = level
            .primary_title(&self.message)
            .id(self.code.text())
            .elements(snippets)
            .elements(self.hint.iter().map(|hint| Level::HELP.message(hint)));
        Renderer::plain().render(&[report])
    }
}

/// The source around `span` and the bytes that it covers, bounded even where a line is huge.
fn quote<T: Clone>(files: &[SourceFile], span: Span) -> (Snippet<'_, T>, std::ops::Range<usize>) {
    let file = &files[span.file];
    let text = file.text.as_str();
    let earliest = text.floor_char_boundary(span.start.saturating_sub(QUOTED_BYTES));
    let latest = text.floor_char_boundary(span.start + QUOTED_BYTES);
    let start = match text[earliest..span.start].find('\n') {
        Some(newline) if earliest > 0 => earliest + newline + 1,
        _ => earliest,
    };
    let end = match text[span.start..latest].rfind('\n') {
        Some(newline) if latest < text.len() => span.start + newline + 1,
        _ => latest,
    };
    let snippet = Snippet::source(&text[start..end]).line_start(file.position(start).0);
    (snippet.path(&file.name), start..end)
}

/// Messages quote users' text, which must neither drive their terminal nor fill it.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (index, c) in text.chars().enumerate() {
        match c {
            _ if index == LONGEST_MESSAGE => return shown + "…",
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// "1 column", "2 columns".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Diagnostics, in order of position, with the files that they point into.
#[derive(Clone)]
pub struct Diagnostics {
    pub list: Vec<Diagnostic>,
    pub files: Vec<SourceFile>,
}

impl Diagnostics {
    /// Sorts `list`, and drops the repeats that the alternatives of one rule give.
    pub fn new(mut list: Vec<Diagnostic>, files: Vec<SourceFile>) -> Self {
        list.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code.text()));
        list.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        Self { list, files }
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }

    /// The file's name, the line and the column, both from 1.
    pub fn place(&self, diagnostic: &Diagnostic) -> (&str, usize, usize) {
        let file = &self.files[diagnostic.span.file];
        let (line, column) = file.position(diagnostic.span.start);
        (&file.name, line, column)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.list.iter().take(MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|one| one.render(&self.files)).collect();
        if self.list.len() > MOST_SHOWN {
            parts.push(format!("… and {} more", self.list.len() - MOST_SHOWN));
        }
        formatter.write_str(&parts.join("\n\n"))
    }
}

/// The report again, since a dump of every source file helps nobody.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
