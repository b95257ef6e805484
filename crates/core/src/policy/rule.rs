//! Policy rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PolicyCondition, respell, topic};
use crate::{EntryKind, Envelope, Identity, Name, Time};

words! {
    /// What policy says about a proposal, from the mildest to the strictest.
    Effect {
        Allow = "allow",
        AllowWithWarning = "allow_with_warning",
        NeedsConsent = "needs_consent",
        Block = "block",
    }
}

words! {
    RuleType {
        /// Gives a proposal tags, which other rules can test.
        Classifier = "classifier",
        /// Has its effect whenever it applies.
        HardRule = "hard_rule",
        /// Has the effect of the owner's consent to something.
        ConsentGate = "consent_gate",
        /// Has its effect once it has let enough proposals through in a period.
        RateLimit = "rate_limit",
        /// Leaves conflicts under some predicates for the owner to settle.
        Veto = "veto",
    }
}

words! {
    /// The kind of thing that is proposed. A rule of scope `system` applies to every kind.
    #[derive(Default)]
    PolicyScope {
        Goal = "goal",
        Plan = "plan",
        Skill = "skill",
        Message = "message",
        #[default]
        System = "system",
    }
}

words! {
    /// Only an active rule has an effect. A draft shows in decisions what it would do.
    #[derive(Default)]
    RuleStatus {
        Draft = "draft",
        #[default]
        Active = "active",
        Disabled = "disabled",
        Deprecated = "deprecated",
    }
}

words! {
    #[derive(Default)]
    PolicySource {
        #[default]
        Human = "human",
        SelfReflection = "self_reflection",
        SystemDefault = "system_default",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PolicyRule {
    /// A rule replaces any earlier one with its id.
    pub id: String,
    #[serde(alias = "type")]
    pub rule_type: RuleType,
    #[serde(default)]
    pub scope: PolicyScope,
    /// Only this goal, action, skill or topic of message.
    #[serde(default)]
    pub target: Option<String>,
    #[serde(default)]
    pub condition: PolicyCondition,
    #[serde(default)]
    pub action: PolicyAction,
    #[serde(default)]
    pub status: RuleStatus,
    #[serde(default)]
    pub source: PolicySource,
    #[serde(default)]
    pub expires_at: Option<Time>,
}

/// What a rule does. Which fields it takes depends on its type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PolicyAction {
    /// A hard rule's effect, or a rate limit's once it is reached, where the default is `block`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The reason that a decision gives, to any role.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A classifier's tags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The subject of consent that a gate asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent: Option<String>,
    /// How many proposals a rate limit lets through in a period.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    /// That period, such as `90s`, `15m`, `1h`, `1d` or `2w`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per: Option<String>,
}

impl PolicyRule {
    /// An active rule of scope `system`, with no condition and no action yet.
    pub fn new(id: impl Into<String>, rule_type: RuleType) -> Self {
        Self {
            id: id.into(),
            rule_type,
            scope: PolicyScope::default(),
            target: None,
            condition: PolicyCondition::default(),
            action: PolicyAction::default(),
            status: RuleStatus::default(),
            source: PolicySource::default(),
            expires_at: None,
        }
    }

    /// The rule with its names in their one spelling, or why it could not do what it says.
    #[doc(hidden)]
    pub fn checked(mut self) -> Result<Self, String> {
        respell("id", &mut self.id, Name::new)?;
        self.target.iter_mut().try_for_each(|target| respell("target", target, Name::new))?;
        self.condition.normalise()?;
        let action = &mut self.action;
        action
            .tags
            .iter_mut()
            .chain(&mut action.consent)
            .try_for_each(|text| respell("action", text, topic))?;
        action.per.iter().try_for_each(|per| period_length(per).map(drop))?;
        self.check_action()?;
        match self.rule_type {
            RuleType::Classifier if !self.condition.tag.is_empty() => {
                Err("a classifier cannot test a `tag`".to_owned())
            }
            RuleType::Veto => self.check_veto().map(|()| self),
            _ => Ok(self),
        }
    }

    fn check_action(&self) -> Result<(), String> {
        let (required, optional): (&[&str], &[&str]) = match self.rule_type {
            RuleType::Classifier => (&["tags"], &[]),
            RuleType::HardRule => (&["effect"], &[]),
            RuleType::ConsentGate => (&["consent"], &[]),
            RuleType::RateLimit => (&["max", "per"], &["effect"]),
            RuleType::Veto => (&[], &[]),
        };
        let (action, rule_type) = (&self.action, self.rule_type);
        for (field, is_given) in [
            ("effect", action.effect.is_some()),
            ("tags", !action.tags.is_empty()),
            ("consent", action.consent.is_some()),
            ("max", action.max.is_some()),
            ("per", action.per.is_some()),
        ] {
            if !is_given && required.contains(&field) {
                return Err(format!("the action of a {rule_type} needs `{field}`"));
            }
            if is_given && !required.contains(&field) && !optional.contains(&field) {
                return Err(format!("the action of a {rule_type} takes no `{field}`"));
            }
        }
        Ok(())
    }

    /// Facts are the same for every asker at every time, so a veto can depend on neither.
    fn check_veto(&self) -> Result<(), String> {
        let (predicate, life_area) =
            (self.condition.predicate.clone(), self.condition.life_area.clone());
        let allowed = PolicyCondition { predicate, life_area, ..PolicyCondition::default() };
        if self.condition != allowed || allowed == PolicyCondition::default() {
            Err("the condition of a veto is a `predicate`, a `life_area` or both, and nothing else"
                .to_owned())
        } else if self.scope != PolicyScope::System
            || self.target.is_some()
            || self.expires_at.is_some()
        {
            Err("a veto has the scope `system`, no target and no expiry; disable it when it should end".to_owned())
        } else {
            Ok(())
        }
    }
}

impl EntryKind for PolicyRule {
    const KIND: &'static str = "policy_rule";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let named = self.condition.entity.iter().chain(&self.condition.contact);
        Envelope {
            key: self.id.clone(),
            entities: named.map(|name| Name::trusted(name.as_str())).collect(),
            ..Envelope::default()
        }
    }
}

/// `15m` or `day`, in microseconds.
pub fn period_length(text: &str) -> Result<i64, String> {
    let trimmed = text.trim();
    let (count, unit) = trimmed.split_at(trimmed.bytes().take_while(u8::is_ascii_digit).count());
    let unit = match unit.trim_start() {
        "s" | "second" | "seconds" => Some(Time::SECOND),
        "m" | "minute" | "minutes" => Some(Time::MINUTE),
        "h" | "hour" | "hours" => Some(Time::HOUR),
        "d" | "day" | "days" => Some(Time::DAY),
        "w" | "week" | "weeks" => Some(7 * Time::DAY),
        _ => None,
    };
    let count = if count.is_empty() { Some(1) } else { count.parse::<i64>().ok() };
    let length = count.zip(unit).and_then(|(count, unit)| count.checked_mul(unit));
    length.filter(|length| (1..=36_600 * Time::DAY).contains(length)).ok_or_else(|| {
        format!("period {text:?}: write one such as 90s, 15m, 1h, 1d or 2w, of up to a century")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn check(rule_type: &str, condition: Value, action: Value) -> Result<PolicyRule, String> {
        let rule =
            json!({"id": " r ", "type": rule_type, "condition": condition, "action": action});
        serde_json::from_value::<PolicyRule>(rule).unwrap().checked()
    }

    #[test]
    fn names_get_their_one_spelling() {
        let condition = json!({"life_area": "Mental Health", "entity": " Ada "});
        let rule = check("consent_gate", condition, json!({"consent": "checkIns"})).unwrap();
        assert_eq!((rule.id.as_str(), rule.action.consent.as_deref()), ("r", Some("check_ins")));
        assert_eq!(rule.condition.life_area, ["mental_health"]);
        assert_eq!(rule.envelope().entities, ["Ada"]);
    }

    #[test]
    fn a_rule_that_could_not_do_what_it_says_is_refused() {
        for (rule_type, condition, action, complaint) in [
            ("hard_rule", json!({}), json!({}), "needs `effect`"),
            ("hard_rule", json!({}), json!({"effect": "block", "max": 1}), "takes no `max`"),
            ("rate_limit", json!({}), json!({"max": 1, "per": "0h"}), "period \"0h\""),
            ("classifier", json!({"tag": "a"}), json!({"tags": ["b"]}), "cannot test"),
            ("veto", json!({}), json!({}), "condition of a veto"),
            ("veto", json!({"predicate": "p", "role": "agent"}), json!({}), "condition of a veto"),
        ] {
            let error = check(rule_type, condition, action).unwrap_err();
            assert!(error.contains(complaint), "{error}");
        }
    }

    #[test]
    fn periods_have_a_count_and_a_unit() {
        assert_eq!(period_length("90 minutes"), Ok(90 * Time::MINUTE));
        assert_eq!(period_length("day"), Ok(Time::DAY));
        for bad in ["", "5", "1.5h", "-1h", "99999999999999999w"] {
            assert!(period_length(bad).is_err(), "{bad}");
        }
    }
}
