//! What files would be read as, with nothing stored.

use lifeworld_core::{Claim, Entry, Order as _, Time};
use lifeworld_formats::Options;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Ingest, Input, ROWS_SHOWN, SkippedRow};
use crate::{Error, Result, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Preview {
    /// The first twenty of each file.
    pub rows: Vec<PreviewRow>,
    /// How many claims and other entries all the files give.
    pub total: usize,
    /// The first twenty bad rows.
    pub skipped: Vec<SkippedRow>,
    pub bad_rows: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PreviewRow {
    pub file: String,
    pub line: u64,
    /// `claim`, `observation`, `activity` and so on.
    pub kind: String,
    pub fields: Map<String, Value>,
}

impl World {
    /// Reads files as [`World::ingest`] would, in this world's zone, and stores nothing.
    pub fn preview(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        request: &Ingest,
    ) -> Result<Preview> {
        let view = self.view()?;
        let mut options = Options::new(view.setup.zone.clone(), view.now);
        options.dialect = request.dialect.clone();
        let mut preview = Preview::default();
        for input in inputs {
            let (file, input) = input.open()?;
            let most = preview.rows.len() + ROWS_SHOWN;
            lifeworld_formats::stream(&input, &options, |batch| {
                let claims = batch
                    .claims
                    .iter()
                    .take(ROWS_SHOWN)
                    .map(|it| (it.line, "claim", claim(&it.value)));
                let entries = batch
                    .entries
                    .iter()
                    .take(ROWS_SHOWN)
                    .map(|it| (it.line, &*it.value.kind, entry(&it.value)));
                let mut rows = Vec::from_iter(claims.chain(entries));
                rows.order_by_key(|row| row.0);
                preview.rows.extend(rows.into_iter().map(|(line, kind, fields)| {
                    let mut fields = fields.as_object().cloned().unwrap_or_default();
                    fields.retain(|_, it| {
                        !matches!(it, Value::Null | Value::Bool(false)) && *it != json!([])
                    });
                    PreviewRow { file: file.clone(), line, kind: kind.to_owned(), fields }
                }));
                preview.rows.truncate(most);
                preview.total += batch.claims.len() + batch.entries.len();
                preview.bad_rows += batch.bad_rows.len();
                let bad = batch.bad_rows.iter().take(ROWS_SHOWN - preview.skipped.len());
                preview.skipped.extend(bad.map(|it| SkippedRow {
                    file: file.clone(),
                    line: it.line,
                    reason: it.reason(),
                }));
                preview.warnings.extend(batch.warnings.iter().map(ToString::to_string));
                Ok::<_, Error>(())
            })?;
        }
        Ok(preview)
    }
}

fn claim(it: &Claim) -> Value {
    let observed_at: Option<Time> = Some(it.observed_at).filter(|at| *at != it.valid_from);
    json!({
        "subject": it.subject, "predicate": it.predicate, "object": it.object,
        "valid_from": it.valid_from, "valid_to": it.valid_to, "observed_at": observed_at,
        "confidence": it.confidence, "source": it.source, "negated": it.negated,
        "confirmed": it.confirmed, "event": it.event, "flags": it.flags,
    })
}

/// With what its edition says among its other fields.
fn entry(it: &Entry) -> Value {
    let mut fields: Map<String, Value> = serde_json::from_str(&it.body).unwrap_or_default();
    if let Some(Value::Object(edition)) = fields.remove("edition") {
        fields.extend(edition.into_iter().filter(|it| it.0 != "number"));
    }
    fields.into()
}
