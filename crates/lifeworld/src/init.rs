//! Setting a world's zone and ontology.

use std::path::PathBuf;

use lifeworld_core::Zone;
use lifeworld_kernel::setup::ZoneSetting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
                warnings.extend(writer.replace_ontology(ontology)?);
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
