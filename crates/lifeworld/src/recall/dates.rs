//! Showing a fact's dates no more precisely than they were given.

use lifeworld_core::{ClaimId, Period, Time, Zone};
use lifeworld_kernel::view::View;

use super::entries::WrittenDates;
use crate::Result;

/// When a fact holds, in words for a reader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dates {
    pub from: Option<String>,
    /// None too if it holds for just the year, month or day that `from` names.
    pub until: Option<String>,
    pub is_one_period: bool,
    /// `from` is only when it was mentioned, and it may have held for long before.
    pub is_noted: bool,
}

/// The longest period that starts at `time`: the first instant of 2022 is "2022".
pub(crate) fn coarsest(zone: &Zone, time: Time) -> String {
    let day = zone.describe(time);
    let month = day.strip_suffix("-01").unwrap_or(&day);
    let year = month.strip_suffix("-01").filter(|_| month != day).unwrap_or(month);
    year.to_owned()
}

impl Dates {
    /// `claims` are those that may have given the dates.
    pub fn of(view: &View, from: Time, to: Time, claims: &[ClaimId]) -> Result<Self> {
        let (zone, mut written) = (&view.setup.zone, Vec::new());
        for id in claims {
            let entries = view.entries::<WrittenDates>(Some(&id.to_string()))?;
            written.extend(entries.into_iter().flat_map(|it| it.entry.dates));
        }
        let shown = |time: Time| {
            let as_written = written.iter().find(|it| it.0 == time).map(|it| it.1.clone());
            let rounded = || coarsest(zone, time).split(' ').next().map(str::to_owned);
            let is_brief = to.micros().saturating_sub(from.micros()) < Time::DAY;
            time.bounded()?;
            as_written.or_else(|| if is_brief { Some(zone.describe(time)) } else { rounded() })
        };
        let day = zone.describe(from);
        let lengths = [Some(&*day), day.strip_suffix("-01"), day.strip_suffix("-01-01")];
        let fills = |text: &&str| Period::parse(text, zone).is_ok_and(|it| it.end == to);
        Ok(match lengths.into_iter().flatten().find(fills) {
            Some(period) => Self {
                from: Some(period.to_owned()),
                until: None,
                is_one_period: true,
                is_noted: false,
            },
            None if to == Time::FOREVER
                && (from == view.now || day.contains(' '))
                && written.iter().all(|it| it.0 != from) =>
            {
                let day = day.split(' ').next().map(str::to_owned);
                Self { from: day, is_noted: true, ..Self::default() }
            }
            None => Self { from: shown(from), until: shown(to), ..Self::default() },
        })
    }

    /// Such as "since 2022", or "2019 until 2022-03".
    pub fn in_words(&self, has_begun: bool) -> Option<String> {
        Some(match (&self.from, &self.until) {
            (Some(from), _) if self.is_one_period => from.clone(),
            (Some(from), None) if has_begun && self.is_noted => format!("as of {from}"),
            (Some(from), None) if has_begun => format!("since {from}"),
            (Some(from), None) => format!("from {from}"),
            (Some(from), Some(until)) => format!("from {from} until {until}"),
            (None, Some(until)) => format!("until {until}"),
            (None, None) => return None,
        })
    }
}
