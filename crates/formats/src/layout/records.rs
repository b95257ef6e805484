//! Records of separated text, from the `csv` crate, with the line and the text of each.
//!
//! That crate reads on through a quote that is never closed, which would turn the rest of a file
//! into one cell. Such a record is marked here, and reading starts again on its next line.

use std::borrow::Cow;

use super::text_pieces::last_line_end;
use crate::encoding::line_breaks;
use crate::limits;

pub struct Records<'a> {
    text: &'a str,
    separator: u8,
    /// Reads from the offset `base`.
    reader: csv::Reader<&'a [u8]>,
    base: usize,
    record: csv::StringRecord,
    /// Where the next record starts.
    pub offset: usize,
    line: u64,
    /// Whether a quote has run to the end of the text, so that more text could change a record.
    starved: bool,
}

pub struct Record<'a> {
    pub line: u64,
    pub text: &'a str,
    pub has_open_quote: bool,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8, line: u64) -> Self {
        let (reader, record) = (reader(text, separator), csv::StringRecord::new());
        Self { text, separator, reader, base: 0, record, offset: 0, line, starved: false }
    }

    /// An empty line is a record too, with no cells.
    pub fn read(&mut self) -> Option<Record<'a>> {
        let (start, line) = (self.offset, self.line);
        let rest = Some(&self.text[start..]).filter(|rest| !rest.is_empty())?;
        let first_line =
            &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        self.record.clear();
        let (mut text, mut has_open_quote) = (first_line, false);
        if !first_line.is_empty() && self.reader.read_record(&mut self.record).unwrap_or(false) {
            let end = self.base + self.reader.position().byte() as usize;
            let whole = self.text[start..end.max(start)].trim_end_matches(['\n', '\r']);
            let is_last = end == self.text.len();
            has_open_quote =
                (whole.len() > first_line.len() || is_last) && self.leaves_a_quote_open(whole);
            self.starved |= has_open_quote && is_last;
            if !has_open_quote && whole.len() > first_line.len() {
                (text, self.line) = (whole, line + line_breaks(whole));
            }
        }
        let line_break = if rest[text.len()..].starts_with("\r\n") { 2 } else { 1 };
        (self.offset, self.line) =
            (self.text.len().min(start + text.len() + line_break), self.line + 1);
        if has_open_quote {
            (self.reader, self.base) =
                (reader(&self.text[self.offset..], self.separator), self.offset);
        }
        Some(Record { line, text, has_open_quote })
    }

    /// From the first quote that opens a cell, quotes come in pairs.
    fn leaves_a_quote_open(&self, record: &str) -> bool {
        let bytes = record.as_bytes();
        let quotes = memchr::memchr_iter(b'"', bytes);
        quotes.skip_while(|&at| at > 0 && bytes[at - 1] != self.separator).count() % 2 == 1
    }

    /// Those of the last record, up to one more than a row may have.
    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.record.iter().take(limits::COLUMNS + 1).map(|cell| {
            // People type a space after the separator, and the crate then keeps the quotes.
            let quoted = cell
                .strip_prefix(' ')
                .and_then(|it| it.trim().strip_prefix('"')?.strip_suffix('"'));
            match quoted {
                Some(inner) => inner.replace("\"\"", "\"").into(),
                None if cell.as_bytes().contains(&b'\r') => cell.replace("\r\n", "\n").into(),
                None => cell.into(),
            }
        })
    }
}

/// The end of the last record that no further text could change.
pub fn last_boundary(text: &str, separator: u8) -> usize {
    let text = &text[..last_line_end(text)];
    if memchr::memchr(b'"', text.as_bytes()).is_none() {
        return text.len();
    }
    let (mut records, mut boundary) = (Records::new(text, separator, 1), 0);
    while records.read().is_some() && !records.starved {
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
            let record = records.read()?;
            let cells = records.cells().map(Cow::into_owned).collect();
            Some((record.line, (!record.has_open_quote).then_some(cells)))
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn an_open_quote_spoils_only_its_own_line() {
        let records = split("a, \"b\"\r\n\"d,e\n\"Jim\",5\r\"f\ng\",h\ni", 1);
        let shown = records.into_iter().map(|(line, cells)| (line, cells.map(|it| it.join("|"))));
        let expected = [(1, "a|b"), (2, ""), (3, "Jim|5"), (4, "f\ng|h"), (6, "i")];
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
        fn cutting_at_a_boundary_changes_no_record(text in "((a|\"[a,\r\n]{0,3}\"|)[,\r\n]){0,10}", seen in 0..30_usize) {
            let (first, rest) = text.split_at(last_boundary(&text[..seen.min(text.len())], b','));
            let apart = [split(first, 1), split(rest, 1 + line_breaks(first))].concat();
            prop_assert_eq!(apart, split(&text, 1));
        }
    }
}
