//! `cargo xtask clean-build` and `many-kernels`: what a program pays for having `chevrons` in it.
//!
//! Most of a clean build is other people's crates, chiefly cudarc, `syn` and the `zerocopy` of `half`, and code for
//! instances of `std`'s iterators and collections in the compiler and the runtime. To take much less, the default
//! build would need `half`, foreign code and the checked device as features. Measuring it needs Linux.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::cost::Cost;
use crate::process::{Run, cargo, root, target};
use crate::{Result, nvrtc};

const KERNELS: usize = 1000;

/// Prints the nanoseconds of one launch, or with no argument does nothing at all.
const MAIN: &str = r#"
use chevrons::prelude::*;

#[kernel]
fn store(value: u32, out: SliceMut<u32>) {
    out[0] = value;
}

fn main() -> chevrons::Result<()> {
    if std::env::args().len() == 1 {
        return Ok(());
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    assert!(!maps.contains("libnvrtc") && !maps.contains("libcuda"), "loaded before any launch");
    let (mut out, mut best) = (Buffer::zeroed(1)?, f64::INFINITY);
    for _ in 0..2000 {
        let start = std::time::Instant::now();
        (0..500).try_for_each(|_| launch!(store<<<1, 1>>>(1, &mut out)))?;
        best = best.min(start.elapsed().as_secs_f64());
        out.device().synchronize()?;
    }
    std::hint::black_box(mention as fn());
    println!("{} | {} | {:.1}", chevrons::kernels().count(), out.device(), best * 1e9 / 500.0);
    Ok(())
}
"#;

/// A crate outside the workspace, with its versions of everything. Its dependencies are not built
/// incrementally, just as those from a registry are not.
fn package(name: &str, dependency: &str, sources: &[(&str, String)]) -> Result<PathBuf> {
    let folder = target()?.join("footprint").join(name);
    fs::create_dir_all(folder.join("src/bin"))?;
    let manifest = format!(
        "package = {{ name = {name:?}, edition = \"2024\" }}\nworkspace = {{}}\n\
         profile.dev.package.\"*\".incremental = false\n\n[dependencies]\n{dependency}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    for (name, source) in sources {
        fs::write(folder.join(format!("src/bin/{name}.rs")), source)?;
    }
    Ok(folder)
}

fn chevrons() -> String {
    format!("chevrons.path = {:?}", root().join("runtime"))
}

pub fn clean_build() -> Result {
    let driver = r#"cudarc = { version = "0.19", default-features = false, features = ["std", "driver", "fallback-dynamic-loading", "cuda-13040"] }"#;
    let usual = r#"cudarc = { version = "0.19", features = ["cuda-version-from-build-system", "fallback-latest"] }"#;
    let context = "fn main() { cudarc::driver::CudaContext::new(0).unwrap(); }";
    let saxpy = fs::read_to_string(root().join("examples/saxpy.rs"))?;

    let ours = seconds_to_build(&package("saxpy", &chevrons(), &[("main", saxpy)])?)?;
    println!("CPU seconds of a clean debug build of saxpy: {ours:.1}");
    for (dependency, features) in [(driver, "only the driver"), (usual, "its default features")] {
        let theirs = seconds_to_build(&package("alone", dependency, &[("main", context.into())])?)?;
        println!(
            "  {:.2} times cudarc alone, with {features} ({theirs:.1})",
            ours / theirs
        );
    }
    Ok(())
}

fn seconds_to_build(package: &Path) -> Result<f64> {
    let cargo = |task| {
        let mut command = cargo(&[task, "--quiet"]);
        command.env("CARGO_TARGET_DIR", package.join("target"));
        command
            .env_remove("CARGO_PROFILE_DEV_DEBUG")
            .env("RUSTC_WRAPPER", "");
        command.current_dir(package);
        command
    };
    cargo("fetch").run()?;
    cargo("clean").run()?;
    let cost = Cost::of(&mut cargo("build"))?;
    cargo("clean").run().map(|()| cost.seconds)
}

pub fn many_kernels() -> Result {
    let each =
        |text: &str| String::from_iter((0..KERNELS).map(|n| text.replace('@', &n.to_string())));
    let plain = each("#[kernel] fn k@(out: SliceMut<usize>) { out[0] = @; }\n");
    let generic = "#[kernel] fn k<const N: usize>(out: SliceMut<usize>) { out[0] = N; }";
    let mentions = each("std::hint::black_box(kernel_of!(k::<@>));\n");
    let sources = [
        ("one", format!("{MAIN}fn mention() {{}}")),
        ("plain", format!("{MAIN}{plain}fn mention() {{}}")),
        (
            "generic",
            format!("{MAIN}{generic}\nfn mention() {{\n{mentions}}}"),
        ),
    ];
    let package = package("many-kernels", &chevrons(), &sources)?;
    let mut build = cargo(&["build", "--release", "--target-dir"]);
    build.arg(target()?).current_dir(package).run()?;

    let release = target()?.join("release");
    let mut best = [f64::INFINITY; 3];
    for _ in 0..300 {
        for (best, (name, _)) in best.iter_mut().zip(&sources) {
            let start = Instant::now();
            Command::new(release.join(name)).status()?;
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!(
        "| Program | Start to exit, ms | More than the first | Kernels | Device | Launch, ns |"
    );
    println!("|---|---|---|---|---|---|");
    for (time, (name, _)) in best.iter().zip(&sources) {
        let mut program = Command::new(release.join(name));
        program.arg("launch").env("CHEVRONS_CACHE", "off");
        let launch = program
            .env("CHEVRONS_NVRTC", nvrtc::find_or_install()?)
            .read()?;
        println!("| {name} | {time:.2} | {:.2} | {launch} |", time - best[0]);
    }
    Ok(())
}
