//! Maps: reading a file whose columns are not ours, by templates of rows.
//!
//! A [`Map`] is parsed once. For each header it is bound to the columns, as a [`Mapping`], which
//! turns every input row into rows of our own kinds. `shipped` holds the maps of well-known
//! exports, `wide` makes one for a table of dates and numbers, and `starter` drafts one for a user.

mod apply;
mod parse;
pub mod shipped;
pub mod starter;
mod text;
pub mod wide;

pub use self::apply::Mapping;
use self::text::Text;
use crate::DateOrder;
use crate::rows::RowKind;

#[derive(Default)]
pub struct Map {
    file: String,
    /// The export that it reads, for messages.
    name: Option<String>,
    /// The columns by which that is recognised, each with its other names. If it has any, a
    /// template's other columns may be absent.
    header: Vec<Vec<String>>,
    /// Whom the rows are about if neither they nor `--subject` say.
    subject: Option<String>,
    /// For dates that nothing else settles.
    date_order: Option<DateOrder>,
    /// The file may hold several tables, each under a title.
    has_sections: bool,
    rows: Vec<Template>,
}

/// One row that an input row may give.
#[derive(Clone)]
struct Template {
    kind: &'static RowKind,
    fields: Vec<(String, Value)>,
}

#[derive(Clone)]
enum Value {
    Text(Text),
    Converted(Box<Conversion>),
    /// The cell of a wide table, which counts only if it is a number, and its column's unit.
    Number(Text, Option<String>),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

#[derive(Clone)]
struct Conversion {
    from: Text,
    split: Option<String>,
    /// In lower case.
    words: Vec<(String, String)>,
    /// For any other word. Without it, such a word makes the row bad.
    otherwise: Option<Text>,
    /// What the export writes where it has no value.
    missing: Vec<String>,
    /// What stands in for a missing value.
    default: Option<String>,
}

impl Value {
    fn texts_mut(&mut self) -> Vec<&mut Text> {
        match self {
            Self::Text(text) | Self::Number(text, _) => vec![text],
            Self::Converted(it) => [&mut it.from].into_iter().chain(&mut it.otherwise).collect(),
            Self::List(items) => items.iter_mut().flat_map(Self::texts_mut).collect(),
            Self::Map(entries) => entries.iter_mut().flat_map(|it| it.1.texts_mut()).collect(),
        }
    }
}
