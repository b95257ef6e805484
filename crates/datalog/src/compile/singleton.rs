//! The warning about a variable that is used once, which is usually a misspelling.

use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::syntax::ast::{Call, Expr, Formula};

impl Builder<'_> {
    pub fn warn_of_singletons<'a>(
        &mut self,
        heads: impl Iterator<Item = &'a Call>,
        body: &'a Formula,
    ) {
        if !self.warn {
            return;
        }
        let mut uses = FxHashMap::default();
        let mut count = |root: &'a Expr| {
            root.walk_deep(&mut |expr| {
                if let Some(name) = expr.variable().filter(|name| !name.starts_with('_')) {
                    uses.entry(name).or_insert((0, expr.span)).0 += 1;
                }
            });
        };
        heads.flat_map(|head| &head.args).for_each(&mut count);
        body.expressions(&mut count);
        for (&name, &(_, span)) in uses.iter().filter(|entry| entry.1.0 == 1).take(limits::ERRORS) {
            let others = uses.keys().copied().filter(|&other| other != name && name.len() > 2);
            let warning =
                Diagnostic::new(Code::Singleton, span, format!("`{name}` is used only once"))
                    .hint(format!("write `_` for any value, or \"{name}\" for that text"));
            self.report(warning.suggest(name, others));
        }
    }
}
