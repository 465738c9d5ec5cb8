//! Shares out tasks that do not depend on each other.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::turnstile::on_workers;
use crate::model::{Result, Watch, lock};

/// Does `work` for each of the tasks, until one fails. The error is that of the earliest that has.
pub fn for_each<T: Sync>(
    tasks: &[T],
    threads: usize,
    watch: &Watch,
    work: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let failures = Mutex::new(Vec::new());
    let stop = || next.store(tasks.len(), Ordering::Relaxed);
    let take_tasks = |(): &mut ()| {
        loop {
            let nth = next.fetch_add(1, Ordering::Relaxed);
            let Some(task) = tasks.get(nth) else { return };
            if let Err(error) = watch.fail_if_cancelled().and_then(|()| work(task)) {
                lock(&failures).push((nth, error));
                return stop();
            }
        }
    };
    on_workers(threads.min(tasks.len()).max(1), &mut (), take_tasks, stop);
    let earliest = std::mem::take(&mut *lock(&failures)).into_iter().min_by_key(|(nth, _)| *nth);
    earliest.map_or(Ok(()), |(_, error)| Err(error))
}
