//! Functors that the embedding program supplies, such as the local day in some time zone.

use std::borrow::Cow;
use std::fmt;

use smallvec::SmallVec;

use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number, to_float, to_number};

/// A word together with its meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Number(i64),
    Unsigned(u64),
    Float(f64),
    Symbol(Cow<'a, str>),
}

impl Value<'_> {
    pub fn read(ty: Type, word: Word, symbols: &Symbols) -> Self {
        match ty {
            Type::Number => Self::Number(to_number(word)),
            Type::Unsigned => Self::Unsigned(word),
            Type::Float => Self::Float(to_float(word)),
            Type::Symbol => Self::Symbol(Cow::Owned(symbols.text(word).to_string())),
        }
    }

    pub fn word(&self, symbols: &Symbols) -> Word {
        match self {
            Self::Number(number) => from_number(*number),
            Self::Unsigned(unsigned) => *unsigned,
            Self::Float(float) => from_float(*float),
            Self::Symbol(text) => symbols.intern(text),
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Number(_) => Type::Number,
            Self::Unsigned(_) => Type::Unsigned,
            Self::Float(_) => Type::Float,
            Self::Symbol(_) => Type::Symbol,
        }
    }
}

type Function = dyn Fn(&[Value<'_>]) -> Option<Value<'static>> + Send + Sync;

/// A named pure function. Rules call it as `name(…)` or `@name(…)`.
pub struct HostFunctor {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// The declared type of the result, such as `Time`, if it is more than `result` says.
    pub result_name: Option<String>,
    function: Box<Function>,
}

impl HostFunctor {
    /// `function` gets values of the types in `parameters`, and gives `None` where it has no value.
    pub fn new(
        name: &str,
        parameters: &[Type],
        result: Type,
        function: impl Fn(&[Value<'_>]) -> Option<Value<'static>> + Send + Sync + 'static,
    ) -> Self {
        let (name, parameters) = (name.to_owned(), parameters.to_vec());
        Self { name, parameters, result, result_name: None, function: Box::new(function) }
    }

    /// Names the declared type of the result, so that a time prints as one.
    pub fn giving(self, type_name: &str) -> Self {
        Self { result_name: Some(type_name.to_owned()), ..self }
    }

    pub(crate) fn evaluate(&self, args: &[Value<'_>]) -> Option<Value<'static>> {
        (self.function)(args).filter(|value| value.ty() == self.result)
    }

    pub(super) fn call(&self, args: &[Word], symbols: &Symbols) -> Option<Word> {
        let typed = self.parameters.iter().zip(args);
        let values: SmallVec<[Value<'_>; 4]> =
            typed.map(|(&ty, &word)| Value::read(ty, word, symbols)).collect();
        Some(self.evaluate(&values)?.word(symbols))
    }
}

impl PartialEq for HostFunctor {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for HostFunctor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "@{}", self.name)
    }
}
