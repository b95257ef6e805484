//! Rule files that add validators and verbs to a scene.

use std::collections::BTreeSet;

use lifeworld_core::{EntryKind, Envelope, Identity, Zone};
use lifeworld_formats::quoted;
use lifeworld_rules::{Pack, RuleFile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Rules that add refusals, objections, verbs or their effects to a scene.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Validator {
    /// Letters, digits, `-`, `_` and `.`.
    pub name: String,
    /// Datalog.
    pub rules: String,
}

/// Who wrote a validator, which decides what it may add to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Owner,
    /// It may forbid more, and never allow more.
    Judge,
}

const VERDICTS: [&str; 2] = ["refusal", "objection"];
const VERBS: [&str; 10] = [
    "verb",
    "verb_target",
    "effect_place",
    "effect_owner",
    "effect_attribute",
    "effect_private",
    "effect_shown",
    "effect_minutes",
    "whim",
    "mishap",
];

impl Validator {
    pub fn new(name: impl Into<String>, rules: impl Into<String>) -> Self {
        Self { name: name.into(), rules: rules.into() }
    }

    fn file(&self) -> RuleFile {
        RuleFile { name: format!("validator {}", self.name), text: self.rules.clone() }
    }
}

/// The world's own rules, and then its validators.
pub fn rule_files(installed: &[RuleFile], validators: &[Validator]) -> Vec<RuleFile> {
    installed.iter().cloned().chain(validators.iter().map(Validator::file)).collect()
}

impl Author {
    /// Compiles `new` with the `others`, and returns the stock relations that it adds to.
    pub fn check(
        self,
        new: &Validator,
        others: &[Validator],
        installed: &[RuleFile],
        zone: &Zone,
    ) -> Result<Vec<String>, Error> {
        let refuse =
            |cause: String| Err(Error::Input(format!("validator {}: {cause}", quoted(&new.name))));
        let is_plain = new.name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
        if !is_plain || !(1..=100).contains(&new.name.len()) {
            return refuse("a name is up to 100 letters, digits, -, _ and .".to_owned());
        } else if new.file().replaces().is_some() {
            return refuse("a validator cannot replace a stock file".to_owned());
        }
        let all =
            Vec::from_iter(others.iter().filter(|it| it.name != new.name).chain([new]).cloned());
        let pack = Pack::compile(&rule_files(installed, &all), zone)?;
        let (program, file) = (pack.program(), new.file().name);
        let is_own = |span: lifeworld_datalog::program::Span| program.files[span.file].name == file;
        let verbs = if self == Self::Owner { &VERBS[..] } else { &[] };
        let allowed = [&VERDICTS[..], verbs].concat();

        let mut declared = program.relations.iter().filter(|it| is_own(it.span));
        if let Some(hider) = declared.find(|it| program.library_relation(&it.name).is_some()) {
            return refuse(format!(
                "its .decl would hide the stock relation `{}`; remove or rename it",
                hider.name
            ));
        }
        let heads = program.rules.iter().filter(|it| is_own(it.span)).map(|it| it.head.relation);
        let pruned = program
            .subsumptions
            .iter()
            .filter(|it| is_own(it.span))
            .map(|it| it.dominated.relation);
        let is_foreign = |id: &usize| !is_own(program.relations[*id].span);
        if let Some(id) = pruned.into_iter().find(is_foreign) {
            return refuse(format!("it may not take rows out of `{}`", program.relations[id].name));
        }
        let added = BTreeSet::from_iter(
            heads.filter(is_foreign).map(|id| program.relations[id].name.clone()),
        );
        match added.iter().find(|name| !allowed.contains(&name.as_str())) {
            Some(name) => {
                refuse(format!("it may not add to `{name}`, only to {}", allowed.join(", ")))
            }
            None if added.is_empty() => {
                refuse(format!("it would do nothing: it has no rule for {}", allowed.join(", ")))
            }
            None => Ok(added.into_iter().collect()),
        }
    }
}

/// The ledger's record of loading a validator, or with no rules of unloading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValidatorSetting {
    pub name: String,
    pub rules: Option<String>,
}

impl EntryKind for ValidatorSetting {
    const KIND: &'static str = "validator";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.name.clone(), ..Envelope::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(author: Author, rules: &str) -> Result<Vec<String>, String> {
        author
            .check(&Validator::new("v", rules), &[], &[], &Zone::UTC)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_validator_adds_only_to_the_extension_points() {
        let verb = r#"verb("hum", 1, "."). objection("loud") :- intent_action(_, "hum")."#;
        assert_eq!(check(Author::Owner, verb).unwrap(), ["objection", "verb"]);
        for (author, rules, cause) in [
            (Author::Judge, verb, "may not add to `verb`"),
            (Author::Owner, "intent_valid().", "may not add to `intent_valid`"),
            (
                Author::Owner,
                "refusal(a) <= refusal(b) :- a != b.",
                "may not take rows out of `refusal`",
            ),
            (Author::Owner, ".decl refusal(x: symbol)\nrefusal(\"no\").", "would hide"),
            (Author::Owner, ".decl mine(x: symbol)\nmine(\"a\").", "would do nothing"),
            (Author::Owner, "// replaces stock/scene/validators.dl", "cannot replace"),
            (Author::Owner, "refusal(why) :- intent(_, _, _).", "validator v:1"),
        ] {
            let error = check(author, rules).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
