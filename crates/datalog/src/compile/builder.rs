//! A program under construction, with the names now in sight.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::TypeId;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::{Program, Relation, RelationId};
use crate::symbols::Symbols;
use crate::syntax::ast::{Item, Name};
use crate::value::Word;

pub(super) struct Builder<'p> {
    pub program: &'p mut Program,
    pub relations: FxHashMap<String, RelationId>,
    /// Names whose declaration has been reported already.
    pub broken: FxHashSet<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    pub warn: bool,
    symbol_ids: FxHashMap<String, Word>,
    /// For the intermediate values of constant expressions.
    pub scratch: LazyCell<Symbols>,
}

impl<'p> Builder<'p> {
    pub fn new(program: &'p mut Program, warn: bool) -> Self {
        let names = program.relations.iter().map(|relation| relation.name.clone());
        Self {
            relations: names.zip(0..).collect(),
            symbol_ids: program.symbols.iter().cloned().zip(0..).collect(),
            program,
            broken: FxHashSet::default(),
            diagnostics: Vec::new(),
            errors: 0,
            warn,
            scratch: LazyCell::new(Symbols::default),
        }
    }

    /// Within a layer the order of statements does not matter, so each kind has its own pass.
    pub fn layer(&mut self, items: &[Item]) {
        for item in items {
            if let Item::Unreadable(name) = item {
                self.broken.insert(name.text.clone());
            }
        }
        self.declare_types(items);
        self.declare_relations(items);
        for item in items {
            match item {
                Item::Io(io) => self.io(io),
                Item::Compute(compute) => self.compute(compute),
                _ => {}
            }
        }
        for item in items {
            match item {
                _ if self.errors >= limits::ERRORS => break,
                Item::Rule(rule) => self.rule(rule),
                Item::Subsumption(subsumption) => self.subsumption(subsumption),
                _ => {}
            }
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        let has_room = self.diagnostics.len() < limits::ERRORS;
        if self.errors <= limits::ERRORS && (diagnostic.is_error() || self.warn && has_room) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn add_relation(&mut self, relation: Relation, types: Vec<TypeId>) -> RelationId {
        let id = self.program.relations.len();
        self.relations.insert(relation.name.clone(), id);
        self.program.relations.push(relation);
        self.program.scope.column_types.resize(id, Vec::new());
        self.program.scope.column_types.push(types);
        id
    }

    /// Reports a name that is not declared.
    pub fn relation(&mut self, name: &Name) -> Option<RelationId> {
        let found = self.relations.get(&name.text).copied();
        if found.is_none() && !self.broken.contains(&name.text) && self.errors < limits::ERRORS {
            let message = format!("there is no relation `{}`", name.text);
            let known = self.relations.keys().map(String::as_str).filter(|n| !n.starts_with('_'));
            let error = Diagnostic::new(Code::UnknownRelation, name.span, message)
                .hint(format!("declare it, as in `.decl {}(x: symbol)`", name.text))
                .suggest(&name.text, known);
            self.report(error);
        }
        found
    }

    pub fn intern(&mut self, text: &str) -> Word {
        if let Some(&id) = self.symbol_ids.get(text) {
            return id;
        }
        let id = self.program.symbols.len() as Word;
        self.program.symbols.push(text.to_owned());
        self.symbol_ids.insert(text.to_owned(), id);
        id
    }
}
