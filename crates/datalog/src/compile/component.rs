//! Expanding components: each instance is a copy of its component's statements, with those of its
//! bases, in which every name that they declare has the instance's name in front.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::redeclared;
use super::rename::{Namespace, rename};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::limits;
use crate::syntax::ast::{Component, Item, Name, Reference};

type Expanded<T = ()> = Result<T, Box<Diagnostic>>;
/// What each parameter in sight stands for.
type Arguments<'a> = FxHashMap<&'a str, String>;

/// Statements among which a component is looked for, before those further out.
struct Sight<'s, 'a> {
    items: &'a [Item],
    outer: Option<&'s Sight<'s, 'a>>,
}

struct Expansion {
    /// Bytes of source that may still be copied.
    room: usize,
    depth: usize,
}

/// `items` with instances written out, and no components.
pub(super) fn expand(mut items: Vec<Item>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item> {
    let is_template = |item: &mut Item| matches!(item, Item::Component(_) | Item::Instance(..));
    let templates: Vec<Item> = items.extract_if(.., is_template).collect();
    let mut expansion = Expansion { room: limits::EXPANDED_BYTES, depth: 0 };
    let (sight, mut seen) = (Sight { items: &templates, outer: None }, FxHashMap::default());
    for item in &templates {
        let outcome = match item {
            Item::Instance(name, of) => expansion.instance(name, of, &sight, &Arguments::default()),
            Item::Component(Component { header: Reference { name, .. }, .. }) => {
                let first = seen.insert(&name.text, name.span);
                first.map_or(Ok(Vec::new()), |first| Err(redeclared(name, first).into()))
            }
            _ => continue,
        };
        match outcome {
            Ok(copied) => items.extend(copied),
            Err(error) => {
                diagnostics.push(*error);
                break;
            }
        }
    }
    items
}

impl Expansion {
    fn instance<'a>(
        &mut self,
        name: &Name,
        of: &'a Reference,
        sight: &Sight<'_, 'a>,
        arguments: &Arguments<'a>,
    ) -> Expanded<Vec<Item>> {
        let mut items = Vec::new();
        self.collect(of, sight, arguments, &[], &mut items)?;
        let mut own = FxHashSet::default();
        for item in &items {
            let (namespace, name) = match item {
                Item::Type(one) => (Namespace::Type, &one.name),
                Item::RecordType(one) => {
                    let branches = one.variants.iter().filter_map(|variant| variant.0.as_ref());
                    own.extend(branches.map(|name| (Namespace::Branch, name.text.clone())));
                    (Namespace::Type, &one.name)
                }
                Item::Relation(one) => (Namespace::Relation, &one.name),
                Item::Unreadable(name) => (Namespace::Relation, name),
                _ => continue,
            };
            own.insert((namespace, name.text.clone()));
        }
        for item in &mut items {
            rename(item, &mut |namespace, text| {
                if own.contains(&(namespace, text.clone())) && self.spend(name.text.len()) {
                    *text = format!("{}.{text}", name.text);
                }
            });
        }
        if self.room == 0 { Err(too_large(name)) } else { Ok(items) }
    }

    /// Adds the statements of the component that `of` names, but no rules for `overridden`.
    fn collect<'a>(
        &mut self,
        of: &'a Reference,
        sight: &Sight<'_, 'a>,
        outer: &Arguments<'a>,
        overridden: &[&Name],
        out: &mut Vec<Item>,
    ) -> Expanded {
        let component = find(of, sight, outer)?;
        if self.depth == limits::NESTING || !self.spend(component.span.end - component.span.start) {
            return Err(too_large(&of.name));
        }
        let mut arguments = outer.clone();
        for (parameter, argument) in component.header.args.iter().zip(&of.args) {
            arguments.insert(
                &parameter.text,
                outer.get(&*argument.text).unwrap_or(&argument.text).clone(),
            );
        }
        let inside = Sight { items: &component.items, outer: Some(sight) };
        let hidden: Vec<&Name> = overridden.iter().copied().chain(&component.overrides).collect();
        self.depth += 1;
        for base in &component.bases {
            self.collect(base, &inside, &arguments, &hidden, out)?;
        }
        let is_kept = |head: &Name| overridden.iter().all(|name| name.text != head.text);
        for item in &component.items {
            let mut copy = match item {
                Item::Component(_) => continue,
                Item::Subsumption(rule) if !is_kept(&rule.dominated.name) => continue,
                Item::Instance(name, of) => {
                    out.extend(self.instance(name, of, &inside, &arguments)?);
                    continue;
                }
                _ => item.clone(),
            };
            if let Item::Rule(rule) = &mut copy {
                rule.heads.retain(|head| is_kept(&head.name));
            }
            rename(&mut copy, &mut |namespace, text| {
                let argument =
                    arguments.get(text.as_str()).filter(|_| namespace == Namespace::Type);
                if let Some(argument) = argument.filter(|argument| self.spend(argument.len())) {
                    text.clone_from(argument);
                }
            });
            out.extend(
                Some(copy)
                    .filter(|copy| !matches!(copy, Item::Rule(rule) if rule.heads.is_empty())),
            );
        }
        self.depth -= 1;
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.room = self.room.saturating_sub(bytes);
        self.room > 0
    }
}

fn find<'a>(
    of: &Reference,
    sight: &Sight<'_, 'a>,
    arguments: &Arguments<'_>,
) -> Expanded<&'a Component> {
    let name = arguments.get(&*of.name.text).unwrap_or(&of.name.text);
    let items = successors(Some(sight), |sight| sight.outer).flat_map(|sight| sight.items);
    let components =
        items.filter_map(|item| if let Item::Component(one) = item { Some(one) } else { None });
    let Some(component) = components.clone().find(|one| one.header.name.text == *name) else {
        let message = format!("there is no component `{name}`");
        let error = Diagnostic::new(Code::BadComponent, of.name.span, message);
        return Err(error.suggest(name, components.map(|one| &*one.header.name.text)).into());
    };
    if component.header.args.len() != of.args.len() {
        let wanted = counted(component.header.args.len(), "argument");
        let message = format!("`{name}` takes {wanted}, but this gives it {}", of.args.len());
        return Err(Diagnostic::new(Code::BadComponent, of.name.span, message).into());
    }
    Ok(component)
}

fn too_large(name: &Name) -> Box<Diagnostic> {
    let message = format!("`{}` expands to too much", name.text);
    let error = Diagnostic::new(Code::BadComponent, name.span, message);
    error.hint("does a component contain or extend itself?").into()
}
