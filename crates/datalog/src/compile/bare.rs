//! The warning about a numeral beside a time or a duration, where it counts microseconds.

use super::lower::Lowering;
use crate::diagnostic::{Code, Diagnostic};
use crate::functor::Functor;
use crate::program::{Expr, Literal};
use crate::syntax::ast::Constant;
use crate::unit::Unit;

/// 0 and 1 are meant as they stand, and so is what is too large for a count of seconds since 1970.
const SUSPECT: std::ops::Range<u128> = 2..10_000_000_000;

impl Lowering<'_, '_> {
    pub fn warn_of_bare_numerals(&mut self, body: &[Literal]) {
        if !self.builder.warn || self.failed {
            return;
        }
        let units = self.units(body);
        let (mut literals, mut pairs) = (Vec::from_iter(body), Vec::new());
        while let Some(literal) = literals.pop() {
            match literal {
                Literal::Comparison(one) => pairs.push([&one.left, &one.right]),
                Literal::Aggregate(one) => literals.extend(&one.body),
                _ => {}
            }
        }
        while let Some([left, right]) = pairs.pop() {
            for (side, other) in [(left, right), (right, left)] {
                match side {
                    Expr::Call(Functor::Add | Functor::Subtract, _, args) => {
                        pairs.push([&args[0], &args[1]]);
                    }
                    &Expr::Constant(index) => {
                        let unit = other.unit(&units, &|index| self.constant_unit(index));
                        self.warn_if_bare(index as usize, unit);
                    }
                    _ => {}
                }
            }
        }
    }

    fn warn_if_bare(&mut self, constant: usize, beside: Unit) {
        if let ((Constant::Whole(count), _, span), Some(name)) =
            (&self.constants[constant], beside.name())
            && SUSPECT.contains(&count.unsigned_abs())
        {
            let message = format!("beside a `{name}`, {count} counts microseconds");
            let hint =
                format!("give it a unit, as in `{count}d` or `{count}us`; a date goes in quotes");
            self.report(Diagnostic::new(Code::BareNumeral, *span, message).hint(hint));
        }
    }
}
