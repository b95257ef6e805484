//! Asking a question in the rule language.

use std::collections::BTreeSet;
use std::time::Duration;

use easy_ext::ext;
use lifeworld_core::Time;
use lifeworld_datalog::cost::costs;
use lifeworld_datalog::demand::demand;
use lifeworld_datalog::dependency::visit_atoms;
use lifeworld_datalog::diagnostic::Code;
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Column, Program, RelationId, Term};
use lifeworld_datalog::unit::Unit;
use lifeworld_kernel::Request;
use lifeworld_kernel::feeds::fed;
use lifeworld_kernel::focus::Focus;
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::check::CheckView;
use super::explain::Inquiry;
use super::question::asking;
use super::{Explanation, RelationColumn, RuleSource};
use crate::{Error, Result, World};

/// Why-not loads all that the rules could read, so only a world this small gets one unasked.
const CLAIMS_FOR_WHY_NOT: usize = 50_000;
/// Another role's question must not hold up the process that serves it for long.
const TIMEOUT_FOR_ROLES: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// An atom such as `holds(who, "lives_in", city)`, or several premises as in a rule's body.
    pub question: String,
    /// Rules to apply beside the installed ones.
    #[serde(default)]
    pub rules: Vec<RuleSource>,
    /// The moment that the rules see as `now`.
    pub at: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
    /// The most rows to return.
    pub limit: Option<usize>,
    /// Stop after this long. Roles other than the owner get 20 seconds at most.
    pub timeout_seconds: Option<f64>,
    /// Report the time and the tuples of each rule.
    #[serde(default)]
    pub profile: bool,
}

impl Query {
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), ..Self::default() }
    }
}

setters!(Query {
    rules: Vec<RuleSource>, profile: bool;
    some at: String, known_at: String, limit: usize, timeout_seconds: f64
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Answers {
    /// The question's variables, in order of appearance.
    pub columns: Vec<RelationColumn>,
    /// In the order of their values. A time is RFC 3339, and a duration is in microseconds. A
    /// question without variables has one empty row if it holds.
    pub rows: Vec<Map<String, Json>>,
    /// How many rows there are without the limit.
    pub total: usize,
    /// With no rows, what stood in the way. A large world leaves that to [`World::explain`].
    pub why_not: Option<Explanation>,
    pub warnings: Vec<String>,
    /// The slowest first. Empty unless it was asked for.
    pub profile: Vec<RuleCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleCost {
    /// As `file:line`.
    pub rule: String,
    pub relation: String,
    pub seconds: f64,
    /// What it produced, repeats included.
    pub tuples: u64,
    /// How many of those were new.
    pub added: u64,
}

impl World {
    /// Loads and derives only what the constants of the question and of the rules leave relevant.
    pub fn query(&self, request: &Query) -> Result<Answers> {
        self.answer(request, true)
    }

    /// `with_reasons`, no rows come with why not.
    pub(crate) fn answer(&self, request: &Query, with_reasons: bool) -> Result<Answers> {
        let view = self
            .session
            .view_known_at(Request::with_rules(&request.rules), request.known_at.as_deref())?;
        let at = view.at(request.at.as_deref())?;
        let allowed = self.time_allowed(request.timeout_seconds)?;
        let (program, question) =
            asking(&view, view.setup.pack()?.over_stored_beliefs(), &request.question)?;
        let demanded = demand(&program, &[question], &fed(view.setup.topics, &program));
        let focus = Focus::on(&program, &demanded.reads);
        let options = Options {
            profile: request.profile,
            wanted: (!request.profile).then(|| vec![question]),
            ..Options::default()
        };
        let view = view.within(allowed);
        let results = view
            .inputs_within(&demanded.program, at, &[question], &focus)?
            .evaluate_with(&options)?;

        let (database, columns) = (results.database(), &program.relations[question].columns);
        let row = |row: &[u64]| {
            let value = |column: &Column, word| {
                json(column, Value::read(column.ty, word, database.symbols()))
            };
            columns
                .iter()
                .zip(row)
                .map(|(column, &word)| (column.name.clone(), value(column, word)))
                .collect()
        };
        let cost = |cost: lifeworld_datalog::cost::Cost| RuleCost {
            rule: cost.rule,
            relation: cost.relation,
            seconds: cost.time.as_secs_f64(),
            tuples: cost.tuples,
            added: cost.added,
        };
        let found = database.sorted_rows(question);
        let mut answers = Answers {
            columns: columns.iter().map(RelationColumn::of).collect(),
            rows: found.iter().take(request.limit.unwrap_or(usize::MAX)).map(row).collect(),
            total: found.len(),
            why_not: None,
            warnings: view.cautions(&program, question, &focus)?,
            profile: costs(&demanded.program, database, results.profile())
                .into_iter()
                .map(cost)
                .collect(),
        };
        // The count includes hidden claims, so it must not change what another role is told.
        let is_small =
            || self.session.store.read()?.claim_count().map(|count| count <= CLAIMS_FOR_WHY_NOT);
        if with_reasons && found.is_empty() && (!view.mask.hides_nothing() || is_small()?) {
            answers.warnings.extend(view.unknown_predicates(&program, question)?);
            // Without the question's constants the rules may have no end, which spoils only this extra.
            let limits = Options { timeout: Some(Duration::from_secs(2)), ..Options::default() };
            let inquiry =
                Inquiry { view: &view, question: &request.question, at, full: false, limits };
            answers.why_not = inquiry.why_not().ok();
        }
        Ok(answers)
    }

    pub(super) fn time_allowed(&self, seconds: Option<f64>) -> Result<Option<Duration>> {
        let read = |seconds: f64| {
            Duration::try_from_secs_f64(seconds).map_err(|_| {
                Error::field("timeout", &seconds.to_string(), "not a number of seconds")
            })
        };
        let most = self.session.role.as_ref().map(|_| TIMEOUT_FOR_ROLES);
        Ok(seconds.map(read).transpose()?.into_iter().chain(most).min())
    }
}

#[ext]
impl View<'_> {
    /// Reasons why the answer may be smaller than the asker expects.
    fn cautions(
        &self,
        program: &Program,
        question: RelationId,
        focus: &Focus,
    ) -> Result<Vec<String>> {
        let needed = program.relations.iter().zip(program.needs(&[question])).filter(|pair| pair.1);
        let unread = needed.filter(|pair| !pair.0.inputs.is_empty()).map(|(relation, _)| {
            format!(
                "`.input {}` loads nothing here: only `rules run` reads fact files",
                relation.name
            )
        });
        let unquoted = self.unquoted_predicates(program, question).into_iter().map(|name| {
            format!("`{name}` is a variable here, and matches anything; write \"{name}\", and mind the shell's quoting")
        });
        let mut cautions: Vec<String> = unread.chain(unquoted).collect();
        // The question's own statements are read as they are meant, but those in rules are not.
        let named = focus.parts(&["belief"]).into_iter().filter_map(|part| part.0);
        for name in BTreeSet::from_iter(named) {
            let meant = self.name_meant(&self.merges()?, &name)?;
            if meant != name {
                let (name, meant) = (name.as_str(), meant.as_str());
                cautions.push(format!(
                    "{name:?} is merged into {meant:?}, and rules see only that name"
                ));
            }
        }
        Ok(cautions)
    }

    /// The question's variables that stand for a predicate and have the name of one.
    fn unquoted_predicates<'p>(
        &self,
        program: &'p Program,
        question: RelationId,
    ) -> BTreeSet<&'p str> {
        let mut names = BTreeSet::new();
        for rule in program.rules.iter().filter(|rule| rule.head.relation == question) {
            visit_atoms(&rule.body, &mut |atom, _| {
                for (term, column) in
                    atom.args.iter().zip(&program.relations[atom.relation].columns)
                {
                    if let (Term::Variable(variable), "predicate") = (term, column.name.as_str()) {
                        names.extend(rule.variables[*variable].name.as_deref());
                    }
                }
            });
        }
        names.retain(|name| {
            self.setup.ontology.predicates.keys().any(|known| known.as_str() == *name)
        });
        names
    }

    fn unknown_predicates(&self, program: &Program, question: RelationId) -> Result<Vec<String>> {
        let warnings = self.lint(&program.sliced(&[question]), false)?.into_iter();
        let unknown = warnings.filter(|warning| warning.code == Code::UnknownPredicate);
        Ok(unknown.map(|warning| warning.render(&program.files)).collect())
    }
}

fn json(column: &Column, value: Value<'_>) -> Json {
    match value {
        Value::Number(micros) if column.unit() == Unit::Time => {
            Time::from_micros(micros).bounded().map(|time| time.to_string()).into()
        }
        Value::Number(flag) if column.type_name == "Flag" => (flag != 0).into(),
        Value::Number(number) => number.into(),
        Value::Unsigned(number) => number.into(),
        Value::Float(float) => float.into(),
        Value::Symbol(text) => text.into(),
    }
}
