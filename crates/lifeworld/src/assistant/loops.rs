//! Asking what is unfinished.

use std::cmp::Reverse;

use lifeworld_core::{Name, Order as _, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_rules::Results;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AssistantView;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OpenLoopsQuery {
    /// Leave out those that are somebody else's.
    pub user_id: Option<String>,
}

setters!(OpenLoopsQuery { ; some user_id: String });

/// Something that is unfinished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct OpenLoop {
    /// `commitment`, `follow_up`, `task`, `question`, `conflict`, or what an installed rule says.
    pub kind: String,
    /// A commitment's description, a task's entity or a question's hypothesis.
    pub id: String,
    /// None if it is anyone's.
    pub owner: Option<String>,
    pub description: String,
    pub due: Option<Time>,
    /// `overdue`, `due_soon` or `open`.
    pub urgency: String,
    pub updated_at: Option<Time>,
}

impl World {
    /// Commitments, follow-ups, tasks and questions for the user: the earliest due first, then the newest.
    pub fn open_loops(&self, query: &OpenLoopsQuery) -> Result<Vec<OpenLoop>> {
        let view = self.view()?;
        let user = query.user_id.as_deref().map(|text| view.user(text)).transpose()?;
        listed(&view.conclude(&["open_loop"])?, "open_loop", user.as_slice())
    }
}

/// From the rows of `open_loop`, or of a relation with its columns. If any `users` are given,
/// the loops of others are left out.
pub(super) fn listed<'n>(
    results: &Results,
    relation: &str,
    users: impl IntoIterator<Item = &'n Name>,
) -> Result<Vec<OpenLoop>> {
    let mut loops = read(results, relation, |row| OpenLoop {
        kind: row.text(0),
        id: row.text(1),
        owner: row.optional(2),
        description: row.text(3),
        due: row.time(4),
        urgency: row.text(5),
        updated_at: row.time(6),
    })?;
    let users = Vec::from_iter(users);
    loops.retain(|it| {
        users.is_empty()
            || it.owner.as_deref().is_none_or(|owner| users.iter().any(|it| **it == owner))
    });
    loops.order_by_key(|it| (it.due.unwrap_or(Time::FOREVER), Reverse(it.updated_at)));
    Ok(loops)
}
