//! From a track to a habit: its changes, and the phases between them.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::Zone;

use super::compare::{compare, further_steps};
use super::days::{Day, part_of_day, start_of};
use super::logbook::Logbook;
use super::nights::peak;
use super::schedule::{Schedule, SlotSamples};
use super::shifts::{Sample, Shifts, level};
use super::track::{Occurrence, Track};
use super::{Aspect, Change, Habit, Phase, Stretch, slots};
use crate::stats::{median, rounded};

/// Below this share of a neighbouring rate, what is left of a habit is strays.
const DORMANT: f64 = 0.05;
/// Logs are seldom more exact than this, in minutes and as a ratio.
const LEAST_TIME_NOISE: f64 = 4.0;
const LEAST_DURATION_NOISE: f64 = 0.03;
/// Changes closer than this, in days, open one phase.
const SHORTEST_PHASE: i64 = 14;

/// The searches of one slot. Durations are logarithms, since they vary in proportion.
struct SlotShifts {
    part: &'static str,
    days: BTreeSet<Day>,
    times: Shifts,
    durations: Shifts,
}

struct Study<'a> {
    track: &'a Track<'a>,
    zone: &'a Zone,
    rate: Shifts,
    slots: Vec<SlotShifts>,
}

/// `is_only_habit` says that nothing else in the log is repeated.
pub fn study(track: &Track, logbook: &Logbook, zone: &Zone, is_only_habit: bool) -> Option<Habit> {
    // A night that is not in the log was slept all the same.
    let is_sleep = track.is_nightly_sleep();
    let kept = logbook.kept.iter().filter(|_| !is_sleep);
    let days: BTreeSet<Day> = kept.chain(track.counts.keys()).copied().collect();
    let count = |day| Sample { day, value: track.counts.get(&day).map_or(0.0, |&it| it as f64) };
    let rate = Shifts::in_rate(days.into_iter().map(count).collect());
    let study =
        Study { track, zone, rate, slots: track.slots.iter().map(|it| search(it)).collect() };

    // Their rates tell how often they were logged, and nothing of the person.
    let mut changes = if is_only_habit || is_sleep { Vec::new() } else { study.rate_changes() };
    // Amid occurrences all day long, the time of any one is chance.
    let keeps_times = study.major_slots().all(|slot| !slot.times.samples.is_empty());
    for slot in &study.slots {
        if keeps_times && !track.is_by_date {
            changes.extend(study.level_changes(slot, Aspect::Time, &slot.times));
        }
        changes.extend(study.level_changes(slot, Aspect::Duration, &slot.durations));
    }
    changes.sort_by_key(|(day, change)| (*day, change.aspect));
    let phases = study.phases(&changes)?;

    let mut places: BTreeMap<_, usize> = BTreeMap::new();
    track.entries.iter().for_each(|done| *places.entry(&done.place).or_default() += 1);
    let (first, last) = (track.entries.first()?, track.entries.last()?);
    Some(Habit {
        subject: first.subject.clone(),
        activity: first.activity.clone(),
        occurrences: track.entries.len(),
        days: track.counts.len(),
        first_seen: first.start,
        last_seen: last.start,
        place: places.into_iter().max_by_key(|pair| pair.1).and_then(|pair| pair.0.clone()),
        schedule: phases.iter().rev().find_map(|phase| phase.schedule.clone())?,
        phases,
        changes: changes.into_iter().map(|pair| pair.1).collect(),
    })
}

fn search(slot: &[Occurrence]) -> SlotShifts {
    let by_day = || slot.chunk_by(|a, b| a.day == b.day);
    let daily = |measure: fn(&Occurrence) -> Option<f64>| -> Vec<Sample> {
        let measured = by_day().filter(|day| day.iter().any(|it| measure(it).is_some()));
        let sample = |day: &[Occurrence]| Sample {
            day: day[0].day,
            value: median(day.iter().filter_map(measure)),
        };
        measured.map(sample).collect()
    };
    // What happens again and again through the day has no time of its own.
    let has_a_time = 2 * slot.len() <= 3 * by_day().count();
    let times = if has_a_time { daily(|it| Some(it.minute)) } else { Vec::new() };
    SlotShifts {
        part: part_of_day(slots::centre(slot)),
        days: slot.iter().map(|it| it.day).collect(),
        times: Shifts::in_level(times, LEAST_TIME_NOISE),
        durations: Shifts::in_level(daily(|it| it.minutes.map(f64::ln)), LEAST_DURATION_NOISE),
    }
}

impl Study<'_> {
    fn major_slots(&self) -> impl Iterator<Item = &SlotShifts> {
        self.slots.iter().filter(|slot| 4 * slot.days.len() >= self.track.counts.len())
    }

    fn stretch(&self, samples: &[Sample], value: f64, occurrences: usize) -> Stretch {
        let (from, to) = (samples[0].day, samples[samples.len() - 1].day + 1);
        let [start, end] = [from, to].map(|day| start_of(day, self.zone));
        Stretch { value: rounded(value, 2), from: start, to: end, days: to - from, occurrences }
    }

    fn change(&self, aspect: Aspect, day: Day, confidence: f64, sides: [Stretch; 2]) -> Change {
        let ([before, after], at) = (sides, start_of(day, self.zone));
        let confidence = rounded(confidence, 3);
        Change { aspect, at, until: None, scope: None, confidence, peak: 1.0, before, after }
    }

    fn rate_changes(&self) -> Vec<(Day, Change)> {
        let side = |samples: &[Sample]| {
            let occurrences = samples.iter().map(|it| it.value as usize).sum();
            self.stretch(samples, 7.0 * level(samples), occurrences)
        };
        let active = |it: &&Sample| it.value > 0.0;
        let change = |(cut, pair): (&crate::partition::Cut, &[&[Sample]])| {
            let (before, after) = (pair[0], pair[1]);
            let (aspect, day) = if level(after) <= DORMANT * level(before) {
                (Aspect::Stopped, before.iter().rfind(active)?.day + 1)
            } else if level(before) <= DORMANT * level(after) {
                (Aspect::Started, after.iter().find(active)?.day)
            } else {
                (Aspect::Frequency, after[0].day)
            };
            let change = self.change(aspect, day, cut.confidence, [side(before), side(after)]);
            let old = level(before);
            Some((day, Change { peak: peak(after, |new| (level(new) / old).ln()), ..change }))
        };
        self.rate.cuts.iter().zip(self.rate.segments().windows(2)).filter_map(change).collect()
    }

    fn level_changes(
        &self,
        slot: &SlotShifts,
        aspect: Aspect,
        shifts: &Shifts,
    ) -> Vec<(Day, Change)> {
        let parts = shifts.segments();
        let restore = |value: f64| if aspect == Aspect::Duration { value.exp() } else { value };
        let has_others = self.major_slots().any(|other| other.part != slot.part);
        let mut changes = Vec::new();
        let mut first = 0;
        while first + 1 < parts.len() {
            // Steps that are really one slope are one gradual change.
            let ramp = further_steps(&parts[first..]);
            let last = first + 1 + ramp;
            let (days, before, after) = compare(parts[first], parts[last]);
            let sides = [(parts[first], before), (parts[last], after)]
                .map(|(part, value)| self.stretch(part, restore(value), part.len()));
            let confidences = shifts.cuts[first..last].iter().map(|cut| cut.confidence);
            let day = parts[first + 1][0].day;
            let scope: Vec<_> = has_others.then_some(slot.part).into_iter().chain(days).collect();
            let change = Change {
                until: (ramp > 0).then(|| start_of(parts[last][0].day, self.zone)),
                peak: peak(parts[last], |new| {
                    let (_, before, after) = compare(parts[first], new);
                    after - before
                }),
                scope: (!scope.is_empty()).then(|| scope.join(", ")),
                ..self.change(aspect, day, confidences.fold(0.0, f64::max), sides)
            };
            changes.push((day, change));
            first = last;
        }
        changes
    }

    fn phases(&self, changes: &[(Day, Change)]) -> Option<Vec<Phase>> {
        let mut bounds = vec![*self.track.counts.keys().next()?];
        for (day, change) in changes {
            if day - bounds[bounds.len() - 1] >= SHORTEST_PHASE || change.aspect == Aspect::Stopped
            {
                bounds.push(*day);
            }
        }
        bounds.push(self.rate.samples.last()?.day.max(*self.track.counts.keys().next_back()?) + 1);
        let stopped_on =
            |day| changes.iter().any(|it| it.0 == day && it.1.aspect == Aspect::Stopped);

        let mut phases: Vec<Phase> = Vec::new();
        for pair in bounds.windows(2).filter(|pair| pair[0] < pair[1]) {
            // By its last active day, every change that opened the phase has taken effect.
            let active = self.track.counts.range(pair[0]..pair[1]).next_back();
            let schedule = active.filter(|_| !stopped_on(pair[0])).map(|it| self.schedule(*it.0));
            let occurrences = self.track.occurrences_in(pair[0]..pair[1]);
            let [from, to] = [pair[0], pair[1]].map(|day| start_of(day, self.zone));
            let text = |schedule: &Option<Schedule>| schedule.as_ref().map(Schedule::to_string);
            match phases.last_mut() {
                Some(last) if text(&last.schedule) == text(&schedule) => {
                    *last = Phase {
                        to,
                        occurrences: last.occurrences + occurrences,
                        schedule,
                        ..*last
                    };
                }
                _ => phases.push(Phase { from, to, occurrences, schedule }),
            }
        }
        Some(phases)
    }

    /// Each aspect is described from its own segment, which may be longer than the phase.
    fn schedule(&self, day: Day) -> Schedule {
        let counts = self.rate.segment_at(day);
        let active = || counts.iter().filter(|it| it.value > 0.0);
        let usual = self.slots.iter().filter(|slot| {
            3 * active().filter(|it| slot.days.contains(&it.day)).count() >= active().count()
        });
        let slots = usual.map(|slot| SlotSamples {
            times: slot.times.segment_at(day),
            durations: slot.durations.segment_at(day),
        });
        Schedule::new(counts, (!self.track.is_by_date).then_some(&slots.collect::<Vec<_>>()))
    }
}
