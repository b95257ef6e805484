mod costs;
mod exhaustive;
mod facts;
mod goals;
mod paths;

use std::sync::LazyLock;

use lifeworld_core::Zone;
use lifeworld_rules::{Pack, RuleFile, Run};
use serde_json::Value;

use crate::{Assessment, Budget, Permission, Plan, Planner, Workspace};

static STOCK: LazyLock<Pack> = LazyLock::new(|| Pack::compile(&[], &Zone::UTC).unwrap());

/// A workspace, a world state, and Datalog that gives facts straight to `holds` and the like.
#[derive(Default)]
struct Case<'a> {
    goals: &'a str,
    actions: &'a str,
    state: Value,
    rules: &'a str,
}

impl Case<'_> {
    fn assess<T>(&self, read: impl FnOnce(&Assessment) -> T) -> T {
        let compile = |files: &[RuleFile]| Pack::compile(files, &Zone::UTC).unwrap();
        let own = vec![RuleFile { name: "own.dl".into(), text: self.rules.into() }];
        let base = (!self.rules.is_empty()).then(|| compile(&own));
        let base = base.as_ref().unwrap_or(&STOCK);
        let planner =
            Planner::new(Workspace::from_yaml(self.goals, self.actions).unwrap(), base.program())
                .unwrap();
        let whole = (!planner.rule_files().is_empty())
            .then(|| compile(&[&own[..], planner.rule_files()].concat()));
        let mut run = Run::new(whole.as_ref().unwrap_or(base).over_stored_beliefs());
        planner.workspace().feed(&mut run, &self.state).unwrap();
        read(&planner.assess(run, &self.state).unwrap())
    }

    fn plan(&self) -> Plan {
        self.assess(|world| world.plan(Budget::default(), |_, _| Permission::Allow).unwrap())
    }
}

fn steps(plan: &Plan) -> String {
    let words = |step: &crate::Step| {
        step.args.iter().fold(step.action.clone(), |text, arg| format!("{text} {arg}"))
    };
    plan.steps.iter().map(words).collect::<Vec<_>>().join(", ").replace('"', "")
}

/// Each reason for each unmet goal, followed by its question.
fn reasons(plan: &Plan) -> Vec<String> {
    let all = plan.unmet.iter().flat_map(|unmet| &unmet.reasons);
    all.map(|it| {
        it.question.iter().fold(it.message.clone(), |text, question| format!("{text}. {question}"))
    })
    .collect()
}
