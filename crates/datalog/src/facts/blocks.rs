//! Cuts a source into blocks of whole lines, so that threads can parse it without holding all of it.

use std::io::{self, Read};

pub(super) const LONGEST_LINE: usize = 64 << 20;

pub(super) struct Blocks<R> {
    source: R,
    size: usize,
    /// A line break between quotes ends no line.
    quoted: bool,
    /// The unfinished line at the end of the last block.
    carried: Vec<u8>,
    count: usize,
    ended: bool,
}

pub(super) enum Failure {
    Io(io::Error),
    LongLine,
}

impl<R: Read> Blocks<R> {
    pub fn new(source: R, size: usize, quoted: bool) -> Self {
        Self { source, size, quoted, carried: Vec::new(), count: 0, ended: false }
    }

    pub fn stop(&mut self) {
        self.ended = true;
    }

    /// Replaces `block` by the next one, and gives its number.
    pub fn next(&mut self, block: &mut Vec<u8>) -> Option<(usize, Result<(), Failure>)> {
        if self.ended {
            return None;
        }
        block.clear();
        block.append(&mut self.carried);
        self.count += 1;
        let outcome = self.fill(block);
        self.ended |= outcome.is_err();
        Some((self.count - 1, outcome))
    }

    fn fill(&mut self, block: &mut Vec<u8>) -> Result<(), Failure> {
        while block.len() <= LONGEST_LINE {
            // Doubling keeps the search for the end of a very long line linear.
            let wanted = self.size.max(block.len()).min(LONGEST_LINE + 1 - block.len());
            block.reserve(wanted);
            if (&mut self.source).take(wanted as u64).read_to_end(block).map_err(Failure::Io)?
                < wanted
            {
                self.ended = true;
                return Ok(());
            }
            if let Some(end) = self.last_line_end(block) {
                self.carried.extend(block.drain(end + 1..));
                return Ok(());
            }
        }
        Err(Failure::LongLine)
    }

    fn last_line_end(&self, block: &[u8]) -> Option<usize> {
        if !self.quoted {
            return memchr::memrchr(b'\n', block);
        }
        let mut inside = false;
        let marks = memchr::memchr2_iter(b'"', b'\n', block);
        marks.fold(None, |last, place| {
            inside ^= block[place] == b'"';
            if block[place] == b'\n' && !inside { Some(place) } else { last }
        })
    }
}
