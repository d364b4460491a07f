//! Works on many units at once, and shows how far it is.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::lang::eval;

/// Each may run a CLI, whose providers take gigabytes.
const MOST_WORKERS: usize = 4;

/// The results are in the order of the items. It does not use rayon's threads, since reading a plan
/// waits for work that it gives to those.
pub fn map<T: Sync, R: Send>(doing: &str, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let worker = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = numbers.map_while(|number| Some((number, work(items.get(number)?))));
        Vec::from_iter(results.inspect(|_| {
            show_progress(doing, done.fetch_add(1, Ordering::Relaxed) + 1, items.len())
        }))
    };
    show_progress(doing, 0, items.len());
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..workers).map(|_| scope.spawn(|| eval::with_deep_stack(worker))).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .flat_map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.sort_by_key(|(number, _)| *number);
    show_progress(doing, items.len(), items.len());
    results.into_iter().map(|(_, result)| result).collect()
}

/// One line on a terminal, which the last call wipes.
fn show_progress(doing: &str, done: usize, total: usize) {
    let mut stderr = io::stderr().lock();
    if stderr.is_terminal() {
        let line = if done < total { format!("{doing}: {done} of {total}") } else { String::new() };
        write!(stderr, "\r{line:40}\r").ok();
    }
}
