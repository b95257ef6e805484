//! Finds the rows of a JSON file by its brackets alone, so that they can be parsed in parallel.

use std::ops::Range;

use super::text_pieces::{Breakdown, Cut};
use crate::limits;

pub fn too_deep() -> String {
    format!("lists and maps may not be nested more than {} deep", limits::NESTING)
}

/// The values at the top of a text, looking through the lists that hold them.
pub struct Values<'a> {
    bytes: &'a [u8],
    /// Never inside a value.
    offset: usize,
    open_lists: usize,
}

impl<'a> Values<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), offset: 0, open_lists: 0 }
    }

    /// `None` at the end of the text, or before a value that it cuts short.
    pub fn next_range(&mut self) -> Result<Option<Range<usize>>, Breakdown> {
        loop {
            match self.bytes.get(self.offset) {
                // Stopping short of a CR keeps a CRLF in one piece.
                None | Some(b'\r') if self.offset + 1 >= self.bytes.len() => return Ok(None),
                Some(b'[') if self.open_lists == limits::NESTING => {
                    return Err((self.offset, too_deep()));
                }
                Some(b'[') => self.open_lists += 1,
                Some(b']') => self.open_lists = self.open_lists.saturating_sub(1),
                Some(b',' | b' ' | b'\t' | b'\r' | b'\n') => {}
                _ => break,
            }
            self.offset += 1;
        }
        let end = value_end(self.bytes, self.offset)?;
        Ok(end.map(|end| std::mem::replace(&mut self.offset, end)..end))
    }
}

/// `None` if the text ends first.
pub fn value_end(bytes: &[u8], start: usize) -> Result<Option<usize>, Breakdown> {
    let (mut at, mut depth) = (start, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => match string_end(bytes, at)? {
                Some(quote) => at = quote,
                None => return Ok(None),
            },
            b'{' | b'[' if depth == limits::NESTING => return Err((at, too_deep())),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Ok(Some(at + 1)),
            b'}' | b']' if depth > 1 => depth -= 1,
            b',' | b']' | b'\r' | b'\n' if depth == 0 => return Ok(Some(at)),
            _ => {}
        }
        at += 1;
    }
    Ok(None)
}

fn string_end(bytes: &[u8], open: usize) -> Result<Option<usize>, Breakdown> {
    let mut at = open + 1;
    while let Some(length) = bytes.get(at..).and_then(|it| memchr::memchr3(b'"', b'\\', b'\n', it))
    {
        at += length;
        match bytes[at] {
            b'"' => return Ok(Some(at)),
            b'\\' => at += 2,
            _ => return Err((open, "not valid JSON: a quote is never closed".to_owned())),
        }
    }
    Ok(None)
}

#[derive(Default)]
pub struct Cutter {
    open_lists: usize,
}

impl Cut for Cutter {
    fn whole_rows(&mut self, text: &str) -> Result<usize, Breakdown> {
        let mut values = Values { open_lists: self.open_lists, ..Values::new(text) };
        while values.next_range()?.is_some() {}
        self.open_lists = values.open_lists;
        Ok(values.offset)
    }

    fn finish(&mut self, text: &str) -> Result<(), Breakdown> {
        let end = self.whole_rows(text)?;
        let cause = if !text[end..].trim_ascii().is_empty() {
            "not valid JSON: what starts here never ends; is the file cut short, or a bracket missing?"
        } else if self.open_lists > 0 {
            "not valid JSON: the list of rows is never closed; is the file cut short?"
        } else {
            return Ok(());
        };
        Err((end, cause.to_owned()))
    }
}
