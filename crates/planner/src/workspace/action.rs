//! Actions: what they need, what they do, and how they are dispatched.

use std::time::Duration;

use lifeworld_formats::yaml::Value as Yaml;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::fields::{Fields, number};
use super::{Condition, Place, Snippet};
use crate::{Cost, Path, decimal};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    pub id: String,
    pub goal_id: Option<String>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub tier: Tier,
    /// Higher goes first.
    pub priority: f64,
    pub cost: Cost,
    /// Over the variables of `when`. Each step then has its own cost, in place of `cost`.
    pub cost_expression: Option<Snippet>,
    pub meta: Meta,
    pub preconditions: Vec<Condition>,
    pub effects: Vec<Effect>,
    /// A rule body, whose variables are the parameters.
    pub when: Option<Snippet>,
    pub add: Vec<Snippet>,
    pub remove: Vec<Snippet>,
    pub place: Place,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Tier {
    /// Fires as soon as its goal is violated and its preconditions hold.
    #[default]
    #[serde(rename = "tier_0")]
    Reflex,
    /// A step of a plan found by search.
    #[serde(rename = "tier_1")]
    Planned,
    /// Hands its goal to an agent.
    #[serde(rename = "tier_2")]
    Delegated,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meta {
    pub agent_id: Option<String>,
    pub skill_hint: Option<String>,
    pub fire_and_forget: bool,
    pub timeout: Duration,
    pub cooldown: Option<Duration>,
    pub max_attempts: Option<usize>,
    /// All of `meta` as written, for keys that mean something to the host.
    pub all: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    pub path: Path,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operation {
    Set(Value),
    /// An increment, or if negative a decrement. What is not a number counts as 0.
    Add(f64),
    Delete,
}

const TIERS: [(&str, Tier); 3] =
    [("tier_0", Tier::Reflex), ("tier_1", Tier::Planned), ("tier_2", Tier::Delegated)];

impl Tier {
    pub fn name(self) -> &'static str {
        TIERS[self as usize].0
    }
}

impl Default for Meta {
    fn default() -> Self {
        let timeout = Duration::from_secs(30);
        Self {
            agent_id: None,
            skill_hint: None,
            fire_and_forget: false,
            timeout,
            cooldown: None,
            max_attempts: None,
            all: Map::new(),
        }
    }
}

impl Action {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        let id = fields.name("id");
        let is_computed =
            fields.get("cost").is_some_and(|node| matches!(node.value, Yaml::Text(_)));
        let mut action = Self {
            id: id.unwrap_or_default(),
            goal_id: fields.text("goalId"),
            name: fields.text("name"),
            description: fields.text("description"),
            tier: fields.choice("tier", &TIERS).unwrap_or_default(),
            priority: fields.number("priority").unwrap_or(0.0),
            cost: (!is_computed)
                .then(|| fields.read("cost", Cost::RANGE, |node| Cost::new(number(node)?)))
                .flatten()
                .unwrap_or_default(),
            cost_expression: is_computed.then(|| fields.snippet("cost")).flatten(),
            meta: Meta::read(fields).unwrap_or_default(),
            preconditions: Vec::new(),
            effects: Vec::new(),
            when: fields.snippet("when"),
            add: fields.snippets("add"),
            remove: fields.snippets("remove"),
            place: fields.place("id"),
        };
        for node in fields.list("preconditions") {
            let Some(mut fields) = fields.nested(node, "each precondition") else { continue };
            action.preconditions.extend(Condition::read(
                fields.require("operator"),
                "path",
                "value",
            ));
            fields.finish();
        }
        for node in fields.list("effects") {
            let Some(mut fields) = fields.nested(node, "each effect") else { continue };
            action.effects.extend(Effect::read(&mut fields));
            fields.finish();
        }
        fields.finish()?;
        if action.tier != Tier::Planned && action.goal_id.is_none() {
            let tier = action.tier.name();
            fields.warn("id", format!("this {tier} action will never fire: give it a `goalId`, or `tier: tier_1` to plan with it"));
        } else if action.tier == Tier::Planned && !action.has_effects() {
            fields.warn(
                "id",
                "this tier_1 action will be in no plan: it has no `effects`, `add` or `remove`",
            );
        }
        Some(action)
    }

    pub fn has_effects(&self) -> bool {
        !(self.effects.is_empty() && self.add.is_empty() && self.remove.is_empty())
    }
}

impl Meta {
    fn read(outer: &mut Fields) -> Option<Self> {
        let node = outer.get("meta")?;
        let mut fields = outer.nested(node, "`meta`")?;
        Some(Self {
            agent_id: fields.text("agentId"),
            skill_hint: fields.text("skillHint"),
            fire_and_forget: fields.flag("fireAndForget").unwrap_or(false),
            timeout: fields.milliseconds("timeout", 1).unwrap_or(Self::default().timeout),
            cooldown: fields.milliseconds("cooldownMs", 0),
            max_attempts: fields.count("maxAttempts", 1_000_000),
            all: node.to_json().as_object().cloned().unwrap_or_default(),
        })
    }
}

impl Effect {
    fn read(fields: &mut Fields) -> Option<Self> {
        type Reader = fn(&mut Fields) -> Option<Operation>;
        let operations: [(&str, Reader); 4] = [
            ("set", |fields| {
                fields
                    .json("value")
                    .map(Operation::Set)
                    .or_else(|| fields.fail("path", "`set` needs a `value`"))
            }),
            ("increment", |fields| Some(Operation::Add(fields.number("value").unwrap_or(1.0)))),
            ("decrement", |fields| Some(Operation::Add(-fields.number("value").unwrap_or(1.0)))),
            ("delete", |_| Some(Operation::Delete)),
        ];
        let path = fields.path("path");
        let key = ["operation", "op", "type"]
            .into_iter()
            .find(|key| fields.get(key).is_some())
            .unwrap_or("operation");
        fields.get("value");
        let operation = fields.require(key).choice(key, &operations)?(fields)?;
        let path = path?;
        let is_rooted =
            matches!(path.keys(), [root, _, ..] if root == "domains" || root == "extensions");
        Some(Self { path: if is_rooted { path } else { path.under("extensions") }, operation })
    }

    /// Changes `state` as the action is expected to.
    pub fn apply(&self, state: &mut Value) {
        let new = match &self.operation {
            Operation::Set(value) => Some(value.clone()),
            Operation::Add(step) => {
                let old = self.path.get(state).and_then(|value| value.as_f64()).unwrap_or(0.0);
                Some(decimal::to_json(decimal::add(old, *step)))
            }
            Operation::Delete => None,
        };
        self.path.put(state, new);
    }
}
