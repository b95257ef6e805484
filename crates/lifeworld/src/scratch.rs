//! Rows set aside in a temporary file. Nothing outlives the process, so the layout may change.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use lifeworld_core::{Claim, Entry, Envelope, Identity, Name, Time};
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Result};

/// The file is made at the first write, unlinked from the start and readable by nobody else.
#[derive(Default)]
pub(crate) struct Scratch(Mutex<Option<File>>);

#[derive(Clone, Copy)]
pub(crate) struct Block {
    offset: u64,
    length: usize,
}

/// A block of a chain is followed by the offset and the length of the one before it.
const LINK_BYTES: usize = 16;

impl Scratch {
    pub fn write(&self, bytes: &[u8]) -> Result<Block> {
        self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| Block { offset, length: bytes.len() })
        })
    }

    /// Adds a block to the chain that ends with `last`, and returns it.
    pub fn write_after(&self, last: Option<Block>, bytes: &[u8]) -> Result<Block> {
        let link = last.map_or([0; 2], |it| [it.offset, it.length as u64]).map(u64::to_le_bytes);
        let block = self.write(&[bytes, link.as_flattened()].concat())?;
        Ok(Block { length: bytes.len(), ..block })
    }

    /// The blocks of the chain that ends with `last`, in order. None of them may be empty.
    pub fn chain(&self, mut last: Option<Block>) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        while let Some(block) = last {
            blocks.push(block);
            let link = self
                .read(Block { offset: block.offset + block.length as u64, length: LINK_BYTES })?;
            let mut link = Decoder::new(&link);
            let (offset, length) = link.number().zip(link.number()).ok_or_else(damaged)?;
            last = (length > 0).then_some(Block { offset: offset as u64, length: length as usize });
        }
        blocks.reverse();
        Ok(blocks)
    }

    pub fn read(&self, block: Block) -> Result<Vec<u8>> {
        let mut bytes = vec![0; block.length];
        self.with_file(|file| {
            file.seek(SeekFrom::Start(block.offset))?;
            file.read_exact(&mut bytes)
        })?;
        Ok(bytes)
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(file) => work(file),
            none => tempfile::tempfile().and_then(|file| work(none.insert(file))),
        }
        .map_err(failed)
    }
}

fn failed(cause: io::Error) -> Error {
    let message = format!("the temporary file of rows: {cause}; TMPDIR says where it goes");
    Error::new(ErrorKind::Storage, message)
}

/// For a block that does not decode.
pub(crate) fn damaged() -> Error {
    failed(io::ErrorKind::InvalidData.into())
}

pub(crate) struct Encoder<'a>(pub &'a mut Vec<u8>);

impl Encoder<'_> {
    pub fn claim(&mut self, claim: &Claim) {
        self.number(
            i64::from(claim.negated)
                + 2 * i64::from(claim.confirmed)
                + 4 * i64::from(claim.start_assumed)
                + 8 * lifeworld_core::Precision::pack(claim.precision),
        );
        self.number(claim.confidence.to_bits() as i64);
        for time in [claim.valid_from, claim.valid_to, claim.observed_at] {
            self.number(time.micros());
        }
        for name in [&claim.subject, &claim.predicate, &claim.object, &claim.source] {
            self.text(name);
        }
        self.text(claim.event.as_deref().unwrap_or_default());
        self.number(claim.flags.len() as i64);
        claim.flags.iter().for_each(|flag| self.text(flag));
    }

    pub fn entry(&mut self, Entry { kind, identity, envelope, body }: &Entry) {
        let Envelope { key, at, source, event, entities, sensitive, life_area, basis } = envelope;
        let at = at.map(Time::micros);
        self.json(&(kind, key, at, source, event, entities, sensitive, life_area, basis));
        self.text(identity.name());
        self.text(body);
    }

    pub fn number(&mut self, number: i64) {
        self.0.extend(number.to_le_bytes());
    }

    pub fn json(&mut self, value: &impl serde::Serialize) {
        // Tuples of text and numbers always serialise.
        self.text(&serde_json::to_string(value).unwrap_or_default());
    }

    fn text(&mut self, text: &str) {
        self.0.extend((text.len() as u32).to_le_bytes());
        self.0.extend(text.as_bytes());
    }
}

pub(crate) struct Decoder<'a> {
    bytes: &'a [u8],
    /// The last claim's subject, predicate and source, which the next mostly repeats.
    recent: [Option<Name>; 3],
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, recent: Default::default() }
    }

    pub fn is_done(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn claim(&mut self) -> Option<Claim> {
        let flags = self.number()?;
        Some(Claim {
            negated: flags & 1 != 0,
            confirmed: flags & 2 != 0,
            start_assumed: flags & 4 != 0,
            precision: lifeworld_core::Precision::unpack(flags >> 3),
            lent: None,
            confidence: f64::from_bits(self.number()? as u64),
            valid_from: Time::from_micros(self.number()?),
            valid_to: Time::from_micros(self.number()?),
            observed_at: Time::from_micros(self.number()?),
            subject: self.shared_name(0)?,
            predicate: self.shared_name(1)?,
            object: self.name()?,
            source: self.shared_name(2)?,
            event: Some(self.text()?).filter(|text| !text.is_empty()).map(Name::trusted),
            flags: (0..self.number()?).map(|_| self.name()).collect::<Option<_>>()?,
        })
    }

    pub fn entry(&mut self) -> Option<Entry> {
        let (kind, key, at, source, event, entities, sensitive, life_area, basis) = self.json()?;
        let at = Option::map(at, Time::from_micros);
        let envelope = Envelope { key, at, source, event, entities, sensitive, life_area, basis };
        let identity = Identity::named(self.text()?)?;
        Some(Entry { kind, identity, envelope, body: self.text()?.to_owned() })
    }

    pub fn number(&mut self) -> Option<i64> {
        Some(i64::from_le_bytes(self.bytes.split_off(..8)?.try_into().ok()?))
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(self.text()?).ok()
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = u32::from_le_bytes(self.bytes.split_off(..4)?.try_into().ok()?);
        str::from_utf8(self.bytes.split_off(..length as usize)?).ok()
    }

    fn name(&mut self) -> Option<Name> {
        self.text().map(Name::trusted)
    }

    fn shared_name(&mut self, place: usize) -> Option<Name> {
        let text = self.text()?;
        let name = self.recent[place].take().filter(|name| *name == text);
        Some(self.recent[place].insert(name.unwrap_or_else(|| Name::trusted(text))).clone())
    }
}
