//! The maps of well-known exports, which are recognised by their headers.

use std::sync::LazyLock;

use super::Map;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../maps/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "daylio.yaml",
    "daylio-by-year.yaml",
    "fitabase-activity.yaml",
    "fitabase-days.yaml",
    "fitabase-sleep.yaml",
    "fitabase-weight.yaml",
    "fitbit-activities.yaml",
    "fitbit-body.yaml",
    "fitbit-foods.yaml",
    "fitbit-sleep.yaml",
    "fitbit-sleep-by-date.yaml",
    "fitbit-sleep-score.yaml",
    "google-calendar.yaml",
    "sleep-cycle.yaml",
    "toggl.yaml"
];

pub fn recognise(columns: &[String]) -> Option<&'static Map> {
    static MAPS: LazyLock<Vec<Map>> = LazyLock::new(|| {
        FILES.iter().filter_map(|(name, text)| Map::parse(name, text).ok()).collect()
    });
    // Trying the wrong separator gives one column, and must not cost the parsing of every map.
    (columns.len() > 1).then(|| MAPS.iter().find(|map| map.recognises(columns)))?
}

#[test]
fn every_shipped_map_parses_and_has_a_header() {
    for (name, text) in FILES {
        let map = Map::parse(name, text).unwrap();
        assert!(map.header.len() > 1 && map.name.is_some(), "{name}");
    }
}
