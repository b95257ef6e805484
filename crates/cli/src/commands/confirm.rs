use lifeworld::Confirm;

use crate::context::{Context, Result};

/// Record that the user confirms a statement, which settles any conflict
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:
  lifeworld confirm Maren works_at Tidewater

Another role than the owner needs `lifeworld consent grant ROLE confirm`."
)]
pub struct Args {
    subject: String,
    predicate: String,
    object: String,
    /// When it became true [default: as it was last claimed, or now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<String>,
    /// When it stopped being true
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<String>,
    /// The user says that it is not so
    #[arg(long)]
    negated: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request =
            Confirm::new(self.subject, self.predicate, self.object).negated(self.negated);
        (request.valid_from, request.valid_to) = (self.from, self.to);
        let outcome = context.open()?.confirm(&request, &mut |_| Ok(None))?;
        context.print(&outcome, |screen| super::remember::describe(screen, &outcome))
    }
}
