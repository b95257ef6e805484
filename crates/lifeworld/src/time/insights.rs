//! The block of text that tells an assistant what has been moving.

use std::cmp::Reverse;

use lifeworld_core::{Order as _, Time, Zone};
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drift::DriftView;
use super::states::StatesView;
use super::{Drift, EntityState};
use crate::{Result, World};

/// The block goes into a prompt, so it stays short.
const MOST_STATES: usize = 20;
const MOST_DRIFTS: usize = 10;
const LONGEST_LINE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Insights {
    /// The `[TEMPORAL INSIGHTS]` block.
    pub text: String,
    /// The states that it lists: alerts first, then the latest.
    pub states: Vec<EntityState>,
    /// The drifts that it lists, latest first.
    pub drifts: Vec<Drift>,
}

impl World {
    /// Current values, alerts and the past year's drift, as text for a prompt.
    pub fn insights(&self) -> Result<Insights> {
        insights(&self.view()?)
    }
}

pub(crate) fn insights(view: &View) -> Result<Insights> {
    let (mut states, mut drifts) = (view.states()?, view.drifts()?);
    drifts.retain(|drift| drift.at > view.now.plus(-365 * Time::DAY));
    states.order_by_key(|state| Reverse((state.alert, state.updated_at)));
    drifts.order_by_key(|drift| Reverse(drift.at));
    let left_out =
        states.len().saturating_sub(MOST_STATES) + drifts.len().saturating_sub(MOST_DRIFTS);
    states.truncate(MOST_STATES);
    drifts.truncate(MOST_DRIFTS);

    let zone = &view.setup.zone;
    let since = |drift: &Drift| format!("Since {}: {}", zone.describe(drift.at), drift.description);
    let mut lines: Vec<_> = states.iter().map(|state| describe(state, &drifts, zone)).collect();
    lines.extend(drifts.iter().map(since));
    lines.extend((left_out > 0).then(|| format!("And {left_out} more.")));
    lines.extend(lines.is_empty().then(|| "Nothing has been observed.".to_owned()));
    // A value cannot start a line of its own, where it might pass for an instruction.
    let one_line = |line: &String| -> String {
        let flat =
            line.chars().map(|it| if it.is_control() || it.is_whitespace() { ' ' } else { it });
        "\n- ".chars().chain(flat.take(LONGEST_LINE)).collect()
    };
    let text = format!("[TEMPORAL INSIGHTS]{}", lines.iter().map(one_line).collect::<String>());
    Ok(Insights { text, states, drifts })
}

fn describe(state: &EntityState, drifts: &[Drift], zone: &Zone) -> String {
    let alert = if state.alert { "ALERT " } else { "" };
    // The last few values of a series that creeps are stable, but its drift says more.
    let creeps = drifts.iter().any(|it| {
        it.aspect == "trend"
            && (&*it.subject, &*it.activity)
                == (&*state.entity, state.measure.as_deref().unwrap_or("value"))
    });
    let is_untold = state.trend == "unknown" || state.trend == "stable" && creeps;
    let trend = if is_untold { String::new() } else { format!(", {}", state.trend) };
    let change =
        state.change_pct.map_or_else(String::new, |it| format!(", {it:+.2}% on the value before"));
    let caveat = state.caveat_text().map_or_else(String::new, |it| format!(", {it}"));
    let (entity, value, at) =
        (state.label(), &state.current_value, zone.describe(state.updated_at));
    format!("{alert}{entity}: {value}{caveat}{trend}{change} ({at})")
}
