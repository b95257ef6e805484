//! Setting a world's zone and ontology.

use std::path::PathBuf;

use lifeworld_core::{Name, Ontology, Zone};
use lifeworld_formats::quoted;
use lifeworld_kernel::setup::ZoneSetting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::near_miss;
use crate::{Error, Result, World};

/// Sets a world's zone and ontology. What it leaves out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Init {
    /// A YAML file that extends and overrides the stock ontology, in place of any earlier one.
    pub ontology: Option<PathBuf>,
    /// An IANA name. Times that are already in the ledger keep their instants.
    pub timezone: Option<String>,
}

setters!(Init { ; some ontology: PathBuf, timezone: String });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Initialised {
    pub timezone: String,
    /// How many predicates are declared, the stock ones included.
    pub predicates: usize,
    pub warnings: Vec<String>,
}

impl World {
    pub fn init(&self, request: &Init) -> Result<Initialised> {
        self.require_owner("change the ontology or the time zone")?;
        let mut warnings = Vec::new();
        self.write(|writer| {
            if let Some(name) = &request.timezone {
                let timezone = Zone::named(name).map_err(Error::input)?.name().to_owned();
                writer.add(&ZoneSetting { timezone })?;
            }
            if let Some(path) = &request.ontology {
                let text = lifeworld_formats::Input::open(path)?.text(None)?;
                let settings =
                    lifeworld_rules::declared_settings(writer.view()?.setup.pack()?.program())?;
                let (ontology, problems) =
                    lifeworld_formats::read_ontology(&path.to_string_lossy(), &text, &settings)?;
                warnings.extend(problems.iter().map(ToString::to_string));
                let per_predicate =
                    settings.iter().filter(|it| it.per.as_deref() == Some("predicate"));
                let chosen = per_predicate.filter_map(|it| ontology.settings.get(&it.name));
                let named = Vec::from_iter(chosen.flat_map(|it| it.overrides.keys().cloned()));
                warnings.extend(writer.replace_ontology(ontology)?);
                warnings.extend(unheeded_settings(&writer.view()?.setup.ontology, &named));
            }
            let setup = writer.view()?.setup;
            Ok(Initialised {
                timezone: setup.zone.name().to_owned(),
                predicates: setup.ontology.predicates.len(),
                warnings,
            })
        })
    }
}

/// Rules look a setting up under the declared predicate, so one for an alias or a slip does nothing.
fn unheeded_settings(ontology: &Ontology, predicates: &[Name]) -> Vec<String> {
    let warning = |written: &Name| {
        let meant = ontology.alias_of(written).map(|it| quoted(it));
        let meant = meant.or_else(|| near_miss(ontology, written))?;
        Some(format!("a setting for {} does not apply to {meant}", quoted(written)))
    };
    predicates.iter().filter_map(warning).collect()
}
