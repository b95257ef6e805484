//! Several tables in one file, each under a title, as Fitbit exports them.

use super::records::Records;
use super::table::Header;
use crate::rows::{Context, Reader};
use crate::{Problem, quoted};

pub struct Section {
    header: Header,
    /// Its rows, and the line on which they start.
    text: String,
    line: u64,
}

/// A title is a row of one filled cell, at the top or below an empty row, and above a header.
pub fn split(
    text: &str,
    separator: u8,
    context: &Context,
    warnings: &mut Vec<Problem>,
) -> Vec<Section> {
    let (mut records, mut starts) = (Records::new(text, separator, 1), vec![(0, 1, String::new())]);
    let (mut offset, mut after_gap) = (0, true);
    while let Some(record) = records.read() {
        let filled = Vec::from_iter(records.cells().filter(|cell| !cell.trim().is_empty()));
        match &filled[..] {
            [title] if after_gap && title.starts_with(char::is_alphabetic) => {
                starts.push((offset, record.line, title.to_string()));
            }
            _ => {}
        }
        (after_gap, offset) = (filled.is_empty(), records.offset);
    }
    let ends = starts.iter().skip(1).map(|start| start.0).chain([text.len()]);
    let (mut sections, mut ignored) = (Vec::new(), Vec::new());
    for ((start, line, title), end) in starts.iter().zip(ends) {
        let own = &text[*start..end];
        match Header::find(own, context) {
            Ok(header) => {
                let at = line + header.line - 1;
                warnings.extend(
                    header
                        .shape
                        .warnings
                        .iter()
                        .map(|it| Problem::new(context.file, it).on_line(at)),
                );
                sections.push(Section { text: own[header.end..].to_owned(), line: at + 1, header });
            }
            Err(_) if !own.trim().contains(['\n', '\r']) => {}
            Err(_) => ignored.push((*line, title)),
        }
    }
    if let Some((line, title)) = ignored.first() {
        let others = if ignored.len() > 1 {
            format!(", with {} more", ignored.len() - 1)
        } else {
            String::new()
        };
        let message =
            format!("the table {} fits no kind of row, and is ignored{others}", quoted(title));
        warnings.push(Problem::new(context.file, message).on_line(*line));
    }
    sections
}

pub fn read(sections: &[Section], reader: &mut Reader) {
    for Section { header, text, line } in sections {
        header.each_row(text, *line, reader, |_, cells, reader| reader.row(&header.shape, cells));
    }
}
