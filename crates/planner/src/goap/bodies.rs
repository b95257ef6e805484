//! The Datalog in a workspace: checking it, and writing each `when` out as a rule.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_datalog::dependency::{Use, visit_atoms};
use lifeworld_datalog::program::{Atom, Column, Literal, Program, RelationId, Rule, Term};
use lifeworld_datalog::syntax::quote;
use lifeworld_datalog::value::Type;
use lifeworld_formats::{Problem, did_you_mean};
use lifeworld_rules::RuleFile;

use super::cost;
use crate::workspace::{GoalKind, Snippet, sort_by_place};
use crate::{Cost, Mistakes, Workspace};

#[derive(Clone, Debug, Default)]
pub struct Bodies {
    pub files: Vec<RuleFile>,
    /// The relations that those files declare.
    pub relations: Vec<String>,
    /// By action.
    pub effects: Vec<FactEffects>,
}

#[derive(Clone, Debug, Default)]
pub struct FactEffects {
    pub adds: Vec<Statement>,
    pub removes: Vec<Statement>,
    /// Those of the effects and of the `when`.
    pub predicates: Vec<String>,
}

/// A `holds` atom in an effect.
#[derive(Clone, Debug)]
pub struct Statement {
    pub subject: Arg,
    pub predicate: String,
    pub object: Arg,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    Parameter(usize),
    Text(String),
    Any,
}

/// The relation that holds the solutions of a goal's or an action's `when`.
pub fn relation_name(kind: &str, index: usize) -> String {
    format!("_{kind}_{index}")
}

impl Bodies {
    pub fn check(workspace: &Workspace, rules: &Program) -> Result<Self, Mistakes> {
        let mut checker = Checker {
            program: rules.clone(),
            bodies: Self::default(),
            mistakes: Vec::new(),
            named: BTreeSet::new(),
        };
        for (index, goal) in workspace.goals.iter().enumerate() {
            if let GoalKind::Rule(body) = &goal.kind {
                checker.body("goal", index, &goal.id, body);
            }
        }
        for (index, action) in workspace.actions.iter().enumerate() {
            checker.named.clear();
            let parameters = action
                .when
                .as_ref()
                .map_or(Some(Vec::new()), |body| checker.body("action", index, &action.id, body));
            if let (Some(expression), Some(parameters)) = (&action.cost_expression, &parameters) {
                checker.cost(index, expression, parameters);
            }
            let mut read = |snippets: &[Snippet], key| {
                snippets
                    .iter()
                    .filter_map(|snippet| checker.statement(snippet, key, parameters.as_deref()))
                    .collect()
            };
            let effects = FactEffects {
                adds: read(&action.add, "add"),
                removes: read(&action.remove, "remove"),
                predicates: checker.named.iter().cloned().collect(),
            };
            checker.bodies.effects.push(effects);
        }
        sort_by_place(&mut checker.mistakes);
        if checker.mistakes.is_empty() {
            Ok(checker.bodies)
        } else {
            Err(Mistakes(checker.mistakes))
        }
    }
}

struct Checker {
    program: Program,
    bodies: Bodies,
    mistakes: Vec<Problem>,
    /// The predicates in what was compiled.
    named: BTreeSet<String>,
}

impl Checker {
    /// The relation of its solutions, and the rules that it was compiled to.
    fn compile(&mut self, snippet: &Snippet, key: &str) -> Option<(RelationId, Vec<Rule>)> {
        let before = self.program.rules.len();
        let compiled = self.program.add_query(key, &snippet.text).map_err(|diagnostics| {
            self.mistakes.extend(diagnostics.list.iter().map(|error| {
                let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
                snippet.place.problem(format!("in `{key}`: {}{hint}", error.message))
            }));
        });
        let (relation, rules) = (compiled.ok()?, self.program.rules.split_off(before));
        for rule in &rules {
            visit_atoms(&rule.body, &mut |atom, _| {
                let predicate = column(&self.program, atom, "predicate").and_then(Term::constant);
                self.named
                    .extend(predicate.map(|word| self.program.symbols[word as usize].clone()));
            });
        }
        Some((relation, rules))
    }

    /// Returns its parameters.
    fn body(
        &mut self,
        kind: &str,
        index: usize,
        id: &str,
        snippet: &Snippet,
    ) -> Option<Vec<Column>> {
        let (relation, rules) = self.compile(snippet, "when")?;
        let (name, columns) =
            (relation_name(kind, index), self.program.relations[relation].columns.clone());
        let body = guarded(&self.program, relation, &rules, &snippet.text);
        let (signature, head) = spelt(&columns);

        let files = &mut self.bodies.files;
        if files.last().is_none_or(|file| file.name != snippet.place.file) {
            files.push(RuleFile { name: snippet.place.file.clone(), text: String::new() });
        }
        let text = &mut files.last_mut()?.text;
        // Proofs then cite the line of the YAML file, as long as the bodies before it left room.
        let line = text.matches('\n').count() + 1;
        text.push_str(&"\n".repeat((snippet.place.line as usize).saturating_sub(line)));
        text.push_str(&format!(
            "{kind}_when_holds({}) :- {body}. .decl {name}({signature}) {name}({head}) :- {body}. ",
            quote(id)
        ));
        self.bodies.relations.push(name);
        Some(columns)
    }

    /// Adds a rule with the expression as its last premise. It is never evaluated as a whole.
    fn cost(&mut self, index: usize, expression: &Snippet, parameters: &[Column]) -> Option<()> {
        let text = cost::question(&expression.text, parameters);
        let (_, rules) =
            self.compile(&Snippet { text, place: expression.place.clone() }, "cost")?;
        if !cost::is_function(&rules, parameters.len()) {
            self.mistakes.push(expression.place.problem(format!(
                "`cost` must be {} without quotes, or an expression over the variables of `when`; an aggregate goes in `when`",
                Cost::RANGE
            )));
            return None;
        }
        let (name, when) = (relation_name("cost", index), relation_name("action", index));
        let ((signature, head), premise) = (spelt(parameters), cost::premise(&expression.text));
        let rule =
            format!(".decl {name}({signature}) {name}({head}) :- {when}({head}), {premise}. ");
        self.bodies.files.last_mut()?.text.push_str(&rule);
        Some(())
    }

    /// `parameters` are unknown if the `when` had a mistake.
    fn statement(
        &mut self,
        snippet: &Snippet,
        key: &str,
        parameters: Option<&[Column]>,
    ) -> Option<Statement> {
        let (_, rules) = self.compile(snippet, key)?;
        let statement = read_statement(&self.program, &rules, parameters?).and_then(|statement| {
            if key == "add" && [&statement.subject, &statement.object].contains(&&Arg::Any) {
                return Err(
                    "`_` stands for nothing in particular, so it cannot be added".to_owned()
                );
            }
            Ok(statement)
        });
        statement
            .map_err(|cause| {
                self.mistakes.push(snippet.place.problem(format!("in `{key}`: {cause}")))
            })
            .ok()
    }
}

/// The columns as a declaration has them, and as variables.
fn spelt(columns: &[Column]) -> (String, String) {
    let list =
        |show: fn(&Column) -> String| columns.iter().map(show).collect::<Vec<_>>().join(", ");
    (list(|it| format!("{}: {}", it.name, it.type_name)), list(|it| it.name.clone()))
}

fn read_statement(
    program: &Program,
    rules: &[Rule],
    parameters: &[Column],
) -> Result<Statement, String> {
    let shape =
        r#"expected one atom such as holds(who, "booked", "Luigi's"), of texts and variables"#;
    let [rule] = rules else { return Err(shape.to_owned()) };
    let [Literal::Positive(atom)] = &rule.body[..] else { return Err(shape.to_owned()) };
    let (&[subject, predicate, object], true) =
        (&atom.args[..], Some(atom.relation) == program.library_relation("holds"))
    else {
        return Err("an action can change only `holds`; other relations follow from it".to_owned());
    };
    let arg = |term| match term {
        Term::Any => Ok(Arg::Any),
        Term::Constant(word) => Ok(Arg::Text(program.symbols[word as usize].clone())),
        Term::Variable(id) => {
            let name = rule.variables[id].name.as_deref().unwrap_or_default();
            match parameters.iter().position(|parameter| parameter.name == name) {
                Some(at) if parameters[at].ty == Type::Symbol => Ok(Arg::Parameter(at)),
                Some(_) => Err(format!(
                    "`{name}` is a number; bind to_string({name}) to a variable in `when`"
                )),
                None => {
                    let hint = did_you_mean(
                        name,
                        parameters.iter().map(|parameter| parameter.name.as_str()),
                    );
                    Err(format!("the variable `{name}` is not bound by `when`{hint}"))
                }
            }
        }
    };
    let Term::Constant(predicate) = predicate else {
        return Err("the predicate must be a text in quotes".to_owned());
    };
    Ok(Statement {
        subject: arg(subject)?,
        predicate: program.symbols[predicate as usize].clone(),
        object: arg(object)?,
    })
}

/// `text` with the premises added that make a condition fail where its answer is unknown: on a
/// hidden predicate, and on a contested fact where that would not fail by itself.
fn guarded(program: &Program, relation: RelationId, rules: &[Rule], text: &str) -> String {
    let (mut in_place, mut at_end) = (BTreeMap::new(), Vec::new());
    for rule in rules {
        visit_atoms(&rule.body, &mut |atom, how| {
            // The compiler moves some atoms of aggregates into rules of their own.
            let is_counted = how == Use::Aggregated || rule.head.relation != relation;
            let is_shared = |name: &&str| {
                program.relations[relation].columns.iter().any(|column| column.name == *name)
            };
            let spell = |term: Term| match term {
                Term::Constant(word) => quote(&program.symbols[word as usize]),
                Term::Variable(id) => rule.variables[id]
                    .name
                    .as_deref()
                    .filter(|name| !is_counted || is_shared(name))
                    .unwrap_or("_")
                    .to_owned(),
                Term::Any => "_".to_owned(),
            };
            let doubts = doubts(program, atom, is_counted || how == Use::Negative, spell);
            let own = &text[atom.span.start..atom.span.end];
            if is_counted {
                at_end.extend(doubts);
            } else if how == Use::Negative && !own.starts_with('!') {
                // Under a `!(…)`, which will negate the doubts too.
                in_place.insert(
                    atom.span,
                    format!("({})", [vec![own.to_owned()], doubts].concat().join(" ; ")),
                );
            } else if !doubts.is_empty() {
                in_place.insert(atom.span, format!("({own}, !{})", doubts.join(", !")));
            }
        });
    }
    let mut body = text.to_owned();
    for (span, replacement) in in_place.iter().rev() {
        body.replace_range(span.start..span.end, replacement);
    }
    if text.contains("//") {
        body.push('\n');
    }
    at_end.iter().fold(format!("({body})"), |body, doubt| format!("{body}, !{doubt}"))
}

/// The atoms of which any one makes the truth of `atom` unknown.
fn doubts(
    program: &Program,
    atom: &Atom,
    absence_counts: bool,
    spell: impl Fn(Term) -> String,
) -> Vec<String> {
    let columns =
        ["subject", "predicate", "object"].map(|name| column(program, atom, name).map(&spell));
    let [Some(subject), Some(predicate), Some(object)] = columns else { return Vec::new() };
    let mut doubts = Vec::new();
    if absence_counts || predicate != "_" {
        doubts.push(format!("hidden_predicate({predicate})"));
    }
    let can_mislead = match program.relations[atom.relation].name.as_str() {
        "holds" | "denied" => absence_counts,
        // These list contested facts too.
        name => ["fact", "weight"].contains(&name),
    };
    if can_mislead {
        doubts.push(format!("contested({subject}, {predicate}, {object})"));
    }
    doubts
}

/// What stands in the text column of that name, if `atom` is of a stock relation that has one.
fn column(program: &Program, atom: &Atom, name: &str) -> Option<Term> {
    let columns = &program.relations[atom.relation].columns;
    let at = columns.iter().position(|column| column.name == name && column.ty == Type::Symbol)?;
    program.is_library(atom.relation).then(|| atom.args[at])
}
