use lifeworld::NewClaim;

use crate::context::{Context, Result};

/// Add one claim
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Example:\n  lifeworld assert Maren works_at Tidewater --valid-from 2025-09 --confirmed"
)]
pub struct Args {
    subject: String,
    predicate: String,
    object: String,
    /// When it became true [default: when it was observed]
    #[arg(long, visible_alias = "from", value_name = "TIME", allow_hyphen_values = true)]
    valid_from: Option<String>,
    /// When it stopped being true
    #[arg(long, visible_alias = "to", value_name = "TIME", allow_hyphen_values = true)]
    valid_to: Option<String>,
    /// When the source said it [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    observed_at: Option<String>,
    /// From 0 to 1 [default: 1]
    #[arg(long)]
    confidence: Option<f64>,
    /// Who said it
    #[arg(long)]
    source: Option<String>,
    /// Deny the statement
    #[arg(long)]
    negated: bool,
    /// The user said so explicitly, which overrules what was observed before
    #[arg(long)]
    confirmed: bool,
    /// The event that is its evidence
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    /// Value-safety flags, such as is_sensitive_domain
    #[arg(long, visible_alias = "flag", value_delimiter = ',')]
    flags: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut claim = NewClaim::new(self.subject, self.predicate, self.object)
            .negated(self.negated)
            .confirmed(self.confirmed)
            .flags(self.flags);
        claim.valid_from = self.valid_from;
        claim.valid_to = self.valid_to;
        claim.observed_at = self.observed_at;
        claim.confidence = self.confidence;
        claim.source = self.source;
        claim.event = self.event;
        let reply = context.open_or_create()?.assert(&claim)?;
        context.warn(&reply.warnings);
        context.print(&reply, |screen| {
            screen.line(if reply.added > 0 {
                "Added."
            } else {
                "The ledger has that claim already."
            })
        })
    }
}
