//! Which candidates the tuner runs, and what it remembers.

use chevrons::prelude::*;
use chevrons::{ErrorKind, Result, tune};
use std::process::Command;

#[kernel]
fn idle(fails: bool) {
    assert!(!fails);
}

/// Only the second candidate can be launched. It gives the choice, and how often anything was run.
fn search(job: &str, fails: bool) -> Result<(usize, usize)> {
    let mut runs = 0;
    Device::cpu().make_current();
    let run = |&threads: &usize| {
        runs += 1;
        launch!(idle<<<1, threads>>>(fails))
    };
    Ok((*tune(job, &[2000, 8, 3000], run)?, runs))
}

#[test]
fn an_answer_is_kept_but_an_error_is_not() {
    assert_eq!(search("kept", true).unwrap_err().kind(), ErrorKind::Panic);
    assert!(matches!(search("kept", false), Ok((8, 4..))));
    assert!(matches!(search("kept", false), Ok((8, 0))));
    let unfit = tune(
        "unfit",
        &[2000],
        |&threads| launch!(idle<<<1, threads>>>(false)),
    );
    assert_eq!(unfit.unwrap_err().kind(), ErrorKind::InvalidLaunch);
}

#[test]
fn another_process_finds_the_answer_in_the_cache() {
    if std::env::var_os("TUNER_CHILD").is_some() {
        return println!("ran: {}", search("stored", false).unwrap().1 > 0);
    }
    let cache = tempfile::tempdir().unwrap();
    for has_run in [true, false] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child
            .args(["tuner::another_process", "--nocapture"])
            .env("TUNER_CHILD", "1");
        let output = child.env("CHEVRONS_CACHE", cache.path()).output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(&format!("ran: {has_run}")),
            "{output:?}"
        );
    }
}

#[test]
fn a_candidate_that_is_passed_over_still_reports_its_panic() {
    Device::cpu().make_current();
    let found = tune("late", &[8, 2000], |&threads| {
        launch!(idle<<<1, 1>>>(threads > 8))?;
        launch!(idle<<<1, threads>>>(false))
    });
    assert_eq!(found.unwrap_err().kind(), ErrorKind::Panic);
}
