//! Type inference: expressions that must have one type share a set of the types still possible.

use crate::program::Span;
use crate::record::Field;
use crate::value::{Type, TypeSet};

/// Stands for the type of an expression.
pub(super) type Node = usize;

/// A quoted date is text, unless it stands where a number must.
pub(super) const DATE: TypeSet = TypeSet::of(&[Type::Number, Type::Symbol]);

#[derive(Default)]
pub(super) struct Inference(Vec<Entry>);

#[derive(Clone, Copy)]
struct Entry {
    parent: Node,
    possible: TypeSet,
    /// Which declared record type it is, once that is known.
    record: Option<usize>,
    /// What last narrowed `possible`.
    cause: Span,
}

impl Inference {
    pub fn node(&mut self, possible: TypeSet, cause: Span) -> Node {
        self.0.push(Entry { parent: self.0.len(), possible, record: None, cause });
        self.0.len() - 1
    }

    pub fn record_node(&mut self, record: usize, cause: Span) -> Node {
        let node = self.node(TypeSet::RECORD, cause);
        self.0[node].record = Some(record);
        node
    }

    /// For a column, a field or a cast.
    pub fn declared(&mut self, primitive: Type, record: Option<usize>, cause: Span) -> Node {
        match record {
            Some(record) => self.record_node(record, cause),
            None => self.node(TypeSet::of(&[primitive]), cause),
        }
    }

    pub fn record(&self, node: Node) -> Option<usize> {
        self.0[self.root(node)].record
    }

    pub fn are_one(&self, a: Node, b: Node) -> bool {
        self.root(a) == self.root(b)
    }

    fn root(&self, mut node: Node) -> Node {
        while self.0[node].parent != node {
            node = self.0[node].parent;
        }
        node
    }

    /// Whether the two can have one type. If not, nothing changes.
    pub fn unify(&mut self, a: Node, b: Node) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        let (old, new) = (a.min(b), a.max(b));
        let Some(common) = self.0[old].possible.meet(self.0[new].possible) else { return false };
        let record = match (self.0[old].record, self.0[new].record) {
            (Some(one), Some(other)) if one != other => return false,
            (one, other) => one.or(other),
        };
        if (common, record) != (self.0[old].possible, self.0[old].record) {
            self.0[old] = Entry { parent: old, possible: common, record, cause: self.0[new].cause };
        }
        self.0[new].parent = old;
        true
    }

    pub fn cause(&self, node: Node) -> Span {
        self.0[self.root(node)].cause
    }

    /// Where a choice is left, as for a whole numeral alone, it is `number`.
    pub fn settle(&self, node: Node) -> Type {
        match self.0[self.root(node)].possible {
            DATE | TypeSet::RECORD => Type::Symbol,
            possible => possible.members().next().unwrap_or(Type::Number),
        }
    }

    pub fn field(&self, node: Node) -> Field {
        match self.0[self.root(node)].possible {
            TypeSet::RECORD => Field::Record,
            _ => Field::Plain(self.settle(node)),
        }
    }
}
