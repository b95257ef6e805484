//! Reads a fact file into a database.

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use super::blocks::{Blocks, Failure};
use super::quick::Quick;
use super::record::{self, Fault};
use super::{Cause, ReadError};
use crate::engine::{Chunk, Database, EvalError, Guard, Limit, Options, tasks};
use crate::program::{IoDirective, Program, Relation, RelationId};
use crate::symbols::Symbols;
use crate::value::Word;

/// Inserts every tuple of `source` into `relation`, or none if any line is bad. The error is that
/// of the first such line, and names the source as `file`. The options' limits hold here too.
pub fn read(
    source: impl Read + Send,
    file: &str,
    format: &IoDirective,
    (program, relation): (&Program, RelationId),
    database: &mut Database,
    options: &Options,
) -> Result<(), ReadError> {
    let parser =
        Parser { relation: &program.relations[relation], format, symbols: database.symbols() };
    let guard = Guard::new(options, parser.symbols);
    guard.settle(database.inserted_bytes().saturating_sub(parser.symbols.bytes()));
    let blocks = Mutex::new(Blocks::new(source, 8 * options.tuning.chunk, format.quoted));
    let blocks = || blocks.lock().unwrap_or_else(PoisonError::into_inner);
    let types: Vec<_> = parser.relation.columns.iter().map(|column| column.ty).collect();
    let is_plain = !format.quoted && parser.relation.columns.iter().all(|it| it.record.is_none());

    let parsed = tasks::map(true, 0..rayon::current_num_threads(), |_| {
        let mut quick = Quick::new(&format.delimiter, &types, parser.symbols).filter(|_| is_plain);
        let (mut block, mut words, mut parsed) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let Some((number, filled)) = blocks().next(&mut block) else { return parsed };
            let outcome = filled.map_err(Problem::from).and_then(|()| {
                let chunk = parser.block(&block, number == 0, quick.as_mut(), &mut words)?;
                guard.charge(chunk.bytes()).and_then(|()| guard.check()).map_err(Problem::Limit)?;
                Ok((chunk, memchr::memchr_iter(b'\n', &block).count()))
            });
            if outcome.is_err() {
                blocks().stop();
            }
            parsed.push((number, outcome));
        }
    });

    let mut parsed: Vec<_> = parsed.into_iter().flatten().collect();
    parsed.sort_unstable_by_key(|&(number, _)| number);
    let (mut chunks, mut lines_before) = (Vec::new(), 0);
    for (_, outcome) in parsed {
        let (chunk, lines) = outcome.map_err(|problem| match problem {
            Problem::Io(error) => ReadError::Io { file: file.into(), error },
            Problem::Malformed { line, column, cause } => {
                ReadError::Malformed { file: file.into(), line: lines_before + line, column, cause }
            }
            Problem::Limit(limit) => {
                let rows = chunks.iter().map(Chunk::len).sum();
                EvalError { limit, relation: parser.relation.name.clone(), rows }.into()
            }
        })?;
        chunks.push(chunk);
        lines_before += lines;
    }
    database.insert_chunks(relation, chunks);
    Ok(())
}

/// What stopped a block. The line counts from the block's start.
enum Problem {
    Io(std::io::Error),
    Malformed { line: usize, column: usize, cause: Cause },
    Limit(Limit),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Io(error) => Self::Io(error),
            Failure::LongLine => Self::Malformed { line: 1, column: 1, cause: Cause::LongLine },
        }
    }
}

struct Parser<'a> {
    relation: &'a Relation,
    format: &'a IoDirective,
    symbols: &'a Symbols,
}

impl Parser<'_> {
    fn block(
        &self,
        block: &[u8],
        is_first: bool,
        quick: Option<&mut Quick<'_>>,
        words: &mut Vec<Word>,
    ) -> Result<Chunk, Problem> {
        let block = block.strip_prefix("\u{FEFF}".as_bytes()).filter(|_| is_first).unwrap_or(block);
        let locate = |(offset, cause): Fault| {
            let before = String::from_utf8_lossy(&block[..offset]);
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            Problem::Malformed { line: before.matches('\n').count() + 1, column, cause }
        };
        let text = str::from_utf8(block)
            .map_err(|error| locate((error.valid_up_to(), Cause::Encoding)))?;
        words.clear();
        let rows =
            self.lines(text, is_first && self.format.headers, quick, words).map_err(locate)?;
        Ok(Chunk::from_row_major(self.relation.columns.len(), rows, words))
    }

    /// Returns the number of tuples.
    fn lines(
        &self,
        text: &str,
        has_header: bool,
        mut quick: Option<&mut Quick<'_>>,
        words: &mut Vec<Word>,
    ) -> Result<usize, Fault> {
        let mut at = if has_header { record::split(text, 0, self.format, &[])?.1 } else { 0 };
        let mut nullary = 0;
        while at < text.len() {
            at = quick.as_mut().map_or(at, |quick| quick.lines(text, at, words));
            if at < text.len() {
                let (fields, next) = record::split(text, at, self.format, &self.relation.columns)?;
                nullary |= usize::from(record::convert(
                    &fields,
                    self.relation,
                    self.format,
                    self.symbols,
                    words,
                )?);
                at = next;
            }
        }
        Ok(words.len().checked_div(self.relation.columns.len()).unwrap_or(nullary))
    }
}
