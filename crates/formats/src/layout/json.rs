//! JSON and JSON Lines rows as cells, borrowing from the text wherever it has no escapes.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::json_values::{Values, value_end};
use super::text_pieces::TextPiece;
use crate::encoding::line_breaks;
use crate::problem::excerpt;
use crate::rows::{Fault, Reader};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::{limits, quoted};

pub fn starts(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b'[' | b']') | None)
    )
}

/// A broken first line must not make JSON Lines look like one long document.
pub fn is_one_a_line(text: &str) -> bool {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let is_object =
        |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    let first = lines.clone().next().unwrap_or_default().trim();
    let opens_more = first.starts_with('[') || first.ends_with(['{', '[']);
    !opens_more && lines.take(20).any(is_object)
}

pub fn read_lines(piece: &TextPiece, first_line: u64, reader: &mut Reader) {
    let (text, mut start, mut line) = (piece.text.as_str(), 0, first_line);
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        // Files that were joined keep their byte-order marks.
        let row = text[start..end].trim_start_matches('\u{feff}').trim_ascii();
        if !row.is_empty() && !["//", "#"].iter().any(|mark| row.starts_with(mark)) {
            read_checked(piece, row, line, reader);
        }
        line += u64::from(!text[end..].starts_with("\r\n"));
        start = end + 1;
    }
}

pub fn read_values(piece: &TextPiece, first_line: u64, reader: &mut Reader) {
    let (mut values, mut counted, mut line) = (Values::new(&piece.text), 0, first_line);
    // The same walk has already cut this piece, so it cannot fail now.
    while let Ok(Some(range)) = values.next_range() {
        line += line_breaks(&piece.text[counted..range.start]);
        counted = range.start;
        read_checked(piece, &piece.text[range], line, reader);
    }
}

fn read_checked(piece: &TextPiece, text: &str, line: u64, reader: &mut Reader) {
    reader.start_row(line);
    match piece.check(text) {
        Ok(()) => read_row(text, line, true, reader),
        Err(fault) => reader.refuse(fault),
    }
}

/// With `may_wrap`, an object that is no row may hold lists of rows, as `{"claims": […]}` does.
pub fn read_row(text: &str, line: u64, may_wrap: bool, reader: &mut Reader) {
    reader.start_row(line);
    let object: Object = match serde_json::from_str(text) {
        Ok(object) => object,
        Err(error) => return reader.refuse(malformed(text, line, &error)),
    };
    let shape = reader.shape(&object.keys);
    let holds_rows =
        |(key, raw): (&Cow<str>, &&RawValue)| is_wrapper(key) && raw.get().starts_with('[');
    if may_wrap && shape.misfit().is_some() && object.entries().any(holds_rows) {
        let (mut counted, mut line) = (0, line);
        for entry @ (key, raw) in object.entries() {
            if !holds_rows(entry) {
                reader.warn(format!("unknown key {} is ignored", quoted(key)));
                continue;
            }
            for row in serde_json::from_str::<Vec<&RawValue>>(raw.get()).unwrap_or_default() {
                let offset = row.get().as_ptr().addr() - text.as_ptr().addr();
                line += line_breaks(&text[counted..offset]);
                counted = offset;
                read_row(row.get(), line, false, reader);
            }
        }
        return;
    }
    let cells = object.values.iter().enumerate().map(|(column, raw)| match shape.uses(column) {
        true => cell(raw.get()),
        false => Cell::Null,
    });
    reader.row(&shape, &cells.collect::<SmallVec<[Cell; 12]>>());
}

/// Whether a list under this key, in an object that is no row itself, is a list of rows.
pub fn is_wrapper(key: &str) -> bool {
    const KEYS: &str = "claims facts activities observations events entities relations \
                        rows records items results data";
    let key = fold(key);
    KEYS.split(' ').any(|it| it == key)
}

fn malformed(text: &str, line: u64, error: &serde_json::Error) -> Fault {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause = match error.line() as u64 {
        _ if !text.starts_with('{') => "expected a JSON object".to_owned(),
        0 | 1 => format!("not valid JSON: {cause}, {} bytes in", error.column()),
        later => format!("not valid JSON: {cause} on line {}", line + later - 1),
    };
    Fault { column: None, value: Some(excerpt(text)), cause }
}

/// A list or map that a table could hold only as JSON text.
pub fn embedded<'a>(cell: &'a Cell) -> Option<Cell<'a>> {
    let Cell::Text(text) = cell else { return None };
    let text = Some(text.trim_ascii()).filter(|text| text.starts_with(['{', '[']))?;
    serde_json::from_str::<&RawValue>(text).ok().map(|raw| self::cell(raw.get()))
}

/// `raw` is one valid value.
fn cell(raw: &str) -> Cell<'_> {
    match raw.starts_with(['{', '[']).then(|| value_end(raw.as_bytes(), 0)) {
        Some(Err((_, too_deep))) => Cell::Unreadable(too_deep),
        _ => shallow_cell(raw)
            .unwrap_or_else(|error| Cell::Unreadable(format!("not valid JSON: {error}"))),
    }
}

fn shallow_cell(raw: &str) -> Result<Cell<'_>, serde_json::Error> {
    Ok(match raw.as_bytes().first() {
        Some(b'"') if !raw.as_bytes().contains(&b'\\') => Cell::Text(raw[1..raw.len() - 1].into()),
        Some(b'"') => Cell::Text(Cow::Owned(serde_json::from_str(raw)?)),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(raw)?;
            Cell::List(items.iter().map(|it| shallow_cell(it.get())).collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let Object { keys, values } = serde_json::from_str(raw)?;
            let entries =
                keys.into_iter().zip(values).map(|(key, it)| Ok((key, shallow_cell(it.get())?)));
            Cell::Map(entries.collect::<Result<_, serde_json::Error>>()?)
        }
        Some(b't') => Cell::Bool(true),
        Some(b'f') => Cell::Bool(false),
        Some(b'n') | None => Cell::Null,
        Some(_) => Cell::Number(raw.into()),
    })
}

/// Keeps repeated keys, which a map would drop in silence.
#[derive(Default)]
struct Object<'a> {
    keys: SmallVec<[Cow<'a, str>; 12]>,
    values: SmallVec<[&'a RawValue; 12]>,
}

impl<'a> Object<'a> {
    fn entries(&self) -> impl Iterator<Item = (&Cow<'a, str>, &&'a RawValue)> {
        self.keys.iter().zip(&self.values)
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = Object<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        #[derive(serde::Deserialize)]
        #[serde(transparent)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut object = Object::default();
        while let Some((Key(key), value)) = map.next_entry()? {
            if object.keys.len() == limits::COLUMNS {
                let cause = format!("an object may not have more than {} keys", limits::COLUMNS);
                return Err(serde::de::Error::custom(cause));
            }
            object.keys.push(key);
            object.values.push(value);
        }
        Ok(object)
    }
}
