//! What the finished relations do not show: which tuples were given, and which were subsumed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Explainer;
use crate::engine::{Database, Options, evaluate};
use crate::program::{Comparator, Comparison, Expr, Literal, Program, Relation, RelationId, Rule};
use crate::rows::Rows;
use crate::value::{Type, Word};

/// A second run of a stratum, and the relation in it that kept every tuple of a subsumed one.
type Replay = (Database, RelationId);

#[derive(Default)]
pub(super) struct Cache {
    given: RefCell<Option<Rc<Database>>>,
    replays: RefCell<FxHashMap<RelationId, Option<Rc<Replay>>>>,
    whole: RefCell<FxHashMap<RelationId, Rc<Rows>>>,
}

impl Explainer<'_> {
    /// The rows that fit `pattern` among those given to a relation that derives others too.
    pub(super) fn given_rows(
        &self,
        relation: RelationId,
        pattern: &[Option<Word>],
    ) -> Vec<Vec<Word>> {
        if self.inputs.get(relation).is_none_or(Rows::is_empty) {
            return Vec::new();
        }
        let given =
            self.cache
                .given
                .borrow_mut()
                .get_or_insert_with(|| {
                    let bare = self.program.sliced(&[]);
                    Rc::new(self.rerun(&bare, |id| {
                        self.inputs.get(id).filter(|_| self.derived[id]).cloned()
                    }))
                })
                .clone();
        self.rows(&given, relation, pattern)
    }

    pub(super) fn whole(&self, relation: RelationId) -> Rc<Rows> {
        let mut whole = self.cache.whole.borrow_mut();
        let rows = whole.entry(relation).or_insert_with(|| Rc::new(self.database.rows(relation)));
        self.spend(rows.len() / 16);
        rows.clone()
    }

    /// The rows that fit `pattern`: those that remain, then those that were subsumed along the way.
    pub(super) fn rows_ever(
        &self,
        relation: RelationId,
        pattern: &[Option<Word>],
    ) -> Vec<Vec<Word>> {
        let mut rows = self.rows(self.database, relation, pattern);
        let replay = self
            .cache
            .replays
            .borrow_mut()
            .entry(relation)
            .or_insert_with(|| self.replay(relation))
            .clone();
        if let Some((database, keeper)) = replay.as_deref() {
            let all = database.lookup(*keeper, pattern);
            let gone = all.iter().filter(|row| !self.database.contains(relation, row));
            let mut gone: Vec<Vec<Word>> = gone.map(<[Word]>::to_vec).collect();
            self.spend(all.len());
            self.sort(relation, &mut gone);
            rows.extend(gone);
        }
        rows
    }

    /// Evaluates the stratum of a relation with subsumption again, beside a copy that has none.
    fn replay(&self, id: RelationId) -> Option<Rc<Replay>> {
        self.program.subsumptions.iter().find(|rule| rule.dominated.relation == id)?;
        let in_stratum =
            |other: RelationId| self.stratum_of.get(other) == Some(&self.stratum_of[id]);
        let others: Vec<_> =
            (0..self.program.relations.len()).filter(|&other| !in_stratum(other)).collect();
        let mut program = self.program.given(&others);
        let (relation, keeper) = (&self.program.relations[id], program.relations.len());
        let name = format!("{}#ever", relation.name);
        program.relations.push(Relation::new(name, relation.columns.clone(), relation.span));
        // The way back never fires, but puts the copy in the stratum, where it sees every round.
        let mut back = Rule::copying(relation, keeper, id);
        let (left, right, span) = (Expr::Constant(0), Expr::Constant(1), relation.span);
        let never =
            Comparison { comparator: Comparator::Equal, ty: Type::Number, left, right, span };
        back.body.push(Literal::Comparison(never));
        program.rules.extend([Rule::copying(relation, id, keeper), back]);
        crate::compile::stratify::stratify(&mut program);

        let needed = program.needs(&[id]);
        let database = self.rerun(&program, |other| match other {
            _ if other == keeper || !needed[other] => None,
            _ if in_stratum(other) => self.inputs.get(other).cloned(),
            _ => Some(self.database.rows(other)),
        });
        Some(Rc::new((database, keeper)))
    }

    fn rerun(&self, program: &Program, input: impl Fn(RelationId) -> Option<Rows>) -> Database {
        let mut database = Database::with_symbols(program, self.database.symbols().clone());
        for relation in 0..program.relations.len() {
            if let Some(rows) = input(relation).filter(|rows| !rows.is_empty()) {
                database.insert(relation, rows);
            }
        }
        if evaluate(program, &mut database, &Options::default()).is_err() {
            self.budget.set(0);
        }
        database
    }
}
