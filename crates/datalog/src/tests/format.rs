//! The formatter's layout, and that it keeps comments and meaning.

use proptest::prelude::*;

use super::program;
use crate::syntax::format;

/// Every kind of statement, with a space wherever white space may stand.
const TOKENS: &str = r#".type Id <: number .type L = [ n : Id , rest : L ]
.type T = Leaf { } | Node { left : T , right : T }
.decl edge , path ( from : number , to : number ) btree .decl list ( l : L , t : T )
.input edge ( IO = file , delimiter = "//" ) .output path
edge ( 1 , - 2 ) . edge ( to : 0x1F , from : 3 - - 1 ) . list ( [ 1 , nil ] , $ Node ( $ Leaf , $ Leaf ( ) ) ) .
path ( a , b ) , path ( b , a ) :- edge ( from : a , to : b ) , ! ( a = b ; a < bnot ( b ) ) ,
( edge ( a , _ ) , a > 1 ; ! edge ( b , _ ) , b band ( 1 + a ) != 0 ; contains ( "/* a long text, to make this line too long */" , to_string ( a ) ) ) ,
a <= sum ( to ) : { edge ( to : ) , to >= min ( a , b ) } + count : edge ( _ , b ) * 1000000000000 - a ^ 2 .
path ( a , b ) <= path ( a , c ) :- c < b . .plan 0 : ( 1 , 2 )
.decl top ( from : number , to : number ) .compute top = fold ( path , by : [ from ] , max : to )
.comp Base < N > { .decl r ( x : N ) r ( 1 ) . } .comp C : Base < number > { .override r r ( 2 ) . } .init c = C"#;

/// The compiled program, without the places that things were written in.
fn meaning(text: &str) -> String {
    let mut program = program(text);
    program.relations.iter_mut().for_each(|relation| relation.doc.clear());
    let all =
        format!("{:?}", (program.relations, program.rules, program.subsumptions, program.symbols));
    regex::Regex::new(r"Span \{[^}]*\}").unwrap().replace_all(&all, "").into_owned()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_keeps_comments_and_meaning_and_is_stable(
        gaps in prop::collection::vec(prop_oneof![30 => Just(0), 1 => 1..3_usize, 1 => 1..8_usize], 400),
    ) {
        let words = regex::Regex::new(r#""[^"]*"|\S+"#).unwrap();
        let mut text = String::new();
        for (at, (word, gap)) in words.find_iter(TOKENS).zip(gaps.iter().cycle()).enumerate() {
            let gap = [" ", "\n", "\n\n\t", " // #\n", "\n// #\n\n", " /* # */ ", "\n/* #\n */ ", " /* # */\n"][*gap];
            text.extend([word.as_str(), &gap.replace('#', &format!("note{at}"))]);
        }
        let formatted = format("t.dl", &text).unwrap();
        let printed = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(printed(&formatted), printed(&text));
        prop_assert_eq!(meaning(&formatted), meaning(&text));
        prop_assert_eq!(&format("t.dl", &formatted).unwrap(), &formatted);
    }
}

#[test]
fn the_layout_is_the_standard_one() {
    let expected = r#".type Id <: number
.type L = [n: Id, rest: L]
.type T = Leaf {} | Node { left: T, right: T }
.decl edge, path(from: number, to: number) btree
.decl list(l: L, t: T)
.input edge(IO=file, delimiter="//")
.output path
edge(1, -2). edge(to: 0x1F, from: 3 - -1). list([1, nil], $Node($Leaf, $Leaf())).
path(a, b), path(b, a) :-
    edge(from: a, to: b), !(a = b ; a < bnot (b)),
    (
        edge(a, _), a > 1 ;
        !edge(b, _), b band (1 + a) != 0 ;
        contains("/* a long text, to make this line too long */", to_string(a))
    ),
    a <= sum (to) : { edge(to:), to >= min(a, b) } + count : edge(_, b) * 1000000000000 - a ^ 2.
path(a, b) <= path(a, c) :- c < b.
.plan 0: (1, 2)
.decl top(from: number, to: number)
.compute top = fold(path, by: [from], max: to)
.comp Base<N> {
    .decl r(x: N)
    r(1).
}
.comp C : Base<number> {
    .override r
    r(2).
}
.init c = C
"#;
    assert_eq!(format("t.dl", TOKENS).unwrap(), expected);
}

#[test]
fn comments_blank_lines_and_line_ends_stay() {
    let text = "\n// Near.\r\n.decl   n(a:symbol)\n\n\n\nn(a):-p(a), // any \n!q(a).\n// End.";
    let expected =
        "// Near.\n.decl n(a: symbol)\n\nn(a) :-\n    p(a), // any\n    !q(a).\n// End.\n";
    assert_eq!(format("t.dl", text).unwrap(), expected);
    let alternatives = format("t.dl", "n(a) :- p(a)\n; // Or else.\n q(a).").unwrap();
    assert_eq!(alternatives, "n(a) :-\n    p(a) ;\n    // Or else.\n    q(a).\n");
    let windows = expected.replace('\n', "\r\n");
    assert_eq!(format("t.dl", &windows).unwrap(), windows);
    assert_eq!(format("t.dl", " \n").unwrap(), "");
    assert!(format("t.dl", "n(a) :- p(a)").is_err());
}
