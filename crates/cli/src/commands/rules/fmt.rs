use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lifeworld::RuleSource;
use lifeworld_datalog::syntax::format;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Answer, Context, Result};
use crate::output::{count, to_stdout};

/// Format rule files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld rules fmt projects.dl
  lifeworld rules fmt --check my-rules/

Only white space changes. If a file has a syntax error, no file is written.
Exit status: with --check, 1 if a file would change.")]
pub struct Args {
    /// Rule files, or folders of them; `-` formats standard input to standard output
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing, and list the files that would change
    #[arg(long)]
    check: bool,
}

#[derive(Serialize, JsonSchema)]
struct Formatted {
    file: String,
    /// With `--check`, whether it would.
    changed: bool,
    /// The first line that differs.
    line: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let is_piped = self.paths == [Path::new("-")];
        let sources = if is_piped {
            vec![RuleSource::new("standard input", io::read_to_string(io::stdin())?)]
        } else {
            RuleSource::read_without_includes(&self.paths)?
        };
        let (mut texts, mut errors) = (Vec::new(), Vec::new());
        for source in &sources {
            match format(&source.name, &source.text) {
                Ok(text) => texts.push(text),
                Err(error) => errors.push(error.to_string()),
            }
        }
        if !errors.is_empty() {
            return Err(errors.join("\n\n").into());
        }
        if is_piped && !self.check {
            to_stdout(|out| out.write_all(texts[0].as_bytes()))?;
            return Ok(Answer::Done);
        }

        let mut files = Vec::new();
        for (RuleSource { name, text: old, .. }, new) in sources.into_iter().zip(texts) {
            let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b);
            let line = (old != new).then(|| same.filter(|pair| pair.0 == b'\n').count() + 1);
            if line.is_some() && !self.check {
                replace(Path::new(&name), &new)
                    .map_err(|cause| format!("cannot write {name}: {cause}"))?;
            }
            files.push(Formatted { file: name, changed: line.is_some(), line });
        }
        let changed = files.iter().filter(|file| file.changed).count();
        context.print(&files, |screen| {
            for Formatted { file, line, .. } in &files {
                match line {
                    Some(line) if self.check => {
                        screen.line(format_args!("{file}:{line}: is not formatted"));
                    }
                    Some(_) => screen.line(format_args!("Formatted {file}.")),
                    None => {}
                }
            }
            if changed == 0 {
                screen.line(format_args!("Nothing to change in {}.", count(files.len(), "file")));
            }
        })?;
        Ok(if self.check && changed > 0 { Answer::No } else { Answer::Done })
    }
}

/// In one move, so that a full disk cannot leave half of the file.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(target.metadata()?.permissions())?;
    Ok(draft.persist(target).map(drop)?)
}
