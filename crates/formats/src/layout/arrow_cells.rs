//! Arrow's types as cells.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayAccessor, ArrowPrimitiveType, downcast_integer_array};
use arrow_schema::{DataType, Field, TimeUnit};
use lifeworld_core::{Time, Zone};

use crate::values::cell::Cell;

/// From a row's index to its cell.
pub type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// Like [`of`], where the column's metadata may say what its numbers count.
pub fn of_field<'a>(field: &Field, array: &'a dyn Array) -> Cells<'a> {
    let ordinals = array.as_primitive_opt::<Int64Type>();
    let Some(ordinals) = ordinals.filter(|_| field.extension_type_name() == Some("pandas.period"))
    else {
        return of(array);
    };
    let about = field
        .extension_type_metadata()
        .and_then(|it| serde_json::from_str::<serde_json::Value>(it).ok());
    let frequency = about.and_then(|it| Some(it["freq"].as_str()?.to_owned())).unwrap_or_default();
    Box::new(move |row| match ordinals.is_null(row) || ordinals.value(row) == i64::MIN {
        true => Cell::Null,
        false => period(&frequency, ordinals.value(row)),
    })
}

/// pandas counts periods from the one that holds the start of 1970.
fn period<'a>(frequency: &str, ordinal: i64) -> Cell<'a> {
    let month = |n: i64| {
        Cell::Text(format!("{:04}-{:02}", 1970 + n.div_euclid(12), 1 + n.rem_euclid(12)).into())
    };
    let wall =
        |unit: i64| Cell::Wall(Zone::UTC.wall(Time::from_micros(ordinal.saturating_mul(unit))));
    match frequency {
        "Y-DEC" | "YE-DEC" | "A-DEC" => Cell::Text(ordinal.saturating_add(1970).to_string().into()),
        "Q-DEC" | "QE-DEC" => month(ordinal.saturating_mul(3)),
        "M" | "ME" => month(ordinal),
        // The week that holds that day is number 1, and began on Monday 29 December.
        "W-SUN" => date(ordinal.saturating_mul(7).saturating_sub(10).saturating_mul(Time::DAY)),
        "D" => date(ordinal.saturating_mul(Time::DAY)),
        "h" | "H" => wall(Time::HOUR),
        "min" | "T" => wall(Time::MINUTE),
        "s" | "S" => wall(Time::SECOND),
        _ => Cell::Unreadable(format!(
            "periods of {frequency:?} are not read; convert them with .dt.start_time"
        )),
    }
}

fn of<'a>(array: &'a dyn Array) -> Cells<'a> {
    let present = present(array);
    match array.nulls() {
        Some(nulls) => {
            Box::new(move |row| if nulls.is_null(row) { Cell::Null } else { present(row) })
        }
        None => present,
    }
}

fn present<'a>(array: &'a dyn Array) -> Cells<'a> {
    let text = |text: &'a str| Cell::Text(text.into());
    match array.data_type() {
        DataType::Null => Box::new(|_| Cell::Null),
        DataType::Boolean => each(array.as_boolean(), Cell::Bool),
        DataType::Utf8 => each(array.as_string::<i32>(), text),
        DataType::LargeUtf8 => each(array.as_string::<i64>(), text),
        DataType::Utf8View => each(array.as_string_view(), text),
        DataType::Binary => each(array.as_binary::<i32>(), binary),
        DataType::LargeBinary => each(array.as_binary::<i64>(), binary),
        DataType::BinaryView => each(array.as_binary_view(), binary),
        DataType::FixedSizeBinary(16) => each(array.as_fixed_size_binary(), uuid),
        DataType::FixedSizeBinary(_) => each(array.as_fixed_size_binary(), binary),
        DataType::Float64 => each(array.as_primitive::<Float64Type>(), Cell::Float),
        // Widening would turn 0.9 into 0.899999976, where its shortest digits are what was meant.
        DataType::Float32 => each(array.as_primitive::<Float32Type>(), number),
        DataType::Float16 => each(array.as_primitive::<Float16Type>(), number),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(array),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
        DataType::Date32 => each(array.as_primitive::<Date32Type>(), |days| {
            date(i64::from(days).saturating_mul(Time::DAY))
        }),
        DataType::Date64 => {
            each(array.as_primitive::<Date64Type>(), |millis| date(millis.saturating_mul(1000)))
        }
        DataType::Timestamp(unit, zone) => match (unit, zone.is_some()) {
            (TimeUnit::Second, zoned) => {
                timestamps::<TimestampSecondType>(array, 1_000_000, 1, zoned)
            }
            (TimeUnit::Millisecond, zoned) => {
                timestamps::<TimestampMillisecondType>(array, 1000, 1, zoned)
            }
            (TimeUnit::Microsecond, zoned) => {
                timestamps::<TimestampMicrosecondType>(array, 1, 1, zoned)
            }
            (TimeUnit::Nanosecond, zoned) => {
                timestamps::<TimestampNanosecondType>(array, 1, 1000, zoned)
            }
        },
        DataType::Time32(TimeUnit::Second) => {
            each(array.as_primitive::<Time32SecondType>(), |it| clock(i64::from(it) * Time::SECOND))
        }
        DataType::Time32(_) => {
            each(array.as_primitive::<Time32MillisecondType>(), |it| clock(i64::from(it) * 1000))
        }
        DataType::Time64(TimeUnit::Microsecond) => {
            each(array.as_primitive::<Time64MicrosecondType>(), clock)
        }
        DataType::Time64(_) => {
            each(array.as_primitive::<Time64NanosecondType>(), |it| clock(it / 1000))
        }
        DataType::Dictionary(..) => match array.as_any_dictionary() {
            empty if empty.values().is_empty() => Box::new(|_| Cell::Null),
            dictionary => {
                let (keys, values) = (dictionary.normalized_keys(), of(dictionary.values()));
                Box::new(move |row| values(keys[row]))
            }
        },
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            lists(list.values(), |row| list.value_offsets()[row] as usize)
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            lists(list.values(), |row| list.value_offsets()[row] as usize)
        }
        DataType::FixedSizeList(_, size) => {
            lists(array.as_fixed_size_list().values(), |row| row * *size as usize)
        }
        DataType::Struct(fields) => {
            let columns = Vec::from_iter(
                fields
                    .iter()
                    .zip(array.as_struct().columns())
                    .map(|(field, it)| of_field(field, it)),
            );
            Box::new(move |row| {
                let entries = fields.iter().zip(&columns);
                Cell::Map(entries.map(|(field, cell)| (field.name().into(), cell(row))).collect())
            })
        }
        DataType::Map(..) => {
            let map = array.as_map();
            let (offsets, keys, values) = (map.value_offsets(), of(map.keys()), of(map.values()));
            let entry =
                move |at| (Cow::from(keys(at).text().unwrap_or_default().into_owned()), values(at));
            Box::new(move |row| {
                Cell::Map((offsets[row] as usize..offsets[row + 1] as usize).map(&entry).collect())
            })
        }
        _ => downcast_integer_array!(
            array => each(array, number),
            other => Box::new(move |_| {
                Cell::Unreadable(format!("the type {other} is not read; cast the column to text"))
            })
        ),
    }
}

fn each<'a, A: ArrayAccessor + 'a>(array: A, cell: impl Fn(A::Item) -> Cell<'a> + 'a) -> Cells<'a> {
    Box::new(move |row| cell(array.value(row)))
}

fn number<'a>(number: impl ToString) -> Cell<'a> {
    Cell::Number(number.to_string().into())
}

fn binary(bytes: &[u8]) -> Cell<'_> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cell::Text(text.into()),
        Err(_) => Cell::Unreadable("its bytes are not UTF-8 text".to_owned()),
    }
}

fn uuid(bytes: &[u8]) -> Cell<'_> {
    let mut text = format!("{:032x}", bytes.try_into().map_or(0, u128::from_be_bytes));
    [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
    Cell::Text(text.into())
}

/// Without the zeros that the column's scale pads it with.
fn decimals<T: DecimalType>(array: &dyn Array) -> Cells<'_> {
    let array = array.as_primitive::<T>();
    Box::new(move |row| match array.value_as_string(row) {
        padded if padded.contains('.') => {
            number(padded.trim_end_matches('0').trim_end_matches('.'))
        }
        whole => Cell::Number(whole.into()),
    })
}

fn date<'a>(micros: i64) -> Cell<'a> {
    match Time::from_micros(micros) {
        open if open.is_open() => Cell::Instant(open),
        midnight => Cell::Date(Zone::UTC.wall(midnight).date()),
    }
}

fn clock<'a>(micros: i64) -> Cell<'a> {
    Cell::Text(Zone::UTC.wall(Time::from_micros(micros)).time().to_string().into())
}

/// A unit is `times / per` microseconds.
fn timestamps<T>(array: &dyn Array, times: i64, per: i64, zoned: bool) -> Cells<'_>
where
    T: ArrowPrimitiveType<Native = i64>,
{
    each(array.as_primitive::<T>(), move |count| {
        match Time::from_micros(count.saturating_mul(times).div_euclid(per)) {
            time if zoned || time.is_open() => Cell::Instant(time),
            time => Cell::Wall(Zone::UTC.wall(time)),
        }
    })
}

/// `start` gives the index among `items` at which a row's list begins.
fn lists<'a>(items: &'a dyn Array, start: impl Fn(usize) -> usize + 'a) -> Cells<'a> {
    let item = of(items);
    Box::new(move |row| Cell::List((start(row)..start(row + 1)).map(&item).collect()))
}

#[test]
fn pandas_periods_are_the_dates_that_they_name() {
    for (frequency, ordinal, expected) in [
        ("M", 602, "2020-03"),
        ("M", -1, "1969-12"),
        ("Y-DEC", 50, "2020"),
        ("Q-DEC", 201, "2020-04"),
        ("W-SUN", 2619, "2020-03-02"),
        ("D", 18_322, "2020-03-01"),
    ] {
        assert_eq!(period(frequency, ordinal).text().as_deref(), Some(expected));
    }
    assert!(matches!(period("Q-MAR", 201), Cell::Unreadable(_)));
}
