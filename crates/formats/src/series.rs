//! A bare series of numbers: a table with a `value` column.

use crate::layout::table::Header;
use crate::rows::{Column, Context, Fault, Reader, Row, Schema};
use crate::values::numbers;
use crate::{Input, Options, Problem};

static SERIES: Schema = Schema { noun: "a series", columns: &[Column::required(&["value"])] };

/// One number a row. Other columns are ignored, and the first bad row is the error.
pub fn read_series(input: &Input, options: &Options) -> Result<Vec<f64>, Problem> {
    let text = input.text(options.dialect.encoding.as_deref())?;
    let mut context = Context { schemas: vec![&SERIES], ..Context::new(input.name(), options) };
    let header = Header::find(&text, &context)?;
    context.has_semicolons = header.separator == b';';
    // An ambiguous number makes the first pass a survey, and the second is then final.
    loop {
        let (mut reader, mut values) = (Reader::new(&context), Vec::new());
        header.each_row(&text[header.end..], header.line + 1, &mut reader, |_, cells, reader| {
            match header.shape.bind(cells, drop).and_then(|(_, row)| number(&row, reader)) {
                Ok(value) => values.push(value),
                Err(fault) => reader.refuse(fault),
            }
        });
        let reading = reader.finish();
        match reading.batch.bad_rows.first() {
            _ if reading.undecided => context.conventions = Some(reading.evidence),
            Some(bad) => return Err(input.problem(bad.reason()).on_line(bad.line)),
            None => return Ok(values),
        }
    }
}

fn number(row: &Row, reader: &mut Reader) -> Result<f64, Fault> {
    let [value] = row.fields();
    let text = value.required(reader.amount(value)?)?;
    let digits = text.trim_matches(|it: char| "$€£%".contains(it) || it.is_whitespace());
    numbers::plain(digits).ok_or_else(|| value.fault("expected a number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(text: &str) -> Result<Vec<f64>, String> {
        let input = Input::from_bytes("f", text);
        read_series(&input, &crate::tests::options()).map_err(|problem| problem.to_string())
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
}
