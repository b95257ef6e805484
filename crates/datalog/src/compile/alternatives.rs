//! Multiplying a body out into alternatives, each a plain list of premises.

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::Span;
use crate::syntax::ast::{Formula, Test};

#[derive(Clone, Copy)]
pub(super) struct Premise<'a> {
    pub test: &'a Test,
    pub negated: bool,
    /// With its `!`, if that stands right before it.
    pub span: Span,
}

/// Refuses a body that would have more than `most` alternatives before building any of them.
pub(super) fn alternatives(
    body: &Formula,
    most: usize,
    span: Span,
) -> Result<Vec<Vec<Premise<'_>>>, Box<Diagnostic>> {
    let (count, longest) = size(body, false);
    if count > most {
        let message = format!("this rule has more than {} alternatives", limits::ALTERNATIVES);
        let error = Diagnostic::new(Code::Limit, span, message);
        return Err(error.hint("move a disjunction into a relation of its own").into());
    }
    if longest > limits::PREMISES {
        return Err(too_many_premises(span).into());
    }
    Ok(expand(body, false))
}

pub(super) fn too_many_premises(span: Span) -> Diagnostic {
    let message = format!("this rule has more than {} premises", limits::PREMISES);
    Diagnostic::new(Code::Limit, span, message).hint("split it into several rules")
}

/// The number of alternatives, and the length of the longest.
fn size(formula: &Formula, negated: bool) -> (usize, usize) {
    match formula {
        Formula::Test(_) => (1, 1),
        Formula::Not(inner, _) => size(inner, !negated),
        Formula::All(parts) | Formula::Any(parts) => {
            let sizes = parts.iter().map(|part| size(part, negated));
            if matches!(formula, Formula::All(_)) != negated {
                sizes.fold((1, 0), |a, b| (a.0.saturating_mul(b.0), a.1 + b.1))
            } else {
                sizes.fold((0, 0), |a, b| (a.0.saturating_add(b.0), a.1.max(b.1)))
            }
        }
    }
}

fn expand(formula: &Formula, negated: bool) -> Vec<Vec<Premise<'_>>> {
    match formula {
        Formula::Test(test) => vec![vec![Premise { test, negated, span: test.span() }]],
        Formula::Not(inner, span) => match &**inner {
            Formula::Test(test) if !negated => {
                vec![vec![Premise { test, negated: true, span: *span }]]
            }
            _ => expand(inner, !negated),
        },
        Formula::All(parts) | Formula::Any(parts) => {
            let parts = parts.iter().map(|part| expand(part, negated));
            if matches!(formula, Formula::All(_)) == negated {
                return parts.flatten().collect();
            }
            parts.fold(vec![Vec::new()], |starts, ends| {
                let each = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
                each.map(|(start, end)| [&start[..], end].concat()).collect()
            })
        }
    }
}
