mod editor;
mod session;

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use rustyline::error::ReadlineError;

use self::editor::{Names, is_unfinished};
use self::session::Session;
use crate::commands::query::Setting;
use crate::context::{Answer, Context, Result};
use crate::output;

/// Try rules and queries interactively
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld rules repl projects.dl

The world is only read, and none is needed. Type :help at the prompt.")]
pub struct Args {
    /// Rule files, which are read again for each question
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    setting: Setting,
    /// Keep what you type in this file, for later sessions
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
}

impl Args {
    pub fn run(mut self, context: &Context) -> Result {
        self.setting.rules.append(&mut self.files);
        let world = self.setting.workspace.attach(context, super::world_if_any(context)?)?;
        let mut session = Session::new(context, world, self.setting);
        let names = session.names()?;
        if !io::stdin().is_terminal() {
            return script(&mut session);
        }
        let config = rustyline::Config::builder().completion_type(rustyline::CompletionType::List);
        let mut editor = rustyline::Editor::with_config(config.auto_add_history(true).build())?;
        editor.set_helper(Some(Names(names)));
        if let Some(path) = self.history.as_ref().filter(|path| path.exists()) {
            editor.load_history(path)?;
        }
        output::notice("lifeworld", "ask a question or add a rule. Tab completes; :help explains.");
        while !session.is_over {
            match editor.readline("> ") {
                Ok(input) => drop(session.take(&input)),
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error.into()),
            }
            if let Some(path) = &self.history {
                editor.append_history(path)?;
            }
            if let Ok(names) = session.names() {
                editor.set_helper(Some(Names(names)));
            }
        }
        Ok(Answer::Done)
    }
}

/// Piped input. It goes on after an error, which the exit status then reports.
fn script(session: &mut Session) -> Result {
    let (mut input, mut all_well) = (String::new(), true);
    for line in io::stdin().lock().lines() {
        if !input.is_empty() {
            input.push('\n');
        }
        input += &line.map_err(|cause| format!("standard input: {cause}"))?;
        if !is_unfinished(&input) {
            all_well &= session.take(&std::mem::take(&mut input));
        }
        if session.is_over {
            break;
        }
    }
    all_well &= session.take(&input);
    Ok(if all_well { Answer::Done } else { Answer::Failed })
}
