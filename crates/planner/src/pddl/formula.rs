//! Reading conditions, effects and the atoms in them.

use lifeworld_datalog::program::Term;
use lifeworld_datalog::value::Word;
use lifeworld_formats::{Problem, quoted};

use super::model::{Action, Atom, Charge, Condition, Names, Pddl};
use super::syntax::Node;
use crate::Cost;

pub(super) type Parameters = Names<Vec<usize>>;

pub(super) fn is_total_cost(node: &Node) -> bool {
    matches!(node.as_call(), Some(("total-cost", []))) || node.as_word() == Some("total-cost")
}

pub(super) fn number(node: &Node) -> Result<f64, Problem> {
    let number =
        node.as_word().and_then(|word| word.parse().ok()).filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| node.expected("a number"))
}

pub(super) fn cost(node: &Node) -> Result<Cost, Problem> {
    Cost::new(number(node)?)
        .ok_or_else(|| node.expected(&format!("a cost, which is {}", Cost::RANGE)))
}

impl Pddl {
    /// Adds the literals that make `node` have the value `truth`.
    pub(super) fn read_condition(
        &self,
        node: &Node,
        truth: bool,
        parameters: &Parameters,
        conditions: &mut Vec<Condition>,
    ) -> Result<(), Problem> {
        if truth && node.as_list().is_some_and(<[_]>::is_empty) {
            return Ok(());
        }
        match node.call("a condition")? {
            ("and", parts) if truth || parts.len() == 1 => {
                parts.iter().try_for_each(|part| {
                    self.read_condition(part, truth, parameters, conditions)
                })?;
            }
            ("not", [inner]) => self.read_condition(inner, !truth, parameters, conditions)?,
            ("not", _) => return Err(node.error("`not` takes exactly one condition")),
            ("=", [left, right]) if is_object(left) && is_object(right) => {
                conditions.push(Condition::Equal(
                    [self.term(left, parameters)?, self.term(right, parameters)?],
                    truth,
                ));
            }
            ("and", _) => {
                return Err(node.unsupported("a negated `and` (:disjunctive-preconditions)"));
            }
            (name @ ("=" | "<" | "<=" | ">" | ">="), [_, _]) => {
                return Err(node
                    .unsupported(&format!("the numeric comparison `{name}` (:numeric-fluents)")));
            }
            _ => {
                let feature = |name: &str| match name {
                    "or" | "imply" => Some(":disjunctive-preconditions"),
                    "exists" => Some(":existential-preconditions"),
                    "forall" => Some(":universal-preconditions"),
                    "preference" => Some(":preferences"),
                    _ => None,
                };
                conditions.push(Condition::Atom(self.fact(node, parameters, feature)?, truth));
            }
        }
        Ok(())
    }

    pub(super) fn read_effect(&self, node: &Node, action: &mut Action) -> Result<(), Problem> {
        if node.as_list().is_some_and(<[_]>::is_empty) {
            return Ok(());
        }
        let feature = |name: &str| match name {
            "when" | "forall" => Some(":conditional-effects"),
            "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => {
                Some(":numeric-fluents")
            }
            "oneof" => Some(":non-deterministic"),
            "probabilistic" => Some(":probabilistic-effects"),
            _ => None,
        };
        match node.call("an effect")? {
            ("and", parts) => parts.iter().try_for_each(|part| self.read_effect(part, action))?,
            ("not", [inner]) => {
                action.deletes.push(self.fact(inner, &action.parameters, feature)?)
            }
            ("not", _) => return Err(node.error("`not` takes exactly one atom")),
            ("increase", [target, amount]) if is_total_cost(target) => {
                action.charges.push(match amount.as_call() {
                    None => Charge::Fixed(cost(amount)?),
                    Some((name @ ("+" | "-" | "*" | "/" | "total-cost"), _)) => {
                        return Err(
                            amount.unsupported(&format!("`{name}` in a cost (:numeric-fluents)"))
                        );
                    }
                    Some(_) => Charge::Function(self.atom(
                        amount,
                        &self.functions,
                        "function",
                        &action.parameters,
                    )?),
                });
            }
            _ => action.adds.push(self.fact(node, &action.parameters, feature)?),
        }
        Ok(())
    }

    /// An atom of a predicate. A domain may well call a predicate `assign`, so `feature` is asked
    /// whether the name is a keyword only when that fails.
    fn fact(
        &self,
        node: &Node,
        parameters: &Parameters,
        feature: impl Fn(&str) -> Option<&'static str>,
    ) -> Result<Atom, Problem> {
        self.atom(node, &self.predicates, "predicate", parameters).map_err(|problem| {
            let keyword = node.as_call().and_then(|(name, _)| Some((name, feature(name)?)));
            keyword.map_or(problem, |(name, flag)| node.unsupported(&format!("`{name}` ({flag})")))
        })
    }

    pub(super) fn atom(
        &self,
        node: &Node,
        symbols: &Names<usize>,
        kind: &str,
        parameters: &Parameters,
    ) -> Result<Atom, Problem> {
        let (name, args) = node.call("an atom such as (on a b)")?;
        let symbol = symbols.find(node, name, kind)?;
        let arity = symbols.entries[symbol].1;
        if args.len() != arity {
            let plural = if arity == 1 { "" } else { "s" };
            return Err(node.error(format!(
                "{} takes {arity} argument{plural}, not {}",
                quoted(name),
                args.len()
            )));
        }
        Ok(Atom {
            symbol,
            args: args.iter().map(|arg| self.term(arg, parameters)).collect::<Result<_, _>>()?,
        })
    }

    fn term(&self, node: &Node, parameters: &Parameters) -> Result<Term, Problem> {
        let name = node.word("an object or a variable")?;
        Ok(match name.starts_with('?') {
            true => Term::Variable(parameters.find(node, name, "variable")?),
            false => Term::Constant(self.objects.find(node, name, "object")? as Word),
        })
    }
}

fn is_object(node: &Node) -> bool {
    node.as_word().is_some()
}
