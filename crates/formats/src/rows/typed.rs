//! The values whose reading depends on the world's zone, the flags, or the rest of their column.

use std::borrow::Cow;

use lifeworld_core::{Name, Period, Time};

use super::{Fault, Field, Reader};
use crate::layout::json;
use crate::values::cell::Cell;
use crate::values::conventions::Verdict;
use crate::values::dates::{self, Reading};
use crate::values::numbers::{self, Amount};
use crate::{DateOrder, DecimalMark, quoted};

impl Reader<'_> {
    pub fn name(&mut self, field: Field) -> Result<Name, Fault> {
        self.shared_name(&field.required(field.text()?)?, field)
    }

    /// Whom a row is about: its own cell, or else `--subject`.
    pub fn subject(&mut self, field: Field) -> Result<Name, Fault> {
        match &self.context.options.dialect.subject {
            Some(subject) if field.cell.is_empty() => self.shared_name(subject, field),
            _ => self.name(field),
        }
    }

    pub fn optional_name(&mut self, field: Field) -> Result<Option<Name>, Fault> {
        field.filled()?.map(|text| self.shared_name(&text, field)).transpose()
    }

    /// `text` as a name, blaming `field` if it is none.
    pub fn shared_name(&mut self, text: &str, field: Field) -> Result<Name, Fault> {
        if text.len() <= Name::INLINE_BYTES {
            return Name::new(text).map_err(|error| field.fault(error));
        }
        if let Some(name) = self.names.get(text) {
            return Ok(name.clone());
        }
        let name = Name::new(text).map_err(|error| field.fault(error))?;
        self.names.insert(name.clone());
        Ok(name)
    }

    pub fn predicate(&mut self, field: Field) -> Result<Name, Fault> {
        let text = field.required(field.text()?)?;
        if let Some(name) = self.predicates.get(&*text) {
            return Ok(name.clone());
        }
        let name = Name::predicate(&text).map_err(|error| field.fault(error))?;
        self.predicates.insert(text.into(), name.clone());
        Ok(name)
    }

    /// A list, the true keys of a map, or text such as `a, b`, `a;b` or `["a", "b"]`.
    pub fn names(&mut self, field: Field) -> Result<Vec<Name>, Fault> {
        let parsed = json::embedded(field.cell);
        let field = Field { cell: parsed.as_ref().unwrap_or(field.cell), ..field };
        let mut names = Vec::new();
        match field.cell {
            Cell::Null => {}
            Cell::List(_) => {
                for item in field.items() {
                    names.extend(self.optional_name(item)?);
                }
            }
            Cell::Map(entries) => {
                for (key, cell) in entries {
                    let is_set = Field { column: key, cell }.boolean();
                    if is_set.map_err(|fault| fault.within(field.column))? == Some(true) {
                        names.push(self.shared_name(key, field)?);
                    }
                }
            }
            _ => {
                let text = field.filled()?.unwrap_or_default();
                // Python, DuckDB and PostgreSQL each print a list their own way.
                let parts = text.trim_matches(['[', ']', '{', '}']).split([',', ';', '|']);
                for part in parts.map(|part| part.trim().trim_matches(['\'', '"'])) {
                    if !part.is_empty() {
                        names.push(self.shared_name(part, field)?);
                    }
                }
            }
        }
        Ok(names)
    }

    /// A share. An empty cell counts as certain, which is not what `n/a` or a failed formula says.
    pub fn confidence(&mut self, field: Field) -> Result<Option<f64>, Fault> {
        let is_null = |text: &str| ["NULL", "null", "\\N", "NA", "<NA>", "None"].contains(&text);
        let share = field.share()?;
        if share.is_none() && field.text()?.is_some_and(|text| !is_null(&text)) {
            return Err(field.fault("expected a number from 0 to 1, or an empty cell for 1"));
        }
        Ok(share)
    }

    /// The first instant of [`Self::period`], which is never an open end.
    pub fn time(&mut self, field: Field) -> Result<Option<Time>, Fault> {
        match self.period(field)? {
            Some(it) if it.start.is_open() => {
                Err(field.fault("it is outside the years -9999 to 9999"))
            }
            period => Ok(period.map(|period| period.start)),
        }
    }

    /// A moment whose day and time of day may be in two columns. `read` reads it once it is in one.
    pub fn joined<T>(
        &mut self,
        [day, time]: [Field; 2],
        read: impl FnOnce(&mut Self, Field) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if time.is_missing() && !day.is_missing() {
            return read(self, day);
        }
        let Some(clock) = time.clock().filter(|_| !day.is_missing()) else {
            return read(self, time);
        };
        let Some(date) = self.period(day)? else { return read(self, time) };
        self.on_day(self.zone().wall(date.start).date(), &clock, time, read)
    }

    /// Reads a time of day that `field` holds as one on `date`.
    pub fn on_day<T>(
        &mut self,
        date: jiff::civil::Date,
        clock: &str,
        field: Field,
        read: impl FnOnce(&mut Self, Field) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let cell = Cell::Text(format!("{date} {clock}").into());
        read(self, Field { cell: &cell, ..field })
    }

    /// Like [`Self::period`], where a word such as `present` means that there is no end.
    pub fn end(&mut self, field: Field) -> Result<Option<Period>, Fault> {
        const OPEN: [&str; 6] = ["present", "current", "ongoing", "open", "forever", "infinity"];
        match field.cell {
            Cell::Text(text) if OPEN.iter().any(|it| it.eq_ignore_ascii_case(text.trim())) => {
                Ok(None)
            }
            _ => self.period(field),
        }
    }

    pub fn period(&mut self, field: Field) -> Result<Option<Period>, Fault> {
        let text = match field.cell {
            Cell::Null => return Ok(None),
            Cell::Date(date) => return Ok(Some(Period::day(*date, self.zone()))),
            Cell::Wall(wall) => return Ok(Some(Period::instant(self.zone().instant(*wall)))),
            Cell::Instant(time) => return Ok(Some(Period::instant(*time))),
            _ => field.measured()?,
        };
        let Some(text) = text.filter(|text| !text.eq_ignore_ascii_case("nan")) else {
            return Ok(None);
        };
        let reading = dates::read(&text, self.zone(), &self.context.options.dialect);
        let reading = reading.map_err(|cause| field.fault(cause))?;
        self.reading.evidence.has_respelt_dates |= !matches!(reading, Reading::Iso(_));
        self.settle(reading, field).map(Some)
    }

    /// A name. A spreadsheet that respells a file's dates does so to objects such as a birthday
    /// too, which would then rival their own ISO form, so in such a file they get that form back.
    pub fn object(&mut self, field: Field) -> Result<Name, Fault> {
        let Some(reading) = self.respelt_day(field) else { return self.name(field) };
        match &self.context.conventions {
            Some(file) if file.has_respelt_dates => {
                let day = self.settle(reading, field)?;
                let column = quoted(field.column);
                self.warn(format!("dates in {column} are stored as year-month-day"));
                self.shared_name(&self.zone().wall(day.start).date().to_string(), field)
            }
            Some(_) => self.name(field),
            None => {
                if let Reading::Only(order, _) = reading {
                    self.reading.evidence.date_orders.note(field.column, order);
                }
                self.reading.undecided = true;
                self.name(field)
            }
        }
    }

    fn respelt_day(&self, field: Field) -> Option<Reading> {
        let Cell::Text(text) = field.cell else { return None };
        // Most objects are turned away here, before anything is parsed.
        let digits = text.bytes().take(30).filter(u8::is_ascii_digit).count();
        let has_three_parts =
            || text.split([' ', '/', '.', '-']).filter(|it| !it.is_empty()).count() == 3;
        if !(3..=8).contains(&digits) || text.contains(':') || !has_three_parts() {
            return None;
        }
        let reading = dates::read(text, self.zone(), &self.context.options.dialect).ok()?;
        Some(reading).filter(|reading| !matches!(reading, Reading::Iso(_)))
    }

    fn settle(&mut self, reading: Reading, field: Field) -> Result<Period, Fault> {
        Ok(match reading {
            Reading::Iso(period) | Reading::Plain(period) => period,
            Reading::Only(order, period) => {
                self.reading.evidence.date_orders.note(field.column, order);
                period
            }
            Reading::Either { day_first, month_first } => match self.date_order(field)? {
                DateOrder::Mdy => month_first,
                _ => day_first,
            },
        })
    }

    fn date_order(&mut self, field: Field) -> Result<DateOrder, Fault> {
        const REMEDY: &str = "pass --date-order dmy or --date-order mdy";
        let Some(conventions) = &self.context.conventions else {
            self.reading.undecided = true;
            return Ok(DateOrder::Dmy);
        };
        let orders = &conventions.date_orders;
        match (orders.of_column(field.column), orders.of_file()) {
            (Verdict::Only(order), _) => Ok(order),
            (Verdict::Silent, Verdict::Only(order)) => {
                let first = if order == DateOrder::Dmy { "day" } else { "month" };
                let column = quoted(field.column);
                self.warn(format!("{column} is read {first} first, like the file's other dates"));
                Ok(order)
            }
            (Verdict::Mixed, _) => Err(field.fault(format!(
                "this column has both day-first and month-first dates; correct it, or {REMEDY}"
            ))),
            _ => self.usual_date_order.ok_or_else(|| {
                field.fault(format!("the day or the month could be first; {REMEDY}"))
            }),
        }
    }

    /// Any text. If it is an amount with a decimal comma, it is given with a decimal point.
    pub fn amount<'a>(&mut self, field: Field<'a>) -> Result<Option<Cow<'a, str>>, Fault> {
        let Some(text) = field.text()?.map(numbers::narrowed) else { return Ok(None) };
        let amount = Amount::find(&text).filter(|_| matches!(field.cell, Cell::Text(_)));
        let Some(amount) = amount else { return Ok(Some(text)) };
        let mark = match (self.context.options.dialect.decimal_mark, amount.mark()) {
            (Some(mark), _) => mark,
            (None, Some(mark)) => {
                self.reading.evidence.decimal_marks.note(field.column, mark);
                mark
            }
            (None, None) => self.decimal_mark(field, &amount)?,
        };
        let is_swapped = mark == DecimalMark::Comma && amount.fits(mark);
        Ok(Some(if is_swapped { amount.swapped().into() } else { text }))
    }

    fn decimal_mark(&mut self, field: Field, amount: &Amount) -> Result<DecimalMark, Fault> {
        let Some(conventions) = &self.context.conventions else {
            self.reading.undecided = true;
            return Ok(DecimalMark::Point);
        };
        let marks = &conventions.decimal_marks;
        match (marks.of_column(field.column), marks.of_file()) {
            (Verdict::Only(mark), _) => Ok(mark),
            _ if amount.is_in_dollars_or_pounds() => Ok(DecimalMark::Point),
            // Beside a distance of 7,61 there are 10.432 steps.
            (Verdict::Silent, Verdict::Only(DecimalMark::Comma)) => {
                let column = quoted(field.column);
                self.warn(format!(
                    "{column} is read with a decimal comma, like the file's other numbers"
                ));
                Ok(DecimalMark::Comma)
            }
            (Verdict::Silent, _) if !self.context.has_semicolons => Ok(DecimalMark::Point),
            _ => Err(field.fault(
                "the mark could be decimal or group thousands; pass --decimal-mark point or \
                 --decimal-mark comma",
            )),
        }
    }
}
