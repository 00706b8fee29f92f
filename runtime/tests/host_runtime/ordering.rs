//! The stand-in driver runs work as late as it may, so a missing dependency changes the result.

use crate::kernels::{fill, mix};
use crate::support::*;
use chevrons::prelude::*;
use std::{mem, thread};

fn mixed(x: u32, y: u32) -> u32 {
    (y * 31 + x + 1) % 1_000_003
}

#[test]
fn a_write_and_a_drop_wait_for_every_reader() {
    on_every_device(|device| {
        let streams: Vec<Stream> = (0..8).map(|_| Stream::new()).collect::<Result<_, _>>()?;
        let mut x = Buffer::zeroed(1)?;
        let mut outputs = Vec::new();
        for value in [5, 6] {
            launch!(fill<<<1, 1>>>(value, &mut x))?;
            for stream in &streams {
                let mut y = Buffer::zeroed(1)?;
                launch!(mix<<<1, 1, 0, stream>>>(&x, &mut y))?;
                outputs.push((y, mixed(value, 0)));
            }
        }
        drop(x);
        device.synchronize()?;
        for (y, expected) in outputs {
            assert_eq!(y.to_vec()?, [expected]);
        }
        Ok(())
    });
}

#[test]
fn forgetting_a_stream_or_a_view_loses_no_order() {
    on_every_device(|_| {
        let (stream, mut x) = (Stream::new()?, Buffer::zeroed(1)?);
        let mut view = x.slice_mut(..);
        launch!(fill<<<1, 1, 0, &stream>>>(5, &mut view))?;
        mem::forget((view, stream));
        assert_eq!(x.to_vec()?, [5]);
        Ok(())
    });
}

#[test]
fn threads_may_share_a_stream_and_an_input() {
    on_every_device(|device| {
        let (stream, mut x) = (Stream::new()?, Buffer::zeroed(1)?);
        launch!(fill<<<1, 1>>>(5, &mut x))?;
        let work = || -> chevrons::Result<_> {
            device.make_current();
            let mut y = Buffer::zeroed(1)?;
            for _ in 0..50 {
                launch!(mix<<<1, 1, 0, &stream>>>(&x, &mut y))?;
                launch!(mix<<<1, 1>>>(&x, &mut y))?;
            }
            Ok(y)
        };
        let outputs = thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(work))
                .map(|t| t.join().unwrap())
        });
        x.copy_from_slice(&[0])?;
        for y in outputs {
            assert_eq!(y?.to_vec()?, [(0..100).fold(0, |y, _| mixed(5, y))]);
        }
        Ok(())
    });
}

/// Random operations on a few buffers, each beside the value that running in order gives it.
struct Model {
    seed: u64,
    streams: Vec<Stream>,
    buffers: Vec<(Buffer<u32>, u32)>,
}

impl Model {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self
            .seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.seed >> 33) as usize % bound
    }

    fn step(&mut self) -> chevrons::Result<()> {
        let (action, on) = (self.below(20), self.below(self.streams.len()));
        let from = self.below(self.buffers.len());
        let to = (from + 1 + self.below(self.buffers.len() - 1)) % self.buffers.len();
        let [(x, x_value), (y, y_value)] = self.buffers.get_disjoint_mut([from, to]).unwrap();
        let x = &*x;
        match action {
            0 => assert_eq!(x.to_vec()?, [*x_value]),
            1 => {
                y.copy_from_slice(&[*x_value])?;
                *y_value = *x_value;
            }
            2 => (*y, *y_value) = (Buffer::zeroed(1)?, 0),
            3 => self.streams[on] = Stream::new()?,
            4 => self.streams[on].synchronize()?,
            5..8 => launch!(mix<<<1, 1>>>(x, y))?,
            _ => launch!(mix<<<1, 1, 0, &self.streams[on]>>>(x, y))?,
        }
        if action >= 5 {
            *y_value = mixed(*x_value, *y_value);
        }
        Ok(())
    }
}

#[test]
fn random_work_on_many_streams_and_threads_agrees_with_running_it_in_order() {
    on_every_device(|device| {
        let mut model = Model {
            seed: 1,
            streams: Vec::new(),
            buffers: Vec::new(),
        };
        for value in 0..5 {
            model.streams.push(Stream::new()?);
            model.buffers.push((Buffer::from_slice(&[value])?, value));
        }
        for _ in 0..40 {
            on_another_thread(device, || (0..50).try_for_each(|_| model.step()))?;
        }
        for (buffer, value) in model.buffers {
            assert_eq!(buffer.to_vec()?, [value]);
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn only_a_change_of_stream_costs_an_event_needs_simulator() {
    in_child(|case| {
        let (stream, x, mut y) = (
            Stream::new()?,
            Buffer::from_slice(&[1])?,
            Buffer::zeroed(1)?,
        );
        for _ in 0..10 {
            match case {
                "default" => launch!(mix<<<1, 1>>>(&x, &mut y))?,
                _ => launch!(mix<<<1, 1, 0, &stream>>>(&x, &mut y))?,
            }
        }
        stream.synchronize()?;
        y.to_vec().map(drop)
    });
    // The stream must wait once, for the zeroing.
    for (case, events) in [("default", 0), ("explicit", 1)] {
        let trace = Child::new(case).trace();
        assert_eq!(trace.successes("cuLaunchKernel"), 10);
        assert_eq!(trace.successes("cuEventRecord"), events, "{}", trace.0);
        assert_eq!(trace.successes("cuStreamWaitEvent"), events, "{}", trace.0);
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn the_streams_of_finished_threads_are_reused_needs_simulator() {
    in_child(|_| {
        for _ in 0..100 {
            on_another_thread(Device::current()?, || {
                let (stream, mut out) = (Stream::new()?, Buffer::zeroed(1)?);
                launch!(fill<<<1, 1, 0, &stream>>>(1, &mut out))
            })?;
        }
        Ok(())
    });
    let made = Child::new("").trace().successes("cuStreamCreate");
    assert!(made < 10, "{made} streams");
}
