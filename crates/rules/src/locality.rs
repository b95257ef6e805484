//! Whether belief rules are local to a key: one merged subject and one group of rival predicates.
//!
//! Every row that follows from claims then belongs to one key, and some of its columns say which.
//! The analysis finds those columns, relation by relation, and checks that no rule or operator brings
//! together rows without tying their keys. It may miss rules that are local, but never the reverse.

use std::collections::{BTreeSet, HashMap};

use lifeworld_core::SAME_AS;
use lifeworld_datalog::dependency::{Use, visit_atoms};
use lifeworld_datalog::functor::Functor;
use lifeworld_datalog::operator::Operator;
use lifeworld_datalog::program::{
    Atom, Comparator, Comparison, Expr, Literal, Program, RelationId, RelationKind, Term,
};

use crate::additions::retracts_one_claim;

/// What a value says about the key of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    /// A number that this relation gave to something within the key.
    Id(RelationId),
    /// One of the names of its subject.
    Subject,
    /// One of its predicates.
    Predicate,
}

type Clues = BTreeSet<Clue>;
/// By column.
type Shape = Vec<Clues>;

struct Analysis<'p> {
    program: &'p Program,
    merged: RelationId,
    /// None for a relation that does not follow from claims.
    shapes: Vec<Option<Shape>>,
    /// The relations whose rows are pairs of predicates that exclude each other.
    exclusions: BTreeSet<RelationId>,
}

/// `is_stock` says of a file whether it is a stock one, unchanged.
pub(crate) fn is_key_local(program: &Program, is_stock: impl Fn(usize) -> bool) -> bool {
    let check = || {
        let [claim, merged] = ["claim", "merged"].map(|name| program.library_relation(name));
        merges_by_links_alone(program, claim?, merged?, &is_stock).then_some(())?;
        // The world brings the other side of a relation along with a key, so that is not beyond it.
        // It also files each claim in the key that the stock rules behind `_said` read it in.
        let said = program.library_relation("_said").filter(|&said| {
            let needed = program.given(&Vec::from_iter(merged)).needs(&[said]);
            let mut behind = program.rules.iter().filter(|it| needed[it.head.relation]);
            behind.all(|it| is_stock(it.span.file) || Some(it.head.relation) == merged)
        });
        let [side, contest] =
            ["_other_side", "_other_contest"].map(|it| program.library_relation(it));
        let given = [merged, said, side, contest];
        Analysis::check(
            &program.given(&Vec::from_iter(given.into_iter().flatten())),
            claim?,
            merged?,
        )
    };
    check().is_some()
}

/// Names are merged once for all keys, from the `same_as` claims.
fn merges_by_links_alone(
    program: &Program,
    claim: RelationId,
    merged: RelationId,
    is_stock: impl Fn(usize) -> bool,
) -> bool {
    let (needed, mut alone) = (program.needs(&[merged]), true);
    let link =
        program.symbols.iter().position(|it| it == SAME_AS).map(|it| Term::Constant(it as _));
    let added =
        program.rules.iter().filter(|it| needed[it.head.relation] && !is_stock(it.span.file));
    for rule in added.filter(|it| !retracts_one_claim(program, it)) {
        visit_atoms(&rule.body, &mut |atom, _| {
            alone &= atom.relation != claim || atom.args.get(2) == link.as_ref();
        });
    }
    let uses = program.dependencies().into_iter().zip(needed).filter(|it| it.1).flat_map(|it| it.0);
    alone
        && !uses
            .into_iter()
            .any(|it| it.on == claim && matches!(it.how, Use::Computed | Use::Pruning))
}

impl<'p> Analysis<'p> {
    fn check(program: &'p Program, claim: RelationId, merged: RelationId) -> Option<()> {
        let stored =
            ["belief", "conflict_member", "claim_span"].map(|it| program.library_relation(it));
        let [belief, member, span] = [stored[0]?, stored[1]?, stored[2]?];
        let (needed, derived) = (program.needs(&[belief, member, span]), program.derived());
        let mut analysis = Self {
            program,
            merged,
            shapes: vec![None; needed.len()],
            exclusions: program
                .library_relation("excludes")
                .filter(|&it| !derived[it])
                .into_iter()
                .collect(),
        };
        // The world supplies what it knows of each claim in relations that start with its id.
        for (id, relation) in program.relations.iter().enumerate() {
            let mut shape = vec![Clues::new(); relation.columns.len()];
            let clues = [Clue::Id(claim), Clue::Subject, Clue::Predicate];
            let is_input = program.is_library(id) && !derived[id];
            let known = match relation.columns.first() {
                _ if id == claim && derived[id] => return None,
                _ if id == claim || is_input && relation.name == "_said" => 3,
                Some(first) if is_input && first.name == "claim" => 1,
                Some(_) if program.library_relation("retracted") == Some(id) => 1,
                _ => continue,
            };
            shape
                .iter_mut()
                .zip(clues)
                .take(known)
                .for_each(|(column, clue)| _ = column.insert(clue));
            analysis.shapes[id] = Some(shape);
        }
        for stratum in program.strata.iter().filter(|it| it.relations.iter().any(|&id| needed[id]))
        {
            // A shape only ever loses clues, so this ends.
            let mut before = None;
            while before.replace(analysis.shapes.clone()).as_ref() != Some(&analysis.shapes) {
                stratum.relations.iter().try_for_each(|&id| analysis.relation(id))?;
            }
        }
        let has = |id: RelationId, column: usize, clue| {
            analysis.shapes[id]
                .as_ref()
                .is_some_and(|it| it.get(column).is_some_and(|it| it.contains(&clue)))
        };
        let is_keyed = |id| has(id, 0, Clue::Subject) && has(id, 1, Clue::Predicate);
        (is_keyed(belief) && is_keyed(member) && has(span, 0, Clue::Id(claim))).then_some(())
    }

    /// Works out its shape from those known so far. None if it mixes keys.
    fn relation(&mut self, id: RelationId) -> Option<()> {
        let relation = &self.program.relations[id];
        if let RelationKind::Computed(operator) = &relation.kind {
            self.shapes[id] = self.operator(id, operator)?;
            return Some(());
        }
        let rules = Vec::from_iter(self.program.rules.iter().filter(|it| it.head.relation == id));
        let (mut shape, mut has_other_rows) = (self.shapes[id].clone(), false);
        for rule in &rules {
            let Some(clues) = self.body(rule.body.iter().collect(), None)? else {
                has_other_rows = true;
                continue;
            };
            let of = |term| clues.get(term).cloned().unwrap_or_default();
            let shape = shape.get_or_insert_with(|| rule.head.args.iter().map(of).collect());
            shape
                .iter_mut()
                .zip(&rule.head.args)
                .for_each(|(column, term)| *column = &*column & &of(term));
        }
        // Rows that follow from no claim belong to no key.
        shape.iter_mut().flatten().filter(|_| has_other_rows).for_each(Clues::clear);
        self.shapes[id] = shape;

        let pairs_rivals = |rule: &&lifeworld_datalog::program::Rule| {
            positive(&rule.body).any(|atom| {
                self.exclusions.contains(&atom.relation)
                    && rule.head.args.iter().all(|term| atom.args.contains(term))
            })
        };
        if relation.columns.len() == 2 && !rules.is_empty() && rules.iter().all(pairs_rivals) {
            self.exclusions.insert(id);
        }
        for rule in self.program.subsumptions.iter().filter(|it| it.dominated.relation == id) {
            let both = [&rule.dominated, &rule.dominating].map(|it| Literal::Positive(it.clone()));
            let reads_claims = self.body(both.iter().chain(&rule.body).collect(), None)?.is_some();
            (reads_claims == self.shapes[id].is_some()).then_some(())?;
        }
        (self.shapes[id].is_none() || matches!(relation.kind, RelationKind::Plain)).then_some(())
    }

    /// Its output's shape, if it has one.
    fn operator(&self, id: RelationId, operator: &Operator) -> Option<Option<Shape>> {
        let [first, last] =
            [operator.inputs.first()?, operator.inputs.last()?].map(|&it| &self.shapes[it]);
        let Some(first) = first else { return last.is_none().then_some(None) };
        if let Some(last) = last {
            let shared = operator.grouping().flat_map(|(own, other)| &first[own] & &last[other]);
            tell_the_key(&shared.collect()).then_some(())?;
        }
        let made = Clues::from_iter((operator.name() == "enumerate").then_some(Clue::Id(id)));
        Some(Some(operator.carried().map(|it| it.map_or(&made, |it| &first[it]).clone()).collect()))
    }

    /// What each term of a body says about its one key, or nothing if it reads no claims. `outer`
    /// is that of the body around it.
    fn body(
        &self,
        body: Vec<&Literal>,
        outer: Option<HashMap<Term, Clues>>,
    ) -> Option<Option<HashMap<Term, Clues>>> {
        let shape = |atom: &Atom| self.shapes[atom.relation].as_ref();
        let mut untied =
            Vec::from_iter(positive(body.iter().copied()).filter(|it| shape(it).is_some()));
        let is_keyed = outer.is_some() || !untied.is_empty();
        let (mut is_first, mut clues) = (outer.is_none(), outer.unwrap_or_default());
        let is_tied = |atom: &Atom, clues: &HashMap<Term, Clues>| {
            let columns = atom.args.iter().zip(shape(atom).into_iter().flatten());
            let shared = columns.filter_map(|(term, column)| Some(clues.get(term)? & column));
            tell_the_key(&shared.flatten().collect())
        };
        let mut before = None;
        while before.replace((clues.clone(), untied.len())) != Some((clues.clone(), untied.len())) {
            if let Some(next) = untied.iter().position(|atom| is_first || is_tied(atom, &clues)) {
                let atom = untied.swap_remove(next);
                for (term, column) in
                    atom.args.iter().zip(shape(atom)?).filter(|it| *it.0 != Term::Any)
                {
                    clues.entry(*term).or_default().extend(column);
                }
            }
            is_first = false;
            body.iter().for_each(|literal| self.spread(literal, &mut clues));
        }
        untied.is_empty().then_some(())?;
        for literal in body {
            match literal {
                Literal::Negative(atom) if shape(atom).is_some() => {
                    is_tied(atom, &clues).then_some(())?
                }
                Literal::Aggregate(it) => {
                    _ = self.body(it.body.iter().collect(), Some(clues.clone()))?
                }
                _ => {}
            }
        }
        Some(is_keyed.then_some(clues))
    }

    /// Passes clues on through equalities, merged names and exclusions.
    fn spread(&self, literal: &Literal, clues: &mut HashMap<Term, Clues>) {
        let mut pass = |from: &Expr, to: &Expr, only: Option<Clue>| {
            let mut passed = clues_of(from, clues);
            passed.retain(|clue| only.is_none_or(|only| only == *clue));
            if let (&Expr::Variable(to), false) = (to, passed.is_empty()) {
                clues.entry(Term::Variable(to)).or_default().extend(passed);
            }
        };
        let mut both_ways = |a: &Expr, b: &Expr, only| {
            pass(a, b, only);
            pass(b, a, only);
        };
        match literal {
            Literal::Comparison(Comparison {
                comparator: Comparator::Equal, left, right, ..
            }) => {
                both_ways(left, right, None);
            }
            Literal::Positive(Atom { relation, args, .. }) => {
                let clue = (*relation == self.merged).then_some(Clue::Subject);
                let clue = clue.or(self.exclusions.contains(relation).then_some(Clue::Predicate));
                if let (Some(_), &[Term::Variable(a), Term::Variable(b)]) = (clue, &args[..]) {
                    both_ways(&Expr::Variable(a), &Expr::Variable(b), clue);
                }
            }
            _ => {}
        }
    }
}

fn clues_of(expression: &Expr, clues: &HashMap<Term, Clues>) -> Clues {
    match expression {
        &Expr::Variable(id) => clues.get(&Term::Variable(id)).cloned(),
        &Expr::Constant(word) => clues.get(&Term::Constant(word)).cloned(),
        // The result is one of the arguments.
        Expr::Call(Functor::Min | Functor::Max, _, arguments) => {
            arguments.iter().map(|it| clues_of(it, clues)).reduce(|a, b| &a & &b)
        }
        _ => None,
    }
    .unwrap_or_default()
}

fn tell_the_key(clues: &Clues) -> bool {
    matches!(clues.first(), Some(Clue::Id(_)))
        || clues.contains(&Clue::Subject) && clues.contains(&Clue::Predicate)
}

fn positive<'a>(body: impl IntoIterator<Item = &'a Literal>) -> impl Iterator<Item = &'a Atom> {
    body.into_iter()
        .filter_map(|it| if let Literal::Positive(atom) = it { Some(atom) } else { None })
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Zone;

    use crate::{Pack, RuleFile, STOCK_FILES};

    fn is_local(text: &str) -> bool {
        let file = RuleFile { name: "mine.dl".into(), text: text.into() };
        let pack = Pack::compile(&[file], &Zone::UTC).unwrap();
        assert!(!pack.has_stock_beliefs());
        pack.is_key_local()
    }

    fn believing(body: &str) -> String {
        format!(
            r#"belief(s, p, "x", 0, open_start(), open_end(), "believed", 1.0, 0, 0) :- {body}."#
        )
    }

    #[test]
    fn an_edited_copy_of_a_stock_belief_file_is_local() {
        for (name, text) in STOCK_FILES
            .iter()
            .filter(|it| it.0.ends_with("/judging.dl") || it.0.ends_with("/ending.dl"))
        {
            assert!(is_local(&format!("// replaces {name}\n{text}")), "{name}");
        }
        assert!(is_local(r#"vetoed("lives_in")."#));
        let spam = r#"retracted(id) :- claim(id:, source: "spam")."#;
        assert!(is_local(&format!("{spam} {}", believing("claim(subject: s, predicate: p)"))));
    }

    #[test]
    fn rules_that_stay_within_a_key_are_local() {
        for rest in [
            "!retracted(id)",
            r#"claim(subject: s, predicate: p, source: "me")"#,
            "excludes(p, q), !claim(subject: s, predicate: q)",
            "2 < count : { claim(subject: s, predicate: p) }",
        ] {
            let rule =
                believing(&format!("claim(id:, subject: s, predicate: p), !merged(s, _), {rest}"));
            assert!(is_local(&rule), "{rest}");
        }
    }

    #[test]
    fn rules_that_look_at_another_key_are_not() {
        for body in [
            r#"claim(subject: s, predicate: p), claim(subject: s, predicate: "is")"#,
            "claim(subject: s, predicate: p, object: o), claim(subject: o, predicate: p)",
            "claim(subject: s, predicate: p), !claim(predicate: p, confirmed: 1)",
            "claim(subject: s, predicate: p), 2 < count : { claim(subject: s) }",
            "claim(object: s, predicate: p)",
            r#"claim(subject: s), p = "is""#,
            r#"s = "a", p = "is""#,
        ] {
            assert!(!is_local(&believing(body)), "{body}");
        }
        assert!(!is_local(r#"merged(a, b) :- claim(subject: a, predicate: "aka", object: b)."#));
    }
}
