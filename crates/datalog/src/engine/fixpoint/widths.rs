//! How many bits each column of a stratum can ever need, known before any rule runs.
//!
//! A value that a rule merely copies is no wider than its source, so most recursions stay within the
//! widths of their inputs. That is what lets whole rows be packed into one integer.

use super::equivalence::Classes;
use super::stratum::atoms;
use crate::engine::store::{Catalog, bits_of};
use crate::program::{RelationId, Rule, Term};
use crate::value::Word;

/// For each of `relations`, the bits of each column.
pub(super) fn infer<'a>(
    catalog: &Catalog,
    relations: &[RelationId],
    rules: impl Iterator<Item = &'a Rule> + Clone,
    classes: &[Classes],
    in_one_pass: bool,
) -> Vec<Vec<u32>> {
    let now = |&r: &RelationId| (0..catalog[r].arity).map(|c| catalog[r].table.bits(c)).collect();
    let mut bits: Vec<Vec<u32>> = relations.iter().map(now).collect();
    let place = |relation| relations.iter().position(|&own| own == relation);
    // Widths only rise, and not past 64, so this ends.
    loop {
        let mut rose = false;
        for rule in rules.clone() {
            let Some(head) = place(rule.head.relation) else { continue };
            for (column, &term) in rule.head.args.iter().enumerate() {
                let sources = atoms(rule).filter_map(|(_, atom)| {
                    let column = atom.args.iter().position(|&other| other == term)?;
                    let finished = || catalog[atom.relation].table.bits(column);
                    Some(place(atom.relation).map_or_else(finished, |own| bits[own][column]))
                });
                let needed = match term {
                    Term::Constant(word) => bits_of(word),
                    _ => sources.min().unwrap_or(Word::BITS),
                };
                rose |= needed > bits[head][column];
                bits[head][column] = needed.max(bits[head][column]);
            }
        }
        for own in classes.iter().filter_map(|classes| place(classes.relation)) {
            let widest = bits[own][0].max(bits[own][1]);
            rose |= bits[own] != [widest; 2];
            bits[own].fill(widest);
        }
        if in_one_pass || !rose {
            return bits;
        }
    }
}
