//! What has been typed so far, and what each new input does.

use std::fs::File;
use std::io::Write;

use lifeworld::{CheckRules, ListRelations, RuleSource, Severity, World};
use lifeworld_datalog::diagnostic::nearest;
use lifeworld_datalog::syntax::{Statement, classify};

use crate::commands::query::{self, Setting};
use crate::commands::rules::list::list;
use crate::commands::why_not::{ExplainOptions, explain};
use crate::context::{Context, Result};
use crate::output;

/// What errors and proofs call the rules that were typed.
const TYPED: &str = "typed";
/// Unless `--timeout` says otherwise, so that a runaway rule does not cost the session.
const TIMEOUT_SECONDS: f64 = 30.0;

const INTRODUCTION: &str = r#"holds(who, "lives_in", city)                 a question
.decl local(who: symbol)                     a declaration, a rule or a fact,
local(x) :- holds(x, "lives_in", "Leeds").   kept until you leave"#;

const COMMANDS: [(&str, &str, &str); 11] = [
    (":why", "ATOM", "prove it"),
    (":why-not", "ATOM", "show what stops it"),
    (":list", "[TEXT]", "list the relations"),
    (":at", "[TIME]", "set the moment that the rules see as now"),
    (":profile", "", "turn the report on each rule's time on or off"),
    (":full", "", "turn the steps inside the stock rules on or off"),
    (":rules", "", "print what you have added"),
    (":undo", "", "take the last addition back"),
    (":save", "FILE", "write what you have added to a new file"),
    (":help", "", "print this"),
    (":quit", "", "leave, as Ctrl-D does"),
];

pub struct Session<'c> {
    context: &'c Context,
    world: World,
    options: ExplainOptions,
    profile: bool,
    added: Vec<String>,
    pub is_over: bool,
}

impl<'c> Session<'c> {
    pub fn new(context: &'c Context, world: World, mut setting: Setting) -> Self {
        setting.timeout.get_or_insert(TIMEOUT_SECONDS);
        let options = ExplainOptions { setting, full: false };
        Self { context, world, options, profile: false, added: Vec::new(), is_over: false }
    }

    /// The commands and the relations, for completion.
    pub fn names(&self) -> Result<Vec<String>> {
        let relations = self.world.relations(&ListRelations::default().rules(self.rules()?))?;
        let commands = COMMANDS.iter().map(|command| command.0.to_owned());
        let mut names: Vec<_> =
            relations.into_iter().map(|it| it.name + "(").chain(commands).collect();
        names.sort();
        Ok(names)
    }

    /// Acts on one input. False if it was an error, which has been printed.
    pub fn take(&mut self, input: &str) -> bool {
        let input = input.trim();
        let outcome =
            if input.starts_with(':') { self.command(input) } else { self.statement(input) };
        outcome.inspect_err(|error| output::notice("error", &error.to_string())).is_ok()
    }

    fn typed(&self) -> String {
        self.added.iter().map(|statement| format!("{statement}\n")).collect()
    }

    fn rules(&self) -> Result<Vec<RuleSource>> {
        let mut rules = RuleSource::read(&self.options.setting.rules)?;
        rules.push(RuleSource::new(TYPED, self.typed()));
        Ok(rules)
    }

    fn statement(&mut self, input: &str) -> Result<()> {
        match classify(input) {
            Statement::Nothing => Ok(()),
            Statement::Definition => self.add(input),
            // `holds("a", "b", "c").` is more likely asked than asserted.
            Statement::Fact(relation) if self.is_users(&relation)? => self.add(input),
            Statement::Fact(_) | Statement::Question => {
                let query = self.options.setting.query(input, self.rules()?).profile(self.profile);
                query::ask(self.context, &self.world, &query).map(drop)
            }
        }
    }

    fn is_users(&self, relation: &str) -> Result<bool> {
        let request = ListRelations::default().rules(self.rules()?).internal(true);
        Ok(self.world.relations(&request)?.iter().any(|it| it.name == relation && !it.stock))
    }

    /// Keeps `statement` unless it brings an error.
    fn add(&mut self, statement: &str) -> Result<()> {
        let first_line = self.typed().lines().count() + 1;
        let mut rules = self.rules()?;
        rules.last_mut().into_iter().for_each(|typed| typed.text += statement);
        let problems = self.world.check_rules(&CheckRules::default().rules(rules))?;
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error);
        let errors: Vec<&str> = errors.map(|problem| problem.rendered.as_str()).collect();
        if !errors.is_empty() {
            return Err(errors.join("\n\n").into());
        }
        // A relation is bound to be unused and empty just after its declaration.
        let new = problems.iter().filter(|it| it.file == TYPED && it.line >= first_line);
        self.context
            .warn(new.filter(|it| !matches!(&*it.code, "W01" | "W02")).map(|it| &it.rendered));
        self.added.push(statement.to_owned());
        Ok(())
    }

    fn command(&mut self, input: &str) -> Result<()> {
        let (name, rest) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
        let argument = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        let switched = |on: bool| if on { "On." } else { "Off." };
        match (name, argument) {
            (":why" | ":why-not", Some(atom)) => {
                let request = self.options.request(&atom, self.rules()?);
                explain(self.context, &self.world, &request, name == ":why")?;
            }
            (":list", containing) => {
                let mut request = ListRelations::default().rules(self.rules()?);
                request.containing = containing;
                list(self.context, &self.world, &request)?;
            }
            (":at", at) => {
                let setting = Setting { at, ..self.options.setting.clone() };
                query::ask(self.context, &self.world, &setting.query("now(now)", Vec::new()))?;
                self.options.setting = setting;
            }
            (":profile", None) => {
                self.profile = !self.profile;
                say(switched(self.profile))?;
            }
            (":full", None) => {
                self.options.full = !self.options.full;
                say(switched(self.options.full))?;
            }
            (":rules", None) => say(&self.typed())?,
            (":undo", None) => {
                say(&format!("Took back: {}", self.added.pop().ok_or("nothing has been added")?))?
            }
            (":save", Some(path)) => {
                let saving = File::create_new(&path)
                    .and_then(|mut file| file.write_all(self.typed().as_bytes()));
                saving.map_err(|cause| format!("cannot create {path}: {cause}"))?;
            }
            (":help", None) => {
                let line = |(name, argument, what)| {
                    format!("\n{:<45}{what}", format!("{name} {argument}"))
                };
                say(&format!("{INTRODUCTION}\n{}", COMMANDS.map(line).concat()))?;
            }
            (":quit" | ":q", None) => self.is_over = true,
            _ => {
                let near = nearest(name, COMMANDS.map(|command| command.0));
                return Err(match COMMANDS.iter().find(|command| Some(command.0) == near) {
                    Some((name, argument, _)) => {
                        format!("did you mean `{}`?", format!("{name} {argument}").trim())
                    }
                    None => format!("there is no command {name}; :help lists them"),
                }
                .into());
            }
        }
        Ok(())
    }
}

fn say(text: &str) -> Result<()> {
    Ok(output::to_stdout(|out| {
        text.lines().try_for_each(|line| writeln!(out, "{}", output::printable(line)))
    })?)
}
