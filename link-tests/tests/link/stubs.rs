//! What binary tools and a debugger see of a kernel's host stub.

use std::process::Command;

use crate::tools::stdout;

const PROGRAM: &str = env!("CARGO_BIN_EXE_registry");

#[test]
#[ignore = "needs nm"]
fn each_instantiation_has_a_stub_that_demangles_needs_binutils() {
    let symbols = stdout(Command::new("nm").args(["--demangle", "--defined-only", PROGRAM]));
    let stubs = |name| {
        let functions = symbols.lines().filter_map(|line| {
            let (_, symbol) = line.split_once(" t ").or(line.split_once(" T "))?;
            symbol.contains("chevrons_link_tests::").then_some(symbol)
        });
        let stub = format!("::__device_stub__{name}");
        functions.filter(|symbol| symbol.ends_with(&stub)).count()
    };
    assert_eq!(stubs("saxpy"), 1);
    assert_eq!(stubs("fill"), 2);
}

#[test]
#[ignore = "needs gdb"]
fn a_breakpoint_on_the_kernel_is_in_its_body_needs_gdb() {
    let mut gdb = Command::new("gdb");
    gdb.args(["--batch", "--nx", PROGRAM]);
    // Depending on its version, gdb wants a Rust function's whole path or takes its name.
    for scope in ["", "chevrons_link_tests::", "chevrons_link_tests::_::"] {
        gdb.args(["-ex", &format!("break {scope}saxpy")]);
    }
    gdb.args(["-ex", "run", "-ex", "info breakpoints"]);
    let session = stdout(gdb.env("CHEVRONS_DEVICE", "cpu"));
    assert!(session.contains("::saxpy (a=2, "), "{session}");
    assert!(session.contains("let i = global_idx().x;"), "{session}");
    assert!(!session.contains("__device_stub__"), "{session}");
}
