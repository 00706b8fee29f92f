//! A loop that allocates, copies and frees, against the same through the driver's API.

use crate::Result;
use crate::problem::{Size, random};
use crate::simulator::Log;
use crate::table::Table;
use chevrons::cudarc::driver::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
use chevrons::cudarc::driver::{CudaSlice, CudaStream, DevicePtr, result};
use chevrons::prelude::*;
use std::sync::Arc;
use std::time::Instant;

/// What picks this benchmark on the command line.
pub const NAME: &str = "allocation";

/// Few enough to fit in a driver's queue.
const ROUNDS: usize = 100;

trait Loop {
    /// Queues the copy of a source into a new allocation, a copy from there to a target, and the free.
    fn round(&mut self) -> Result;

    fn wait(&self) -> Result;

    fn target(&self) -> Result<Vec<f32>>;

    fn rounds(&mut self) -> Result {
        (0..ROUNDS).try_for_each(|_| self.round())
    }
}

struct Ours {
    source: Buffer<f32>,
    target: Buffer<f32>,
}

impl Loop for Ours {
    fn round(&mut self) -> Result {
        let temporary = self.source.to_device(self.source.device())?;
        Ok(self.target.copy_from(&temporary)?)
    }

    fn wait(&self) -> Result {
        Ok(self.target.device().synchronize()?)
    }

    fn target(&self) -> Result<Vec<f32>> {
        Ok(self.target.to_vec()?)
    }
}

/// cudarc only sets this up. A round is the driver's four calls and nothing else.
struct Reference {
    stream: Arc<CudaStream>,
    /// The source and the target.
    slices: [CudaSlice<f32>; 2],
    addresses: [u64; 2],
}

impl Reference {
    fn new(values: &[f32]) -> Result<Reference> {
        let context = Device::current()?.to_cudarc()?;
        let mut kept = u64::MAX;
        // SAFETY: the device is live, and the attribute has 64 bits.
        unsafe {
            // Otherwise the pool gives its memory back to the system at every wait.
            let pool = result::device::get_default_mem_pool(context.cu_device())?;
            let threshold = CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast())?;
        }
        let stream = context.new_stream()?;
        let slices = [
            stream.clone_htod(values)?,
            stream.alloc_zeros(values.len())?,
        ];
        let addresses = slices.each_ref().map(|slice| slice.device_ptr(&stream).0);
        Ok(Reference {
            stream,
            slices,
            addresses,
        })
    }
}

impl Loop for Reference {
    fn round(&mut self) -> Result {
        let (stream, bytes) = (self.stream.cu_stream(), self.slices[0].num_bytes());
        let [source, target] = self.addresses;
        // SAFETY: all three allocations have this size, and only this stream uses them.
        unsafe {
            let temporary = result::malloc_async(stream, bytes)?;
            result::memcpy_dtod_async(temporary, source, bytes, stream)?;
            result::memcpy_dtod_async(target, temporary, bytes, stream)?;
            Ok(result::free_async(temporary, stream)?)
        }
    }

    fn wait(&self) -> Result {
        Ok(self.stream.synchronize()?)
    }

    fn target(&self) -> Result<Vec<f32>> {
        Ok(self.stream.clone_dtoh(&self.slices[1])?)
    }
}

/// The reference and then ours, each warmed up and with its result checked.
fn checked(bytes: usize) -> Result<[Box<dyn Loop>; 2]> {
    let values = random(bytes / size_of::<f32>(), 1);
    let ours = Ours {
        source: Buffer::from_slice(&values)?,
        target: Buffer::zeroed(values.len())?,
    };
    let mut loops: [Box<dyn Loop>; 2] = [Box::new(Reference::new(&values)?), Box::new(ours)];
    for each in &mut loops {
        each.rounds()?;
        if each.target()? != values {
            return Err(format!("{NAME}: the target does not equal the source").into());
        }
    }
    Ok(loops)
}

/// The calls to the driver in `ROUNDS` rounds, by the reference and then by ours.
pub fn count_calls(trace: &Log) -> Result<[usize; 2]> {
    let [reference, ours] = checked(4096)?.map(|mut each| -> Result<usize> {
        let calls = trace.during(|| each.rounds())?.lines().count();
        each.wait().map(|()| calls)
    });
    let calls = [reference?, ours?];
    let mut table = Table::new(["Driver calls in a round", "reference", "chevrons"]);
    table.row(
        NAME,
        calls.map(|it| format!("{:.2}", it as f64 / ROUNDS as f64)),
    );
    println!("A loop that allocates, copies twice and frees:\n\n{table}");
    Ok(calls)
}

/// The host's clock is the measure, since it is the host that limits a loop over small buffers.
pub fn time(size: Size) -> Result {
    let (sizes, batches): (&[usize], _) = match size {
        Size::Full => (&[4, 1 << 10, 64 << 10], 31),
        _ => (&[4], 1),
    };
    let mut table = Table::new(["Allocate, copy twice, free", "reference", "chevrons"]);
    for kib in sizes {
        let (mut loops, mut times) = (checked(kib << 10)?, [Vec::new(), Vec::new()]);
        for _ in 0..batches {
            for (each, times) in loops.iter_mut().zip(&mut times) {
                let start = Instant::now();
                each.rounds().and_then(|()| each.wait())?;
                times.push(start.elapsed());
            }
        }
        let [reference, ours] = times.map(|mut times| {
            times.sort();
            times[batches / 2].as_secs_f64() / ROUNDS as f64
        });
        let cells = [
            format!("{:.2} us", reference * 1e6),
            format!("{:.3}", ours / reference),
        ];
        table.row(&format!("{kib} KiB"), cells);
    }
    println!(
        "The median time of a round, over {batches} batches of {ROUNDS} with a wait after each.\n\n{table}"
    );
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn both_loops_copy_the_source_needs_driver() {
    Device::cuda(0).unwrap().make_current();
    let [reference, ours] = checked(64).unwrap().map(|each| each.target().unwrap());
    assert_eq!((reference.len(), &reference), (16, &ours));
}
