//! Futures, on the smallest executor there is.

use crate::everywhere;
use crate::harness::assert_error;
use chevrons::prelude::*;
use std::pin::pin;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::task::{Context, Poll, Wake, Waker};

struct Signal(Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// It polls again only when woken, and first with a waker that it then replaces.
fn block_on<F: IntoFuture>(future: F) -> F::Output {
    let ((sender, woken), mut future) = (channel(), pin!(future.into_future()));
    if let Poll::Ready(output) = future
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
    {
        return output;
    }
    let waker = Waker::from(Arc::new(Signal(sender)));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.recv().unwrap(),
        }
    }
}

#[kernel]
fn decrement(value: &mut u32) {
    *value = value.checked_sub(1).expect("it was zero");
}

#[test]
fn a_read_has_the_contents_as_of_its_call() {
    everywhere(|| {
        let (stream, mut values) = (Stream::new()?, Buffer::from_slice(&[50, 60])?);
        let mut reads = Vec::new();
        for _ in 0..20 {
            launch!(decrement<<<over(2), &stream>>>(values.each_mut()))?;
            reads.push(values.to_vec_async());
        }
        let part = values.slice(1..).to_vec_async();
        assert_error(
            block_on(values.slice(3..).to_vec_async()),
            &["out of bounds"],
        );
        drop(values);
        block_on(stream.synchronize_async())?;
        for (steps, read) in (1..21).zip(reads).rev() {
            assert_eq!(block_on(read)?, [50 - steps, 60 - steps]);
        }
        assert_eq!(std::thread::spawn(|| block_on(part)).join().unwrap()?, [40]);
        Ok(())
    });
}

#[test]
fn a_panic_goes_to_a_future_that_is_awaited_and_not_to_one_that_is_dropped() {
    everywhere(|| {
        let (stream, mut values) = (Stream::new()?, Buffer::zeroed(1)?);
        launch!(decrement<<<over(1), &stream>>>(values.each_mut()))?;
        let dropped = (values.to_vec_async(), stream.synchronize_async());
        block_on(Buffer::<u32>::zeroed(1)?.to_vec_async())?;
        drop(dropped);
        assert_error(block_on(values.to_vec_async()), &["it was zero"]);

        let before = stream.record()?;
        launch!(decrement<<<over(1), &stream>>>(values.each_mut()))?;
        block_on(before)?;
        assert_error(block_on(stream.synchronize_async()), &["it was zero"]);
        assert_eq!(values.to_vec()?, [0]);
        Ok(())
    });
}
