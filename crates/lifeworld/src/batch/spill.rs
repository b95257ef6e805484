//! Routed rows in a temporary file, so that memory holds only the worlds being worked on.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use lifeworld_core::{Claim, Entry, Envelope, Identity, Name, Time};
use lifeworld_formats::{BadRow, Batch, Located};
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Result};

/// Rows wait in memory until there are this many bytes, so that each world's lie in few blocks.
const BUFFERED: usize = 64 << 20;

pub(super) struct Spill {
    /// Unlinked from the start, and readable by nobody else.
    file: Mutex<File>,
    length: u64,
    buffered: usize,
    worlds: BTreeMap<Name, Blocks>,
}

#[derive(Default)]
struct Blocks {
    /// Offsets and lengths.
    written: Vec<(u64, usize)>,
    waiting: Vec<u8>,
}

impl Spill {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: Mutex::new(tempfile::tempfile().map_err(failed)?),
            length: 0,
            buffered: 0,
            worlds: BTreeMap::new(),
        })
    }

    /// `file` numbers the input that the rows came from.
    pub fn add(&mut self, world: &Name, file: usize, rows: &Batch) -> Result<()> {
        let waiting = &mut self.worlds.entry(world.clone()).or_default().waiting;
        let before = waiting.len();
        Encoder(waiting).batch(file, rows);
        self.buffered += waiting.len() - before;
        if self.buffered >= BUFFERED { self.flush().map_err(failed) } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut file =
            io::BufWriter::new(self.file.get_mut().unwrap_or_else(PoisonError::into_inner));
        for blocks in self.worlds.values_mut().filter(|blocks| !blocks.waiting.is_empty()) {
            let bytes = std::mem::take(&mut blocks.waiting);
            file.write_all(&bytes)?;
            blocks.written.push((self.length, bytes.len()));
            self.length += bytes.len() as u64;
        }
        self.buffered = 0;
        file.flush()
    }

    pub fn worlds(&self) -> impl Iterator<Item = &Name> {
        self.worlds.keys()
    }

    pub fn bytes(&self, world: &str) -> u64 {
        let size = |blocks: &Blocks| {
            blocks.waiting.len() + blocks.written.iter().map(|block| block.1).sum::<usize>()
        };
        self.worlds.get(world).map_or(0, size) as u64
    }

    /// Visits a world's rows as they were added, each batch with the number of its input.
    pub fn replay(
        &self,
        world: &str,
        mut visit: impl FnMut(usize, Batch) -> Result<()>,
    ) -> Result<()> {
        let Some(Blocks { written, waiting }) = self.worlds.get(world) else { return Ok(()) };
        let mut decode = |bytes: &[u8]| {
            let mut decoder = Decoder(bytes);
            while !decoder.0.is_empty() {
                let (file, rows) =
                    decoder.batch().ok_or_else(|| failed(io::ErrorKind::InvalidData.into()))?;
                visit(file, rows)?;
            }
            Result::<()>::Ok(())
        };
        for &(offset, length) in written {
            let mut bytes = vec![0; length];
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(offset))
                .and_then(|_| file.read_exact(&mut bytes))
                .map_err(failed)?;
            drop(file);
            decode(&bytes)?;
        }
        decode(waiting)
    }
}

fn failed(cause: io::Error) -> Error {
    Error::new(
        ErrorKind::Storage,
        format!("the temporary file of routed rows: {cause}; TMPDIR says where it goes"),
    )
}

struct Encoder<'a>(&'a mut Vec<u8>);

impl Encoder<'_> {
    fn batch(&mut self, file: usize, rows: &Batch) {
        for count in [file, rows.claims.len(), rows.entries.len(), rows.bad_rows.len()] {
            self.number(count as i64);
        }
        for Located { line, value: claim, .. } in &rows.claims {
            let flags = i64::from(claim.negated) + 2 * i64::from(claim.confirmed);
            let times = [claim.valid_from, claim.valid_to, claim.observed_at].map(Time::micros);
            [*line as i64, flags, claim.confidence.to_bits() as i64]
                .into_iter()
                .chain(times)
                .for_each(|it| self.number(it));
            [&claim.subject, &claim.predicate, &claim.object, &claim.source]
                .into_iter()
                .for_each(|it| self.text(it));
            self.text(claim.event.as_deref().unwrap_or_default());
            self.number(claim.flags.len() as i64);
            claim.flags.iter().for_each(|flag| self.text(flag));
        }
        for Located { line, value: entry, .. } in &rows.entries {
            let Envelope { key, at, source, event, entities, sensitive, life_area, basis } =
                &entry.envelope;
            let at = at.map(Time::micros);
            let identity = entry.identity as u8;
            self.json(&(
                line,
                &entry.kind,
                identity,
                key,
                at,
                source,
                event,
                entities,
                sensitive,
                life_area,
                basis,
            ));
            self.text(&entry.body);
        }
        for BadRow { line, column, value, cause, .. } in &rows.bad_rows {
            self.json(&(line, column, value, cause));
        }
    }

    fn number(&mut self, number: i64) {
        self.0.extend(number.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.0.extend((text.len() as u32).to_le_bytes());
        self.0.extend(text.as_bytes());
    }

    fn json(&mut self, value: &impl serde::Serialize) {
        // Tuples of text and numbers always serialise.
        self.text(&serde_json::to_string(value).unwrap_or_default());
    }
}

struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    fn batch(&mut self) -> Option<(usize, Batch)> {
        let [file, claims, entries, bad_rows] =
            [self.number()?, self.number()?, self.number()?, self.number()?];
        let rows = Batch {
            claims: (0..claims).map(|_| self.claim()).collect::<Option<_>>()?,
            entries: (0..entries).map(|_| self.entry()).collect::<Option<_>>()?,
            bad_rows: (0..bad_rows).map(|_| self.bad_row()).collect::<Option<_>>()?,
            ..Batch::default()
        };
        Some((file as usize, rows))
    }

    fn claim(&mut self) -> Option<Located<Claim>> {
        let (line, flags) = (self.number()? as u64, self.number()?);
        let value = Claim {
            negated: flags & 1 != 0,
            confirmed: flags & 2 != 0,
            confidence: f64::from_bits(self.number()? as u64),
            valid_from: Time::from_micros(self.number()?),
            valid_to: Time::from_micros(self.number()?),
            observed_at: Time::from_micros(self.number()?),
            subject: self.name()?,
            predicate: self.name()?,
            object: self.name()?,
            source: self.name()?,
            event: Some(self.text()?).filter(|text| !text.is_empty()).map(Name::trusted),
            flags: (0..self.number()?).map(|_| self.name()).collect::<Option<_>>()?,
        };
        Some(Located { line, world: None, value })
    }

    fn entry(&mut self) -> Option<Located<Entry>> {
        let (line, kind, identity, key, at, source, event, entities, sensitive, life_area, basis) =
            self.json()?;
        let at = Option::map(at, Time::from_micros);
        let identity = [Identity::Content, Identity::Key, Identity::Latest]
            .into_iter()
            .find(|&it| (it as u8).cmp(&identity).is_eq())?;
        let envelope = Envelope { key, at, source, event, entities, sensitive, life_area, basis };
        Some(Located {
            line,
            world: None,
            value: Entry { kind, identity, envelope, body: self.text()?.to_owned() },
        })
    }

    fn bad_row(&mut self) -> Option<BadRow> {
        let (line, column, value, cause) = self.json()?;
        Some(BadRow { line, world: None, column, value, cause })
    }

    fn number(&mut self) -> Option<i64> {
        Some(i64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?);
        str::from_utf8(self.0.split_off(..length as usize)?).ok()
    }

    fn name(&mut self) -> Option<Name> {
        self.text().map(Name::trusted)
    }

    fn json<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(self.text()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;
    use lifeworld_formats::{Input, Options};

    use super::*;

    #[test]
    fn rows_of_every_kind_come_back_from_memory_and_from_disk() {
        let text = r#"{"subject":"a","predicate":"b","object":"é","negated":true,"event":"e","flags":["x"],"valid_to":"1999"}
{"person":"a","activity":"walk","start":"2020-01-01T10:00:00Z","place":"park"}
{"subject":"a","predicate":"b","object":"c","confidence":7}"#;
        let read = lifeworld_formats::read(
            &Input::from_bytes("f", text),
            &Options::new(Zone::UTC, Time::from_micros(0)),
        );
        let rows = Batch { progress: 0.0, warnings: Vec::new(), ..read.unwrap() };
        assert_eq!([rows.claims.len(), rows.entries.len(), rows.bad_rows.len()], [1; 3]);

        let mut spill = Spill::new().unwrap();
        for (file, world) in ["v", "w", "w"].into_iter().enumerate() {
            spill.flush().unwrap();
            spill.add(&Name::trusted(world), file, &rows).unwrap();
        }
        let replayed =
            crate::view::collect(|keep| spill.replay("w", |file, rows| keep((file, rows))));
        assert_eq!(replayed.unwrap(), [(1, rows.clone()), (2, rows)]);
    }
}
