//! The optimisations that the nested build asks of LLVM.
//!
//! The usual pipeline unrolls and vectorises for the host. It also has `globalopt` and `ipsccp`,
//! which take a static that only host code writes for a constant.

const CLEAN: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";

/// Drops what no `#[used]` item reaches.
const PRUNE: &str = "internalize,globaldce";

/// The options that make rustc's `--emit=llvm-ir` hold only what `#[used]` items reach, optimised.
pub fn optimisation() -> Vec<String> {
    let passes = [
        format!("{PRUNE},forceattrs,always-inline"),
        "function(sroa,instsimplify,lower-expect,simplifycfg),globaldce".to_owned(),
        format!("cgscc(devirt<4>(inline,function({CLEAN}))),globaldce"),
        format!("function({CLEAN},correlated-propagation,{CLEAN},adce)"),
        "globaldce,strip-dead-prototypes".to_owned(),
    ];
    let for_llvm = [
        // The nested build's own `llabs` is how code learns that it is on a device.
        "-force-attribute=llabs:alwaysinline",
        // Any function may wait for other threads, so no call may be copied into two branches.
        "-force-attribute=convergent",
        "-inline-threshold=1000",
    ];
    let fixed = [
        "-Copt-level=2",
        "-Ccodegen-units=1",
        // Besides lines, it has the layouts of types.
        "-Cdebuginfo=2",
        "-Cno-prepopulate-passes",
    ];
    (fixed.map(str::to_owned).into_iter())
        .chain(passes.map(|passes| format!("-Cpasses={passes}")))
        .chain(for_llvm.map(|option| format!("-Cllvm-args={option}")))
        .collect()
}

/// Leaves rustc's `words` to prune and no more, and gives the options with which LLVM's `opt` does
/// the rest of [`optimisation`].
pub fn hand_to_opt(words: &mut Vec<String>) -> Vec<String> {
    let values = |option| words.iter().filter_map(move |it| it.strip_prefix(option));
    let mut options = Vec::from_iter(values("-Cllvm-args=").map(str::to_owned));
    let passes = Vec::from_iter(values("-Cpasses=")).join(",");
    options.push(format!("-passes={passes}"));
    words.retain(|word| !word.starts_with("-Cpasses="));
    words.push(format!("-Cpasses={PRUNE}"));
    options
}
