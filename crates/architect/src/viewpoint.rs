//! A scene as it is, or as one of its agents sees it.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::Time;
use lifeworld_core::scene::ScenePredicate::{self, *};
use lifeworld_core::scene::{Backstory, Scenario};
use lifeworld_formats::{did_you_mean, quoted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, IntentType, Rulebook, Stage, Turn, generators};

/// What the ledger has on a scene besides its state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Story {
    pub scenario: Option<Scenario>,
    pub backstories: Vec<Backstory>,
    /// In order.
    pub turns: Vec<Turn>,
}

/// A scene as it is, or only what one viewer can see and remember of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Scene {
    pub clock: Time,
    pub name: Option<String>,
    /// The author's, so a viewer does not get it.
    pub description: Option<String>,
    pub viewer_id: Option<String>,
    /// Those of the world as a whole.
    pub attributes: Vec<SceneAttribute>,
    pub locations: Vec<SceneLocation>,
    pub entities: Vec<SceneEntity>,
    /// Oldest first.
    pub memories: Vec<SceneMemory>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneAttribute {
    pub name: String,
    pub value: String,
    pub public: bool,
    /// Who may see it if it is private. A viewer is not told.
    pub allowed_entities: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneLocation {
    pub id: String,
    pub label: String,
    pub parent_id: Option<String>,
    pub attributes: Vec<SceneAttribute>,
    pub exits: Vec<SceneExit>,
}

/// A way out of a location.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneExit {
    /// The id of the way itself.
    pub id: String,
    pub target_id: String,
    /// Such as `name`, `state` and `locked`.
    pub attributes: Vec<SceneAttribute>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneEntity {
    pub id: String,
    /// Its name, or a viewer's alias for it if they do not know that.
    pub label: String,
    pub is_agent: bool,
    pub location_id: Option<String>,
    pub owner_id: Option<String>,
    pub attributes: Vec<SceneAttribute>,
    /// What it calls others. A viewer gets only their own.
    pub aliases: BTreeMap<String, String>,
}

/// An intent that someone perceived, or with no type, something from before the scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneMemory {
    pub at: Option<Time>,
    #[serde(rename = "type")]
    pub kind: Option<IntentType>,
    pub actor_id: String,
    /// The actor's label.
    pub actor: String,
    pub content: String,
}

impl Scene {
    /// Everything, with the last so many turns.
    #[doc(hidden)]
    pub fn objective(stage: &Stage, story: &Story, turns: usize) -> Self {
        Eyes { stage, viewer: None }.scene(story, turns)
    }

    #[doc(hidden)]
    pub fn seen_by(
        id: &str,
        rules: &Rulebook,
        stage: &Stage,
        story: &Story,
        turns: usize,
    ) -> Result<Self, Error> {
        if stage.kind(id) != Some("agent") {
            let hint = did_you_mean(id, stage.things("agent"));
            return Err(Error::Input(format!(
                "there is no agent {} in the scene{hint}",
                quoted(id)
            )));
        }
        let hearing = rules.ask(stage, &["scene_sees", "scene_reads"], |run| {
            run.insert("scene_viewer", [[id.into()]])
        })?;
        let sees = hearing
            .rows("scene_sees")?
            .into_iter()
            .filter(|[it, _]| it == id)
            .map(|[_, thing]| thing);
        let reads = hearing.rows("scene_reads")?.into_iter().filter(|[it, _, _]| it == id);
        let viewer = Viewer {
            id,
            sees: sees.collect(),
            reads: reads.map(|[_, thing, name]| [thing, name]).collect(),
        };
        Ok(Eyes { stage, viewer: Some(viewer) }.scene(story, turns))
    }
}

struct Viewer<'a> {
    id: &'a str,
    sees: BTreeSet<String>,
    /// Things and the names of their attributes.
    reads: BTreeSet<[String; 2]>,
}

struct Eyes<'a> {
    stage: &'a Stage,
    viewer: Option<Viewer<'a>>,
}

impl Eyes<'_> {
    fn sees(&self, thing: &str) -> bool {
        self.viewer.as_ref().is_none_or(|viewer| viewer.sees.contains(thing))
    }

    fn reads(&self, thing: &str, name: &str) -> bool {
        self.viewer
            .as_ref()
            .is_none_or(|viewer| viewer.reads.contains(&[thing.to_owned(), name.to_owned()]))
    }

    /// Whether what is in this agent's head is open to these eyes.
    fn is_mind_of(&self, agent: &str) -> bool {
        self.viewer.as_ref().is_none_or(|viewer| viewer.id == agent)
    }

    fn value(&self, predicate: ScenePredicate, thing: &str) -> Option<String> {
        self.stage.value(predicate, thing, "").map(Into::into)
    }

    fn scene(&self, story: &Story, turns: usize) -> Scene {
        let visible = |kind| self.stage.things(kind).filter(|thing| self.sees(thing));
        let scenario = story.scenario.as_ref();
        Scene {
            clock: self.stage.clock,
            name: scenario.and_then(|it| it.name.clone()),
            description: scenario
                .filter(|_| self.viewer.is_none())
                .and_then(|it| it.description.clone()),
            viewer_id: self.viewer.as_ref().map(|viewer| viewer.id.to_owned()),
            attributes: visible("world").flat_map(|world| self.attributes(world)).collect(),
            locations: visible("location").map(|id| self.location(id)).collect(),
            entities: visible("agent").chain(visible("object")).map(|id| self.entity(id)).collect(),
            memories: self.memories(story, turns),
        }
    }

    fn label(&self, thing: &str) -> String {
        let name = self.stage.value(Attribute, thing, "name").filter(|_| self.reads(thing, "name"));
        let alias =
            self.viewer.as_ref().and_then(|viewer| self.stage.value(Alias, viewer.id, thing));
        match (name.or(alias), &self.viewer) {
            (Some(label), _) => label.to_owned(),
            (None, None) => thing.to_owned(),
            (None, Some(viewer)) if viewer.id == thing => "you".to_owned(),
            (None, _) if !self.sees(thing) && self.stage.kind(thing) == Some("agent") => {
                "someone".to_owned()
            }
            (None, _) => generators::description(self.stage, thing),
        }
    }

    fn attributes(&self, thing: &str) -> Vec<SceneAttribute> {
        let readable = self.stage.about(Attribute, thing).filter(|it| self.reads(thing, &it.key));
        let attributes = readable.map(|fact| {
            let allowed = self
                .stage
                .about(Shown, thing)
                .filter(|it| it.key == fact.key && self.viewer.is_none());
            SceneAttribute {
                name: fact.key.clone(),
                value: fact.value.clone(),
                public: self.stage.is_public(thing, &fact.key),
                allowed_entities: allowed.map(|it| it.value.clone()).collect(),
            }
        });
        attributes.collect()
    }

    fn location(&self, id: &str) -> SceneLocation {
        let ways = self.stage.all(Way).filter(|way| way.key == id && self.sees(&way.thing));
        let exits = ways.map(|it| SceneExit {
            id: it.thing.clone(),
            target_id: it.value.clone(),
            attributes: self.attributes(&it.thing),
        });
        SceneLocation {
            id: id.to_owned(),
            label: self.label(id),
            parent_id: self.value(Parent, id),
            attributes: self.attributes(id),
            exits: exits.collect(),
        }
    }

    fn entity(&self, id: &str) -> SceneEntity {
        let aliases = self.stage.about(Alias, id).filter(|_| self.is_mind_of(id));
        SceneEntity {
            id: id.to_owned(),
            label: self.label(id),
            is_agent: self.stage.kind(id) == Some("agent"),
            location_id: self.value(Place, id),
            owner_id: self.value(Owner, id),
            attributes: self.attributes(id),
            aliases: aliases.map(|it| (it.key.clone(), it.value.clone())).collect(),
        }
    }

    fn memories(&self, story: &Story, most_turns: usize) -> Vec<SceneMemory> {
        let memory = |at, kind, actor: &str, content| SceneMemory {
            at,
            kind,
            actor_id: actor.to_owned(),
            actor: self.label(actor),
            content,
        };
        let backstories = story.backstories.iter().filter(|it| self.is_mind_of(&it.entity));
        let before = backstories.flat_map(|it| {
            it.memories.iter().map(|text| memory(None, None, &it.entity, text.clone()))
        });
        let is_known = |turn: &&Turn| {
            self.viewer.is_none() || turn.witnesses.iter().any(|it| self.is_mind_of(it))
        };
        let turns = Vec::from_iter(
            story.turns.iter().filter(|turn| turn.at <= self.stage.clock).filter(is_known),
        );
        let since = turns[turns.len().saturating_sub(most_turns)..].iter().map(
            |Turn { at, intent, .. }| {
                // Never the modifiers, which may hold a private attribute's value.
                let targets =
                    Vec::from_iter(intent.target_ids.iter().map(|it| self.label(it))).join(", ");
                let told = format!("{}: {targets}", intent.verb.as_deref().unwrap_or_default());

                let content = if intent.content.is_empty() {
                    told.trim_matches([':', ' ']).to_owned()
                } else {
                    intent.content.clone()
                };
                memory(Some(*at), Some(intent.kind), &intent.actor_id, content)
            },
        );
        before.chain(since).collect()
    }
}
