//! The demand transformation changes the work, and never the answer.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::{evaluated, program, run, spelt};
use crate::compile::Pattern;
use crate::compile::stratify::stratify;
use crate::demand::demand;
use crate::engine::tests::generate::program_text;
use crate::explain::{Explainer, LineKind, PlainWording, Tuple};
use crate::program::{Literal, Relation, Rule, Term};
use crate::rows::Rows;

#[test]
fn a_point_question_derives_only_what_it_needs() {
    let mut program = program(
        ".decl edge, path(a: number, b: number)
        edge(x, x + 1) :- x = range(0, 300).
        path(a, b) :- edge(a, b).
        path(a, c) :- edge(a, b), path(b, c).",
    );
    let question = program.add_query("question", "path(297, x)").unwrap();
    let demanded = demand(&program, &[question], &[]).program;
    let database = run(&demanded);
    assert_eq!(spelt(&demanded, &database, question), "298; 299; 300");
    let derived: usize = (0..demanded.relations.len()).map(|relation| database.len(relation)).sum();
    assert!(derived < 30, "{derived} tuples");
}

#[test]
fn constants_reach_the_given_relations() {
    let mut program = program(
        r#".decl said, holds(s: symbol, p: symbol, o: symbol)
        .decl unused(x: symbol)
        holds(s, p, o) :- said(s, p, o).
        .decl shy(x: symbol)
        shy(x) :- holds(x, p, _), p = "knows", !holds(x, "calls", _)."#,
    );
    let question = program.add_query("question", r#"shy("ana")"#).unwrap();
    let word = |text| program.symbols.iter().position(|one| one == text).map(|at| at as u64);
    let mut reads: Vec<_> =
        demand(&program, &[question], &[]).reads.into_iter().map(|r| r.columns).collect();
    reads.sort_by_key(|read| read[1].map(|at| &program.symbols[at as usize]));
    assert_eq!(reads, [[word("ana"), word("calls"), None], [word("ana"), word("knows"), None]]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    /// The facts of the first relation are handed in, and only those that the demand says it reads.
    #[test]
    fn answers_are_unchanged(bytes in vec(any::<u8>(), 200..700), picks: [Index; 2], fixed: u8) {
        let text = program_text(&bytes);
        let mut program = program(&text);
        let whole = run(&program);
        program.rules.retain(|rule| rule.head.relation != 0);
        let asked = program.relations.len() - 1 - picks[0].index(2);
        let (like, rows) = (program.relations[asked].clone(), whole.sorted_rows(asked));
        let sample = rows.iter().nth(picks[1].index(rows.len().max(1)));
        let pattern: Vec<_> =
            (0..like.columns.len()).map(|at| Some(sample?[at]).filter(|_| fixed >> at & 1 == 1)).collect();

        let question = program.relations.len();
        let mut rule = Rule::copying(&like, asked, question);
        for (term, word) in rule.head.args.iter_mut().zip(&pattern) {
            *term = word.map_or(*term, Term::Constant);
        }
        if let Literal::Positive(atom) = &mut rule.body[0] {
            atom.args = rule.head.args.clone();
        }
        program.relations.push(Relation::new("question".into(), like.columns, like.span));
        program.rules.push(rule);
        stratify(&mut program);

        let demanded = demand(&program, &[question], &[]);
        let mut given = Rows::new(program.relations[0].columns.len());
        for read in demanded.reads.iter().filter(|read| read.relation == 0) {
            whole.lookup(0, &read.columns).iter().for_each(|row| given.push(row));
        }
        let database = evaluated(&demanded.program, &[given], whole.symbols().clone());
        let expected = whole.lookup(asked, &pattern);
        prop_assert_eq!(database.len(question), expected.len(), "{}", text);
        prop_assert!(expected.iter().all(|row| database.contains(question, row)), "{}", text);

        let gathered = demanded.gather(&program, &database).unwrap();
        let explainer = Explainer::new(&program, &gathered, &[], &PlainWording);
        let proof = explainer.why(&Pattern { relation: asked, columns: pattern });
        prop_assert_eq!(proof.lines.is_empty(), expected.is_empty());
        for line in proof.lines.iter().filter(|line| line.remark != "later subsumed") {
            let is_true = |tuple: &Tuple| line.kind != LineKind::Note && whole.contains(tuple.relation, &tuple.row);
            prop_assert!(line.kind == LineKind::Repeated || line.tuple.iter().all(is_true), "{}\n{}", proof, text);
        }
    }
}
