//! Type inference: expressions that must have one type share a set of the types still possible.

use crate::program::Span;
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
    /// What last narrowed `possible`.
    cause: Span,
}

impl Inference {
    pub fn node(&mut self, possible: TypeSet, cause: Span) -> Node {
        self.0.push(Entry { parent: self.0.len(), possible, cause });
        self.0.len() - 1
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
        if common != self.0[old].possible {
            self.0[old] = Entry { parent: old, possible: common, cause: self.0[new].cause };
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
            DATE => Type::Symbol,
            possible => possible.members().next().unwrap_or(Type::Number),
        }
    }

    /// "a number", "an unsigned".
    pub fn describe(&self, node: Node) -> String {
        let ty = self.settle(node);
        format!("{} {}", if ty == Type::Unsigned { "an" } else { "a" }, ty.name())
    }
}
