//! A claim as a request has it.

use lifeworld_core::Claim;
use lifeworld_formats::Options;
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewClaim {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    /// When it became true. Otherwise when it was observed or, if it has an end, since always.
    pub valid_from: Option<String>,
    /// When it stopped being true.
    pub valid_to: Option<String>,
    /// When the source said it. Now, by default.
    pub observed_at: Option<String>,
    /// From 0 to 1, which is the default.
    pub confidence: Option<f64>,
    /// Who said it. For any role but the owner, that role by default.
    pub source: Option<String>,
    /// The statement is denied.
    #[serde(default)]
    pub negated: bool,
    /// The user said so explicitly. Only the owner may set this.
    #[serde(default)]
    pub confirmed: bool,
    /// The id of the event that is its evidence.
    pub event: Option<String>,
    /// Value-safety flags, such as `is_sensitive_domain`.
    #[serde(default)]
    pub flags: Vec<String>,
}

setters!(NewClaim {
    negated: bool, confirmed: bool, flags: Vec<String>;
    some valid_from: String, valid_to: String, observed_at: String, confidence: f64, source: String, event: String
});

impl NewClaim {
    pub fn new(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            ..Self::default()
        }
    }

    /// Reads it as a row of a file is read, so that both have the same checks and identity.
    pub(crate) fn resolve(&self, view: &View) -> Result<Vec<Claim>> {
        // JSON would turn these into null, and so into the default.
        if let Some(confidence) = self.confidence.filter(|it| !it.is_finite()) {
            return Err(Error::field(
                "confidence",
                &confidence.to_string(),
                "a confidence is between 0 and 1",
            ));
        }
        let [valid_from, valid_to, observed_at] =
            [&self.valid_from, &self.valid_to, &self.observed_at]
                .map(|time| time.as_deref().map(|it| view.absolute(it)));
        let observed_at = observed_at.or_else(|| Some(view.now.to_string()));
        let role = Some(view.session.role()).filter(|role| *role != "owner");
        let source = self.source.clone().or(role.map(str::to_owned));
        let row = serde_json::to_value(Self {
            valid_from,
            valid_to,
            observed_at,
            source,
            ..self.clone()
        })
        .map_err(Error::input)?;
        let options = Options::new(view.setup.zone.clone(), view.now);
        let claims = lifeworld_formats::read_claims(&row, &options)
            .map_err(|bad| Error::input(bad.reason()))?;
        Ok(claims.into_iter().map(|claim| view.signed(claim)).collect())
    }
}
