//! Measuring what reading costs, without a clock.

use std::cell::Cell;

use rusqlite::{Statement, StatementStatus};

use crate::Store;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// Call it after reading the rows of `statement`.
pub(crate) fn note(statement: &Statement) {
    STEPS.set(
        STEPS.get() + u64::from(statement.reset_status(StatementStatus::VmStep).unsigned_abs()),
    );
}

impl Store {
    /// The steps of SQLite's virtual machine in this thread's queries for lists of rows so far. A
    /// query takes a few for each row that it reads, whether or not it returns that row.
    pub fn steps_taken() -> u64 {
        STEPS.get()
    }
}
