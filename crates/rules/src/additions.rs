//! What users' rules add to the stock relations that beliefs follow from.

use lifeworld_datalog::dependency::{Use, visit_atoms};
use lifeworld_datalog::diagnostic::{Code, Diagnostic};
use lifeworld_datalog::program::{Program, RelationId, RelationKind, Rule};

/// They say what an ontology or a policy could, and the world's own code does not read them.
const TERMS: [&str; 6] =
    ["vetoed", "high_impact", "half_life", "stated_trust", "setting_chosen", "setting_for"];

/// The world takes these from its ontology alone.
const DECLARED: [&str; 2] = ["sensitive", "inverse"];

/// Whether the rule retracts a claim for what that claim alone says.
pub(crate) fn retracts_one_claim(program: &Program, rule: &Rule) -> bool {
    if program.library_relation("retracted") != Some(rule.head.relation) {
        return false;
    }
    let (mut is_alone, mut is_bound) = (true, false);
    visit_atoms(&rule.body, &mut |atom, how| {
        let is_own =
            is_by_claim(program, atom.relation) && atom.args.first() == rule.head.args.first();
        is_alone &= is_own || !follows_from_claims(program, atom.relation);
        is_bound |= is_own && how == Use::Positive;
    });
    is_alone && is_bound
}

/// Whether users' rules only set terms and retract single claims, as the owner could have done by
/// hand. The stock rules then keep every promise. `stored` are the relations of beliefs.
pub(crate) fn leave_judging_alone(
    program: &Program,
    stored: &[RelationId],
    is_stock: impl Fn(usize) -> bool,
) -> bool {
    let needed = program.needs(stored);
    let bears = |id: RelationId| needed[id] && program.is_library(id);
    let sets_terms = |rule: &Rule| {
        let head = rule.head.relation;
        let name = program.relations[head].name.as_str();
        (TERMS.contains(&name) || name == "declare_setting") && !follows_from_claims(program, head)
    };
    let mut added = program.rules.iter().filter(|it| !is_stock(it.span.file));
    let mut pruning = program.subsumptions.iter().filter(|it| !is_stock(it.span.file));
    let is_computed = |id: RelationId| match &program.relations[id].kind {
        RelationKind::Computed(operator) => !is_stock(operator.span.file),
        _ => false,
    };
    added.all(|it| !bears(it.head.relation) || sets_terms(it) || retracts_one_claim(program, it))
        && !pruning.any(|it| bears(it.dominated.relation))
        && !(0..needed.len()).any(|id| bears(id) && is_computed(id))
}

/// An input that starts with a claim's id.
fn is_by_claim(program: &Program, id: RelationId) -> bool {
    let is_input = || program.rules.iter().all(|it| it.head.relation != id);
    program.is_library(id)
        && ["claim", "written_by", "start_assumed"].contains(&program.relations[id].name.as_str())
        && is_input()
}

fn follows_from_claims(program: &Program, id: RelationId) -> bool {
    let needed = program.needs(&[id]);
    let sources = ["claim", "written_by", "start_assumed", "retracted", "merged"];
    sources.iter().filter_map(|it| program.library_relation(it)).any(|it| needed[it])
}

/// Warnings of users' rules that cannot do what they seem to.
pub fn idle_additions(program: &Program) -> Vec<Diagnostic> {
    let stored =
        Vec::from_iter(crate::pack::STORED.iter().filter_map(|it| program.library_relation(it)));
    let (needed, now) = (program.needs(&stored), program.library_relation("now"));
    let mut warnings = Vec::new();
    for rule in program.rules.iter().filter(|it| !program.in_library(it.span)) {
        let (head, name) = (rule.head.relation, &program.relations[rule.head.relation].name);
        if program.is_library(head) && DECLARED.contains(&name.as_str()) {
            let message = format!("the world takes `{name}` from its ontology, and ignores this");
            let warning = Diagnostic::new(Code::IdleAddition, rule.head.span, message);
            warnings.push(warning.hint("declare it in the ontology"));
        }
        visit_atoms(&rule.body, &mut |atom, _| {
            if needed[head] && Some(atom.relation) == now {
                let message = "facts are stored for all time, so no rule behind them sees `now`";
                let warning = Diagnostic::new(Code::IdleAddition, atom.span, message);
                warnings
                    .push(warning.hint("compare with a date, or use `now` in a rule on `holds`"));
            }
        });
    }
    warnings
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;

    use crate::{Pack, RuleFile};

    fn pack(text: &str) -> Pack {
        Pack::compile(&[RuleFile { name: "mine.dl".into(), text: text.into() }], &Zone::UTC)
            .unwrap()
    }

    #[test]
    fn terms_and_the_retraction_of_single_claims_keep_stretches() {
        for text in [
            r#"vetoed("lives_in")."#,
            r#"retracted(id) :- claim(id:, source: "spam")."#,
            ".decl bad(source: symbol)\nbad(\"spam\").\n\
             retracted(id) :- claim(id:, source:), bad(source), !written_by(id, _).",
        ] {
            assert!(pack(text).keeps_stretches(), "{text}");
        }
        for text in [
            r#"vetoed(p) :- claim(predicate: p, source: "spam")."#,
            r#"retracted(id) :- claim(id:, subject:), claim(subject:, source: "spam")."#,
            "retracted(id) :- claim(id:, source:), 9 < count : { claim(source:) }.",
            r#"excludes("likes", "knows")."#,
        ] {
            assert!(!pack(text).keeps_stretches(), "{text}");
        }
    }

    #[test]
    fn what_the_world_would_ignore_is_warned_of() {
        let warnings = |text| super::idle_additions(pack(text).program()).len();
        assert_eq!(warnings(r#"sensitive("likes"). inverse("knows", "knows")."#), 2);
        assert_eq!(warnings("retracted(id) :- claim(id:, observed_at: o), now(t), o < t."), 1);
        assert_eq!(warnings(".decl late(t: Time)\nlate(t) :- now(t)."), 0);
    }
}
