//! Vectors, 16-bit floats, approximate maths, unrolling, inline PTX and printing.

mod errors;
mod fast;
mod halves;
#[allow(unused, reason = "it is the kernel tests'")]
#[path = "../kernels/harness.rs"]
mod harness;
mod inline_ptx;
mod printing;
mod unroll;
mod vectors;

/// The PTX of a kernel for one architecture, with one copy of its code.
fn ptx(kernel: &chevrons::Kernel, architecture: &str) -> String {
    let compiled = kernel.__compile_quick(architecture, None);
    compiled.unwrap_or_else(|e| panic!("{e}")).ptx().to_owned()
}

/// The instructions in `ptx` whose names start with `prefix`.
fn instructions<'a>(ptx: &'a str, prefix: &str) -> Vec<&'a str> {
    let words = ptx.lines().filter_map(|l| l.split_whitespace().next());
    words.filter(|word| word.starts_with(prefix)).collect()
}
