//! The policy in force, as the tables `users`, `value_profiles`, `policy_rules` and `consents`.

use lifeworld_core::Time;
use lifeworld_core::policy::{Consent, ConsentValue, PolicyRule, ValueProfile};
use rusqlite::params;
use serde_json::json;

use crate::{Result, Transaction};

/// A world has one user.
const OWNER: &str = "owner";
/// Missing from `meta` while the tables are as the migration left them.
const FILLED: &str = "policy_tables_filled";

/// The latest version of a setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Current<T> {
    pub value: T,
    pub created_at: Time,
    pub updated_at: Time,
}

impl<T> Current<T> {
    fn times(&self) -> (String, String) {
        (self.created_at.to_string(), self.updated_at.to_string())
    }
}

impl Transaction<'_> {
    pub fn policy_tables_are_filled(&self) -> Result<bool> {
        Ok(self.meta(FILLED)?.is_some())
    }

    pub fn replace_policy_tables(
        &self,
        profiles: &[Current<ValueProfile>],
        rules: &[Current<PolicyRule>],
        consents: &[Current<Consent>],
    ) -> Result<()> {
        // The rest go by cascade.
        self.connection.execute("DELETE FROM users", [])?;
        let spans = profiles.iter().map(|it| [it.created_at, it.updated_at]);
        let spans = spans.chain(rules.iter().map(|it| [it.created_at, it.updated_at]));
        let times = spans.chain(consents.iter().map(|it| [it.created_at, it.updated_at])).flatten();
        let [first, last] =
            [times.clone().min(), times.max()].map(|time| time.map(|it| it.to_string()));
        self.connection.execute("INSERT INTO users VALUES (?, ?, ?)", (OWNER, first, last))?;

        profiles.iter().try_for_each(|it| self.insert_profile(it))?;
        rules.iter().try_for_each(|it| self.insert_rule(it))?;
        consents.iter().try_for_each(|it| self.insert_consent(it))?;
        self.set_meta(FILLED, "yes")
    }

    fn insert_profile(&self, current: &Current<ValueProfile>) -> Result<()> {
        let (profile, (created, updated)) = (&current.value, current.times());
        let traits = json!(profile.traits).to_string();
        let row = params![
            profile.id,
            OWNER,
            profile.profile_type,
            traits,
            created,
            updated,
            profile.is_active
        ];
        self.connection
            .prepare_cached("INSERT INTO value_profiles VALUES (?, ?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        Ok(())
    }

    fn insert_rule(&self, current: &Current<PolicyRule>) -> Result<()> {
        let (rule, (created, updated)) = (&current.value, current.times());
        let mut condition = json!(rule.condition);
        if let Some(end) = rule.expires_at {
            condition["expires_at"] = json!(end);
        }
        self.connection
            .prepare_cached("INSERT INTO policy_rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![
                rule.id,
                OWNER,
                rule.rule_type.as_str(),
                rule.scope.as_str(),
                rule.target,
                condition.to_string(),
                json!(rule.action).to_string(),
                rule.status.as_str(),
                rule.source.as_str(),
                created,
                updated,
            ])?;
        Ok(())
    }

    fn insert_consent(&self, current: &Current<Consent>) -> Result<()> {
        let (consent, (created, updated)) = (&current.value, current.times());
        let is_revoked = consent.value == ConsentValue::Revoked;
        let value = if is_revoked { ConsentValue::Denied } else { consent.value };
        let metadata = json!({
            "role": consent.role, "only_for": consent.only_for, "level": consent.level, "note": consent.note,
            "expires_at": consent.expires_at, "revoked_at": is_revoked.then_some(current.updated_at),
        });
        let (subject, scope) = (consent.subject.as_str(), consent.scope.as_str());
        let row = params![
            consent.id(),
            OWNER,
            subject,
            scope,
            value.as_str(),
            metadata.to_string(),
            created,
            updated
        ];
        self.connection
            .prepare_cached("INSERT INTO consents VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Name;
    use lifeworld_core::policy::{ConsentScope, RuleType};

    use super::*;
    use crate::Store;

    fn current<T>(value: T) -> [Current<T>; 1] {
        [Current {
            value,
            created_at: Time::from_micros(0),
            updated_at: Time::from_micros(Time::DAY),
        }]
    }

    #[test]
    fn every_row_belongs_to_the_user_and_goes_with_them() {
        let store = Store::in_memory().unwrap();
        let transaction = store.write().unwrap();
        let consent = Consent {
            role: Name::trusted("agent"),
            subject: Name::trusted("health"),
            scope: ConsentScope::Global,
            only_for: None,
            value: ConsentValue::Revoked,
            level: None,
            expires_at: None,
            note: None,
        };
        let (profiles, rules) = (
            current(ValueProfile::new("p", [].into())),
            current(PolicyRule::new("r", RuleType::Veto)),
        );
        for _ in 0..2 {
            transaction
                .replace_policy_tables(&profiles, &rules, &current(consent.clone()))
                .unwrap();
        }
        let ask =
            |sql: &str| store.connection.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
        let counts = "SELECT (SELECT count(*) FROM value_profiles) || (SELECT count(*) FROM policy_rules) || count(*) FROM consents";
        assert_eq!(ask(counts), "111");
        assert_eq!(
            ask("SELECT value || ' ' || date(metadata_json ->> 'revoked_at') FROM consents"),
            "denied 1970-01-02"
        );

        assert!(store.connection.execute("UPDATE consents SET user_uuid = 'nobody'", []).is_err());
        store.connection.execute("DELETE FROM users", []).unwrap();
        assert_eq!(ask(counts), "000");
    }
}
