//! The users' rule files that are in force: those in the ledger, and those of a request.

use std::collections::BTreeMap;
use std::path::Path;

use lifeworld_core::{EntryKind, Envelope, Identity};
use lifeworld_rules::RuleFile;
use lifeworld_storage::{EntryFilter, Transaction};
use serde::{Deserialize, Serialize};

use crate::view::decode;
use crate::{Result, RuleSource, Session};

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

pub fn installed(ledger: &Transaction) -> Result<BTreeMap<String, Vec<RuleSource>>> {
    let mut latest = BTreeMap::new();
    ledger.for_each_entry(EntryFilter::Kind(Installation::KIND), |stored| {
        let Installation { name, files } = decode(stored)?.entry;
        latest.insert(name, files);
        Result::<()>::Ok(())
    })?;
    latest.retain(|_, files| !files.is_empty());
    Ok(latest)
}

/// The installed files and those of the current request. One of the latter stands in for an
/// installed file of the same name, so that an edit can be tried before it is installed.
pub fn in_force(session: &Session, ledger: &Transaction) -> Result<Vec<RuleFile>> {
    let (requested, mut installed) = (session.request_rules.borrow(), installed(ledger)?);
    for source in requested.iter() {
        installed.remove(&file_name(Path::new(&source.name)));
    }
    let mut files: Vec<RuleFile> = Vec::new();
    for file in installed.values().flatten().chain(requested.iter()).map(RuleSource::file) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    let zone = crate::setup::Setup::zone(ledger)?;
    let mut additions = session.topics.iter().filter_map(|topic| topic.rules);
    additions.try_fold(files, |files, add| add(session, files, &zone))
}
