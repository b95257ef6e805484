//! Compiled rules, shared by every world in the process that has the same ones.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use lifeworld_core::Zone;
use lifeworld_rules::{Pack, RuleFile};

use crate::Result;

/// Room for a batch whose worlds are spread over many zones.
const KEPT: usize = 64;

type Compiled = (Vec<RuleFile>, Arc<Pack>);

static RECENT: Mutex<VecDeque<Compiled>> = Mutex::new(VecDeque::new());

/// The stock rules with `files` on top.
pub fn compiled(files: &[RuleFile], zone: &Zone) -> Result<Arc<Pack>> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pack)) =
        recent().iter().find(|(known, pack)| known == files && pack.zone() == zone)
    {
        return Ok(pack.clone());
    }
    let pack = Arc::new(Pack::compile(files, zone)?);
    let mut recent = recent();
    recent.push_front((files.to_vec(), pack.clone()));
    recent.truncate(KEPT);
    Ok(pack)
}
