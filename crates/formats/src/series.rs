//! A bare series of numbers: a table with a `value` column.

use crate::layout::table::Header;
use crate::rows::{Column, Context, Fault, Reader, Row, Schema};
use crate::values::cell::Cell;
use crate::values::numbers;
use crate::{Input, Options, Problem};

static SERIES: Schema = Schema { noun: "a series", columns: &[Column::required(&["value"])] };

/// What a spreadsheet calls a row that sums up the others.
const SUMMARIES: [&str; 10] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "count",
];

/// One number a row, or NaN where it has none, and warnings. The first bad row is the error.
pub fn read_series(input: &Input, options: &Options) -> Result<(Vec<f64>, Vec<Problem>), Problem> {
    let text = input.unpacked()?.text(options.dialect.encoding.as_deref())?;
    let mut context = Context { schemas: vec![&SERIES], ..Context::new(input.name(), options) };
    let header = Header::find(&text, &context)?;
    context.has_semicolons = header.separator == b';';
    // An ambiguous number makes the first pass a survey, and the second is then final.
    loop {
        let (mut reader, mut values, mut unit) = (Reader::new(&context), Vec::new(), None);
        let mut summaries = Vec::new();
        header.each_row(
            text[header.end..].trim_end(),
            header.line + 1,
            &mut reader,
            |_, cells, reader| match header
                .shape
                .bind(cells, drop)
                .and_then(|(_, row)| number(&row, &mut unit, reader))
            {
                Ok(value) => {
                    summaries.extend(summary(cells).map(|label| (values.len(), label)));
                    values.push(value);
                }
                Err(fault) => reader.refuse(fault),
            },
        );
        let reading = reader.finish();
        match reading.batch.bad_rows.first() {
            _ if reading.undecided => context.conventions = Some(reading.evidence),
            Some(bad) => return Err(input.problem(bad.reason()).on_line(bad.line)),
            None if values.iter().all(|it| it.is_nan()) => {
                return Err(input.problem("it has no values"));
            }
            None => return Ok(without(&summaries, values, input)),
        }
    }
}

fn summary(cells: &[Cell]) -> Option<&'static str> {
    cells.iter().filter_map(Cell::text).find_map(|text| {
        let label = text.trim().trim_end_matches(':');
        SUMMARIES.into_iter().find(|it| it.eq_ignore_ascii_case(label))
    })
}

/// Leaves gaps for the rows that sum up others. A label that most rows have only names the series.
fn without(
    summaries: &[(usize, &str)],
    mut values: Vec<f64>,
    input: &Input,
) -> (Vec<f64>, Vec<Problem>) {
    let Some((first, label)) = summaries.first().filter(|_| 2 * summaries.len() <= values.len())
    else {
        return (values, Vec::new());
    };
    for &(row, _) in summaries {
        values[row] = f64::NAN;
    }
    let others = match summaries.len() - 1 {
        0 => String::new(),
        count => format!(", with {count} more like it"),
    };
    let message =
        format!("row {first} is labelled {label:?}, so it is left out as a summary{others}");
    (values, vec![input.problem(message)])
}

/// `unit` is that of the first number, which every other must have too.
fn number(row: &Row, unit: &mut Option<String>, reader: &mut Reader) -> Result<f64, Fault> {
    const GAPS: [&str; 7] = ["nan", "na", "n/a", "#n/a", "null", "none", "-"];
    let [value] = row.fields();
    let text = reader
        .amount(value)?
        .filter(|text| !value.is_missing() && !GAPS.iter().any(|it| it.eq_ignore_ascii_case(text)));
    let Some(text) = text else { return Ok(f64::NAN) };
    let digits = text.trim_end_matches(|it: char| !it.is_ascii_digit());
    let own_unit = text[digits.len()..].trim();
    let number = numbers::plain(digits.trim_start_matches(['$', '€', '£', ' ']));
    let number = number.ok_or_else(|| value.fault("expected a number"))?;
    match *unit.get_or_insert_with(|| own_unit.to_owned()) == own_unit {
        true => Ok(number),
        false => Err(value.fault("its unit is not that of the first value")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(text: &str) -> Result<Vec<f64>, String> {
        let input = Input::from_bytes("f", text);
        read_series(&input, &crate::tests::options())
            .map(|read| read.0)
            .map_err(|problem| problem.to_string())
    }

    #[test]
    fn a_column_settles_its_own_decimal_mark() {
        assert_eq!(series("Weights\nValue\n1,250\n72,5\n"), Ok(vec![1.25, 72.5]));
        assert_eq!(series("day,value\n1,\"1,250\"\n2,-7.5e1\n"), Ok(vec![1250.0, -75.0]));
        assert_eq!(
            series("value\n1\nsoon\n").unwrap_err(),
            "f:3: value \"soon\": expected a number"
        );
    }

    #[test]
    fn gaps_keep_their_rows_and_units_must_agree() {
        let gappy = series("value\n72 kg\n\nNaN\n-\n71 kg\n\n").unwrap();
        assert_eq!(format!("{gappy:?}"), "[72.0, NaN, NaN, NaN, 71.0]");
        assert!(series("value\n900\n1k").unwrap_err().contains("unit"));
        assert_eq!(series("value\nNA").unwrap_err(), "f: it has no values");
    }
}
