//! Storing the measurements of the roles from which some of the logs are hidden, so that they need
//! not mine the rest again on every call.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::ColumnType::Text;
use lifeworld_core::{Activity, EntryKind, Name, Observation, Table};
use lifeworld_kernel::AGENT;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::policy::consents_in_force;
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::View;
use serde::{Deserialize, Serialize};

use super::measure::{MeasureView, Measurements, TABLES, Until};
use super::readings::ReadingsView;
use super::rows;
use crate::Result;

const TABLE: &str = "measured_for_roles";

/// Comes after the step that measures for the owner.
pub(super) const STEP: Step =
    Step::Tables { names: &[TABLE], derive: |view| Ok(vec![table(view)?]) };

#[derive(Serialize, Deserialize)]
struct Row {
    key: String,
    /// A [`Measured`] as JSON.
    measured: String,
}

#[derive(Serialize, Deserialize)]
struct Measured {
    /// Each name in the logs, with the one that stood for it.
    names: BTreeMap<Name, Name>,
    found: Measurements,
}

/// The same for all roles that see the same logs. None for one that can use the owner's results.
fn key(view: &View, until: Until) -> Result<Option<String>> {
    let hidden = view.digest_of_hidden(&[Activity::KIND, Observation::KIND], until.entry)?;
    let hides_names = view.hides_names()?;
    if hidden.is_none() && !hides_names || view.ignores_stored() {
        return Ok(None);
    }
    let inputs = view.unmasked_ledger().table_inputs(TABLES[0])?.unwrap_or_default();
    let numbers = [hides_names.into(), inputs, until.entry, until.at.micros()];
    Ok(Some(numbers.into_iter().fold(hidden.unwrap_or_default(), |key, it| key.number(it)).hex()))
}

/// What a consolidation measured for a role that saw just what `view` sees of those logs.
pub(super) fn stored(view: &View, until: Until) -> Result<Option<Measurements>> {
    let Some(key) = key(view, until)? else { return Ok(None) };
    Ok(find(view, &key)?.map(|it| it.found))
}

fn find(view: &View, key: &str) -> Result<Option<Measured>> {
    let Some(table) = view.unmasked_ledger().table(TABLE)? else { return Ok(None) };
    let row = rows::structs::<Row>(&table)?.into_iter().find(|it| it.key == key);
    let measured = row.and_then(|it| serde_json::from_str::<Measured>(&it.measured).ok());
    let merges = view.merges()?;
    Ok(measured.filter(|it| it.names.iter().all(|(name, meant)| canonical(&merges, name) == meant)))
}

fn measure(view: &View) -> Result<Measured> {
    let mut names = BTreeSet::from_iter(view.series()?.into_iter().map(|((entity, _), _)| entity));
    for stored in view.entries::<Activity>(None)? {
        names.extend([stored.entry.subject, stored.entry.activity]);
    }
    let merges = view.merges()?;
    let names = names.iter().map(|it| (it.clone(), canonical(&merges, it).clone())).collect();
    Ok(Measured { names, found: view.measurements()? })
}

fn table(view: &View) -> Result<Table> {
    let mut table = Table::new(TABLE, &[("key", Text), ("measured", Text)]);
    let (Some(ledger), Some(until)) = (view.stored(), Until::stored(view)?) else {
        return Ok(table);
    };
    // No role has the empty name, so it stands for all that have neither consents nor logs.
    let consenting = consents_in_force(ledger, view.now, |_| true)?.into_iter().map(|it| it.role);
    let roles = BTreeSet::from_iter(consenting.chain([AGENT, ""].map(Name::trusted)));
    let mut keys = BTreeSet::new();
    for role in &roles {
        let view = view.as_role(role)?;
        if let Some(key) = key(&view, until)?.filter(|it| keys.insert(it.clone())) {
            let measured = find(&view, &key)?.map_or_else(|| measure(&view), Ok)?;
            table.push([key.as_str().into(), serde_json::to_string(&measured).ok().into()]);
        }
    }
    Ok(table)
}
