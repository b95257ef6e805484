//! Reading a whole file: pieces in parallel, handed on in order.

use lifeworld_core::{Claim, Order as _};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::layout::{Layout, Piece, Pieces, calendar_file, json};
use crate::mapping::{Map, starter};
use crate::rows::{Context, Reader, Reading};
use crate::values::conventions::Conventions;
use crate::{BadRow, Batch, Input, Kind, Options, Problem, limits};

/// All of a file. An error means that it cannot be read at all; bad rows are in the batch.
pub fn read(input: &Input, options: &Options) -> Result<Batch, Problem> {
    let mut all = Batch::default();
    stream(input, options, |batch| {
        all.append(batch);
        Ok(())
    })?;
    Ok(all)
}

/// The same rows as [`read`] gives, in batches of a few megabytes. Later ones are parsed on the
/// rayon pool while `take` runs on this thread.
pub fn stream<E: From<Problem>>(
    input: &Input,
    options: &Options,
    mut take: impl FnMut(Batch) -> Result<(), E>,
) -> Result<(), E> {
    let input = &input.unpacked()?;
    options.exported_at(&options.zone).map_err(|cause| input.problem(cause))?;
    if calendar_file::is_calendar(input, options)? {
        return take(calendar_file::read(input, options)?);
    }
    let mut context = Context::new(input.name(), options);
    context.finds_maps = true;
    context.map =
        options.dialect.map.as_ref().map(|it| Map::parse(&it.name, &it.text)).transpose()?;
    let mut closing = Batch { progress: 1.0, ..Batch::default() };
    let layout = Layout::of(input, &context, &mut closing.warnings)?;
    context.has_semicolons = layout.has_semicolons();

    let (mut warned, mut has_rows) = (FxHashSet::default(), false);
    let mut has_passed_over = false;
    let mut about_the_file = std::mem::take(&mut closing.warnings);
    let mut deliver = |(piece, Reading { mut batch, .. }): (Piece, Reading)| {
        batch.progress = piece.progress;
        has_passed_over |= !batch.warnings.is_empty();
        batch.warnings.splice(..0, about_the_file.drain(..));
        batch
            .warnings
            .retain(|it| warned.len() < limits::WARNINGS && warned.insert(it.message.clone()));
        has_rows |= batch.claims.len() + batch.entries.len() + batch.bad_rows.len() > 0;
        take(batch)
    };

    let mut pieces = layout.pieces(input)?;
    let mut wave = read_wave(&mut pieces, &layout, &context)?;
    while !wave.is_empty() {
        // Most files have no ambiguous value, and are read once.
        if wave.iter().any(|(_, reading)| reading.undecided) {
            context.conventions = Some(survey(input, &layout, &context)?);
            wave.par_iter_mut().for_each(|(piece, it)| *it = read_piece(piece, &layout, &context));
        }
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = read_wave(&mut pieces, &layout, &context));
            wave.into_iter().try_for_each(&mut deliver)
        })?;
        wave = next?;
    }
    closing.warnings = about_the_file;
    if let Some(shape) =
        layout.shape().filter(|it| !has_rows && it.is_wide_table() && has_passed_over)
    {
        let advice = starter::advice(shape.columns());
        return Err(input.problem(format!("no row has both a date and a number{advice}")).into());
    } else if !has_rows {
        closing.warnings.push(input.problem("it has no rows"));
    }
    take(closing)
}

/// One row given as a JSON object, read as a file's would be. It is several claims if it cites
/// several events.
pub fn read_claims(row: &serde_json::Value, options: &Options) -> Result<Vec<Claim>, BadRow> {
    let mut options = options.clone();
    options.dialect.kind = Some(Kind::Claims);
    let context =
        Context { conventions: Some(Conventions::default()), ..Context::new("", &options) };
    let mut reader = Reader::new(&context);
    json::read_row(&row.to_string(), 1, false, &mut reader);
    let Batch { claims, mut bad_rows, .. } = reader.finish().batch;
    bad_rows.pop().map_or_else(|| Ok(claims.into_iter().map(|it| it.value).collect()), Err)
}

fn read_piece(piece: &Piece, layout: &Layout, context: &Context) -> Reading {
    let mut reader = Reader::new(context);
    reader.expect_rows(piece.lines());
    layout.read(piece, &mut reader);
    reader.finish()
}

/// As many pieces as keep every thread busy, in order. Empty at the end of the file.
fn read_wave(
    pieces: &mut Pieces,
    layout: &Layout,
    context: &Context,
) -> Result<Vec<(Piece, Reading)>, Problem> {
    let wave = pieces.take(4 * rayon::current_num_threads()).enumerate().par_bridge();
    let mut wave: Vec<_> = wave
        .map(|(index, piece)| (index, piece.map(|it| (read_piece(&it, layout, context), it))))
        .collect();
    wave.order_by_key(|(index, _)| *index);
    wave.into_iter().map(|(_, outcome)| outcome.map(|(reading, piece)| (piece, reading))).collect()
}

/// What every row of the file says about its columns.
fn survey(input: &Input, layout: &Layout, context: &Context) -> Result<Conventions, Problem> {
    let pieces = layout.pieces(input)?.par_bridge();
    let evidence = pieces.map(|piece| Ok(read_piece(&piece?, layout, context).evidence));
    evidence.try_reduce(Conventions::default, |mut all, more| {
        all.merge(&more);
        Ok(all)
    })
}
