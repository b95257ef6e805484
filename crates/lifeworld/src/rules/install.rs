//! Rule files that a world keeps in its ledger, and applies from then on.

use std::path::Path;

use lifeworld_kernel::installed::{Installation, file_name, installed};
use lifeworld_rules::{RuleFile, idle_additions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleSource;
use crate::outputs::storable_outputs;
use crate::{Error, ErrorKind, Result, World};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct InstalledRules {
    /// The names whose rules this changed.
    pub changed: Vec<String>,
    /// Every name that is installed now.
    pub installed: Vec<String>,
}

impl World {
    /// Copies rule files, with what they include, into the world. Each takes the place of any
    /// installed file of the same name. If the rules have an error, nothing changes.
    pub fn install_rules<P: AsRef<Path>>(
        &self,
        paths: impl IntoIterator<Item = P>,
    ) -> Result<InstalledRules> {
        let mut installations: Vec<Installation> = Vec::new();
        for path in lifeworld_kernel::rule_source::rule_paths(paths)? {
            let name = file_name(&path);
            if installations.iter().any(|other| other.name == name) {
                return Err(Error::input(format!(
                    "two of these files are called {name}; rename one"
                )));
            }
            installations.push(Installation { files: RuleSource::read_as(&path, &name)?, name });
        }
        self.change_rules(&installations)
    }

    /// Fails, and changes nothing, if other installed rules need these.
    pub fn remove_rules(&self, name: &str) -> Result<InstalledRules> {
        let (name, all) = (file_name(Path::new(name)), installed(&self.session.store.read()?)?);
        if !all.contains_key(&name) {
            let known = all.into_keys().collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() {
                "none are".to_owned()
            } else {
                format!("these are: {known}")
            };
            return Err(Error::not_found(format!("no rule file {name:?} is installed; {known}")));
        }
        self.change_rules(&[Installation { name, files: Vec::new() }])
    }

    /// The stock files, then the installed ones.
    pub fn rule_files(&self) -> Result<Vec<RuleSource>> {
        let installed = installed(&self.session.store.read()?)?.into_values().flatten();
        Ok(RuleFile::stock().into_iter().map(RuleSource::of).chain(installed).collect())
    }

    fn change_rules(&self, installations: &[Installation]) -> Result<InstalledRules> {
        self.require_owner("change the installed rules")?;
        self.write(|writer| {
            let mut changed = Vec::new();
            for installation in installations {
                if writer.add(installation)? {
                    changed.push(installation.name.clone());
                }
            }
            let setup = writer.view()?.setup;
            storable_outputs(setup.pack()?.over_stored_beliefs())?;
            let files = &setup.pack()?.program().files;
            let is_new = |name: &str| {
                installations.iter().flat_map(|it| &it.files).any(|it| it.name == name)
            };
            let idle = idle_additions(setup.pack()?.program());
            if let Some(idle) = idle.iter().find(|it| is_new(&files[it.span.file].name)) {
                let message = format!("nothing was installed:\n{}", idle.render(files));
                return Err(Error::new(ErrorKind::Rules, message));
            }
            Ok(InstalledRules {
                changed,
                installed: installed(&writer.ledger)?.into_keys().collect(),
            })
        })
    }
}
