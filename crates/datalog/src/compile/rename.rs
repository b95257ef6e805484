//! Visiting the names of relations and types in a statement, to change them.

use crate::record::Form;
use crate::syntax::ast::{Call, Expr, ExprKind, Formula, Item, Test};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Relation,
    Type,
    Branch,
}

type Change<'c> = &'c mut dyn FnMut(Namespace, &mut String);

pub(super) fn rename(item: &mut Item, change: Change<'_>) {
    match item {
        Item::Type(one) => {
            let names = one.of.iter_mut().chain([&mut one.name]);
            names.for_each(|name| change(Namespace::Type, &mut name.text));
        }
        Item::RecordType(one) => {
            change(Namespace::Type, &mut one.name.text);
            for (branch, fields) in &mut one.variants {
                branch.iter_mut().for_each(|name| change(Namespace::Branch, &mut name.text));
                fields.iter_mut().for_each(|(_, ty)| change(Namespace::Type, &mut ty.text));
            }
        }
        Item::Relation(one) => {
            change(Namespace::Relation, &mut one.name.text);
            one.columns.iter_mut().for_each(|(_, ty)| change(Namespace::Type, &mut ty.text));
        }
        Item::Io(one) => change(Namespace::Relation, &mut one.relation.text),
        Item::Unreadable(name) => change(Namespace::Relation, &mut name.text),
        Item::Compute(one) => {
            let names = one.inputs.iter_mut().chain([&mut one.output]);
            names.for_each(|name| change(Namespace::Relation, &mut name.text));
        }
        Item::Rule(rule) => {
            rule.heads.iter_mut().for_each(|head| in_atom(head, change));
            in_formula(&mut rule.body, change);
        }
        Item::Subsumption(rule) => {
            in_atom(&mut rule.dominated, change);
            in_atom(&mut rule.dominating, change);
            in_formula(&mut rule.body, change);
        }
        Item::Include(_) | Item::Component(_) | Item::Instance(..) => {}
    }
}

fn in_atom(atom: &mut Call, change: Change<'_>) {
    change(Namespace::Relation, &mut atom.name.text);
    atom.args.iter_mut().for_each(|arg| in_expression(arg, change));
}

fn in_formula(formula: &mut Formula, change: Change<'_>) {
    match formula {
        Formula::All(parts) | Formula::Any(parts) => {
            parts.iter_mut().for_each(|part| in_formula(part, change));
        }
        Formula::Not(inner, _) => in_formula(inner, change),
        Formula::Test(test) => match &mut **test {
            Test::Atom(atom) => in_atom(atom, change),
            Test::Compare(_, left, right) => {
                in_expression(left, change);
                in_expression(right, change);
            }
            Test::Truth(..) => {}
        },
    }
}

fn in_expression(expr: &mut Expr, change: Change<'_>) {
    match &mut expr.kind {
        ExprKind::Operation(_, args) => args.iter_mut().for_each(|arg| in_expression(arg, change)),
        ExprKind::Call(call) => {
            if let ("as", [_, Expr { kind: ExprKind::Variable(ty), .. }]) =
                (&*call.name.text, &mut call.args[..])
            {
                change(Namespace::Type, ty);
            }
            call.args.iter_mut().for_each(|arg| in_expression(arg, change));
        }
        ExprKind::Record(record) => {
            if let Form::Branch(name) = &mut record.form {
                change(Namespace::Branch, name);
            }
            record.fields.iter_mut().for_each(|field| in_expression(field, change));
        }
        ExprKind::Aggregate(aggregate) => {
            aggregate.target.iter_mut().for_each(|target| in_expression(target, change));
            in_formula(&mut aggregate.body, change);
        }
        ExprKind::Variable(_) | ExprKind::Wildcard | ExprKind::Constant(_) => {}
    }
}
