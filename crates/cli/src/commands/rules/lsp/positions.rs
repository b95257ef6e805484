//! Places as the protocol gives them: lines from 0, and columns in UTF-16 units.

use std::ops::Range;

use serde_json::{Value, json};

pub fn range(text: &str, bytes: Range<usize>) -> Value {
    let position = |offset: usize| {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
    };
    json!({"start": position(bytes.start), "end": position(bytes.end)})
}

/// A position past the end of its line is that end.
pub fn offset(text: &str, position: &Value) -> usize {
    let [line, mut units] =
        ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0) as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let letters = text[start..].lines().next().unwrap_or_default().chars();
    let before = letters
        .take_while(|c| units.checked_sub(c.len_utf16()).inspect(|left| units = *left).is_some());
    start + before.map(char::len_utf8).sum::<usize>()
}
