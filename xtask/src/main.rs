//! The project's development tasks. `USAGE` lists them, and `docs/testing.md` introduces the main ones.

mod acceptance;
mod bench;
mod build_time;
mod conda;
mod corpus;
mod cost;
mod driver;
pub(crate) mod environment;
mod footprint;
mod fuzz;
mod kit;
mod needs;
mod nvrtc;
mod opt;
mod process;
mod scaling;
mod simulator;
mod suites;
mod test;
mod toolchains;
mod wheel;
mod windows;
mod workspace;

/// Where the runtime's search for NVRTC looks for its environment.
mod base {
    pub(crate) use crate::environment;
}

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: cargo xtask TASK

  test [ARGUMENT..]             run the tests, on the simulator where there is no GPU; it takes
                                `--all`, `--long`, `--no-simulator` and `cargo test`'s arguments
  simulate COMMAND..            run a command with the simulator as its CUDA driver
  test-simulator                run the simulator's own tests
  nvrtc [VERSION]               print the path of NVRTC, or of `12.9`, `13.0` or `newest`,
                                installing it under target/ if needed
  nvcc                          print the path of nvcc 13.0, installing it likewise
  acceptance FOLDER [PREFIX..]  run a folder's programs as a user's crate, in debug and release
  fuzz [OPTION..]               compare random programs with rustc: `--seed N`, `--functions N`
  corpus [OPTION..] [PREFIX..]  run the examples of `core` in kernels: `--seed N`, `--examples N`
  bench [OPTION..] [KERNEL..]   compare kernels with hand-written CUDA C++; see `--help`
  nvdisasm                      print the path of nvdisasm, installing it likewise
  build-time                    measure what the macros add to `cargo check` and to a build
  scaling                       measure how translation grows with the size of a kernel
  clean-build                   measure a clean build of saxpy, against one of cudarc alone
  many-kernels                  measure start-up and launches with 1,000 kernels
  hardware-kit [--debug]        pack the programs for a GPU machine that has no Rust
  toolchains [--all]            test kernels on the newest Rust, on LLVM 23 and on aarch64 Linux
  windows-check                 check the workspace for x86_64-pc-windows-msvc
  wine                          run the identity test, linked with /OPT:ICF, under wine";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["test", ref arguments @ ..] => test::run(arguments),
        ["simulate", program, ref arguments @ ..] => simulator::simulate(program, arguments),
        ["test-simulator"] => simulator::test(),
        ["nvrtc"] => nvrtc::find_or_install().map(|path| println!("{}", path.display())),
        ["nvrtc", version] => nvrtc::install(version).map(|path| println!("{}", path.display())),
        ["nvcc"] => nvrtc::install_nvcc().map(|path| println!("{}", path.display())),
        ["acceptance", folder, ref prefixes @ ..] => acceptance::run(folder.as_ref(), prefixes),
        ["fuzz", ref options @ ..] => fuzz::run(options),
        ["corpus", ref arguments @ ..] => corpus::run(arguments),
        ["bench", ref arguments @ ..] => bench::run(arguments),
        ["nvdisasm"] => bench::nvdisasm().map(|path| println!("{}", path.display())),
        ["build-time"] => build_time::run(),
        ["scaling"] => scaling::run(),
        ["clean-build"] => footprint::clean_build(),
        ["many-kernels"] => footprint::many_kernels(),
        ["hardware-kit"] => kit::pack(true),
        ["hardware-kit", "--debug"] => kit::pack(false),
        // What the kit's `run.sh` calls.
        ["run-kit", ref arguments @ ..] => kit::run(arguments),
        ["windows-check"] => windows::check(),
        ["toolchains"] => toolchains::run(false),
        ["toolchains", "--all"] => toolchains::run(true),
        // What the nested build calls, when that task has named this program as LLVM's `opt`.
        ["-S", input, "-o", output, ref options @ ..] => opt::run(input, output, options),
        ["wine"] => windows::identity_under_wine(),
        _ => Err(USAGE.into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
