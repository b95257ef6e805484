//! The functors with which rules read dates and find local days, weeks and months.

use jiff::Span;
use jiff::civil::{Date, DateTime};
use lifeworld_core::{Time, Zone};
use lifeworld_datalog::compile::Compiler;
use lifeworld_datalog::functor::{HostFunctor, Value};
use lifeworld_datalog::value::Type;

/// The first day of the period that a date is in.
type Period = fn(Date) -> Option<Date>;
/// One number that a clock or a calendar shows.
type Field = fn(DateTime) -> i64;
type Stride = fn(i64) -> Result<Span, jiff::Error>;

const PERIODS: [(&str, Period); 4] = [
    ("local_day", Some),
    ("local_week", |date| {
        date.checked_sub(Span::new().days(date.weekday().to_monday_zero_offset())).ok()
    }),
    ("local_month", |date| Some(date.first_of_month())),
    ("local_year", |date| Some(date.first_of_year())),
];

const FIELDS: [(&str, Field); 6] = [
    ("year", |wall| wall.year().into()),
    ("month", |wall| wall.month().into()),
    ("day", |wall| wall.day().into()),
    ("weekday", |wall| wall.weekday().to_monday_one_offset().into()),
    ("hour", |wall| wall.hour().into()),
    ("minute", |wall| wall.minute().into()),
];

const STRIDES: [(&str, Stride); 2] = [
    ("add_days", |count| Span::new().try_days(count)),
    ("add_months", |count| Span::new().try_months(count)),
];

/// `compiler`, with the calendar functors of `zone`.
///
/// Those that give a time leave an open end as it is. The others have no value for one.
pub fn with_calendar(compiler: Compiler, zone: &Zone) -> Compiler {
    let periods = PERIODS.map(|(name, first_day)| {
        shift(name, 0, zone, move |wall, _| Some(first_day(wall.date())?.into()))
    });
    let strides = STRIDES.map(|(name, stride)| {
        shift(name, 1, zone, move |wall, count| wall.checked_add(stride(count).ok()?).ok())
    });
    let fields = FIELDS.map(|(name, field)| read(name, zone, field));
    let time_of_day = read("time_of_day", zone, |wall| {
        wall.duration_since(wall.start_of_day()).as_micros() as i64
    });
    let others = [time_of_day.giving("Duration"), parse(zone.clone()), describe(zone.clone())];
    periods.into_iter().chain(strides).chain(fields).chain(others).fold(compiler, Compiler::functor)
}

fn number(args: &[Value<'_>], index: usize) -> Option<i64> {
    match args.get(index)? {
        Value::Number(number) => Some(*number),
        _ => None,
    }
}

/// A functor from a time and `counts` numbers (none or one) to a time.
fn shift(
    name: &str,
    counts: usize,
    zone: &Zone,
    moved: impl Fn(DateTime, i64) -> Option<DateTime> + Send + Sync + 'static,
) -> HostFunctor {
    let zone = zone.clone();
    let functor =
        HostFunctor::new(name, &vec![Type::Number; 1 + counts], Type::Number, move |args| {
            let mut time = Time::from_micros(number(args, 0)?);
            if !time.is_open() {
                time = zone.instant(moved(zone.wall(time), number(args, 1).unwrap_or(0))?);
            }
            Some(Value::Number(time.micros()))
        });
    functor.giving("Time")
}

fn read(name: &str, zone: &Zone, field: Field) -> HostFunctor {
    let zone = zone.clone();
    HostFunctor::new(name, &[Type::Number], Type::Number, move |args| {
        Some(Value::Number(field(zone.wall(Time::from_micros(number(args, 0)?).bounded()?))))
    })
}

fn parse(zone: Zone) -> HostFunctor {
    let functor = HostFunctor::new("time", &[Type::Symbol], Type::Number, move |args| match args {
        [Value::Symbol(text)] => Some(Value::Number(zone.parse_time(text).ok()?.micros())),
        _ => None,
    });
    functor.giving("Time")
}

fn describe(zone: Zone) -> HostFunctor {
    HostFunctor::new("time_text", &[Type::Number], Type::Symbol, move |args| {
        Some(Value::Symbol(zone.describe(Time::from_micros(number(args, 0)?)).into()))
    })
}

#[cfg(test)]
mod tests {
    use lifeworld_datalog::naive;
    use lifeworld_datalog::symbols::Symbols;

    use super::*;

    fn holds_in_oslo(premise: &str) -> bool {
        let compiler = with_calendar(Compiler::new(), &Zone::named("Europe/Oslo").unwrap());
        let rule = format!(".decl yes()\nyes() :- {premise}.");
        let program = compiler.file("test.dl", rule).compile().unwrap();
        !naive::evaluate(&program, Vec::new(), &Symbols::seeded(&program.symbols))[0].is_empty()
    }

    #[test]
    fn the_calendar_is_the_zones_own() {
        for premise in [
            r#"local_day("2026-03-28T23:30Z") = "2026-03-28T23:00Z""#,
            r#"local_week("2026-03-29T12:00") = "2026-03-23""#,
            r#"local_month("2026-03-29") = "2026-03-01", local_year("2026-03-29") = "2026-01-01""#,
            r#"add_days("2026-03-29", 1) - time("2026-03-29") = 23h"#,
            r#"add_months("2026-01-31", 1) = "2026-02-28""#,
            r#"t = time("2026-03-29T07:05Z"), weekday(t) = 7, hour(t) = 9, time_of_day(t) = 9h5m"#,
            r#"time_text("2026-03-29T07:05Z") = "2026-03-29 09:05""#,
            "local_day(open_end()) = open_end()",
        ] {
            assert!(holds_in_oslo(premise), "{premise}");
        }
        assert!(!holds_in_oslo("t = open_end(), year(t) > 0"));
    }
}
