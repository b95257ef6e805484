//! A workspace: the goals, actions and domains in a folder of YAML files, and those of its projects.

mod action;
mod domain;
mod fields;
mod goal;
mod settings;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};

pub use action::{Action, Effect, Meta, Operation, Tier};
pub use domain::{Domain, Endpoint, PriceService, Provider, Secret, Source};
pub use goal::{Condition, Goal, GoalKind, Operator, Severity};
use lifeworld_formats::{Input, Problem, did_you_mean, quoted, yaml};
use rustc_hash::FxHashMap;
pub use settings::{Prices, Settings, Webhook};

use self::fields::{Fields, Report};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Workspace {
    /// Disabled ones too.
    pub goals: Vec<Goal>,
    pub actions: Vec<Action>,
    pub domains: Vec<Domain>,
    pub settings: Settings,
    /// What was ignored, or can have no effect.
    pub warnings: Vec<Problem>,
    /// What its goals and actions were read from.
    pub files: Vec<WorkspaceFile>,
}

/// The text of a file of goals, or else of actions.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct WorkspaceFile {
    pub name: String,
    pub has_goals: bool,
    pub text: String,
}

/// Where something is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

/// Datalog as written in a workspace file: a rule body or an atom.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snippet {
    pub text: String,
    pub place: Place,
}

/// Everything that is wrong with a workspace.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Mistakes(pub Vec<Problem>);

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = &self.0[..] {
            return only.fmt(f);
        }
        write!(f, "the workspace has {} mistakes:", self.0.len())?;
        self.0.iter().try_for_each(|problem| write!(f, "\n  {problem}"))
    }
}

impl Place {
    pub(crate) fn problem(&self, message: impl fmt::Display) -> Problem {
        Problem::new(&self.file, message).at(self.line, self.column)
    }
}

impl Workspace {
    /// Reads `goals.yaml`, `actions.yaml` and `domains.yaml` in `folder`, and in the `workspace`
    /// folder of each project in its `projects.yaml`, and `live.yaml` in `folder` alone. A missing
    /// file counts as empty.
    pub fn load(folder: &Path) -> Result<Self, Mistakes> {
        let (workspace, mistakes) = Self::load_leniently(folder);
        if mistakes.is_empty() { Ok(workspace) } else { Err(Mistakes(mistakes)) }
    }

    /// What could be read, and the mistakes in the rest.
    pub fn load_leniently(folder: &Path) -> (Self, Vec<Problem>) {
        let mut loader = Loader::default();
        if folder.is_dir() {
            if let Some((file, text)) = loader.read(folder, "live") {
                loader.workspace.settings =
                    Settings::parse(&file, &text, folder, &mut loader.report).unwrap_or_default();
            }
            for folder in loader.folders(folder) {
                for kind in ["goals", "actions", "domains"] {
                    if let Some((file, text)) = loader.read(&folder, kind) {
                        loader.add(kind, &file, &text, &folder);
                    }
                }
            }
        } else {
            let message = "a workspace is a folder with goals.yaml and actions.yaml in it, and this is no folder";
            loader.report.errors.push(Problem::new(&folder.display().to_string(), message));
        }
        loader.finish()
    }

    /// A workspace from the text of a `goals.yaml` and an `actions.yaml`.
    pub fn from_yaml(goals: &str, actions: &str) -> Result<Self, Mistakes> {
        let file = |name: &str, has_goals, text: &str| WorkspaceFile {
            name: name.to_owned(),
            has_goals,
            text: text.to_owned(),
        };
        Self::from_files(&[file("goals.yaml", true, goals), file("actions.yaml", false, actions)])
    }

    pub fn from_files(files: &[WorkspaceFile]) -> Result<Self, Mistakes> {
        let mut loader = Loader::default();
        for WorkspaceFile { name, has_goals, text } in files {
            loader.add(if *has_goals { "goals" } else { "actions" }, name, text, Path::new(""));
        }
        let (workspace, mistakes) = loader.finish();
        if mistakes.is_empty() { Ok(workspace) } else { Err(Mistakes(mistakes)) }
    }

    pub fn enabled_goals(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| goal.enabled)
    }

    pub fn action(&self, id: &str) -> Option<&Action> {
        self.actions.iter().find(|action| action.id == id)
    }
}

#[derive(Default)]
struct Loader {
    workspace: Workspace,
    report: Report,
    /// By kind and name. It has those with mistakes too, so that one mistake is not reported twice.
    declared: FxHashMap<(&'static str, String), Place>,
    goal_references: Vec<(String, Place)>,
    /// Set when a goals file could not be read, so that nobody knows which goals there are.
    goals_unknown: bool,
}

impl Loader {
    /// The workspace's own folder, then each project's, once each.
    fn folders(&mut self, root: &Path) -> Vec<PathBuf> {
        let mut folders = vec![root.to_owned()];
        let Some((file, text)) = self.read(root, "projects") else { return folders };
        for node in self.report.list(&file, &text, "projects", true).unwrap_or_default() {
            let Some(mut fields) = Fields::of(&file, &node, "a project", &mut self.report) else {
                continue;
            };
            // Projects are listed for other purposes too, so other keys are no mistake.
            fields.secret = true;
            let Some(path) = fields.text("projectPath") else { continue };
            let candidates = [root.join(&path), root.join("..").join(&path)];
            let Some(folder) =
                candidates.iter().find(|it| it.is_dir()).map(|it| it.join("workspace"))
            else {
                fields.warn(
                    "projectPath",
                    "this project is left out, because its `projectPath` is no folder",
                );
                continue;
            };
            if !folders.iter().any(|known| known.canonicalize().ok() == folder.canonicalize().ok())
            {
                folders.push(folder);
            }
        }
        folders
    }

    fn read(&mut self, folder: &Path, kind: &str) -> Option<(String, String)> {
        let mut paths = ["yaml", "yml"]
            .map(|ending| folder.join(format!("{kind}.{ending}")))
            .into_iter()
            .filter(|it| it.exists());
        let path = paths.next()?;
        if let Some(other) = paths.next() {
            self.report.warnings.push(Problem::new(
                &other.display().to_string(),
                format!("ignored in favour of {kind}.yaml"),
            ));
        }
        let text = Input::open(&path).and_then(|input| input.text(None));
        self.goals_unknown |= kind == "goals" && text.is_err();
        Some((
            path.display().to_string(),
            text.map_err(|problem| self.report.errors.push(problem)).ok()?,
        ))
    }

    fn add(&mut self, kind: &'static str, file: &str, text: &str, folder: &Path) {
        if kind != "domains" {
            let (name, text) = (file.to_owned(), text.to_owned());
            self.workspace.files.push(WorkspaceFile { name, has_goals: kind == "goals", text });
        }
        let nodes = self.report.list(file, text, kind, kind == "domains");
        self.goals_unknown |= kind == "goals" && nodes.is_none();
        for node in &nodes.unwrap_or_default() {
            let (what, key) = match kind {
                "goals" => ("goal", "id"),
                "actions" => ("action", "id"),
                _ => ("domain", "name"),
            };
            self.declare(file, node, what, key);
            let Some(mut fields) =
                Fields::of(file, node, &format!("each {what}"), &mut self.report)
            else {
                continue;
            };
            match what {
                "goal" => self.workspace.goals.extend(Goal::read(&mut fields)),
                "action" => {
                    self.goal_references.extend(
                        node.get("goalId")
                            .and_then(yaml::Node::scalar)
                            .zip(Some(fields.place("goalId"))),
                    );
                    self.workspace.actions.extend(Action::read(&mut fields));
                }
                _ => self.workspace.domains.extend(Domain::read(&mut fields, folder)),
            }
        }
    }

    fn declare(&mut self, file: &str, node: &yaml::Node, what: &'static str, key: &str) {
        let Some((name, node)) = node.get(key).and_then(|node| Some((node.scalar()?, node))) else {
            return;
        };
        let place = Place { file: file.to_owned(), line: node.line, column: node.column };
        if let Some(Place { file, line, .. }) = self.declared.get(&(what, name.clone())) {
            let message = format!(
                "duplicate {key}: the {what} {} is already defined at {file}:{line}",
                quoted(&name)
            );
            self.report.errors.push(place.problem(message));
        } else {
            self.declared.insert((what, name), place);
        }
    }

    fn finish(mut self) -> (Workspace, Vec<Problem>) {
        let mut goals: Vec<&str> = self
            .declared
            .keys()
            .filter(|(what, _)| *what == "goal")
            .map(|(_, id)| id.as_str())
            .collect();
        goals.sort_unstable();
        for (id, place) in self.goal_references.iter().filter(|_| !self.goals_unknown) {
            if goals.binary_search(&id.as_str()).is_err() {
                let hint = did_you_mean(id, goals.iter().copied());
                self.report
                    .errors
                    .push(place.problem(format!("`goalId` {} names no goal{hint}", quoted(id))));
            }
        }
        sort_by_place(&mut self.report.errors);
        (Workspace { warnings: self.report.warnings, ..self.workspace }, self.report.errors)
    }
}

pub(crate) fn sort_by_place(problems: &mut [Problem]) {
    problems.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
}

/// A path that a file in `folder` names. It is used long after loading, when the process may have
/// changed its working folder.
fn anchored(folder: &Path, path: &str) -> PathBuf {
    let path = folder.join(path);
    std::path::absolute(&path).unwrap_or(path)
}
