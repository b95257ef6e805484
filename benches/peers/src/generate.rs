//! The workloads' inputs. The work grows about linearly with the scale.
//!
//! Ids are scattered over 31 bits and lines are shuffled, so no engine gains from dense or sorted input.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Result, unknown};

pub fn run(workload: &str, folder: &Path, scale: f64) -> Result {
    let mut maker = Maker { state: 0x5EED, folder };
    let linear = |size: f64| (size * scale).max(4.0) as u32;
    let quadratic = |size: f64| (size * scale.sqrt()).max(4.0) as u32;
    match workload {
        "routes" => maker.routes(quadratic(3_400.0)),
        "history" => maker.history(linear(100_000.0)),
        "cousins" => maker.cousins(quadratic(640.0)),
        "aliases" => maker.aliases(linear(320.0)),
        "trios" => maker.trios(linear(140_000.0)),
        "bookings" => maker.bookings(linear(2_000_000.0)),
        _ => unknown(workload),
    }
}

/// One to one on 31 bits, since each step is.
fn id(serial: u32) -> u32 {
    let mixed = serial.wrapping_mul(0x2C1B_3C6D) & (u32::MAX >> 1);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x297A_2D39) & (u32::MAX >> 1)
}

struct Maker<'a> {
    state: u64,
    folder: &'a Path,
}

impl Maker<'_> {
    /// From 0 up to 1, by Knuth's 64-bit linear congruential generator.
    fn fraction(&mut self) -> f64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 11) as f64 / (1u64 << 53) as f64
    }

    fn any(&mut self, count: u32) -> u32 {
        (self.fraction() * f64::from(count)) as u32
    }

    /// Low numbers far more often: the lowest tenth comes up about half the time.
    fn popular(&mut self, count: u32) -> u32 {
        (self.fraction().powi(3) * f64::from(count)) as u32
    }

    fn write(&self, name: &str, lines: impl IntoIterator<Item = String>) -> Result {
        let mut file = BufWriter::new(File::create(self.folder.join(format!("{name}.facts")))?);
        lines.into_iter().try_for_each(|line| writeln!(file, "{line}"))?;
        Ok(file.flush()?)
    }

    /// Writes the distinct results of `count` draws.
    fn draw<const N: usize>(
        &mut self,
        name: &str,
        count: u32,
        mut tuple: impl FnMut(&mut Self, u32) -> [u32; N],
    ) -> Result {
        let tuples: BTreeSet<_> = (0..count).map(|number| tuple(self, number)).collect();
        let mut tuples = Vec::from_iter(tuples);
        for last in 1..tuples.len() {
            tuples.swap(last, self.any(last as u32 + 1) as usize);
        }
        self.write(name, tuples.iter().map(|tuple| tuple.map(|value| value.to_string()).join("\t")))
    }

    fn routes(&mut self, airports: u32) -> Result {
        self.draw("flight", 4 * airports, |maker, _| [(); 2].map(|()| id(maker.any(airports))))
    }

    /// Five projects of `commits` each, with seven tags among the newest of each.
    fn history(&mut self, commits: u32) -> Result {
        const PROJECTS: u32 = 5;
        self.draw("previous", PROJECTS * commits, |_, commit| [id(commit), id(commit + PROJECTS)])?;
        self.draw("tag", 7 * PROJECTS, |maker, tag| {
            [id(tag), id(tag % PROJECTS + PROJECTS * maker.any(commits / 8))]
        })
    }

    /// Thirty-six generations of `width` people. Every second person has a second parent.
    fn cousins(&mut self, width: u32) -> Result {
        let born = 35 * width;
        self.draw("child", born + born / 2, |maker, link| {
            let younger = width + if link < born { link } else { 2 * (link - born) };
            [id((younger / width - 1) * width + maker.any(width)), id(younger)]
        })
    }

    /// Functions of 280 variables, whose statements mention only their own.
    fn aliases(&mut self, functions: u32) -> Result {
        const VARIABLES: u32 = 280;
        let local = |maker: &mut Self, statement: u32| {
            id(statement % functions * VARIABLES + maker.any(VARIABLES))
        };
        self.draw("creates", 48 * functions, |maker, n| [local(maker, n), id(n)])?;
        self.draw("copies", VARIABLES * functions, |maker, n| [local(maker, n), local(maker, n)])?;
        let access = |maker: &mut Self, n| [local(maker, n), maker.any(10), local(maker, n)];
        self.draw("reads", 70 * functions, access)?;
        self.draw("writes", 70 * functions, access)
    }

    fn trios(&mut self, people: u32) -> Result {
        self.draw("knows", 9 * people, |maker, _| {
            let one = maker.popular(people);
            let other = Some(maker.popular(people)).filter(|&other| other != one).unwrap_or(people);
            [id(one).min(id(other)), id(one).max(id(other))]
        })
    }

    /// Venues of twenty rooms, half of them private, over ten years. A room has five regular guests.
    fn bookings(&mut self, count: u32) -> Result {
        self.write("private", (0..10).map(|room| format!("room-{}", 2 * room)))?;
        let lines = (0..count).map(|number| {
            let (venue, room) = (self.popular(count / 40 + 1), self.any(20));
            let guest = id(100 * venue + 5 * room + self.any(5)) % (count / 80 + 5);
            let arrive = self.any(3_650);
            let (leave, priority) = (arrive + 1 + self.popular(700), self.any(1_000));
            format!(
                "{}\tvenue-{venue}\troom-{room}\tguest-{guest}\t{arrive}\t{leave}\t{priority}",
                id(number)
            )
        });
        let lines = Vec::from_iter(lines);
        self.write("booking", lines)
    }
}
