//! Matching an atom's arguments to its relation's columns, by position and by name.

use super::lower::Lowering;
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::program::{Relation, RelationId};
use crate::syntax::ast::Call;

impl Lowering<'_, '_> {
    /// The column of each argument. Reports why, if there is none.
    pub fn columns_of(&mut self, relation: RelationId, call: &Call) -> Option<Vec<usize>> {
        let relation = &self.builder.program.relations[relation];
        let (wanted, unnamed) = (relation.columns.len(), call.args.len() - call.labels.len());
        if unnamed > wanted || unnamed < wanted && call.labels.is_empty() {
            self.report(wrong_arity(relation, call));
            return None;
        }
        let (mut columns, mut errors): (Vec<usize>, _) = ((0..unnamed).collect(), Vec::new());
        for label in &call.labels {
            let error = |message| {
                Diagnostic::new(Code::BadColumn, label.span, message)
                    .hint(format!("it is `{}`", relation.with_variables()))
            };
            match relation.columns.iter().position(|column| column.name == label.text) {
                Some(column) if !columns.contains(&column) => columns.push(column),
                Some(_) => errors.push(error(format!("column `{}` is given twice", label.text))),
                None => errors.push(
                    error(format!("`{}` has no column `{}`", relation.name, label.text))
                        .suggest(&label.text, relation.columns.iter().map(|one| &*one.name)),
                ),
            }
        }
        let fits = errors.is_empty();
        errors.into_iter().for_each(|error| self.report(error));
        fits.then_some(columns)
    }

    /// Refuses a head that names only some of its columns.
    pub fn check_complete(&mut self, relation: RelationId, head: &Call) {
        let columns = &self.builder.program.relations[relation].columns;
        let missing: Vec<String> = (columns[head.args.len() - head.labels.len()..].iter())
            .filter(|column| head.labels.iter().all(|label| label.text != column.name))
            .map(|column| format!("`{}`", column.name))
            .collect();
        if !missing.is_empty() {
            let message = format!("this head leaves out {}", missing.join(", "));
            let error = Diagnostic::new(Code::Unbound, head.span, message);
            self.report(error.hint("every column of a derived tuple needs a value"));
        }
    }
}

fn wrong_arity(relation: &Relation, call: &Call) -> Diagnostic {
    let (wanted, given) = (relation.columns.len(), call.args.len());
    let columns = counted(wanted, "column");
    let message = format!("`{}` has {columns}, but this gives it {given}", relation.name);
    let fill = match relation.columns.last().filter(|_| given < wanted) {
        Some(last) => format!("; `_` skips a column, and `{}: x` picks one", last.name),
        None => String::new(),
    };
    Diagnostic::new(Code::Arity, call.span, message)
        .hint(format!("it is `{}`{fill}", relation.signature()))
}
