//! The workloads as crepe programs. It joins from left to right, so bodies are ordered by hand.

// The loops that crepe generates nest their conditions.
#![allow(clippy::collapsible_if)]

use crate::files::Files;
use crate::{Result, unknown};

pub fn run(workload: &str, files: &mut Files) -> Result {
    match workload {
        "routes" => follow::run(files, "flight", "flight", "route"),
        "history" => follow::run(files, "tag", "previous", "includes"),
        "cousins" => cousins::run(files),
        "aliases" => aliases::run(files),
        "trios" => trios::run(files),
        "bookings" => bookings::run(files),
        _ => unknown(workload),
    }
}

type Hasher = rustc_hash::FxBuildHasher;

mod follow {
    use super::{Files, Hasher, Result};

    crepe::crepe! {
        @input struct Start(u32, u32);
        @input struct Link(u32, u32);
        @output struct Path(u32, u32);

        Path(start, end) <- Start(start, end);
        Path(start, next) <- Path(start, end), Link(end, next);
    }

    pub fn run(files: &mut Files, starts: &str, links: &str, name: &str) -> Result {
        let mut program = Crepe::new();
        program.extend(files.read(starts, |[a, b]| Start(a, b))?);
        program.extend(files.read(links, |[a, b]| Link(a, b))?);
        let (path,) = program.run_with_hasher::<Hasher>();
        files.report(name, path.len(), path.iter().map(|path| [path.0, path.1]))
    }
}

mod cousins {
    use super::{Files, Hasher, Result};

    crepe::crepe! {
        @input struct Child(u32, u32);
        @output struct Cousin(u32, u32);

        Cousin(one, other) <- Child(elder, one), Child(elder, other), (one != other);
        Cousin(one, other) <- Cousin(left, right), Child(left, one), Child(right, other);
    }

    pub fn run(files: &mut Files) -> Result {
        let mut program = Crepe::new();
        program.extend(files.read("child", |[a, b]| Child(a, b))?);
        let (cousin,) = program.run_with_hasher::<Hasher>();
        files.report("cousin", cousin.len(), cousin.iter().map(|pair| [pair.0, pair.1]))
    }
}

mod aliases {
    use super::{Files, Hasher, Result};

    crepe::crepe! {
        @input struct Creates(u32, u32);
        @input struct Copies(u32, u32);
        @input struct Reads(u32, u32, u32);
        @input struct Writes(u32, u32, u32);
        @output struct Refers(u32, u32);
        @output struct Stores(u32, u32, u32);

        Refers(variable, object) <- Creates(variable, object);
        Refers(target, object) <- Refers(source, object), Copies(source, target);
        Refers(target, object) <-
            Reads(owner, field, target), Refers(owner, holder), Stores(holder, field, object);
        Stores(holder, field, object) <-
            Writes(owner, field, source), Refers(owner, holder), Refers(source, object);
    }

    pub fn run(files: &mut Files) -> Result {
        let mut program = Crepe::new();
        program.extend(files.read("creates", |[a, b]| Creates(a, b))?);
        program.extend(files.read("copies", |[a, b]| Copies(a, b))?);
        program.extend(files.read("reads", |[a, b, c]| Reads(a, b, c))?);
        program.extend(files.read("writes", |[a, b, c]| Writes(a, b, c))?);
        let (refers, stores) = program.run_with_hasher::<Hasher>();
        files.report("refers", refers.len(), refers.iter().map(|row| [row.0, row.1]))?;
        files.report("stores", stores.len(), stores.iter().map(|row| [row.0, row.1, row.2]))
    }
}

mod trios {
    use super::{Files, Hasher, Result};

    crepe::crepe! {
        @input struct Knows(u32, u32);
        @output struct Trio(u32, u32, u32);

        Trio(first, second, third) <- Knows(first, second), Knows(second, third), Knows(first, third);
    }

    pub fn run(files: &mut Files) -> Result {
        let mut program = Crepe::new();
        program.extend(files.read("knows", |[a, b]| Knows(a, b))?);
        let (trio,) = program.run_with_hasher::<Hasher>();
        files.report("trio", trio.len(), trio.iter().map(|row| [row.0, row.1, row.2]))
    }
}

mod bookings {
    use super::{Files, Hasher, Result};
    use crate::DAY;

    // crepe has no aggregates: to be below the highest priority is to be below some priority.
    crepe::crepe! {
        @input struct Booking(u32, u32, u32, u32, u32, u32, u32);
        @input struct Private(u32);
        @output struct Clash(u32, u32, u32);
        @output struct Bumped(u32);
        @output struct Present(u32);

        Clash(id, other, priority) <-
            Booking(id, venue, room, guest, arrive, leave, _), Private(room),
            Booking(other, venue, room, other_guest, other_arrive, other_leave, priority),
            (guest != other_guest && other_arrive < leave && arrive < other_leave);
        Bumped(id) <- Clash(id, _, priority), Booking(id, _, _, _, _, _, own), (own <= priority);
        Present(id) <-
            Booking(id, _, _, _, arrive, leave, _), ((arrive..leave).contains(&DAY)), !Bumped(id);
    }

    pub fn run(files: &mut Files) -> Result {
        let mut program = Crepe::new();
        program
            .extend(files.read("booking", |[a, b, c, d, e, f, g]| Booking(a, b, c, d, e, f, g))?);
        program.extend(files.read("private", |[room]| Private(room))?);
        let (clash, bumped, present) = program.run_with_hasher::<Hasher>();
        files.report("clash", clash.len(), clash.iter().map(|row| [row.0, row.1, row.2]))?;
        files.report("bumped", bumped.len(), bumped.iter().map(|row| [row.0]))?;
        files.report("present", present.len(), present.iter().map(|row| [row.0]))
    }
}
