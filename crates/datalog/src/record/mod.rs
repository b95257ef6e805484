//! Records and algebraic data types.
//!
//! A record is stored once, under an id from the [symbol table](crate::symbols), so that equal
//! records have equal words. To the engine it is a symbol, whose text is written only when something
//! asks for it. A program without records never pays for them.

mod read;
mod write;

use std::sync::Arc;

use crate::functor::Value;
use crate::program::Column;
use crate::symbols::Symbols;
use crate::value::{Type, Word};
pub(crate) use read::extent;
pub(crate) use write::{Quotes, write};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// `nil`, which every record type has.
    Nil,
    /// `[a, b]`.
    Tuple,
    /// `$Name(a, b)`.
    Branch(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Plain(Type),
    Record,
}

/// What tells a record from another that has the same words.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub form: Form,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub shape: Arc<Shape>,
    pub fields: Box<[Word]>,
}

/// A declared record type or algebraic data type.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: String,
    /// For a record type, `nil` and then its tuple.
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub shape: Arc<Shape>,
    pub fields: Vec<DeclaredField>,
}

#[derive(Clone, Debug)]
pub(crate) struct DeclaredField {
    pub name: String,
    pub ty: Type,
    /// Its definition, if it is a record itself.
    pub record: Option<usize>,
}

/// The type of a column of records.
#[derive(Clone, Debug)]
pub struct RecordType {
    pub(crate) definitions: Arc<Vec<Definition>>,
    pub(crate) index: usize,
}

impl Field {
    pub fn primitive(self) -> Type {
        match self {
            Self::Plain(ty) => ty,
            Self::Record => Type::Symbol,
        }
    }
}

impl Form {
    fn closer(&self) -> char {
        if *self == Self::Tuple { ']' } else { ')' }
    }
}

impl Variant {
    pub fn new(form: Form, fields: Vec<DeclaredField>) -> Self {
        let kind = |it: &DeclaredField| it.record.map_or(Field::Plain(it.ty), |_| Field::Record);
        Self { shape: Arc::new(Shape { form, fields: fields.iter().map(kind).collect() }), fields }
    }
}

impl RecordType {
    pub fn name(&self) -> &str {
        &self.definitions[self.index].name
    }

    /// A few small values, as text, simplest first.
    pub fn examples(&self) -> Vec<String> {
        let symbols = Symbols::default();
        let words = self.small_values(self.index, 3, &symbols);
        words.into_iter().map(|word| symbols.text(word).to_owned()).collect()
    }

    fn small_values(&self, index: usize, depth: usize, symbols: &Symbols) -> Vec<Word> {
        const EACH_VARIANT: usize = 4;
        let mut found = Vec::new();
        for variant in &self.definitions[index].variants {
            let choices = |field: &DeclaredField| match (field.record, field.ty) {
                (Some(_), _) if depth == 0 => Vec::new(),
                (Some(inner), _) => self.small_values(inner, depth - 1, symbols),
                (None, Type::Symbol) => vec![symbols.intern("a"), symbols.intern("b")],
                (None, Type::Float) => vec![0, 1.0_f64.to_bits()],
                (None, _) => vec![0, 1],
            };
            let choices: Vec<Vec<Word>> = variant.fields.iter().map(choices).collect();
            for mut number in 0..EACH_VARIANT {
                let pick = |values: &Vec<Word>| {
                    let value = values[number.checked_rem(values.len())?];
                    number /= values.len();
                    Some(value)
                };
                let fields: Option<Vec<Word>> = choices.iter().map(pick).collect();
                let word = fields.map(|fields| symbols.pack(&variant.shape, &fields));
                found.extend(word.filter(|word| !found.contains(word)));
            }
        }
        found
    }
}

impl Column {
    /// The word for a value of this column. A record is given as its text.
    pub fn word(&self, value: &Value<'_>, symbols: &Symbols) -> Word {
        let record = match (&self.record, value) {
            (Some(ty), Value::Symbol(text)) => ty.read(text, symbols),
            _ => None,
        };
        record.unwrap_or_else(|| value.word(symbols))
    }
}
