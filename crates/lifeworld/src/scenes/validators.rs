//! Loading and unloading a scene's validators.

use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_architect::{Author, Validator, ValidatorSetting};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ScenesView;
use crate::{Error, Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LoadedValidator {
    pub name: String,
    /// The extension points that it has rules for, such as `refusal` or `verb`.
    pub adds_to: Vec<String>,
}

impl World {
    /// Checks a validator and puts it in force, in place of any that has its name.
    pub fn load_validator(&self, validator: &Validator) -> Result<LoadedValidator> {
        self.require_owner("load a validator")?;
        self.write(|writer| {
            let view = writer.view()?;
            let adds_to = Author::Owner
                .check(validator, &view.validators()?, &view.setup.installed, &view.setup.zone)
                .map_err(super::failure)?;
            drop(view);
            let name = validator.name.clone();
            writer.add(&ValidatorSetting {
                name: name.clone(),
                rules: Some(validator.rules.clone()),
            })?;
            Ok(LoadedValidator { name, adds_to })
        })
    }

    /// Takes a validator out of force, and returns it.
    pub fn unload_validator(&self, name: &str) -> Result<Validator> {
        self.require_owner("unload a validator")?;
        self.write(|writer| {
            let view = writer.view()?;
            let mut others = view.validators()?;
            let Some(index) = others.iter().position(|it| it.name == name) else {
                let hint = did_you_mean(name, others.iter().map(|it| it.name.as_str()));
                return Err(Error::not_found(format!(
                    "no validator {} is loaded{hint}",
                    quoted(name)
                )));
            };
            let unloaded = others.remove(index);
            // If they are broken already, unloading is the way to mend them.
            if let (Err(cause), Ok(_)) =
                (view.pack_with(&others), view.pack_with(&view.validators()?))
            {
                return Err(Error::input(format!(
                    "another validator needs {}; unload that first\n{cause}",
                    quoted(name)
                )));
            }
            drop(view);
            writer.add(&ValidatorSetting { name: name.to_owned(), rules: None })?;
            Ok(unloaded)
        })
    }

    /// The validators in force, by name.
    pub fn validators(&self) -> Result<Vec<Validator>> {
        self.view()?.validators()
    }
}

#[ext(ValidatorsView)]
pub(crate) impl View<'_> {
    fn validators(&self) -> Result<Vec<Validator>> {
        let settings = self.entries::<ValidatorSetting>(None)?.into_iter().map(|it| it.entry);
        let latest = BTreeMap::from_iter(settings.map(|it| (it.name, it.rules)));
        Ok(latest
            .into_iter()
            .filter_map(|(name, rules)| Some(Validator::new(name, rules?)))
            .collect())
    }
}
