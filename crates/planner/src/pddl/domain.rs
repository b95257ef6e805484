//! Reading a domain: its declarations, and then its actions.

use lifeworld_formats::{Problem, did_you_mean, quoted};

use super::model::{Action, OBJECT, Pddl};
use super::syntax::{Node, typed_list};

/// Files often declare more than they use, so a feature is refused where it is used. These flags
/// change nothing by themselves.
const HARMLESS_REQUIREMENTS: &str = ":strips :typing :equality :negative-preconditions :action-costs :adl \
    :disjunctive-preconditions :existential-preconditions :universal-preconditions \
    :quantified-preconditions :conditional-effects :fluents :numeric-fluents :object-fluents \
    :derived-predicates :domain-axioms :durative-actions :duration-inequalities :continuous-effects \
    :timed-initial-literals :preferences :constraints";

/// Join planning is superlinear in the size of a rule.
const MOST_PARAMETERS: usize = 64;

impl Pddl {
    pub(super) fn read_declarations(&mut self, sections: &[Node]) -> Result<(), Problem> {
        // Types first, wherever they stand.
        for items in named(sections, ":types") {
            for (name, parents) in typed_list(items)? {
                let ty = self.types.intern(name.word("the name of a type")?);
                for parent in parents {
                    let parent = self.types.intern(parent.word("the name of a type")?);
                    self.types.entries[ty].1.push(parent);
                }
            }
        }
        for section in sections {
            match section.call("a section such as (:predicates …)")? {
                (":types" | ":action", _) => {}
                (":requirements", flags) => check_requirements(flags)?,
                (":constants", items) => self.declare_objects(items)?,
                (":predicates", items) => {
                    for item in items {
                        let (name, arity) = self.signature(item)?;
                        self.predicates.declare(item, name, "predicate", arity)?;
                    }
                }
                (":functions", items) => self.declare_functions(items)?,
                (other, _) => {
                    let known = [
                        ":requirements",
                        ":types",
                        ":constants",
                        ":predicates",
                        ":functions",
                        ":action",
                    ];
                    return Err(unknown_section(section, other, &known));
                }
            }
        }
        Ok(())
    }

    pub(super) fn declare_objects(&mut self, items: &[Node]) -> Result<(), Problem> {
        for (name, types) in typed_list(items)? {
            let word = name.as_word().filter(|word| !word.starts_with('?'));
            let object =
                self.objects.intern(word.ok_or_else(|| name.expected("the name of an object"))?);
            let types = self.find_types(types)?;
            self.objects.entries[object].1.extend(types);
        }
        Ok(())
    }

    fn declare_functions(&mut self, items: &[Node]) -> Result<(), Problem> {
        for (item, types) in typed_list(items)? {
            if let Some(ty) = types.iter().find(|ty| ty.as_word() != Some("number")) {
                return Err(ty.unsupported("a function whose value is an object (:object-fluents)"));
            }
            let (name, arity) = self.signature(item)?;
            self.functions.declare(item, name, "function", arity)?;
        }
        Ok(())
    }

    /// The types of a predicate's arguments restrict nothing, and are only checked to exist.
    fn signature<'n>(&self, item: &'n Node) -> Result<(&'n str, usize), Problem> {
        let (name, parameters) = item.call("a declaration such as (on ?x ?y)")?;
        Ok((name, self.parameters(parameters)?.len()))
    }

    fn parameters<'n, 'a>(
        &self,
        items: &'n [Node<'a>],
    ) -> Result<Vec<(&'n Node<'a>, Vec<usize>)>, Problem> {
        let typed = typed_list(items)?;
        if let Some((extra, _)) = typed.get(MOST_PARAMETERS) {
            return Err(extra.error(format!("there are more than {MOST_PARAMETERS} parameters")));
        }
        let parameter = |(name, types): (&'n Node<'a>, _)| match name.as_word() {
            Some(word) if word.starts_with('?') => Ok((name, self.find_types(types)?)),
            _ => Err(name.expected("a variable such as ?x")),
        };
        typed.into_iter().map(parameter).collect()
    }

    fn find_types(&self, names: &[Node]) -> Result<Vec<usize>, Problem> {
        if names.is_empty() {
            return Ok(vec![OBJECT]);
        }
        names
            .iter()
            .map(|name| self.types.find(name, name.word("the name of a type")?, "type"))
            .collect()
    }

    pub(super) fn read_actions(&mut self, sections: &[Node]) -> Result<(), Problem> {
        for section in sections {
            let Some((":action", items)) = section.as_call() else { continue };
            let (name, fields) =
                items.split_first().ok_or_else(|| section.error("an action needs a name"))?;
            let action = self.read_action(fields)?;
            self.actions.declare(name, name.word("the name of the action")?, "action", action)?;
        }
        Ok(())
    }

    fn read_action(&self, fields: &[Node]) -> Result<Action, Problem> {
        const KEYS: [&str; 3] = [":parameters", ":precondition", ":effect"];
        let mut values = [None; 3];
        for field in fields.chunks(2) {
            let key = field[0].word(":parameters, :precondition or :effect")?;
            let index = KEYS
                .iter()
                .position(|known| *known == key)
                .ok_or_else(|| unknown_section(&field[0], key, &KEYS))?;
            let value =
                field.get(1).ok_or_else(|| field[0].error(format!("{key} has no value")))?;
            if values[index].replace(value).is_some() {
                return Err(field[0].error(format!("{key} is given twice")));
            }
        }
        let ([parameters, precondition, effect], mut action) = (values, Action::default());
        if let Some(list) = parameters {
            for (name, types) in self
                .parameters(list.as_list().ok_or_else(|| list.expected("a list of variables"))?)?
            {
                action.parameters.declare(name, name.word("a variable")?, "parameter", types)?;
            }
        }
        if let Some(formula) = precondition {
            self.read_condition(formula, true, &action.parameters, &mut action.conditions)?;
        }
        if let Some(formula) = effect {
            self.read_effect(formula, &mut action)?;
        }
        Ok(action)
    }
}

/// The contents of each section called `name`.
pub(super) fn named<'n, 'a>(
    sections: &'n [Node<'a>],
    name: &'n str,
) -> impl Iterator<Item = &'n [Node<'a>]> {
    sections
        .iter()
        .filter_map(Node::as_call)
        .filter(move |(found, _)| *found == name)
        .map(|(_, items)| items)
}

pub(super) fn check_requirements(flags: &[Node]) -> Result<(), Problem> {
    for flag in flags {
        let name = flag.word("a requirement such as :strips")?;
        if !HARMLESS_REQUIREMENTS.split(' ').any(|known| known == name) {
            return Err(flag.unsupported(&format!("the requirement {}", quoted(name))));
        }
    }
    Ok(())
}

pub(super) fn unknown_section(node: &Node, name: &str, known: &[&str]) -> Problem {
    match name {
        ":derived" | ":axiom" => node.unsupported(&format!("`{name}` (:derived-predicates)")),
        ":durative-action" => node.unsupported("`:durative-action` (:durative-actions)"),
        ":constraints" | ":process" | ":event" | ":timeless" | ":extends" | ":safety" | ":vars"
        | ":expansion" | ":task" | ":method" | ":htn" | ":situation" | ":domain-variables" => {
            node.unsupported(&format!("`{name}`"))
        }
        _ => node.error(format!(
            "unknown keyword {}{}",
            quoted(name),
            did_you_mean(name, known.iter().copied())
        )),
    }
}
