//! Declaring once which columns hold a struct: their names, their binding and their reading.

use lifeworld_core::{Name, Precision, Standing, Time};
use rusqlite::Row;
use rusqlite::types::{FromSqlError, ValueRef};

use crate::Result;
use crate::bulk::Binder;
use crate::columns::{self, Reader};

/// A value that takes some columns of a row.
pub(crate) trait Stored: Sized {
    /// Empty for a single column, which is named after the field that it holds.
    const COLUMNS: &[&str] = &[];

    fn bind(&self, row: &mut Binder) -> Result<()>;

    fn read(reader: &mut Reader, row: &Row) -> rusqlite::Result<Self>;
}

/// Stores each listed field in the column of its name. Those after `;` are not stored.
macro_rules! stored {
    ($type:ty { $($field:ident),* $(; $($other:ident: $value:expr),*)? }) => {
        impl Stored for $type {
            const COLUMNS: &[&str] = &[$(stringify!($field)),*];

            fn bind(&self, row: &mut crate::bulk::Binder) -> Result<()> {
                $(self.$field.bind(row)?;)*
                Ok(())
            }

            fn read(reader: &mut Reader, row: &Row) -> rusqlite::Result<Self> {
                Ok(Self { $($field: Stored::read(reader, row)?,)* $($($other: $value,)*)? })
            }
        }
    };
}
pub(crate) use stored;

macro_rules! one_column {
    ($($type:ty: |$it:ident| $value:expr, $read:expr;)*) => {$(
        impl Stored for $type {
            #[inline]
            fn bind(&self, row: &mut Binder) -> Result<()> {
                let $it = self;
                row.values([$value])
            }

            #[inline]
            fn read(reader: &mut Reader, row: &Row) -> rusqlite::Result<Self> {
                $read(reader, row)
            }
        }
    )*};
}

one_column! {
    Name: |it| columns::text(it), Reader::name;
    Option<Name>: |it| columns::optional_text(it.as_deref()), Reader::optional_name;
    Vec<Name>: |it| columns::optional_text(columns::name_list(it).as_deref()), Reader::name_list;
    Time: |it| columns::time(*it), Reader::time;
    f64: |it| ValueRef::Real(*it), Reader::float;
    bool: |it| columns::boolean(*it), Reader::boolean;
    [Precision; 2]: |it| ValueRef::Integer(Precision::pack(*it)), precision;
    Standing: |it| ValueRef::Integer(*it as i64), standing;
}

fn precision(reader: &mut Reader, row: &Row) -> rusqlite::Result<[Precision; 2]> {
    reader.integer(row).map(Precision::unpack)
}

fn standing(reader: &mut Reader, row: &Row) -> rusqlite::Result<Standing> {
    use Standing::{Believed, Hypothesis, Retracted, Superseded};
    let code = reader.integer(row)?;
    let found = [Believed, Superseded, Hypothesis, Retracted].get(code as usize);
    Ok(*found.ok_or(FromSqlError::OutOfRange(code))?)
}
