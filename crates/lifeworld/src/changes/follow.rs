//! Following a world: what has changed since the last look, whoever wrote it.

use std::collections::BTreeMap;

use lifeworld_core::Time;
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::View;

use super::Change;
use super::LogKeys;
use crate::hypotheses::HypothesesView;
use crate::{HypothesisChange, hypotheses};
use crate::{Result, World};

/// How far a follower has read. It counts writes, since their times need not rise.
#[derive(Clone, Debug)]
#[allow(unnameable_types, reason = "only the servers use it, through hidden methods")]
pub struct Bookmark {
    write: i64,
    at: Time,
    hypotheses: BTreeMap<String, HypothesisChange>,
}

impl Bookmark {
    fn of(view: &View) -> Result<Self> {
        let write = view.unmasked_ledger().last_write()?;
        Ok(Self { write, at: view.now, hypotheses: view.hypothesis_states()? })
    }
}

#[doc(hidden)]
impl World {
    pub fn bookmark(&self) -> Result<Bookmark> {
        Bookmark::of(&self.view()?)
    }

    /// What the role would find changed since `bookmark`, which is moved on to now. If nothing was
    /// written, it costs one small read.
    pub fn follow(&self, bookmark: &mut Bookmark) -> Result<(Vec<Change>, Vec<HypothesisChange>)> {
        if self.session.store.read()?.last_write()? == bookmark.write {
            return Ok(Default::default());
        }
        let view = self.view()?;
        let scope = ChangeScope { first_write: bookmark.write + 1, ..ChangeScope::default() };
        let log = Keys::new(&view)?.log(scope, usize::MAX)?;

        let mut earlier = std::mem::replace(bookmark, Bookmark::of(&view)?);
        if earlier.hypotheses.keys().any(|id| !bookmark.hypotheses.contains_key(id)) {
            // One that has been erased or hidden since must not be revealed by the news of its going.
            let mut then = self.view()?;
            (then.up_to_write, then.now) = (Some(earlier.write), earlier.at);
            let mut sayable = then.hypothesis_states()?;
            sayable.retain(|id, _| earlier.hypotheses.contains_key(id));
            earlier.hypotheses.retain(|id, _| bookmark.hypotheses.contains_key(id));
            sayable.append(&mut earlier.hypotheses);
            earlier.hypotheses = sayable;
        }
        let hypotheses = hypotheses::compare(&earlier.hypotheses, &bookmark.hypotheses);
        Ok((log, hypotheses))
    }
}
