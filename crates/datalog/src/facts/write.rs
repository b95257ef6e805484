//! Writes a relation as a fact file.

use std::io::{self, Write};

use crate::engine::tasks;
use crate::program::{IoDirective, Relation};
use crate::record::{self, Quotes};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::{Type, Word, to_float, to_number};

/// Rows that one thread formats at a time.
const PIECE: usize = 1 << 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// Unquoted symbols that hold the delimiter or a line break, and so would not read back.
    pub ambiguous: usize,
}

/// Writes `rows` in the order given.
pub fn write(
    sink: &mut impl Write,
    format: &IoDirective,
    relation: &Relation,
    rows: &Rows,
    symbols: &Symbols,
) -> io::Result<Written> {
    if format.headers {
        let names: Vec<_> = relation.columns.iter().map(|column| &column.name[..]).collect();
        writeln!(sink, "{}", names.join(&format.delimiter))?;
    }
    let mut written = Written::default();
    for wave in tasks::split(0..rows.len(), 4 * PIECE * rayon::current_num_threads()) {
        let pieces = tasks::map(wave.len() > PIECE, tasks::split(wave, PIECE), |piece| {
            let mut text = Text { format, symbols, bytes: Vec::new(), ambiguous: 0 };
            piece.into_iter().try_for_each(|row| text.line(relation, rows.row(row))).map(|()| text)
        });
        for text in pieces {
            let text = text?;
            sink.write_all(&text.bytes)?;
            written.ambiguous += text.ambiguous;
        }
    }
    Ok(written)
}

struct Text<'a> {
    format: &'a IoDirective,
    symbols: &'a Symbols,
    bytes: Vec<u8>,
    ambiguous: usize,
}

impl Text<'_> {
    fn line(&mut self, relation: &Relation, row: &[Word]) -> io::Result<()> {
        if row.is_empty() {
            self.push("()");
        }
        for (place, (&word, column)) in row.iter().zip(&relation.columns).enumerate() {
            if place > 0 {
                self.push(&self.format.delimiter);
            }
            match column.ty {
                Type::Number => self.push(itoa::Buffer::new().format(to_number(word))),
                Type::Unsigned => self.push(itoa::Buffer::new().format(word)),
                Type::Float => self.float(to_float(word))?,
                Type::Symbol if column.record.is_some() && !self.format.quoted => {
                    self.push(&record::write(word, self.symbols, Quotes::WhereNeeded));
                }
                Type::Symbol => self.symbol(self.symbols.text(word)),
            }
        }
        self.bytes.push(b'\n');
        Ok(())
    }

    /// The shortest text that reads back as the same float.
    fn float(&mut self, float: f64) -> io::Result<()> {
        if float == 0.0 || (1e-5..1e17).contains(&float.abs()) {
            write!(self.bytes, "{float}")
        } else {
            write!(self.bytes, "{float:e}")
        }
    }

    fn symbol(&mut self, text: &str) {
        if self.format.quoted {
            self.push("\"");
            self.push(&text.replace('"', "\"\""));
            self.push("\"");
        } else {
            let breaks = text.bytes().any(|byte| matches!(byte, b'\n' | b'\r'));
            self.ambiguous += usize::from(breaks || text.contains(&self.format.delimiter));
            self.push(text);
        }
    }

    fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }
}
