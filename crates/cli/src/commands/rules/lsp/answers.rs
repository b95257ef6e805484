//! The answers to an editor's requests about a place in a document.

use lifeworld_datalog::program::{Column, Relation};
use lifeworld_datalog::syntax::{Spot, SpotKind, format, spot};
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::positions::range;

const DIRECTIVES: [&str; 9] =
    [".decl", ".type", ".input", ".output", ".printsize", ".include", ".compute", ".comp", ".init"];

/// The protocol's numbers for kinds of completion.
#[derive(Clone, Copy)]
enum Item {
    Function = 3,
    Field = 5,
    Class = 7,
    Value = 12,
    Keyword = 14,
    Struct = 22,
}

impl Analysis {
    /// Inside a component, a relation is written without its instance's name.
    fn relation(&self, name: &str) -> Option<&Relation> {
        let relations = &self.program.relations;
        let in_instance = || relations.iter().find(|it| it.name.ends_with(&format!(".{name}")));
        self.program.relation_named(name).map(|id| &relations[id]).or_else(in_instance)
    }

    /// The column that an argument or its label stands for.
    fn column(&self, spot: &Spot<'_>) -> Option<(&Relation, &Column)> {
        let argument = spot.atom.as_ref()?;
        let relation = self.relation(argument.relation)?;
        let label = (spot.kind == SpotKind::Label).then(|| &self.text[spot.word.clone()]);
        let column = match label.or(argument.label) {
            Some(label) => relation.columns.iter().find(|column| column.name == label),
            None => relation.columns.get(argument.position),
        };
        Some((relation, column?))
    }

    pub fn hover(&self, offset: usize) -> Option<Value> {
        let spot = spot(&self.text, offset);
        let (relation, lead) = match spot.kind {
            _ if spot.word.is_empty() => return None,
            SpotKind::Call => (self.relation(&self.text[spot.word.clone()])?, String::new()),
            _ => {
                let (relation, column) = self.column(&spot)?;
                (relation, format!("The column `{}: {}` of\n", column.name, column.type_name))
            }
        };
        let value =
            format!("{lead}```datalog\n.decl {}\n```\n{}", relation.signature(), relation.doc);
        let contents = json!({"kind": "markdown", "value": value.trim_end()});
        Some(json!({"contents": contents, "range": range(&self.text, spot.word)}))
    }

    pub fn definition(&self, offset: usize) -> Option<Value> {
        let spot = spot(&self.text, offset);
        let word = &self.text[spot.word.clone()];
        let as_type = || self.program.scope.types().find(|(name, _)| *name == word)?.1;
        let span = match spot.kind {
            SpotKind::Type => as_type(),
            SpotKind::Call => self.relation(word).map(|relation| relation.span).or_else(as_type),
            SpotKind::Label => self.column(&spot).map(|(relation, _)| relation.span),
            _ => None,
        };
        Some(self.location(span?))
    }

    pub fn completion(&self, offset: usize) -> Option<Value> {
        let spot = spot(&self.text, offset);
        // A dot alone at the start of a line is about to be a directive, and elsewhere ends a rule.
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let (kind, word) = match spot.kind {
            _ if line.trim_start() == "." => (SpotKind::Directive, offset - 1..offset),
            SpotKind::Other if spot.word.is_empty() && line.ends_with('.') => return None,
            kind => (kind, spot.word.clone()),
        };
        let replaced = range(&self.text, word.clone());
        let item = |kind: Item, label: &str, detail: &str, doc: &str| {
            let edit = json!({"range": replaced, "newText": label});
            json!({"label": label, "kind": kind as u8, "detail": detail, "documentation": doc, "textEdit": edit})
        };
        let plain = |kind: Item, label: &str| item(kind, label, "", "");
        let functors = self.program.scope.functors().map(|name| plain(Item::Function, name));
        let within = spot.atom.as_ref().and_then(|atom| self.relation(atom.relation));
        Some(match (kind, within) {
            (SpotKind::Comment, _) => return None,
            (SpotKind::Directive, _) => {
                DIRECTIVES.iter().map(|it| plain(Item::Keyword, it)).collect()
            }
            (SpotKind::Type, _) => {
                self.program.scope.types().map(|it| plain(Item::Class, it.0)).collect()
            }
            (SpotKind::Text, _) => {
                self.column(&spot).filter(|(_, column)| column.name == "predicate")?;
                self.predicates.iter().map(|name| plain(Item::Value, name)).collect()
            }
            (_, Some(relation)) => {
                let is_labelled = spot.atom.as_ref().is_some_and(|atom| atom.label.is_some());
                let colon = if kind == SpotKind::Label { "" } else { ":" };
                let label = |it: &Column| {
                    item(Item::Field, &format!("{}{colon}", it.name), &it.type_name, "")
                };
                relation
                    .columns
                    .iter()
                    .filter(|_| !is_labelled)
                    .map(label)
                    .chain(functors)
                    .collect()
            }
            (_, None) => {
                let wants_internal = self.text[word].starts_with('_');
                let is_offered = |(id, it): &(usize, &Relation)| {
                    let is_internal = it.name.starts_with('_') && self.program.is_library(*id);
                    !it.is_generated()
                        && (wants_internal || !is_internal)
                        && self.program.relation_named(&it.name) == Some(*id)
                };
                let relations = self.program.relations.iter().enumerate().filter(is_offered);
                relations
                    .map(|(_, it)| item(Item::Struct, &it.name, &it.signature(), &it.doc))
                    .chain(functors)
                    .collect()
            }
        })
    }

    /// Nothing while there is a syntax error, which the diagnostics show.
    pub fn formatting(&self) -> Option<Value> {
        let formatted = format("", &self.text).ok()?;
        let edit = json!({"range": range(&self.text, 0..self.text.len()), "newText": formatted});
        Some(Value::from_iter((formatted != self.text).then_some(edit)))
    }
}
