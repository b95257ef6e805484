//! A named source of bytes that can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;

use crate::encoding::Decoder;
use crate::{Problem, limits};

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Input {
    name: Arc<str>,
    content: Content,
    size: u64,
}

#[derive(Clone, Debug)]
enum Content {
    Memory(Bytes),
    File(Arc<Mutex<File>>),
}

impl Input {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let name = path.as_ref().display().to_string();
        let failed = |error| unreadable(&name, &error);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if metadata.is_dir() {
            Err(Problem::new(&name, "this is a folder; name the files in it"))
        } else if metadata.is_file() {
            Ok(Self::from_file(&name, file, metadata.len()))
        } else {
            Self::from_reader(&name, file)
        }
    }

    /// `name` is what messages call it.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = Bytes::from(bytes.into());
        Self { name: name.into(), size: bytes.len() as u64, content: Content::Memory(bytes) }
    }

    /// Drains a pipe. A long one goes to a nameless temporary file, so that memory stays bounded.
    pub fn from_reader(name: &str, mut reader: impl Read) -> Result<Self, Problem> {
        const IN_MEMORY: u64 = 64 << 20;
        let mut drain = || {
            let mut start = Vec::new();
            if reader.by_ref().take(IN_MEMORY).read_to_end(&mut start)? < IN_MEMORY as usize {
                return Ok(Self::from_bytes(name, start));
            }
            let mut file = tempfile::tempfile()?;
            let size = io::copy(&mut start.chain(&mut reader), &mut file)?;
            Ok(Self::from_file(name, file, size))
        };
        drain().map_err(|error| unreadable(name, &error))
    }

    fn from_file(name: &str, file: File, size: u64) -> Self {
        Self { name: name.into(), content: Content::File(Arc::new(Mutex::new(file))), size }
    }

    /// What it holds, if it is compressed with gzip.
    pub(crate) fn unpacked(&self) -> Result<Self, Problem> {
        if self.bytes_at(0, 2)? != b"\x1f\x8b" {
            return Ok(self.clone());
        }
        Self::from_reader(&self.name, MultiGzDecoder::new(self.reader_at(0))).map_err(|_| {
            self.problem(
                "this gzip file is cut short or damaged, or too large for the temporary folder",
            )
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The whole file as text, with no byte-order mark. Without a mark or `encoding`, it is UTF-8.
    pub fn text(&self, encoding: Option<&str>) -> Result<String, Problem> {
        self.check_document_size()?;
        Decoder::new(self, crate::encoding::choose(self, encoding)?).read_whole()
    }

    pub(crate) fn document_bytes(&self) -> Result<Vec<u8>, Problem> {
        self.check_document_size()?;
        self.bytes_at(0, self.size as usize)
    }

    fn check_document_size(&self) -> Result<(), Problem> {
        if self.size > limits::DOCUMENT_BYTES {
            let limit = limits::DOCUMENT_BYTES >> 20;
            return Err(self.problem(format!("a file of this kind may not exceed {limit} MiB")));
        }
        Ok(())
    }

    pub(crate) fn problem(&self, message: impl std::fmt::Display) -> Problem {
        Problem::new(&self.name, message)
    }

    pub(crate) fn reader_at(&self, offset: u64) -> Cursor {
        Cursor { input: self.clone(), offset }
    }

    /// Fewer than `length` only at the end of the file.
    pub(crate) fn bytes_at(&self, offset: u64, length: usize) -> Result<Vec<u8>, Problem> {
        let length = self.size.saturating_sub(offset).min(length as u64);
        let mut bytes = vec![0; length as usize];
        let outcome = self.reader_at(offset).read_exact(&mut bytes);
        outcome.map(|()| bytes).map_err(|error| unreadable(&self.name, &error))
    }
}

fn unreadable(name: &str, error: &io::Error) -> Problem {
    match error.kind() {
        io::ErrorKind::NotFound => Problem::new(name, "there is no such file"),
        io::ErrorKind::UnexpectedEof => Problem::new(name, "the file shrank while being read"),
        _ => Problem::new(name, format!("cannot read it: {error}")),
    }
}

/// A position of its own in an [`Input`], so that one pass can start while another is under way.
pub(crate) struct Cursor {
    input: Input,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.input.content {
            Content::Memory(bytes) => {
                bytes.get(self.offset as usize..).unwrap_or_default().read(buffer)?
            }
            Content::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.offset))?;
                file.read(buffer)?
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let offset = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(change) => self.input.size.checked_add_signed(change),
            SeekFrom::Current(change) => self.offset.checked_add_signed(change),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
