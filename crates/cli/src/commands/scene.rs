use lifeworld::{Scene, SceneAttribute, SceneEntity, SceneQuery};

use crate::context::{Context, Result};
use crate::output::Screen;

/// Show the whole scene, or what one of its agents sees
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifeworld scene\n  lifeworld scene --viewer wren --turns 5")]
pub struct Args {
    /// Only what this agent can see and remember, with aliases for names they do not know
    #[arg(long, value_name = "ID")]
    viewer: Option<String>,
    /// An earlier time on the scene's own clock
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,
    /// Recall only so many of the latest turns
    #[arg(long, value_name = "COUNT")]
    turns: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = SceneQuery::default();
        (query.viewer, query.at, query.turns) = (self.viewer, self.at, self.turns);
        let scene = context.open()?.scene(&query)?;
        context.print(&scene, |screen| show(screen, &scene))
    }
}

fn show(screen: &mut Screen, scene: &Scene) {
    let (name, clock) = (scene.name.as_deref().unwrap_or("The scene"), screen.time(scene.clock));
    screen.line(format_args!("{name}, {clock}{}", details(&scene.attributes, "")));
    scene.description.iter().flat_map(|text| text.lines()).for_each(|line| screen.line(line));
    for location in &scene.locations {
        screen.line("");
        let inside = location.parent_id.as_ref().map(|id| format!(", in {id}")).unwrap_or_default();
        let title = titled(&location.label, &location.id);
        screen.line(format_args!(
            "{title}{inside}{}",
            details(&location.attributes, &location.label)
        ));
        let here = scene.entities.iter().filter(|it| it.location_id.as_ref() == Some(&location.id));
        here.for_each(|it| entity(screen, it));
        for exit in &location.exits {
            screen.line(format_args!("  -> {}{}", exit.target_id, details(&exit.attributes, "")));
        }
    }
    for (index, absent) in scene.entities.iter().filter(|it| it.location_id.is_none()).enumerate() {
        if index == 0 {
            screen.line("");
            screen.line("Nowhere");
        }
        entity(screen, absent);
    }
    if !scene.memories.is_empty() {
        let rows = Vec::from_iter(scene.memories.iter().map(|memory| {
            let kind = memory.kind.map_or("earlier", |kind| kind.as_str());
            [screen.time(memory.at), memory.actor.clone(), kind.to_owned(), memory.content.clone()]
        }));
        screen.line("");
        screen.table(&["when", "who", "type", "what"], rows);
    }
}

fn entity(screen: &mut Screen, entity: &SceneEntity) {
    let owner = entity.owner_id.as_ref().map(|id| format!(", owned by {id}")).unwrap_or_default();
    let title = titled(&entity.label, &entity.id);
    screen.line(format_args!("  {title}{owner}{}", details(&entity.attributes, &entity.label)));
}

fn titled(label: &str, id: &str) -> String {
    if label.trim_start_matches("the ") == id {
        label.to_owned()
    } else {
        format!("{label} [{id}]")
    }
}

/// All but a name that is shown already as `label`.
fn details(attributes: &[SceneAttribute], label: &str) -> String {
    let shown = attributes.iter().filter(|it| it.name != "name" || it.value != label);
    let detail = |it: &SceneAttribute| {
        format!("; {}: {}{}", it.name, it.value, if it.public { "" } else { " (private)" })
    };
    shown.map(detail).collect()
}
