//! The workloads as datafrog joins, each relation keyed by hand for the join that reads it.

use datafrog::{Iteration, Relation, RelationLeaper, ValueFilter};

use crate::files::Files;
use crate::{DAY, Result, unknown};

type Pairs = Relation<(u32, u32)>;

pub fn run(workload: &str, files: &mut Files) -> Result {
    match workload {
        "routes" => {
            let flight = files.pairs("flight")?;
            follow(files, "route", &flight, &flight.clone().into())
        }
        "history" => {
            let (tag, previous) = (files.pairs("tag")?, files.pairs("previous")?);
            follow(files, "includes", &tag, &previous.into())
        }
        "cousins" => cousins(files),
        "aliases" => aliases(files),
        "trios" => trios(files),
        "bookings" => bookings(files),
        _ => unknown(workload),
    }
}

/// Extends the second column of `starts` along `links`.
fn follow(files: &Files, name: &str, starts: &[(u32, u32)], links: &Pairs) -> Result {
    let mut iteration = Iteration::new();
    let by_end = iteration.variable(name);
    by_end.extend(starts.iter().map(|&(start, end)| (end, start)));
    while iteration.changed() {
        by_end.from_join(&by_end, links, |_, &start, &next| (next, start));
    }
    let by_end = by_end.complete();
    files.report(name, by_end.len(), by_end.iter().map(|&(end, start)| [start, end]))
}

fn cousins(files: &mut Files) -> Result {
    let child = Pairs::from(files.pairs("child")?);
    let mut iteration = Iteration::new();
    let cousin = iteration.variable("cousin");
    let removed = iteration.variable_indistinct("once removed");
    let siblings = Pairs::from_join(&child, &child, |_, &one, &other| (one, other));
    cousin.extend(siblings.iter().filter(|(one, other)| one != other));
    while iteration.changed() {
        removed.from_join(&cousin, &child, |_, &right, &one| (right, one));
        cousin.from_join(&removed, &child, |_, &one, &other| (one, other));
    }
    let cousin = cousin.complete();
    files.report("cousin", cousin.len(), cousin.iter().map(|&pair| pair.into()))
}

fn aliases(files: &mut Files) -> Result {
    let by_owner = |[owner, field, variable]: [u32; 3]| (owner, (field, variable));
    let reads = Relation::from(files.read("reads", by_owner)?);
    let writes = Relation::from(files.read("writes", by_owner)?);
    let copies = Pairs::from(files.pairs("copies")?);
    let mut iteration = Iteration::new();
    let refers = iteration.variable("refers");
    let stores = iteration.variable("stores");
    let reader = iteration.variable("the variables that read each slot");
    let slot = iteration.variable("the slots that each variable is written to");
    refers.extend(files.pairs("creates")?);
    while iteration.changed() {
        refers.from_join(&refers, &copies, |_, &object, &target| (target, object));
        reader.from_join(&refers, &reads, |_, &holder, &(field, target)| ((holder, field), target));
        refers.from_join(&reader, &stores, |_, &target, &object| (target, object));
        slot.from_join(&refers, &writes, |_, &holder, &(field, source)| (source, (holder, field)));
        stores.from_join(&slot, &refers, |_, &slot, &object| (slot, object));
    }
    let (refers, stores) = (refers.complete(), stores.complete());
    files.report("refers", refers.len(), refers.iter().map(|&pair| pair.into()))?;
    files.report(
        "stores",
        stores.len(),
        stores.iter().map(|&((h, field), object)| [h, field, object]),
    )
}

fn trios(files: &mut Files) -> Result {
    let knows = Pairs::from(files.pairs("knows")?);
    let of_first = knows.extend_with(|pair: &(u32, u32)| pair.0);
    let of_second = knows.extend_with(|pair: &(u32, u32)| pair.1);
    let trio = Relation::from_leapjoin(&knows, (of_first, of_second), |pair, &third| {
        [pair.0, pair.1, third]
    });
    files.report("trio", trio.len(), trio.iter().copied())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stay {
    id: u32,
    guest: u32,
    arrive: u32,
    leave: u32,
    priority: u32,
}

/// datafrog has no aggregates, so the last two relations are plain Rust over its sorted vectors.
fn bookings(files: &mut Files) -> Result {
    type Booking = ((u32, u32), Stay);
    let booking: Vec<Booking> =
        files.read("booking", |[id, venue, room, guest, arrive, leave, priority]| {
            ((venue, room), Stay { id, guest, arrive, leave, priority })
        })?;
    let private = files.read("private", |[room]| room)?;
    let by_room: Relation<Booking> =
        booking.iter().filter(|((_, room), _)| private.contains(room)).collect();
    let overlaps = ValueFilter::from(|(_, own): &Booking, other: &Stay| {
        own.guest != other.guest && other.arrive < own.leave && own.arrive < other.leave
    });
    let leapers = (by_room.extend_with(|booking: &Booking| booking.0), overlaps);
    let clash = Relation::from_leapjoin(&by_room, leapers, |(_, own), other| {
        [own.id, other.id, other.priority]
    });

    let highest =
        |rivals: &[[u32; 3]]| (rivals[0][0], rivals.iter().fold(0, |max, rival| rival[2].max(max)));
    let highest: Pairs = clash.chunk_by(|a, b| a[0] == b[0]).map(highest).collect();
    let own: Pairs = by_room.iter().map(|(_, stay)| (stay.id, stay.priority)).collect();
    let verdicts =
        Relation::from_join(&own, &highest, |&id, own, highest| (own <= highest).then_some(id));
    let bumped: Vec<_> = verdicts.iter().flatten().copied().collect();
    let stays = booking
        .iter()
        .map(|(_, stay)| stay)
        .filter(|stay| (stay.arrive..stay.leave).contains(&DAY));
    let present: Vec<_> =
        stays.map(|stay| stay.id).filter(|id| bumped.binary_search(id).is_err()).collect();

    files.report("clash", clash.len(), clash.iter().copied())?;
    files.report("bumped", bumped.len(), bumped.iter().map(|&id| [id]))?;
    files.report("present", present.len(), present.iter().map(|&id| [id]))
}
