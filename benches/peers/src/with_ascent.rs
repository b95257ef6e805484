//! The workloads as Ascent programs, compiled once for one thread and once for many.

macro_rules! workloads {
    ($module:ident, $compile:ident) => {
        pub mod $module {
            use ascent::aggregators::max;

            use crate::files::Files;
            use crate::{DAY, Result, unknown};

            ascent::$compile! {
                struct Follow;
                relation link(u32, u32);
                relation path(u32, u32);
                path(start, next) <-- path(start, end), link(end, next);
            }

            ascent::$compile! {
                struct Cousins;
                relation child(u32, u32);
                relation cousin(u32, u32);
                cousin(one, other) <-- child(elder, one), child(elder, other), if one != other;
                cousin(one, other) <-- cousin(left, right), child(left, one), child(right, other);
            }

            ascent::$compile! {
                struct Aliases;
                relation copies(u32, u32);
                relation reads(u32, u32, u32);
                relation writes(u32, u32, u32);
                relation refers(u32, u32);
                relation stores(u32, u32, u32);
                refers(target, object) <-- refers(source, object), copies(source, target);
                refers(target, object) <--
                    reads(owner, field, target), refers(owner, holder), stores(holder, field, object);
                stores(holder, field, object) <--
                    writes(owner, field, source), refers(owner, holder), refers(source, object);
            }

            ascent::$compile! {
                struct Trios;
                relation knows(u32, u32);
                relation trio(u32, u32, u32);
                trio(a, b, c) <-- knows(a, b), knows(b, c), knows(a, c);
            }

            ascent::$compile! {
                struct Bookings;
                relation booking(u32, u32, u32, u32, u32, u32, u32);
                relation private(u32);
                relation clash(u32, u32, u32);
                relation bumped(u32);
                relation present(u32);
                clash(id, other, priority) <--
                    booking(id, venue, room, guest, arrive, leave, _), private(room),
                    booking(other, venue, room, other_guest, other_arrive, other_leave, priority),
                    if guest != other_guest && other_arrive < leave && arrive < other_leave;
                bumped(id) <--
                    booking(id, _, _, _, _, _, own),
                    agg highest = max(priority) in clash(id, _, priority), if *own <= highest;
                present(id) <--
                    booking(id, _, _, _, arrive, leave, _), if (*arrive..*leave).contains(&DAY),
                    !bumped(id);
            }

            /// Ascent's two modes keep their relations in different kinds of vector.
            fn load<const N: usize, T: From<[u32; N]>, V: FromIterator<T>>(
                files: &mut Files,
                name: &str,
            ) -> Result<V> {
                Ok(files.read(name, T::from)?.into_iter().collect())
            }

            fn follow(files: &mut Files, starts: &str, links: &str, name: &str) -> Result {
                let (path, link) = (load(files, starts)?, load(files, links)?);
                let mut it = Follow { path, link, ..Default::default() };
                it.run();
                files.report(name, it.path.len(), it.path.iter().map(|t| [t.0, t.1]))
            }

            pub fn run(workload: &str, files: &mut Files) -> Result {
                match workload {
                    "routes" => follow(files, "flight", "flight", "route"),
                    "history" => follow(files, "tag", "previous", "includes"),
                    "cousins" => {
                        let mut it = Cousins { child: load(files, "child")?, ..Default::default() };
                        it.run();
                        files.report("cousin", it.cousin.len(), it.cousin.iter().map(|t| [t.0, t.1]))
                    }
                    "aliases" => {
                        let (refers, copies) = (load(files, "creates")?, load(files, "copies")?);
                        let (reads, writes) = (load(files, "reads")?, load(files, "writes")?);
                        let mut it = Aliases { refers, copies, reads, writes, ..Default::default() };
                        it.run();
                        let Aliases { refers, stores, .. } = &it;
                        files.report("refers", refers.len(), refers.iter().map(|t| [t.0, t.1]))?;
                        files.report("stores", stores.len(), stores.iter().map(|t| [t.0, t.1, t.2]))
                    }
                    "trios" => {
                        let mut it = Trios { knows: load(files, "knows")?, ..Default::default() };
                        it.run();
                        files.report("trio", it.trio.len(), it.trio.iter().map(|t| [t.0, t.1, t.2]))
                    }
                    "bookings" => {
                        let (booking, private) = (load(files, "booking")?, load(files, "private")?);
                        let mut it = Bookings { booking, private, ..Default::default() };
                        it.run();
                        let Bookings { clash, bumped, present, .. } = &it;
                        files.report("clash", clash.len(), clash.iter().map(|t| [t.0, t.1, t.2]))?;
                        files.report("bumped", bumped.len(), bumped.iter().map(|t| [t.0]))?;
                        files.report("present", present.len(), present.iter().map(|t| [t.0]))
                    }
                    _ => unknown(workload),
                }
            }
        }
    };
}

workloads!(serial, ascent);
workloads!(parallel, ascent_par);
