//! Laying down and listing policy rules and value profiles.

use std::collections::BTreeSet;

use easy_ext::ext;
use lifeworld_core::policy::{PolicyRule, RuleStatus, ValueProfile};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::current_values;
use crate::{Error, Input, Result, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    pub rules: Vec<PolicyRule>,
    pub profiles: Vec<ValueProfile>,
}

setters!(Policy { rules: Vec<PolicyRule>, profiles: Vec<ValueProfile> });

/// The ids of rules and profiles, by what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PolicySet {
    pub changed: Vec<String>,
    pub unchanged: Vec<String>,
}

impl PolicySet {
    fn note(&mut self, id: String, is_new: bool) {
        if is_new { &mut self.changed } else { &mut self.unchanged }.push(id);
    }
}

impl World {
    /// Adds rules and profiles, in place of any with the same ids. The others stay.
    pub fn set_policy(&self, policy: &Policy) -> Result<PolicySet> {
        self.require_owner("change policy")?;
        self.write(|writer| writer.set_policy(policy.clone()))
    }

    /// The same, from a YAML or JSON file.
    pub fn load_policy(&self, input: Input) -> Result<PolicySet> {
        self.require_owner("change policy")?;
        self.write(|writer| {
            let policy = super::file::read_policy(input, &writer.view()?.setup.zone)?;
            writer.set_policy(policy)
        })
    }

    pub fn set_rule_status(&self, id: &str, status: RuleStatus) -> Result<PolicySet> {
        self.require_owner("change policy")?;
        self.write(|writer| {
            let rules = current_values::<PolicyRule>(&writer.ledger)?;
            let Some(mut rule) = rules.iter().find(|rule| rule.id == id.trim()).cloned() else {
                let hint = did_you_mean(id, rules.iter().map(|rule| rule.id.as_str()));
                return Err(Error::not_found(format!(
                    "there is no policy rule {}{hint}",
                    quoted(id)
                )));
            };
            rule.status = status;
            writer.set_policy(Policy::default().rules([rule]))
        })
    }

    /// The latest version of every rule and profile, whatever its status.
    pub fn policy(&self) -> Result<Policy> {
        self.require_owner("read policy")?;
        let ledger = self.session.store.read()?;
        Ok(Policy { rules: current_values(&ledger)?, profiles: current_values(&ledger)? })
    }
}

#[ext]
impl Writer<'_> {
    fn set_policy(&mut self, Policy { rules, profiles }: Policy) -> Result<PolicySet> {
        let mut reply = PolicySet::default();
        let mut ids = BTreeSet::new();
        let mut claim_id = |kind: &'static str, id: &String| match ids.insert((kind, id.clone())) {
            true => Ok(()),
            false => Err(Error::field(kind, id, "two have this id")),
        };
        for rule in rules {
            let rule =
                rule.clone().checked().map_err(|cause| Error::field("rule", &rule.id, cause))?;
            claim_id("rule", &rule.id)?;
            let is_new = self.add(&rule)?;
            reply.note(rule.id, is_new);
        }
        if profiles.iter().filter(|it| it.is_active).count() > 1 {
            return Err(Error::input(
                "only one value profile can be active; give the others `is_active: false`",
            ));
        }
        for profile in profiles {
            let profile = profile
                .clone()
                .checked()
                .map_err(|cause| Error::field("profile", &profile.id, cause))?;
            claim_id("profile", &profile.id)?;
            for mut other in current_values::<ValueProfile>(&self.ledger)? {
                if profile.is_active && other.is_active && other.id != profile.id {
                    other.is_active = false;
                    self.add(&other)?;
                }
            }
            let is_new = self.add(&profile)?;
            reply.note(profile.id, is_new);
        }
        Ok(reply)
    }
}
