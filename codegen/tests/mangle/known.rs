//! Chosen signatures, each with its symbol and what a profiler shows for it.

use std::process::Command;

use crate::cpp::Unit;
use crate::notation::Signature;
use crate::nvrtc::lowered_names;

const CASES: &[(&str, &str, &str)] = &[
    ("app::idle()", "_ZN3app4idleEv", "app::idle()"),
    (
        "app::saxpy(f32, chevrons::Slice<f32>, chevrons::SliceMut<f32>)",
        "_ZN3app5saxpyEfN8chevrons5SliceIfEENS0_8SliceMutIfEE",
        "app::saxpy(float, chevrons::Slice<float>, chevrons::SliceMut<float>)",
    ),
    (
        "app::sum::tiled<f32, 256u64>(chevrons::Slice<$0>, chevrons::Array<$0, #1>)",
        "_ZN3app3sum5tiledIfLy256EEEvN8chevrons5SliceIT_EENS2_5ArrayIS4_XT0_EEE",
        "void app::sum::tiled<float, 256ull>(chevrons::Slice<float>, chevrons::Array<float, 256ull>)",
    ),
    (
        "app::widths(i8, i64, u64, char)",
        "_ZN3app6widthsEaxyDi",
        "app::widths(signed char, long long, unsigned long long, char32_t)",
    ),
    (
        "app::least<-170141183460469231731687303715884105728i128, 1bool>()",
        "_ZN3app5leastILnn170141183460469231731687303715884105728ELb1EEEvv",
        "void app::least<(__int128)-170141183460469231731687303715884105728, true>()",
    ),
    (
        "app::rows(*const [f32; 4], *mut [const f32; 4], const const i32, [u8; 2])",
        "_ZN3app4rowsEPA4_KfS2_iPh",
        "app::rows(float const (*) [4], float const (*) [4], int, unsigned char*)",
    ),
    (
        "std::fill(std::Cell, std::num::Wrapping<std::Cell>)",
        "_ZSt4fillSt4CellNSt3num8WrappingIS_EE",
        "std::fill(std::Cell, std::num::Wrapping<std::Cell>)",
    ),
    (
        "app::r#type::größe(app::type::Maß)",
        "_ZN3app4type17gr_U00F6__U00DF_eENS0_9Ma_U00DF_E",
        "app::type::gr_U00F6__U00DF_e(app::type::Ma_U00DF_)",
    ),
    (
        "app::map<app::run::{{closure}}>($0)",
        "_ZN3app3mapINS_3run10_U_closureEEEvT_",
        "void app::map<app::run::_U_closure>(app::run::_U_closure)",
    ),
];

fn signatures() -> Vec<Signature> {
    CASES.iter().map(|case| Signature::parse(case.0)).collect()
}

pub fn demangle(symbols: &[String]) -> Vec<String> {
    let output = Command::new("c++filt").args(symbols).output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    output.lines().map(str::to_owned).collect()
}

#[test]
fn symbols_are_as_listed() {
    for (signature, case) in signatures().iter().zip(CASES) {
        assert_eq!(signature.mangle(), case.1);
    }
}

#[test]
#[ignore = "needs c++filt"]
fn symbols_demangle_needs_binutils() {
    let symbols: Vec<_> = signatures().iter().map(Signature::mangle).collect();
    let expected: Vec<_> = CASES.iter().map(|case| case.2).collect();
    assert_eq!(demangle(&symbols), expected);
}

#[test]
#[ignore = "needs CHEVRONS_NVRTC"]
fn symbols_match_needs_nvrtc() {
    for signature in signatures() {
        let symbol = signature.mangle();
        let unit = Unit::of(&[signature]);
        assert_eq!(lowered_names(&unit.source, &unit.expressions), [symbol]);
    }
}
