//! The workspace and the world state of an open world, and how rules come to see them.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use lifeworld_core::Zone;
use lifeworld_kernel::Session;
use lifeworld_kernel::feeds::Feed;
use lifeworld_planner::{Mistakes, Planner, Workspace, WorkspaceFile};
use lifeworld_rules::RuleFile;
use serde_json::Value;

use crate::{Error, Result, World};

#[derive(Default)]
struct Attached {
    pub workspace: Option<Workspace>,
    /// Null until one is set, which reads as empty.
    pub state: Value,
    /// The workspace as last checked, and the rules that it was checked against.
    checked: RefCell<Option<Checked>>,
}

type Checked = (Vec<RuleFile>, Arc<Planner>);

/// One world's workspace, for worlds on other threads. Those with the same rules need not check it again.
pub(crate) struct SharedWorkspace(Option<Workspace>, Option<Checked>);

impl SharedWorkspace {
    pub fn of(session: &Session) -> Self {
        let checked = attached(session).and_then(|it| it.checked.borrow().clone());
        Self(workspace(session).cloned(), checked)
    }

    pub fn attach_to(&self, session: &mut Session) {
        let (workspace, checked) = (self.0.clone(), self.1.clone().into());
        session.attachments.insert(Attached { workspace, state: Value::Null, checked });
    }
}

fn attached(session: &Session) -> Option<&Attached> {
    session.attachments.get()
}

pub(crate) fn workspace(session: &Session) -> Option<&Workspace> {
    attached(session)?.workspace.as_ref()
}

pub(crate) fn state(session: &Session) -> &Value {
    attached(session).map_or(&Value::Null, |it| &it.state)
}

/// That of the latest view.
pub(crate) fn planner(session: &Session) -> Option<Arc<Planner>> {
    attached(session)?.checked.borrow().as_ref().map(|(_, planner)| planner.clone())
}

impl World {
    fn attached(&mut self) -> &mut Attached {
        self.session.attachments.entry().or_default()
    }

    pub(crate) fn attach_workspace(&mut self, files: &[WorkspaceFile]) -> Result<()> {
        if !files.is_empty() {
            self.attached().workspace = Some(Workspace::from_files(files).map_err(Error::input)?);
        }
        Ok(())
    }

    /// Reads the goals and actions in `folder`, in place of any earlier ones, and returns warnings.
    ///
    /// Nothing is written. Until this `World` is dropped, its rules see the goals and actions, and
    /// a consolidation adds the tables `violated_goals` and `applicable_actions`. The error lists
    /// every mistake with its file and line. A `when` may use rules that come with a later
    /// request, so if all else is right, mistakes in Datalog are reported by that request.
    pub fn load_workspace(&mut self, folder: impl AsRef<Path>) -> Result<Vec<String>> {
        let attached = self.attached();
        (attached.workspace, attached.checked) = Default::default();
        let (workspace, mut mistakes) = Workspace::load_leniently(folder.as_ref());
        if !mistakes.is_empty() {
            let checked = Planner::new(workspace, self.view()?.setup.pack()?.program());
            mistakes.extend(checked.err().into_iter().flat_map(|more| more.0));
            return Err(Error::input(Mistakes(mistakes)));
        }
        let warnings = workspace.warnings.iter().map(ToString::to_string).collect();
        self.attached().workspace = Some(workspace);
        Ok(warnings)
    }

    /// Sets what the workspace's paths select from: `{"domains": {NAME: {"data": …}}, "extensions": {…}}`.
    /// No role is kept from seeing it. Only a snapshot that was judged on it stores it.
    pub fn set_state(&mut self, state: Value) -> Result<()> {
        /// As deep as serde_json reads.
        const DEEPEST: usize = 128;
        fn members(value: &Value) -> impl Iterator<Item = &Value> {
            value
                .as_array()
                .into_iter()
                .flatten()
                .chain(value.as_object().into_iter().flat_map(|map| map.values()))
        }
        if !state.is_object() {
            return Err(Error::input(
                r#"a world state is a JSON object, such as {"domains": {"ci": {"data": {}}}}"#,
            ));
        }
        if !(0..=DEEPEST)
            .fold(vec![&state], |level, _| level.into_iter().flat_map(members).collect())
            .is_empty()
        {
            return Err(Error::input(format!(
                "a world state may be nested at most {DEEPEST} deep"
            )));
        }
        self.attached().state = state;
        Ok(())
    }

    /// As if [`Self::set_state`] had never been called.
    pub fn clear_state(&mut self) {
        self.attached().state = Value::Null;
    }
}

/// `rules`, followed by a rule for each `when` of the workspace.
pub(crate) fn with_workspace_rules(
    session: &Session,
    rules: Vec<RuleFile>,
    zone: &Zone,
) -> Result<Vec<RuleFile>> {
    let Some(Attached { workspace: Some(workspace), checked, .. }) = attached(session) else {
        return Ok(rules);
    };
    let mut checked = checked.borrow_mut();
    let planner = match checked.as_ref().filter(|(against, _)| *against == rules) {
        Some((_, planner)) => planner,
        None => {
            let pack = lifeworld_kernel::packs::compiled(&rules, zone)?;
            let planner = Planner::new(workspace.clone(), pack.program()).map_err(Error::input)?;
            &checked.insert((rules.clone(), Arc::new(planner))).1
        }
    };
    Ok([&rules, planner.rule_files()].concat())
}

pub(crate) const WORKSPACE: Feed = Feed {
    relations: Workspace::FED,
    fill: |demand, run| {
        let session = demand.view.session;
        workspace(session)
            .unwrap_or(&Workspace::default())
            .feed(run, state(session))
            .map_err(super::failure)
    },
};

pub(crate) const HIDDEN_PREDICATES: Feed = Feed {
    relations: &["hidden_predicate"],
    fill: |demand, run| {
        let (mask, ontology) = (&demand.view.mask, &demand.view.setup.ontology);
        let hidden =
            ontology.predicates.keys().filter(|name| !mask.shows_predicate(name, ontology));
        Ok(run.insert("hidden_predicate", hidden.map(|name| [name.into()]))?)
    },
};
