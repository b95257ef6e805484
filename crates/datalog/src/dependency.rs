//! Which relations need which, and programs cut down accordingly.
//!
//! Cutting never renumbers relations: those left out stay declared, and empty.

use crate::compile::stratify::stratify;
use crate::program::{Atom, Literal, Program, RelationId, RelationKind, Span};

#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    pub on: RelationId,
    pub how: Use,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Positive,
    Negative,
    Aggregated,
    /// As the input of an operator.
    Computed,
    /// As a positive premise of a subsumption.
    Pruning,
}

/// Visits every atom of `body`, those in aggregates too.
pub fn visit_atoms<'a>(body: &'a [Literal], visit: &mut dyn FnMut(&'a Atom, Use)) {
    for literal in body {
        match literal {
            Literal::Positive(atom) => visit(atom, Use::Positive),
            Literal::Negative(atom) => visit(atom, Use::Negative),
            Literal::Aggregate(aggregate) => {
                visit_atoms(&aggregate.body, &mut |atom, _| visit(atom, Use::Aggregated));
            }
            Literal::Comparison(_) | Literal::Range(_) => {}
        }
    }
}

impl Program {
    /// What each relation uses directly.
    pub fn dependencies(&self) -> Vec<Vec<Dependency>> {
        let mut graph = vec![Vec::new(); self.relations.len()];
        let rules = self.rules.iter().map(|rule| (&rule.head, &rule.body, Use::Positive));
        let pruning =
            self.subsumptions.iter().map(|rule| (&rule.dominated, &rule.body, Use::Pruning));
        for (head, body, positive) in rules.chain(pruning) {
            visit_atoms(body, &mut |atom, how| {
                let how = if how == Use::Positive { positive } else { how };
                graph[head.relation].push(Dependency { on: atom.relation, how, span: atom.span });
            });
        }
        for (uses, relation) in graph.iter_mut().zip(&self.relations) {
            if let RelationKind::Computed(operator) = &relation.kind {
                let input = |&on| Dependency { on, how: Use::Computed, span: operator.span };
                uses.extend(operator.inputs.iter().map(input));
            }
        }
        graph
    }

    /// For each relation, whether it can hold more than it is given.
    pub fn derived(&self) -> Vec<bool> {
        let closes = |kind: &RelationKind| !matches!(kind, RelationKind::Plain);
        let mut derived: Vec<bool> = self.relations.iter().map(|one| closes(&one.kind)).collect();
        self.rules.iter().for_each(|rule| derived[rule.head.relation] = true);
        derived
    }

    /// For each relation, whether it is one of `wanted` or one of them depends on it.
    pub fn needs(&self, wanted: &[RelationId]) -> Vec<bool> {
        let graph = self.dependencies();
        let mut needed = vec![false; graph.len()];
        let mut waiting = wanted.to_vec();
        while let Some(relation) = waiting.pop() {
            if !std::mem::replace(&mut needed[relation], true) {
                waiting.extend(graph[relation].iter().map(|used| used.on));
            }
        }
        needed
    }

    /// The program with only what `wanted` depend on. The rest lose their `.input` and `.output`.
    pub fn sliced(&self, wanted: &[RelationId]) -> Self {
        let needed = self.needs(wanted);
        let mut program = self.defining(&needed);
        for (relation, _) in program.relations.iter_mut().zip(needed).filter(|pair| !pair.1) {
            (relation.inputs, relation.outputs, relation.print_size) = Default::default();
        }
        program
    }

    /// The program in which `given` hold just the tuples that they are handed.
    pub fn given(&self, given: &[RelationId]) -> Self {
        let mut defined = vec![true; self.relations.len()];
        given.iter().for_each(|&relation| defined[relation] = false);
        self.defining(&defined)
    }

    fn defining(&self, kept: &[bool]) -> Self {
        let mut program = Self {
            relations: self.relations.clone(),
            rules: self.rules.iter().filter(|rule| kept[rule.head.relation]).cloned().collect(),
            subsumptions: self.subsumptions.clone(),
            strata: Vec::new(),
            symbols: self.symbols.clone(),
            files: self.files.clone(),
            scope: self.scope.clone(),
        };
        program.subsumptions.retain(|rule| kept[rule.dominated.relation]);
        for (relation, _) in program.relations.iter_mut().zip(kept).filter(|pair| !pair.1) {
            relation.kind = RelationKind::Plain;
        }
        // Dropping rules cannot make a cycle.
        stratify(&mut program);
        program
    }
}
