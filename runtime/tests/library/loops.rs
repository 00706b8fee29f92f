//! What NVRTC makes of loops over iterators. Needs no driver.

use chevrons::prelude::*;

#[kernel]
fn grid_stride(x: &[f32], y: SliceMut<f32>) {
    for i in (global_idx().x..x.len().min(y.len())).step_by(global_dim().x) {
        y[i] = x[i];
    }
}

#[kernel]
fn dot(x: &[f32], z: &[f32], y: SliceMut<f32>) {
    let pairs = x.iter().zip(z).skip(thread_idx().x).step_by(32);
    y[0] = pairs.map(|(a, b)| a * b).sum();
}

#[kernel]
fn filtered(x: &[f32], y: SliceMut<f32>) {
    for (i, value) in x.iter().enumerate().filter(|(_, value)| **value > 0.0) {
        y[i] = *value;
    }
}

#[kernel]
fn small(x: &[[f32; 4]], y: SliceMut<f32>) {
    let a = x[thread_idx().x].map(|value| value * 2.0);
    let products = a.into_iter().zip(a.iter().rev()).map(|(a, b)| a * b);
    let steps = a.windows(2).map(|pair| pair[0] - pair[1]);
    y[0] = products.sum::<f32>() + steps.sum::<f32>();
}

#[test]
fn no_option_local_array_or_generic_load_is_left() {
    let kernels = [
        kernel_of!(grid_stride),
        kernel_of!(dot),
        kernel_of!(filtered),
        kernel_of!(small),
    ];
    for kernel in kernels {
        let compiled = kernel.compile("sm_90").unwrap();
        let (path, ptx) = (kernel.path(), compiled.ptx());
        assert!(ptx.contains("ld.global.nc.f32"), "{path}:\n{ptx}");
        // A tag lives in a 16-bit register.
        for unwanted in ["%rs", ".local", "ld.f32"] {
            assert!(!ptx.contains(unwanted), "{path} has {unwanted}:\n{ptx}");
        }
    }
}
