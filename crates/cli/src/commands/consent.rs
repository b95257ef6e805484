use lifeworld::{Autonomy, ConsentRecord, ConsentValue, SetConsent};

use crate::context::{Context, Result};
use crate::output::Screen;

/// Grant or revoke a role's access to sensitive data and features
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld consent grant agent health --expires 2027-03
  lifeworld consent limit agent autonomy_level --level suggest
  lifeworld consent revoke agent health")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show a life area's sensitive content to a role, or allow it a feature
    #[command(after_help = "Example:\n  lifeworld consent grant agent health --expires 2027-03")]
    Grant(Terms),
    /// Show only counts of a life area, allow a feature with a warning, or set a level of autonomy
    #[command(after_help = "Example:\n  lifeworld consent limit agent finance")]
    Limit(Terms),
    /// Deny consent, which also blocks every proposal that touches the subject
    #[command(after_help = "Example:\n  lifeworld consent deny agent check_ins --context work")]
    Deny(Terms),
    /// Withdraw consent, so that it must be asked for again
    #[command(after_help = "Example:\n  lifeworld consent revoke agent health")]
    Revoke(Terms),
    /// Note that consent was asked for, and is not decided yet
    #[command(after_help = "Example:\n  lifeworld consent pending agent purchases")]
    Pending(Terms),
    /// List the current consent for each subject (the default)
    #[command(after_help = "Example:\n  lifeworld --as agent consent list")]
    List,
    /// Count the hidden items in the life areas where this role has limited consent
    #[command(after_help = "Example:\n  lifeworld --as agent consent counts")]
    Counts,
}

#[derive(clap::Args)]
struct Terms {
    /// The role that it applies to, such as agent
    #[arg(id = "grantee", value_name = "ROLE")]
    role: String,
    /// A life area, `all` for every one, `autonomy_level`, or a feature that policy asks about
    subject: String,
    /// Only for proposals addressed to this contact; reveals no data
    #[arg(long, value_name = "NAME", conflicts_with = "context")]
    contact: Option<String>,
    /// Only for proposals in this context; reveals no data
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// With `limit ROLE autonomy_level`: passive, suggest or act
    #[arg(long)]
    level: Option<Autonomy>,
    /// When it ends
    #[arg(long, value_name = "TIME")]
    expires: Option<String>,
    /// A note for the log
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        match self.action.unwrap_or(Action::List) {
            Action::Grant(terms) => terms.set(context, ConsentValue::Granted),
            Action::Limit(terms) => terms.set(context, ConsentValue::Limited),
            Action::Deny(terms) => terms.set(context, ConsentValue::Denied),
            Action::Revoke(terms) => terms.set(context, ConsentValue::Revoked),
            Action::Pending(terms) => terms.set(context, ConsentValue::Pending),
            Action::List => {
                let consents = context.open()?.consents()?;
                context.print(&consents, |screen| match consents.is_empty() {
                    true => screen
                        .line("No consent is set, so nothing sensitive is shown to other roles."),
                    false => table(screen, &consents),
                })
            }
            Action::Counts => counts(context),
        }
    }
}

impl Terms {
    fn set(self, context: &Context, value: ConsentValue) -> Result {
        let mut request = SetConsent::new(self.role, self.subject, value);
        (request.contact, request.context, request.level) =
            (self.contact, self.context, self.level);
        (request.expires_at, request.note) = (self.expires, self.note);
        // Withdrawing consent in a new world, by a slip in -w, would leave it in force in the real one.
        let withdraws = matches!(value, ConsentValue::Revoked);
        let consent = if withdraws { context.open()? } else { context.open_or_create()? }
            .set_consent(&request)?;
        context.warn(&consent.warning);
        context.print(&consent, |screen| table(screen, std::slice::from_ref(&consent)))
    }
}

fn table(screen: &mut Screen, consents: &[ConsentRecord]) {
    let row = |it: &ConsentRecord| {
        let value =
            it.level.map_or_else(|| it.value.to_string(), |level| format!("limited to {level}"));
        [
            it.role.clone(),
            it.subject.clone(),
            if it.expired { format!("{value}, expired") } else { value },
            it.only_for.clone().unwrap_or_default(),
            screen.time(it.updated_at),
            screen.time(it.expires_at),
            it.note.clone().unwrap_or_default(),
        ]
    };
    let rows: Vec<_> = consents.iter().map(row).collect();
    screen.table(&["role", "subject", "consent", "only for", "since", "until", "note"], rows);
}

fn counts(context: &Context) -> Result {
    let counts = context.open()?.withheld()?;
    context.print(&counts, |screen| {
        if counts.is_empty() {
            return screen.line("There is nothing to count: only limited consent gives counts.");
        }
        let rows = counts
            .iter()
            .map(|it| [it.life_area.clone(), it.claims.to_string(), it.entries.to_string()]);
        screen.table(&["life area", "claims", "other entries"], rows);
    })
}
