//! Giving, withdrawing and listing consent.

use lifeworld_core::policy::{Autonomy, Consent, ConsentScope, ConsentValue, topic};
use lifeworld_core::{Name, Time};
use lifeworld_kernel::feeds::Demand;
use lifeworld_kernel::policy::consents_in_force;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_rules::Run;
use lifeworld_storage::Current;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, World};

/// Replaces any earlier consent with the same role, subject, and contact or context.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetConsent {
    pub role: String,
    /// A life area, `all` for every one, `autonomy_level`, or a feature that policy asks about.
    pub subject: String,
    pub value: ConsentValue,
    /// Only for proposals with this contact. Such a consent reveals no data.
    pub contact: Option<String>,
    /// Only for proposals in this context. Such a consent reveals no data.
    pub context: Option<String>,
    /// The most that a limited consent to `autonomy_level` allows.
    pub level: Option<Autonomy>,
    /// From then on, it is as if this consent had never been set.
    pub expires_at: Option<String>,
    /// For the owner's eyes only.
    pub note: Option<String>,
}

setters!(SetConsent { ; some contact: String, context: String, level: Autonomy, expires_at: String, note: String });

impl SetConsent {
    pub fn new(role: impl Into<String>, subject: impl Into<String>, value: ConsentValue) -> Self {
        let (role, subject) = (role.into(), subject.into());
        Self {
            role,
            subject,
            value,
            contact: None,
            context: None,
            level: None,
            expires_at: None,
            note: None,
        }
    }

    fn resolve(&self, view: &View) -> Result<Consent> {
        let subject = topic_of("subject", &self.subject)?;
        let (scope, only_for) = match (&self.contact, &self.context) {
            (None, None) => (ConsentScope::Global, None),
            (Some(contact), None) => {
                (ConsentScope::PerContact, Some(view::name("contact", contact)?))
            }
            (None, Some(context)) => {
                (ConsentScope::PerContext, Some(topic_of("context", context)?))
            }
            (Some(_), Some(_)) => {
                return Err(Error::input(
                    "a consent is for a contact or for a context, and not for both",
                ));
            }
        };
        if self.level.is_some()
            != (subject == Consent::AUTONOMY && self.value == ConsentValue::Limited)
        {
            return Err(Error::input(
                "a level (passive, suggest or act) goes with limited consent to autonomy_level, and only with that",
            ));
        }
        let consent = Consent {
            role: view::name("role", &self.role)?,
            subject,
            scope,
            only_for,
            value: self.value,
            level: self.level,
            expires_at: view.setup.time("expires_at", self.expires_at.as_deref())?,
            note: self.note.clone(),
        };
        match &self.expires_at {
            Some(end) if consent.has_expired(view.now) => {
                Err(Error::field("expires_at", end, "that time has passed"))
            }
            _ => Ok(consent),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsentRecord {
    pub role: String,
    pub subject: String,
    pub value: ConsentValue,
    pub scope: ConsentScope,
    /// The contact or the context, unless the scope is global.
    pub only_for: Option<String>,
    pub level: Option<Autonomy>,
    pub expires_at: Option<Time>,
    pub expired: bool,
    pub updated_at: Time,
    pub note: Option<String>,
    /// Why it may not do what was meant.
    pub warning: Option<String>,
}

impl World {
    /// Empty for the owner, from whom nothing is withheld.
    pub fn withheld(&self) -> Result<Vec<crate::Withheld>> {
        self.view()?.withheld()
    }

    pub fn set_consent(&self, request: &SetConsent) -> Result<ConsentRecord> {
        self.require_owner("change consent")?;
        self.write(|writer| {
            let consent = request.resolve(&writer.view()?)?;
            // Taking something back must not miss for a slip in the role's case.
            let takes_back = matches!(consent.value, ConsentValue::Denied | ConsentValue::Revoked);
            let known = consents_in_force(&writer.ledger, writer.recorded.at, |_| true)?;
            let is_alike =
                |it: &Name| *it != consent.role && it.to_lowercase() == consent.role.to_lowercase();
            let alike = known.into_iter().map(|it| it.role).filter(|it| takes_back && is_alike(it));
            for role in std::collections::BTreeSet::from_iter(alike) {
                let word = Consent { role, ..consent.clone() };
                end_earlier_grants(writer, &word)?;
                writer.add(&word)?;
            }
            end_earlier_grants(writer, &consent)?;
            writer.add(&consent)?;
            let mut stored = super::current::<Consent>(&writer.ledger, |_| true)?.into_iter();
            let stored = stored
                .find(|it| it.value == consent)
                .ok_or_else(|| Error::input("the consent cannot be stored"))?;
            Ok(record(&writer.view()?, stored))
        })
    }

    /// The latest word on each subject, expired ones too. Another role gets only its own.
    pub fn consents(&self) -> Result<Vec<ConsentRecord>> {
        let view = self.view()?;
        let mut consents = super::current::<Consent>(view.unmasked_ledger(), |_| true)?;
        consents.retain(|it| view.mask.role().is_none_or(|role| *role == it.value.role));
        consents.sort_by_cached_key(|Current { value: it, .. }| {
            (it.role.clone(), it.subject.clone(), it.scope, it.only_for.clone())
        });
        Ok(consents.into_iter().map(|it| record(&view, it)).collect())
    }
}

/// Revoking or denying `all` ends all that the role was granted before. Each such grant expires, so
/// that the word on `all` stands for its subject from then on.
fn end_earlier_grants(writer: &mut Writer, word: &Consent) -> Result<()> {
    let takes_back = matches!(word.value, ConsentValue::Denied | ConsentValue::Revoked);
    if !takes_back || word.subject != Consent::ALL_AREAS {
        return Ok(());
    }
    let now = writer.recorded.at;
    for earlier in consents_in_force(&writer.ledger, now, |_| true)? {
        let is_covered = word.scope == ConsentScope::Global
            || (earlier.scope, &earlier.only_for) == (word.scope, &word.only_for);
        let grants = matches!(earlier.value, ConsentValue::Granted | ConsentValue::Limited);
        if earlier.role == word.role && is_covered && grants && earlier.id() != word.id() {
            let (value, expires_at) = (ConsentValue::Revoked, Some(now));
            writer.add(&Consent { value, level: None, expires_at, ..earlier })?;
        }
    }
    Ok(())
}

fn record(
    view: &View,
    Current { value: consent, updated_at, .. }: Current<Consent>,
) -> ConsentRecord {
    ConsentRecord {
        role: consent.role.to_string(),
        subject: consent.subject.to_string(),
        value: consent.value,
        scope: consent.scope,
        only_for: consent.only_for.as_ref().map(Name::to_string),
        level: consent.level,
        expires_at: consent.expires_at,
        expired: consent.has_expired(view.now),
        updated_at,
        warning: misspelt_area(view, &consent.subject),
        note: consent.note.filter(|_| view.mask.hides_nothing()),
    }
}

/// Revoking `helth` would leave `health` in force without a word.
fn misspelt_area(view: &View, subject: &str) -> Option<String> {
    let areas = view.setup.ontology.predicates.values().filter_map(|it| it.life_area.as_deref());
    let nearest = lifeworld_formats::nearest(subject, areas)
        .filter(|area| topic(area).is_ok_and(|area| area != subject))?;
    Some(format!("{subject:?} is not a life area of the ontology; did you mean {nearest:?}?"))
}

pub(super) fn topic_of(field: &str, text: &str) -> Result<Name> {
    topic(text).map_err(|cause| Error::field(field, text, cause))
}

/// Fills `consent` and `withheld`.
pub(crate) fn feed(demand: &Demand, run: &mut Run) -> Result<()> {
    let view = demand.view;
    let mut consents = consents_in_force(view.unmasked_ledger(), demand.at, |it| view.knows(it))?;
    consents.retain(|it| view.mask.role().is_none_or(|role| *role == it.role));
    let rows = consents.iter().map(|it| {
        let (only_for, level) =
            (it.only_for.as_deref().unwrap_or(""), it.level.map_or("", Autonomy::as_str));
        [&it.role, &it.subject, it.scope.as_str(), only_for, it.value.as_str(), level]
            .map(Into::into)
    });
    run.insert("consent", rows)?;
    if demand.needs("withheld") {
        let counts = view.withheld()?;
        run.insert(
            "withheld",
            counts.iter().map(|it| {
                [(&it.life_area).into(), (it.claims as i64).into(), (it.entries as i64).into()]
            }),
        )?;
    }
    Ok(())
}
