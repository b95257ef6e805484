//! Lessons: an agent's suggestions for policy, and the few that may be applied without the owner.
//!
//! Any role may hand one in. It is applied only in a write of the owner's, at once or at the next
//! consolidation, so that no other role ever changes policy.

use std::collections::BTreeMap;

use lifeworld_core::policy::{
    Lesson, LessonMode, PolicyRule, PolicySource, ProposedChange, ValueProfile,
};
use lifeworld_core::{Basis, Entry, EntryKind, Envelope, Identity, Name, Time};
use lifeworld_kernel::view::{View, collect, decode};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::{EntryFilter, Transaction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PolicyView;
use super::{current, current_values, text};
use crate::{Error, Input, Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LessonRecord {
    pub id: String,
    pub status: LessonStatus,
    /// Why it is only observed.
    pub reasons: Vec<String>,
    pub recorded_at: Time,
    /// Who handed it in.
    pub role: String,
    pub applied_at: Option<Time>,
    #[serde(flatten)]
    pub lesson: Lesson,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LessonStatus {
    /// All that another role is told, since the rest would describe the policy.
    Received,
    /// Kept for the owner to read.
    Observed,
    /// It will be applied by a consolidation, once the day's limit allows.
    Waiting,
    Applied,
}

/// The audit record of a lesson that changed policy.
#[derive(Serialize, Deserialize)]
pub(super) struct Amendment {
    pub lesson: String,
    pub memory_id: Option<String>,
    pub target_id: String,
    pub change: ProposedChange,
}

impl EntryKind for Amendment {
    const KIND: &'static str = "policy_amendment";
    const IDENTITY: Identity = Identity::Key;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.lesson.clone(),
            basis: vec![basis(&self.lesson)],
            ..Envelope::default()
        }
    }
}

fn basis(lesson: &str) -> Basis {
    Basis::Entry { kind: Name::trusted(Lesson::KIND), key: lesson.to_owned() }
}

impl World {
    pub fn lesson_mode(&self) -> Result<LessonMode> {
        self.require_owner("read policy")?;
        Ok(current_values(&self.session.store.read()?)?.pop().unwrap_or_default())
    }

    pub fn set_lesson_mode(&self, mode: LessonMode) -> Result<()> {
        self.require_owner("change policy")?;
        self.write(|writer| writer.add(&mode).map(drop))
    }

    /// Keeps lessons, and says what became of each. Handing one in again changes nothing.
    pub fn learn(&self, lessons: &[Lesson]) -> Result<Vec<LessonRecord>> {
        let lessons: Vec<_> = lessons
            .iter()
            .map(|it| it.clone().checked().map_err(Error::input))
            .collect::<Result<_>>()?;
        self.write(|writer| {
            lessons.iter().try_for_each(|lesson| writer.add(lesson).map(drop))?;
            let mut records: Vec<_> = lessons
                .into_iter()
                .map(|it| received(it, writer.recorded.at, self.role()))
                .collect();
            if writer.recorded.role.is_none() {
                apply_lessons(writer)?;
                let mut all = review(&writer.view()?)?.records;
                all.retain(|it| records.iter().any(|new| new.id == it.id));
                records = all;
            }
            Ok(records)
        })
    }

    /// The same, from a YAML or JSON file with one lesson or a list of them.
    pub fn load_lessons(&self, input: Input) -> Result<Vec<LessonRecord>> {
        self.learn(&super::file::read_lessons(input)?)
    }

    /// In the order of arrival.
    pub fn lessons(&self) -> Result<Vec<LessonRecord>> {
        self.require_owner("read lessons")?;
        Ok(review(&self.view()?)?.records)
    }
}

fn received(lesson: Lesson, recorded_at: Time, role: &str) -> LessonRecord {
    let (id, role) = (lesson.envelope().key, role.to_owned());
    LessonRecord {
        id,
        status: LessonStatus::Received,
        reasons: Vec::new(),
        recorded_at,
        role,
        applied_at: None,
        lesson,
    }
}

/// One at a time, since each changes what the next fits and uses up some of the day's limit.
pub(crate) fn apply_lessons(writer: &mut Writer) -> Result<()> {
    while let Some((record, mut amended)) = review(&writer.view()?)?.next {
        let Lesson { memory_id, target_id, proposed_change: change, .. } = record.lesson;
        amended.envelope.basis.push(basis(&record.id));
        writer.add_entry(&amended)?;
        // With this, the lesson is no longer a candidate, so the loop ends.
        writer.add(&Amendment { lesson: record.id, memory_id, target_id, change })?;
    }
    Ok(())
}

#[derive(Default)]
struct Review {
    records: Vec<LessonRecord>,
    /// The first lesson that may be applied now, with its target as it would leave it.
    next: Option<(LessonRecord, Entry)>,
}

fn review(view: &View) -> Result<Review> {
    let ledger = view.unmasked_ledger();
    let lessons = view.entries::<Lesson>(None)?;
    if lessons.is_empty() {
        return Ok(Review::default());
    }
    let modes = collect(|keep| {
        ledger.for_each_entry(EntryFilter::Kind(LessonMode::KIND), |it| {
            keep(decode::<LessonMode>(it)?)
        })
    })?;
    let mode_before = |sequence| {
        modes.iter().rfind(|it| it.sequence < sequence).map(|it| it.entry).unwrap_or_default()
    };
    let applied = current::<Amendment>(ledger, |_| true)?
        .into_iter()
        .map(|it| (it.value.lesson, it.created_at));
    let (applied, targets) = (BTreeMap::from_iter(applied), Targets::read(ledger)?);

    let (mut records, mut amended) = (Vec::new(), BTreeMap::new());
    let results = view.evaluate_given(&["_lesson_ready", "_lesson_observed"], |run| {
        run.insert("_lesson_mode", [[mode_before(i64::MAX).as_str().into()]])?;
        run.insert(
            "_lesson_amended",
            applied.iter().map(|(lesson, &at)| [lesson.into(), at.into()]),
        )?;
        for stored in lessons {
            let mut record = received(
                stored.entry,
                stored.recorded.at,
                stored.recorded.role.as_deref().unwrap_or("owner"),
            );
            record.applied_at = applied.get(&record.id).copied();
            if record.applied_at.is_none() {
                let (id, it) = ((&record.id).into(), &record.lesson);
                let [lesson_type, kind, change] =
                    [&it.lesson_type, &it.target_kind, &it.proposed_change.change_type]
                        .map(Into::into);
                run.insert(
                    "_lesson",
                    [[
                        id,
                        lesson_type,
                        kind,
                        change,
                        it.confidence.into(),
                        mode_before(stored.sequence).as_str().into(),
                    ]],
                )?;
                if let Some(entry) = targets.amended(it) {
                    run.insert("_lesson_fits", [[id]])?;
                    amended.insert(record.id.clone(), entry);
                }
            }
            records.push(record);
        }
        Ok(())
    })?;

    let (ready, observed) =
        (results.stock_table("_lesson_ready")?, results.stock_table("_lesson_observed")?);
    let mut reasons = BTreeMap::<_, Vec<_>>::new();
    for row in observed.rows() {
        reasons
            .entry(text(&row[0]))
            .or_default()
            .extend(row.get(1).map(|reason| text(reason).to_owned()));
    }
    for record in &mut records {
        record.reasons = reasons.remove(record.id.as_str()).unwrap_or_default();
        record.status = match record.applied_at {
            Some(_) => LessonStatus::Applied,
            None if record.reasons.is_empty() => LessonStatus::Waiting,
            None => LessonStatus::Observed,
        };
    }
    let mut ready =
        records.iter().filter(|record| ready.rows().any(|row| text(&row[0]) == record.id));
    let next = ready.find_map(|record| Some((record.clone(), amended.remove(&record.id)?)));
    Ok(Review { records, next })
}

struct Targets {
    rules: Vec<PolicyRule>,
    profiles: Vec<ValueProfile>,
}

impl Targets {
    fn read(ledger: &Transaction) -> Result<Self> {
        Ok(Self { rules: current_values(ledger)?, profiles: current_values(ledger)? })
    }

    /// The lesson's target with its change made, if the change fits and leaves it valid.
    fn amended(&self, lesson: &Lesson) -> Option<Entry> {
        if lesson.target_kind == PolicyRule::KIND {
            let mut rule = changed(
                self.rules.iter().find(|it| it.id == lesson.target_id)?,
                &lesson.proposed_change,
            )?;
            rule.source = PolicySource::SelfReflection;
            Entry::new(&rule.checked().ok()?).ok()
        } else if lesson.target_kind == ValueProfile::KIND {
            let profile = changed(
                self.profiles.iter().find(|it| it.id == lesson.target_id)?,
                &lesson.proposed_change,
            )?;
            Entry::new(&profile.checked().ok()?).ok()
        } else {
            None
        }
    }
}

/// Only a number can change, and only from what the lesson takes it to be.
fn changed<T: EntryKind>(target: &T, change: &ProposedChange) -> Option<T> {
    let mut json = serde_json::to_value(target).ok()?;
    let mut found = Vec::new();
    numbers_at(&mut json, "", &format!(".{}", change.field), &mut found);
    let [number] = &mut found[..] else { return None };
    if number.as_f64() != change.old.as_f64() || !change.new.is_number() {
        return None;
    }
    **number = change.new.clone();
    serde_json::from_value(json).ok()
}

/// Collects the numbers whose dotted paths have this `ending`.
fn numbers_at<'v>(value: &'v mut Value, path: &str, ending: &str, found: &mut Vec<&'v mut Value>) {
    match value {
        Value::Number(_) if path.ends_with(ending) => found.push(value),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, it)| numbers_at(it, &format!("{path}.{key}"), ending, found)),
        _ => {}
    }
}
