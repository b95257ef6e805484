//! A record from its text, in which symbols may or may not have quotes.

use super::{Form, RecordType, Variant};
use crate::functor::{read_float, read_whole};
use crate::symbols::Symbols;
use crate::syntax::leading_text;
use crate::value::{Type, Word, from_number};

impl RecordType {
    /// `None` if `text` is not a value of this type.
    pub fn read(&self, text: &str, symbols: &Symbols) -> Option<Word> {
        let (mut rest, mut wanted) = (text, (Type::Symbol, Some(self.index)));
        // Each record that is being read, with its fields so far.
        let mut open: Vec<(&Variant, Vec<Word>)> = Vec::new();
        loop {
            rest = rest.trim_start();
            let mut value = None;
            if let Some(index) = wanted.1 {
                let mut variants = self.definitions[index].variants.iter();
                let (variant, after) = variants.find_map(|it| Some((it, opening(it, rest)?)))?;
                rest = after;
                open.push((variant, Vec::new()));
            } else {
                let (word, after) =
                    plain(wanted.0, rest, open.last()?.0.shape.form.closer(), symbols)?;
                (value, rest) = (Some(word), after);
            }
            loop {
                rest = rest.trim_start();
                let Some((variant, words)) = open.last_mut() else {
                    return value.filter(|_| rest.is_empty());
                };
                words.extend(value);
                if let Some(field) = variant.fields.get(words.len()) {
                    rest = if words.is_empty() { rest } else { rest.strip_prefix(',')? };
                    wanted = (field.ty, field.record);
                    break;
                }
                if !words.is_empty() || variant.shape.form == Form::Tuple {
                    rest = rest.strip_prefix(variant.shape.form.closer())?;
                }
                value = Some(symbols.pack(&variant.shape, words));
                open.pop();
            }
        }
    }
}

/// What follows the start of `variant` in `text`.
fn opening<'t>(variant: &Variant, text: &'t str) -> Option<&'t str> {
    let name = match &variant.shape.form {
        Form::Nil => return text.strip_prefix("nil"),
        Form::Tuple => return text.strip_prefix('['),
        Form::Branch(name) => name,
    };
    let rest = text.strip_prefix('$')?.strip_prefix(name.as_str())?;
    if rest.starts_with(|c: char| c.is_alphanumeric() || "_?.".contains(c)) {
        None
    } else if variant.fields.is_empty() {
        Some(rest.strip_prefix("()").unwrap_or(rest))
    } else {
        rest.trim_start().strip_prefix('(')
    }
}

fn plain<'t>(ty: Type, text: &'t str, closer: char, symbols: &Symbols) -> Option<(Word, &'t str)> {
    if let (Type::Symbol, Some((symbol, rest))) = (ty, leading_text(text)) {
        return Some((symbols.intern(&symbol), rest));
    }
    let (field, rest) = text.split_at(text.find([',', closer])?);
    let word = match ty {
        Type::Symbol => symbols.intern(field),
        Type::Number => from_number(read_whole(field.trim())?),
        Type::Unsigned => read_whole(field.trim())?,
        Type::Float => read_float(field.trim())?,
    };
    Some((word, rest))
}

/// The length of `text` up to where its first bracket closes, or 0 if a comma comes before any.
pub(crate) fn extent(text: &str) -> usize {
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some(c) = rest.chars().next() {
        rest = leading_text(rest).map_or(&rest[c.len_utf8()..], |(_, after)| after);
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' if depth <= 1 => return text.len() - rest.len(),
            ']' | ')' => depth -= 1,
            ',' | '\t' if depth == 0 => break,
            _ => {}
        }
    }
    0
}
