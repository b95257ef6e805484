//! One evaluation of the scene rules.

use std::time::Duration;

use lifeworld_core::{Cell, Time};
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_rules::{Datum, Results, RulesError, Run};

use crate::{Error, Intent, Stage};

/// A validator that never ends must not hold the world's write lock for good.
const TIME_LIMIT: Duration = Duration::from_secs(10);

type Inputs<'a> = dyn Fn(Time, &[RelationId]) -> Result<Run<'a>, Error> + 'a;

/// The rules in force, with the rest of the world that they may look at.
pub struct Rulebook<'a> {
    pub program: &'a Program,
    /// What some relations need at the scene's time, other than the `scene_*` relations.
    pub inputs: &'a Inputs<'a>,
}

/// An intent as it is put before the rules.
#[derive(Clone, Copy)]
pub(crate) struct Plea<'a> {
    pub intent: &'a Intent,
    pub is_overridden: bool,
    /// Its name and thing.
    pub mishap: Option<[&'a str; 2]>,
}

pub(crate) struct Hearing<'a>(Results<'a>);

const OUTCOME: [&str; 12] = [
    "intent_valid",
    "intent_refused",
    "objection",
    "intent_witness",
    "delta_time",
    "delta_position",
    "delta_ownership",
    "delta_attribute",
    "delta_disclosure",
    "delta_alias",
    "whim",
    "mishap",
];

impl<'a> Rulebook<'a> {
    pub(crate) fn hear(&self, stage: &Stage, plea: Plea) -> Result<Hearing<'a>, Error> {
        let Intent { kind, actor_id, target_ids, content, modifiers, verb } = plea.intent;
        self.ask(stage, &OUTCOME, |run| {
            let verb = verb.as_deref().unwrap_or_default();
            run.insert("intent", [[kind.as_str(), actor_id, verb].map(Datum::from)])?;
            run.insert(
                "intent_target",
                (1_i64..).zip(target_ids).map(|(at, it)| [at.into(), it.into()]),
            )?;
            run.insert(
                "intent_modifier",
                modifiers.iter().map(|(name, it)| [name.into(), it.into()]),
            )?;
            run.insert("intent_content", [[content.into()]])?;
            run.insert("intent_overridden", plea.is_overridden.then_some([]))?;
            run.insert("mishap_chosen", plea.mishap.map(|it| it.map(Datum::from)))
        })
    }

    pub(crate) fn ask(
        &self,
        stage: &Stage,
        relations: &[&str],
        add_inputs: impl FnOnce(&mut Run<'a>) -> Result<(), RulesError>,
    ) -> Result<Hearing<'a>, Error> {
        // One that a replaced stock file lacks is reported when it is read.
        let wanted =
            Vec::from_iter(relations.iter().filter_map(|name| self.program.library_relation(name)));
        let mut run = (self.inputs)(stage.clock, &wanted)?;
        stage.load(&mut run)?;
        add_inputs(&mut run)?;
        let options =
            Options { wanted: Some(wanted), timeout: Some(TIME_LIMIT), ..Options::default() };
        Ok(Hearing(run.evaluate_with(&options)?))
    }
}

impl Hearing<'_> {
    /// In the order of their values. Numbers come as their digits, and flags as `true` or `false`.
    pub fn rows<const N: usize>(&self, relation: &str) -> Result<Vec<[String; N]>, Error> {
        let text = |cell: Option<&Cell>| match cell {
            Some(Cell::Text(text)) => text.to_string(),
            Some(Cell::Integer(number)) => number.to_string(),
            Some(Cell::Boolean(flag)) => flag.to_string(),
            _ => String::new(),
        };
        let table = self.0.stock_table(relation)?;
        Ok(table.rows().map(|row| std::array::from_fn(|column| text(row.get(column)))).collect())
    }

    pub fn column(&self, relation: &str) -> Result<Vec<String>, Error> {
        Ok(self.rows(relation)?.into_iter().map(|[text]| text).collect())
    }

    pub fn is_valid(&self) -> bool {
        let valid = self.0.program().library_relation("intent_valid");
        valid.is_some_and(|id| self.0.database().len(id) > 0)
    }
}
