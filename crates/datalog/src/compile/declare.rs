//! Declarations of relations, and of those that an operator computes.

use super::builder::Builder;
use crate::diagnostic::{Code, Diagnostic};
use crate::program::{Column, Relation, RelationKind, Span};
use crate::record::RecordType;
use crate::syntax::ast::{Compute, Declaration, Item, Name};
use crate::{limits, operator};

pub(super) fn redeclared(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::new(Code::Redeclared, name.span, format!("`{}` is declared twice", name.text))
        .note(first, "first declared here")
}

impl Builder<'_> {
    pub fn declare_relations(&mut self, items: &[Item]) {
        let first_of_layer = self.program.relations.len();
        for item in items {
            let Item::Relation(declaration) = item else { continue };
            let name = &declaration.name;
            match self.relations.get(&name.text) {
                Some(&earlier) if earlier >= first_of_layer => {
                    self.report(redeclared(name, self.program.relations[earlier].span));
                }
                _ => {
                    if self.declare(declaration).is_none() {
                        self.relations.remove(&name.text);
                        self.broken.insert(name.text.clone());
                    }
                }
            }
        }
    }

    fn declare(&mut self, declaration: &Declaration) -> Option<()> {
        let Declaration { name, columns, equivalence, doc } = declaration;
        if columns.len() > limits::COLUMNS {
            let message = format!("a relation may have {} columns", limits::COLUMNS);
            self.report(Diagnostic::new(Code::Limit, name.span, message));
            return None;
        }
        for (index, (column, _)) in columns.iter().enumerate() {
            if let Some((first, _)) = columns[..index].iter().find(|one| one.0.text == column.text)
            {
                self.report(redeclared(column, first.span));
            }
        }
        let types: Vec<_> = columns.iter().map(|(_, ty)| self.named_type(ty)).collect();
        let types: Vec<_> = types.into_iter().collect::<Option<_>>()?;
        let column = |((name, _), &id): (&(Name, Name), &usize)| {
            let types = &self.program.scope.types;
            let declared = &types.all[id];
            let record = declared
                .record
                .map(|index| RecordType { definitions: types.records.clone(), index });
            let type_name = declared.unit.unwrap_or(&declared.name).to_owned();
            Column { name: name.text.clone(), ty: declared.primitive, type_name, record }
        };
        let columns: Vec<Column> = columns.iter().zip(&types).map(column).collect();
        if *equivalence && !matches!(&columns[..], [a, b] if a.ty == b.ty) {
            let message = "an `eqrel` relation has two columns of one type";
            self.report(Diagnostic::new(Code::BadDirective, name.span, message));
            return None;
        }
        let kind = if *equivalence { RelationKind::Equivalence } else { RelationKind::Plain };
        let relation = Relation::new(name.text.clone(), columns, name.span);
        self.add_relation(Relation { kind, doc: doc.clone(), ..relation }, types);
        Some(())
    }

    pub fn compute(&mut self, compute: &Compute) {
        let output = self.relation(&compute.output);
        let inputs: Vec<_> = compute.inputs.iter().map(|input| self.relation(input)).collect();
        let (Some(output), Some(inputs)) = (output, inputs.into_iter().collect::<Option<Vec<_>>>())
        else {
            return;
        };
        let relations = &self.program.relations;
        let has_rules = self.program.rules.iter().any(|rule| rule.head.relation == output);
        if has_rules || !matches!(relations[output].kind, RelationKind::Plain) {
            let message = format!("`{}` already has a definition", compute.output.text);
            return self.report(Diagnostic::new(Code::BadOperator, compute.output.span, message));
        }
        fn word(name: &Name) -> operator::Name<'_> {
            operator::Name { text: &name.text, span: name.span }
        }
        let roles = compute.roles.iter();
        let resolved = operator::resolve(&operator::Call {
            output: &relations[output],
            operator: word(&compute.operator),
            inputs: inputs.into_iter().map(|input| (input, &relations[input])).collect(),
            roles: roles
                .map(|(role, names)| (word(role), names.iter().map(word).collect()))
                .collect(),
            span: compute.span,
        });
        match resolved {
            Ok(operator) => self.program.relations[output].kind = RelationKind::Computed(operator),
            Err(misuses) => misuses.into_iter().for_each(|misuse| {
                let error = Diagnostic::new(Code::BadOperator, misuse.span, misuse.message);
                self.report(misuse.hint.into_iter().fold(error, Diagnostic::hint));
            }),
        }
    }
}
