//! Showing a fact's dates no more precisely than they were given.

use lifeworld_core::{Claim, Fact, Order as _, Period, Precision, Time, Zone};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::View;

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
fn coarsest(zone: &Zone, time: Time) -> String {
    let day = zone.describe(time);
    let month = day.strip_suffix("-01").unwrap_or(&day);
    let year = month.strip_suffix("-01").filter(|_| month != day).unwrap_or(month);
    year.to_owned()
}

/// `time` as the first of `claims` that starts or ends then wrote it.
fn as_written(zone: &Zone, time: Time, claims: &[&Claim]) -> Option<String> {
    let mut dates =
        claims.iter().flat_map(|it| [it.valid_from, it.valid_to].into_iter().zip(it.precision));
    let cut = match dates.find(|it| it.0 == time && it.1 != Precision::Unknown)?.1 {
        Precision::Year => "-01-01",
        Precision::Month => "-01",
        _ => "",
    };
    let whole = zone.describe(time);
    Some(whole.strip_suffix(cut).unwrap_or(&whole).to_owned())
}

impl Dates {
    /// `known` are some claims that may have given the dates. The others of its key, such as the one
    /// that ended it, are read only for a date that could be a day as well as a month.
    pub fn of_fact(view: &View, fact: &Fact, known: &[&Claim]) -> Result<Self> {
        let zone = &view.setup.zone;
        let is_unclear = |time: Time| {
            coarsest(zone, time) != zone.describe(time) && as_written(zone, time, known).is_none()
        };
        let mut others = Vec::new();
        if [fact.valid_from, fact.valid_to].into_iter().any(is_unclear) {
            let keys = Keys::new(view)?;
            others = keys.claims_behind(&keys.of(&fact.subject, &fact.predicate), [fact])?;
            others.retain(|it| it.retraction.is_none());
            others.order_by_key(|it| (keys.name(&it.claim.object) != fact.object, it.id));
        }
        let claims = Vec::from_iter(known.iter().copied().chain(others.iter().map(|it| &it.claim)));
        Ok(Self::of(view, fact.valid_from, fact.valid_to, &claims))
    }

    /// `claims` are those that may have given the dates.
    pub fn of(view: &View, from: Time, to: Time, claims: &[&Claim]) -> Self {
        let zone = &view.setup.zone;
        let shown = |time: Time| {
            let rounded = || coarsest(zone, time).split(' ').next().map(str::to_owned);
            let is_brief = to.micros().saturating_sub(from.micros()) < Time::DAY;
            time.bounded()?;
            as_written(zone, time, claims)
                .or_else(|| if is_brief { Some(zone.describe(time)) } else { rounded() })
        };
        let day = zone.describe(from);
        let lengths = [Some(&*day), day.strip_suffix("-01"), day.strip_suffix("-01-01")];
        let fills = |text: &&str| Period::parse(text, zone).is_ok_and(|it| it.end == to);
        match lengths.into_iter().flatten().find(fills) {
            Some(period) => Self {
                from: Some(period.to_owned()),
                until: None,
                is_one_period: true,
                is_noted: false,
            },
            None if to == Time::FOREVER
                && (from == view.now || day.contains(' '))
                && as_written(zone, from, claims).is_none() =>
            {
                let day = day.split(' ').next().map(str::to_owned);
                Self { from: day, is_noted: true, ..Self::default() }
            }
            None => Self { from: shown(from), until: shown(to), ..Self::default() },
        }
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
