use std::path::{Path, PathBuf};

use lifeworld::{Answers, Batch, Error, Query, RuleCost, RuleSource, World};
use lifeworld_core::Zone;
use lifeworld_datalog::explain::duration_text;
use serde_json::Value;

use crate::context::{Answer, Context, Result};
use crate::output::{self, Format, Screen};

/// Run a Datalog query
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  lifeworld query 'holds(who, "lives_in", city)'
  lifeworld query 'fact("Maren", "works_at", where, from, _, _), from >= "2020-01-01"'
  lifeworld query 'stale(project)' --rules projects.dl

`lifeworld rules list` shows the relations."#)]
pub struct Args {
    /// An atom, or several premises joined by commas
    #[arg(value_name = "ATOM")]
    question: String,
    #[command(flatten)]
    setting: Setting,
    /// Ask every world in this folder, and name each row's in a column `world`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["profile", "state"])]
    worlds: Option<PathBuf>,
    /// Show no more rows than this
    #[arg(long, value_name = "ROWS")]
    limit: Option<usize>,
    /// Report each rule's time and tuples on standard error
    #[arg(long)]
    profile: bool,
}

// What every command that evaluates rules in a world can be told.
#[derive(Clone, Default, clap::Args)]
pub struct Setting {
    /// A rule file to apply beside the installed ones; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// The moment that the rules see as `now` [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub at: Option<String>,
    /// Use only what had been recorded by this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub known_at: Option<String>,
    /// Stop evaluating after this long
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    #[command(flatten)]
    pub workspace: super::workspace::WorkspaceOptions,
}

impl Setting {
    pub fn query(&self, question: &str, rules: Vec<RuleSource>) -> Query {
        let mut query = Query::new(question).rules(rules);
        (query.at, query.known_at) = (self.at.clone(), self.known_at.clone());
        query.timeout_seconds = self.timeout;
        query
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let rules = RuleSource::read(&self.setting.rules)?;
        let mut query = self.setting.query(&self.question, rules).profile(self.profile);
        query.limit = self.limit;
        if let Some(folder) = &self.worlds {
            return ask_all(context, folder, &self.setting, &query);
        }
        ask(context, &self.setting.workspace.open(context)?, &query)
    }
}

fn ask_all(context: &Context, folder: &Path, setting: &Setting, query: &Query) -> Result {
    let options = &context.options;
    let reply = Batch::query(folder, query, |world| {
        if let Some(now) = &options.now {
            let zone = Zone::named(&world.timezone()?).map_err(Error::input)?;
            world.set_now(Some(zone.parse_time(now).map_err(Error::input)?));
        }
        setting.workspace.workspace.iter().try_for_each(|it| world.load_workspace(it).map(drop))?;
        options.role.iter().try_for_each(|role| world.set_role(role))
    })?;
    print(context, query, reply.answers)?;
    Ok(super::batch::failures(&reply.failed))
}

pub fn ask(context: &Context, world: &World, query: &Query) -> Result {
    print(context, query, world.query(query)?)
}

fn print(context: &Context, query: &Query, answers: Answers) -> Result {
    context.warn(&answers.warnings);
    if context.options.format == Format::Csv {
        let columns = Vec::from_iter(answers.columns.iter().map(|it| it.name.clone()));
        let rows = answers.rows.iter().map(|row| row.values().cloned().collect());
        output::print_csv(&columns, rows)?;
    } else {
        context.print(&answers.rows, |screen| show(screen, &answers))?;
    }
    if let (Some(reasons), false) = (&answers.why_not, context.options.format == Format::Table) {
        output::notice("note", &format!("no answers\n{reasons}"));
    }
    if query.profile {
        profile(&answers.profile);
    }
    Ok(Answer::Done)
}

fn show(screen: &mut Screen, answers: &Answers) {
    match (&answers.why_not, answers.total) {
        (Some(reasons), _) => {
            screen.line(if answers.columns.is_empty() { "No." } else { "No answers." });
            reasons.tree.lines().for_each(|line| screen.line(line));
        }
        (None, 0) => {
            screen.line("No answers. `lifeworld why-not` with the same question tells why.")
        }
        _ if answers.columns.is_empty() => screen.line("Yes."),
        _ => {
            let cells = |row: &serde_json::Map<String, Value>| -> Vec<String> {
                answers
                    .columns
                    .iter()
                    .map(|it| cell(screen, &it.type_name, &row[&it.name]))
                    .collect()
            };
            let rows: Vec<_> = answers.rows.iter().map(cells).collect();
            screen.table(
                &answers.columns.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
                rows,
            );
            if answers.total > answers.rows.len() {
                screen.line(format_args!("… and {} more", answers.total - answers.rows.len()));
            }
        }
    }
}

fn cell(screen: &Screen, type_name: &str, value: &Value) -> String {
    match (type_name, value.as_str(), value.as_i64()) {
        ("Time", text, _) => {
            screen.time(text.and_then(|text| text.parse::<lifeworld::Time>().ok()))
        }
        ("Duration", _, Some(micros)) => duration_text(micros),
        (_, Some(text), _) => text.to_owned(),
        _ => value.to_string(),
    }
}

fn profile(costs: &[RuleCost]) {
    let rows = costs.iter().map(|it| (it.seconds, it.tuples, it.added, &*it.relation, &*it.rule));
    print_profile(rows);
}

/// Each row has the seconds, the tuples, the new tuples, the relation and the rule's place.
pub fn print_profile<'a>(rows: impl Iterator<Item = (f64, u64, u64, &'a str, &'a str)>) {
    let mut text = format!("\n{:>10} {:>12} {:>12}  RULE", "MS", "TUPLES", "NEW");
    for (seconds, tuples, added, relation, rule) in rows {
        text +=
            &format!("\n{:>10.2} {tuples:>12} {added:>12}  {relation} at {rule}", seconds * 1e3);
    }
    output::notice("profile", &text);
}
