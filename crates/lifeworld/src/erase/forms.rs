//! What a row is, however a spreadsheet or a data frame spells it when it saves the file again.

use lifeworld_core::{Claim, Entry, EntryKind, Event, Name, Time, spelling};
use lifeworld_formats::calendar::CalendarEntry;
use serde_json::Value;

use super::entry_hash;

const MINUTE: i64 = 60_000_000;
/// A spreadsheet saves what it shows: so many digits, and fewer once it needs an exponent.
const DIGITS_SHOWN: usize = 10;
const LEAST_WITH_EXPONENT: f64 = 1e11;

/// What saving may cut off. Only the erased row is cut, so that a new one which differs from it in
/// just those digits is still let in.
#[derive(Clone, Copy)]
pub(super) struct Loss {
    digits: bool,
    seconds: bool,
}

impl Loss {
    pub const NONE: Self = Self { digits: false, seconds: false };
    pub const ALL: [Self; 4] = [
        Self::NONE,
        Self { digits: true, seconds: false },
        Self { digits: false, seconds: true },
        Self { digits: true, seconds: true },
    ];

    pub fn claim(self, claim: &Claim) -> i64 {
        let [subject, object, source] =
            [&claim.subject, &claim.object, &claim.source].map(|it| Name::trusted(self.text(it)));
        let [valid_from, valid_to, observed_at] =
            [claim.valid_from, claim.valid_to, claim.observed_at].map(|it| self.time(it));
        let event = claim.event.as_deref().map(|id| Name::trusted(spelling::bare_id(id)));
        Claim { subject, object, source, event, valid_from, valid_to, observed_at, ..claim.clone() }
            .id()
            .0
    }

    pub fn entry(self, entry: &Entry) -> i64 {
        match entry.kind.as_str() {
            Event::KIND => Entry::hash_of(&entry.kind, spelling::bare_id(&entry.envelope.key)),
            CalendarEntry::KIND => entry_hash(entry),
            _ => {
                let mut body = serde_json::from_str(&entry.body).unwrap_or_default();
                self.respell(&mut body);
                entry_hash(&Entry { body: body.to_string(), ..entry.clone() })
            }
        }
    }

    fn respell(self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|it| self.respell(it)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.respell(it)),
            Value::Null => {}
            Value::String(text) => *text = self.text(text),
            _ => *value = self.text(&value.to_string()).into(),
        }
    }

    fn time(self, time: Time) -> Time {
        let cut =
            if self.seconds && !time.is_open() { time.micros().rem_euclid(MINUTE) } else { 0 };
        Time::from_micros(time.micros() - cut)
    }

    fn text(self, text: &str) -> String {
        if let Some(Ok(time)) = text.ends_with('Z').then(|| text.parse::<Time>()) {
            return self.time(time).to_string();
        }
        let plain = match text.parse::<f64>().ok().filter(|it| it.is_finite()) {
            Some(number) if self.digits => shown(number),
            Some(number) if text.contains(['e', 'E']) => number.to_string(),
            _ => spelling::bare_id(text).to_owned(),
        };
        // A time of day loses its zero too.
        let plain =
            plain.strip_prefix('0').filter(|it| it.get(1..2) == Some(":")).unwrap_or(&plain);
        spelling::form(plain).unwrap_or_else(|| plain.to_owned())
    }
}

fn shown(number: f64) -> String {
    if number.abs() >= LEAST_WITH_EXPONENT {
        return format!("{number:.5e}").parse().unwrap_or(number).to_string();
    }
    let whole = (number.abs().trunc() as u64).to_string().len();
    format!("{number:.*}", DIGITS_SHOWN.saturating_sub(whole))
}
