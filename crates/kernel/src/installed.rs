//! The users' rule files that are in force: those in the ledger, and those of a request.

use std::collections::BTreeMap;
use std::path::Path;

use lifeworld_core::{EntryKind, Envelope, Identity, Zone};
use lifeworld_rules::RuleFile;
use lifeworld_storage::{EntryFilter, Transaction};
use serde::{Deserialize, Serialize};

use crate::view::decode;
use crate::{Request, Result, RuleSource, Session};

/// A file and those that it includes. With none, the name has been removed.
#[derive(Serialize, Deserialize)]
pub struct Installation {
    pub name: String,
    pub files: Vec<RuleSource>,
}

impl EntryKind for Installation {
    const KIND: &'static str = "rules";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.name.clone(), ..Envelope::default() }
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The files of each installation, by its name.
pub type Installed = BTreeMap<String, Vec<RuleSource>>;

pub fn installed(ledger: &Transaction) -> Result<Installed> {
    installed_as_of(ledger, i64::MAX)
}

pub(crate) fn installed_as_of(ledger: &Transaction, write: i64) -> Result<Installed> {
    let mut latest = BTreeMap::new();
    ledger.for_each_entry(EntryFilter::Kind(Installation::KIND), |stored| {
        if stored.recorded.write <= write {
            let Installation { name, files } = decode(stored)?.entry;
            latest.insert(name, files);
        }
        Result::<()>::Ok(())
    })?;
    latest.retain(|_, files| !files.is_empty());
    Ok(latest)
}

/// The installed files and those of the current request. One of the latter stands in for an
/// installed file of the same name, so that an edit can be tried before it is installed.
pub(crate) fn with_requested(
    session: &Session,
    request: &Request,
    installed: &Installed,
) -> Vec<RuleFile> {
    let requested = session.rules.iter().chain(&request.rules);
    let is_tried =
        |name: &String| requested.clone().any(|it| file_name(Path::new(&it.name)) == *name);
    let kept = installed.iter().filter(|(name, _)| !is_tried(name)).flat_map(|(_, files)| files);
    let mut files = Vec::new();
    for file in kept.chain(requested.clone()).map(RuleSource::file) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

/// The same, with the files that topics add.
pub(crate) fn in_force(
    session: &Session,
    request: &Request,
    installed: &Installed,
    zone: &Zone,
) -> Result<Vec<RuleFile>> {
    let files = with_requested(session, request, installed);
    let mut additions = session.topics.iter().filter_map(|topic| topic.rules);
    additions.try_fold(files, |files, add| add(session, files, zone))
}
