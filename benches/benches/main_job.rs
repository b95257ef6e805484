//! The main job: ingest a file of claims, consolidate, and write a snapshot. And its
//! opposite, one claim at a time.

#![expect(clippy::unwrap_used, reason = "a benchmark that fails should stop")]

use std::fmt::Write;
use std::path::Path;

use criterion::{
    BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use lifeworld::{Consolidate, Ingest, Input, NewClaim, Time, World};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CLAIMS: usize = 100_000;

/// Claims an hour apart, under predicates of every kind, a few of them denied or confirmed.
fn claims(people: u64) -> String {
    let mut state = 1_u64;
    let mut below = |limit: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % limit
    };
    let mut csv =
        String::from("subject,predicate,object,valid_from,confidence,source,negated,confirmed\n");
    for hour in 0..CLAIMS as i64 {
        let predicate =
            ["lives_in", "lives_in", "works_at", "likes", "dislikes", "knows"][below(6) as usize];
        let (person, object, from) =
            (below(people), below(12), Time::from_micros((400_000 + hour) * Time::HOUR));
        let (confidence, source, negated, confirmed) =
            (3 + below(7), below(4), below(40) == 0, below(40) == 0);
        writeln!(
            csv,
            "p{person},{predicate},o{object},{from},0.{confidence},s{source},{negated},{confirmed}"
        )
        .unwrap();
    }
    csv
}

fn run(folder: &Path, input: Input) {
    let world = World::open_or_create(folder.join("world.db")).unwrap();
    assert_eq!(world.ingest([input], &Ingest::default()).unwrap().added, CLAIMS);
    world.consolidate(&Consolidate::default().snapshots(folder.join("history"))).unwrap();
}

fn main_job(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("main_job");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(CLAIMS as u64));
    for (name, people) in [("10000_people", 10_000), ("one_person", 1)] {
        let input = Input::bytes("claims.csv", claims(people));
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            group.bench_function(BenchmarkId::new(name, format!("{threads}_threads")), |bencher| {
                let prepare = || (tempfile::tempdir().unwrap(), input.clone());
                let job = |(folder, input): (tempfile::TempDir, _)| {
                    pool.install(|| run(folder.path(), input));
                    folder
                };
                bencher.iter_batched(prepare, job, BatchSize::PerIteration);
            });
        }
    }
}

/// With `TMPDIR` in memory, this leaves the disk's flush aside.
fn one_assert(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut world = World::open_or_create(folder.path().join("world.db")).unwrap();
    world.ingest([Input::bytes("claims.csv", claims(10_000))], &Ingest::default()).unwrap();
    let mut count = 0;
    for role in ["owner", "agent"] {
        world.set_role(role).unwrap();
        criterion.bench_function(&format!("one_assert/{role}"), |bencher| {
            bencher.iter(|| {
                count += 1;
                let (person, home) = (format!("p{}", count % 10_000), format!("home{count}"));
                world.assert(&NewClaim::new(&person, "lives_in", &home)).unwrap()
            });
        });
    }
}

criterion_group!(benches, main_job, one_assert);
criterion_main!(benches);
