//! Input dealt into shares by world, so that several machines can each derive one share.
//!
//! A share holds rows that were read already. It is meant only for the same build of lifeworld.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::num::NonZeroU32;
use std::path::Path;

use lifeworld_core::{Digest, Name, Order as _, Zone};

use super::route::{NO_WORLD, Routed};
use super::{Batch, BatchReport, spill};
use crate::scratch::{Decoder, Encoder};
use crate::{Error, Input, Result};

const EXTENSION: &str = "lifeworld-share";
const HEADER: &str = concat!("lifeworld share ", env!("CARGO_PKG_VERSION"), "\n");

/// The world, the file that its rows came from, why that could not be read, and the world's own zone.
type Label = (String, String, Option<String>, Option<String>);

impl Batch {
    /// Reads `inputs` as [`derive`](Self::derive) does, and writes each world's rows to one of
    /// `count` files, `<out>/<number>.lifeworld-share`. A world always gets the same number, and rows
    /// that name no world get `count` itself. `derive` takes such files as input.
    pub fn split(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        out: impl AsRef<Path>,
        count: NonZeroU32,
    ) -> Result<BatchReport> {
        let (out, mut report) = (out.as_ref(), BatchReport::default());
        let model = self.model(&mut report)?;
        let routed =
            Routed::read(self, inputs.into_iter().collect(), &model, None, &mut report.warnings)?;
        let count = i64::from(count.get());
        let number = |world: &Name| match world.as_str() {
            NO_WORLD => count,
            world => Digest::default().text(world).finish() % count,
        };
        let mut worlds = Vec::from_iter(routed.spill.worlds().map(|it| (number(it), it)));
        worlds.order();
        lifeworld_storage::private::folder(out)?;
        for share in worlds.chunk_by(|a, b| a.0 == b.0) {
            let path = out.join(format!("{}.{EXTENSION}", share[0].0));
            routed.write_share(&path, share.iter().map(|it| it.1))?;
        }
        Ok(report)
    }
}

pub(super) fn is_share(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == EXTENSION)
}

impl Routed<'_> {
    fn write_share<'n>(&self, path: &Path, worlds: impl Iterator<Item = &'n Name>) -> Result<()> {
        let failed = |cause| Error::input(format!("{}: {cause}", path.display()));
        let mut out = BufWriter::new(File::create_new(path).map_err(failed)?);
        out.write_all(HEADER.as_bytes()).map_err(failed)?;
        for world in worlds {
            let unreadable = self.unreadable.get(world).map(ToString::to_string);
            let zone = self.zones.get(world).map(Zone::name);
            self.spill.replay(world, |file, rows| {
                let mut record = Vec::new();
                let file = self.files.get(file).map_or("", String::as_str);
                Encoder(&mut record).json(&(world, file, &unreadable, zone));
                spill::encode(Encoder(&mut record), 0, &rows);
                out.write_all(&(record.len() as u64).to_le_bytes()).map_err(failed)?;
                out.write_all(&record).map_err(failed)
            })?;
        }
        out.flush().map_err(failed)
    }

    pub(super) fn add_share(&mut self, path: &Path) -> Result<()> {
        let failed = |cause| Error::input(format!("{}: {cause}", path.display()));
        let damaged = || {
            let cause = "it is damaged, or was split by another version of lifeworld";
            Error::input(format!("{}: {cause}", path.display()))
        };
        let (mut input, mut header) =
            (BufReader::new(File::open(path).map_err(failed)?), [0; HEADER.len()]);
        if input.read_exact(&mut header).is_err() || header != HEADER.as_bytes() {
            return Err(damaged());
        }
        while !input.fill_buf().map_err(failed)?.is_empty() {
            let (mut length, mut record) = ([0; 8], Vec::new());
            input.read_exact(&mut length).map_err(|_| damaged())?;
            (&mut input)
                .take(u64::from_le_bytes(length))
                .read_to_end(&mut record)
                .map_err(failed)?;
            let mut decoder = Decoder::new(&record);
            let (world, file, unreadable, zone): Label = decoder.json().ok_or_else(damaged)?;
            let (_, rows) = spill::decode(&mut decoder).ok_or_else(damaged)?;
            if self.files.last() != Some(&file) {
                self.files.push(file);
            }
            let world = Name::trusted(world);
            self.spill.add(&world, self.files.len() - 1, &rows)?;
            if let Some(zone) = zone {
                self.zones.insert(world.clone(), Zone::named(&zone).map_err(|_| damaged())?);
            }
            self.unreadable.extend(unreadable.map(|cause| (world, Error::input(cause))));
        }
        Ok(())
    }
}
