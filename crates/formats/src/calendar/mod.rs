//! iCalendar (RFC 5545), as Google, Outlook and Apple write it.
//!
//! The ledger holds what the file says, one [`CalendarEntry`] for each UID, and occurrences are
//! worked out for the window that is asked about. So a series never runs out, and importing does
//! not depend on the clock. Recurrence runs on jiff, so that one zone database serves everything.

mod entry;
mod expand;
mod export;
mod lines;
mod read;
mod reconcile;
mod recurrence;
mod stamp;
mod windows_zones;
mod zones;

pub use entry::CalendarEntry;
pub use expand::{Occurrence, TooMany};
pub use lines::unfold_characters;
pub use read::read;
pub use reconcile::{has_export, reconcile};
pub use recurrence::Recurrence;

#[cfg(test)]
mod tests;

/// Whether a calendar file gives entries of this kind.
pub fn is_calendar_kind(kind: &str) -> bool {
    use lifeworld_core::EntryKind;
    [CalendarEntry::KIND, export::Export::KIND].contains(&kind)
}
