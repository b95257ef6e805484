//! The statements that users' own checks find inconsistent.

use easy_ext::ext;
use lifeworld_core::{Name, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::keys;
use lifeworld_kernel::view::View;

use crate::Result;

#[ext(ConsistencyView)]
pub(crate) impl View<'_> {
    /// The rows of `inconsistent`: a check, a statement and a suggestion.
    fn inconsistent_statements(&self, at: Time) -> Result<Vec<(Name, keys::Statement, String)>> {
        let program = self.setup.pack()?.over_stored_beliefs();
        if program
            .rules
            .iter()
            .all(|rule| Some(rule.head.relation) != program.library_relation("inconsistent"))
        {
            return Ok(Vec::new());
        }
        let results = self.conclude_with(at, &["inconsistent"], |_| Ok(()))?;
        read(&results, "inconsistent", |row| {
            (row.name(0), (row.name(1), row.name(2), row.name(3), false), row.text(4))
        })
    }
}
