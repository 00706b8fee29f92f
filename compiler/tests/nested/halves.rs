//! `half`'s functions within a dependency's. Only on x86 does `half` look for instructions as it runs.
#![cfg(target_arch = "x86_64")]

use crate::workspace::*;

/// Each crate has a function that rounds an `f64`, so that linking finds two copies of `half`'s.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.edit(
        "deep/Cargo.toml",
        "[features]",
        "[dependencies]\nhalf = '2'\n[features]",
    );
    workspace.edit(
        "deep/src/lib.rs",
        "pub fn add",
        "pub use half::f16;
        #[inline(never)] pub fn round(x: f64) -> f16 { f16::from_f64(x) }
        #[inline(never)] pub fn portably(x: f64) -> f16 { f16::from_f64_const(x) }
        #[inline] pub fn in_line(x: f64) -> f16 { f16::from_f64(x) }
        pub fn add",
    );
    workspace.edit(
        "helper/src/lib.rs",
        "pub fn read",
        "pub use renamed::{f16, in_line, portably};
        #[inline(never)] pub fn product(x: f64) -> f16 { f16::from_f64(x) * renamed::round(-x) }
        pub fn read",
    );
    workspace.edit("helper/src/lib.rs", "if mock::on_device()", "if true");
    workspace.set_kernel(
        "|x| helper::work([helper::product, helper::in_line, helper::portably]\
         .map(|f| f(f64::from(x) / 3.0).to_bits() as u32).iter().sum())",
    );
    workspace
}

#[test]
fn a_dependency_rounds_as_the_host_does_or_is_refused() {
    let workspace = workspace();
    let bitcode = "build.rustflags = ['-Cembed-bitcode=yes']";
    workspace.write(".cargo/config.toml", bitcode);
    // In an optimised crate rustc itself inlines, before LLVM can be told not to.
    let optimised = ["half", "deep", "helper"].map(|name| {
        let option = format!(" --config=profile.dev.package.{name}");
        format!("{option}.opt-level=3{option}.incremental=false")
    });
    let optimised = format!("run{}", optimised.concat());
    for line in ["run", &optimised] {
        let ir = succeed(&mut workspace.cargo(line));
        let count = |word| ir.split_whitespace().filter(|&it| it == word).count();
        // With F16C, `from_f64` rounds to an `f32` first, and `from_f64_const` does not.
        assert_eq!((count("f32_to_f16"), count("f16_mul")), (3, 1), "{ir}");
    }

    #[cfg(unix)]
    {
        let mut run = workspace.cargo(&optimised.replace("=3", "=2"));
        let output = fail(run.env("RUSTC_WRAPPER", workspace.detaching_wrapper()));
        assert!(output.contains("may reach `f16::from_f64`"), "{output}");
    }
}
