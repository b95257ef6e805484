//! Values as scenario files spell them. Whatever is written reads back the same.

use lifeworld_core::{Time, Zone};
use lifeworld_datalog::explain::duration_text;
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::Column;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::syntax::duration;
use lifeworld_datalog::value::Type;

pub type Literal = Value<'static>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub text: String,
    pub quoted: bool,
}

/// The positions and characters of `text` that are outside quotes.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut inside, mut escaped) = (false, false);
    text.char_indices().filter(move |&(_, c)| {
        let is_quote = c == '"' && !escaped;
        escaped = inside && c == '\\' && !escaped;
        inside ^= is_quote;
        !inside && !is_quote
    })
}

/// A comment starts with `//` at the start of the line or after a space, so that a URL is not one.
pub fn without_comment(line: &str) -> &str {
    let starts = |at: usize| {
        line[at..].starts_with("//")
            && line[..at].chars().next_back().is_none_or(char::is_whitespace)
    };
    line[..unquoted(line).find(|&(at, _)| starts(at)).map_or(line.len(), |(at, _)| at)].trim_end()
}

/// Whether it could be a variable, or the name of a column.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Splits at spaces.
pub fn words(text: &str) -> Result<Vec<Token>, String> {
    pieces(text, char::is_whitespace)
        .into_iter()
        .filter(|piece| !piece.is_empty())
        .map(token)
        .collect()
}

/// Splits at commas, but for those inside a record.
pub fn list(text: &str) -> Result<Vec<Token>, String> {
    items(text).into_iter().map(item).collect()
}

/// The same, before any is read.
pub fn items(text: &str) -> Vec<&str> {
    if text.trim().is_empty() {
        return Vec::new();
    }
    let (mut depth, mut is_first, mut in_record) = (0_usize, true, false);
    let is_separator = |c: char| {
        in_record = if is_first { matches!(c, '[' | '$') } else { in_record };
        match c {
            '[' | '(' if in_record => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let separates = c == ',' && depth == 0;
        is_first = separates || c == ':' && depth == 0 || is_first && c.is_whitespace();
        separates
    };
    pieces(text, is_separator)
}

pub fn item(piece: &str) -> Result<Token, String> {
    match piece.starts_with(['[', '$']) {
        true => Ok(Token { text: piece.to_owned(), quoted: false }),
        false => token(piece),
    }
}

fn pieces(text: &str, mut is_separator: impl FnMut(char) -> bool) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, separator) in unquoted(text).filter(|&(_, c)| is_separator(c)) {
        pieces.push(text[start..at].trim());
        start = at + separator.len_utf8();
    }
    pieces.push(text[start..].trim());
    pieces
}

fn token(piece: &str) -> Result<Token, String> {
    if piece.is_empty() {
        Err("a value is missing beside a comma".to_owned())
    } else if piece.contains('"') {
        let text = serde_json::from_str(piece)
            .map_err(|_| format!("`{piece}` is not one text in matching quotes"))?;
        Ok(Token { text, quoted: true })
    } else {
        Ok(Token { text: piece.to_owned(), quoted: false })
    }
}

pub fn read(token: &Token, column: &Column, zone: &Zone) -> Result<Literal, String> {
    let text = token.text.as_str();
    if let Some(record) = &column.record {
        let symbols = Symbols::default();
        let value = record.read(text, &symbols).map(|word| Value::read(column.ty, word, &symbols));
        return value
            .ok_or_else(|| format!("`{}` needs a `{}`, not `{text}`", column.name, record.name()));
    }
    let (value, wanted) = match (column.ty, column.type_name.as_str()) {
        (Type::Symbol, _) => return Ok(Value::Symbol(text.to_owned().into())),
        (Type::Number, "Time") => return Ok(Value::Number(read_time(text, zone)?.micros())),
        (Type::Number, "Duration") => {
            (read_duration(text).map(Value::Number), "a duration such as 30d or 1h15m")
        }
        (Type::Number, "Flag") => (
            text.parse::<bool>().map(i64::from).or_else(|_| text.parse()).ok().map(Value::Number),
            "true or false",
        ),
        (Type::Number, _) => (read_duration(text).map(Value::Number), "a whole number"),
        (Type::Unsigned, _) => {
            (text.parse().ok().map(Value::Unsigned), "a whole number that is not negative")
        }
        (Type::Float, _) => {
            (text.parse().ok().filter(|x: &f64| !x.is_nan()).map(Value::Float), "a number")
        }
    };
    value.ok_or_else(|| format!("`{}` needs {wanted}, not `{text}`", column.name))
}

pub fn read_time(text: &str, zone: &Zone) -> Result<Time, String> {
    match (text, text.strip_suffix("us").and_then(|micros| micros.parse().ok())) {
        ("always", _) => Ok(Time::BEGINNING),
        ("forever", _) => Ok(Time::FOREVER),
        (_, Some(micros)) => Ok(Time::from_micros(micros)),
        _ => zone.parse_time(text).map_err(|error| format!("`{text}` is not a time: {error}")),
    }
}

/// A plain number is one of microseconds.
fn read_duration(text: &str) -> Option<i64> {
    let (sign, length) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let has_units = length.starts_with(|it: char| it.is_ascii_digit());
    text.parse().ok().or_else(|| Some(sign * duration(length).filter(|_| has_units)?))
}

pub fn write(value: &Value<'_>, column: &Column, zone: &Zone) -> String {
    match (value, column.type_name.as_str()) {
        (Value::Symbol(text), _) if column.record.is_some() => text.to_string(),
        (Value::Symbol(text), _) => quote(text),
        (&Value::Number(micros), "Time") => write_time(Time::from_micros(micros), zone),
        (&Value::Number(micros), "Duration") if micros != i64::MIN => duration_text(micros),
        (&Value::Number(flag @ (0 | 1)), "Flag") => (flag == 1).to_string(),
        (Value::Number(number), _) => number.to_string(),
        (Value::Unsigned(number), _) => number.to_string(),
        (Value::Float(float), _) => format!("{float:?}"),
    }
}

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Quotes only what could not stand as a word.
pub fn word(text: &str) -> String {
    let plain =
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.:+".contains(c));
    if plain { text.to_owned() } else { quote(text) }
}

/// The local form, unless it hides a fraction of a second or names a repeated hour.
pub fn write_time(time: Time, zone: &Zone) -> String {
    let forms = [zone.describe(time).replace(' ', "T"), time.to_string()];
    let exact = forms.into_iter().find(|form| read_time(form, zone) == Ok(time));
    exact.unwrap_or_else(|| format!("{}us", time.micros()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_is_written_reads_back(
            text in "[a\" ,/\\\\\n(é]{0,6}",
            number in prop_oneof![any::<i64>(), -2_000_000_000_000_000..2_000_000_000_000_000_i64, 0..3_i64, Just(i64::MIN)],
            float in prop::num::f64::NORMAL,
        ) {
            let number = Time::from_micros(number).micros();
            let zone = Zone::named("Europe/Lisbon").unwrap();
            let numbers = ["Time", "Duration", "Flag", "number"].map(|name| (Value::Number(number), name));
            for (value, name) in numbers.into_iter().chain([(Value::Symbol(text.into()), ""), (Value::Float(float), "")]) {
                let column = Column { name: String::new(), ty: value.ty(), type_name: name.to_owned(), record: None };
                let line = format!("{0}, {0} // twice", write(&value, &column, &zone));
                let tokens = list(without_comment(&line)).unwrap();
                prop_assert_eq!(tokens.len(), 2);
                prop_assert_eq!(read(&tokens[1], &column, &zone), Ok(value));
            }
        }
    }
}
