//! An `expect` line with its rows: what it means, and how the results differ from it.

use std::collections::BTreeSet;
use std::ops::Range;

use lifeworld_core::Zone;
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Column, Program, RelationId};
use lifeworld_datalog::value::Type;

use super::literal::{self, Literal, Token};
use super::scenario::Line;
use super::{counted, indented, stage, step};
use crate::Results;

/// Of the missing rows, and of the unexpected, a failure lists this many and explains the first.
const MOST_LISTED: usize = 10;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// From the `expect` line to its last row, counted from 0.
    pub lines: Range<usize>,
    pub relation: RelationId,
    /// As written, without `no`.
    atom: String,
    pattern: Vec<Slot>,
    /// The columns that rows give: where each variable is first written.
    shown: Vec<usize>,
    /// With no variables, one empty row says that something matches.
    rows: Vec<Vec<Literal>>,
}

#[derive(Clone, Debug)]
enum Slot {
    Any,
    Fixed(Literal),
    /// The column in which the same variable is first written.
    Variable(usize),
}

/// An expectation that was not met.
pub struct Mismatch {
    pub explanation: String,
    /// Lines that would be met in its place, not indented.
    pub rewritten: String,
}

impl Expectation {
    /// The error has its line.
    pub fn read(line: &Line<'_>, program: &Program, zone: &Zone) -> Result<Self, (usize, String)> {
        let at_head = |message| (line.index, message);
        let denied = line.rest.strip_prefix("no ");
        let atom = denied.unwrap_or(line.rest).trim();
        let (name, arguments) = step::split_atom(atom).map_err(at_head)?;
        let relation = step::relation(program, name).map_err(at_head)?;
        let columns = &program.relations[relation].columns;
        let (mut pattern, mut shown) = (vec![Slot::Any; columns.len()], Vec::new());
        if let Some(text) = arguments {
            let arguments = step::arguments(&program.relations[relation], text).map_err(at_head)?;
            for (column, token) in &arguments {
                let first = arguments.iter().find(|it| it.1 == *token).map_or(*column, |it| it.0);
                pattern[*column] = slot(token, first, &columns[*column], zone).map_err(at_head)?;
                shown.extend(
                    matches!(pattern[*column], Slot::Variable(it) if it == *column)
                        .then_some(*column),
                );
            }
        } else {
            shown.extend(0..columns.len());
            pattern = shown.iter().copied().map(Slot::Variable).collect();
        }

        let mut rows =
            if shown.is_empty() && denied.is_none() { vec![Vec::new()] } else { Vec::new() };
        for (index, text) in
            line.body.iter().map(|&(index, text)| (index, literal::without_comment(text)))
        {
            let row = literal::list(text).and_then(|tokens| match shown.len() {
                _ if denied.is_some() => Err("`expect no` takes no rows".to_owned()),
                0 => Err("the `expect` above has no variables, so it takes no rows".to_owned()),
                wanted if wanted != tokens.len() => Err(format!(
                    "the `expect` above needs {} in each row, separated by commas, not {}",
                    counted(wanted, "value"),
                    tokens.len()
                )),
                _ => tokens
                    .iter()
                    .zip(&shown)
                    .map(|(token, &column)| literal::read(token, &columns[column], zone))
                    .collect(),
            });
            rows.push(row.map_err(|message| (index, message))?);
        }
        let lines = line.index..line.body.last().map_or(line.index, |last| last.0) + 1;
        Ok(Self { lines, relation, atom: atom.to_owned(), pattern, shown, rows })
    }

    /// The value that it fixes a column to.
    pub fn constant(&self, column: usize) -> Option<&Literal> {
        if let Slot::Fixed(value) = &self.pattern[column] { Some(value) } else { None }
    }

    pub fn check(&self, results: &Results<'_>, zone: &Zone) -> Option<Mismatch> {
        let columns = &results.program().relations[self.relation].columns;
        let text = |values: &[Literal]| {
            let cells = values
                .iter()
                .zip(&self.shown)
                .map(|(it, &column)| literal::write(&rounded(it), &columns[column], zone));
            cells.collect::<Vec<_>>().join(", ")
        };
        let mut actual: Vec<_> = (stage::values(results, self.relation).into_iter())
            .filter(|row| self.matches(row))
            .map(|row| {
                (
                    text(&self.shown.iter().map(|&column| row[column].clone()).collect::<Vec<_>>()),
                    row,
                )
            })
            .collect();
        let mut found = BTreeSet::new();
        actual.retain(|(text, _)| found.insert(text.clone()));
        let expected: BTreeSet<String> = self.rows.iter().map(|row| text(row)).collect();
        if expected == found {
            return None;
        }

        let missing: Vec<_> = self
            .rows
            .iter()
            .filter(|row| !found.contains(&text(row)))
            .map(|row| self.filled(row))
            .collect();
        let unexpected: Vec<Vec<_>> = (actual.iter().filter(|(text, _)| !expected.contains(text)))
            .map(|(_, row)| row.iter().cloned().map(Some).collect())
            .collect();
        let mut explanation = self.list("missing", &missing, results, zone)
            + &self.list("unexpected", &unexpected, results, zone);
        if let Some(row) = missing.first() {
            explanation += &format!(
                "why not:\n{}",
                indented(&super::proof::why_not(results, self.relation, row, zone), 2)
            );
        }
        if let Some(row) = unexpected.first() {
            let row: Vec<_> = row.iter().flatten().cloned().collect();
            explanation += &format!(
                "why:\n{}",
                indented(&super::proof::why(results, self.relation, &row, zone), 2)
            );
        }

        let mut rewritten =
            format!("expect {}{}\n", if actual.is_empty() { "no " } else { "" }, self.atom);
        if !self.shown.is_empty() {
            rewritten.extend(actual.iter().map(|(text, _)| format!("    {text}\n")));
        }
        Some(Mismatch { explanation, rewritten })
    }

    fn matches(&self, row: &[Literal]) -> bool {
        self.pattern.iter().zip(row).all(|(slot, value)| match slot {
            Slot::Any => true,
            Slot::Fixed(wanted) => rounded(wanted) == rounded(value),
            Slot::Variable(first) => row[*first] == *value,
        })
    }

    /// The pattern with an expected row's values for its variables.
    fn filled(&self, row: &[Literal]) -> Vec<Option<Literal>> {
        let fill = |slot: &Slot| match slot {
            Slot::Any => None,
            Slot::Fixed(value) => Some(value.clone()),
            Slot::Variable(first) => {
                self.shown.iter().position(|column| column == first).map(|at| row[at].clone())
            }
        };
        self.pattern.iter().map(fill).collect()
    }

    fn list(
        &self,
        label: &str,
        rows: &[Vec<Option<Literal>>],
        results: &Results<'_>,
        zone: &Zone,
    ) -> String {
        let relation = &results.program().relations[self.relation];
        let mut text = String::new();
        for row in rows.iter().take(MOST_LISTED) {
            let cells = row.iter().zip(&relation.columns).map(|(value, column)| match value {
                Some(value) => literal::write(&rounded(value), column, zone),
                None => "_".to_owned(),
            });
            text += &format!(
                "{:12}{}({})\n",
                format!("{label}:"),
                relation.name,
                cells.collect::<Vec<_>>().join(", ")
            );
        }
        if rows.len() > MOST_LISTED {
            text += &format!("{:12}and {} more\n", "", rows.len() - MOST_LISTED);
        }
        text
    }
}

/// `first` is the column in which the token is first written.
fn slot(token: &Token, first: usize, column: &Column, zone: &Zone) -> Result<Slot, String> {
    let is_name = literal::is_name(&token.text);
    let value = literal::read(token, column, zone);
    let is_text = column.ty == Type::Symbol && column.record.is_none();
    match token.text.as_str() {
        "_" if !token.quoted => Ok(Slot::Any),
        // In other columns, words such as `true` and `forever` are values.
        _ if is_name && !token.quoted && (is_text || value.is_err()) => Ok(Slot::Variable(first)),
        _ => value.map(Slot::Fixed),
    }
}

/// Floats are compared to twelve digits, so that 0.1 + 0.2 meets an expectation of 0.3.
fn rounded(value: &Literal) -> Literal {
    match value {
        Value::Float(float) => {
            Value::Float(format!("{:.11e}", float + 0.0).parse().unwrap_or(*float))
        }
        other => other.clone(),
    }
}
