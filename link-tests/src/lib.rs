//! A library crate with kernels, which the test programs link.

pub mod twins;

use chevrons::prelude::*;

/// Computes `a * x + y`.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
    let i = global_idx().x;
    if i < y.len() {
        y[i] = a * x[i] + y[i];
    }
}

/// Sets one element for each thread.
#[kernel]
pub fn fill<T: Element>(value: T, out: SliceMut<T>) {
    out[global_idx().x] = value;
}

/// Nothing refers to this module, so only registration keeps it in a program.
mod unused {
    use chevrons::prelude::*;

    #[kernel]
    fn never_launched() {}
}

/// Launches an instantiation that only this crate names.
pub fn sevens() -> chevrons::Result<Vec<u8>> {
    let mut out = Buffer::zeroed(2)?;
    launch!(fill::<u8><<<1, 2>>>(7, &mut out))?;
    out.to_vec()
}

/// Prints the device name of each registered kernel.
pub fn print_kernels() {
    for kernel in chevrons::kernels() {
        println!("kernel {}", kernel.device_name());
    }
}

/// Prints which of NVIDIA's libraries this process has loaded by `stage`.
pub fn print_loaded(stage: &str) {
    let maps = std::fs::read_to_string("/proc/self/maps").expect("this runs on Linux");
    let loaded = ["libcuda.", "libnvrtc."].map(|library| maps.contains(library));
    println!("{stage}: driver {}, NVRTC {}", loaded[0], loaded[1]);
}
