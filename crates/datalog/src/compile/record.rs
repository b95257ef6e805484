//! Declaring and lowering records and algebraic data types.
//!
//! `[a, b]` stands for a new variable `v` with the premises `v = pack(a, b)`, `field_0(v) = a` and
//! `field_1(v) = b`. Whichever side gets its values first gives them to the other, so the same
//! expression builds a record or takes one apart.

use std::sync::Arc;

use super::builder::Builder;
use super::declare::redeclared;
use super::infer::Node;
use super::lower::{Block, Lowering, UNKNOWN};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::functor::Functor;
use crate::program::{Comparator, Comparison, Expr, Literal, Span};
use crate::record::{DeclaredField, Form, Shape, Variant};
use crate::syntax::ast::{self, ExprKind, Name, RecordDeclaration};
use crate::value::TypeSet;

/// A record as a rule writes it, whose type may not be known until the whole rule is seen.
#[derive(Clone)]
pub(super) struct Written {
    /// Has no fields. It stands in the functors until `finish`, and is told apart by its address.
    placeholder: Arc<Shape>,
    node: Node,
    fields: Vec<(Node, Span)>,
    span: Span,
}

impl Builder<'_> {
    /// Gives the type its fields, once every type of the layer has a name.
    pub fn define_record(&mut self, declaration: &RecordDeclaration, index: usize) {
        let mut variants = Vec::new();
        for (branch, written) in &declaration.variants {
            let mut fields = Vec::new();
            for (at, (name, ty)) in written.iter().enumerate() {
                if let Some((first, _)) = written[..at].iter().find(|it| it.0.text == name.text) {
                    self.report(redeclared(name, first.span));
                }
                let id = self.named_type(ty).unwrap_or_default();
                let ty = &self.program.scope.types.all[id];
                let name = name.text.clone();
                fields.push(DeclaredField { name, ty: ty.primitive, record: ty.record });
            }
            match branch {
                Some(name) => variants.push(Variant::new(Form::Branch(name.text.clone()), fields)),
                None => variants.extend([
                    Variant::new(Form::Nil, Vec::new()),
                    Variant::new(Form::Tuple, fields),
                ]),
            }
        }
        Arc::make_mut(&mut self.program.scope.types.records)[index].variants = variants;
    }
}

impl Lowering<'_, '_> {
    pub fn record<'a>(
        &mut self,
        block: &mut Block<'a>,
        record: &'a ast::Record,
        span: Span,
    ) -> (Expr, Node) {
        let lowered = record.fields.iter().map(|field| self.expression(block, field, None));
        let (values, nodes): (Vec<Expr>, Vec<Node>) = lowered.unzip();
        let node = match &record.form {
            Form::Branch(text) => match self.branch(&Name { text: text.clone(), span }) {
                Some(index) => self.types.record_node(index, span),
                None => return self.mistaken(span),
            },
            _ => self.types.node(TypeSet::RECORD, span),
        };
        let placeholder = Arc::new(Shape { form: record.form.clone(), fields: Vec::new() });
        let fields = nodes.into_iter().zip(record.fields.iter().map(|field| field.span)).collect();
        self.records.push(Written { placeholder: placeholder.clone(), node, fields, span });

        let packed = Expr::Call(Functor::Pack(placeholder.clone()), UNKNOWN, values.clone());
        if packed.all_variables(&mut |_| false) {
            return (packed, node);
        }
        let whole = Expr::Variable(self.receiver(None, node, span).0);
        let field = |at| Functor::Field(placeholder.clone(), at);
        let parts = (0..).map(|at| Expr::Call(field(at), UNKNOWN, vec![whole.clone()])).zip(values);
        let is_open = record.fields.iter().any(|field| matches!(field.kind, ExprKind::Wildcard));
        for (left, right) in (!is_open).then(|| (whole.clone(), packed)).into_iter().chain(parts) {
            if self.has_room() {
                let comparator = Comparator::Equal;
                let equal = Comparison { comparator, ty: UNKNOWN, left, right, span };
                block.body.push(Literal::Comparison(equal));
            }
        }
        (whole, node)
    }

    /// The definition that has this branch.
    fn branch(&mut self, name: &Name) -> Option<usize> {
        let branches = &self.builder.program.scope.types.branches;
        let found = branches.get(&name.text).copied();
        if found.is_none() {
            let message = format!("no type has a branch `{}`", name.text);
            let error = Diagnostic::new(Code::UnknownType, name.span, message)
                .hint(format!("declare it, as in `.type T = {} {{ x: number }}`", name.text))
                .suggest(&name.text, branches.keys().map(String::as_str));
            self.report(error);
        }
        found
    }

    /// Gives the fields of each record their types: the declared ones, or else those of any record
    /// that it must equal.
    pub fn infer_records(&mut self) {
        let mut waiting = self.records.clone();
        loop {
            let declared = |(at, it): (usize, &Written)| Some((at, self.types.record(it.node)?));
            if let Some((at, index)) = waiting.iter().enumerate().rev().find_map(declared) {
                self.fit(&waiting.remove(at), index);
                continue;
            }
            let are_alike = |a: &Written, b: &Written| {
                a.placeholder.form == b.placeholder.form && self.types.are_one(a.node, b.node)
            };
            let Some((first, second)) = (0..waiting.len()).find_map(|second| {
                let first = waiting[..second].iter().position(|it| are_alike(it, &waiting[second]));
                Some((first?, second))
            }) else {
                return;
            };
            let (other, model) = (waiting.remove(second), &waiting[first]);
            let name = format!("`{}`", self.builder.program.excerpt(model.span));
            let fields = (1..).zip(&model.fields).map(|(at, field)| (at.to_string(), field.0));
            self.match_fields(&other, &name, fields.collect());
        }
    }

    fn fit(&mut self, written: &Written, index: usize) {
        let definitions = self.builder.program.scope.types.records.clone();
        let (name, variants) = (&definitions[index].name, &definitions[index].variants);
        let form = &written.placeholder.form;
        let Some(variant) = variants.iter().find(|it| it.shape.form == *form) else {
            let message = format!("a `{name}` is needed here, which is written `$Branch(…)`");
            return self.report(Diagnostic::new(Code::TypeMismatch, written.span, message));
        };
        let mut fields = Vec::new();
        for field in &variant.fields {
            let node = self.types.declared(field.ty, field.record, written.span);
            fields.push((format!("`{}`", field.name), node));
        }
        let owner = if let Form::Branch(branch) = form { branch } else { name };
        self.match_fields(written, &format!("`{owner}`"), fields);
    }

    fn match_fields(&mut self, written: &Written, owner: &str, wanted: Vec<(String, Node)>) {
        if wanted.len() != written.fields.len() {
            let (wanted, given) = (counted(wanted.len(), "field"), written.fields.len());
            let message = format!("{owner} has {wanted}, but this gives it {given}");
            return self.report(Diagnostic::new(Code::Arity, written.span, message));
        }
        for (&(found, span), (name, wanted)) in written.fields.iter().zip(wanted) {
            if !self.types.unify(found, wanted) {
                let text = self.builder.program.excerpt(span);
                let (is, should) = (self.describe(found), self.describe(wanted));
                let message = format!("`{text}` is {is}, but field {name} of {owner} is {should}");
                self.report(Diagnostic::new(Code::TypeMismatch, span, message));
            }
        }
    }

    /// Replaces a placeholder by the shape that inference found.
    pub fn settle_shape(&self, shape: &mut Arc<Shape>) {
        if let Some(written) = self.records.iter().find(|it| Arc::ptr_eq(&it.placeholder, shape)) {
            let fields = written.fields.iter().map(|field| self.types.field(field.0)).collect();
            *shape = Arc::new(Shape { form: shape.form.clone(), fields });
        }
    }
}
