//! Printing replies: tables for people, JSON and CSV for programs.

mod screen;
mod spreadsheet;

use std::io::{self, BufWriter, Write};

use lifeworld_core::Zone;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::screen::{Screen, count, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

pub fn print<T: Serialize + JsonSchema>(
    format: Format,
    zone: &Zone,
    reply: &T,
    for_people: impl FnOnce(&mut Screen),
) -> io::Result<()> {
    to_stdout(|out| match format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, reply)?;
            writeln!(out)
        }
        Format::Csv => spreadsheet::write(out, reply),
        Format::Table => {
            let mut screen = Screen::new(zone.clone());
            for_people(&mut screen);
            out.write_all(screen.text().as_bytes())
        }
    })
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(io::Error::new(error.kind(), format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// An error or a warning, on standard error.
pub fn notice(label: &str, message: &str) {
    let message = message.strip_prefix(label).map_or_else(|| format!(": {message}"), str::to_owned);
    let lines: Vec<_> = message.lines().map(printable).collect();
    // If standard error is closed too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{label}{}", lines.join("\n"));
}
