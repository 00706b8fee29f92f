//! A short run of the generator. `cargo xtask fuzz` makes long ones.

use std::process::Command;

#[test]
fn random_functions_agree_with_and_without_overflow_checks() {
    let output = Command::new(env!("CARGO_BIN_EXE_fuzz"))
        .args(["--seed", "0", "--functions", "120", "--batch", "60"])
        .output()
        .unwrap();
    let [report, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{report}{errors}");
    assert!(report.contains("\n120 functions agree"), "{report}");
}
