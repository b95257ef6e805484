//! What a file that replaces a stock one must keep.
//!
//! The world reads and fills stock relations by the positions of their columns, so a column that
//! is missing or has moved would be read wrongly and without a word.

use lifeworld_datalog::program::{Column, Program};

use crate::RulesError;

/// Refuses a relation of `program` that does not start with the columns that it has in `stock`.
pub(crate) fn check_columns(stock: &Program, program: &Program) -> Result<(), RulesError> {
    let mut is_read_by_rules = vec![false; stock.relations.len()];
    for used in stock.dependencies().into_iter().flatten() {
        is_read_by_rules[used.on] = true;
    }
    for (original, is_read_by_rules) in stock.relations.iter().zip(is_read_by_rules) {
        // An internal relation is the file's own business, unless it is there for the world to read.
        if original.is_generated() || original.name.starts_with('_') && is_read_by_rules {
            continue;
        }
        let Some(id) = program.library_relation(&original.name) else { continue };
        let relation = &program.relations[id];
        let is_kept = |(at, column): &(usize, &Column)| {
            let key = |it: &Column| (it.name.clone(), it.ty, crate::column_type(it));
            relation.columns.get(*at).map(key) == Some(key(column))
        };
        if let Some((at, column)) = original.columns.iter().enumerate().find(|it| !is_kept(it)) {
            return Err(RulesError::stock(
                &relation.name,
                format!(
                    "needs `{}: {}` as its column {}, which {} does not give it; the stock one is `{}`",
                    column.name,
                    column.type_name,
                    at + 1,
                    program.location(relation.span),
                    original.signature(),
                ),
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;

    use crate::{Pack, RuleFile};

    #[test]
    fn a_replacement_keeps_the_columns_that_the_world_reads() {
        let with = |columns: &str| {
            let file = |name: &str, text: String| RuleFile { name: name.to_owned(), text };
            let mut stock = RuleFile::stock();
            stock.push(file(
                "stock/ties.dl",
                ".decl _tie(a: symbol, b: symbol, since: Time)".into(),
            ));
            let own = file("own.dl", format!("// replaces stock/ties.dl\n.decl _tie({columns})"));
            Pack::compile_with(stock, &[own], &Zone::UTC).map(drop).map_err(|it| it.to_string())
        };
        assert_eq!(with("a: symbol, b: symbol, since: Time, note: symbol"), Ok(()));
        for (columns, needed) in [
            ("a: symbol, b: symbol", "`since: Time` as its column 3, which own.dl:2"),
            ("b: symbol, a: symbol, since: Time", "`a: symbol` as its column 1"),
            ("a: symbol, b: symbol, since: number", "`since: Time`"),
        ] {
            assert!(with(columns).unwrap_err().contains(needed), "{columns}");
        }
    }
}
