//! Outlook's names for zones, by the Unicode CLDR's table.

use strum::IntoEnumIterator;
use windows_timezones::WindowsTimezone;

/// For an id such as `W. Europe Standard Time`.
pub fn by_id(id: &str) -> Option<&'static str> {
    id.parse().ok().map(WindowsTimezone::tzdb_id)
}

/// For a name such as `(UTC+01:00) Amsterdam, Berlin, Bern`. Its offset and its list of places vary
/// with the version and the language of Windows, so the zone that shares most places is taken.
pub fn by_display_name(name: &str) -> Option<&'static str> {
    let (offset, places) = parts(name);
    let likeness = |zone: WindowsTimezone| {
        let (its_offset, its_places) = parts(zone.description());
        let shared = its_places.iter().filter(|place| places.contains(place)).count();
        (shared > 0).then(|| ((shared, its_offset == offset), zone.tzdb_id()))
    };
    WindowsTimezone::iter().filter_map(likeness).max().map(|best| best.1)
}

/// The offset's sign and digits, and the places.
fn parts(name: &str) -> (String, Vec<String>) {
    let bracketed = name.trim().strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let (offset, places) = bracketed.unwrap_or(("", name));
    let offset = offset.chars().filter(|it| it.is_ascii_digit() || "+-".contains(*it));
    let places = places.split([',', ';', ':', '/']).map(|it| it.trim().to_lowercase());
    (offset.collect(), places.collect())
}
