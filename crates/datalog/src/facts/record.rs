//! Parses one line of any form. It defines the format, and finds the errors.

use std::borrow::Cow;

use super::Cause;
use crate::functor::{read_float, read_whole};
use crate::program::{Column, IoDirective, Relation};
use crate::record::extent;
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_number};

/// A cause, and the offset in the text where it is.
pub(super) type Fault = (usize, Cause);

/// A field's offset and content.
type Field<'a> = (usize, Cow<'a, str>);

/// The fields of the line at `start`, and where the next line begins.
pub(super) fn split<'a>(
    text: &'a str,
    start: usize,
    format: &IoDirective,
    columns: &[Column],
) -> Result<(Vec<Field<'a>>, usize), Fault> {
    let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |end| from + end);
    let (mut fields, mut at, mut end) = (Vec::new(), start, line_end(start));
    loop {
        let unquoted = if format.quoted && text[at..].starts_with('"') {
            let (field, after) = unquote(text, at)?;
            let offset = std::mem::replace(&mut at, after);
            end = if after > end { line_end(after) } else { end };
            Some((offset, field.into()))
        } else {
            None
        };
        let line = text[at..end].strip_suffix('\r').unwrap_or(&text[at..end]);
        // A record may hold the delimiter.
        let is_record = columns.get(fields.len()).is_some_and(|column| column.record.is_some());
        let skipped =
            if is_record && !format.quoted && format.delimiter != "\t" { extent(line) } else { 0 };
        let field =
            line[skipped..].find(&format.delimiter).map_or(line, |stop| &line[..skipped + stop]);
        if unquoted.is_some() && !field.is_empty() {
            return Err((at - 1, Cause::StrayQuote));
        }
        if format.quoted
            && let Some(quote) = field.find('"')
        {
            return Err((at + quote, Cause::StrayQuote));
        }
        fields.push(unquoted.unwrap_or((at, field.into())));
        if field.len() == line.len() {
            return Ok((fields, text.len().min(end + 1)));
        }
        at += field.len() + format.delimiter.len();
    }
}

/// The content of the quoted field at `start`, and the offset after its closing quote.
fn unquote(text: &str, start: usize) -> Result<(String, usize), Fault> {
    let (mut content, mut at) = (String::new(), start + 1);
    loop {
        let len = text[at..].find('"').ok_or((start, Cause::OpenQuote))?;
        content.push_str(&text[at..at + len]);
        at += len + 1;
        if !text[at..].starts_with('"') {
            return Ok((content, at));
        }
        content.push('"');
        at += 1;
    }
}

/// Appends a line's values to `words`. False for a blank line, which is no tuple unless the
/// relation is a list of symbols.
pub(super) fn convert(
    mut fields: &[Field<'_>],
    relation: &Relation,
    format: &IoDirective,
    symbols: &Symbols,
    words: &mut Vec<Word>,
) -> Result<bool, Fault> {
    let columns = &relation.columns[..];
    match (fields, columns) {
        (_, [only]) if only.ty == Type::Symbol && only.record.is_none() => {}
        ([(_, only)], _) if only.trim().is_empty() => return Ok(false),
        ([(_, only)], []) if only == "()" => return Ok(true),
        _ => {}
    }
    while let [rest @ .., (_, last)] = fields
        && rest.len() >= columns.len()
        && last.is_empty()
    {
        fields = rest;
    }
    if fields.len() != columns.len() {
        let place = fields.get(columns.len()).map(|extra| extra.0);
        let place = place.or(fields.last().map(|last| last.0)).unwrap_or(0);
        let (relation, delimiter) = (relation.name.clone(), format.delimiter.clone());
        return Err((
            place,
            Cause::Fields { relation, expected: columns.len(), found: fields.len(), delimiter },
        ));
    }
    for ((offset, field), column) in fields.iter().zip(columns) {
        let text = field.trim();
        let (word, expected) = match column.ty {
            Type::Symbol => match &column.record {
                Some(ty) => (ty.read(text, symbols), ""),
                None => (Some(symbols.intern(field)), "a symbol"),
            },
            Type::Number => (read_whole(text).map(from_number), "a whole number of 64 bits"),
            Type::Unsigned => (read_whole(text), "an unsigned number of 64 bits"),
            Type::Float => (read_float(text), "a float"),
        };
        let value = || field.chars().take(60).collect();
        words.push(word.ok_or_else(|| {
            let expected = column
                .record
                .as_ref()
                .map_or(expected.to_owned(), |ty| format!("a `{}`", ty.name()));
            (*offset, Cause::Value { column: column.name.clone(), expected, value: value() })
        })?);
    }
    Ok(true)
}
