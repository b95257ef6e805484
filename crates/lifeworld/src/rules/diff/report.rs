//! The differences that were found, counted over dates and worlds.

use lifeworld_core::{Order as _, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RulesDiff {
    /// By date; then facts, conflicts, drifts and outputs. Empty if the change would do nothing.
    pub differences: Vec<RuleDifference>,
    /// How many worlds were compared.
    pub worlds: usize,
    pub worlds_changed: usize,
    /// Those that were compared, if a series was asked for.
    pub dates: Vec<Time>,
    pub warnings: Vec<String>,
}

/// What would happen to one kind of thing at one date.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleDifference {
    pub at: Option<Time>,
    /// `facts`, `conflicts`, `drifts` or `relation`.
    pub kind: String,
    /// The relation's name, or else the kind.
    pub name: String,
    pub come: usize,
    pub go: usize,
    /// Facts that would stay, with another confidence.
    pub change: usize,
    /// In how many worlds.
    pub worlds: usize,
    pub examples: Vec<RuleExample>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleExample {
    pub world: String,
    pub effect: RuleEffect,
    pub text: String,
    pub reason: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleEffect {
    Goes,
    Comes,
    Changes,
}

impl RuleEffect {
    /// `-`, `+` or `~`.
    pub fn sign(self) -> char {
        ['-', '+', '~'][self as usize]
    }
}

pub(super) const KINDS: [&str; 4] = ["facts", "conflicts", "drifts", "relation"];

impl RulesDiff {
    fn entry(&mut self, at: Option<Time>, kind: &str, name: &str) -> &mut RuleDifference {
        let is_it = |it: &RuleDifference| (it.at, &*it.kind, &*it.name) == (at, kind, name);
        let found = self.differences.iter().rposition(is_it).unwrap_or_else(|| {
            let (come, go, change, worlds, examples) = Default::default();
            let (kind, name) = (kind.to_owned(), name.to_owned());
            self.differences.push(RuleDifference {
                at,
                kind,
                name,
                come,
                go,
                change,
                worlds,
                examples,
            });
            self.differences.len() - 1
        });
        &mut self.differences[found]
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        for part in other.differences {
            let whole = self.entry(part.at, &part.kind, &part.name);
            whole.come += part.come;
            whole.go += part.go;
            whole.change += part.change;
            whole.worlds += part.worlds;
            whole.examples.extend(part.examples);
        }
        self.worlds += other.worlds;
        self.worlds_changed += other.worlds_changed;
        self.dates.extend(other.dates);
        self.warnings.extend(other.warnings);
        self
    }

    pub(super) fn finish(mut self, examples: usize) -> Self {
        let rank = |it: &RuleDifference| KINDS.iter().position(|kind| *kind == it.kind);
        self.differences.order_by_key(|it| (it.at, rank(it), it.name.clone()));
        for difference in &mut self.differences {
            let mut counts = [0; 3];
            difference.examples.order_by_key(|example| example.effect);
            difference.examples.retain(|example| {
                counts[example.effect as usize] += 1;
                counts[example.effect as usize] <= examples
            });
        }
        self.dates.order();
        self.dates.dedup();
        self.warnings.order();
        self.warnings.dedup();
        self
    }
}

/// One world's part of a diff.
pub(super) struct Tally<'a> {
    diff: &'a mut RulesDiff,
    world: &'a str,
    examples: usize,
    at: Option<Time>,
    has_changed: bool,
}

impl<'a> Tally<'a> {
    pub fn new(diff: &'a mut RulesDiff, world: &'a str, examples: usize) -> Self {
        diff.worlds += 1;
        Self { diff, world, examples, at: None, has_changed: false }
    }

    pub fn start(&mut self, date: Time) {
        self.diff.dates.push(date);
        self.at = Some(date);
    }

    /// Counts all that was `found` of one kind. `describe` gives the text and the reason of the few
    /// that are shown.
    pub fn add<T>(
        &mut self,
        (kind, name): (&str, &str),
        found: Vec<(RuleEffect, T)>,
        mut describe: impl FnMut(RuleEffect, T) -> Result<(String, String)>,
    ) -> Result<()> {
        if found.is_empty() {
            return Ok(());
        }
        self.diff.worlds_changed += usize::from(!std::mem::replace(&mut self.has_changed, true));
        let entry = self.diff.entry(self.at, kind, name);
        entry.worlds += 1;
        for (effect, item) in found {
            let count = match effect {
                RuleEffect::Goes => &mut entry.go,
                RuleEffect::Comes => &mut entry.come,
                RuleEffect::Changes => &mut entry.change,
            };
            *count += 1;
            if *count <= self.examples {
                let (text, reason) = describe(effect, item)?;
                entry.examples.push(RuleExample {
                    world: self.world.to_owned(),
                    effect,
                    text,
                    reason,
                });
            }
        }
        Ok(())
    }
}
