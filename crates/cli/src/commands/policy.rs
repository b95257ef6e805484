use std::path::PathBuf;

use lifeworld::{
    Autonomy, Decision, Input, LessonMode, LessonRecord, Policy, PolicyRule, PolicyScope,
    PolicySet, Proposal, RuleStatus, RuleType,
};
use serde_json::{Value, json};

use crate::context::{Answer, Context, Result};
use crate::output::Screen;

/// Set the rules for what agents may do, and check an action against them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld policy add policy.yaml
  lifeworld policy check message check_in --role agent --life-area health
  lifeworld policy veto lives_in")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the rules and value profiles (the default)
    #[command(after_help = "Example:\n  lifeworld policy list")]
    List,
    /// Add the rules and value profiles of a YAML or JSON file, in place of those with the same ids
    #[command(after_help = "Example:\n  lifeworld policy add policy.yaml")]
    Add { file: PathBuf },
    /// Make a rule draft, active, disabled or deprecated
    #[command(after_help = "Example:\n  lifeworld policy status quiet_hours disabled")]
    Status { id: String, status: RuleStatus },
    /// Leave a predicate's conflicts for you to settle, by adding the rule veto_PREDICATE
    #[command(after_help = "Example:\n  lifeworld policy veto lives_in")]
    Veto { predicate: String },
    /// Check a proposed action against policy; exit with 1 unless it is allowed
    #[command(after_help = "Example:\n  lifeworld policy check plan book_flight --score cost=420")]
    Check(Box<Check>),
    /// Submit the lessons in a YAML or JSON file
    #[command(after_help = "Example:\n  lifeworld --as agent policy learn lessons.json")]
    Learn { file: PathBuf },
    /// List the lessons, and what became of each
    #[command(after_help = "Example:\n  lifeworld policy lessons")]
    Lessons,
    /// Show or set what lessons may do: observe_only or allow_amend
    #[command(after_help = "Example:\n  lifeworld policy mode allow_amend")]
    Mode { mode: Option<LessonMode> },
    /// List every change to policy and consent, and every erasure
    #[command(after_help = "Example:\n  lifeworld policy log")]
    Log,
}

#[derive(clap::Args)]
struct Check {
    /// goal, plan, skill, message or system
    scope: PolicyScope,
    /// Which goal, action, skill or topic of message
    target: Option<String>,
    /// Who would do it [default: the role that asks]
    #[arg(long = "role", value_name = "ROLE")]
    actor: Option<String>,
    /// A life area that it touches; this and the next three may be repeated
    #[arg(long, value_name = "AREA")]
    life_area: Vec<String>,
    /// A predicate that it reads or writes
    #[arg(long)]
    predicate: Vec<String>,
    /// Whom or what it concerns
    #[arg(long, value_name = "NAME")]
    entity: Vec<String>,
    /// A tag for rules to test
    #[arg(long)]
    tag: Vec<String>,
    /// Whom it is addressed to
    #[arg(long, value_name = "NAME")]
    contact: Option<String>,
    /// The setting in which it happens, such as work
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// A score for thresholds to test, such as risk=0.8
    #[arg(long, value_name = "NAME=NUMBER", value_parser = score)]
    score: Vec<(String, f64)>,
    /// The autonomy that it needs: passive, suggest or act
    #[arg(long, value_name = "LEVEL", default_value = "passive")]
    autonomy: Autonomy,
    /// A subject to which it needs consent, even if no rule says so
    #[arg(long, value_name = "SUBJECT")]
    consent: Option<String>,
    /// If it may go ahead, count it against its rate limits
    #[arg(long)]
    record: bool,
}

fn score(text: &str) -> std::result::Result<(String, f64), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().to_owned(), value.trim().parse().ok()?)));
    parsed.ok_or("write a name and a number, such as risk=0.8")
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        match self.action.unwrap_or(Action::List) {
            Action::List => list(context),
            Action::Add { file } => {
                print_set(context, &context.open_or_create()?.load_policy(Input::path(file))?)
            }
            Action::Status { id, status } => {
                print_set(context, &context.open()?.set_rule_status(&id, status)?)
            }
            Action::Veto { predicate } => {
                let mut rule = PolicyRule::new(format!("veto_{predicate}"), RuleType::Veto);
                rule.condition.predicate.push(predicate);
                print_set(
                    context,
                    &context.open_or_create()?.set_policy(&Policy::default().rules([rule]))?,
                )
            }
            Action::Check(check) => check.run(context),
            Action::Learn { file } => {
                print_lessons(context, &context.open_or_create()?.load_lessons(Input::path(file))?)
            }
            Action::Lessons => print_lessons(context, &context.open()?.lessons()?),
            Action::Mode { mode } => {
                let mode = match mode {
                    Some(mode) => context.open_or_create()?.set_lesson_mode(mode).map(|()| mode)?,
                    None => context.open()?.lesson_mode()?,
                };
                context.print(&json!({"mode": mode}), |screen| screen.line(mode))
            }
            Action::Log => log(context),
        }
    }
}

impl Check {
    fn run(self, context: &Context) -> Result {
        let mut proposal = Proposal::new(self.scope, self.target.unwrap_or_default())
            .life_areas(self.life_area)
            .predicates(self.predicate)
            .entities(self.entity)
            .tags(self.tag)
            .autonomy(self.autonomy);
        proposal.scores.extend(self.score);
        (proposal.role, proposal.contact, proposal.context, proposal.consent) =
            (self.actor, self.contact, self.context, self.consent);
        let world = context.open()?;
        let decision =
            if self.record { world.permit(&proposal)? } else { world.decide(&proposal)? };
        context.print(&decision, |screen| describe(screen, &decision))?;
        Ok(if decision.is_allowed() { Answer::Done } else { Answer::No })
    }
}

fn describe(screen: &mut Screen, decision: &Decision) {
    screen.line(decision.effect);
    for (reasons, verb) in
        [(&decision.reasons, "says"), (&decision.drafts, "is a draft, and would say")]
    {
        reasons.iter().for_each(|it| {
            screen.line(format_args!("  {} {verb} {}: {}", it.rule, it.effect, it.message))
        });
    }
    if let Some(time) = decision.retry_at {
        screen.line(format_args!("Try again at {}.", screen.time(time)));
    }
}

fn print_set(context: &Context, reply: &PolicySet) -> Result {
    context.print(reply, |screen| match &reply.changed[..] {
        [] => screen.line("Nothing changed."),
        changed => screen.line(format_args!("Set {}.", changed.join(", "))),
    })
}

fn list(context: &Context) -> Result {
    let policy = context.open()?.policy()?;
    context.print(&policy, |screen| {
        let row = |rule: &PolicyRule| {
            let scope = rule.target.as_ref().map_or_else(
                || rule.scope.to_string(),
                |target| format!("{} {target}", rule.scope),
            );
            let status = rule.expires_at.map_or_else(
                || rule.status.to_string(),
                |end| format!("{} until {}", rule.status, screen.time(end)),
            );
            [
                rule.id.clone(),
                rule.rule_type.to_string(),
                scope,
                status,
                brief(&json!(rule.condition)),
                brief(&json!(rule.action)),
            ]
        };
        match policy.rules.iter().map(row).collect::<Vec<_>>() {
            rows if rows.is_empty() => screen.line("There are no policy rules."),
            rows => screen.table(&["rule", "type", "scope", "status", "condition", "action"], rows),
        }
        if !policy.profiles.is_empty() {
            screen.line("");
            let rows = policy.profiles.iter().map(|it| {
                [
                    it.id.clone(),
                    it.profile_type.clone(),
                    if it.is_active { "yes" } else { "no" }.to_owned(),
                    brief(&json!(it.traits)),
                ]
            });
            screen.table(&["profile", "type", "active", "traits"], rows);
        }
    })
}

fn print_lessons(context: &Context, lessons: &Vec<LessonRecord>) -> Result {
    context.print(lessons, |screen| {
        if lessons.is_empty() {
            return screen.line("There are no lessons.");
        }
        let row = |it: &LessonRecord| {
            let change = &it.lesson.proposed_change;
            let change =
                format!("{}: {} to {}", change.field, brief(&change.old), brief(&change.new));
            [
                screen.time(it.recorded_at),
                it.lesson.target_id.clone(),
                change,
                brief(&json!(it.status)),
                it.reasons.join("; "),
            ]
        };
        let rows: Vec<_> = lessons.iter().map(row).collect();
        screen.table(&["received", "target", "change", "status", "because"], rows);
    })
}

fn log(context: &Context) -> Result {
    let changes = context.open()?.policy_log()?;
    context.print(&changes, |screen| {
        if changes.is_empty() {
            return screen.line("Policy and consent were never set, and nothing was erased.");
        }
        let rows: Vec<_> = changes
            .iter()
            .map(|it| [screen.time(it.at), it.kind.clone(), brief(&it.new)])
            .collect();
        screen.table(&["when", "what", "set to"], rows);
    })
}

/// JSON without its punctuation and its empty fields.
fn brief(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(brief).collect::<Vec<_>>().join(" | "),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| match brief(value) {
                text if text.is_empty() => None,
                text if value.is_object() => Some(format!("{key} ({text})")),
                text => Some(format!("{key}: {text}")),
            };
            fields.iter().filter_map(field).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
