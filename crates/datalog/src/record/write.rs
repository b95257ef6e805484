//! A record as text. Lists nest as deeply as they are long, so nothing here recurses.

use super::{Field, Form};
use crate::limits;
use crate::symbols::Symbols;
use crate::syntax::quote;
use crate::value::{Type, Word, to_float, to_number};

/// Which of the symbols in a record are put in quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quotes {
    /// As in a rule.
    Always,
    /// Soufflé's fact files have none, but then some symbols would not read back.
    WhereNeeded,
}

pub(crate) fn write(id: Word, symbols: &Symbols, quotes: Quotes) -> String {
    let mut text = String::new();
    // Each record that is being written, with how many of its fields are done.
    let mut open = Vec::from_iter(symbols.record(id).map(|record| (record, 0)));
    while let Some((record, done)) = open.pop() {
        let form = &record.shape.form;
        // Records share their parts, so the text can be exponentially larger than the value.
        if text.len() > limits::RECORD_TEXT_BYTES {
            return text + "…";
        }
        match form {
            _ if done > 0 => {}
            Form::Nil => text += "nil",
            Form::Tuple => text += "[",
            Form::Branch(name) => {
                text.extend(["$", name, if record.fields.is_empty() { "" } else { "(" }]);
            }
        }
        let Some(&word) = record.fields.get(done) else {
            text.extend((done > 0 || *form == Form::Tuple).then(|| form.closer()));
            continue;
        };
        text += if done > 0 { ", " } else { "" };
        open.push((record, done + 1));
        match record.shape.fields[done] {
            Field::Record => open.extend(symbols.record(word).map(|inner| (inner, 0))),
            Field::Plain(Type::Number) => text += itoa::Buffer::new().format(to_number(word)),
            Field::Plain(Type::Unsigned) => text += itoa::Buffer::new().format(word),
            Field::Plain(Type::Float) => text += &float_text(to_float(word)),
            Field::Plain(Type::Symbol) => match symbols.text(word) {
                bare if quotes == Quotes::WhereNeeded && is_plain(bare, form) => text += bare,
                symbol => text += &quote(symbol).replace('\t', "\\t"),
            },
        }
    }
    text
}

fn float_text(float: f64) -> String {
    let text = format!("{float:?}");
    text.strip_suffix(".0").map_or(text.clone(), str::to_owned)
}

fn is_plain(symbol: &str, within: &Form) -> bool {
    symbol.trim() == symbol
        && !symbol.contains([',', '"', '\t', '\n', '\r', within.closer()])
        && !symbol.is_empty()
        && super::extent(&format!("[{symbol}]")) == symbol.len() + 2
}
