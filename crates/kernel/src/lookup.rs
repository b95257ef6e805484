//! One claim by its id, and a request's date by the clock.

use lifeworld_core::{ClaimId, RecordedClaim, RelativeDate, Time};

use crate::Result;
use crate::view::View;

impl View<'_> {
    /// The subject and the predicate are as they were written.
    pub fn claim(
        &self,
        subject: &str,
        predicate: &str,
        id: ClaimId,
    ) -> Result<Option<RecordedClaim>> {
        self.unmasked_ledger().claim(subject, predicate, id)?.map_or(Ok(None), |it| self.seen(it))
    }

    /// A relative date, such as "yesterday", in ISO form. Any other text stays as it is.
    pub fn absolute(&self, text: &str) -> String {
        RelativeDate::parse(text, &self.setup.zone, self.now)
            .map_or_else(|| text.to_owned(), |it| it.iso)
    }

    /// A request's `field`, which may be relative to the clock.
    pub fn time(&self, field: &str, text: Option<&str>) -> Result<Option<Time>> {
        self.setup.time(field, text.map(|it| self.absolute(it)).as_deref())
    }
}
