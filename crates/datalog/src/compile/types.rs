//! Declared types: subtypes, aliases and unions of the four primitives, and records.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::Span;
use crate::record::Definition;
use crate::syntax::ast::{Item, Name, TypeDeclaration};
use crate::value::Type;

pub(super) type TypeId = usize;

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub name: String,
    pub primitive: Type,
    /// The subtypes or primitives that it is the union of; itself, if it is one.
    members: Vec<TypeId>,
    /// Every type that one of `members` descends from, and they themselves.
    lineage: Vec<TypeId>,
    /// The nearest one above it that the host gives a meaning to.
    pub unit: Option<&'static str>,
    /// Into [`Types::records`].
    pub record: Option<usize>,
    /// Absent for a built-in one.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Types {
    pub all: Vec<Declared>,
    pub names: FxHashMap<String, TypeId>,
    pub records: Arc<Vec<Definition>>,
    /// The definition that each branch belongs to.
    pub branches: FxHashMap<String, usize>,
}

const UNITS: [&str; 2] = ["Time", "Duration"];

impl Default for Types {
    fn default() -> Self {
        let (all, names, records, branches) = Default::default();
        let mut types = Self { all, names, records, branches };
        for (id, primitive) in Type::ALL.into_iter().enumerate() {
            let name = primitive.name().to_owned();
            types.add(Declared {
                name,
                primitive,
                members: vec![id],
                lineage: vec![id],
                unit: None,
                record: None,
                span: None,
            });
        }
        for unit in UNITS {
            types.add_subtype(unit, Type::Number as TypeId);
        }
        types
    }
}

impl Types {
    fn add(&mut self, declared: Declared) {
        self.names.insert(declared.name.clone(), self.all.len());
        self.all.push(declared);
    }

    fn add_subtype(&mut self, name: &str, parent: TypeId) {
        let (id, mut declared) = (self.all.len(), self.all[parent].clone());
        declared.lineage.push(id);
        let own =
            UNITS.into_iter().find(|&unit| unit == name && declared.primitive == Type::Number);
        let unit = own.or(declared.unit);
        self.add(Declared { name: name.to_owned(), members: vec![id], unit, ..declared });
    }

    fn add_union(&mut self, name: &str, parts: &[TypeId]) {
        let gather = |list: fn(&Declared) -> &Vec<TypeId>| {
            let mut ids: Vec<_> =
                parts.iter().flat_map(|&id| list(&self.all[id])).copied().collect();
            ids.sort_unstable();
            ids.dedup();
            ids
        };
        let first = &self.all[parts[0]];
        self.add(Declared {
            name: name.to_owned(),
            primitive: first.primitive,
            members: gather(|part| &part.members),
            lineage: gather(|part| &part.lineage),
            unit: first.unit.filter(|_| parts.iter().all(|&id| self.all[id].unit == first.unit)),
            record: first.record,
            span: None,
        });
    }

    /// Gives the index of its definition, which is still empty.
    fn add_record(&mut self, name: &Name) -> usize {
        let (id, index) = (self.all.len(), self.records.len());
        Arc::make_mut(&mut self.records)
            .push(Definition { name: name.text.clone(), variants: Vec::new() });
        self.add(Declared {
            name: name.text.clone(),
            primitive: Type::Symbol,
            members: vec![id],
            lineage: vec![id],
            unit: None,
            record: Some(index),
            span: Some(name.span),
        });
        index
    }

    /// Whether a value can be of both types.
    pub fn overlap(&self, a: TypeId, b: TypeId) -> bool {
        let above = |high: TypeId, low: TypeId| {
            self.all[high].members.iter().any(|member| self.all[low].lineage.contains(member))
        };
        a == b || above(a, b) || above(b, a)
    }
}

/// The declarations of a layer that are still to be resolved, by name. `None` while under way.
type Pending<'a> = FxHashMap<&'a str, Option<&'a TypeDeclaration>>;

impl Builder<'_> {
    pub fn declare_types(&mut self, items: &[Item]) {
        let mut pending = Pending::default();
        let (mut order, mut records) = (Vec::new(), Vec::new());
        let (mut seen, mut branches) = (FxHashMap::default(), FxHashMap::default());
        for item in items {
            let name = match item {
                Item::Type(declaration) => &declaration.name,
                Item::RecordType(declaration) => &declaration.name,
                _ => continue,
            };
            if Type::ALL.iter().any(|ty| ty.name() == name.text) {
                let message = format!("`{}` is a built-in type", name.text);
                self.report(Diagnostic::new(Code::Redeclared, name.span, message));
            } else if let Some(first) = seen.insert(&name.text, name.span) {
                self.report(super::declare::redeclared(name, first));
            } else if let Item::Type(declaration) = item {
                pending.insert(&name.text, Some(declaration));
                order.push(name);
            } else if let Item::RecordType(declaration) = item {
                records.push((declaration, self.program.scope.types.add_record(name)));
            }
        }
        for name in order {
            self.resolve_type(name, &mut pending, 0);
        }
        for (declaration, index) in records {
            for name in declaration.variants.iter().filter_map(|variant| variant.0.as_ref()) {
                if let Some(first) = branches.insert(&name.text, name.span) {
                    self.report(super::declare::redeclared(name, first));
                }
                self.program.scope.types.branches.insert(name.text.clone(), index);
            }
            self.define_record(declaration, index);
        }
    }

    /// Declares the type first if it is pending, since types may be used above their declaration.
    fn resolve_type(
        &mut self,
        name: &Name,
        pending: &mut Pending<'_>,
        depth: usize,
    ) -> Option<TypeId> {
        let Some(entry) = pending.get_mut(name.text.as_str()) else { return self.named_type(name) };
        let Some(declaration) = entry.take() else {
            let message = format!("the type `{}` is defined by itself", name.text);
            self.report(Diagnostic::new(Code::UnknownType, name.span, message));
            return None;
        };
        let mut resolve =
            |part| (depth < limits::NESTING).then(|| self.resolve_type(part, pending, depth + 1));
        let parts: Option<Vec<Option<TypeId>>> = declaration.of.iter().map(&mut resolve).collect();
        pending.remove(name.text.as_str());
        let declared = match parts {
            Some(parts) => {
                let parts: Option<Vec<TypeId>> = parts.into_iter().collect();
                parts.and_then(|parts| self.add_type(declaration, &parts))
            }
            None => self.too_intricate(declaration),
        };
        if declared.is_none() {
            self.broken.insert(name.text.clone());
            self.program.scope.types.names.remove(&name.text);
        }
        declared
    }

    fn add_type(&mut self, declaration: &TypeDeclaration, parts: &[TypeId]) -> Option<TypeId> {
        let types = &mut self.program.scope.types;
        let first = types.all[parts[0]].primitive;
        if let Some(at) = parts.iter().position(|&part| types.all[part].record.is_some())
            && (declaration.subtype || parts.len() > 1)
        {
            let message =
                "a record or an algebraic data type can have an alias, but no subtype or union";
            self.report(Diagnostic::new(Code::TypeMismatch, declaration.of[at].span, message));
            return None;
        }
        if let Some(odd) = parts.iter().position(|&part| types.all[part].primitive != first) {
            let (one, other) = (first.name(), types.all[parts[odd]].primitive.name());
            let message = format!("a union cannot mix `{one}` and `{other}` types");
            self.report(Diagnostic::new(Code::TypeMismatch, declaration.of[odd].span, message));
            return None;
        }
        if declaration.subtype {
            types.add_subtype(&declaration.name.text, parts[0]);
        } else {
            types.add_union(&declaration.name.text, parts);
        }
        let id = types.all.len() - 1;
        types.all[id].span = Some(declaration.name.span);
        if types.all[id].lineage.len() > limits::RELATED_TYPES {
            return self.too_intricate(declaration);
        }
        Some(id)
    }

    fn too_intricate(&mut self, declaration: &TypeDeclaration) -> Option<TypeId> {
        let message = format!("the type `{}` is built from too many others", declaration.name.text);
        self.report(Diagnostic::new(Code::Limit, declaration.name.span, message));
        None
    }

    /// Reports a name that is not a type.
    pub fn named_type(&mut self, name: &Name) -> Option<TypeId> {
        let names = &self.program.scope.types.names;
        let found = names.get(&name.text).copied();
        if found.is_none() && !self.broken.contains(&name.text) && self.errors < limits::ERRORS {
            let message = format!("there is no type `{}`", name.text);
            let error = Diagnostic::new(Code::UnknownType, name.span, message)
                .hint("the built-in types are symbol, number, unsigned, float, Time and Duration");
            let error = match usual_meaning(&name.text) {
                Some(meant) => error.hint(format!("did you mean `{meant}`?")),
                None => error.suggest(&name.text, names.keys().map(String::as_str)),
            };
            self.report(error);
        }
        found
    }
}

/// What SQL and other languages mean by a type's name.
fn usual_meaning(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "string" | "str" | "text" | "varchar" | "char" => "symbol",
        "int" | "integer" | "bigint" | "long" | "i64" => "number",
        "double" | "real" | "decimal" | "numeric" | "f64" => "float",
        "date" | "datetime" | "timestamp" => "Time",
        "interval" => "Duration",
        _ => return None,
    })
}
