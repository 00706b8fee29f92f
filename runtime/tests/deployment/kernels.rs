//! Kernels that several tests use, and ways to see what was done with them.

use chevrons::Result;
use chevrons::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};

#[kernel]
pub fn gather<T: Element>(table: &[T], indices: &[u32], out: SliceMut<T>) {
    let i = thread_idx().x;
    out[i] = table[indices[i] as usize];
}

pub fn gather_handle() -> &'static Kernel {
    kernel_of!(gather::<f32>)
}

/// Runs `gather` for a result, and then for a panic.
pub fn run_gather() -> Result<()> {
    let (table, mut out) = (Buffer::from_slice(&[1.5f32, 2.5])?, Buffer::zeroed(2)?);
    launch!(gather<<<1, 2>>>(&table, &Buffer::from_slice(&[1, 0])?, &mut out))?;
    assert_eq!(out.to_vec()?, [2.5, 1.5]);
    launch!(gather<<<1, 2>>>(&table, &Buffer::from_slice(&[1, 9])?, &mut out))?;
    let panic = out.to_vec().unwrap_err().to_string();
    crate::support::assert_has(&panic, &["kernels.rs:11", "the index is 9"]);
    Ok(())
}

/// It waits, so each shape of block has variants of its own.
#[kernel]
pub fn mirror(x: &[u32], y: SliceMut<u32>) {
    let value = x[thread_idx().x];
    sync_threads();
    y[block_dim().x - 1 - thread_idx().x] = value;
}

pub fn plan_mirror(blocks: &[usize]) -> Result<Plan> {
    let launch = |&block: &usize| launch!(mirror<<<1, block>>>(Buffer::placeholder(block)?, Buffer::placeholder(block)?));
    Plan::of(|| blocks.iter().try_for_each(launch))
}

/// Runs one block of `mirror` on buffers of `len`, and checks the result.
pub fn run_mirror(block: usize, len: usize) -> Result<()> {
    let x = Buffer::from_slice(&Vec::from_iter(0..len as u32))?;
    let mut y = Buffer::zeroed(len)?;
    launch!(mirror<<<1, block>>>(&x, &mut y))?;
    assert_eq!(
        y.to_vec()?[..block],
        Vec::from_iter((0..block as u32).rev())
    );
    Ok(())
}

/// One kernel as it is at some time. All the editions have one path and one device name.
pub struct Edition {
    pub kernel: &'static Kernel,
    pub run: fn() -> Result<f32>,
}

macro_rules! edition {
    ($offset:literal, $($options:tt)*) => {{
        #[device]
        fn offset() -> f32 {
            $offset
        }

        #[kernel($($options)*)]
        fn edited(x: f32, out: SliceMut<f32>) {
            out[0] = x * x + offset();
        }

        let run = || {
            let mut out = Buffer::zeroed(1)?;
            launch!(edited<<<1, 1>>>(3.0, &mut out))?;
            Ok(out.to_vec()?[0])
        };
        Edition { kernel: kernel_of!(edited), run }
    }};
}

/// The first, one with an edit to a device function, and one with another option.
pub fn editions() -> [Edition; 3] {
    [edition!(1.0,), edition!(2.0,), edition!(1.0, fmad)]
}

#[cfg(target_os = "linux")]
pub fn nvrtc_is_loaded() -> bool {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    maps.contains("/libnvrtc")
}

/// Other systems cannot tell, so there this checks nothing.
#[track_caller]
pub fn assert_nvrtc_loaded(_expected: bool) {
    #[cfg(target_os = "linux")]
    assert_eq!(nvrtc_is_loaded(), _expected, "whether NVRTC is loaded");
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.flat_map(|path| match path.is_dir() {
        true => files_under(&path),
        false => vec![path],
    }));
    files.sort();
    files
}
