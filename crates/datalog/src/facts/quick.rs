//! Parses ordinary lines eight bytes at a time, and leaves any other line to `record`.

use super::interner::Interner;
use crate::functor::read_float;
use crate::symbols::Symbols;
use crate::value::{Type, Word};

const ONES: u64 = u64::MAX / 255;

/// One thread's parser for unquoted lines whose delimiter is one byte.
pub(super) struct Quick<'a> {
    delimiter: u8,
    types: &'a [Type],
    interner: Interner<'a>,
}

impl<'a> Quick<'a> {
    /// `None` unless the delimiter is a single byte that no number contains.
    pub fn new(delimiter: &str, types: &'a [Type], symbols: &'a Symbols) -> Option<Self> {
        let &[delimiter] = delimiter.as_bytes() else { return None };
        let usable = !types.is_empty() && !delimiter.is_ascii_digit() && delimiter != b'-';
        usable.then(|| Self { delimiter, types, interner: Interner::new(symbols) })
    }

    /// Appends the values of the lines from `start` on to `words`, and returns the offset of the
    /// first line that it cannot parse. That is at the latest the last, as it reads ahead.
    pub fn lines(&mut self, text: &str, mut start: usize, words: &mut Vec<Word>) -> usize {
        let mut whole_rows = words.len();
        while let Some(next) = self.line(text, start, words) {
            (start, whole_rows) = (next, words.len());
            if self.interner.is_full() {
                self.interner.flush(text, words);
            }
        }
        words.truncate(whole_rows);
        self.interner.flush(text, words);
        start
    }

    #[inline]
    fn line(&mut self, text: &str, mut at: usize, words: &mut Vec<Word>) -> Option<usize> {
        let bytes = text.as_bytes();
        for (column, &ty) in self.types.iter().enumerate() {
            let last = column + 1 == self.types.len();
            let (word, mut end) = match ty {
                Type::Number if bytes.get(at) == Some(&b'-') => {
                    digits(bytes, at + 1).map(|(size, end)| (size.wrapping_neg(), end))?
                }
                Type::Number | Type::Unsigned => digits(bytes, at)?,
                Type::Symbol | Type::Float => {
                    let mut end = self.field_end(bytes, at)?;
                    end -= usize::from(last && end > at && bytes[end - 1] == b'\r');
                    let word = if ty == Type::Float {
                        read_float(&text[at..end])?
                    } else {
                        self.interner.request(text, at, end, words.len())
                    };
                    (word, end)
                }
            };
            end += usize::from(last && bytes.get(end) == Some(&b'\r'));
            if *bytes.get(end)? != if last { b'\n' } else { self.delimiter } {
                return None;
            }
            words.push(word);
            at = end + 1;
        }
        Some(at)
    }

    /// The offset of the next delimiter or line break.
    #[inline]
    fn field_end(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        // The lowest high bit set in the result marks the first such byte.
        let find = |word: u64, byte: u8| {
            let zeroed = word ^ (ONES * u64::from(byte));
            zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7)
        };
        loop {
            let word = eight(bytes, at)?;
            match find(word, self.delimiter) | find(word, b'\n') {
                0 => at += 8,
                found => return Some(at + found.trailing_zeros() as usize / 8),
            }
        }
    }
}

#[inline(always)]
fn eight(bytes: &[u8], at: usize) -> Option<u64> {
    bytes.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
}

/// The value of up to eighteen digits, which fits every type, and the offset after them.
#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> Option<(Word, usize)> {
    let values = eight(bytes, start)? ^ (ONES * u64::from(b'0'));
    let not_digits = (values.wrapping_add(ONES * 0x76) | values) & (ONES << 7);
    let count = not_digits.trailing_zeros() as usize / 8;
    // Shift in leading zeros, then join neighbours into pairs, fours and the eight.
    let ones = values.checked_shl(64 - 8 * count as u32)?;
    let pairs = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    let mut value = (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF;
    let mut end = start + count;
    while count == 8
        && end < start + 18
        && let digit @ b'0'..=b'9' = *bytes.get(end)?
    {
        value = value * 10 + Word::from(digit - b'0');
        end += 1;
    }
    Some((value, end))
}
