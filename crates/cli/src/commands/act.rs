use std::path::Path;

use lifeworld::{Act, Delta, Intent, IntentType, Noise, Verdict};

use super::model::ModelOptions;
use crate::context::{Answer, Context, Result};
use crate::output::{Screen, count};

/// Validate an agent's intent in the scene, and apply its effects
#[derive(clap::Args)]
#[command(
    override_usage = "lifeworld act [OPTIONS] FILE\n       \
                      lifeworld act [OPTIONS] --actor ID [VERB] [TARGET]...",
    after_help = r#"Examples:
  lifeworld act --actor wren take key
  lifeworld act --actor wren --say "Anyone up there?" --with shout
  echo '{"type": "action", "actorId": "wren", "verb": "move", "targetIds": ["kitchen"]}' | lifeworld act -"#
)]
pub struct Args {
    /// A JSON or YAML intent, or - for standard input; with --actor, a verb and its targets
    #[arg(value_name = "FILE", required_unless_present = "actor")]
    words: Vec<String>,
    /// The agent whose intent this is, in place of a file
    #[arg(long, value_name = "ID")]
    actor: Option<String>,
    /// Dialogue, addressed to any targets that follow
    #[arg(long, value_name = "TEXT", requires = "actor", conflicts_with = "think")]
    say: Option<String>,
    /// A thought
    #[arg(long, value_name = "TEXT", requires = "actor")]
    think: Option<String>,
    /// A modifier, such as whisper or minutes=20
    #[arg(long = "with", value_name = "MODIFIER")]
    modifiers: Vec<String>,
    /// Ignore the objections of soft validators; hard validators still apply
    #[arg(long = "override")]
    override_objections: bool,
    /// The seed of the random noise
    #[arg(long, default_value_t = 0, help_heading = "Noise")]
    seed: u64,
    /// The chance that soft validators are bypassed
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, help_heading = "Noise")]
    spontaneity: f64,
    /// The chance that a spontaneous actor does something else instead
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, help_heading = "Noise")]
    whim: f64,
    /// The chance that something goes wrong with a valid action
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, help_heading = "Noise")]
    mishap: f64,
    /// Have the model say how long an action with a verb takes
    #[arg(long, help_heading = "Language model")]
    judge_durations: bool,
    /// Have the model choose the name that an agent uses for a stranger
    #[arg(long, help_heading = "Language model")]
    judge_aliases: bool,
    #[command(flatten)]
    model: ModelOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let intent =
            self.modifiers.iter().fold(self.intent(context)?, |intent, it| intent.with(it));
        let mut noise = Noise::default();
        (noise.seed, noise.spontaneity) = (self.seed, self.spontaneity);
        (noise.whim, noise.mishap) = (self.whim, self.mishap);
        let request = Act::default()
            .override_objections(self.override_objections)
            .noise(noise)
            .judge_durations(self.judge_durations)
            .judge_aliases(self.judge_aliases);
        let mut world = context.open()?;
        self.model.attach(&mut world)?;
        let verdict = world.act_with_model(&intent, &request)?;
        context.warn(&verdict.warnings);
        context.print(&verdict, |screen| show(screen, &intent, &verdict))?;
        Ok(if verdict.is_valid { Answer::Done } else { Answer::No })
    }

    fn intent(&self, context: &Context) -> Result<Intent> {
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        let said = self.say.as_ref().map(|text| (IntentType::Dialogue, text));
        let uttered = said.or(self.think.as_ref().map(|text| (IntentType::Thought, text)));
        match (&self.actor, uttered, words.as_slice()) {
            (Some(actor), Some((kind, text)), _) => {
                let mut intent = Intent::new(kind, actor, text);
                intent.target_ids = self.words.clone();
                Ok(intent)
            }
            (Some(actor), None, [verb, targets @ ..]) => Ok(Intent::action(actor, verb, targets)),
            (Some(_), None, []) => Err("--actor needs a verb, --say or --think".into()),
            (None, _, [file]) => {
                let (name, text) = read_text(Path::new(file))?;
                let (intent, warnings) = Intent::parse(&name, &text)?;
                context.warn(warnings.iter().map(ToString::to_string));
                Ok(intent)
            }
            (None, ..) => Err("give one file, or say with --actor whose verb this is".into()),
        }
    }
}

/// A small file in any encoding, or standard input, with what messages call it.
pub fn read_text(path: &Path) -> Result<(String, String)> {
    let input = match path == Path::new("-") {
        true => lifeworld_formats::Input::from_reader("standard input", std::io::stdin())?,
        false => lifeworld_formats::Input::open(path)?,
    };
    Ok((input.name().to_owned(), input.text(None)?))
}

fn show(screen: &mut Screen, intent: &Intent, verdict: &Verdict) {
    if !verdict.is_valid {
        screen.line(if verdict.needs_confirmation { "Are you sure?" } else { "Refused:" });
        for reason in verdict.refusals.iter().chain(&verdict.objections) {
            screen.line(format_args!("  {reason}"));
        }
        if verdict.needs_confirmation {
            screen.line("Run it again with --override to go ahead.");
        }
        return;
    }
    verdict.noise.iter().for_each(|noise| screen.line(format_args!("Chance: {noise}.")));
    if let Some(whim) = &verdict.performed {
        let verb = whim.verb.as_deref().unwrap_or_default();
        screen.line(format!("Instead: {verb} {}", whim.target_ids.join(" ")).trim_end());
    }
    for delta in &verdict.deltas {
        let line = match delta {
            Delta::Time { minutes_to_advance, explanation, .. } => {
                let minutes = count(*minutes_to_advance as usize, "minute");
                format!("{}, {minutes} later. {explanation}", screen.time(verdict.clock))
            }
            Delta::Position { entity_id, to, .. } => format!("  {entity_id} is now in {to}"),
            Delta::Ownership { entity_id, to, .. } => {
                format!("  {entity_id} now belongs to {}", to.as_deref().unwrap_or("nobody"))
            }
            Delta::Attribute { entity_id, name, value: Some(value), public: true, .. } => {
                format!("  {entity_id}: {name} is now {value}")
            }
            Delta::Attribute { entity_id, name, value: None, public: true, .. } => {
                format!("  {entity_id}: {name} no longer applies")
            }
            Delta::Disclosure { entity_id, name, viewer_id, .. } => {
                format!("  {viewer_id} now knows the {name} of {entity_id}")
            }
            Delta::Alias { viewer_id, target_id, alias, .. }
                if *viewer_id == intent.actor_id
                    && alias.trim_start_matches("the ") != target_id =>
            {
                format!("  {viewer_id} thinks of {target_id} as {alias}")
            }
            // Whoever reads this is playing the actor, so the rest is left to JSON.
            _ => continue,
        };
        screen.line(line);
    }
    if verdict.deltas.is_empty() && !verdict.witnesses.is_empty() {
        screen.line(format_args!("Remembered by {}.", verdict.witnesses.join(", ")));
    }
}
