//! Writing values, tuples and premises as a rule would.

use super::{Explainer, Tuple};
use crate::functor::Value;
use crate::program::{Column, Comparator, Expr, Literal, Relation, RelationId, Variable};
use crate::syntax::ast::{Formula, Test};
use crate::syntax::{DURATION_UNITS, parse_question};
use crate::unit::Unit;
use crate::value::{Type, Word};

/// With more columns than this, a tuple is written with their names.
const UNNAMED_COLUMNS: usize = 4;
const LONGEST_TEXT: usize = 200;

/// What the host knows better than the language does.
pub trait Wording {
    /// A value of the named type, if it should not be written as its primitive.
    fn value(&self, _value: &Value<'_>, _type_name: &str) -> Option<String> {
        None
    }

    /// A whole tuple of a library relation, if it should not be written as an atom.
    fn tuple(&self, _relation: &Relation, _values: &[Value<'_>]) -> Option<String> {
        None
    }

    /// Whether a brief proof leaves out the given tuples of this library relation.
    fn is_background(&self, _relation: &Relation) -> bool {
        false
    }
}

pub struct PlainWording;

impl Wording for PlainWording {}

/// In quotes, with escapes, as a rule would have it.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars().take(LONGEST_TEXT) {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_control() => quoted.extend(c.escape_default()),
            _ => quoted.push(c),
        }
    }
    quoted + if text.chars().nth(LONGEST_TEXT).is_some() { "…\"" } else { "\"" }
}

/// `1d12h`, from microseconds.
pub fn duration_text(micros: i64) -> String {
    let mut text = String::from(if micros < 0 { "-" } else { "" });
    let mut rest = micros.unsigned_abs();
    // Days read better than weeks.
    for (unit, size) in DURATION_UNITS.map(|(unit, size)| (unit, size as u64)).into_iter().skip(1) {
        if rest >= size {
            text += &format!("{}{unit}", rest / size);
            rest %= size;
        }
    }
    if micros == 0 { "0s".to_owned() } else { text }
}

impl Explainer<'_> {
    fn value_text(&self, value: &Value<'_>, type_name: &str) -> String {
        self.wording.value(value, type_name).unwrap_or_else(|| match value {
            Value::Number(micros) if Some(type_name) == Unit::Duration.name() => {
                duration_text(*micros)
            }
            Value::Number(number) => number.to_string(),
            Value::Unsigned(unsigned) => unsigned.to_string(),
            Value::Float(float) => format!("{float:?}"),
            Value::Symbol(text) => quoted(text),
        })
    }

    fn read(&self, column: &Column, word: Word) -> Value<'static> {
        Value::read(column.ty, word, self.database.symbols())
    }

    pub(super) fn column_text(&self, column: &Column, word: Word) -> String {
        self.word_text(column.ty, word, &column.type_name)
    }

    pub(super) fn word_text(&self, ty: Type, word: Word, type_name: &str) -> String {
        let symbols = self.database.symbols();
        if ty != Type::Symbol || symbols.record(word).is_none() {
            return self.value_text(&Value::read(ty, word, symbols), type_name);
        }
        let mut letters = symbols.text(word).chars().map(|c| if c.is_control() { ' ' } else { c });
        let start: String = letters.by_ref().take(LONGEST_TEXT).collect();
        start + if letters.next().is_some() { "…" } else { "" }
    }

    pub(super) fn tuple_text(&self, Tuple { relation: id, row }: &Tuple) -> String {
        let relation = &self.program.relations[*id];
        let values: Vec<_> =
            relation.columns.iter().zip(row).map(|(c, &word)| self.read(c, word)).collect();
        let own =
            self.program.is_library(*id).then(|| self.wording.tuple(relation, &values)).flatten();
        own.unwrap_or_else(|| {
            self.pattern_text(*id, &row.iter().copied().map(Some).collect::<Vec<_>>())
        })
    }

    pub(super) fn pattern_text(&self, relation: RelationId, pattern: &[Option<Word>]) -> String {
        let relation = &self.program.relations[relation];
        let wide = pattern.len() > UNNAMED_COLUMNS || relation.is_generated();
        let arg = |(column, word): (&Column, &Option<Word>)| match word {
            None => (!wide).then(|| "_".to_owned()),
            Some(word) if wide => {
                Some(format!("{}: {}", column.name, self.column_text(column, *word)))
            }
            Some(word) => Some(self.column_text(column, *word)),
        };
        let mut args: Vec<String> = relation.columns.iter().zip(pattern).filter_map(arg).collect();
        if args.len() < pattern.len() {
            args.push("…".to_owned());
        }
        format!("{}({})", relation.written_name(), args.join(", "))
    }

    /// A premise other than an atom as it was written, and the values of its variables.
    pub(super) fn premise_text(
        &self,
        literal: &Literal,
        (variables, units): (&[Variable], &[Unit]),
        bindings: &[Option<Word>],
    ) -> (String, String) {
        let written = self.program.excerpt(literal.span());
        let spell = |id: usize| {
            Some(self.word_text(
                variables[id].ty,
                bindings[id]?,
                units[id].name().unwrap_or_default(),
            ))
        };
        let mut values = Vec::new();
        for id in literal.variables() {
            if let (Some(name), Some(value)) = (&variables[id].name, spell(id)) {
                let value = format!("{name} = {value}");
                if !values.contains(&value) && value != written {
                    values.push(value);
                }
            }
        }
        // An expression written as an argument has a variable of its own, with no name.
        let result = match literal {
            Literal::Comparison(one) => match one.left {
                Expr::Variable(id) if !self.is_written_whole(one) => Some(id),
                _ => None,
            },
            Literal::Range(one) => Some(one.result).filter(|&id| variables[id].name.is_none()),
            Literal::Aggregate(one) => Some(one.result).filter(|&id| variables[id].name.is_none()),
            _ => None,
        };
        match result.and_then(spell) {
            Some(value) => (format!("{written} = {value}"), values.join(", ")),
            None if self.is_opposite_of_its_text(literal) => {
                (format!("!({written})"), values.join(", "))
            }
            None => (written, values.join(", ")),
        }
    }

    /// In `!(a, b)` the `!` is part of neither premise's text, though it turns both round.
    fn is_opposite_of_its_text(&self, literal: &Literal) -> bool {
        let (comparator, is_argument) = match literal {
            Literal::Comparison(one) => (one.comparator, matches!(one.left, Expr::Variable(_))),
            Literal::Range(_) | Literal::Aggregate(_) => (Comparator::Equal, true),
            Literal::Positive(_) | Literal::Negative(_) => return false,
        };
        let span = literal.span();
        let Ok(Formula::All(premises)) = parse_question(span.file, self.program.text(span)) else {
            return false;
        };
        let [Formula::Test(test)] = &premises[..] else { return false };
        match &**test {
            Test::Compare(written, ..) => written.negated() == comparator,
            // `match` and `contains` are compared with 0, which they equal when they fail.
            Test::Atom(_) => !is_argument && comparator == Comparator::Equal,
            Test::Truth(truth, _) => *truth && !is_argument,
        }
    }

    /// Whether the source has this comparison, and not only an expression that it stands for.
    fn is_written_whole(&self, comparison: &crate::program::Comparison) -> bool {
        self.program.text(comparison.span).contains(['=', '<', '>'])
    }
}
