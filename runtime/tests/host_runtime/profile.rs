//! `CHEVRONS_PROFILE`. No test here depends on how long anything takes.

use crate::support::*;
use chevrons::prelude::*;
use chevrons::{ErrorKind, Result};
use std::fs;

#[kernel]
fn bump(out: SliceMut<u32>) {
    out[thread_idx().x] += 1;
}

#[kernel]
fn mark<const WITH: char>(out: SliceMut<u32>) {
    out[1] = WITH as u32;
}

/// Launches `bump` 3 times and in 4 replays twice more, and `mark` once in each replay. It leaves the
/// last for the exit to wait for.
fn work() -> Result<()> {
    let (mut out, stream) = (Buffer::zeroed(2)?, Stream::new()?);
    launch!(bump<<<1, 1>>>(&mut out))?;
    launch!(bump<<<1, 1, 0, &stream>>>(&mut out))?;
    let graph = Graph::capture(|| {
        launch!(bump<<<1, 1>>>(&mut out))?;
        launch!(mark::<'"'><<<1, 1>>>(&mut out))?;
        launch!(bump<<<1, 1>>>(&mut out))
    })?;
    (0..3).try_for_each(|_| graph.launch())?;
    graph.launch_in(&stream)?;
    drop(graph);
    assert_eq!(out.to_vec()?, [10, '"' as u32]);
    launch!(bump<<<1, 1>>>(&mut out))
}

#[test]
fn the_table_has_every_launch_and_replay_on_every_device() {
    in_child(|_| work());
    for (index, child) in Child::for_each_device("").into_iter().enumerate() {
        let printed = child.env("CHEVRONS_PROFILE", "1").run();
        let headings = [
            "launches",
            "device ms",
            "compile ms",
            "registers",
            "variants",
        ];
        assert_has(&printed.stderr, &headings);
        assert_eq!(printed.stderr.lines().count(), 4, "{}", printed.stderr);
        for (kernel, launches) in [("profile::bump", "11"), ("profile::mark<'\"'>", "4")] {
            let row = printed.profile_of(kernel);
            assert_eq!(row[0], launches);
            assert!(
                row[1..4].iter().all(|it| it.parse::<f64>().is_ok()),
                "{row:?}"
            );
            match index {
                0 | 1 => assert_eq!(row[4..], ["-"; 3]),
                _ => assert!(row[4].parse::<u32>().unwrap() > 0 && row[5..] == ["1", "0"]),
            }
        }
    }
}

#[test]
fn the_trace_has_a_slice_for_each_launch_and_compilation() {
    in_child(|_| work());
    let folder = Scratch::new();
    let path = folder.join("é trace.json");
    for child in Child::for_each_device("") {
        let printed = child.env("CHEVRONS_PROFILE", &path).run();
        assert_has(&printed.stderr, &["launches", "é trace.json"]);
        let text = fs::read_to_string(&path).unwrap();
        let events = text
            .strip_prefix("[\n{")
            .unwrap()
            .strip_suffix("}\n]\n")
            .unwrap();
        let events = Vec::from_iter(events.split("},\n{"));
        assert_eq!(events.len(), text.lines().count() - 2);
        let slices = |name: &str| {
            let start = format!(r#""ph":"X","name":"{name}","#);
            events.iter().filter(|it| it.starts_with(&start)).count()
        };
        assert_eq!(slices("host_runtime::profile::bump"), 11);
        assert_eq!(slices(r#"host_runtime::profile::mark<'\"'>"#), 4);
        assert_eq!(slices("compile host_runtime::profile::bump"), 1);
        assert_has(
            &text,
            &[
                "process_name",
                r#""name":"stream "#,
                r#""block":"[1, 1, 1]""#,
            ],
        );
    }
}

#[test]
fn a_panic_is_reported_as_without_the_profile() {
    in_child(|_| {
        let mut out = Buffer::zeroed(1)?;
        let graph = Graph::capture(|| launch!(bump<<<1, 2>>>(&mut out)))?;
        launch!(bump<<<1, 2>>>(&mut out))?;
        for _ in 0..2 {
            assert_error(out.to_vec(), ErrorKind::Panic, &["the index is 1"]);
            graph.launch()?;
        }
        Ok(())
    });
    for child in Child::for_each_device("") {
        let printed = child.env("CHEVRONS_PROFILE", "on").run();
        assert_has(&printed.stderr, &["the index is 1"]);
        assert_eq!(printed.profile_of("bump")[0], "3");
    }
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    in_child(|_| {
        let parts = ["CHEVRONS_PROFILE", "no folder"];
        assert_error(work(), ErrorKind::Environment, &parts);
        Ok(())
    });
    let path = Scratch::new().join("no folder/trace.json");
    Child::new("").env("CHEVRONS_PROFILE", path).run();
}

#[test]
#[ignore = "needs the stand-in driver"]
fn it_makes_no_events_when_off_and_keeps_few_when_on_needs_simulator() {
    in_child(|_| {
        let mut out = Buffer::zeroed(1)?;
        (0..3000).try_for_each(|_| launch!(bump<<<1, 1>>>(&mut out)))
    });
    let most_events = |setting| {
        let trace = Child::new("").env("CHEVRONS_PROFILE", setting).trace();
        let live = trace.names().scan(0, |live, name| {
            *live +=
                i32::from(name == "cuEventCreate") - i32::from(name.starts_with("cuEventDestroy"));
            Some(*live)
        });
        live.max().unwrap()
    };
    assert!(most_events("off") <= 2);
    assert!((3..1100).contains(&most_events("on")));
}
