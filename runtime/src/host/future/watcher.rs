//! The thread that wakes futures. It runs only while some are waiting.
//!
//! It polls their events. A blocking wait would need a thread for each, and a host function would hold
//! up its stream and could not call the driver.

use crate::base::resident::stay_loaded;
use crate::base::sync::lock;
use crate::{Error, ErrorKind, Event, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;
use std::thread::{self, Thread};
use std::time::Duration;

/// The pause between looks starts at the first of these, and grows while nothing happens.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

pub(super) type Work = Box<dyn FnOnce() + Send>;

pub(super) struct Watched {
    pub event: Event,
    work: Mutex<Option<Work>>,
    /// Whether it is done, and who wants to know.
    state: Mutex<(bool, Option<Waker>)>,
}

/// The thread, and what it has yet to take over.
static WATCHER: Mutex<Option<(Thread, Vec<Weak<Watched>>)>> = Mutex::new(None);

pub(super) fn watch(event: Event, work: Option<Work>) -> Result<Arc<Watched>> {
    let watched = Arc::new(Watched {
        event,
        work: Mutex::new(work),
        state: Mutex::default(),
    });
    if watched.event.device().is_native() && watched.advance() {
        return Ok(watched);
    }
    let mut watcher = lock(&WATCHER);
    let (thread, added) = match &mut *watcher {
        Some(running) => running,
        None => watcher.insert((start()?, Vec::new())),
    };
    added.push(Arc::downgrade(&watched));
    thread.unpark();
    Ok(watched)
}

fn start() -> Result<Thread> {
    stay_loaded();
    let started = thread::Builder::new()
        .name("chevrons-futures".into())
        .spawn(run);
    started.map(|it| it.thread().clone()).map_err(|error| {
        let message = format!("cannot start the thread that wakes futures: {error}");
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

fn run() {
    let (mut waiting, mut pause) = (Vec::<Weak<Watched>>::new(), SHORTEST_PAUSE);
    loop {
        let mut watcher = lock(&WATCHER);
        if let Some((_, added)) = watcher.as_mut().filter(|it| !it.1.is_empty()) {
            waiting.append(added);
            pause = SHORTEST_PAUSE;
        } else if waiting.is_empty() {
            *watcher = None;
            return;
        }
        drop(watcher);
        waiting.retain(|it| it.upgrade().is_some_and(|it| !it.advance()));
        thread::park_timeout(pause);
        pause = LONGEST_PAUSE.min(pause + pause / 8);
    }
}

impl Watched {
    /// If it is not, `waker` is woken when it is.
    pub fn is_done(&self, waker: &Waker) -> bool {
        // Cloning and dropping a waker are the executor's code, and are kept out of the lock.
        let mut waker = Some(waker.clone());
        let mut state = lock(&self.state);
        std::mem::swap(&mut state.1, &mut waker);
        let is_done = state.0;
        drop(state);
        is_done
    }

    /// Completes it, if its event is complete. If the device has failed, the next call to that says so.
    fn advance(&self) -> bool {
        if matches!(self.event.is_complete(), Ok(false)) {
            return false;
        }
        let work = lock(&self.work).take();
        work.into_iter().for_each(|work| work());
        let (_, waker) = std::mem::replace(&mut *lock(&self.state), (true, None));
        // One executor's panic must not leave the futures of others waiting.
        let _ = catch_unwind(AssertUnwindSafe(|| waker.map(Waker::wake)));
        true
    }
}
