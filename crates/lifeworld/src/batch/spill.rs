//! Routed rows in a temporary file, so that memory holds only the worlds being worked on.

use std::collections::BTreeMap;

use lifeworld_core::Name;
use lifeworld_formats::{BadRow, Batch, Located};

use crate::Result;
use crate::scratch::{Block, Decoder, Encoder, Scratch, damaged};

/// Rows wait in memory until there are this many bytes, so that each world's lie in few blocks.
const BUFFERED: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Spill {
    scratch: Scratch,
    buffered: usize,
    worlds: BTreeMap<Name, Blocks>,
}

#[derive(Default)]
struct Blocks {
    /// The end of a chain in the file, since a list for each world would grow with the input.
    last: Option<Block>,
    written_bytes: usize,
    waiting: Vec<u8>,
}

impl Spill {
    /// `file` numbers the input that the rows came from.
    pub fn add(&mut self, world: &Name, file: usize, rows: &Batch) -> Result<()> {
        let waiting = &mut self.worlds.entry(world.clone()).or_default().waiting;
        let before = waiting.len();
        encode(Encoder(waiting), file, rows);
        self.buffered += waiting.len() - before;
        if self.buffered >= BUFFERED { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        for blocks in self.worlds.values_mut().filter(|blocks| !blocks.waiting.is_empty()) {
            let waiting = std::mem::take(&mut blocks.waiting);
            blocks.last = Some(self.scratch.write_after(blocks.last, &waiting)?);
            blocks.written_bytes += waiting.len();
        }
        self.buffered = 0;
        Ok(())
    }

    pub fn worlds(&self) -> impl Iterator<Item = &Name> {
        self.worlds.keys()
    }

    pub fn bytes(&self, world: &str) -> u64 {
        self.worlds.get(world).map_or(0, |it| it.waiting.len() + it.written_bytes) as u64
    }

    /// Visits a world's rows as they were added, each batch with the number of its input.
    pub fn replay(
        &self,
        world: &str,
        mut visit: impl FnMut(usize, Batch) -> Result<()>,
    ) -> Result<()> {
        let Some(Blocks { last, waiting, .. }) = self.worlds.get(world) else { return Ok(()) };
        let mut replay = |bytes: &[u8]| {
            let mut decoder = Decoder::new(bytes);
            while !decoder.is_done() {
                let (file, rows) = decode(&mut decoder).ok_or_else(damaged)?;
                visit(file, rows)?;
            }
            Result::<()>::Ok(())
        };
        self.scratch
            .chain(*last)?
            .into_iter()
            .try_for_each(|block| replay(&self.scratch.read(block)?))?;
        replay(waiting)
    }
}

pub(super) fn encode(mut encoder: Encoder, file: usize, rows: &Batch) {
    for count in [file, rows.claims.len(), rows.entries.len(), rows.bad_rows.len()] {
        encoder.number(count as i64);
    }
    for row in &rows.claims {
        encoder.number(row.line as i64);
        encoder.number(row.turn.into());
        encoder.claim(&row.value);
    }
    for row in &rows.entries {
        encoder.number(row.line as i64);
        encoder.number(row.turn.into());
        encoder.entry(&row.value);
    }
    for BadRow { line, column, value, cause, .. } in &rows.bad_rows {
        encoder.json(&(line, column, value, cause));
    }
}

pub(super) fn decode(decoder: &mut Decoder) -> Option<(usize, Batch)> {
    let [file, claims, entries, bad_rows] = [(); 4].map(|()| decoder.number());
    let mut rows = Batch::default();
    for _ in 0..claims? {
        let (line, turn) = (decoder.number()? as u64, decoder.number()? as u32);
        rows.claims.push(Located { line, turn, world: None, value: decoder.claim()? });
    }
    for _ in 0..entries? {
        let (line, turn) = (decoder.number()? as u64, decoder.number()? as u32);
        rows.entries.push(Located { line, turn, world: None, value: decoder.entry()? });
    }
    for _ in 0..bad_rows? {
        let (line, column, value, cause) = decoder.json()?;
        rows.bad_rows.push(BadRow { line, world: None, column, value, cause });
    }
    Some((file? as usize, rows))
}

#[cfg(test)]
mod tests {
    use lifeworld_core::{Time, Zone};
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

        let mut spill = Spill::default();
        for (file, world) in ["v", "w", "w"].into_iter().enumerate() {
            spill.flush().unwrap();
            spill.add(&Name::trusted(world), file, &rows).unwrap();
        }
        let replayed = lifeworld_kernel::view::collect(|keep| {
            spill.replay("w", |file, rows| keep((file, rows)))
        });
        assert_eq!(replayed.unwrap(), [(1, rows.clone()), (2, rows)]);
    }
}
