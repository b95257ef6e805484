//! Seeded chance.

use lifeworld_core::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Intent};

/// Chances from 0 to 1, all 0 by default. Noise never passes a hard validator or an invariant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Noise {
    /// The same seed, turn and intent always fall the same way.
    pub seed: u64,
    /// That an action bypasses the soft validators.
    pub spontaneity: f64,
    /// The first layer: that the actor of a spontaneous action does something else instead.
    pub whim: f64,
    /// The second layer: that something goes wrong with an action that passed.
    pub mishap: f64,
}

impl Noise {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let chances =
            [("spontaneity", self.spontaneity), ("whim", self.whim), ("mishap", self.mishap)];
        if let Some((name, chance)) =
            chances.iter().find(|(_, chance)| !(0.0..=1.0).contains(chance))
        {
            return Err(Error::Input(format!("{name} {chance}: a chance is between 0 and 1")));
        } else if self.whim > 0.0 && self.spontaneity == 0.0 {
            return Err(Error::Input(
                "only a spontaneous action can become a whim; set spontaneity too".to_owned(),
            ));
        }
        Ok(())
    }
}

/// Each throw is a hash of what it is for, so one never disturbs another.
#[derive(Clone, Copy)]
pub(crate) struct Dice(Digest);

impl Dice {
    pub fn new(seed: u64, turn: u64, intent: &Intent) -> Self {
        let about = [&intent.actor_id, &intent.content]
            .into_iter()
            .chain(&intent.verb)
            .chain(&intent.target_ids);
        Self(about.fold(Digest::default().number(seed as i64).number(turn as i64), |it, text| {
            it.text(text)
        }))
    }

    pub fn comes_up(self, purpose: &str, chance: f64) -> bool {
        const FACES: i64 = 1 << 52;
        ((self.0.text(purpose).finish() % FACES) as f64) < chance * FACES as f64
    }

    pub fn shuffled<const N: usize>(self, mut rows: Vec<[String; N]>) -> Vec<[String; N]> {
        rows.sort_by_cached_key(|row| row.iter().fold(self.0, |it, text| it.text(text)).finish());
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chance_comes_up_about_as_often_as_it_says() {
        let intent = Intent::action("a", "wait", &[]);
        let count = |chance| {
            (0..2000).filter(|turn| Dice::new(1, *turn, &intent).comes_up("x", chance)).count()
        };
        assert_eq!((count(0.0), count(1.0)), (0, 2000));
        assert!((420..580).contains(&count(0.25)));
    }
}
