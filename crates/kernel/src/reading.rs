//! Which predicates a program's rules read, told from the rules alone.
//!
//! A rule reads a predicate that it names, or any that a guard lists: another of its premises, which
//! does not depend on beliefs. Where it hands the predicate on to its head, the head's readers decide.

use std::collections::BTreeSet;

use lifeworld_datalog::dependency::{Use, visit_atoms};
use lifeworld_datalog::program::{Atom, Literal, Program, RelationId, Rule, Term};
use lifeworld_datalog::value::Word;
use lifeworld_rules::STOCK_FILES;

/// The stock relations that show only what is believed now.
const PRESENT: [&str; 4] = ["holds", "contested", "denied", "current"];
const PREDICATE_COLUMN: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Constant(Word),
    /// Every value in a column of a guard.
    Column(RelationId, usize),
}

#[derive(Debug, Default)]
pub(super) struct Reading {
    /// Predicates of which any fact may matter.
    pub whole: BTreeSet<Source>,
    /// Those of which only what is believed now does.
    pub current: BTreeSet<Source>,
}

impl Reading {
    /// None if the rules behind `wanted` may read any predicate.
    pub fn of(
        program: &Program,
        wanted: &[RelationId],
        needed: &[bool],
        independent: &[bool],
    ) -> Option<Self> {
        let mut opaque = vec![false; needed.len()];
        wanted.iter().for_each(|&id| opaque[id] = true);
        let uses = program
            .dependencies()
            .into_iter()
            .zip(needed)
            .filter(|pair| *pair.1)
            .flat_map(|pair| pair.0);
        uses.filter(|it| matches!(it.how, Use::Computed | Use::Pruning))
            .for_each(|it| opaque[it.on] = true);
        program.subsumptions.iter().for_each(|rule| opaque[rule.dominated.relation] = true);
        let is_special = |id: usize| {
            !matches!(program.relations[id].kind, lifeworld_datalog::program::RelationKind::Plain)
        };

        let mut reading = Self::default();
        let mut seen = BTreeSet::new();
        let mut pending = vec![
            (program.library_relation("belief")?, PREDICATE_COLUMN, false),
            (program.library_relation("weight")?, PREDICATE_COLUMN, true),
        ];
        while let Some((relation, column, is_present)) = pending.pop() {
            if !seen.insert((relation, column, is_present)) {
                continue;
            }
            if opaque[relation] || is_special(relation) {
                return None;
            }
            for rule in program.rules.iter().filter(|rule| needed[rule.head.relation]) {
                let is_present = is_present || shows_the_present(program, rule);
                let found = if is_present { &mut reading.current } else { &mut reading.whole };
                let mut uses = Vec::new();
                visit_atoms(&rule.body, &mut |atom, _| {
                    uses.extend((atom.relation == relation).then_some(atom))
                });
                for atom in uses {
                    match *atom.args.get(column)? {
                        Term::Any => return None,
                        Term::Constant(word) => drop(found.insert(Source::Constant(word))),
                        variable => match guard(rule, variable, independent) {
                            Some(source) => drop(found.insert(source)),
                            None => pending.push((
                                rule.head.relation,
                                place(&rule.head, variable)?,
                                is_present,
                            )),
                        },
                    }
                }
            }
        }
        Some(reading)
    }
}

fn place(atom: &Atom, variable: Term) -> Option<usize> {
    atom.args.iter().position(|&term| term == variable)
}

fn guard(rule: &Rule, variable: Term, independent: &[bool]) -> Option<Source> {
    rule.body.iter().find_map(|literal| match literal {
        Literal::Positive(atom) if independent[atom.relation] => {
            Some(Source::Column(atom.relation, place(atom, variable)?))
        }
        _ => None,
    })
}

fn shows_the_present(program: &Program, rule: &Rule) -> bool {
    PRESENT.contains(&program.relations[rule.head.relation].name.as_str())
        && STOCK_FILES.iter().any(|stock| stock.1 == program.files[rule.span.file].text)
}

/// For each relation, whether it is none of `inputs` and depends on none of them.
pub(super) fn independent_of(program: &Program, inputs: &[RelationId]) -> Vec<bool> {
    let mut users = vec![Vec::new(); program.relations.len()];
    for (user, uses) in program.dependencies().into_iter().enumerate() {
        uses.into_iter().for_each(|it| users[it.on].push(user));
    }
    let mut independent = vec![true; users.len()];
    let mut pending = inputs.to_vec();
    while let Some(relation) = pending.pop() {
        if std::mem::take(&mut independent[relation]) {
            pending.extend(&users[relation]);
        }
    }
    independent
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;
    use lifeworld_rules::{Pack, RuleFile};

    use super::*;

    /// What the relation `asked` of `rules` reads, with `now` before what it reads only of the present.
    fn read_by(rules: &str) -> Option<Vec<String>> {
        let text = format!(".decl asked(x: symbol)\n{rules}");
        let pack = Pack::compile(&[RuleFile { name: "r.dl".into(), text }], &Zone::UTC).unwrap();
        let program = pack.over_stored_beliefs();
        let wanted = [program.relation_named("asked").unwrap()];
        let independent = independent_of(program, &[program.library_relation("belief").unwrap()]);
        let reading = Reading::of(program, &wanted, &program.needs(&wanted), &independent)?;
        let show = |source: &Source| match *source {
            Source::Constant(word) => program.symbols[word as usize].clone(),
            Source::Column(id, _) => format!("each {}", program.relations[id].name),
        };
        Some(
            reading
                .whole
                .iter()
                .map(show)
                .chain(reading.current.iter().map(|it| format!("now {}", show(it))))
                .collect(),
        )
    }

    #[test]
    fn names_and_guards_narrow_what_is_read() {
        let rules = r#"asked(x) :- fact(x, "owns", _, _, _, _), !holds(x, "sold", _).
                       asked(x) :- sensitive(p), holds(x, p, _)."#;
        assert_eq!(read_by(rules).unwrap(), ["owns", "now sold", "now each sensitive"]);
    }

    #[test]
    fn the_stock_tables_do_not_read_everything() {
        let rules = "asked(x) :- life_areas(x, _, _, _, _, _, _, _, _).
                     asked(x) :- wm_social_egonets(x, _, _, _, _, _, _, _).
                     asked(x) :- (hypothesis(x, _, _, _, _, _) ; hypothesis_about(x, _)).";
        assert!(read_by(rules).unwrap().contains(&"now part_of".to_owned()));
    }

    #[test]
    fn a_free_predicate_reads_everything() {
        assert_eq!(read_by("asked(p) :- holds(_, p, _)."), None);
        assert_eq!(
            read_by(r#"asked(x) :- holds(x, "is", _), 2 = count : { holds(x, _, _) }."#),
            None
        );
    }
}
