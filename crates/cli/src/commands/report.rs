use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use lifeworld_report::Report;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Answer, Context, Result};
use crate::output;

/// Write a report on the world as one self-contained HTML page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld report --out maren.html
  lifeworld report --as agent --out what-the-agent-sees.html")]
pub struct Args {
    /// The page, which only you will be able to read; - is standard output
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// Only what is about this subject, by any of its names
    #[arg(long, value_name = "NAME")]
    subject: Option<String>,
    /// The heading [default: the main subject's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Written {
    path: String,
    bytes: usize,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let page = Report { subject: self.subject, title: self.title }.draw(&context.open()?)?;
        if self.out == Path::new("-") {
            output::to_stdout(|out| out.write_all(page.as_bytes()))?;
            return Ok(Answer::Done);
        }
        let written = Written { path: self.out.display().to_string(), bytes: page.len() };
        save(&self.out, &page).map_err(|cause| format!("{}: {cause}", written.path))?;
        context.print(&written, |screen| {
            screen.line(format_args!("Wrote {}; open it in a browser.", written.path))
        })
    }
}

/// Whole or not at all. A temporary file is private, whatever the file that it replaces was.
fn save(path: &Path, page: &str) -> io::Result<()> {
    if path.exists() && !is_replaceable(path)? {
        return Err(io::Error::other("it is not an HTML page, and was left untouched"));
    }
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Asked first, since the next error would name the temporary file.
    folder.metadata()?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(page.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

/// A slip such as `--out world.db` must not cost the world.
fn is_replaceable(path: &Path) -> io::Result<bool> {
    const START: &[u8] = b"<!doctype html";
    if !path.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?.take(START.len() as u64).read_to_end(&mut start)?;
    Ok(start.is_empty() || start.eq_ignore_ascii_case(START))
}
