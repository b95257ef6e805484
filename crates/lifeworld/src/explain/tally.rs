//! Who said what in a dispute, and with what weight.

use std::collections::BTreeMap;

use lifeworld_core::{Order as _, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_rules::Results;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MOST_LISTED;
use crate::{Result, Statement};

/// One witness's last word in a dispute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Vote {
    pub statement: Statement,
    /// A source or a role. Confirmed claims and those that name no source are `import`.
    pub source: String,
    pub observed_at: Option<Time>,
    pub confidence: f64,
    pub confirmed: bool,
    pub trust: f64,
    /// Its share of the weight of all the words in the dispute, from 0 to 1.
    pub weight: f64,
}

/// The heaviest first. A fact may be in several disputes, and this is the one with most voices.
pub(super) fn read_tally(results: &Results, subject: &str) -> Result<Vec<Vote>> {
    let mut disputes = BTreeMap::<_, Vec<Vote>>::new();
    read(results, "_tally_line", |row| {
        disputes.entry(row.count(0)).or_default().push(Vote {
            statement: Statement::new(subject, row.text(1), row.text(2)).negated(row.flag(3)),
            source: row.text(4),
            observed_at: row.time(5),
            confidence: row.float(6),
            confirmed: row.flag(7),
            trust: row.float(8),
            weight: row.float(9),
        });
    })?;
    let mut tally = disputes.into_values().max_by_key(Vec::len).unwrap_or_default();
    tally.order_by(|a, b| b.weight.total_cmp(&a.weight));
    tally.truncate(MOST_LISTED);
    Ok(tally)
}
