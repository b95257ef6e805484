use std::path::{Path, PathBuf};

use lifeworld::{
    DateNumbers, DateOrder, DecimalMark, Dialect, Ingest, Input, Kind, MapFile, World,
};

use crate::context::{Answer, Context, Result};
use crate::output::count;

/// Load CSV, JSON, JSON Lines, YAML, Parquet, Arrow or iCalendar files
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeworld ingest claims.csv more.jsonl --skip-invalid\n  lifeworld ingest export.csv --map export.yaml --dry-run"
)]
pub struct Args {
    /// Files, all added in one transaction; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Load the good rows and list the bad ones, instead of refusing everything
    #[arg(long)]
    skip_invalid: bool,
    /// Show the first rows as they would be read, and store nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    dialect: DialectArgs,
}

#[derive(clap::Args)]
pub struct DialectArgs {
    /// A map file, which says how the input's columns become claims, activities or observations
    #[arg(long, value_name = "FILE", value_parser = |path: &str| MapFile::open(path))]
    map: Option<MapFile>,
    /// The subject of the rows that have none
    #[arg(long, value_name = "NAME")]
    subject: Option<String>,
    /// When the files were exported, so that a later export revises an earlier one
    #[arg(long, value_name = "TIME")]
    observed_at: Option<String>,
    #[command(flatten)]
    spelling: SpellingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Input format (detected where possible)")]
pub struct SpellingArgs {
    /// What the rows are: claims, activities, observations, events, entities, memory, calendar or scenario
    #[arg(long)]
    kind: Option<Kind>,
    /// The text encoding, such as windows-1252 or shift_jis [default: utf-8]
    #[arg(long)]
    encoding: Option<String>,
    /// The character between the cells of a row
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// How to read 03/04/2024: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// How to read a date that is one number: unix, unix-ms, excel or yyyymmdd
    #[arg(long, value_name = "UNIT")]
    date_numbers: Option<DateNumbers>,
    /// The earliest year that a two-digit year can mean
    #[arg(long, value_name = "YEAR")]
    century_from: Option<i16>,
    /// How to read 1,234: point or comma
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
}

fn separator(text: &str) -> std::result::Result<char, std::char::ParseCharError> {
    if matches!(text, "tab" | "\\t") { Ok('\t') } else { text.parse() }
}

impl From<DialectArgs> for Dialect {
    fn from(args: DialectArgs) -> Self {
        let mut dialect = Self::from(args.spelling);
        (dialect.map, dialect.subject, dialect.observed_at) =
            (args.map, args.subject, args.observed_at);
        dialect
    }
}

impl From<SpellingArgs> for Dialect {
    fn from(args: SpellingArgs) -> Self {
        let mut dialect = Self::default();
        dialect.kind = args.kind;
        dialect.encoding = args.encoding;
        dialect.separator = args.separator;
        dialect.date_order = args.date_order;
        dialect.date_numbers = args.date_numbers;
        dialect.century_from = args.century_from;
        dialect.decimal_mark = args.decimal_mark;
        dialect
    }
}

/// Fails for a file that is not there, before a world is created for it.
pub fn input(path: &Path) -> Result<Input> {
    if path == Path::new("-") {
        return Ok(Input::reader("standard input", std::io::stdin())?);
    }
    path.metadata().map_err(|cause| format!("{}: {cause}", path.display()))?;
    Ok(Input::path(path))
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let inputs = self.files.iter().map(|path| input(path)).collect::<Result<Vec<_>>>()?;
        let request = Ingest::default().skip_invalid(self.skip_invalid).dialect(self.dialect);
        if self.dry_run {
            return preview(context, inputs, &request);
        }
        let reply = context.open_or_create()?.ingest(inputs, &request)?;
        context.warn(&reply.warnings);
        context.print(&reply, |screen| {
            for row in &reply.skipped {
                screen
                    .line(format_args!("skipped {}, line {}: {}", row.file, row.line, row.reason));
            }
            let (duplicates, skipped) =
                (count(reply.duplicates, "duplicate"), count(reply.skipped.len(), "row"));
            let corrected = [
                (reply.revised, "revised"),
                (reply.retracted, "retracted"),
                (reply.cancelled, "cancelled"),
            ];
            let corrected =
                corrected.iter().filter(|it| it.0 > 0).map(|(rows, how)| format!("{rows} {how}, "));
            let (added, corrected) = (reply.added, String::from_iter(corrected));
            screen.line(format_args!("{added} added, {corrected}{duplicates}, {skipped} skipped."));
        })
    }
}

fn preview(context: &Context, inputs: Vec<Input>, request: &Ingest) -> Result {
    let world = match context.options.world.exists() {
        true => context.open()?,
        false => context.prepare(World::in_memory()?)?,
    };
    let preview = world.preview(inputs, request)?;
    context.warn(&preview.warnings);
    context.print(&preview, |screen| {
        for row in &preview.rows {
            let field = |(name, value): (&String, &serde_json::Value)| match value.as_str() {
                Some(text)
                    if text.ends_with('Z')
                        && let Ok(time) = text.parse::<lifeworld::Time>() =>
                {
                    format!("{name} {}", screen.time(time))
                }
                _ => format!("{name} {value}"),
            };
            let fields = Vec::from_iter(row.fields.iter().map(field)).join(", ");
            screen.line(format_args!("{}:{}: {}: {fields}", row.file, row.line, row.kind));
        }
        for row in &preview.skipped {
            screen.line(format_args!("{}:{}: bad: {}", row.file, row.line, row.reason));
        }
        let (rows, bad) = (count(preview.total, "row"), count(preview.bad_rows, "bad row"));
        screen.line(format_args!("{rows} read, {bad}. Nothing was stored."));
    })?;
    Ok(if preview.bad_rows > 0 && !request.skip_invalid { Answer::Failed } else { Answer::Done })
}
