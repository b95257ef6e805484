use std::collections::BTreeSet;
use std::sync::LazyLock;

use lifeworld_core::{Claim, Recorded, Retraction, SAME_AS, Standing, Zone};
use lifeworld_datalog::naive;
use proptest::prelude::*;
use proptest::sample::select;

use super::model::{self, Model, Verdict};
use super::*;
use crate::RuleFile;

static PACK: LazyLock<Pack> = LazyLock::new(|| Pack::compile(&[], &Zone::UTC).unwrap());
static ONTOLOGY: LazyLock<Ontology> = LazyLock::new(|| {
    let text = "predicates: {home: {cardinality: one}, job: {cardinality: one, impact: high}, birth: {cardinality: fixed},
        loves: {cardinality: one, excludes: [hates, loves]}, fears: {impact: high, excludes: [loves]}}\nsources: {y: {trust: 0.99}, z: {trust: 0.4}}";
    serde_saphyr::from_str(text).unwrap()
});
const LAST: i64 = 9;

/// The claims' times are in steps of this, so that witnesses fade between them.
const STEP: i64 = 7 * Time::DAY;

fn record(claim: Claim, retracted: bool, by_role: bool) -> RecordedClaim {
    let role = (by_role && !claim.confirmed).then(|| Name::trusted("agent"));
    let recorded = Recorded { write: 0, at: Time::BEGINNING, role };
    let retraction =
        retracted.then(|| Box::new(Retraction { recorded: recorded.clone(), reason: None }));
    RecordedClaim { id: claim.id(), claim, recorded, retraction }
}

/// Few values of everything, so that claims collide and intervals touch.
fn claim(
    subjects: &'static [&str],
    predicates: &'static [&str],
) -> impl Strategy<Value = RecordedClaim> + use<> {
    let name = |names: &'static [&str]| select(names).prop_map(Name::trusted);
    let time = || prop_oneof![1 => Just(Time::BEGINNING), 7 => (0..LAST - 3).prop_map(|it| Time::from_micros(it * STEP))];
    let flag = |chance| prop::bool::weighted(chance);
    let names = (
        name(subjects),
        name(predicates),
        name(&["c", "b", "a"]),
        name(&["import", "import", "w", "x", "y", "z"]),
    );
    let times = (time(), prop::option::weighted(0.4, 1..5_i64), prop::option::of(time()));
    let confidence = select(&[0.0, 0.1, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0][..]);
    (names, times, confidence, flag(0.15), flag(0.2), flag(0.1), flag(0.15)).prop_map(
        |(
            (subject, predicate, object, source),
            (valid_from, length, observed),
            confidence,
            negated,
            confirmed,
            retracted,
            by_role,
        )| {
            let claim = Claim {
                subject,
                predicate,
                object,
                valid_from,
                precision: Default::default(),
                lent: None,
                start_assumed: observed.is_none()
                    && length.is_none()
                    && valid_from != Time::BEGINNING
                    && source != "w",
                valid_to: length.map_or(Time::FOREVER, |length| {
                    Time::from_micros(valid_from.micros().max(0) + length * STEP)
                }),
                observed_at: observed.unwrap_or(valid_from),
                confidence,
                source,
                negated,
                confirmed,
                event: None,
                flags: Vec::new(),
            };
            record(claim, retracted, by_role)
        },
    )
}

fn ledger() -> impl Strategy<Value = Vec<RecordedClaim>> {
    let one_key = |predicates| prop::collection::vec(claim(&["a"], predicates), 1..12).boxed();
    let mixed = prop::collection::vec(
        claim(&["a", "b", "c", "d"], &["home", "job", "eats", SAME_AS]),
        1..16,
    );
    let keys =
        [&["home"][..], &["job"], &["birth"], &["eats"], &["loves", "hates", "fears"]].map(one_key);
    prop::strategy::Union::new(keys.into_iter().chain([mixed.boxed()])).prop_map(|mut claims| {
        let mut seen = BTreeSet::new();
        claims.retain(|claim| seen.insert(claim.id));
        claims
    })
}

fn beliefs(claims: &[RecordedClaim], vetoed: &[Name]) -> Beliefs {
    let merges = PACK.merges(claims).unwrap();
    PACK.beliefs(claims, &Context { ontology: &ONTOLOGY, merges: &merges, vetoed, deadline: None })
        .unwrap()
}

fn verdicts_at(beliefs: &Beliefs, time: Time) -> Vec<(model::Statement, Verdict)> {
    let mut verdicts = Vec::new();
    for fact in beliefs.facts.iter().filter(|fact| fact.covers(time)) {
        let statement =
            (fact.subject.clone(), fact.predicate.clone(), fact.object.clone(), fact.negated);
        let conflicts: BTreeSet<_> = (beliefs.conflicts.iter())
            .filter(|it| (it.valid_from..it.valid_to).contains(&time))
            .filter(|it| {
                (it.subject.clone(), it.predicate.clone(), it.object.clone(), it.negated)
                    == statement
            })
            .map(|it| (it.rivalry.clone(), it.high_impact))
            .collect();
        assert_eq!(fact.contested, !conflicts.is_empty(), "{fact:?}");
        let confidence =
            (fact.standing != Standing::Retracted).then(|| model::points(fact.confidence));
        verdicts.push((statement, Verdict { standing: fact.standing, confidence, conflicts }));
    }
    verdicts.sort_by(|a, b| a.0.cmp(&b.0));
    verdicts
}

fn config(cases: u32) -> ProptestConfig {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() {
        ProptestConfig::default().cases
    } else {
        cases
    };
    ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(256))]

    #[test]
    fn the_rules_agree_with_the_model(claims in ledger(), veto in prop::bool::weighted(0.2)) {
        let vetoed = if veto { vec![Name::trusted("hates"), Name::trusted("birth")] } else { Vec::new() };
        prop_assert_eq!(PACK.merges(&claims).unwrap(), model::merges(&claims));
        let (beliefs, model) = (beliefs(&claims, &vetoed), Model::new(&claims, &ONTOLOGY, &vetoed));
        for time in (-1..=LAST).map(|it| Time::from_micros(it * STEP)).chain([Time::BEGINNING]) {
            prop_assert_eq!(verdicts_at(&beliefs, time), Vec::from_iter(model.at(time)), "at {}", time.micros());
        }
        for (a, b) in beliefs.facts.iter().flat_map(|a| beliefs.facts.iter().map(move |b| (a, b))) {
            let continued = Fact { valid_from: a.valid_to, valid_to: b.valid_to, last_observed: b.last_observed, ..a.clone() };
            prop_assert!(continued != *b, "{:?} is not a longest interval", a);
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn order_and_repeats_change_nothing(
        (claims, shuffled) in ledger().prop_flat_map(|claims| (Just(claims.clone()), Just([&claims[..], &claims].concat()).prop_shuffle()))
    ) {
        prop_assert_eq!(beliefs(&claims, &[]), beliefs(&shuffled, &[]));
    }

    #[test]
    fn a_claim_disturbs_nothing_before_its_start(
        mut claims in prop::collection::vec(claim(&["a"], &["home"]), 1..12),
        mut new in claim(&["a"], &["home"]),
    ) {
        // The one exception is an unnamed claim that is surer than its statement ever was.
        for it in claims.iter_mut().chain([&mut new]) {
            if it.claim.confirmed || *it.witness() == "import" {
                it.claim.confidence = 1.0;
            }
        }
        let before = beliefs(&claims, &[]);
        let start = new.claim.valid_from;
        claims.push(new);
        let after = beliefs(&claims, &[]);
        for time in (-1..=LAST).map(|it| Time::from_micros(it * STEP)).filter(|it| *it < start) {
            prop_assert_eq!(verdicts_at(&before, time), verdicts_at(&after, time));
        }
    }

    #[test]
    fn keys_can_be_derived_apart(ledgers in prop::collection::vec(ledger(), 3)) {
        let claims = ledgers.concat();
        let merges = PACK.merges(claims.iter().filter(|it| it.claim.predicate == SAME_AS)).unwrap();
        let context = Context { ontology: &ONTOLOGY, merges: &merges, vetoed: &[], deadline: None };
        let mut keys: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for it in &claims {
            let subject = merges.get(&it.claim.subject).unwrap_or(&it.claim.subject);
            keys.entry((subject, ONTOLOGY.rival_group(&it.claim.predicate))).or_default().push(it);
        }
        let mut apart = Beliefs::default();
        for claims in keys.into_values() {
            let part = PACK.beliefs(claims, &context).unwrap();
            apart.facts.extend(part.facts);
            apart.conflicts.extend(part.conflicts);
        }
        apart.facts.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        apart.conflicts.sort();
        prop_assert_eq!(apart, beliefs(&claims, &[]));
    }

    #[test]
    fn the_naive_evaluator_derives_the_same(claims in ledger()) {
        let belief = stock_relation(PACK.program(), "belief").unwrap();
        let program = PACK.program().sliced(&[belief]);
        let mut run = Run::new(&program);
        run.load_claims(&claims).unwrap();
        run.load_ontology(&ONTOLOGY).unwrap();
        let slow = naive::evaluate(&program, run.inputs(), run.symbols());
        let fast = run.evaluate(&[belief]).unwrap().database().rows(belief);
        prop_assert_eq!(BTreeSet::from_iter(slow[belief].iter()), BTreeSet::from_iter(fast.iter()));
    }

    #[test]
    fn a_fact_is_current_exactly_where_the_rules_say(claims in ledger(), step in 0..LAST) {
        let (derived, now) = (beliefs(&claims, &[]), Time::from_micros(step * STEP));
        let program = PACK.over_stored_beliefs();
        let mut run = Run::new(program);
        run.load_beliefs(&derived).unwrap();
        run.load_now(now).unwrap();
        let results = run.evaluate(&[stock_relation(program, "current").unwrap()]).unwrap();
        let names = |[subject, predicate, object, _]: [Word; 4]| Ok([subject, predicate, object].map(|it| results.name(it)));
        let by_rule = results.read("current", [Symbol, Symbol, Symbol, Number], names).unwrap();
        let current = derived.facts.iter().filter(|it| it.is_current(now));
        let current = current.map(|it| [&it.subject, &it.predicate, &it.object].map(Name::clone));
        prop_assert_eq!(BTreeSet::from_iter(by_rule), BTreeSet::from_iter(current));
    }

    #[test]
    fn stored_beliefs_load_as_they_were_derived(claims in ledger()) {
        let derived = beliefs(&claims, &[]);
        let program = PACK.over_stored_beliefs();
        let mut run = Run::new(program);
        run.load_beliefs(&derived).unwrap();
        let wanted = ["belief", "conflict_member"].map(|name| stock_relation(program, name).unwrap());
        let results = run.evaluate(&wanted).unwrap();
        prop_assert_eq!(&results.beliefs().unwrap(), &derived);

        let mut again = Run::new(program);
        wanted.iter().for_each(|&id| again.load_table(&results.table(id)).unwrap());
        prop_assert_eq!(again.evaluate(&wanted).unwrap().beliefs().unwrap(), derived);
    }
}

/// Rows derived for `n` claims of each of two kinds, in shapes whose pairs number n².
#[test]
fn no_shape_of_claims_is_quadratic() {
    type Shape = fn(i64) -> Vec<(String, String, [i64; 3], f64, bool)>;
    fn ruling(i: i64) -> (String, String, [i64; 3], f64, bool) {
        ("b".into(), "import".into(), [2 * i, 2 * i + 1, 9000], 1.0, true)
    }
    let shapes: [(&str, Shape); 8] = [
        // The surer claims come before the rulings, and the others after.
        ("home", |i| {
            let observed = if i % 2 == 0 { i } else { 9001 + i };
            let confidence = 1.0 - observed as f64 / 20_000.0;
            vec![("a".into(), "import".into(), [0, 9000, observed], confidence, false), ruling(i)]
        }),
        ("home", |i| {
            vec![
                (format!("v{i}"), format!("s{i}"), [i64::MIN, 9000, i64::MIN], 1.0, false),
                ("a".into(), format!("t{i}"), [i, 9000, i * Time::DAY], 1.0, false),
            ]
        }),
        ("home", |i| {
            vec![
                ("a".into(), format!("s{i}"), [i64::MIN, 9000, i64::MIN], 1.0, false),
                ("b".into(), "t".into(), [2 * i, 2 * i + 1, i * Time::DAY], 1.0, false),
            ]
        }),
        ("home", |i| {
            vec![
                ("a".into(), format!("s{i}"), [i, i64::MAX, 9000], 1.0, false),
                (format!("v{i}"), "t".into(), [1000 + i, i64::MAX, 1000 + i], 1.0, false),
            ]
        }),
        ("home", |i| vec![("a".into(), format!("s{i}"), [0, 9000, i], 0.9, false), ruling(i)]),
        ("home", |i| {
            vec![
                ("a".into(), "import".into(), [0, 9000, i], 1.0 / (i + 1) as f64, false),
                ruling(i),
            ]
        }),
        ("home", |i| vec![(format!("v{i}"), format!("s{i}"), [i, 9000, i], 1.0, false)]),
        ("job", |i| vec![(format!("v{i}"), format!("s{i}"), [i, 9000, i], 1.0, false)]),
    ];
    let belief = stock_relation(PACK.program(), "belief").unwrap();
    let program = PACK.program().sliced(&[belief]);
    for (predicate, shape) in shapes {
        let rows = |n: i64| {
            let claims =
                (0..n).flat_map(shape).map(|(object, source, times, confidence, confirmed)| {
                    let [valid_from, valid_to, observed_at] = times.map(Time::from_micros);
                    let [subject, predicate, object, source] =
                        ["a", predicate, &object, &source].map(Name::trusted);
                    let plain = lifeworld_core::ClaimDraft::new(subject, predicate, object)
                        .resolve()
                        .unwrap();
                    record(
                        Claim {
                            valid_from,
                            valid_to,
                            observed_at,
                            confidence,
                            source,
                            confirmed,
                            ..plain
                        },
                        false,
                        false,
                    )
                });
            let mut run = Run::new(&program);
            run.load_claims(&Vec::from_iter(claims)).unwrap();
            run.load_ontology(&ONTOLOGY).unwrap();
            let results = run.evaluate_with(&Default::default()).unwrap();
            (0..program.relations.len()).map(|id| results.database().len(id)).sum::<usize>()
        };
        let (few, many) = (rows(200), rows(800));
        assert!(many < 5 * few, "{predicate}: {few} rows, then {many}");
    }
}

#[test]
fn a_standing_that_a_user_made_up_is_refused() {
    let text =
        r#"belief("a", "b", "c", 0, open_start(), open_end(), "rumoured", 1.0, 0, open_start())."#
            .to_owned();
    let pack = Pack::compile(&[RuleFile { name: "mine.dl".to_owned(), text }], &Zone::UTC).unwrap();
    let error = pack
        .beliefs(
            [],
            &Context { ontology: &ONTOLOGY, merges: &Merges::new(), vetoed: &[], deadline: None },
        )
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"the stock relation `belief` has a row with the unknown standing "rumoured""#
    );
}
