//! File formats: telling them apart, cutting a file into pieces, and a piece into rows.

mod arrow_cells;
pub mod calendar_file;
pub mod columnar;
pub mod json;
mod json_values;
mod records;
mod sections;
pub mod table;
mod text_pieces;
mod yaml_rows;

use arrow_array::RecordBatch;
use encoding_rs::Encoding;

use self::columnar::Container;
use self::table::Header;
use self::text_pieces::{TextPiece, TextPieces};
use crate::encoding::{self, Decoder};
use crate::rows::{Context, Reader, Shape};
use crate::{Input, Problem, yaml};

pub enum Layout {
    Table(&'static Encoding, Header),
    Sections(Vec<sections::Section>),
    JsonLines(&'static Encoding),
    /// A list of objects, or objects that span lines.
    Json(&'static Encoding),
    Yaml(yaml::Node),
    Columnar(Container, Shape),
    Empty,
}

/// Whole rows that can be read apart from the rest of the file.
pub struct Piece {
    /// Or the number of the first row.
    first_line: u64,
    pub progress: f64,
    content: Content,
}

enum Content {
    Text(TextPiece),
    Arrow(RecordBatch),
    /// All of a document that the layout holds.
    Whole,
}

pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece, Problem>> + Send + 'a>;

/// Enough text to find a header in.
const SAMPLE_BYTES: usize = 1 << 20;

impl Layout {
    /// Content decides. The file's name counts only where the content is in no format.
    pub fn of(
        input: &Input,
        context: &Context,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        let start = input.bytes_at(0, 8)?;
        if let Some(container) = Container::of(&start) {
            let shape = context.shape(&container.columns(input)?);
            warnings.extend(shape.warnings.iter().map(|warning| input.problem(warning)));
            return match shape.misfit() {
                Some(cause) => Err(input.problem(format!("{cause}{}", shape.advice(context)))),
                None => Ok(Self::Columnar(container, shape)),
            };
        } else if let Some(advice) = unsupported(&start) {
            return Err(input.problem(advice));
        }
        let encoding = encoding::choose(input, context.options.dialect.encoding.as_deref())?;
        let mut sample = String::new();
        let mut decoder = Decoder::new(input, encoding);
        decoder.read(SAMPLE_BYTES, &mut sample)?;
        let json = || match json::is_one_a_line(&sample) {
            true => Self::JsonLines(encoding),
            false => Self::Json(encoding),
        };
        if sample.trim().is_empty() && decoder.is_done() {
            return Ok(Self::Empty);
        } else if json::starts(&sample) {
            return Ok(json());
        }
        let misfit = match Header::find(&sample, context) {
            Ok(header) if header.shape.mapping.as_ref().is_some_and(|it| it.has_sections) => {
                let text = input.text(Some(encoding.name()))?;
                return Ok(Self::Sections(sections::split(
                    &text,
                    header.separator,
                    context,
                    warnings,
                )));
            }
            Ok(header) => {
                warnings.extend(header.warnings(input.name()));
                return Ok(Self::Table(encoding, header));
            }
            Err(misfit) => misfit,
        };
        let extension = input
            .name()
            .trim_end_matches(".gz")
            .rsplit_once('.')
            .map(|(_, it)| it.to_ascii_lowercase());
        match extension.as_deref() {
            _ if sample.contains('\0') => {
                Err(input
                    .problem("this is not text, Parquet or Arrow; if it is text, pass --encoding"))
            }
            Some("json" | "jsonl" | "ndjson") => Ok(json()),
            Some("csv" | "tsv") => Err(misfit),
            other if matches!(other, Some("yaml" | "yml")) || yaml_rows::starts(&sample) => {
                yaml::parse(input.name(), &input.text(Some(encoding.name()))?).map(Self::Yaml)
            }
            _ => Err(misfit),
        }
    }

    /// Where one header serves all rows.
    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Table(_, Header { shape, .. }) | Self::Columnar(_, shape) => Some(shape),
            _ => None,
        }
    }

    pub fn has_semicolons(&self) -> bool {
        matches!(self, Self::Table(_, header) if header.separator == b';')
    }

    /// Each call starts again from the top.
    pub fn pieces<'a>(&'a self, input: &'a Input) -> Result<Pieces<'a>, Problem> {
        Ok(match self {
            Self::Table(encoding, header) => {
                let cut = |text: &str| Ok(records::last_boundary(text, header.separator));
                Box::new(TextPieces::new(input, encoding, cut).skipping(header.end)?)
            }
            Self::JsonLines(encoding) => {
                let cut = |text: &str| Ok(text_pieces::last_line_end(text));
                Box::new(TextPieces::new(input, encoding, cut))
            }
            Self::Json(encoding) => {
                Box::new(TextPieces::new(input, encoding, json_values::Cutter::default()))
            }
            Self::Columnar(container, _) => container.pieces(input)?,
            Self::Yaml(_) | Self::Sections(_) | Self::Empty => {
                let whole = Piece { first_line: 1, progress: 1.0, content: Content::Whole };
                Box::new(std::iter::once(Ok(whole)))
            }
        })
    }

    pub fn read(&self, piece: &Piece, reader: &mut Reader) {
        let line = piece.first_line;
        match (self, &piece.content) {
            (Self::Table(_, header), Content::Text(text)) => header.read(text, line, reader),
            (Self::JsonLines(_), Content::Text(text)) => json::read_lines(text, line, reader),
            (Self::Json(_), Content::Text(text)) => json::read_values(text, line, reader),
            (Self::Columnar(_, shape), Content::Arrow(rows)) => {
                columnar::read(rows, shape, line, reader);
            }
            (Self::Sections(all), _) => sections::read(all, reader),
            (Self::Yaml(root), _) => yaml_rows::read(root, reader),
            _ => {}
        }
    }
}

fn unsupported(start: &[u8]) -> Option<&'static str> {
    let signatures: [(&[u8], _); 4] = [
        (b"PK\x03\x04", "this is a workbook or a zip archive; save the sheet as CSV, or unpack it"),
        (b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"),
        (
            b"\x28\xb5\x2f\xfd",
            "this is compressed with zstd; unpack it, or pipe it in through `zstd -dc`",
        ),
        (b"SQLite f", "this is an SQLite database; export its rows as CSV"),
    ];
    signatures.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, advice)| advice)
}

impl Piece {
    /// Zero for a file that is not text.
    pub fn lines(&self) -> usize {
        match &self.content {
            Content::Text(piece) => memchr::memchr_iter(b'\n', piece.text.as_bytes()).count(),
            _ => 0,
        }
    }
}
