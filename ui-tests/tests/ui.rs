//! Each case is named for its mistake. `TRYBUILD=overwrite` records new messages.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
