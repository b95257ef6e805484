//! Why an atom holds, down to claims and their sources, or why it does not.

use std::fmt;

use lifeworld_core::Time;
use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::demand::demand;
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::explain::{self, Detail, Explainer};
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_kernel::Request;
use lifeworld_kernel::feeds::fed;
use lifeworld_kernel::focus::Focus;
use lifeworld_kernel::view::View;
use lifeworld_rules::{RulesError, WorldWording};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleSource;
use super::question::{asking, pattern};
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
        let view = self
            .session
            .view_known_at(Request::with_rules(&request.rules), request.known_at.as_deref())?;
        // Compiling the rules does not count against the time.
        view.setup.pack()?;
        let view = view.within(self.time_allowed(request.timeout_seconds)?);
        let inquiry = Inquiry {
            view: &view,
            question: &request.question,
            at: view.at(request.at.as_deref())?,
            full: request.full,
            limits: Options::default(),
        };
        let proof = inquiry.why()?;
        if proof.lines.is_empty() { inquiry.why_not() } else { Ok(proof) }
    }
}

pub(super) struct Inquiry<'a> {
    pub view: &'a View<'a>,
    pub question: &'a str,
    pub at: Time,
    pub full: bool,
    pub limits: Options,
}

impl Inquiry<'_> {
    /// Derives what a query would, and the beliefs under it again from their claims alone.
    fn why(&self) -> Result<Explanation> {
        let pack = self.view.setup.pack()?;
        let (stored, answers) = asking(self.view, pack.over_stored_beliefs(), self.question)?;
        let focus = Focus::of(self.view.setup.topics, &stored, &[answers]);
        let (program, answers, pattern) = self.compile(pack.program())?;
        let demanded = demand(&program, &[answers], &fed(self.view.setup.topics, &program));
        let run = self.view.inputs_within(&demanded.program, self.at, &[answers], &focus)?;
        let (inputs, results) = (run.inputs(), run.evaluate_with(&self.limits)?);
        let database = demanded.gather(&program, results.database()).map_err(RulesError::from)?;
        let wording = WorldWording(self.view.setup.zone.clone());
        let explainer = Explainer::new(&program, &database, &inputs, &wording);
        Ok(Explanation::new(true, explainer.with_detail(self.detail()).why(&pattern)))
    }

    /// Loads and derives all that the rules could read, since a near miss may be anywhere.
    pub fn why_not(&self) -> Result<Explanation> {
        let pack = self.view.setup.pack()?;
        let rules = if self.full { pack.program() } else { pack.over_stored_beliefs() };
        let (program, _, pattern) = self.compile(rules)?;
        let (wanted, program) = ([pattern.relation], program.sliced(&[pattern.relation]));
        let run = self.view.inputs_within(&program, self.at, &wanted, &Focus::default())?;
        let results = run.evaluate_with(&self.limits)?;
        let wording = WorldWording(self.view.setup.zone.clone());
        let explainer = results.explainer(&wording).with_detail(self.detail());
        Ok(Explanation::new(false, explainer.why_not(&pattern)))
    }

    /// Gives the relation of the answers, and what to explain: a lone atom itself, or else those.
    fn compile(&self, rules: &Program) -> Result<(Program, RelationId, Pattern)> {
        let (mut program, answers) = asking(self.view, rules, self.question)?;
        let pattern = pattern(self.view, &mut program, self.question)?.unwrap_or_else(|| Pattern {
            relation: answers,
            columns: vec![None; program.relations[answers].columns.len()],
        });
        Ok((program, answers, pattern))
    }

    fn detail(&self) -> Detail {
        if self.full { Detail::FULL } else { Detail::BRIEF }
    }
}
