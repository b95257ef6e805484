//! Writes a valid program with a finite result, as directed by a string of bytes.
//!
//! A zero byte, like the end of the string, makes the simplest choice, so shrinking the bytes
//! shrinks the program.

use std::fmt::Write;

use crate::value::Type;

const NUMBERS: &[&str] = &["0", "1", "2", "3", "4", "-1", "4294967297", "9223372036854775807"];
const UNSIGNED: &[&str] = &["0", "1", "2", "3", "18446744073709551615"];
const FLOATS: &[&str] = &["0.0", "0.1", "1.5", "-2.25", "10000000000000000.0"];
const SYMBOLS: &[&str] = &["\"b\"", "\"a\"", "\"\"", "\"ab\""];
const COMPARATORS: &[&str] = &["<", "!=", "<=", ">", ">=", "="];

pub fn program_text(bytes: &[u8]) -> String {
    let mut writer = Writer {
        bytes: bytes.iter(),
        relations: Vec::new(),
        text: String::new(),
        names: 0,
        spread: 0,
    };
    writer.spread = 3 + writer.below(6);
    for _ in 0..2 + writer.below(2) {
        let relation = writer.declare(false);
        let count = writer.below(14);
        writer.facts(relation, count);
    }
    for _ in 0..1 + writer.below(4) {
        writer.layer();
    }
    writer.text
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    /// Drawn from finitely many values, however often a recursion goes round.
    finite: bool,
}

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    relations: Vec<Vec<Type>>,
    text: String,
    names: usize,
    /// How many of each type's constants this program uses. The first few are narrow.
    spread: usize,
}

impl Writer<'_> {
    fn below(&mut self, n: usize) -> usize {
        self.bytes.next().map_or(0, |&byte| usize::from(byte) % n)
    }

    fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == n - 1
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn constant(&mut self, ty: Type) -> String {
        let pool = match ty {
            Type::Number => NUMBERS,
            Type::Unsigned => UNSIGNED,
            Type::Float => FLOATS,
            Type::Symbol => SYMBOLS,
        };
        self.pick(&pool[..self.spread.min(pool.len())]).into()
    }

    fn fresh(&mut self, ty: Type, finite: bool, scope: &mut Vec<Variable>) -> String {
        self.names += 1;
        scope.push(Variable { name: format!("v{}", self.names), ty, finite });
        format!("v{}", self.names)
    }

    /// A variable of the scope, if it has one of that type, else a constant.
    fn known(&mut self, ty: Type, scope: &[Variable]) -> String {
        let fitting: Vec<_> = scope.iter().filter(|variable| variable.ty == ty).collect();
        if fitting.is_empty() || self.one_in(12) {
            self.constant(ty)
        } else {
            self.pick(&fitting).name.clone()
        }
    }

    fn declare(&mut self, equivalence: bool) -> usize {
        let arity = if equivalence { 2 } else { self.pick(&[2, 2, 2, 1, 3, 3, 2, 4, 0, 7]) };
        let mixed = !equivalence && self.one_in(3);
        let types: Vec<_> =
            (0..arity).map(|_| if mixed { self.pick(&Type::ALL) } else { Type::Number }).collect();
        let columns: Vec<_> =
            types.iter().enumerate().map(|(n, ty)| format!("c{n}: {}", ty.name())).collect();
        let kind = if equivalence { " eqrel" } else { "" };
        writeln!(self.text, ".decl r{}({}){kind}", self.relations.len(), columns.join(", "))
            .unwrap();
        self.relations.push(types);
        self.relations.len() - 1
    }

    fn facts(&mut self, relation: usize, count: usize) {
        let serial = self.one_in(4);
        for row in 0..count {
            let types = self.relations[relation].clone().into_iter().enumerate();
            let value = |(column, ty)| {
                if serial && (column, ty) == (0, Type::Number) {
                    row.to_string()
                } else {
                    self.constant(ty)
                }
            };
            let values: Vec<_> = types.map(value).collect();
            writeln!(self.text, "r{relation}({}).", values.join(", ")).unwrap();
        }
    }

    /// One or two relations that may depend on each other.
    fn layer(&mut self) {
        let (earlier, recursive, subsumed) = (self.relations.len(), self.one_in(2), self.one_in(6));
        for _ in 0..1 + usize::from(recursive && self.one_in(3)) {
            let equivalence = !subsumed && self.one_in(8);
            self.declare(equivalence);
        }
        for head in earlier..self.relations.len() {
            let facts = if self.one_in(4) { 3 } else { 0 };
            self.facts(head, facts);
            self.rule(head, earlier, false);
            for _ in 0..self.below(2) + usize::from(recursive) {
                // What subsumption leaves of a recursion is defined only for monotone rules.
                self.rule(head, earlier, recursive && !subsumed);
            }
            if subsumed && !self.relations[head].is_empty() {
                self.subsumption(head);
            }
        }
    }

    fn subsumption(&mut self, relation: usize) {
        let keys =
            self.relations[relation].iter().enumerate().skip(1).map(|(n, _)| n).collect::<Vec<_>>();
        let rest: String = keys
            .iter()
            .map(|n| if self.one_in(3) { ", _".into() } else { format!(", k{n}") })
            .collect();
        let comparator = self.pick(&["<", ">", "<="]);
        writeln!(self.text, "r{relation}(a{rest}) <= r{relation}(b{rest}) :- a {comparator} b.")
            .unwrap();
    }

    fn rule(&mut self, head: usize, earlier: usize, recursive: bool) {
        let (mut scope, mut body) = (Vec::new(), Vec::new());
        for atom in 0..1 + self.below(3) {
            let own = recursive && (atom == 0 || self.one_in(3));
            let relation = if own {
                earlier + self.below(self.relations.len() - earlier)
            } else {
                self.below(earlier)
            };
            body.push(self.atom(relation, &mut scope));
        }
        let first_atom = scope.clone();
        for _ in 0..self.pick(&[0, 1, 1, 2, 3]) {
            body.push(self.extra(earlier, &mut scope, 2));
        }
        scope.retain(|variable| variable.finite || !recursive);
        let mut args: Vec<_> =
            self.relations[head].clone().into_iter().map(|ty| self.known(ty, &scope)).collect();
        if let (Some(first), Some(passed)) = (args.first_mut(), first_atom.first())
            && passed.ty == self.relations[head][0]
            && self.one_in(2)
        {
            *first = passed.name.clone();
        }
        writeln!(self.text, "r{head}({}) :- {}.", args.join(", "), body.join(", ")).unwrap();
    }

    fn atom(&mut self, relation: usize, scope: &mut Vec<Variable>) -> String {
        let before = scope.clone();
        let args = self.relations[relation].clone().into_iter().map(|ty| match self.below(16) {
            0..7 if before.iter().any(|variable| variable.ty == ty) => self.known(ty, &before),
            13 => self.known(ty, scope),
            14 | 15 => "_".into(),
            _ => self.fresh(ty, true, scope),
        });
        format!("r{relation}({})", args.collect::<Vec<_>>().join(", "))
    }

    /// A literal other than a positive atom.
    fn extra(&mut self, earlier: usize, scope: &mut Vec<Variable>, depth: usize) -> String {
        if scope.is_empty() {
            return format!("{} = 1", self.fresh(Type::Number, true, scope));
        }
        let Variable { name, ty, .. } = self.pick(scope);
        match self.below(10) {
            0..3 => format!("{name} {} {}", self.pick(COMPARATORS), self.known(ty, scope)),
            3 => format!("{} {} {name}", self.expression(&name, ty, scope), self.pick(COMPARATORS)),
            4 => {
                let relation = self.below(earlier);
                let types = self.relations[relation].clone().into_iter();
                let args =
                    types.map(|ty| if self.one_in(4) { "_".into() } else { self.known(ty, scope) });
                format!("!r{relation}({})", args.collect::<Vec<_>>().join(", "))
            }
            5 if ty == Type::Number => {
                let value = self.expression(&name, ty, scope);
                format!("{} = {value} % 5", self.fresh(ty, true, scope))
            }
            6 if ty == Type::Number => {
                let (to, step) = (self.known(ty, scope), self.pick(&["", ", 2", ", -1", ", 0"]));
                let result = if self.one_in(3) {
                    self.known(ty, scope)
                } else {
                    self.fresh(ty, true, scope)
                };
                format!("{result} = range({name} % 4, {to} % 5{step})")
            }
            7.. if depth > 0 => self.aggregate(earlier, scope, depth - 1),
            _ => {
                let value = self.expression(&name, ty, scope);
                format!("{} = {value}", self.fresh(ty, false, scope))
            }
        }
    }

    fn expression(&mut self, variable: &str, ty: Type, scope: &[Variable]) -> String {
        let other = self.known(ty, scope);
        match ty {
            Type::Symbol => format!("cat({variable}, {other})"),
            _ => format!("({variable} {} {other})", self.pick(&["+", "-", "*", "/"])),
        }
    }

    fn aggregate(&mut self, earlier: usize, scope: &mut Vec<Variable>, depth: usize) -> String {
        let (mut inner, mut body) = (scope.clone(), Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let relation = self.below(earlier);
            body.push(self.atom(relation, &mut inner));
        }
        let local = inner[scope.len()..].to_vec();
        for _ in 0..self.below(3) {
            body.push(match local.is_empty() || self.one_in(3) {
                true => self.extra(earlier, &mut inner, depth),
                false => {
                    let Variable { name, ty, .. } = self.pick(&local);
                    format!("{name} {} {}", self.pick(COMPARATORS), self.known(ty, scope))
                }
            });
        }
        let (mut function, mut ty) = ("count".to_string(), Type::Number);
        if !local.is_empty() && !self.one_in(4) {
            let target = self.pick(&local);
            let choices = if target.ty == Type::Symbol { 2 } else { 4 };
            let name = self.pick(&["min", "max", "sum", "mean"][..choices]);
            let value = if self.one_in(5) {
                self.expression(&target.name, target.ty, &local)
            } else {
                target.name
            };
            function = format!(
                "{name} {}",
                if value.starts_with('(') { format!("0 + {value}") } else { value }
            );
            ty = if name == "mean" { Type::Float } else { target.ty };
        }
        let result =
            if self.one_in(6) { self.known(ty, scope) } else { self.fresh(ty, false, scope) };
        format!("{result} = {function} : {{ {} }}", body.join(", "))
    }
}
