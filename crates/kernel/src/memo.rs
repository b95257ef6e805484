//! What a view has worked out already.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use lifeworld_core::Time;

use crate::Result;
use crate::view::View;

/// What an answer depends on and can still change: the rows that a write has changed so far, and
/// the view's times.
type Stamp = (u64, Time, Option<Time>, Option<i64>);

#[derive(Default)]
pub(crate) struct Memo {
    stamp: Cell<Option<Stamp>>,
    values: RefCell<anymap3::AnyMap>,
}

impl View<'_> {
    /// Runs `work` the first time that a `T` is asked for, and again only after a change.
    pub fn once<T: 'static>(&self, work: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        let Memo { stamp, values } = &self.memo;
        let changes = self.unmasked_ledger().rows_changed();
        let current = Some((changes, self.now, self.known_at, self.up_to_write));
        if stamp.replace(current) != current {
            values.borrow_mut().clear();
        }
        if let Some(known) = values.borrow().get::<Rc<T>>() {
            return Ok(known.clone());
        }
        let value = Rc::new(work()?);
        values.borrow_mut().insert(value.clone());
        Ok(value)
    }
}
