//! From bytes to text.

use encoding_rs::{Encoding, UTF_8};

use crate::{Input, Problem, quoted};

pub(crate) const UNDECODABLE: &str = "it has bytes that are not text in the file's encoding; \
    save it as UTF-8, or pass --encoding with its own, such as windows-1252";

/// The one that `label` names, or else UTF-8. In decoding, a byte-order mark overrules either.
pub(crate) fn choose(input: &Input, label: Option<&str>) -> Result<&'static Encoding, Problem> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let examples = "utf-8, utf-16, windows-1252 or shift_jis";
        input.problem(format!("unknown encoding {}; use a name such as {examples}", quoted(label)))
    })
}

/// Reads a file's text block by block. Bytes that are not text become U+FFFD.
pub(crate) struct Decoder {
    input: Input,
    offset: u64,
    decoder: encoding_rs::Decoder,
    /// Whether any bytes so far were not text.
    pub damaged: bool,
}

impl Decoder {
    pub fn new(input: &Input, encoding: &'static Encoding) -> Self {
        Self { input: input.clone(), offset: 0, decoder: encoding.new_decoder(), damaged: false }
    }

    pub fn is_done(&self) -> bool {
        self.offset >= self.input.size()
    }

    pub fn progress(&self) -> f64 {
        self.offset as f64 / self.input.size().max(1) as f64
    }

    /// Appends the text of so many more bytes.
    pub fn read(&mut self, bytes: usize, text: &mut String) -> Result<(), Problem> {
        if self.is_done() {
            return Ok(());
        }
        let block = self.input.bytes_at(self.offset, bytes)?;
        self.offset += block.len() as u64;
        let (mut rest, last) = (block.as_slice(), self.is_done());
        loop {
            text.reserve(rest.len() + 16);
            let (outcome, used, replaced) = self.decoder.decode_to_string(rest, text, last);
            self.damaged |= replaced;
            rest = &rest[used..];
            if outcome == encoding_rs::CoderResult::InputEmpty {
                return Ok(());
            }
        }
    }

    pub fn read_whole(mut self) -> Result<String, Problem> {
        let mut text = String::new();
        self.read(self.input.size() as usize, &mut text)?;
        match text.find(char::REPLACEMENT_CHARACTER).filter(|_| self.damaged) {
            Some(at) => Err(self.input.problem(UNDECODABLE).on_line(1 + line_breaks(&text[..at]))),
            None => Ok(text),
        }
    }
}

/// LF, CRLF and a lone CR each count once.
pub(crate) fn line_breaks(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let lone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bytes: impl Into<Vec<u8>>) -> Result<String, String> {
        Input::from_bytes("f", bytes).text(None).map_err(|problem| problem.to_string())
    }

    #[test]
    fn a_mark_decides_and_then_the_flag() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let input = Input::from_bytes(
                "f",
                Vec::from_iter("\u{feff}Renée".encode_utf16().flat_map(order)),
            );
            assert_eq!([None, Some("latin1")].map(|it| input.text(it).unwrap()), ["Renée"; 2]);
        }
        assert_eq!(Input::from_bytes("f", *b"caf\xe9").text(Some("windows-1252")).unwrap(), "café");
        assert!(text(*b"caf\xe9").unwrap_err().contains("--encoding"));
    }

    #[test]
    fn damage_to_utf8_is_placed_and_not_taken_for_another_encoding() {
        let bytes = ["é\r\nø\r\n".as_bytes(), b"\xff"].concat();
        assert!(text(bytes).unwrap_err().starts_with("f:3: it has bytes"));
    }
}
