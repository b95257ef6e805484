//! Recording the values that a piece of conversation states.

use easy_ext::ext;
use lifeworld_core::{Entry, EntryKind, Envelope, Identity, Name, Observation, Time};
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_signals::extract::{Extractor, LONGEST_TEXT, Pattern, stock_patterns};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Input, Result, World};

const MOST_PATTERNS: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Observe {
    /// What was said.
    pub text: String,
    /// When it was said. Now, by default.
    pub at: Option<String>,
    /// `conversation`, by default.
    pub source: Option<String>,
    /// Only tell what would be recorded.
    #[serde(default)]
    pub dry_run: bool,
}

setters!(Observe { dry_run: bool; some at: String, source: String });

impl Observe {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Observed {
    pub entity: String,
    /// As written.
    pub value: String,
    /// `price`, `metric`, `state`, or what a pattern of the world's own says.
    pub observation_type: String,
    pub timestamp: Time,
}

/// A world's own patterns, which are tried before the stock ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Patterns {
    patterns: Vec<Pattern>,
    #[serde(default)]
    replace_stock: bool,
}

impl EntryKind for Patterns {
    const KIND: &'static str = "extraction_patterns";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let entities = self.patterns.iter().filter_map(|pattern| pattern.entity.clone()).collect();
        Envelope { entities, ..Envelope::default() }
    }
}

impl World {
    /// Finds prices, metrics and the user's state in text, and adds them to the timeline. The text
    /// itself is not kept.
    pub fn observe(&self, request: &Observe) -> Result<Vec<Observed>> {
        if request.dry_run {
            return Ok(extract(&self.view()?, request)?.into_iter().map(observed).collect());
        }
        self.write(|writer| writer.observe(request, None, |_| {}))
    }

    /// Replaces the world's own patterns for [`World::observe`] with those of a YAML or JSON file,
    /// and returns how many there are.
    pub fn set_extraction_patterns(&self, file: Input) -> Result<usize> {
        self.require_owner("change the extraction patterns")?;
        let (file, input) = file.open()?;
        let document = lifeworld_formats::yaml::parse(&file, &input.text(None)?)?;
        let own: Patterns = document.read(&file)?;
        if own.patterns.len() > MOST_PATTERNS {
            return Err(document
                .problem(&file, format!("it has over {MOST_PATTERNS} patterns"))
                .into());
        }
        let nodes = document.get("patterns").and_then(|list| list.items()).unwrap_or_default();
        for (pattern, node) in own.patterns.iter().zip(nodes) {
            Extractor::new([pattern.clone()]).map_err(|cause| node.problem(&file, cause))?;
        }
        self.write(|writer| writer.add(&own))?;
        Ok(own.patterns.len())
    }
}

#[ext(ObserveWriter)]
pub(crate) impl Writer<'_> {
    /// `guard` is the life area, if any, of a text that is sensitive as a whole. `tie` adds to each
    /// value's envelope what the caller knows of where the text came from.
    fn observe(
        &mut self,
        request: &Observe,
        guard: Option<&Option<Name>>,
        tie: impl Fn(&mut Envelope),
    ) -> Result<Vec<Observed>> {
        let mut found = extract(&self.view()?, request)?;
        for observation in &mut found {
            if let Some(area) = guard.filter(|_| !observation.sensitive) {
                (observation.sensitive, observation.life_area) = (true, area.clone());
            }
            let mut entry = Entry::new(observation).map_err(Error::input)?;
            tie(&mut entry.envelope);
            self.add_entry(&entry)?;
        }
        Ok(found.into_iter().map(observed).collect())
    }
}

fn observed(it: Observation) -> Observed {
    Observed {
        entity: it.entity.to_string(),
        value: it.value,
        observation_type: it.observation_type.as_deref().unwrap_or_default().to_owned(),
        timestamp: it.timestamp,
    }
}

fn extract(view: &View, request: &Observe) -> Result<Vec<Observation>> {
    if request.text.len() > LONGEST_TEXT {
        return Err(Error::input(format!("the text is longer than {LONGEST_TEXT} bytes")));
    }
    let timestamp = view.at(request.at.as_deref())?;
    let source = view::name("source", request.source.as_deref().unwrap_or("conversation"))?;
    let own = view.entries::<Patterns>(None)?.pop().map(|stored| stored.entry);
    let stock = if own.as_ref().is_some_and(|own| own.replace_stock) {
        Vec::new()
    } else {
        stock_patterns()
    };
    let patterns = own.into_iter().flat_map(|own| own.patterns).chain(stock);
    let extractor = Extractor::new(patterns).map_err(Error::input)?;
    let observations = extractor.extract(&request.text).into_iter().map(|found| Observation {
        entity: found.entity,
        value: found.value.to_owned(),
        timestamp,
        observation_type: found
            .pattern
            .observation_type
            .clone()
            .or_else(|| Some(Name::trusted("metric"))),
        source: Some(source.clone()),
        sensitive: found.pattern.sensitive,
        life_area: found.pattern.life_area.clone(),
        edition: Default::default(),
    });
    Ok(observations.collect())
}
