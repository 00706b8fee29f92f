//! `cargo xtask toolchains`: kernels as other versions of Rust and LLVM, and other hosts, build them.
//!
//! It needs micromamba.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::process::{Run, cargo_at, target};
use crate::{Result, conda, opt};

/// Hosts whose programs cannot run here but whose IR can, each with the Rust for which conda-forge has
/// its standard library. That for Arm Linux is too old for `chevrons`, but not for the compiler's fixtures.
const ARM_LINUX: Host = ("aarch64-unknown-linux-gnu", &["rust=1.94"]);
const ARM_MACOS: Host = ("aarch64-apple-darwin", &NEWEST);
const WINDOWS: Host = ("x86_64-pc-windows-msvc", &NEWEST);

type Host = (&'static str, &'static [&'static str]);

/// With this host's library, for macros and for the programs that give the expected values.
const NEWEST: [&str; 2] = ["rust", "rust-std-x86_64-unknown-linux-gnu"];

const KERNELS: [&str; 4] = ["test", "--locked", "--package=chevrons", "--test=kernels"];

/// `all` adds what takes too long for CI.
pub fn run(all: bool) -> Result {
    let start = Instant::now();
    let step = |title: &str| println!("\n-- {title} (at {} s)", start.elapsed().as_secs());
    let folder = target()?.join("toolchains");
    let newest = Newest::install(&folder)?;
    conda::install(&folder.join("llvm"), &["libllvm23"])?;
    let other_llvm = [
        ("CHEVRONS_OPT", env::current_exe()?),
        (opt::LIBRARY, folder.join("llvm/lib/libLLVM-23.so")),
    ];

    step(&Command::new(newest.rustc()).arg("--version").read()?);
    // The rest of the suite has NVRTC compile the same kernels.
    let once = ["--", "--quiet", "--skip=compiles::"];
    let mut outcomes = vec![newest.simulated(&KERNELS)?.args(once).run()];

    step("LLVM 23");
    let mut kernels = newest.simulated(&KERNELS)?;
    outcomes.push(kernels.args(once).envs(other_llvm.clone()).run());

    step(ARM_LINUX.0);
    // That Rust has other formatting functions than any that `chevrons` supports.
    let kernels = [
        "threads::",
        "--skip=a_thread_prints",
        "--skip=leaves_out_only",
    ];
    outcomes.push(translation_for(&folder, ARM_LINUX)?.args(kernels).run());

    if all {
        for host in [ARM_MACOS, WINDOWS] {
            step(host.0);
            // On Arm it is another function than the one that it is compared with.
            outcomes.push(
                translation_for(&folder, host)?
                    .arg("--skip=host_vectors")
                    .run(),
            );
        }
        step("The compiler's fixtures on LLVM 23");
        outcomes.push(translation()?.envs(other_llvm).run());
        step("A library of kernels for Arm macOS");
        let library = [
            "build",
            "--locked",
            "--package=chevrons-link-tests",
            "--lib",
        ];
        outcomes.push(newest.cargo(&library).args(["--target", ARM_MACOS.0]).run());
    }
    step("Done");
    outcomes.into_iter().collect()
}

fn translation() -> Result<Command> {
    let mut tests = Command::new(env::current_exe()?);
    tests.args(["test", "--package=chevrons-compiler", "--test=translation"]);
    Ok(tests)
}

/// Those tests on the IR for another host, ready for the harness's arguments.
fn translation_for(folder: &Path, (host, rust): Host) -> Result<Command> {
    let (sysroot, package) = (folder.join(host), format!("rust-std-{host}"));
    conda::install(&sysroot, &[&["--no-deps", &package], rust].concat())?;
    let mut tests = translation()?;
    tests.env("CHEVRONS_TEST_RUSTC", sysroot.join("bin/rustc"));
    tests.env("CHEVRONS_TEST_TARGET", host).arg("--");
    Ok(tests)
}

/// The newest Rust that conda-forge has, with a target folder of its own.
struct Newest {
    sysroot: PathBuf,
    target: PathBuf,
}

impl Newest {
    fn install(folder: &Path) -> Result<Self> {
        let (sysroot, target) = (folder.join("rust"), folder.join("build"));
        let more = ["--no-deps", "rust-std-aarch64-apple-darwin"];
        conda::install(&sysroot, &[more, NEWEST].concat())?;
        Ok(Self { sysroot, target })
    }

    fn rustc(&self) -> PathBuf {
        self.sysroot.join("bin/rustc")
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = cargo_at(self.sysroot.join("bin/cargo"), arguments);
        cargo.env("RUSTC", self.rustc());
        cargo.env("CARGO_TARGET_DIR", &self.target);
        // These only save time. The nested build has debug information regardless.
        cargo.envs([
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
            ("CARGO_INCREMENTAL", "0"),
        ]);
        cargo
    }

    fn simulated(&self, arguments: &[&str]) -> Result<Command> {
        let mut cargo = self.cargo(arguments);
        crate::simulator::attach(&mut cargo)?;
        Ok(cargo)
    }
}
