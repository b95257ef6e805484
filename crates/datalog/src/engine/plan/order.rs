//! Chooses the order of a body's atoms, ranges and aggregates, from estimated sizes.
//!
//! Each atom is tried as the first, the rest follow greedily by how little they multiply the rows,
//! and the cheapest order wins. A cost counts row operations, including those of building indexes.

use smallvec::SmallVec;

use super::body::{Body, variables_of};
use super::builder::Planner;
use crate::program::{Atom, Comparator, Expr, Literal, Range, RelationId, Term, VariableId};
use crate::value::Type;

/// Costs, where scanning a row is 1.
const PROBE: f64 = 2.0;
const INDEX_A_ROW: f64 = 5.0;
/// Past this many atoms, only the smallest are tried as the first.
const MOST_STARTS: usize = 6;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Literal(usize),
    /// Two atoms that lack only the same variable.
    Intersect([usize; 2], VariableId),
}

/// How a body begins.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// By scanning whichever atom is best.
    Scan,
    /// By scanning the new rows of this atom, many times over, which repays any index.
    Delta(usize),
    /// With rows from an enclosing rule.
    Nested,
}

pub(super) struct Order {
    pub choices: SmallVec<[Choice; 8]>,
    /// Row operations for each row that it starts with.
    pub work_per_row: f64,
}

/// An order in the making, and what it is expected to produce.
struct Draft<'a> {
    body: Body<'a>,
    choices: SmallVec<[Choice; 8]>,
    rows: f64,
    work: f64,
    indexing: f64,
    indexes: SmallVec<[(RelationId, SmallVec<[usize; 4]>); 4]>,
    /// By variable, an estimate of its distinct values.
    values: SmallVec<[f32; 32]>,
}

impl Planner<'_> {
    pub(super) fn order(&mut self, body: &Body<'_>, start: Start) -> Order {
        let size = |literal: &Literal| match literal {
            Literal::Positive(atom) => Some(self.catalog[atom.relation].table.len()),
            _ => None,
        };
        let mut starts: SmallVec<[_; 8]> = (body.unplaced())
            .filter(|&(place, _)| match start {
                Start::Scan => true,
                Start::Delta(delta) => place == delta,
                Start::Nested => false,
            })
            .filter_map(|(place, literal)| Some((size(literal)?, Some(place))))
            .collect();
        starts.sort_unstable_by_key(|&(size, _)| size);
        match starts.last() {
            None => starts.push((1, None)),
            // Any order will do, and this one indexes least.
            Some(&(largest, _)) if largest <= self.tuning.few => {
                drop(starts.drain(..starts.len() - 1))
            }
            Some(_) => drop(starts.drain(MOST_STARTS.min(starts.len()) - 1..starts.len() - 1)),
        }
        let indexing = if matches!(start, Start::Scan) { 1.0 } else { 0.0 };
        let drafts = starts.into_iter().map(|(size, first)| {
            let draft = self.draft(body, first);
            let work_per_row = draft.work / size.max(1) as f64;
            (draft.work + indexing * draft.indexing, Order { choices: draft.choices, work_per_row })
        });
        let none = || Order { choices: SmallVec::new(), work_per_row: 1.0 };
        drafts.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(none, |(_, order)| order)
    }

    fn draft<'a>(&mut self, body: &Body<'a>, first: Option<usize>) -> Draft<'a> {
        let mut draft = Draft {
            body: body.clone(),
            choices: SmallVec::new(),
            rows: 1.0,
            work: 0.0,
            indexing: 0.0,
            indexes: SmallVec::new(),
            values: SmallVec::from_elem(1.0, self.variables),
        };
        draft.settle();
        if let Some(first) = first
            && let Literal::Positive(atom) = &body.literals[first]
        {
            draft.work = self.catalog[atom.relation].table.len() as f64;
            draft.rows = self.matches(&draft, atom).1;
            self.place_atom(&mut draft, first, atom);
            draft.choices.push(Choice::Literal(first));
        }
        loop {
            draft.settle();
            let ready = draft.body.unplaced().filter(|(_, literal)| draft.body.is_ready(literal));
            let ranked = ready.map(|(place, literal)| (self.growth(&draft, literal), place));
            let Some((growth, place)) = ranked.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            self.advance(&mut draft, place, growth);
        }
        draft
    }

    /// By how much a literal is expected to multiply the rows.
    fn growth(&mut self, draft: &Draft<'_>, literal: &Literal) -> f64 {
        match literal {
            Literal::Positive(atom) => {
                let (chance, rows) = self.matches(draft, atom);
                let body = &draft.body;
                let only_tests =
                    variables_of(atom).all(|v| body.is_bound(v) || body.mentions(v) == 1);
                chance * if only_tests { 0.9 } else { rows }
            }
            Literal::Range(range) => range_size(range),
            _ => 1.0,
        }
    }

    /// The chance that a row finds its key in an atom, and how many rows it then finds.
    fn matches(&mut self, draft: &Draft<'_>, atom: &Atom) -> (f64, f64) {
        let stored = &mut self.catalog[atom.relation];
        let rows = stored.rows_per_key(&draft.body.key(atom), self.tuning);
        let keys = stored.table.len().max(1) as f64 / rows;
        let asked = variables_of(atom).map(|variable| draft.values[variable]).fold(1.0, f32::max);
        ((keys / f64::from(asked)).min(1.0), rows)
    }

    fn advance(&mut self, draft: &mut Draft<'_>, place: usize, growth: f64) {
        draft.work += draft.rows * (PROBE + growth);
        draft.rows *= growth;
        let mut choice = Choice::Literal(place);
        match &draft.body.literals[place] {
            Literal::Positive(atom) => {
                self.cost_index(draft, atom);
                let partner = self.partner(&draft.body, place, atom).filter(|_| growth > 1.5);
                if let Some((other_place, other, variable)) = partner {
                    choice = Choice::Intersect([place, other_place], variable);
                    self.cost_index(draft, other);
                    draft.body.place(other_place);
                    draft.rows /= growth;
                }
                self.place_atom(draft, place, atom);
            }
            Literal::Range(Range { result, .. })
            | Literal::Aggregate(crate::program::Aggregate { result, .. }) => {
                draft.body.place(place);
                draft.body.bind(*result);
            }
            Literal::Negative(_) | Literal::Comparison(_) => draft.body.place(place),
        }
        draft.choices.push(choice);
    }

    fn cost_index(&self, draft: &mut Draft<'_>, atom: &Atom) {
        let (stored, index) = (&self.catalog[atom.relation], (atom.relation, draft.body.key(atom)));
        if !stored.has_index(&index.1) && !draft.indexes.contains(&index) {
            draft.indexing += stored.table.len() as f64 * INDEX_A_ROW;
            draft.indexes.push(index);
        }
    }

    fn place_atom(&mut self, draft: &mut Draft<'_>, place: usize, atom: &Atom) {
        draft.body.place(place);
        let stored = &mut self.catalog[atom.relation];
        for (column, &term) in atom.args.iter().enumerate() {
            let Term::Variable(variable) = term else { continue };
            let joins = |(_, literal): (_, &Literal)| matches!(literal, Literal::Positive(other) if other.args.contains(&term));
            if !draft.body.is_bound(variable) && draft.body.unplaced().any(joins) {
                let values =
                    stored.table.len() as f64 / stored.rows_per_key(&[column], self.tuning);
                draft.values[variable] = values as f32;
            }
            draft.body.bind(variable);
        }
    }

    /// Another atom that, like this one, has a key and lacks only one and the same variable.
    fn partner<'a>(
        &self,
        body: &Body<'a>,
        place: usize,
        atom: &Atom,
    ) -> Option<(usize, &'a Atom, VariableId)> {
        let lacking = |atom: &Atom| {
            let mut unknown = atom.args.iter().filter(|&&term| !body.knows(term));
            let sortable = atom.args.len() > 1 && self.catalog[atom.relation].growing.is_none();
            match (unknown.next(), unknown.next()) {
                (Some(&Term::Variable(variable)), None) if sortable => Some(variable),
                _ => None,
            }
        };
        let variable = lacking(atom)?;
        body.unplaced().find_map(|(other_place, literal)| match literal {
            Literal::Positive(other)
                if other_place != place && lacking(other) == Some(variable) =>
            {
                Some((other_place, other, variable))
            }
            _ => None,
        })
    }
}

impl Draft<'_> {
    /// Places every filter that is ready.
    fn settle(&mut self) {
        while let Some(place) = self.body.next_filter() {
            self.rows *= match &self.body.literals[place] {
                Literal::Comparison(comparison) => match self.body.assignment(comparison) {
                    Some((variable, _)) => {
                        self.body.bind(variable);
                        1.0
                    }
                    None if comparison.comparator == Comparator::Equal => 0.1,
                    None if comparison.comparator == Comparator::NotEqual => 0.9,
                    None => 0.5,
                },
                _ => 0.7,
            };
            self.body.place(place);
        }
    }
}

fn range_size(range: &Range) -> f64 {
    match (range.ty, &range.from, &range.to) {
        (Type::Number | Type::Unsigned, &Expr::Constant(from), &Expr::Constant(to)) => {
            range.ty.sort_key(from).abs_diff(range.ty.sort_key(to)) as f64
        }
        _ => 16.0,
    }
}
