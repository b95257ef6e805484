//! Fixed programs on random graphs, against engines that share no code with this one.

// The loops that crepe generates nest their conditions.
#![allow(clippy::collapsible_if)]

use datafrog::{Iteration, Relation, RelationLeaper};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const RULES: &str = "
    .decl edge, other, path, joined, level, triangle, apart, held(a: number, b: number)
    path(a, b) :- edge(a, b).
    path(a, c) :- path(a, b), edge(b, c).
    joined(a, b) :- edge(a, b).
    joined(a, c) :- joined(a, b), joined(b, c).
    level(a, b) :- edge(p, a), edge(p, b), a != b.
    level(a, b) :- edge(p, a), edge(q, b), level(p, q).
    triangle(a, c) :- edge(a, b), edge(b, c), edge(a, c).
    apart(a, b) :- edge(a, _), edge(_, b), a < b, !path(a, b).
    held(a, b) :- other(a, b).
    held(z, y) :- held(x, y), other(x, w), held(y, w), edge(x, z).
    held(w, y) :- held(x, y), edge(x, z), held(y, z), other(_, w), w <= y.
";

crepe::crepe! {
    @input struct Edge(u64, u64);
    @input struct Other(u64, u64);
    @output struct Path(u64, u64);
    @output struct Level(u64, u64);
    @output struct Triangle(u64, u64);
    @output struct Apart(u64, u64);
    @output struct Held(u64, u64);

    Path(a, b) <- Edge(a, b);
    Path(a, c) <- Path(a, b), Edge(b, c);
    Level(a, b) <- Edge(p, a), Edge(p, b), (a != b);
    Level(a, b) <- Level(p, q), Edge(p, a), Edge(q, b);
    Triangle(a, c) <- Edge(a, b), Edge(b, c), Edge(a, c);
    Apart(a, b) <- Edge(a, _), Edge(_, b), (a < b), !Path(a, b);
    Held(a, b) <- Other(a, b);
    Held(z, y) <- Held(x, y), Other(x, w), Held(y, w), Edge(x, z);
    Held(w, y) <- Held(x, y), Edge(x, z), Held(y, z), Other(_, w), (w <= y);
}

type Pairs = Vec<(Word, Word)>;

/// Two graphs on the same nodes, numbered densely, over 32 bits or over 62.
fn graphs() -> impl Strategy<Value = [Pairs; 2]> {
    (2..16u64, proptest::sample::select(&[1, 0x0FFF_FFF1, 1 << 58][..])).prop_flat_map(
        |(nodes, spacing)| {
            let node = move || (0..nodes).prop_map(move |node| node * spacing);
            [vec((node(), node()), 0..40), vec((node(), node()), 0..15)]
        },
    )
}

fn check([edge, other]: &[Pairs; 2], expected: &[(&str, Pairs)]) {
    let program = program(RULES);
    let id = |name| program.relation_named(name).unwrap();
    let rows =
        |pairs: &Pairs| Rows::from_words(2, pairs.iter().flat_map(|&(a, b)| [a, b]).collect());
    let new = || {
        let mut database = Database::new(&program);
        database.insert(id("edge"), rows(edge));
        database.insert(id("other"), rows(other));
        database
    };
    in_every_setting(&program, new, |database| {
        for (name, pairs) in expected {
            assert_eq!(tuples(&database.rows(id(name))), tuples(&rows(pairs)), "{name}");
        }
    });
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn agrees_with_crepe(graphs in graphs()) {
        let mut oracle = Crepe::new();
        oracle.extend(graphs[0].iter().map(|&(a, b)| Edge(a, b)));
        oracle.extend(graphs[1].iter().map(|&(a, b)| Other(a, b)));
        let (path, level, triangle, apart, held) = oracle.run();
        macro_rules! pairs {
            ($set:ident) => { $set.iter().map(|pair| (pair.0, pair.1)).collect() };
        }
        check(&graphs, &[
            ("path", pairs!(path)),
            ("joined", pairs!(path)),
            ("level", pairs!(level)),
            ("triangle", pairs!(triangle)),
            ("apart", pairs!(apart)),
            ("held", pairs!(held)),
        ]);
    }

    #[test]
    fn agrees_with_datafrog(graphs in graphs()) {
        let edge = Relation::from(graphs[0].clone());
        let mut iteration = Iteration::new();
        let [backward, level, halfway] = ["backward", "level", "halfway"].map(|name| iteration.variable(name));
        backward.extend(edge.iter().map(|&(a, b)| (b, a)));
        level.extend(Relation::from_join(&edge, &edge, |_, &a, &b| (a, b)).iter().filter(|(a, b)| a != b));
        while iteration.changed() {
            backward.from_join(&backward, &edge, |_, &a, &c| (c, a));
            halfway.from_join(&level, &edge, |_, &q, &a| (q, a));
            level.from_join(&halfway, &edge, |_, &a, &b| (a, b));
        }
        let path: Pairs = backward.complete().iter().map(|&(b, a)| (a, b)).collect();
        let onward = (edge.extend_with(|e: &(Word, Word)| e.0), edge.extend_with(|e: &(Word, Word)| e.1));
        let triangle = Relation::from_leapjoin(&edge, onward, |e, &c| (e.0, c));
        check(&graphs, &[
            ("joined", path.clone()),
            ("path", path),
            ("level", level.complete().elements),
            ("triangle", triangle.elements),
        ]);
    }
}
