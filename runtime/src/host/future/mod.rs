//! Waits and reads that do not block.

mod watcher;

use crate::base::sync::lock;
use crate::host::graph::capture;
use crate::{Buffer, BufferSlice, Event, Result, Storable, Stream};
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use watcher::Watched;

/// A future of some work on a device, for any executor. The work is already under way, and it borrows
/// nothing.
///
/// Dropping it neither blocks nor cancels anything. It takes a kernel's panic only as it gives its
/// result, so if it is dropped before then, a later wait reports that.
///
/// ```
/// use chevrons::prelude::*;
///
/// async fn fetch(stream: &Stream, values: &mut Buffer<u32>) -> chevrons::Result<Vec<u32>> {
///     stream.fill(&mut *values, 7)?;
///     let sevens = values.to_vec_async();
///     stream.fill(values, 8)?;
///     stream.synchronize_async().await?;
///     sevens.await
/// }
/// ```
#[must_use = "it reports nothing unless it is awaited"]
pub struct Pending<T>(Option<Result<(Arc<Watched>, Finish<T>)>>);

type Finish<T> = Mutex<Box<dyn FnOnce(&Event) -> Result<T> + Send>>;

impl<T> Pending<T> {
    /// Once `event` is complete, `work` is done in the background. Then `finish` gives the result.
    fn after(
        event: Event,
        work: Option<watcher::Work>,
        finish: impl FnOnce(&Event) -> Result<T> + Send + 'static,
    ) -> Result<(Arc<Watched>, Finish<T>)> {
        Ok((watcher::watch(event, work)?, Mutex::new(Box::new(finish))))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some(Ok((watched, _))) = &self.0
            && !watched.is_done(context.waker())
        {
            return Poll::Pending;
        }
        let state = self
            .0
            .take()
            .expect("a future is not polled once it is ready");
        Poll::Ready(state.and_then(|(watched, finish)| {
            let finish = finish.into_inner().expect("nothing locks it");
            finish(&watched.event)
        }))
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// [`Event::synchronize`], without blocking.
impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Pending<()>;

    fn into_future(self) -> Pending<()> {
        Pending(Some(Pending::after(self, None, Event::synchronize)))
    }
}

impl Stream {
    /// [`synchronize`](Self::synchronize) for the work so far, without blocking. [`Pending`] has an
    /// example.
    pub fn synchronize_async(&self) -> Pending<()> {
        (self.record()).map_or_else(|error| Pending(Some(Err(error))), Event::into_future)
    }
}

impl<T: Storable> Buffer<T> {
    /// [`to_vec`](Self::to_vec), without blocking. [`Pending`] has an example.
    ///
    /// It gives the contents as of this call, and for that keeps a copy of them on the device. To do
    /// without, [copy](Stream::copy) to a [`PinnedBuffer`](crate::PinnedBuffer) and await the stream.
    pub fn to_vec_async(&self) -> Pending<Vec<T>> {
        self.slice(..).to_vec_async()
    }
}

impl<T: Storable> BufferSlice<'_, T> {
    /// Copies this part to the host, like [`Buffer::to_vec_async`].
    pub fn to_vec_async(&self) -> Pending<Vec<T>> {
        Pending(Some(self.begin_read()))
    }

    fn begin_read(&self) -> Result<(Arc<Watched>, Finish<Vec<T>>)> {
        capture::refuse("copy to the host")?;
        let (copy, values) = (Arc::new(self.try_clone()?), Arc::new(Mutex::new(None)));
        let (source, target) = (copy.clone(), values.clone());
        let work = move || {
            // SAFETY: `read_then` makes the copy.
            let read = unsafe { (source.slice(..)).download(|it, copy| it.read_then(copy, || ())) };
            *lock(&target) = Some(read);
        };
        Pending::after(Event::on(self.device())?, Some(Box::new(work)), move |_| {
            let values = lock(&values).take().expect("the work comes first")?;
            let report = copy.raw(false).1.allocation.lineage.take_failures();
            report.deliver().map(|()| values)
        })
    }
}
