//! The hardware kit: everything that can run on a GPU, packed to run without Rust.
//!
//! [`pack()`] archives the programs together with this one. On the other machine, `run.sh` unpacks
//! them and calls [`run()`], which takes its steps from `plan` and writes their results to `report`.

mod libtest;
mod pack;
mod plan;
mod report;
mod run;
mod step;

pub use pack::pack;
pub use run::run;

// The archive's folders.
const BENCHES: &str = "benches";
const EXAMPLES: &str = "examples";
const PYTHON: &str = "python";
const TESTS: &str = "tests";

/// What tests the Python extension beside it.
const TORCH_TESTS: &str = "test_torch.py";

/// The example that is timed among the benchmarks.
const GPT2: &str = "gpt2";
