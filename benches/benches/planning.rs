//! The planner's two halves, grounding and search, on generated delivery tasks.

#![expect(clippy::unwrap_used, reason = "a benchmark that fails should stop")]

use std::fmt::Write;

use criterion::{BatchSize, BenchmarkId, Criterion, criterion_group, criterion_main};
use lifeworld_planner::{Budget, Pddl};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DOMAIN: &str = "(define (domain delivery)
  (:types van parcel town)
  (:predicates (road ?a ?b - town) (at ?x - (either van parcel) ?t - town) (in ?p - parcel ?v - van))
  (:functions (total-cost) (length ?a ?b - town))
  (:action drive :parameters (?v - van ?a ?b - town)
    :precondition (and (at ?v ?a) (road ?a ?b))
    :effect (and (not (at ?v ?a)) (at ?v ?b) (increase (total-cost) (length ?a ?b))))
  (:action load :parameters (?p - parcel ?v - van ?t - town)
    :precondition (and (at ?v ?t) (at ?p ?t))
    :effect (and (not (at ?p ?t)) (in ?p ?v) (increase (total-cost) 1)))
  (:action unload :parameters (?p - parcel ?v - van ?t - town)
    :precondition (and (at ?v ?t) (in ?p ?v))
    :effect (and (not (in ?p ?v)) (at ?p ?t) (increase (total-cost) 1))))";

/// Towns on a ring with a short cut from each, and parcels to take part of the way round.
fn task(towns: usize, vans: usize, parcels: usize) -> Pddl {
    let (mut objects, mut init, mut goal) = (String::new(), String::new(), String::new());
    for town in 0..towns {
        write!(objects, "t{town} - town ").unwrap();
        for other in [(town + 1) % towns, (town * 5 + 3) % towns] {
            for (a, b) in [(town, other), (other, town)] {
                write!(init, "(road t{a} t{b}) (= (length t{a} t{b}) {}) ", 2 + (a + b) % 7)
                    .unwrap();
            }
        }
    }
    for van in 0..vans {
        write!(objects, "v{van} - van ").unwrap();
        write!(init, "(at v{van} t{}) ", van * towns / vans).unwrap();
    }
    for parcel in 0..parcels {
        write!(objects, "p{parcel} - parcel ").unwrap();
        write!(init, "(at p{parcel} t{}) ", parcel * 3 % towns).unwrap();
        write!(goal, "(at p{parcel} t{}) ", (parcel * 7 + 5) % towns).unwrap();
    }
    let problem = format!(
        "(define (problem p) (:objects {objects}) (:init {init}) (:goal (and {goal})) (:metric minimize (total-cost)))"
    );
    Pddl::read(("domain", DOMAIN), ("problem", &problem)).unwrap()
}

fn grounding(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("grounding");
    group.sample_size(10);
    for (towns, vans, parcels) in [(20, 5, 20), (100, 10, 50)] {
        let task = task(towns, vans, parcels);
        let id = BenchmarkId::new("towns", towns);
        group
            .bench_function(id, |bencher| bencher.iter(|| task.ground(Budget::default()).unwrap()));
    }
    group.finish();
}

fn search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10);
    for parcels in [4, 6] {
        let task = task(12, 2, parcels);
        let grounded = task.ground(Budget::default()).unwrap();
        group.bench_function(BenchmarkId::new("parcels", parcels), |bencher| {
            let solve = |grounded: lifeworld_planner::Grounded| {
                assert!(grounded.search(Budget::default()).unwrap().optimal)
            };
            bencher.iter_batched(|| grounded.clone(), solve, BatchSize::LargeInput);
        });
    }
    group.finish();
}

criterion_group!(benches, grounding, search);
criterion_main!(benches);
