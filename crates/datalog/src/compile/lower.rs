//! Lowering one alternative of a rule: names become ids, and nested expressions become literals.
//!
//! Types are not known until the whole rule is seen. Until `finish` fills them in, every `ty` here
//! is a placeholder, and an [`Expr::Constant`] is an index into [`Lowering::constants`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::alternatives::{Premise, alternatives, too_many_premises};
use super::builder::Builder;
use super::infer::{Inference, Node};
use super::record::Written;
use super::types::TypeId;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::{
    Atom, Comparator, Comparison, Expr, Literal, RelationId, RelationKind, Rule, Span, Subsumption,
    Term, VariableId,
};
use crate::syntax::ast::{self, Call, Constant, ExprKind, Test};
use crate::value::{Type, TypeSet};

pub(super) const UNKNOWN: Type = Type::Number;

pub(super) struct Lowering<'b, 'p> {
    pub builder: &'b mut Builder<'p>,
    pub types: Inference,
    pub variables: Vec<Slot>,
    pub constants: Vec<(Constant, Node, Span)>,
    pub records: Vec<Written>,
    pub span: Span,
    pub failed: bool,
    pub premises: usize,
}

/// A variable.
pub(super) struct Slot {
    pub name: Option<String>,
    pub node: Node,
    /// Where it first stands.
    pub span: Span,
    /// The declared types of the columns that it stands in.
    columns: Vec<(TypeId, Span)>,
}

/// The body of a rule or of an aggregate.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub names: FxHashMap<&'a str, VariableId>,
    /// The names that get a value other than from the inside of an aggregate.
    pub bound: FxHashSet<&'a str>,
    pub body: Vec<Literal>,
}

impl Builder<'_> {
    pub fn rule(&mut self, rule: &ast::Rule) {
        self.warn_of_singletons(rule.heads.iter(), &rule.body);
        let most = limits::ALTERNATIVES / rule.heads.len();
        let bodies = match alternatives(&rule.body, most, rule.span) {
            Ok(bodies) => bodies,
            Err(error) => return self.report(*error),
        };
        let known = self.diagnostics.len();
        for (head, premises) in rule.heads.iter().flat_map(|h| bodies.iter().map(move |b| (h, b))) {
            let mut lowering = Lowering::new(self, rule.span);
            let mut block = Block::default();
            lowering.premises(&mut block, premises, &head.args);
            let head = lowering.head(&mut block, head);
            if let (Some((mut body, variables)), Some(head)) = (lowering.finish(block, &[]), head) {
                // What the head computes comes last.
                let is_named = |id: VariableId| variables[id].name.is_some();
                body.sort_by_key(|it| {
                    it.span().start < head.span.end && it.record_part(is_named).is_none()
                });
                self.program.rules.push(Rule { head, body, variables, span: rule.span });
            }
            self.drop_repeats(known);
        }
    }

    pub fn subsumption(&mut self, rule: &ast::Subsumption) {
        let ast::Subsumption { dominated, dominating, body, span } = rule;
        if dominated.name.text != dominating.name.text {
            let message = "both sides of a subsumption must be the same relation";
            return self.report(Diagnostic::new(Code::BadDirective, dominating.name.span, message));
        }
        let bodies = match alternatives(body, limits::ALTERNATIVES, *span) {
            Ok(bodies) => bodies,
            Err(error) => return self.report(*error),
        };
        let known = self.diagnostics.len();
        for premises in &bodies {
            let mut lowering = Lowering::new(self, *span);
            let mut block = Block::default();
            let args = || dominated.args.iter().chain(&dominating.args);
            block.bound.extend(args().flat_map(super::aggregate::matched_names));
            lowering.premises(&mut block, premises, args());
            let sides = [dominated, dominating].map(|side| lowering.atom(&mut block, side));
            let [Some(dominated), Some(dominating)] = sides else { break };
            let relation = &lowering.builder.program.relations[dominated.relation];
            if !matches!(relation.kind, RelationKind::Plain) {
                let message = "subsumption cannot apply to an `eqrel` or computed relation";
                return self.report(Diagnostic::new(Code::BadDirective, dominated.span, message));
            }
            if let Some((body, variables)) = lowering.finish(block, &[&dominated, &dominating]) {
                let lowered = Subsumption { dominated, dominating, body, variables, span: *span };
                self.program.subsumptions.push(lowered);
            }
            self.drop_repeats(known);
        }
    }

    /// The alternatives of a rule share premises, and so their errors.
    fn drop_repeats(&mut self, known: usize) {
        for diagnostic in self.diagnostics.split_off(known) {
            if self.diagnostics[known..].contains(&diagnostic) {
                self.errors -= usize::from(diagnostic.is_error());
            } else {
                self.diagnostics.push(diagnostic);
            }
        }
    }
}

impl<'b, 'p> Lowering<'b, 'p> {
    pub fn new(builder: &'b mut Builder<'p>, span: Span) -> Self {
        let (types, variables, constants, records) = Default::default();
        Self { builder, types, variables, constants, records, span, failed: false, premises: 0 }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.failed |= diagnostic.is_error();
        self.builder.report(diagnostic);
    }

    pub fn variable(&mut self, name: Option<&str>, span: Span) -> VariableId {
        let node = self.types.node(TypeSet::ANY_OR_RECORD, span);
        self.variables.push(Slot {
            name: name.map(str::to_owned),
            node,
            span,
            columns: Vec::new(),
        });
        self.variables.len() - 1
    }

    /// Counts a literal against the limit. Witnesses copy bodies, so it must be asked as they go.
    pub fn has_room(&mut self) -> bool {
        self.premises += 1;
        if self.premises == limits::PREMISES + 1 {
            self.report(too_many_premises(self.span));
        }
        self.premises <= limits::PREMISES
    }

    /// Lowers `premises` into `block`. `results` are the head's arguments or the aggregate's target.
    pub fn premises<'a>(
        &mut self,
        block: &mut Block<'a>,
        premises: &[Premise<'a>],
        results: impl IntoIterator<Item = &'a ast::Expr>,
    ) {
        let mut has_aggregate = false;
        let inside = premises.iter().flat_map(|premise| premise.test.expressions());
        for root in results.into_iter().chain(inside) {
            root.walk(&mut |expr| {
                has_aggregate |= matches!(expr.kind, ExprKind::Aggregate(_));
                if let Some(name) = expr.variable() {
                    block.names.entry(name).or_insert_with(|| self.variable(Some(name), expr.span));
                }
            });
        }
        if has_aggregate {
            super::aggregate::bind_names(premises, &mut block.bound);
        }
        // Atoms first: their columns are what a reader takes a variable's type from.
        let is_atom = |premise: &&Premise<'_>| matches!(premise.test, Test::Atom(_));
        let others = premises.iter().filter(|premise| !is_atom(premise));
        for premise in premises.iter().filter(is_atom).chain(others) {
            if self.has_room() {
                self.premise(block, premise);
            }
        }
    }

    fn premise<'a>(&mut self, block: &mut Block<'a>, premise: &Premise<'a>) {
        let Premise { test, negated, span } = *premise;
        let turned = |plain: Comparator| if negated { plain.negated() } else { plain };
        let (comparator, left, right) = match test {
            Test::Atom(call) if self.is_text_test(call) => {
                let (call, _) = self.call(block, call, None);
                (turned(Comparator::NotEqual), call, self.zero(span))
            }
            Test::Atom(call) => {
                let literal = if negated { Literal::Negative } else { Literal::Positive };
                let atom = self.atom(block, call);
                return block.body.extend(atom.map(|atom| literal(Atom { span, ..atom })));
            }
            Test::Truth(truth, _) if *truth != negated => return,
            Test::Truth(..) => (Comparator::NotEqual, self.zero(span), self.zero(span)),
            Test::Compare(comparator, left, right) => {
                let Some((left, right)) =
                    self.sides(block, turned(*comparator), [left, right], span)
                else {
                    return;
                };
                (turned(*comparator), left, right)
            }
        };
        block.body.push(Literal::Comparison(Comparison {
            comparator,
            ty: UNKNOWN,
            left,
            right,
            span,
        }));
    }

    fn is_text_test(&self, call: &Call) -> bool {
        let name = call.name.text.as_str();
        matches!(name, "match" | "contains") && !self.builder.relations.contains_key(name)
    }

    fn zero(&mut self, span: Span) -> Expr {
        self.constant(&Constant::Whole(0), span).0
    }

    /// `None` where an aggregate or a range took the other side for its result.
    fn sides<'a>(
        &mut self,
        block: &mut Block<'a>,
        comparator: Comparator,
        mut sides: [&'a ast::Expr; 2],
        span: Span,
    ) -> Option<(Expr, Expr)> {
        let equal = comparator == Comparator::Equal;
        let lone = |side: &ast::Expr| side.variable().is_some();
        let swapped = equal && !lone(sides[0]) && lone(sides[1]);
        if swapped {
            sides.reverse();
        }
        let (left, left_node) = self.expression(block, sides[0], None);
        let result = match left {
            Expr::Variable(variable) if equal && lone(sides[0]) => Some((variable, span)),
            _ => None,
        };
        let (right, right_node) = self.expression(block, sides[1], result);
        self.agree(sides[1], right_node, left_node, |this| {
            format!("`{}` is", this.builder.program.excerpt(sides[0].span))
        });
        let taken = matches!((&right, result), (Expr::Variable(a), Some((b, _))) if *a == b);
        (!taken || lone(sides[1])).then_some(if swapped { (right, left) } else { (left, right) })
    }

    fn head<'a>(&mut self, block: &mut Block<'a>, call: &'a Call) -> Option<Atom> {
        for arg in call.args.iter().filter(|arg| matches!(arg.kind, ExprKind::Wildcard)) {
            let error = Diagnostic::new(Code::Unbound, arg.span, "a head cannot have `_`");
            self.report(error.hint("every column of a derived tuple needs a value"));
        }
        let atom = self.atom(block, call)?;
        self.check_complete(atom.relation, call);
        if let RelationKind::Computed(operator) =
            &self.builder.program.relations[atom.relation].kind
        {
            let message = format!("`{}` is computed, so it cannot have rules", call.name.text);
            let error = Diagnostic::new(Code::BadOperator, call.name.span, message);
            self.report(error.note(operator.span, "computed here"));
        }
        Some(atom)
    }

    pub fn atom<'a>(&mut self, block: &mut Block<'a>, call: &'a Call) -> Option<Atom> {
        let relation = self.builder.relation(&call.name);
        let Some((relation, columns)) =
            relation.and_then(|id| Some((id, self.columns_of(id, call)?)))
        else {
            // Its variables still count as bound, so that the mistake is reported once.
            self.failed = true;
            let names = call.args.iter().flat_map(super::aggregate::matched_names);
            let args = names.map(|name| Term::Variable(block.names[name])).collect();
            block.body.push(Literal::Positive(Atom {
                relation: usize::MAX,
                args,
                span: call.span,
            }));
            return None;
        };
        let mut args = vec![Term::Any; self.builder.program.relations[relation].columns.len()];
        for (column, arg) in columns.into_iter().zip(&call.args) {
            args[column] = self.term(block, relation, column, arg);
        }
        Some(Atom { relation, args, span: call.span })
    }

    fn term<'a>(
        &mut self,
        block: &mut Block<'a>,
        relation: RelationId,
        column: usize,
        arg: &'a ast::Expr,
    ) -> Term {
        if matches!(arg.kind, ExprKind::Wildcard) {
            return Term::Any;
        }
        let declared = &self.builder.program.relations[relation].columns[column];
        let (ty, record) = (declared.ty, declared.record.as_ref().map(|record| record.index));
        let (wanted, records) = (self.types.declared(ty, record, arg.span), self.records.len());
        let (mut value, node) = self.expression(block, arg, None);
        let agrees = self.agree(arg, node, wanted, |lowering| {
            let relation = &lowering.builder.program.relations[relation];
            format!("column `{}` of `{}` is", relation.columns[column].name, relation.name)
        });
        match value {
            Expr::Variable(variable) => {
                if agrees && arg.variable().is_some() {
                    self.check_declared_type(variable, relation, column, arg.span);
                }
                Term::Variable(variable)
            }
            _ if !agrees => Term::Constant(0),
            // With no variable in it, nothing later can change its type.
            _ if value.all_variables(&mut |_| false) && self.records.len() == records => {
                self.settle(&mut value, arg.span);
                Term::Constant(if let Expr::Constant(word) = value { word } else { 0 })
            }
            _ => {
                let variable = self.variable(None, arg.span);
                self.types.unify(self.variables[variable].node, wanted);
                let (comparator, left) = (Comparator::Equal, Expr::Variable(variable));
                let equal = Comparison { comparator, ty, left, right: value, span: arg.span };
                if self.has_room() {
                    block.body.push(Literal::Comparison(equal));
                }
                Term::Variable(variable)
            }
        }
    }

    /// Refuses a variable in two columns whose declared types have no value in common.
    fn check_declared_type(
        &mut self,
        id: VariableId,
        relation: RelationId,
        column: usize,
        span: Span,
    ) {
        let scope = &self.builder.program.scope;
        let Some(&ty) = scope.column_types.get(relation).and_then(|types| types.get(column)) else {
            return;
        };
        let slot = &mut self.variables[id];
        let Some(&(other, place)) = slot.columns.iter().find(|one| !scope.types.overlap(one.0, ty))
        else {
            if slot.columns.iter().all(|one| one.0 != ty) {
                slot.columns.push((ty, span));
            }
            return;
        };
        let name = slot.name.as_deref().unwrap_or_default();
        let (here, there) = (&scope.types.all[ty].name, &scope.types.all[other].name);
        let message = format!("`{name}` cannot be both a `{there}` and a `{here}`");
        let error = Diagnostic::new(Code::TypeMismatch, span, message)
            .note(place, format!("a `{there}` here"))
            .hint(format!("if that is meant, write `as({name}, {here})`"));
        self.report(error);
    }
}
