//! Reading a problem: its objects, initial state, goal and metric.

use lifeworld_datalog::program::Term;
use lifeworld_datalog::value::Word;
use lifeworld_formats::Problem;

use super::domain::{check_requirements, named, unknown_section};
use super::formula::{Parameters, cost, is_total_cost, number};
use super::model::{Atom, Charge, Pddl};
use super::syntax::Node;

pub(super) fn bind(term: &Term, args: &[Word]) -> Word {
    match *term {
        Term::Variable(parameter) => args[parameter],
        Term::Constant(object) => object,
        Term::Any => Word::MAX,
    }
}

impl Atom {
    pub(super) fn bind(&self, args: &[Word]) -> (usize, Vec<Word>) {
        (self.symbol, self.args.iter().map(|term| bind(term, args)).collect())
    }
}

impl Pddl {
    pub(super) fn read_objects(&mut self, sections: &[Node]) -> Result<(), Problem> {
        named(sections, ":objects").try_for_each(|items| self.declare_objects(items))
    }

    pub(super) fn read_problem(&mut self, file: &str, sections: &[Node]) -> Result<(), Problem> {
        let mut goal = None;
        for section in sections {
            match section.call("a section such as (:init …)")? {
                (":domain" | ":objects" | ":length", _) => {}
                (":requirements", flags) => check_requirements(flags)?,
                (":init", items) => items.iter().try_for_each(|item| self.read_initial(item))?,
                (":goal", [formula]) if goal.is_none() => {
                    self.read_condition(
                        formula,
                        true,
                        &Parameters::default(),
                        goal.insert(Vec::new()),
                    )?;
                }
                (":goal", _) => {
                    return Err(
                        section.error("a problem has one goal; join conditions with (and …)")
                    );
                }
                (":metric", [direction, quantity])
                    if direction.as_word() == Some("minimize") && is_total_cost(quantity) =>
                {
                    self.has_metric = true;
                }
                (":metric", _) => {
                    return Err(
                        section.unsupported("a `:metric` other than `minimize (total-cost)`")
                    );
                }
                (other, _) => {
                    let known =
                        [":domain", ":requirements", ":objects", ":init", ":goal", ":metric"];
                    return Err(unknown_section(section, other, &known));
                }
            }
        }
        self.goal = goal.ok_or_else(|| Problem::new(file, "the problem has no (:goal …)"))?;
        Ok(())
    }

    fn read_initial(&mut self, item: &Node) -> Result<(), Problem> {
        let none = Parameters::default();
        match item.call("an atom such as (on a b)")? {
            ("=", [target, value]) if is_total_cost(target) => drop(number(value)?),
            ("=", [target, value]) => {
                let key = self.atom(target, &self.functions, "function", &none)?.bind(&[]);
                let mut charges =
                    self.actions.entries.iter().flat_map(|(_, action)| &action.charges);
                if charges
                    .any(|charge| matches!(charge, Charge::Function(atom) if atom.symbol == key.0))
                {
                    let cost = cost(value)?;
                    if self.values.insert(key, cost).is_some_and(|earlier| earlier != cost) {
                        return Err(item.error("this function was already given another value"));
                    }
                } else {
                    number(value)?;
                }
            }
            // What is not listed is false anyway.
            ("not", [inner]) => drop(self.atom(inner, &self.predicates, "predicate", &none)?),
            ("at", [_, later]) if later.as_list().is_some() => {
                return Err(item.unsupported("`at` with a time (:timed-initial-literals)"));
            }
            _ => self.init.push(self.atom(item, &self.predicates, "predicate", &none)?.bind(&[])),
        }
        Ok(())
    }
}
