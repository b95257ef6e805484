//! A topic's part in a consolidation.

use lifeworld_core::{Digest, Table};

use crate::Result;
use crate::view::View;
use crate::write::Writer;

pub enum Step {
    /// Adds to the ledger what follows from it, such as a hypothesis. A second run adds nothing.
    Record(fn(&mut Writer) -> Result<()>),
    /// Derives tables, which are stored and snapshotted. `names` are those that it gives.
    Tables { names: &'static [&'static str], derive: Derive },
    /// The same, but the stored tables are kept while the digest of their `inputs` stays as it
    /// was. That gives None where it cannot tell.
    Kept {
        names: &'static [&'static str],
        derive: Derive,
        inputs: fn(&View) -> Result<Option<Digest>>,
    },
}

pub type Derive = fn(&View) -> Result<Vec<Table>>;

impl Step {
    pub fn tables(&self) -> Option<(&'static [&'static str], Derive)> {
        match *self {
            Self::Record(_) => None,
            Self::Tables { names, derive } | Self::Kept { names, derive, .. } => {
                Some((names, derive))
            }
        }
    }
}
