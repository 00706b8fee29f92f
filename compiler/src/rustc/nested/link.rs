//! Links bitcode with the standard library's, and prints it.
//!
//! Link-time optimisation is the only way in which stable rustc reads bitcode. The modules ride in
//! the rlib of a dummy crate, so that their own dependencies, which have none, stay out of it.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use super::error::{At, Result};
use super::{RealBuild, archive, opt, process};

/// rustc ignores `-Cpasses` in this stage. LLVM's pipeline for level 1 removes dead code and infers
/// attributes, but does not inline, unroll or vectorise, so the panic functions keep their calls.
const LINK: &[&str] = &[
    "--crate-type=staticlib",
    "-Clto=fat",
    "-Copt-level=1",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    // These take a static that only host code writes for a constant.
    "-Cllvm-args=-opt-disable=globalopt,ipsccp",
    // Without `link`, rustc skips the whole stage.
    "--emit=llvm-ir,link",
];

/// `core` alone links in a fraction of the time.
const WITHOUT_STD: &str = "#![no_std]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    unsafe extern \"Rust\" { safe fn stop(info: &core::panic::PanicInfo) -> !; }
    stop(info)
}
";

/// LLVM text that has at least what `symbols` reach in `modules`, `core` and perhaps `std`.
pub fn link(
    build: &RealBuild,
    modules: &[&[u8]],
    symbols: &BTreeSet<String>,
    with_std: bool,
    scratch: &Path,
) -> Result<String> {
    let compile = |name: &str, source: &str, options: &[&str]| {
        let file = format!("{name}.rs");
        fs::write(scratch.join(&file), source).at(scratch)?;
        let words = build.arguments.only(&["--target", "--sysroot"]);
        let mut rustc = process::rustc(&build.rustc, &words, scratch)?;
        rustc.args([
            &file,
            "--edition=2024",
            "-Cpanic=abort",
            "--cap-lints=allow",
        ]);
        let task = "link the code that kernels need from other crates";
        process::succeed(rustc.args(options).current_dir(scratch), task)
    };
    let units = format!("-Ccodegen-units={}", modules.len().max(1));
    compile(
        "carrier",
        &carrier(modules.len()),
        &["--crate-type=rlib", &units],
    )?;
    let rlib = scratch.join("libcarrier.rlib");
    archive::replace_rust_objects(&rlib, modules).at(&rlib)?;

    // The importer takes the first unit's folder for the user's workspace.
    let workspace = env::current_dir().at(Path::new("."))?;
    let remap = format!(
        "--remap-path-prefix={}={}",
        scratch.display(),
        workspace.display()
    );
    let options = [LINK, &["--extern=carrier=libcarrier.rlib", &remap]].concat();
    compile("roots", &roots(symbols, with_std), &options)?;
    let text = scratch.join("roots.ll");
    opt::rewrite(&text, &[])?;
    fs::read_to_string(&text).at(&text)
}

/// A crate that has `count` object files.
fn carrier(count: usize) -> String {
    let unit = |number| format!("pub mod unit_{number} {{ pub fn filler() {{}} }}\n");
    "#![no_std]\n".to_owned() + &(0..count).map(unit).collect::<String>()
}

/// A crate that exports the address of each symbol. To the linker a static will pass for a function.
fn roots(symbols: &BTreeSet<String>, with_std: bool) -> String {
    let mut source = String::from(if with_std { "" } else { WITHOUT_STD });
    source += "extern crate carrier;\n";
    // Stable Rust cannot name an intrinsic, and no library defines one.
    let symbols = symbols.iter().filter(|symbol| !symbol.starts_with("llvm."));
    for (number, symbol) in symbols.enumerate() {
        source += &format!(
            "unsafe extern \"C\" {{ #[link_name = {symbol:?}] fn symbol_{number}(); }}\n\
             #[unsafe(no_mangle)] static CHEVRONS_ROOT_{number}: unsafe extern \"C\" fn() = symbol_{number};\n"
        );
    }
    source
}
