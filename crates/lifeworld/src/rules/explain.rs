//! Why an atom holds, down to claims and their sources, or why it does not.

use std::fmt;

use lifeworld_core::Time;
use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::explain::{self, Detail, Explainer};
use lifeworld_datalog::program::Program;
use lifeworld_rules::WorldWording;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::{QUESTION, asking};
use super::{Focus, RuleSource};
use crate::view::View;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Explain {
    /// An atom such as `holds("Maren", "lives_in", _)`, or several premises as in a rule's body.
    pub question: String,
    /// Rules to apply beside the installed ones.
    #[serde(default)]
    pub rules: Vec<RuleSource>,
    /// The moment that the rules see as `now`.
    pub at: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
    /// Show every step inside the stock rules, and up to 1,000 tuples where 12 are usual.
    #[serde(default)]
    pub full: bool,
    /// Stop evaluating after this long. Roles other than the owner get 20 seconds at most.
    pub timeout_seconds: Option<f64>,
}

impl Explain {
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), ..Self::default() }
    }
}

setters!(Explain {
    rules: Vec<RuleSource>, full: bool; some at: String, known_at: String, timeout_seconds: f64
});

/// A proof if the question holds, and otherwise what stops each rule. It displays as a tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    pub holds: bool,
    /// Each comes after its parent, and is one deeper.
    pub lines: Vec<ExplanationLine>,
    /// The same lines, drawn as a tree.
    pub tree: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExplanationLine {
    pub depth: usize,
    /// `derived`, `given`, `repeated`, `holds`, `fails`, `missing`, `rule` or `note`.
    pub kind: String,
    pub text: String,
    pub remark: Option<String>,
    /// As `file:line`.
    pub rule: Option<String>,
}

impl Explanation {
    fn new(holds: bool, found: explain::Explanation) -> Self {
        let line = |line: explain::Line| ExplanationLine {
            depth: line.depth,
            kind: line.kind.name().to_owned(),
            text: line.text,
            remark: Some(line.remark).filter(|remark| !remark.is_empty()),
            rule: line.rule,
        };
        Self { holds, tree: found.to_string(), lines: found.lines.into_iter().map(line).collect() }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.tree)
    }
}

impl World {
    pub fn explain(&self, request: &Explain) -> Result<Explanation> {
        let _rules = self.apply_rules(&request.rules);
        let view = self.view_known_at(request.known_at.as_deref())?;
        let (at, pack) = (view.at(request.at.as_deref())?, view.setup.pack()?);
        let limits = self.evaluation_limits(request.timeout_seconds)?;
        // The beliefs that the question can read are derived again, from their claims alone.
        let (stored, question) = asking(pack.over_stored_beliefs(), &request.question)?;
        let focus = Focus::of(&stored, &[question]);
        let inquiry =
            Inquiry { question: &request.question, at, full: request.full, limits: &limits };
        let proof = inquiry
            .run(&view, pack.program(), &focus, |explainer, pattern| explainer.why(pattern))?;
        if proof.lines.is_empty() {
            return view.explain_absence(&request.question, at, request.full, &limits);
        }
        Ok(Explanation::new(true, proof))
    }
}

impl View<'_> {
    /// Loads all that the rules could read, since a near miss may be anywhere.
    pub(super) fn explain_absence(
        &self,
        question: &str,
        at: Time,
        full: bool,
        limits: &Options,
    ) -> Result<Explanation> {
        let pack = self.setup.pack()?;
        let program = if full { pack.program() } else { pack.over_stored_beliefs() };
        let inquiry = Inquiry { question, at, full, limits };
        let reasons = inquiry.run(self, program, &Focus::default(), |explainer, pattern| {
            explainer.why_not(pattern)
        })?;
        Ok(Explanation::new(false, reasons))
    }
}

struct Inquiry<'a> {
    question: &'a str,
    at: Time,
    full: bool,
    limits: &'a Options,
}

impl Inquiry<'_> {
    fn run(
        &self,
        view: &View,
        program: &Program,
        focus: &Focus,
        ask: impl FnOnce(&Explainer, &Pattern) -> explain::Explanation,
    ) -> Result<explain::Explanation> {
        let (mut program, answers) = asking(program, self.question)?;
        // A lone atom is explained as itself, and anything else as the body of a rule.
        let pattern = program.pattern(QUESTION, self.question).unwrap_or_else(|_| Pattern {
            relation: answers,
            columns: vec![None; program.relations[answers].columns.len()],
        });
        let (wanted, program) = ([pattern.relation], program.sliced(&[pattern.relation]));
        let results =
            view.inputs_within(&program, self.at, &wanted, focus)?.evaluate_with(self.limits)?;
        let wording = WorldWording(view.setup.zone.clone());
        let detail = if self.full { Detail::FULL } else { Detail::BRIEF };
        Ok(ask(&results.explainer(&wording).with_detail(detail), &pattern))
    }
}
