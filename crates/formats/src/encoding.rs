//! From bytes to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Input, Problem, quoted};

const BLOCK_BYTES: usize = 1 << 18;

pub(crate) const UNDECODABLE: &str =
    "it has bytes that are not text in the file's encoding; repair them, or pass --encoding";

pub(crate) struct Choice {
    pub encoding: &'static Encoding,
    /// Given when the file does not say what it is in.
    pub warning: Option<Problem>,
}

pub(crate) fn choose(input: &Input, label: Option<&str>) -> Result<Choice, Problem> {
    let certain = |encoding| Ok(Choice { encoding, warning: None });
    let start = input.bytes_at(0, 1024)?;
    if let Some(label) = label {
        return named(label).map_or_else(|| Err(unknown_label(input, label)), certain);
    } else if start.starts_with(b"\xff\xfe\0\0") || start.starts_with(b"\0\0\xfe\xff") {
        return Err(input.problem("this is UTF-32 text; save it as UTF-8"));
    } else if let Some((encoding, _)) = Encoding::for_bom(&start) {
        return certain(encoding);
    } else if let Some(encoding) = unmarked_utf16(&start) {
        return certain(encoding);
    }
    let sample = first_beyond_ascii(input)?;
    if is_mostly_utf8(&sample) {
        return certain(UTF_8);
    }
    let encoding = legacy(&sample);
    let message =
        format!("not UTF-8, so read as {}; if names look wrong, pass --encoding", encoding.name());
    Ok(Choice { encoding, warning: Some(input.problem(message)) })
}

fn named(label: &str) -> Option<&'static Encoding> {
    // The names by which Python and Windows know them, where the web's differ.
    let label = match label.trim().to_lowercase().replace('_', "-").as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "latin-1" | "ansi" => "windows-1252",
        "mac-roman" | "macroman" => "macintosh",
        "utf-8-sig" => "utf-8",
        "utf16" => "utf-16",
        _ => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn unknown_label(input: &Input, label: &str) -> Problem {
    let examples = "utf-8, utf-16, windows-1252 or shift_jis";
    input.problem(format!("unknown encoding {}; use a name such as {examples}", quoted(label)))
}

/// Headers and punctuation are ASCII, which in UTF-16 makes every other byte zero.
fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |from| start.iter().skip(from).step_by(2).filter(|byte| **byte == 0).count();
    let is_high_half = |half, other| half > start.len() / 8 && half > 8 * other;
    let (even, odd) = (zeros(0), zeros(1));
    is_high_half(odd, even).then_some(UTF_16LE).or(is_high_half(even, odd).then_some(UTF_16BE))
}

/// A stretch from just before the first byte that tells encodings apart, however late that is.
fn first_beyond_ascii(input: &Input) -> Result<Vec<u8>, Problem> {
    for offset in (0..input.size()).step_by(BLOCK_BYTES) {
        let block = input.bytes_at(offset, BLOCK_BYTES)?;
        let ascii = Encoding::ascii_valid_up_to(&block);
        if ascii < block.len() {
            return input.bytes_at((offset + ascii as u64).saturating_sub(64), BLOCK_BYTES);
        }
    }
    Ok(Vec::new())
}

/// Damaged UTF-8 is still UTF-8: reading it as anything else would garble its sound rows.
fn is_mostly_utf8(sample: &[u8]) -> bool {
    let (mut sound, mut broken) = (0, 0);
    for chunk in sample.utf8_chunks() {
        sound += chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    let cut_short = sample.len() == BLOCK_BYTES
        && std::str::from_utf8(sample).is_err_and(|error| error.error_len().is_none());
    cut_short || sound >= broken
}

fn legacy(sample: &[u8]) -> &'static Encoding {
    // A handful of accents fits many Latin code pages alike, and this one is by far the commonest.
    const TELLING_ACCENTS: usize = 24;
    let runs = || sample.split(u8::is_ascii).map(<[u8]>::len);
    if runs().all(|run| run <= 2) && runs().sum::<usize>() < TELLING_ACCENTS {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() < BLOCK_BYTES);
    detector.guess(None, Utf8Detection::Deny)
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
    fn common_encodings_are_told_apart() {
        for (encoding, sample) in [
            (UTF_8, "name\nRenée, Århus"),
            (WINDOWS_1252, "name\nRenée, Århus"),
            (encoding_rs::WINDOWS_1251, "name\nМария живёт в Новосибирске"),
            (encoding_rs::SHIFT_JIS, "name\nさくらは東京に住んでいます"),
        ] {
            assert_eq!(text(encoding.encode(sample).0).as_deref(), Ok(sample));
        }
    }

    #[test]
    fn utf16_is_read_with_or_without_its_mark() {
        for sample in ["\u{feff}name\nRenée", "name\nRenée"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = Vec::from_iter(sample.encode_utf16().flat_map(order));
                assert_eq!(text(bytes).unwrap(), "name\nRenée");
            }
        }
    }

    #[test]
    fn one_accent_at_the_end_decides() {
        let bytes = [&b"plain\n".repeat(100_000)[..], b"caf\xe9"].concat();
        assert!(text(bytes).unwrap().ends_with("café"));
    }

    #[test]
    fn damage_to_utf8_is_placed_and_not_taken_for_another_encoding() {
        let bytes = ["é\r\nø\r\n".as_bytes(), b"\xff"].concat();
        assert!(text(bytes).unwrap_err().starts_with("f:3: it has bytes"));
    }
}
