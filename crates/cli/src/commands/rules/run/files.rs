//! Where `.input` and `.output` directives lead.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use lifeworld_datalog::engine::{Database, Options};
use lifeworld_datalog::facts::{self, ReadError};
use lifeworld_datalog::program::{IoDirective, Medium, Program, Relation, RelationId};

use super::parquet;
use crate::context::{Context, Result};
use crate::output::{Format, count, to_stdout};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

fn path(
    folder: &Path,
    relation: &Relation,
    directive: &IoDirective,
    text_extension: &str,
) -> PathBuf {
    let extension = if directive.medium == Medium::Parquet { "parquet" } else { text_extension };
    let name =
        directive.filename.clone().unwrap_or_else(|| format!("{}.{extension}", relation.name));
    if folder == Path::new(".") { name.into() } else { folder.join(name) }
}

pub fn read(
    folder: &Path,
    directive: &IoDirective,
    (program, id): (&Program, RelationId),
    database: &mut Database,
    options: &Options,
) -> std::result::Result<(), ReadError> {
    if directive.medium == Medium::Console {
        return facts::read(
            io::stdin(),
            "standard input",
            directive,
            (program, id),
            database,
            options,
        );
    }
    let path = path(folder, &program.relations[id], directive, "facts");
    let zipped = path.with_added_extension("gz");
    let path = if !path.exists() && zipped.exists() { zipped } else { path };
    let name = path.display().to_string();
    let failure = |error| ReadError::Io { file: name.clone(), error };
    if directive.medium == Medium::Parquet {
        return parquet::read(&path, &name, (program, id), database, options);
    }
    // Soufflé reads compressed files under any name.
    let mut file = BufReader::new(File::open(&path).map_err(failure)?);
    if file.fill_buf().map_err(failure)?.starts_with(&GZIP_MAGIC) {
        facts::read(MultiGzDecoder::new(file), &name, directive, (program, id), database, options)
    } else {
        facts::read(file, &name, directive, (program, id), database, options)
    }
}

/// Every `.output`, with its file unless it goes to standard output.
pub struct Outputs<'p> {
    program: &'p Program,
    each: Vec<(RelationId, &'p IoDirective, Option<PathBuf>)>,
}

impl<'p> Outputs<'p> {
    /// Makes the folders and finds clashes now, rather than after a long evaluation.
    pub fn prepare(program: &'p Program, folder: &Path) -> Result<Self> {
        let mut each: Vec<(RelationId, &IoDirective, Option<PathBuf>)> = Vec::new();
        for (id, relation) in program.relations.iter().enumerate() {
            for directive in &relation.outputs {
                let shown = directive.medium == Medium::Console || folder == Path::new("-");
                let extension = if directive.compressed { "csv.gz" } else { "csv" };
                let path = (!shown).then(|| path(folder, relation, directive, extension));
                if let Some(path) = &path {
                    if let Some((other, ..)) =
                        each.iter().find(|o| o.0 != id && o.2.as_ref() == Some(path))
                    {
                        let (first, second) = (&program.relations[*other].name, &relation.name);
                        return Err(format!(
                            "`{first}` and `{second}` would both be written to {}",
                            path.display()
                        )
                        .into());
                    }
                    let folder = path.parent().unwrap_or(folder);
                    fs::create_dir_all(folder)
                        .map_err(|cause| format!("cannot make {}: {cause}", folder.display()))?;
                }
                each.push((id, directive, path));
            }
        }
        Ok(Self { program, each })
    }

    /// The relations that go to standard output.
    pub fn shown(&self) -> Vec<RelationId> {
        let shown = self.each.iter().filter(|(.., path)| path.is_none());
        let mut ids = Vec::from_iter(shown.map(|(id, ..)| *id));
        ids.dedup();
        ids
    }

    /// Rows are sorted, so the same program and facts always give the same bytes.
    pub fn write(&self, database: &Database, context: &Context) -> Result<()> {
        for (id, directive, path) in &self.each {
            // In the other formats, what is shown is part of the report.
            if path.is_none() && context.options.format != Format::Table {
                continue;
            }
            let (relation, rows) = (&self.program.relations[*id], database.sorted_rows(*id));
            let mut ambiguous = 0;
            let mut as_text = |mut sink: &mut dyn Write| {
                facts::write(&mut sink, directive, relation, &rows, database.symbols())
                    .map(|written| ambiguous = written.ambiguous)
            };
            match path {
                None => to_stdout(|out| {
                    writeln!(out, "---------------\n{}\n===============", relation.name)?;
                    as_text(out)?;
                    writeln!(out, "===============")
                })?,
                Some(path) => replace(path, |file| match directive.medium {
                    Medium::Parquet => parquet::write(file, relation, &rows, database.symbols()),
                    _ if directive.compressed => {
                        let mut zipped = GzEncoder::new(file, Compression::default());
                        as_text(&mut zipped).and_then(|()| zipped.try_finish())
                    }
                    _ => as_text(file),
                })
                .map_err(|cause| format!("cannot write {}: {cause}", path.display()))?,
            }
            context.warn((ambiguous > 0).then(|| {
                format!(
                    "`{}` has a delimiter or a line break in {}, so its output will not read back; \
                     add rfc4180=true to its `.output`",
                    relation.name,
                    count(ambiguous, "symbol"),
                )
            }));
        }
        Ok(())
    }
}

/// Writes beside `path` and then renames, so that a failure leaves the old file and no half of a new
/// one. What is no plain file, such as a pipe or a link, is written in place.
fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |path: &Path| {
        let mut file = BufWriter::new(File::create(path)?);
        write(&mut file).and_then(|()| file.flush())
    };
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return fill(path);
    }
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let outcome = fill(&partial).and_then(|()| fs::rename(&partial, path));
    outcome.inspect_err(|_| drop(fs::remove_file(&partial)))
}
