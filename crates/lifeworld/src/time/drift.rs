//! The changes that rules accept as drift, with the evidence for each.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::ColumnType::{Boolean, Float, Text, Time as Timestamp};
use lifeworld_core::{Order as _, Table, Time};
use lifeworld_kernel::view::View;
use lifeworld_signals::wording::possessive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::ChangeRow;
use super::measure::MeasureView;
use super::{RoutinesQuery, rows};
use crate::{Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// The person, or the observed entity.
    pub subject: String,
    /// For a series: what it measures, or `value`.
    pub activity: String,
    /// `time`, `duration`, `frequency`, `started` or `stopped`; for a series, `level` or `trend`.
    pub aspect: String,
    /// The start of the first day of the new way.
    pub at: Time,
    /// For people, such as `23:10`.
    pub before: String,
    pub after: String,
    /// A time of day or a duration in minutes, a frequency or a trend per week, or a level.
    pub before_value: f64,
    pub after_value: f64,
    pub confidence: f64,
    /// It opens a hypothesis.
    pub serious: bool,
    /// When a gradual change was complete.
    pub until: Option<Time>,
    /// The occurrences that changed, if not all did, such as `weekends`.
    pub scope: Option<String>,
    pub description: String,
    /// None for a drift that a rule of your own added.
    pub evidence: Option<DriftEvidence>,
}

/// The stretches of the log that were compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DriftEvidence {
    pub from: Time,
    pub to: Time,
    pub days_before: i64,
    pub days_after: i64,
    pub occurrences_before: usize,
    pub occurrences_after: usize,
}

type Key = (String, String, String, Time);
type DriftRow = (String, String, String, Time, f64, f64, f64);

impl World {
    /// Oldest first, as of the last consolidation.
    pub fn drift(&self, query: &RoutinesQuery) -> Result<Vec<Drift>> {
        let view = self.view()?;
        let (matches, mut all) = (query.matcher(&view)?, view.drifts()?);
        all.retain(|drift| matches(&drift.subject, &drift.activity));
        Ok(all)
    }
}

#[ext(DriftView)]
pub(crate) impl View<'_> {
    fn drifts(&self) -> Result<Vec<Drift>> {
        let key = |it: &ChangeRow| {
            (it.subject.to_string(), it.activity.to_string(), it.aspect.clone(), it.at)
        };
        let changes = self.measurements()?.changes;
        if changes.is_empty() && self.setup.installed.is_empty() {
            return Ok(Vec::new());
        }
        let measured: BTreeMap<_, _> =
            changes.iter().map(|it| ((key(it), it.before.to_bits()), it)).collect();
        let results = self.evaluate(self.now, &["drift", "serious_drift"])?;
        let serious: BTreeSet<Key> = rows::tuples(&results, "serious_drift")?.into_iter().collect();

        let drift = |(subject, activity, aspect, at, before, after, confidence): DriftRow| {
            let key = ((subject, activity, aspect, at), before.to_bits());
            let (change, serious) = (measured.get(&key), serious.contains(&key.0));
            let (subject, activity, aspect, at) = key.0;
            let plainly =
                || format!("{} {activity} went from {before} to {after}", possessive(&subject));
            Drift {
                description: change.map_or_else(plainly, |it| it.description.clone()),
                subject,
                activity,
                aspect,
                at,
                before: change.map_or_else(|| before.to_string(), |it| it.before_text.clone()),
                after: change.map_or_else(|| after.to_string(), |it| it.after_text.clone()),
                before_value: before,
                after_value: after,
                confidence,
                serious,
                until: change.and_then(|it| it.until),
                scope: change.and_then(|it| it.scope.clone()),
                evidence: change.map(|it| DriftEvidence {
                    from: it.evidence_from,
                    to: it.evidence_to,
                    days_before: it.days_before,
                    days_after: it.days_after,
                    occurrences_before: it.count_before,
                    occurrences_after: it.count_after,
                }),
            }
        };
        let mut all: Vec<_> = rows::tuples(&results, "drift")?.into_iter().map(drift).collect();
        all.order_by_key(|drift| drift.at);
        Ok(all)
    }
}

pub fn table(view: &View) -> Result<Table> {
    let columns = [
        ("subject", Text),
        ("activity", Text),
        ("aspect", Text),
        ("at", Timestamp),
        ("before", Text),
        ("after", Text),
        ("before_value", Float),
        ("after_value", Float),
        ("confidence", Float),
        ("serious", Boolean),
        ("until", Timestamp),
        ("scope", Text),
        ("description", Text),
        ("evidence", Text),
    ];
    rows::table("wm_drift", &columns, &view.drifts()?)
}
