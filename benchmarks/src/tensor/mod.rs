//! The products and attention on tensor cores: their main loops against CUDA C++, and their times against PyTorch.

mod loops;
mod times;

pub use loops::count;
pub use times::time;

/// What picks this benchmark on the command line.
pub const NAME: &str = "tensor";
