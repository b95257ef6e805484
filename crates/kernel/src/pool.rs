//! Work on the thread pool, while this thread reads and writes SQLite.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use crate::{Error, ErrorKind, Result};

/// Runs `work` on each job that `feed` starts and on the last, which it returns, and `sink` here on
/// the results, in the same order. Only a few jobs wait at a time, which bounds memory.
pub(crate) fn side_by_side<J: Send, T: Send>(
    feed: impl FnOnce(&mut dyn FnMut(J) -> Result<()>) -> Result<J>,
    work: impl Fn(J) -> Result<T> + Sync,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    run(Box::new(feed), &work, &mut sink)
}

type Feed<'a, J> = Box<dyn FnOnce(&mut dyn FnMut(J) -> Result<()>) -> Result<J> + 'a>;

fn run<J: Send, T: Send>(
    feed: Feed<J>,
    work: &(dyn Fn(J) -> Result<T> + Sync),
    sink: &mut dyn FnMut(T) -> Result<()>,
) -> Result<()> {
    rayon::in_place_scope(|scope| {
        let mut running = VecDeque::new();
        let last = feed(&mut |job| {
            let (sender, receiver) = mpsc::channel();
            // Nobody listens only if an earlier job failed.
            scope.spawn(move |_| drop(sender.send(work(job))));
            running.push_back(receiver);
            let is_full = running.len() > 2 * rayon::current_num_threads();
            running.pop_front_if(|_| is_full).map_or(Ok(()), |oldest| sink(wait(oldest)?))
        })?;
        // Here, not on the pool: for a small write, the last job is the only one.
        let last = work(last)?;
        running.into_iter().try_for_each(|receiver| sink(wait(receiver)?))?;
        sink(last)
    })
}

/// A caller that is itself one of the pool's threads must work while it waits, or none might.
fn wait<T>(receiver: Receiver<Result<T>>) -> Result<T> {
    let received = loop {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(TryRecvError::Empty) => break receiver.recv().ok(),
            received => break received.ok(),
        }
    };
    received.ok_or_else(|| Error::new(ErrorKind::Rules, "a derivation stopped unexpectedly"))?
}
