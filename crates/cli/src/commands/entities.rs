use lifeworld::{EntitiesQuery, Entity, NewClaim, UpsertEntity};
use serde_json::Value;

use crate::context::{Context, Result};
use crate::output::{Screen, count};

/// List entities, or show, set, relate or remove one
#[derive(clap::Args)]
#[command(
    visible_alias = "entity",
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  lifeworld entities --type Project
  lifeworld entity set portfolio --type Project --alias 'the portfolio' --field status=active
  lifeworld entity relate portfolio owned_by Maren"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only entities of this type or of its subtypes
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Only those with this text in their id, type, aliases or fields
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show an entity, by its id, an alias or its title
    #[command(after_help = "Example:\n  lifeworld entity show portfolio")]
    Show { name: String },
    /// Create or update an entity
    #[command(
        after_help = "Example:\n  lifeworld entity set portfolio --type Project --field status=active"
    )]
    Set(Set),
    /// Add a relation between two entities, which need not be declared yet
    #[command(after_help = "Example:\n  lifeworld entity relate portfolio owned_by Maren")]
    Relate {
        subject: String,
        predicate: String,
        object: String,
        /// The source of this relation
        #[arg(long)]
        source: Option<String>,
    },
    /// Remove an entity, and retract the claims that mention it
    #[command(after_help = "Example:\n  lifeworld entity remove portfolio")]
    Remove { name: String },
}

#[derive(clap::Args)]
struct Set {
    /// A new id, or the id or an alias of an entity that exists
    id: String,
    /// Person, Project, Place or any other
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Another name for it; may be repeated
    #[arg(long = "alias", value_name = "NAME")]
    aliases: Vec<String>,
    /// A name that it no longer goes by; may be repeated
    #[arg(long = "remove-alias", value_name = "NAME")]
    remove_aliases: Vec<String>,
    /// Text, or a JSON list or map; nothing after the = clears the field; may be repeated
    #[arg(long = "field", value_name = "NAME=VALUE", value_parser = field)]
    fields: Vec<(String, Value)>,
    /// The source of this update [default: the role]
    #[arg(long)]
    source: Option<String>,
    /// The event that is its evidence
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    /// Hide this update from roles without consent for the life area
    #[arg(long)]
    sensitive: bool,
    /// The life area whose consent reveals it
    #[arg(long, value_name = "AREA")]
    life_area: Option<String>,
}

fn field(text: &str) -> std::result::Result<(String, Value), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = match value.trim() {
        "" => Value::Null,
        json if json.starts_with(['[', '{']) => {
            serde_json::from_str(json).unwrap_or_else(|_| json.into())
        }
        text => text.into(),
    };
    Ok((name.to_owned(), value))
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        match self.action {
            None => {
                let mut query = EntitiesQuery::default();
                (query.kind, query.search) = (self.kind, self.search);
                let entities = context.open()?.entities(&query)?;
                context.print(&entities, |screen| table(screen, &entities))
            }
            Some(Action::Show { name }) => {
                let entity = context.open()?.entity(&name)?;
                context.print(&entity, |screen| show(screen, &entity))
            }
            Some(Action::Set(set)) => set.run(context),
            Some(Action::Relate { subject, predicate, object, source }) => {
                let mut relation = NewClaim::new(subject, predicate, object);
                relation.source = source;
                let reply = context.open_or_create()?.relate(&relation)?;
                context.print(&reply, |screen| {
                    screen.line(if reply.added > 0 {
                        "Related."
                    } else {
                        "They are related already."
                    })
                })
            }
            Some(Action::Remove { name }) => {
                let reply = context.open()?.remove_entity(&name)?;
                context.print(&reply, |screen| {
                    screen.line(format_args!(
                        "Removed {}, and retracted {}.",
                        reply.id,
                        count(reply.retracted, "claim")
                    ))
                })
            }
        }
    }
}

impl Set {
    fn run(self, context: &Context) -> Result {
        let mut request = UpsertEntity::new(self.id)
            .aliases(self.aliases)
            .remove_aliases(self.remove_aliases)
            .sensitive(self.sensitive);
        request.fields.extend(self.fields);
        (request.kind, request.source, request.event, request.life_area) =
            (self.kind, self.source, self.event, self.life_area);
        let reply = context.open_or_create()?.upsert_entity(&request)?;
        context.warn(&reply.warnings);
        let done = match (reply.created, reply.changed) {
            (true, _) => "Created",
            (false, true) => "Updated",
            (false, false) => "Nothing new about",
        };
        context.print(&reply, |screen| screen.line(format_args!("{done} {}.", reply.entity.id)))
    }
}

fn table(screen: &mut Screen, entities: &[Entity]) {
    if entities.is_empty() {
        return screen.line("No entities match. Events and `lifeworld entity set` declare them.");
    }
    let row = |it: &Entity| {
        let (kind, updated) =
            (it.kind.clone().unwrap_or_default(), screen.time(it.last_updated_at));
        [
            it.id.clone(),
            kind,
            it.aliases.join(", "),
            updated,
            it.last_updated_by_component.clone(),
            format!("{:.2}", it.provenance_score),
        ]
    };
    let rows: Vec<_> = entities.iter().map(row).collect();
    screen.table(&["id", "type", "aliases", "updated", "by", "provenance"], rows);
}

fn show(screen: &mut Screen, entity: &Entity) {
    screen.line(format_args!("{} ({})", entity.id, entity.kind.as_deref().unwrap_or("no type")));
    if !entity.aliases.is_empty() {
        screen.line(format_args!("  also called {}", entity.aliases.join(", ")));
    }
    for (name, value) in &entity.fields {
        screen.line(format_args!(
            "  {name}: {}",
            value.as_str().map_or_else(|| value.to_string(), str::to_owned)
        ));
    }
    let (created, updated) = (screen.time(entity.created_at), screen.time(entity.last_updated_at));
    screen.line(format_args!(
        "Created {created} by {}; updated {updated} by {}.",
        entity.created_by_component, entity.last_updated_by_component
    ));
    screen.line(format_args!("Provenance {:.2}.", entity.provenance_score));
}
