//! The few values that each column draws from.
//!
//! Random values would almost never join or tie. So columns that the rules connect share one small
//! set: the constants that the rules under test use there, their neighbours, and a few plain values.

use std::collections::BTreeMap;

use lifeworld_core::Time;
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{
    Atom, Column, Expr, Literal as Premise, Program, RelationId, RelationKind, Rule, Term,
};
use lifeworld_datalog::unit::Unit;
use lifeworld_datalog::value::{Type, Word, to_float, to_number};

use crate::testing::literal::Literal;
use crate::testing::stage::DEFAULT_NOW;

/// A constant below this, beside a time, is taken for a duration: twenty years.
const LONGEST_DURATION: u64 = 20 * 365 * Time::DAY as u64;

pub struct Domains<'p> {
    program: &'p Program,
    /// The node of each relation's first column. The other nodes are rules' variables.
    first_nodes: Vec<usize>,
    parents: Vec<usize>,
    constants: Vec<(usize, Type, Word)>,
}

/// One rule on its way into the graph.
struct Scope<'r> {
    rule: &'r Rule,
    first_node: usize,
    is_tested: bool,
}

impl<'p> Domains<'p> {
    /// Constants come only from the rules that `is_tested` picks.
    pub fn new(program: &'p Program, is_tested: impl Fn(&Rule) -> bool) -> Self {
        let mut domains =
            Self { program, first_nodes: Vec::new(), parents: Vec::new(), constants: Vec::new() };
        for relation in &program.relations {
            let first = domains.add_nodes(relation.columns.len());
            domains.first_nodes.push(first);
        }
        for rule in &program.rules {
            let scope = Scope {
                rule,
                first_node: domains.add_nodes(rule.variables.len()),
                is_tested: is_tested(rule),
            };
            domains.atom(&rule.head, &scope);
            domains.body(&rule.body, &scope);
        }
        for (id, relation) in program.relations.iter().enumerate() {
            if let RelationKind::Computed(operator) = &relation.kind {
                operator.inputs.iter().for_each(|&input| domains.join_namesakes(id, input));
                operator
                    .inputs
                    .windows(2)
                    .for_each(|pair| domains.join_namesakes(pair[0], pair[1]));
            }
        }
        domains
    }

    /// The constants that the rules under test use for a column of symbols.
    pub fn mentioned(&self, relation: RelationId, column: usize) -> Vec<String> {
        let mut texts: Vec<_> = self
            .constants(relation, column)
            .map(|word| self.program.symbols[word as usize].clone())
            .collect();
        texts.sort();
        texts.dedup();
        texts
    }

    /// Simplest first.
    pub fn of(&self, relation: RelationId, index: usize) -> Vec<Literal> {
        let column = &self.program.relations[relation].columns[index];
        if let Some(record) = &column.record {
            return record.examples().into_iter().map(|text| Value::Symbol(text.into())).collect();
        }
        let constants = self.constants(relation, index);
        let values: Vec<Literal> = match column.ty {
            Type::Symbol => {
                let plain = ["a", "b", "c"].map(String::from);
                plain
                    .into_iter()
                    .chain(self.mentioned(relation, index))
                    .map(|text| Value::Symbol(text.into()))
                    .collect()
            }
            Type::Float => {
                let near = constants
                    .map(to_float)
                    .flat_map(|x| [x, (x * 10.0 - 1.0) / 10.0, (x * 10.0 + 1.0) / 10.0]);
                [0.0, 1.0, 0.5, 0.25, 2.0, -1.0].into_iter().chain(near).map(Value::Float).collect()
            }
            Type::Unsigned => {
                let near = constants.flat_map(|x| [x, x.saturating_sub(1), x.saturating_add(1)]);
                (0..5).chain(near).map(Value::Unsigned).collect()
            }
            Type::Number => numbers(column, constants.map(to_number).collect())
                .into_iter()
                .map(Value::Number)
                .collect(),
        };
        let mut distinct = Vec::new();
        for value in values {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        distinct
    }

    fn constants(&self, relation: RelationId, column: usize) -> impl Iterator<Item = Word> {
        let (class, ty) = (
            self.root(self.first_nodes[relation] + column),
            self.program.relations[relation].columns[column].ty,
        );
        self.constants
            .iter()
            .filter(move |it| it.1 == ty && self.root(it.0) == class)
            .map(|it| it.2)
    }

    fn atom(&mut self, atom: &Atom, scope: &Scope<'_>) {
        for (index, (term, column)) in
            atom.args.iter().zip(&self.program.relations[atom.relation].columns).enumerate()
        {
            let node = self.first_nodes[atom.relation] + index;
            match *term {
                Term::Variable(variable) => self.join(node, scope.first_node + variable),
                Term::Constant(word) if scope.is_tested => {
                    self.constants.push((node, column.ty, word))
                }
                _ => {}
            }
        }
    }

    fn body(&mut self, body: &[Premise], scope: &Scope<'_>) {
        for premise in body {
            match premise {
                Premise::Positive(atom) | Premise::Negative(atom) => self.atom(atom, scope),
                Premise::Comparison(it) => self.relate(&[&it.left, &it.right], it.ty, scope),
                Premise::Range(it) => {
                    self.relate(&[&Expr::Variable(it.result), &it.from, &it.to], it.ty, scope)
                }
                Premise::Aggregate(it) => {
                    self.body(&it.body, scope);
                    it.target.iter().for_each(|target| {
                        self.relate(&[&Expr::Variable(it.result), target], it.ty, scope)
                    });
                }
            }
        }
    }

    /// Variables of one type that meet in expressions share their values, and the constants there.
    fn relate(&mut self, expressions: &[&Expr], ty: Type, scope: &Scope<'_>) {
        let mut pending: Vec<_> = expressions.iter().map(|&expression| (expression, ty)).collect();
        let (mut nodes, mut constants) = (BTreeMap::new(), Vec::new());
        while let Some((expression, ty)) = pending.pop() {
            match expression {
                Expr::Variable(variable) => {
                    let node = scope.first_node + variable;
                    let first =
                        *nodes.entry(scope.rule.variables[*variable].ty.name()).or_insert(node);
                    self.join(first, node);
                }
                Expr::Constant(word) => constants.push((ty, *word)),
                // A call records only its first argument's type, which the others may not share.
                Expr::Call(_, ty, arguments) => {
                    let count = if *ty == Type::Symbol { 1 } else { arguments.len() };
                    pending.extend(arguments.iter().take(count).map(|argument| (argument, *ty)));
                }
            }
        }
        let is_plausible = |&(ty, word): &(Type, Word)| match ty {
            Type::Symbol => (word as usize) < self.program.symbols.len(),
            Type::Float => to_float(word).is_normal(),
            Type::Number | Type::Unsigned => true,
        };
        constants.retain(|constant| scope.is_tested && is_plausible(constant));
        self.constants.extend(
            constants.into_iter().filter_map(|(ty, word)| Some((*nodes.get(ty.name())?, ty, word))),
        );
    }

    fn join_namesakes(&mut self, a: RelationId, b: RelationId) {
        let relations = &self.program.relations;
        for (index, column) in relations[a].columns.iter().enumerate() {
            if let Some(other) =
                relations[b].columns.iter().position(|other| other.name == column.name)
            {
                self.join(self.first_nodes[a] + index, self.first_nodes[b] + other);
            }
        }
    }

    fn add_nodes(&mut self, count: usize) -> usize {
        let first = self.parents.len();
        self.parents.extend(first..first + count);
        first
    }

    fn join(&mut self, a: usize, b: usize) {
        let roots = [self.root(a), self.root(b)];
        for node in [a, b, roots[0], roots[1]] {
            self.parents[node] = roots[0].min(roots[1]);
        }
    }

    fn root(&self, mut node: usize) -> usize {
        while self.parents[node] != node {
            node = self.parents[node];
        }
        node
    }
}

fn numbers(column: &Column, mut constants: Vec<i64>) -> Vec<i64> {
    constants.retain(|&constant| !Time::from_micros(constant).is_open());
    constants.sort_unstable_by_key(|constant| (constant.unsigned_abs(), *constant));
    let around = |centres: &[i64], step: i64| -> Vec<i64> {
        centres
            .iter()
            .flat_map(|&centre| [centre, centre.saturating_sub(step), centre.saturating_add(step)])
            .collect()
    };
    let (mut durations, instants): (Vec<i64>, Vec<i64>) =
        constants.iter().partition(|it| it.unsigned_abs() < LONGEST_DURATION);
    durations.retain(|duration| duration.abs() >= Time::SECOND);
    match column.unit() {
        Unit::Plain if column.type_name == "Flag" => vec![0, 1],
        Unit::Plain => (0..6).chain(around(&constants, 1)).chain([-1]).collect(),
        Unit::Duration => {
            (0..3).map(|hours| hours * Time::HOUR).chain(around(&durations, Time::MINUTE)).collect()
        }
        // Times lie in the past, whole days apart and apart by each duration that the rules mention.
        Unit::Time => {
            let gaps =
                (0..5).map(|days| days * Time::DAY).chain(durations.iter().flat_map(|duration| {
                    let duration = duration.abs();
                    [duration, duration / 2, duration + Time::DAY, 2 * duration]
                }));
            gaps.map(|gap| DEFAULT_NOW.micros() - gap).chain(around(&instants, Time::DAY)).collect()
        }
    }
}
