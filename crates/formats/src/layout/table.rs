//! CSV and its kin: finding the separator and the header, and reading the rows below it.

use smallvec::SmallVec;

use super::records::{Record, Records};
use super::text_pieces::TextPiece;
use crate::encoding::UNDECODABLE;
use crate::problem::excerpt;
use crate::rows::{Context, Fault, Reader, Shape};
use crate::values::cell::Cell;
use crate::{Problem, limits};

pub struct Header {
    pub separator: u8,
    /// The offset of the first row below it.
    pub end: usize,
    pub line: u64,
    pub shape: Shape,
    /// The first row above it that is wide enough to have been data.
    passed_over: Option<u64>,
}

impl Header {
    /// The first row that, under some separator, names all the columns of some kind. Failing
    /// that, the error is about the row that comes closest.
    pub fn find(text: &str, context: &Context) -> Result<Self, Problem> {
        // A table of one column has no separator, and a tab leaves its decimal commas whole.
        let separators = match context.options.dialect.separator {
            None => b"\t,;|".to_vec(),
            Some(mark) if mark.is_ascii() && !"\"\r\n".contains(mark) => vec![mark as u8],
            Some(_) => {
                let cause = "--separator takes one ASCII character that is no quote or line break";
                return Err(Problem::new(context.file, cause));
            }
        };
        let mut readers =
            Vec::from_iter(separators.iter().map(|it| (*it, Records::new(text, *it, 1), None)));
        let mut closest = None;
        for _ in 0..=limits::ROWS_ABOVE_HEADER {
            for (separator, records, passed_over) in &mut readers {
                let Some(record) = records.read() else { continue };
                let columns = Vec::from_iter(records.cells());
                let shape = context.shape(&columns);
                let (is_whole, known) = shape.closeness;
                let filled = columns.iter().filter(|name| !name.is_empty()).count();
                // Among rows that name no column we know, the first wide one is likeliest.
                let score = (is_whole, known, filled.min(3));
                if closest.as_ref().is_none_or(|(best, _)| score > *best) {
                    let (separator, end, line) = (*separator, records.offset, record.line);
                    let passed_over = *passed_over;
                    closest = Some((score, Self { separator, end, line, shape, passed_over }));
                }
                if filled >= 3 {
                    passed_over.get_or_insert(record.line);
                }
            }
            if closest.as_ref().is_some_and(|((is_whole, ..), _)| *is_whole) {
                break;
            }
        }
        let (_, header) = closest.ok_or_else(|| Problem::new(context.file, "it is empty"))?;
        let cause = match header.shape.misfit() {
            _ if header
                .shape
                .columns()
                .iter()
                .any(|it| it.contains(char::REPLACEMENT_CHARACTER)) =>
            {
                UNDECODABLE.to_owned()
            }
            Some(cause) => format!("{cause}{}", header.shape.advice(context)),
            None => return Ok(header),
        };
        Err(Problem::new(context.file, cause).on_line(header.line))
    }

    pub fn warnings(&self, file: &str) -> Vec<Problem> {
        let above = self.passed_over.map(|line| {
            let message = format!("the rows above the header on line {} are ignored", self.line);
            Problem::new(file, message).on_line(line)
        });
        let unknown =
            self.shape.warnings.iter().map(|it| Problem::new(file, it).on_line(self.line));
        above.into_iter().chain(unknown).collect()
    }

    pub fn read(&self, piece: &TextPiece, first_line: u64, reader: &mut Reader) {
        self.each_row(&piece.text, first_line, reader, |text, cells, reader| {
            match piece.check(text) {
                Ok(()) => reader.row(&self.shape, cells),
                Err(fault) => reader.refuse(fault),
            }
        });
    }

    /// Hands on the text and cells of each row that is data, and refuses the malformed ones.
    pub fn each_row(
        &self,
        text: &str,
        first_line: u64,
        reader: &mut Reader,
        mut read: impl FnMut(&str, &[Cell], &mut Reader),
    ) {
        let mut records = Records::new(text, self.separator, first_line);
        let columns = self.shape.columns().iter().enumerate();
        let unnamed = Vec::from_iter(columns.filter(|(_, name)| name.is_empty()).map(|it| it.0));
        while let Some(record) = records.read() {
            let cells: SmallVec<[Cell; 12]> = records.cells().map(Cell::Text).collect();
            reader.start_row(record.line);
            if !self.is_decoration(&record, &cells) {
                match self.check(&record, &cells, &unnamed, reader) {
                    Ok(()) => read(record.text, &cells, reader),
                    Err(fault) => reader.refuse(fault),
                }
            }
        }
    }

    /// Empty rows, comments, ruled lines, and the header again where files were joined.
    fn is_decoration(&self, record: &Record, cells: &[Cell]) -> bool {
        let columns = self.shape.columns();
        let repeats_header = cells.len() == columns.len()
            && cells.iter().zip(columns).all(|(cell, name)| {
                matches!(cell, Cell::Text(text) if text.trim_start_matches('\u{feff}').trim() == name)
            });
        if columns.len() == 1 {
            // With nothing beside it, an empty cell or a dash is a gap in a series.
            return repeats_header || record.text.starts_with("# ");
        }
        let is_comment = record.text.starts_with('#')
            && (cells.iter().skip(1).all(Cell::is_empty)
                || record.text.starts_with("# ") && cells.len() != columns.len());
        let is_ruled = record.text.bytes().all(|it| it == self.separator || b"-=:+ ".contains(&it));
        repeats_header || is_comment || is_ruled || cells.iter().all(Cell::is_empty)
    }

    fn check(
        &self,
        record: &Record,
        cells: &[Cell],
        unnamed: &[usize],
        reader: &mut Reader,
    ) -> Result<(), Fault> {
        let width = self.shape.columns().len();
        let malformed = |cause| Fault { column: None, value: Some(excerpt(record.text)), cause };
        if record.has_open_quote {
            return Err(malformed("a quote is opened and never closed".to_owned()));
        } else if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(malformed(format!(
                "it has {} cells under a header of {width}; put quotes around any that contains {:?}, with no space before them",
                cells.len(),
                char::from(self.separator)
            )));
        }
        let named = (0..width).rev().find(|column| !self.shape.columns()[*column].is_empty());
        if named.is_some_and(|last| cells.len().max(1) <= last) {
            reader.warn(
                "some rows are shorter than the header; their last cells count as empty".into(),
            );
        }
        for column in unnamed.iter().filter(|it| cells.get(**it).is_some_and(|it| !it.is_empty())) {
            reader.warn(format!("column {} has no name, and is ignored", column + 1));
        }
        Ok(())
    }
}
