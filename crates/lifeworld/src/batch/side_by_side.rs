//! Working on worlds in parallel while their rows are written in order.

use lifeworld_core::Name;
use rayon::prelude::*;

use crate::Result;

/// A round is closed at either, which bounds what waits in memory to be written.
const WORLDS_A_ROUND: usize = 256;
const BYTES_A_ROUND: u64 = 8 << 20;

/// `write` gets the results in the order of `worlds`, while the next round is being worked on.
pub(super) fn run<T: Send>(
    worlds: &[Name],
    bytes: impl Fn(&Name) -> u64,
    work: impl Fn(&Name) -> T + Sync,
    mut write: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let (mut rest, mut finished) = (worlds, Vec::new());
    while !rest.is_empty() {
        let mut total = 0;
        let fits = |&(index, world): &(usize, &Name)| {
            total += bytes(world);
            index < rayon::current_num_threads() || total <= BYTES_A_ROUND
        };
        let (round, later) =
            rest.split_at(rest.iter().take(WORLDS_A_ROUND).enumerate().take_while(fits).count());
        let (written, next) = rayon::join(
            || finished.into_iter().try_for_each(&mut write),
            || round.par_iter().with_max_len(1).map(&work).collect(),
        );
        written?;
        (rest, finished) = (later, next);
    }
    finished.into_iter().try_for_each(write)
}
