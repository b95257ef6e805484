//! What the tests of other crates need to see inside a world. None of it is public interface.

use lifeworld_kernel::view::IgnoreStored;
use lifeworld_storage::Store;

use crate::World;

impl World {
    /// Derives from the masked ledger whatever it could have read from stored results.
    #[doc(hidden)]
    pub fn ignore_stored(&mut self, ignores: bool) {
        self.session.attachments.remove::<IgnoreStored>();
        if ignores {
            self.session.attachments.insert(IgnoreStored);
        }
    }

    /// Runs `work`, and counts SQLite's steps, the runs of rules and the rows given to them.
    #[doc(hidden)]
    pub fn count_work(&mut self, work: impl FnOnce(&mut Self)) -> [u64; 3] {
        let (steps, before) = (Store::steps_taken(), lifeworld_rules::Run::work_done());
        work(self);
        let [runs, rows] = lifeworld_rules::Run::work_done();
        [Store::steps_taken() - steps, runs - before[0], rows - before[1]]
    }
}
