//! Properties: a relation that must stay empty, whatever the inputs.

mod domains;
mod examples;
mod report;
mod search;
mod shrink;
mod space;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use lifeworld_core::{Name, Ontology, Zone};

use super::files::{self, Found};
use super::runner::{is_selected, load_all};
use super::scenario::{Action, Scenario, Section};
use super::step::Step;
use super::{TestingError, literal};
pub use report::{Counterexample, PropertyOutcome, PropertyReport};
use search::Search;

/// Which properties to check, and how.
///
/// With `never`, this states one property of the rule file at `path`. Without it, the properties
/// are those written in the scenario files at or under `path`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RuleProperty {
    pub path: PathBuf,
    /// The relation that must stay empty.
    pub never: Option<String>,
    /// Consider only inputs for which each of these relations has a row.
    pub assume: Vec<String>,
    /// Consider only inputs for which each of these is empty.
    pub assume_no: Vec<String>,
    /// Relations to fill directly, in place of those from which they are derived.
    pub generate: Vec<String>,
    /// The inputs to which the second of a pair adds rows.
    pub grow: Vec<String>,
    /// The inputs that the second of a pair draws afresh.
    pub vary: Vec<String>,
    /// How many inputs to try; 500 unless the property says.
    pub cases: Option<usize>,
    /// The most rows to generate for one relation; 8 unless the property says.
    pub size: Option<usize>,
    /// The same seed gives the same cases. The constructors draw a new one each time.
    pub seed: u64,
    /// An ontology file that extends the stock one.
    pub ontology: Option<PathBuf>,
    /// Check only the written properties whose name or file contains this.
    pub filter: Option<String>,
    /// Save each counterexample as a scenario beside the rules.
    pub save: bool,
}

impl RuleProperty {
    /// The properties written in the scenario files at or under `path`.
    pub fn written_in(path: impl Into<PathBuf>) -> Self {
        // Short enough to type again.
        let seed = RandomState::new().hash_one(()) % 1_000_000_000;
        Self { path: path.into(), seed, ..Self::default() }
    }

    /// That the rules in `path` never derive a row of `relation`.
    pub fn never(path: impl Into<PathBuf>, relation: &str) -> Self {
        Self { never: Some(relation.to_owned()), ..Self::written_in(path) }
    }

    pub fn check(&self) -> Result<PropertyReport, TestingError> {
        let declared = self.ontology.as_deref().map(declarations).transpose()?.unwrap_or_default();
        let mut outcomes = Vec::new();
        if let Some(never) = &self.never {
            outcomes.push(self.check_stated(never, &declared)?);
        } else if [&self.assume, &self.assume_no, &self.generate, &self.grow, &self.vary]
            .iter()
            .any(|it| !it.is_empty())
        {
            return Err(TestingError::Invalid(
                "name the relation that must stay empty, with `--never`".to_owned(),
            ));
        } else {
            for scenario in load_all(&Found::under(std::slice::from_ref(&self.path))?.scenarios)? {
                let file = scenario.path.display().to_string();
                let mut neighbours = None;
                for section in scenario
                    .properties
                    .iter()
                    .filter(|it| is_selected(self.filter.as_deref(), &file, &it.name))
                {
                    let neighbours = neighbours
                        .get_or_insert_with(|| Neighbours::of(&scenario.rules, &scenario.path));
                    outcomes.push(self.check_written(&scenario, neighbours, section, &declared)?);
                }
            }
        }
        Ok(PropertyReport::new(outcomes))
    }

    fn check_stated(
        &self,
        never: &str,
        declared: &[Step],
    ) -> Result<PropertyOutcome, TestingError> {
        let name = format!("never {never}");
        if self.path.is_dir() {
            let folder = self.path.display();
            return Err(TestingError::Invalid(format!(
                "{folder} is a folder: name the rule file that derives `{never}`"
            )));
        }
        if files::has_extension(&self.path, "test") {
            let scenario = Scenario::load(&self.path)?;
            let search = Search::new(self, &scenario.pack, &scenario.setup, declared)
                .map_err(TestingError::Invalid)?;
            let neighbours = Neighbours::of(&scenario.rules, &self.path);
            return self.saving(
                neighbours.run(search, Some(&scenario), name, &self.path)?,
                &self.path,
                "",
            );
        }
        let pack = files::compile(&self.path, std::slice::from_ref(&self.path), None, &Zone::UTC)?;
        let search = Search::new(self, &pack, &[], declared).map_err(TestingError::Invalid)?;
        let rules = literal::word(&self.path.file_name().unwrap_or_default().to_string_lossy());
        let header =
            format!("// Counterexamples found by `lifeworld rules prop`.\nrules {rules}\n");
        self.saving(
            Neighbours::of(std::slice::from_ref(&self.path), &self.path)
                .run(search, None, name, &self.path)?,
            &self.path.with_extension("counterexamples.test"),
            &header,
        )
    }

    fn check_written(
        &self,
        scenario: &Scenario,
        neighbours: &Neighbours,
        section: &Section,
        declared: &[Step],
    ) -> Result<PropertyOutcome, TestingError> {
        let at = |line: usize, message: String| {
            TestingError::Invalid(format!("{}:{line}: {message}", scenario.path.display()))
        };
        let (mut property, mut steps) = (self.clone(), declared.to_vec());
        for action in &section.actions {
            match action {
                Action::Step(step) => steps.push(step.clone()),
                Action::Setting(line, keyword, rest) => {
                    property.set(keyword, rest).map_err(|message| at(*line, message))?
                }
                Action::Expect(_) => {}
            }
        }
        (property.cases, property.size) =
            (self.cases.or(property.cases), self.size.or(property.size));
        let search = Search::new(&property, &scenario.pack, &scenario.setup, &steps)
            .map_err(|it| at(section.line, it))?;
        let outcome =
            neighbours.run(search, Some(scenario), section.name.clone(), &scenario.path)?;
        self.saving(outcome, &scenario.path, "")
    }

    fn set(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        let number = || {
            rest.parse()
                .map(Some)
                .map_err(|_| format!("`{keyword}` needs a whole number, not `{rest}`"))
        };
        let names =
            |text: &str| text.split(',').map(|name| name.trim().to_owned()).collect::<Vec<_>>();
        match (keyword, rest.strip_prefix("no ")) {
            ("never", _) if self.never.is_some() => {
                return Err("a property has one `never`".to_owned());
            }
            ("never", _) => self.never = Some(rest.to_owned()),
            ("assume", Some(rest)) => self.assume_no.extend(names(rest)),
            ("assume", None) => self.assume.extend(names(rest)),
            ("generate", _) => self.generate.extend(names(rest)),
            ("grow", _) => self.grow.extend(names(rest)),
            ("vary", _) => self.vary.extend(names(rest)),
            ("cases", _) => self.cases = number()?,
            _ => self.size = number()?,
        }
        Ok(())
    }

    /// Appends any counterexample to the scenario file at `path`, which starts with `header` if new.
    fn saving(
        &self,
        mut outcome: PropertyOutcome,
        path: &Path,
        header: &str,
    ) -> Result<PropertyOutcome, TestingError> {
        if let Some(found) = outcome.counterexample.as_mut().filter(|_| self.save) {
            let append = || {
                let text = if path.exists() { files::read(path)? } else { header.to_owned() };
                if text.contains(&found.scenario) {
                    return Ok(());
                }
                files::write(path, &format!("{}\n\n{}", text.trim_end(), found.scenario))
            };
            // A folder that cannot be written must not cost the user the counterexample.
            match append() {
                Ok(()) => found.saved_in = Some(path.display().to_string()),
                Err(error) => {
                    outcome.warnings.push(format!("the counterexample was not saved: {error}"))
                }
            }
        }
        Ok(outcome)
    }
}

/// The other scenario files that stand beside the rules under test.
struct Neighbours {
    scenarios: Vec<Scenario>,
    warnings: Vec<String>,
}

impl Neighbours {
    fn of(rules: &[PathBuf], own: &Path) -> Self {
        let (mut scenarios, mut warnings) = (Vec::new(), Vec::new());
        let paths = rules
            .iter()
            .flat_map(|it| ["test", "counterexamples.test"].map(|end| it.with_extension(end)));
        for path in paths.filter(|path| path.is_file() && files::tidy(path) != files::tidy(own)) {
            match Scenario::load(&path) {
                Ok(scenario) => scenarios.push(scenario),
                Err(_) => warnings.push(format!(
                    "{} has a mistake, so its inputs were not tried",
                    path.display()
                )),
            }
        }
        Self { scenarios, warnings }
    }

    fn run(
        &self,
        mut search: Search<'_>,
        own: Option<&Scenario>,
        name: String,
        file: &Path,
    ) -> Result<PropertyOutcome, TestingError> {
        // The set-up of the property's own file is part of every case already.
        own.into_iter().for_each(|scenario| search.add_examples(scenario, false));
        self.scenarios.iter().for_each(|scenario| search.add_examples(scenario, true));
        let mut outcome = search.run(name, file)?;
        outcome.warnings.extend(self.warnings.iter().cloned());
        Ok(outcome)
    }
}

/// An ontology file as the steps that declare its predicates.
fn declarations(path: &Path) -> Result<Vec<Step>, TestingError> {
    let invalid = |message: String| TestingError::Invalid(format!("{}: {message}", path.display()));
    let ontology: Ontology =
        serde_saphyr::from_str(&files::read(path)?).map_err(|error| invalid(error.to_string()))?;
    let step = |(name, predicate): (Name, _)| Step::predicate(&name, predicate).map_err(invalid);
    ontology.predicates.into_iter().map(step).collect()
}
