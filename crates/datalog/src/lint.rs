//! Warnings about a program as a whole. They concern the user's files, never the library.
//!
//! The analyses are Datalog too, but compiled by crepe: the engine cannot vouch for the rules that
//! it is about to run.

use std::collections::{BTreeMap, BTreeSet};

use crate::dependency::{Use, visit_atoms};
use crate::diagnostic::{Code, Diagnostic};
use crate::program::{Atom, Literal, Program, RelationId, RelationKind, Rule, Span, Term};
use analysis::{Analysis, Carries, Derivable, Fed, Needed, Premise, Reads, Root, Uses, Yields};

mod analysis {
    pub use self::Crepe as Analysis;
    use crate::program::RelationId;

    crepe::crepe! {
        // The first relation has the second in a rule.
        @input pub struct Uses(pub RelationId, pub RelationId);
        // Something outside the program reads it.
        @input pub struct Root(pub RelationId);
        // Something outside the program can fill it.
        @input pub struct Fed(pub RelationId);
        // A rule's positive premise, by position.
        @input pub struct Premise(pub usize, pub usize, pub RelationId);
        // A rule, its number of positive premises, and its head.
        @input pub struct Yields(pub usize, pub usize, pub RelationId);
        // A rule for the relation has this numbered reading of a sensitive predicate.
        @input pub struct Reads(pub RelationId, pub usize);

        @output pub struct Needed(pub RelationId);
        @output pub struct Derivable(pub RelationId);
        @output pub struct Carries(pub RelationId, pub usize);
        // So many of a rule's premises can hold.
        struct Passed(usize, usize);

        Needed(relation) <- Root(relation);
        Needed(used) <- Needed(relation), Uses(relation, used);

        Derivable(relation) <- Fed(relation);
        Passed(rule, 0) <- Yields(rule, _, _);
        Passed(rule, at + 1) <- Passed(rule, at), Premise(rule, at, used), Derivable(used);
        Derivable(head) <- Yields(rule, all, head), Passed(rule, all);

        Carries(relation, reading) <- Reads(relation, reading);
        Carries(relation, reading) <- Carries(used, reading), Uses(relation, used);
    }
}

/// What the host knows of the values in the library's columns named `predicate`.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub known: BTreeSet<String>,
    pub sensitive: BTreeSet<String>,
    /// Other ways to write a known one, each with that one.
    pub aliases: BTreeMap<String, String>,
}

/// A place where a user's rule reads a predicate, or any.
struct Reading<'p> {
    head: RelationId,
    predicate: Option<&'p str>,
    span: Span,
}

/// `complete` is false if errors have cost the program some of its rules.
pub fn lint(program: &Program, vocabulary: &Vocabulary, complete: bool) -> Vec<Diagnostic> {
    let mut readings = readings(program);
    let mut warnings = unknown_predicates(&readings, vocabulary);
    if !complete {
        return warnings;
    }
    readings.retain(|reading| match reading.predicate {
        Some(predicate) => vocabulary.sensitive.contains(predicate),
        None => !vocabulary.sensitive.is_empty(),
    });
    let defined = program.derived();
    let (needed, derivable, carries) = analysis(program, &defined, &readings).run();
    let mut carries: Vec<_> =
        carries.into_iter().map(|Carries(id, reading)| (id, reading)).collect();
    carries.sort_unstable();

    for (id, relation) in program.relations.iter().enumerate() {
        if program.is_library(id) || relation.is_generated() {
            continue;
        }
        let name = &relation.name;
        let warning = |code, message: String| Diagnostic::new(code, relation.span, message);
        if !needed.contains(&Needed(id)) {
            let unused = warning(Code::Unused, format!("no output depends on `{name}`"));
            warnings.push(unused.hint(format!("add `.output {name}`, or remove it")));
        }
        if !derivable.contains(&Derivable(id)) {
            let hint = if defined[id] {
                "each of its rules needs a relation that is always empty; is a base case missing?"
            } else if program.library_relation(name).is_some() {
                "this declaration hides the stock relation of that name; remove it to use that one"
            } else {
                "it has no rule, no fact and no `.input`"
            };
            warnings
                .push(warning(Code::Underivable, format!("`{name}` is always empty")).hint(hint));
        }
        let first =
            carries.get(carries.partition_point(|pair| pair.0 < id)).filter(|pair| pair.0 == id);
        if let (Some(output), Some(&(_, reading))) = (relation.outputs.first(), first) {
            warnings.push(sensitive_output(name, output.span, &readings[reading]));
        }
    }
    warnings.truncate(crate::limits::ERRORS);
    warnings
}

fn sensitive_output(name: &str, span: Span, reading: &Reading<'_>) -> Diagnostic {
    let what = match reading.predicate {
        Some(predicate) => format!("the sensitive predicate `{predicate}`"),
        None => "every predicate, sensitive ones too".to_owned(),
    };
    Diagnostic::new(Code::Sensitive, span, format!("the output `{name}` depends on {what}"))
        .note(reading.span, "read here")
        .hint("outputs are stored and snapshotted; mind who gets those files")
}

fn analysis(program: &Program, defined: &[bool], readings: &[Reading<'_>]) -> Analysis {
    let is_shown = |id: RelationId| {
        !program.relations[id].outputs.is_empty() || program.relations[id].print_size
    };
    // Rules with no output at all are there to be queried.
    let queried = !(0..program.relations.len()).any(|id| !program.is_library(id) && is_shown(id));
    let mut analysis = Analysis::new();
    for (id, uses) in program.dependencies().into_iter().enumerate() {
        let (relation, library) = (&program.relations[id], program.is_library(id));
        analysis.extend(uses.iter().map(|used| Uses(id, used.on)));
        analysis.extend((library || is_shown(id) || queried && defined[id]).then_some(Root(id)));
        analysis.extend((library || !relation.inputs.is_empty()).then_some(Fed(id)));
        if let RelationKind::Computed(operator) = &relation.kind {
            let rule = program.rules.len() + id;
            analysis.extend([Premise(rule, 0, operator.inputs[0])]);
            analysis.extend([Yields(rule, 1, id)]);
        }
    }
    for (index, rule) in program.rules.iter().enumerate() {
        let atoms = || rule.body.iter().filter_map(Literal::positive);
        analysis.extend(atoms().enumerate().map(|(at, atom)| Premise(index, at, atom.relation)));
        analysis.extend([Yields(index, atoms().count(), rule.head.relation)]);
    }
    analysis.extend(readings.iter().enumerate().map(|(at, reading)| Reads(reading.head, at)));
    analysis
}

fn readings(program: &Program) -> Vec<Reading<'_>> {
    let mut readings = Vec::new();
    for rule in program.rules.iter().filter(|rule| !program.in_library(rule.span)) {
        let constants = crate::binding::constants(&rule.body, rule.variables.len());
        visit_atoms(&rule.body, &mut |atom, _| {
            let columns = &program.relations[atom.relation].columns;
            let column = columns.iter().position(|column| column.name == "predicate");
            let Some(column) = column.filter(|_| program.is_library(atom.relation)) else { return };
            let term = atom.args[column];
            let predicate =
                term.value(&constants).and_then(|word| program.symbols.get(word as usize));
            if predicate.is_some() || !is_restricted(rule, atom, term) {
                let (head, predicate) = (rule.head.relation, predicate.map(String::as_str));
                readings.push(Reading { head, predicate, span: atom.span });
            }
        });
    }
    readings
}

/// Whether another atom of the rule says which predicates `term` may be.
fn is_restricted(rule: &Rule, atom: &Atom, term: Term) -> bool {
    let mut restricted = false;
    visit_atoms(&rule.body, &mut |other, how| {
        restricted |=
            how != Use::Aggregated && other.span != atom.span && other.args.contains(&term);
    });
    restricted && term != Term::Any
}

fn unknown_predicates(readings: &[Reading<'_>], vocabulary: &Vocabulary) -> Vec<Diagnostic> {
    let named = readings.iter().filter_map(|reading| Some((reading.predicate?, reading.span)));
    let unknown = named.filter(|(name, _)| !vocabulary.known.contains(*name));
    let warning = |(name, span): (&str, Span)| {
        if let Some(meant) = vocabulary.aliases.get(name) {
            let message = format!("`{name}` is an alias of the predicate `{meant}`");
            return Diagnostic::new(Code::UnknownPredicate, span, message)
                .hint(format!("facts have only `{meant}`, however their claims were written"));
        }
        let message = format!("neither the ontology nor the world has a predicate `{name}`");
        Diagnostic::new(Code::UnknownPredicate, span, message)
            .hint("predicates are written in lower snake case, as in `works_at`")
            .suggest(name, vocabulary.known.iter().map(String::as_str))
    };
    unknown.take(crate::limits::ERRORS).map(warning).collect()
}
