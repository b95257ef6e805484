//! The drifts and outputs that a change would bring and take away.

use std::collections::BTreeSet;

use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::diagnostic::nearest;
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::explain::{Detail, Explanation, Line, LineKind};
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::value::Word;
use lifeworld_kernel::focus::Focus;
use lifeworld_kernel::view::View;
use lifeworld_rules::{Results, WorldWording};

use super::DiffRules;

use super::report::{RuleEffect, Tally};
use crate::outputs::storable_outputs;
use crate::{Error, Result};

const DRIFTS: [&str; 2] = ["drift", "serious_drift"];

/// A relation by its name, and where each side has it.
struct Compared {
    kind: &'static str,
    name: String,
    ids: [Option<RelationId>; 2],
}

pub(super) fn compare(request: &DiffRules, views: [&View; 2], tally: &mut Tally) -> Result<()> {
    let whole = [
        views[0].setup.pack()?.over_stored_beliefs(),
        views[1].setup.pack()?.over_stored_beliefs(),
    ];
    let compared = choose(request, whole)?;
    let wanted = [0, 1].map(|side| Vec::from_iter(compared.iter().filter_map(|it| it.ids[side])));
    let programs = [0, 1].map(|side| whole[side].sliced(&wanted[side]));
    // Every relation is kept, for the reasons.
    let evaluate = |side: usize| -> Result<Results<'_>> {
        let (view, program) = (views[side], &programs[side]);
        let focus = Focus::of(view.setup.topics, program, &wanted[side]);
        Ok(view
            .inputs_within(program, view.now, &wanted[side], &focus)?
            .evaluate_with(&Options::default())?)
    };
    let results = [evaluate(0)?, evaluate(1)?];
    let wording = WorldWording(views[1].setup.zone.clone());
    for Compared { kind, name, ids } in &compared {
        let rows = [0, 1].map(|side| {
            ids[side].map_or(Rows::new(0), |id| results[side].database().sorted_rows(id))
        });
        let sides = [(RuleEffect::Goes, 0), (RuleEffect::Comes, 1)];
        let mut found = Vec::new();
        for (effect, side) in sides {
            let Some(id) = ids[side] else { continue };
            for row in rows[side].iter() {
                let other = ids[1 - side].and_then(|other| {
                    Some((
                        other,
                        translate(row, (&results[side], id), (&results[1 - side], other))?,
                    ))
                });
                if !other
                    .as_ref()
                    .is_some_and(|(id, row)| results[1 - side].database().contains(*id, row))
                {
                    found.push((
                        effect,
                        (side, pattern(id, row), other.map(|(id, row)| pattern(id, &row))),
                    ));
                }
            }
        }
        let name = if name == DRIFTS[0] && *kind == "drifts" { kind } else { name.as_str() };
        tally.add((kind, name), found, |effect, (side, own, other)| {
            let proof = results[side].explainer(&wording).why(&own);
            let detail = Detail { library: true, ..Detail::BRIEF };
            let absence = other
                .map(|it| results[1 - side].explainer(&wording).with_detail(detail).why_not(&it));
            let obstacle = absence.as_ref().and_then(obstacle);
            let reason = match (effect, obstacle) {
                (RuleEffect::Goes, Some(obstacle)) => format!("With the change, {obstacle}"),
                (RuleEffect::Goes, None) => "With the change, no rule derives it.".to_owned(),
                // A stock rule is the same on both sides, so what stops it today says more than its proof.
                (_, Some(obstacle)) if whole[1].is_library(own.relation) => {
                    format!("Without the change, {obstacle}")
                }
                _ => premises(&proof),
            };
            Ok((proof.lines.first().map(|line| line.text.clone()).unwrap_or_default(), reason))
        })?;
    }
    Ok(())
}

/// The drifts, every output and what was asked for. Of new files with no output, all that they derive.
fn choose(request: &DiffRules, programs: [&Program; 2]) -> Result<Vec<Compared>> {
    let new = programs[1];
    let is_new = |id: &RelationId| {
        let file = &new.files[new.relations[*id].span.file].name;
        !new.is_library(*id) && request.rules.iter().any(|source| source.name == *file)
    };
    let mut names = BTreeSet::new();
    for program in programs {
        names.extend(storable_outputs(program)?.into_iter().map(|id| &program.relations[id].name));
    }
    let outputs = [storable_outputs(programs[0])?, storable_outputs(new)?];
    if !outputs[1].iter().any(is_new) {
        let derived = new.derived();
        let own = (0..derived.len()).filter(|id| derived[*id] && is_new(id));
        names.extend(own.map(|id| &new.relations[id].name).filter(|name| !name.starts_with('_')));
    }
    for name in &request.relations {
        if programs.iter().all(|program| program.relation_named(name).is_none()) {
            let near = nearest(name, new.relations.iter().map(|relation| relation.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(Error::input(format!("there is no relation `{name}`{hint}")));
        }
        names.insert(name);
    }
    let drifts = DRIFTS.iter().map(|&name| Compared {
        kind: "drifts",
        name: name.to_owned(),
        ids: programs.map(|it| it.library_relation(name)),
    });
    let others = names.into_iter().map(|name| Compared {
        kind: "relation",
        name: name.clone(),
        ids: programs.map(|it| it.relation_named(name)),
    });
    Ok(drifts.chain(others).collect())
}

/// The same row in the other evaluation, whose symbols have other ids. `None` if its columns differ.
fn translate(
    row: &[Word],
    from: (&Results, RelationId),
    to: (&Results, RelationId),
) -> Option<Vec<Word>> {
    let own = &from.0.program().relations[from.1].columns;
    let other = &to.0.program().relations[to.1].columns;
    let is_alike = own.iter().map(|column| column.ty).eq(other.iter().map(|column| column.ty));
    let cells = row.iter().zip(other).map(|(&word, column)| {
        column.word(
            &Value::read(column.ty, word, from.0.database().symbols()),
            to.0.database().symbols(),
        )
    });
    is_alike.then(|| cells.collect())
}

fn pattern(relation: RelationId, row: &[Word]) -> Pattern {
    Pattern { relation, columns: row.iter().copied().map(Some).collect() }
}

fn with_remark(line: &Line) -> String {
    if line.remark.is_empty() {
        line.text.clone()
    } else {
        format!("{} ({})", line.text, line.remark)
    }
}

/// The rule at the top of a proof, with the tuples that it matched and those that it found missing.
fn premises(proof: &Explanation) -> String {
    let place = proof.lines.first().and_then(|line| line.rule.as_deref()).unwrap_or("the world");
    let (mut premises, mut proved_below) = (Vec::<&str>::new(), usize::MAX);
    for line in proof.lines.iter().skip(1) {
        if line.depth <= proved_below {
            let is_shown = line.tuple.is_some() || line.text.starts_with('!');
            proved_below = if is_shown { line.depth } else { usize::MAX };
            premises.extend(is_shown.then_some(line.text.as_str()));
        }
    }
    if premises.is_empty() {
        format!("Given by {place}.")
    } else {
        format!("By {place}, from {}.", premises.join(", "))
    }
}

/// Follows the first premise that fails down to its cause.
fn obstacle(absence: &Explanation) -> Option<String> {
    let (mut rule, mut found) = (None, None::<(&Line, _)>);
    for line in &absence.lines {
        match line.kind {
            _ if found.is_some_and(|(failed, _)| line.depth <= failed.depth) => break,
            LineKind::Rule => rule = line.rule.as_deref(),
            LineKind::Fails => found = Some((line, rule)),
            _ => {}
        }
    }
    found.map(|(line, rule)| format!("{} stops at {}.", rule.unwrap_or("it"), with_remark(line)))
}
