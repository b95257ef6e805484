//! What is worth finding out.

use lifeworld_core::{Digest, Order as _};
use lifeworld_kernel::conclude::read;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CuriositySignal {
    /// The same for as long as the kind, target and topic are.
    pub signal_id: String,
    /// Such as `sparse`, `stale`, `disputed` or `hypothesis`.
    pub kind: String,
    /// An entity, a life area or a hypothesis's id.
    pub target_ref: String,
    pub topic_tags: Vec<String>,
    pub novelty_score: f64,
    pub uncertainty_score: f64,
    pub user_relevance_score: f64,
    pub reason: String,
}

impl World {
    /// The most relevant first, then the most uncertain.
    pub fn curiosity(&self) -> Result<Vec<CuriositySignal>> {
        let view = self.view()?;
        let mut signals =
            read(&view.conclude(&["curiosity_signal"])?, "curiosity_signal", |row| {
                CuriositySignal {
                    signal_id: Digest::default()
                        .text(&row.name(0))
                        .text(&row.name(1))
                        .text(&row.name(2))
                        .hex(),
                    kind: row.text(0),
                    target_ref: row.text(1),
                    topic_tags: row.optional(2).into_iter().collect(),
                    novelty_score: row.float(3),
                    uncertainty_score: row.float(4),
                    user_relevance_score: row.float(5),
                    reason: row.text(6),
                }
            })?;
        // Rows with one id are next to each other.
        signals.dedup_by(|later, first| {
            let is_same = later.signal_id == first.signal_id;
            if is_same && !first.reason.contains(&later.reason) {
                first.reason = format!("{}; {}", first.reason, later.reason);
            }
            is_same
        });
        signals.order_by(|a, b| {
            let scores = |it: &CuriositySignal| {
                [it.user_relevance_score, it.uncertainty_score, it.novelty_score]
            };
            scores(b).partial_cmp(&scores(a)).unwrap_or(std::cmp::Ordering::Equal)
        });
        Ok(signals)
    }
}
