//! An explanation: a tree, kept as a list so that its depth is no danger.

use std::fmt;

use super::Tuple;

/// Deeper lines say their depth instead of being indented further.
const DEEPEST_INDENT: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Each line comes after its parent, and is one deeper.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub depth: usize,
    pub kind: LineKind,
    pub text: String,
    /// What to say after it, such as the values of its variables.
    pub remark: String,
    /// The rule or operator concerned, as `file:line`.
    pub rule: Option<String>,
    pub tuple: Option<Tuple>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// A tuple that follows from the lines under it.
    Derived,
    /// An input, or a fact written in the rules.
    Given,
    /// A tuple that is proved further up.
    Repeated,
    /// A premise that holds.
    Holds,
    /// A premise that does not.
    Fails,
    /// A tuple that is not there.
    Missing,
    /// A rule that might have given it.
    Rule,
    Note,
}

impl LineKind {
    pub fn name(self) -> &'static str {
        ["derived", "given", "repeated", "holds", "fails", "missing", "rule", "note"][self as usize]
    }
}

impl Line {
    pub(super) fn new(depth: usize, kind: LineKind, text: impl Into<String>) -> Self {
        Self { depth, kind, text: text.into(), remark: String::new(), rule: None, tuple: None }
    }

    pub(super) fn remark(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }
}

impl Explanation {
    /// For each line, whether a later one has the same parent.
    fn has_sibling_below(&self) -> Vec<bool> {
        let mut seen_at_depth: Vec<bool> = Vec::new();
        let mut more = vec![false; self.lines.len()];
        for (index, line) in self.lines.iter().enumerate().rev() {
            seen_at_depth.resize(line.depth + 1, false);
            more[index] = std::mem::replace(&mut seen_at_depth[line.depth], true);
        }
        more
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut open: Vec<bool> = Vec::new();
        for (line, more) in self.lines.iter().zip(self.has_sibling_below()) {
            open.resize(line.depth, false);
            for &continues in open.iter().take(DEEPEST_INDENT).skip(1) {
                out.write_str(if continues { "│  " } else { "   " })?;
            }
            open.push(more);
            match line.depth {
                0 => {}
                1..=DEEPEST_INDENT => out.write_str(if more { "├─ " } else { "└─ " })?,
                depth => write!(out, "[{depth}] ")?,
            }
            let mark = if line.kind == LineKind::Fails { "✗ " } else { "" };
            write!(out, "{mark}{}", line.text)?;
            match (line.remark.as_str(), &line.rule) {
                ("", None) => writeln!(out)?,
                ("", Some(rule)) => writeln!(out, "  [{rule}]")?,
                (remark, None) => writeln!(out, "  ({remark})")?,
                (remark, Some(rule)) => writeln!(out, "  ({remark})  [{rule}]")?,
            }
        }
        Ok(())
    }
}
