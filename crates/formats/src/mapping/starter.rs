//! A map to start from, for a file that fits nothing.

use lifeworld_core::Name;

use super::wide::measure;

/// So many columns get a template of their own.
const MOST_TEMPLATES: usize = 6;

/// Advice that ends in a map, guessed from the names of the columns alone.
pub fn advice(columns: &[String]) -> String {
    let named = Vec::from_iter(columns.iter().filter(|name| !name.is_empty() && name.len() < 80));
    let words = |name: &str| Name::predicate(name).map(|it| it.to_string()).unwrap_or_default();
    let find = |hints: &str| {
        let has = |name: &str, hint| {
            words(name).split(|it: char| !it.is_alphanumeric()).any(|it| it == hint)
        };
        hints.split(' ').find_map(|hint| named.iter().copied().find(|name| has(name, hint)))
    };
    let cell = |name: &String| serde_json::json!(format!("{{{name}}}")).to_string();
    let (who, when) = (
        find("person employee user member name subject id"),
        find("date timestamp day time hour minute when"),
    );
    let (start, end) = (find("start begin began from"), find("end stop finish until to"));
    let is_log = named.iter().take(3).any(|name| Some(*name) == when);
    let person = who.map_or("me".to_owned(), cell);
    let rest = named.iter().filter(|name| ![who, when].contains(&Some(**name)));
    let each = rest.filter_map(|name| Some((measure(name)?.0, cell(name)))).take(MOST_TEMPLATES);

    let (kind, rows): (_, Vec<String>) = match (start, end, when) {
        (Some(start), Some(end), _) if find("employee salary hire").is_none() => {
            let what = find("activity type task title project description")
                .map_or("NAME".to_owned(), cell);
            let (start, end) = (cell(start), cell(end));
            (
                "activities",
                vec![format!("person: {person}, activity: {what}, start: {start}, end: {end}")],
            )
        }
        (.., Some(when)) if is_log => {
            let when = cell(when);
            let row = |(name, cell)| {
                format!(
                    "entity: {person}, observation_type: {name}, value: {cell}, timestamp: {when}"
                )
            };
            ("observations", each.map(row).collect())
        }
        _ => {
            let row =
                |(name, cell)| format!("subject: {person}, predicate: {name}, object: {cell}");
            ("claims", each.map(row).collect())
        }
    };
    if rows.is_empty() {
        return String::new();
    }
    let rows = String::from_iter(rows.iter().map(|row| format!("\n  - {{kind: {kind}, {row}}}")));
    format!(
        "\nIts rows are nearest to {kind}. Save this map, correct it, and try it with --map FILE --dry-run:\nrows:{rows}"
    )
}
