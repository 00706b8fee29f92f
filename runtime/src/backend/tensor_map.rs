//! Arrays as the unit that makes bulk copies sees them.

/// A `CUtensorMap`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Descriptor([u64; 16]);

/// An array that a tensor map can describe. Its axes are in CUDA's order, with the fastest first.
pub(crate) struct TensorLayout {
    pub address: u64,
    pub element_bytes: usize,
    pub shape: Vec<u64>,
    /// In bytes, for each axis but the first.
    pub strides: Vec<u64>,
    /// What one copy moves along the first two. Its rows are swizzled by their own width.
    pub tile: [u32; 2],
}
