//! How each functor is spelt, and which types it takes and gives.

use super::Functor;
use crate::value::{Type, TypeSet};

/// The type of one argument or of the result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// The one type, out of [`Signature::shared`], that all such slots have.
    Shared,
    Fixed(Type),
}

pub(crate) struct Signature {
    pub shared: TypeSet,
    /// The last one repeats.
    pub parameters: Vec<Slot>,
    pub arity: std::ops::RangeInclusive<usize>,
    pub result: Slot,
}

/// Those written `name(arguments)`.
pub(crate) const NAMED: [(&str, Functor); 22] = [
    ("abs", Functor::Abs),
    ("cat", Functor::Cat),
    ("ceil", Functor::Ceil),
    ("contains", Functor::Contains),
    ("exp", Functor::Exp),
    ("floor", Functor::Floor),
    ("log", Functor::Log),
    ("lower", Functor::Lower),
    ("match", Functor::Match),
    ("max", Functor::Max),
    ("min", Functor::Min),
    ("ord", Functor::Ord),
    ("pow", Functor::Power),
    ("round", Functor::Round),
    ("sqrt", Functor::Sqrt),
    ("strlen", Functor::Strlen),
    ("substr", Functor::Substr),
    ("to_float", Functor::ToFloat),
    ("to_number", Functor::ToNumber),
    ("to_string", Functor::ToString),
    ("to_unsigned", Functor::ToUnsigned),
    ("upper", Functor::Upper),
];

/// Those written between their arguments, with how tightly each binds.
pub(crate) const INFIX: [(&str, Functor, u8); 15] = [
    ("lor", Functor::Or, 1),
    ("lxor", Functor::Xor, 2),
    ("land", Functor::And, 3),
    ("bor", Functor::BitOr, 4),
    ("bxor", Functor::BitXor, 5),
    ("band", Functor::BitAnd, 6),
    ("bshl", Functor::ShiftLeft, 7),
    ("bshr", Functor::ShiftRight, 7),
    ("bshru", Functor::ShiftRightUnsigned, 7),
    ("+", Functor::Add, 8),
    ("-", Functor::Subtract, 8),
    ("*", Functor::Multiply, 9),
    ("/", Functor::Divide, 9),
    ("%", Functor::Remainder, 9),
    ("^", Functor::Power, PREFIX_BINDING + 1),
];

pub(crate) const PREFIX: [(&str, Functor); 3] =
    [("-", Functor::Negate), ("bnot", Functor::BitNot), ("lnot", Functor::Not)];
pub(crate) const PREFIX_BINDING: u8 = 10;

impl Functor {
    /// As it is written in a rule.
    pub fn name(&self) -> &str {
        if let Self::Host(host) = self {
            return &host.name;
        }
        let infix = INFIX.iter().find(|entry| entry.1 == *self).map(|entry| entry.0);
        let other = || PREFIX.iter().chain(&NAMED).find(|entry| entry.1 == *self);
        infix.or_else(|| other().map(|entry| entry.0)).unwrap_or_default()
    }

    pub(crate) fn signature(&self) -> Signature {
        use Slot::{Fixed, Shared};
        const NUMBER: Slot = Fixed(Type::Number);
        const FLOAT: Slot = Fixed(Type::Float);
        const SYMBOL: Slot = Fixed(Type::Symbol);
        let uniform =
            |shared, arity| Signature { shared, parameters: vec![Shared], arity, result: Shared };
        let fixed = |parameters: &[Slot], result| Signature {
            shared: TypeSet::ANY,
            parameters: parameters.to_vec(),
            arity: parameters.len()..=parameters.len(),
            result,
        };
        match self {
            Self::Add => uniform(TypeSet::ANY, 2..=2),
            Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder | Self::Power => {
                uniform(TypeSet::NUMERIC, 2..=2)
            }
            Self::Negate => uniform(TypeSet::SIGNED, 1..=1),
            Self::Abs => uniform(TypeSet::NUMERIC, 1..=1),
            Self::BitAnd | Self::BitOr | Self::BitXor | Self::And | Self::Or | Self::Xor => {
                uniform(TypeSet::WHOLE, 2..=2)
            }
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned => {
                uniform(TypeSet::WHOLE, 2..=2)
            }
            Self::BitNot | Self::Not => uniform(TypeSet::WHOLE, 1..=1),
            Self::Min | Self::Max => uniform(TypeSet::ANY_OR_RECORD, 2..=usize::MAX),
            Self::Floor | Self::Ceil | Self::Sqrt | Self::Exp | Self::Log => fixed(&[FLOAT], FLOAT),
            Self::Round => Signature { arity: 1..=2, ..fixed(&[FLOAT, NUMBER], FLOAT) },
            Self::ToNumber => fixed(&[Shared], NUMBER),
            Self::Ord => Signature { shared: TypeSet::ANY_OR_RECORD, ..fixed(&[Shared], NUMBER) },
            Self::ToUnsigned => fixed(&[Shared], Fixed(Type::Unsigned)),
            Self::ToFloat => fixed(&[Shared], FLOAT),
            Self::ToString => {
                Signature { shared: TypeSet::ANY_OR_RECORD, ..fixed(&[Shared], SYMBOL) }
            }
            Self::Cat => Signature { arity: 1..=usize::MAX, ..fixed(&[SYMBOL], SYMBOL) },
            Self::Strlen => fixed(&[SYMBOL], NUMBER),
            Self::Substr => fixed(&[SYMBOL, NUMBER, NUMBER], SYMBOL),
            Self::Lower | Self::Upper => fixed(&[SYMBOL], SYMBOL),
            Self::Match | Self::Contains => fixed(&[SYMBOL, SYMBOL], NUMBER),
            Self::Pack(shape) => {
                let fields = shape.fields.iter().map(|field| Fixed(field.primitive()));
                fixed(&Vec::from_iter(fields), SYMBOL)
            }
            Self::Field(shape, at) => {
                fixed(&[SYMBOL], Fixed(shape.fields[*at as usize].primitive()))
            }
            Self::Host(host) => {
                let parameters: Vec<Slot> = host.parameters.iter().copied().map(Fixed).collect();
                fixed(&parameters, Fixed(host.result))
            }
        }
    }

    /// The type that it gives when its first argument is a `first`.
    pub fn result_type(&self, first: Type) -> Type {
        match self.signature().result {
            Slot::Shared => first,
            Slot::Fixed(ty) => ty,
        }
    }
}
