//! The owner's policy: setting it, and asking what it allows. `rules/policy/` does the judging.

mod consent;
mod decide;
mod file;
mod lessons;
mod log;
mod rules;

use easy_ext::ext;
use lifeworld_core::policy::{Consent, Lesson, LessonMode, PolicyRule, ValueProfile};
use lifeworld_core::{Cell, EntryKind};
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::policy::{current, current_values};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::view::View;
use lifeworld_rules::{Results, Run};

pub use self::consent::{ConsentRecord, SetConsent};
pub(crate) use self::decide::DecideView;
pub(crate) use self::decide::DecideWriter;
pub use self::decide::{Decision, Proposal, Reason};
pub use self::lessons::{LessonRecord, LessonStatus};
pub use self::log::PolicyChange;
pub use self::rules::{Policy, PolicySet};
use crate::Result;

/// No role sees policy, since a rule can name what it guards.
pub(crate) const TOPIC: Topic = Topic {
    kinds: &[
        Kind::owners(PolicyRule::KIND),
        Kind::owners(Consent::KIND),
        Kind::owners(ValueProfile::KIND),
        Kind::owners(LessonMode::KIND),
        Kind::owners(lessons::Amendment::KIND),
        Kind::private(Lesson::KIND),
        Kind::private(decide::Use::KIND),
    ],
    feeds: &[Feed { relations: &["consent", "withheld"], fill: consent::feed }],
    steps: &[Step::Record(lessons::apply_lessons)],
    ..Topic::EMPTY
};

#[ext(PolicyView)]
pub(crate) impl View<'_> {
    /// Like [`View::evaluate`] at the present, with more inputs from `give`.
    fn evaluate_given(
        &self,
        relations: &[&str],
        give: impl FnOnce(&mut Run) -> Result<()>,
    ) -> Result<Results<'_>> {
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted: Vec<_> =
            relations.iter().filter_map(|name| program.library_relation(name)).collect();
        let mut run = self.inputs(program, self.now, &wanted)?;
        give(&mut run)?;
        Ok(run.evaluate(&wanted)?)
    }
}

fn text(cell: &Cell) -> &str {
    if let Cell::Text(text) = cell { text } else { "" }
}
