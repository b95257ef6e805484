//! Cuts a text file into pieces that end between rows.

use encoding_rs::Encoding;

use super::{Content, Piece};
use crate::encoding::{Decoder, UNDECODABLE, line_breaks};
use crate::rows::Fault;
use crate::{Input, Problem, limits};

/// Tests use small pieces, so that their files have many seams.
const PIECE_BYTES: usize = if cfg!(test) { 500 } else { 1 << 19 };

pub struct TextPiece {
    pub text: String,
    /// Whether U+FFFD may stand for bytes that were not text.
    pub damaged: bool,
}

impl TextPiece {
    /// Refuses a row of this piece that was not decoded whole.
    pub fn check(&self, row: &str) -> Result<(), Fault> {
        match self.damaged && row.contains(char::REPLACEMENT_CHARACTER) {
            true => Err(Fault::of_row(UNDECODABLE)),
            false => Ok(()),
        }
    }
}

/// A fault that ends the reading of a file: its offset in the text, and its cause.
pub type Breakdown = (usize, String);

pub trait Cut {
    /// The length of the whole rows at the start of `text`, which more text follows.
    fn whole_rows(&mut self, text: &str) -> Result<usize, Breakdown>;

    /// Checks the text that ends the file.
    fn finish(&mut self, _text: &str) -> Result<(), Breakdown> {
        Ok(())
    }
}

impl<F: FnMut(&str) -> Result<usize, Breakdown>> Cut for F {
    fn whole_rows(&mut self, text: &str) -> Result<usize, Breakdown> {
        self(text)
    }
}

/// A CR at the very end may be half of a CRLF, so it ends no line yet.
pub fn last_line_end(text: &str) -> usize {
    let text = text.strip_suffix('\r').unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |at| at + 1)
}

pub struct TextPieces<'a, C> {
    input: &'a Input,
    decoder: Decoder,
    cut: C,
    /// Decoded and not yet handed out, starting on `line`.
    pending: String,
    line: u64,
    finished: bool,
}

impl<'a, C: Cut> TextPieces<'a, C> {
    pub fn new(input: &'a Input, encoding: &'static Encoding, cut: C) -> Self {
        let decoder = Decoder::new(input, encoding);
        Self { input, decoder, cut, pending: String::new(), line: 1, finished: false }
    }

    /// Starts after so many bytes of text.
    pub fn skipping(mut self, bytes: usize) -> Result<Self, Problem> {
        while self.pending.len() < bytes && !self.decoder.is_done() {
            self.decoder.read(PIECE_BYTES, &mut self.pending)?;
        }
        let skipped = self.pending.drain(..self.pending.floor_char_boundary(bytes));
        self.line += line_breaks(skipped.as_str());
        drop(skipped);
        Ok(self)
    }

    fn next_piece(&mut self) -> Result<Piece, Problem> {
        let length = loop {
            // Doubling keeps the repeated search for the end of one long row linear.
            let room = (limits::RECORD_BYTES + 1).saturating_sub(self.pending.len());
            let wanted = self.pending.len().min(room).max(PIECE_BYTES);
            self.decoder.read(wanted, &mut self.pending)?;
            self.finished = self.decoder.is_done();
            let outcome = match self.finished {
                true => self.cut.finish(&self.pending).map(|()| self.pending.len()),
                false => self.cut.whole_rows(&self.pending),
            };
            match outcome {
                Ok(0) if self.pending.len() > limits::RECORD_BYTES => return Err(self.too_long()),
                Ok(0) if !self.finished => {}
                Ok(length) => break length,
                Err((offset, cause)) => {
                    let line = self.line + line_breaks(&self.pending[..offset]);
                    return Err(self.input.problem(cause).on_line(line));
                }
            }
        };
        let rest = self.pending.split_off(length);
        let (text, first_line) = (std::mem::replace(&mut self.pending, rest), self.line);
        self.line += line_breaks(&text);
        let content = Content::Text(TextPiece { text, damaged: self.decoder.damaged });
        Ok(Piece { first_line, progress: self.decoder.progress(), content })
    }

    fn too_long(&self) -> Problem {
        let limit = limits::RECORD_BYTES >> 20;
        let cause = format!("one row may not exceed {limit} MiB; is a quote or bracket left open?");
        self.input.problem(cause).on_line(self.line)
    }
}

impl<C: Cut> Iterator for TextPieces<'_, C> {
    type Item = Result<Piece, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.finished).then(|| self.next_piece().inspect_err(|_| self.finished = true))
    }
}
