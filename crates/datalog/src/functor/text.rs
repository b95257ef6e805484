//! Functors on symbols. Positions and lengths count characters.

use std::cell::RefCell;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::Functor;
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number, to_float, to_number};

/// Patterns can come from data, so each thread keeps only so many compiled.
const CACHED_PATTERNS: usize = 256;
const PATTERN_BYTES: usize = 1 << 20;

pub(super) fn apply(functor: &Functor, args: &[Word], symbols: &Symbols) -> Option<Word> {
    let text = symbols.text(*args.first()?);
    Some(match (functor, args) {
        (Functor::Add | Functor::Cat, _) => {
            let mut joined = String::new();
            for &part in args {
                joined += symbols.text(part);
            }
            symbols.intern(&joined)
        }
        (Functor::Strlen, _) => text.chars().count() as Word,
        // Read as unsigned, a negative start is past the end, and a negative length is all the rest.
        (Functor::Substr, &[_, start, length]) => {
            let part: String = text.chars().skip(start as usize).take(length as usize).collect();
            symbols.intern(&part)
        }
        (Functor::Lower, _) => symbols.intern(&text.to_lowercase()),
        (Functor::Upper, _) => symbols.intern(&text.to_uppercase()),
        // An id would depend on the order in which symbols arrived.
        (Functor::Ord, _) => xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 1,
        (Functor::Contains, &[_, whole]) => Word::from(symbols.text(whole).contains(text)),
        (Functor::Match, &[_, subject]) => Word::from(matches(text, symbols.text(subject))?),
        (Functor::ToNumber, _) => from_number(parse_number(text.trim())?),
        (Functor::ToUnsigned, _) => read_whole(text.trim())?,
        (Functor::ToFloat, _) => from_float(parse_float(text.trim())?),
        _ => return None,
    })
}

/// `to_string`. Floats get six decimals, as in Soufflé.
pub(super) fn spell(ty: Type, word: Word, symbols: &Symbols) -> Word {
    match ty {
        Type::Number => symbols.intern(itoa::Buffer::new().format(to_number(word))),
        Type::Unsigned => symbols.intern(itoa::Buffer::new().format(word)),
        Type::Float => symbols.intern(&format!("{:.6}", to_float(word))),
        Type::Symbol if symbols.record(word).is_some() => symbols.intern(symbols.text(word)),
        Type::Symbol => word,
    }
}

/// In decimal, or after `0x` or `0b`.
pub(crate) fn read_whole<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let (sign, digits) = match text.split_at_checked(1) {
        Some(("-", digits)) => (-1, digits),
        Some(("+", digits)) => (1, digits),
        _ => (1, text),
    };
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (digits, 10),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    T::try_from(sign * i128::from(size)).ok()
}

/// Rules never see a NaN, so none is read.
pub(crate) fn read_float(text: &str) -> Option<Word> {
    text.parse().ok().filter(|float: &f64| !float.is_nan()).map(from_float)
}

fn parse_number(text: &str) -> Option<i64> {
    read_whole(text).or_else(|| parse_float(text).map(|float| float as i64))
}

/// Finite only: "Nan" and "Infinity" are more likely names than numbers.
fn parse_float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|float: &f64| float.is_finite())
}

/// Whether `pattern` matches the whole of `subject`. `None` if it is no pattern.
fn matches(pattern: &str, subject: &str) -> Option<bool> {
    thread_local! {
        static COMPILED: RefCell<FxHashMap<String, Option<Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        if !compiled.contains_key(pattern) {
            if compiled.len() == CACHED_PATTERNS {
                compiled.clear();
            }
            compiled.insert(pattern.to_owned(), compile(pattern).ok());
        }
        Some(compiled.get(pattern)?.as_ref()?.is_match(subject))
    })
}

fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let build = |pattern: &str| RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build();
    // Alone first, or a stray `)` could close the group that anchors it.
    build(pattern)?;
    build(&format!("^(?:{pattern})$"))
}

/// Why `pattern` is not a regular expression, if it is not.
pub fn pattern_error(pattern: &str) -> Option<String> {
    let report = compile(pattern).err()?.to_string();
    let cause = report.lines().last().unwrap_or_default();
    Some(cause.trim_start_matches("error: ").to_owned())
}
