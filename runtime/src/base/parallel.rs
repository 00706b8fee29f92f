//! Spreads independent jobs over the host's cores.

use crate::Result;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

/// What `work` makes of each item, in order, or the error of the first item that has one.
pub(crate) fn try_map<T: Sync, R: Send + Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    on_threads(items.len(), &|| {
        while let index = next.fetch_add(1, Relaxed)
            && let Some(item) = items.get(index)
        {
            if results[index].get_or_init(|| work(item)).is_err() {
                next.store(items.len(), Relaxed);
            }
        }
    });
    // Only items after a failed one can have been left out.
    (results.into_iter().filter_map(OnceLock::into_inner)).collect()
}

/// This thread is one of them, so the work is done even if no other can be started.
fn on_threads(most: usize, work: &(dyn Fn() + Sync)) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 1..most.min(cores) {
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, ErrorKind};
    use std::sync::Barrier;

    #[test]
    fn jobs_run_at_once_and_keep_their_order() {
        let cores = thread::available_parallelism().unwrap().get();
        let (items, all_began) = (Vec::from_iter(0..cores), Barrier::new(cores));
        let meet = |&item: &usize| {
            all_began.wait();
            Ok(item)
        };
        assert_eq!(try_map(&items, meet).unwrap(), items);
    }

    #[test]
    fn the_first_failure_is_the_one_reported() {
        let fail_from_7 = |&item: &u32| match item {
            ..7 => Ok(()),
            _ => Err(Error::new(ErrorKind::Compile, item.to_string())),
        };
        let error = try_map(&Vec::from_iter(0..100), fail_from_7).unwrap_err();
        assert_eq!(error.to_string(), "7");
    }
}
