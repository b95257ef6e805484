//! Splits separated text into records and cells.
//!
//! The `csv` crate reads on through a quote that is never closed, which turns the rest of a file
//! into one cell, and takes no quote after a space. Both matter in files typed by hand, so this is
//! our own, and that crate is its oracle.

use std::borrow::Cow;

use super::text_pieces::last_line_end;
use crate::encoding::line_breaks;
use crate::limits;

pub struct Records<'a> {
    text: &'a str,
    separator: u8,
    /// Where the next record starts.
    pub offset: usize,
    pub line: u64,
    /// Whether a quote has run to the end of the text, so that more text could change a record.
    starved: bool,
}

pub struct Record<'a> {
    pub line: u64,
    pub text: &'a str,
    pub has_open_quote: bool,
}

enum Quoted<'a> {
    /// Its content, and the offset of what ends the cell.
    Cell(Cow<'a, str>, usize),
    /// As in `"Big" Jim`.
    PlainText,
    LeftOpen,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8, line: u64) -> Self {
        Self { text, separator, offset: 0, line, starved: false }
    }

    /// Hands the next record's cells to `cell`, up to one more than a row may have.
    pub fn read(&mut self, mut cell: impl FnMut(Cow<'a, str>)) -> Option<Record<'a>> {
        let (bytes, start, line) = (self.text.as_bytes(), self.offset, self.line);
        if start >= bytes.len() {
            return None;
        }
        let mut has_open_quote = false;
        for count in 0.. {
            let first = self.after_spaces(self.offset);
            let quoted = (bytes.get(first) == Some(&b'"')).then(|| self.quoted(first + 1));
            has_open_quote |= matches!(quoted, Some(Quoted::LeftOpen));
            let (content, end) = match quoted {
                Some(Quoted::Cell(content, end)) => (content, end),
                _ => {
                    let length = memchr::memchr3(self.separator, b'\n', b'\r', &bytes[first..]);
                    let end = length.map_or(bytes.len(), |length| first + length);
                    (Cow::Borrowed(&self.text[first..end]), end)
                }
            };
            if count <= limits::COLUMNS {
                cell(content);
            }
            self.offset = end;
            if bytes.get(end) != Some(&self.separator) {
                break;
            }
            self.offset += 1;
        }
        let text = &self.text[start..self.offset];
        let line_break = if bytes[self.offset..].starts_with(b"\r\n") { 2 } else { 1 };
        self.offset = bytes.len().min(self.offset + line_break);
        self.line += 1;
        Some(Record { line, text, has_open_quote })
    }

    fn after_spaces(&self, from: usize) -> usize {
        let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != self.separator;
        from + self.text.as_bytes()[from..].iter().take_while(is_padding).count()
    }

    /// `start` is just after an opening quote.
    fn quoted(&mut self, start: usize) -> Quoted<'a> {
        let bytes = self.text.as_bytes();
        let mut close = start;
        let mut has_pairs = false;
        loop {
            let Some(length) = memchr::memchr(b'"', &bytes[close..]) else {
                self.starved = true;
                return Quoted::LeftOpen;
            };
            close += length;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, has_pairs) = (close + 2, true);
        }
        let (content, end) = (&self.text[start..close], self.after_spaces(close + 1));
        let spans_lines = memchr::memchr2(b'\n', b'\r', content.as_bytes()).is_some();
        match bytes.get(end) {
            Some(&next) if next != self.separator && next != b'\n' && next != b'\r' => {
                if spans_lines {
                    Quoted::LeftOpen
                } else {
                    Quoted::PlainText
                }
            }
            _ if !has_pairs && !spans_lines => Quoted::Cell(content.into(), end),
            _ => {
                self.line += line_breaks(content);
                Quoted::Cell(content.replace("\"\"", "\"").replace("\r\n", "\n").into(), end)
            }
        }
    }
}

/// The end of the last record that no further text could change.
pub fn last_boundary(text: &str, separator: u8) -> usize {
    let text = &text[..last_line_end(text)];
    if memchr::memchr(b'"', text.as_bytes()).is_none() {
        return text.len();
    }
    let (mut records, mut boundary) = (Records::new(text, separator, 1), 0);
    while records.read(drop).is_some() && !records.starved {
        boundary = records.offset;
    }
    boundary
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tests::seeded;

    /// Each record's line and cells, with `None` for one that has an open quote.
    fn split(text: &str, line: u64) -> Vec<(u64, Option<Vec<String>>)> {
        let mut records = Records::new(text, b',', line);
        let next = || {
            let mut cells = Vec::new();
            let record = records.read(|cell| cells.push(cell.into_owned()))?;
            Some((record.line, (!record.has_open_quote).then_some(cells)))
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn an_open_quote_spoils_only_its_own_line() {
        let records = split("a, \"b, c\"\r\n\"d,e\n\"Big\" Jim,5\"\r\"f\ng\",h\ni", 1);
        let shown = records.into_iter().map(|(line, cells)| (line, cells.map(|it| it.join("|"))));
        let expected = [(1, "a|b, c"), (2, ""), (3, "\"Big\" Jim|5\""), (4, "f\ng|h"), (6, "i")];
        let expected = expected.map(|(line, it)| (line, (line != 2).then(|| it.to_owned())));
        assert_eq!(Vec::from_iter(shown), expected);
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn what_the_csv_crate_writes_reads_back(
            rows in prop::collection::vec(prop::collection::vec("([aé,\"\n][aé ,\"\n]{0,5})?", 3), 0..6),
        ) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            rows.iter().try_for_each(|row| writer.write_record(row)).unwrap();
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let read = Vec::from_iter(split(&text, 1).into_iter().filter_map(|(_, cells)| cells));
            prop_assert_eq!(read, rows);
        }

        #[test]
        fn cutting_at_a_boundary_changes_no_record(text in "[a ,\"\r\n]{0,30}", seen in 0..30_usize) {
            let (first, rest) = text.split_at(last_boundary(&text[..seen.min(text.len())], b','));
            let apart = [split(first, 1), split(rest, 1 + line_breaks(first))].concat();
            prop_assert_eq!(apart, split(&text, 1));
        }
    }
}
