//! Arrow's types as cells.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayAccessor, ArrowPrimitiveType, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use lifeworld_core::{Time, Zone};

use crate::values::cell::Cell;

/// From a row's index to its cell.
pub type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

pub fn of<'a>(array: &'a dyn Array) -> Cells<'a> {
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
            let columns = Vec::from_iter(array.as_struct().columns().iter().map(|it| of(it)));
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
