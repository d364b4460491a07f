//! Works on many units at once, and shows how far it is.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::host::terminal::with_progress;
use crate::lang::eval;

/// Each may run a CLI, whose providers take gigabytes.
const MOST_WORKERS: usize = 4;

/// The results are in the order of the items. It does not use rayon's threads, since reading a plan
/// waits for work that it gives to those.
pub fn map<T: Sync, R: Send>(doing: &str, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let mut results: Vec<(usize, R)> = with_progress(doing, Some(items.len()), |bar| {
        let worker = || {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = numbers.map_while(|number| Some((number, work(items.get(number)?))));
            Vec::from_iter(results.inspect(|_| bar.inc(1)))
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..workers).map(|_| scope.spawn(|| eval::with_deep_stack(worker))).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined
                .flat_map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    });
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
