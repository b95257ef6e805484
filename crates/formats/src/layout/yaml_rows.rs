//! YAML as rows: one map, a list of maps, or lists of them under keys such as `claims`.

use super::json::is_wrapper;
use crate::quoted;
use crate::rows::{Fault, Reader};
use crate::values::cell::Cell;
use crate::yaml::{Key, Node, Value};

pub fn starts(text: &str) -> bool {
    let first = text.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let word = first.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
    word == "---" || word == "-" || word.ends_with(':')
}

pub fn read(root: &Node, reader: &mut Reader) {
    match root.items() {
        Some(rows) => rows.iter().for_each(|row| read_row(row, false, reader)),
        None => read_row(root, true, reader),
    }
}

fn read_row(node: &Node, may_wrap: bool, reader: &mut Reader) {
    reader.start_row(node.line);
    let Value::Map(entries) = &node.value else {
        return reader.refuse(Fault::of_row("expected a map of columns to values"));
    };
    let shape = reader.shape(&Vec::from_iter(entries.iter().map(|(key, _)| &key.name)));
    let holds_rows = |(key, node): &(Key, Node)| is_wrapper(&key.name) && node.items().is_some();
    if !(may_wrap && shape.misfit().is_some() && entries.iter().any(holds_rows)) {
        let cells = Vec::from_iter(entries.iter().map(|(_, node)| Cell::from_yaml(node)));
        return reader.row(&shape, &cells);
    }
    for entry @ (key, rows) in entries {
        if holds_rows(entry) {
            read(rows, reader);
        } else {
            reader.start_row(key.line);
            reader.warn(format!("unknown key {} is ignored", quoted(&key.name)));
        }
    }
}
