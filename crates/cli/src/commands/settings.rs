use lifeworld::Setting;

use crate::context::{Context, Result};

/// List the thresholds that the rules use, which an ontology file can change
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld settings margin")]
pub struct Args {
    /// List only the settings whose name contains this
    #[arg(default_value = "", hide_default_value = true)]
    name: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut settings = context.open()?.settings()?;
        settings.retain(|it| it.name.contains(&self.name));
        context.print(&settings, |screen| {
            if settings.is_empty() {
                return screen.line(format_args!("No setting has {:?} in its name.", self.name));
            }
            let row = |it: &Setting| {
                let overrides =
                    it.overrides.iter().map(|(to, value)| format!(", {value} for {to}"));
                [
                    it.name.clone(),
                    it.value.to_string() + &String::from_iter(overrides),
                    it.default.to_string(),
                    format!("{} to {}", it.least, it.most),
                    it.per.clone().unwrap_or_default(),
                    it.description.clone(),
                ]
            };
            screen.table(
                &["name", "value", "default", "range", "per", "meaning"],
                settings.iter().map(row),
            );
        })
    }
}
