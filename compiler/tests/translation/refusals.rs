//! What a device cannot do is refused at the user's line.

use crate::build::{Profile, fixture};
use chevrons_compiler::rustc::Refusal;

fn refusal(kernel: &str, profile: Profile) -> &'static Refusal {
    fixture("refused", profile)
        .import(kernel)
        .as_ref()
        .expect_err(kernel)
}

/// The line of the fixture that ends in this comment.
fn line_of(comment: &str) -> u32 {
    let mut lines = (1..).zip(include_str!("fixtures/refused.rs").lines());
    lines
        .find(|it| it.1.ends_with(&format!("// {comment}")))
        .unwrap()
        .0
}

#[test]
fn each_names_its_cause_and_its_line() {
    for (kernel, cause) in [
        ("heap", "use the heap"),
        ("mutable_static", "`refused::COUNT`, which can change"),
        ("atomic_static", "`refused::SEEN`, which can change"),
        ("static_in_a_table", "`refused::SEEN`, which can change"),
        ("thread_local", "the thread-local `refused::OWN`"),
        ("only_unwinding", "`refused::SEEN`, which can change"),
        ("only_hooked", "`refused::SEEN`, which can change"),
        ("only_shown", "the thread-local `refused::OWN`"),
        ("catching", "catch a panic"),
        ("output", "input or output"),
        ("clock", "operating system"),
        ("assembly", "the host's assembly"),
        ("foreign", "call `getpid`"),
        ("unprintable", "print this"),
    ] {
        for profile in [Profile::Debug, Profile::Release] {
            let refusal = refusal(kernel, profile);
            assert!(refusal.message.contains(cause), "{kernel}: {refusal}");
            let lines = Vec::from_iter(
                refusal
                    .calls
                    .iter()
                    .filter(|it| it.location.file.ends_with("refused.rs")),
            );
            assert_eq!(
                lines.last().map(|it| it.location.line),
                Some(line_of(kernel)),
                "{kernel}: {refusal}"
            );
        }
    }
}

#[test]
fn the_calls_lead_from_the_kernel() {
    let refusal = refusal("heap", Profile::Debug);
    assert_eq!(refusal.location.as_ref().unwrap().line, line_of("heap"));
    let calls = refusal
        .calls
        .iter()
        .map(|it| (&*it.function, it.location.line));
    let calls = Vec::from_iter(calls.skip_while(|it| it.1 != line_of("kernel")).skip(1));
    assert_eq!(
        calls[..2],
        [
            ("refused::outer", line_of("outer")),
            ("refused::inner", line_of("heap"))
        ]
    );
    assert!(
        self::refusal("behind_a_pointer", Profile::Debug)
            .message
            .contains("heap")
    );
}

#[test]
fn what_another_crate_has_is_asked_for() {
    let [symbol] = &refusal("lacking", Profile::Release).missing[..] else {
        panic!("one symbol is missing");
    };
    assert!(symbol.contains("from_utf8"), "{symbol}");
    assert!(refusal("heap", Profile::Release).missing.is_empty());
}

#[test]
fn all_missing_statics_are_asked_for_at_once() {
    let missing = &refusal("lacking_statics", Profile::Release).missing;
    assert_eq!(missing, &["FIRST", "SECOND"]);
}
