//! Where lines break: nowhere if the whole fits, and otherwise at the outermost place first.

use std::ops::Range;

use super::pieces::Piece;
use crate::syntax::cursor::Role;

const WIDTH: usize = 120;
const INDENT: usize = 4;

/// Some pieces in a row.
type Run = Range<usize>;

pub(super) struct Printer<'p, 'a> {
    pieces: &'p [Piece<'a>],
    out: String,
    /// The indentation of the current line.
    indent: usize,
    column: usize,
    lines: usize,
    /// The piece whose comments and leading space have been written already.
    prepared: Option<usize>,
}

impl<'p, 'a> Printer<'p, 'a> {
    pub fn print(pieces: &'p [Piece<'a>]) -> String {
        let (out, prepared) = (String::new(), None);
        let mut printer = Self { pieces, out, indent: 0, column: 0, lines: 0, prepared };
        let starts = (0..pieces.len()).filter(|&at| pieces[at].role == Role::Statement);
        let (mut indent, mut follows_fact) = (0, false);
        for run in Vec::from_iter(starts).windows(2).map(|pair| pair[0]..pair[1]) {
            let (first, last) = (&pieces[run.start], &pieces[run.end - 1]);
            let is_fact = last.text == "." && printer.find(&run, ":-").is_none();
            let shares_line = follows_fact && first.newlines == 0 && first.is_inline();
            let lines = printer.lines;
            if is_fact && shares_line && printer.fits(&run) {
                printer.prepare(run.start, indent, false);
            } else {
                printer.prepare(run.start, indent, true);
            }
            if first.text == "}" {
                indent -= INDENT;
                printer.outdent(indent);
            }
            let is_whole = printer.fits(&run) || printer.lines == lines;
            printer.statement(run, indent);
            indent += if last.text == "{" { INDENT } else { 0 };
            follows_fact = is_fact && is_whole;
        }
        printer.prepare(pieces.len() - 1, 0, true);
        let text = printer.out.trim_end();
        if text.is_empty() { String::new() } else { format!("{text}\n") }
    }

    fn statement(&mut self, run: Run, indent: usize) {
        let Some(neck) = self.find(&run, ":-") else {
            return self.list(run, indent + INDENT, false);
        };
        let body = neck + 1..run.end;
        if self.fits(&run) && self.outermost(&body).all(|at| self.pieces[at].newlines == 0) {
            return self.flat(run, indent);
        }
        self.list(run.start..neck + 1, indent, false);
        self.prepare(body.start, indent + INDENT, true);
        self.alternatives(body, indent + INDENT, true);
    }

    /// Each on a line of its own, unless they are the premises of a rule and the author says no.
    fn alternatives(&mut self, run: Run, indent: usize, keeps_breaks: bool) {
        let is_one_line = self.outermost(&run).skip(1).all(|at| self.pieces[at].newlines == 0);
        if keeps_breaks && is_one_line && self.fits(&run) {
            return self.flat(run, indent);
        }
        for part in self.split(run, ";") {
            self.prepare(part.start, indent, true);
            self.list(part, indent, keeps_breaks);
        }
    }

    /// As many on each line as fit. Further lines start at `indent`.
    fn list(&mut self, run: Run, indent: usize, keeps_breaks: bool) {
        let mut was_tall = false;
        for part in self.split(run, ",") {
            let is_kept = keeps_breaks && self.pieces[part.start].newlines > 0;
            self.prepare(part.start, indent, was_tall || is_kept || !self.fits(&part));
            let lines = self.lines;
            self.phrase(part);
            was_tall = self.lines > lines;
        }
    }

    /// An atom, an expression or a directive: it breaks before operators and inside brackets.
    fn phrase(&mut self, run: Run) {
        let further = self.indent + INDENT;
        let is_operator = |at: &usize| self.pieces[*at].role == Role::Infix;
        let mut stops = Vec::from_iter(self.outermost(&run).filter(is_operator));
        stops.push(run.end);
        let mut start = run.start;
        for stop in stops {
            let operand = std::mem::replace(&mut start, stop)..stop;
            self.prepare(operand.start, further, !self.fits(&operand));
            if self.fits(&operand) {
                self.flat(operand, further);
                continue;
            }
            for at in Vec::from_iter(self.outermost(&operand)) {
                self.group(at, stop, further);
            }
        }
    }

    /// One piece, or a bracket with all that it holds. What follows it up to `stop` needs room too.
    fn group(&mut self, at: usize, stop: usize, further: usize) {
        let last = self.pieces[at].last;
        let next_group = (last + 1..stop).find(|&next| self.pieces[next].last > next);
        self.prepare(at, further, false);
        if last <= at + 1 || self.fits(&(at..next_group.map_or(stop, |next| next + 1))) {
            return self.flat(at..last + 1, further);
        }
        let indent = self.indent;
        self.flat(at..at + 1, further);
        self.prepare(at + 1, indent + INDENT, true);
        self.alternatives(at + 1..last, indent + INDENT, false);
        self.prepare(last, indent + INDENT, true);
        self.outdent(indent);
        self.flat(last..last + 1, further);
    }

    fn flat(&mut self, run: Run, further: usize) {
        for at in run {
            self.prepare(at, further, false);
            self.write(self.pieces[at].text);
        }
    }

    /// Writes what comes before a piece, once: its comments, and then a space or a line break.
    fn prepare(&mut self, at: usize, indent: usize, mut breaks: bool) {
        if self.prepared.replace(at) == Some(at) {
            return;
        }
        let piece = &self.pieces[at];
        let allows_blank = piece.role == Role::Statement;
        for comment in &piece.comments {
            if comment.newlines > 0 || self.out.is_empty() {
                self.newline(indent, allows_blank && comment.newlines > 1);
                breaks = false;
            } else {
                self.write(" ");
            }
            self.write(comment.text);
        }
        let has_comments = !piece.comments.is_empty();
        if breaks || has_comments && piece.newlines > 0 {
            self.newline(indent, allows_blank && piece.newlines > 1);
        } else if piece.spaced || has_comments {
            self.write(" ");
        }
    }

    fn newline(&mut self, indent: usize, blank: bool) {
        if !self.out.is_empty() {
            self.out += if blank { "\n\n" } else { "\n" };
        }
        self.out.extend(std::iter::repeat_n(' ', indent));
        (self.indent, self.column, self.lines) = (indent, indent, self.lines + 1);
    }

    /// Moves a closing bracket that starts its line back to `indent`.
    fn outdent(&mut self, indent: usize) {
        if self.column == self.indent && self.indent > indent {
            self.out.truncate(self.out.len() - (self.indent - indent));
            (self.indent, self.column) = (indent, indent);
        }
    }

    fn write(&mut self, text: &str) {
        self.out += text;
        self.column += text.chars().count();
    }

    /// Whether all of `run` can go on the current line.
    fn fits(&self, run: &Run) -> bool {
        let mut column = self.column;
        for at in run.clone() {
            let piece = &self.pieces[at];
            if self.prepared != Some(at) {
                let comments = piece.comments.iter().map(|it| 1 + it.text.chars().count());
                column += comments.sum::<usize>();
                column += usize::from(piece.spaced || !piece.comments.is_empty());
                if !piece.is_inline() {
                    return false;
                }
            }
            column += piece.text.chars().count();
            if column > WIDTH {
                return false;
            }
        }
        true
    }

    /// The pieces of `run` that no bracket holds, and the brackets that open.
    fn outermost(&self, run: &Run) -> impl Iterator<Item = usize> + use<'p, 'a> {
        let (pieces, end) = (self.pieces, run.end);
        let next = move |&at: &usize| pieces.get(at).map(|piece| piece.last + 1);
        std::iter::successors(Some(run.start), next).take_while(move |&at| at < end)
    }

    fn find(&self, run: &Run, text: &str) -> Option<usize> {
        self.outermost(run).find(|&at| self.pieces[at].text == text)
    }

    /// Each part keeps the separator after it.
    fn split(&self, run: Run, separator: &str) -> Vec<Run> {
        let stops = self.outermost(&run).filter(|&at| self.pieces[at].text == separator);
        let mut start = run.start;
        let part = |end| std::mem::replace(&mut start, end)..end;
        stops.map(|at| at + 1).chain([run.end]).map(part).collect()
    }
}
