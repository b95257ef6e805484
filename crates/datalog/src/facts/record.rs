//! Parses one line of any form. It defines the format, and finds the errors.

use std::borrow::Cow;

use super::Cause;
use crate::program::{IoDirective, Relation};
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number};

/// A cause, and the offset in the text where it is.
pub(super) type Fault = (usize, Cause);

/// A field's offset and content.
type Field<'a> = (usize, Cow<'a, str>);

/// The fields of the line at `start`, and where the next line begins.
pub(super) fn split<'a>(
    text: &'a str,
    start: usize,
    format: &IoDirective,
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
        let field = line.split(&format.delimiter).next().unwrap_or(line);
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
        (_, [only]) if only.ty == Type::Symbol => {}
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
            Type::Symbol => (Some(symbols.intern(field)), "a symbol"),
            Type::Number => (whole(text).map(from_number), "a whole number of 64 bits"),
            Type::Unsigned => (whole(text), "an unsigned number of 64 bits"),
            Type::Float => (float(text), "a float"),
        };
        let value = || field.chars().take(60).collect();
        words.push(word.ok_or_else(|| {
            (*offset, Cause::Value { column: column.name.clone(), expected, value: value() })
        })?);
    }
    Ok(true)
}

fn whole<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let size = match digits.split_at_checked(2) {
        Some(("0x", digits)) => u64::from_str_radix(digits, 16),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    T::try_from(sign * i128::from(size.ok()?)).ok()
}

/// Rules never see a NaN, so none is read.
pub(super) fn float(text: &str) -> Option<Word> {
    text.parse().ok().filter(|float: &f64| !float.is_nan()).map(from_float)
}
