//! The other side of `cargo xtask bench`: it writes each workload's input, and solves each of
//! `programs/` with another engine, planned by hand and compiled.
//!
//!     peers generate WORKLOAD FOLDER SCALE
//!     peers ENGINE WORKLOAD FOLDER [OUTPUT_FOLDER]

mod files;
mod generate;
#[cfg(feature = "ascent")]
mod with_ascent;
mod with_crepe;
mod with_datafrog;

use files::Files;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The day that `bookings.dl` asks about.
const DAY: u32 = 2000;

fn main() -> Result {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [task, workload, folder, rest @ ..] = &args[..] else {
        return Err("expected a task, a workload and a folder".into());
    };
    let files = &mut Files::new(folder.into(), rest.first().map(Into::into));
    match &task[..] {
        "generate" => generate::run(workload, folder.as_ref(), rest.concat().parse()?),
        "datafrog" => with_datafrog::run(workload, files),
        "crepe" => with_crepe::run(workload, files),
        #[cfg(feature = "ascent")]
        "ascent" => with_ascent::serial::run(workload, files),
        #[cfg(feature = "ascent")]
        "ascent-parallel" => with_ascent::parallel::run(workload, files),
        _ => Err(format!("no task {task:?}").into()),
    }
}

fn unknown(workload: &str) -> Result {
    Err(format!("no workload {workload:?}").into())
}
