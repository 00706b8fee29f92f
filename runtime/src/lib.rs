//! CUDA kernels in stable Rust.
