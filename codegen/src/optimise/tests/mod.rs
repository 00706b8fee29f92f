//! Random kernels of index arithmetic, run before and after tuning. Each is tuned for one launch,
//! and then tried on every other that its guard lets through.
//!
//! `CHEVRONS_TEST_KERNELS` sets how many there are.

mod generate;
mod interpret;
mod random;

use super::{flatten, tune};
use crate::cpp;
use crate::facts::Options;
use crate::guard::{Fit, Input};
use crate::ir::{ExprKind, Function, StmtKind, each_stmt, every_node};
use generate::kernel;
use interpret::{Launch, run};
use random::Random;

fn checks_and_narrowings(kernel: &Function) -> (usize, usize) {
    let (mut body, mut checks, mut narrowings) = (kernel.body.clone(), 0, 0);
    each_stmt(&mut body, &mut |stmt| {
        checks += usize::from(matches!(stmt.kind, StmtKind::Panic(..)));
    });
    every_node(&mut body, &mut |node| {
        narrowings += usize::from(matches!(node.kind, ExprKind::Exact(..)));
    });
    (checks, narrowings)
}

#[test]
fn a_tuned_kernel_stores_and_panics_as_the_plain_one_does() {
    let count = std::env::var("CHEVRONS_TEST_KERNELS").map_or(200, |n| n.parse().unwrap());
    let (mut removed, mut narrowed, mut accepted, mut refused) = (0, 0, 0, 0);
    for seed in 0..count {
        let random = Random::new(seed);
        let mut module = kernel(&random);
        let flat = flatten(&mut module);
        let witness = Launch::random(&module, &random);
        let read = |input| witness.read(input);
        let (general, special) = (
            tune(&module, &flat, None),
            tune(&module, &flat, Some(&read)),
        );
        assert!(general.guard.inputs.is_empty(), "seed {seed}");
        let (before, after) = (
            checks_and_narrowings(&general.kernel),
            checks_and_narrowings(&special.kernel),
        );
        removed += before.0.saturating_sub(after.0);
        narrowed += after.1;

        for attempt in 0..12 {
            let launch = match attempt {
                0 => witness.clone(),
                _ => witness.near(&module, &random),
            };
            let inputs =
                Vec::from_iter(special.guard.inputs.iter().map(|&i: &Input| launch.read(i)));
            let fit = special.guard.fit(&inputs);
            assert!(attempt > 0 || fit == Fit::Tight, "seed {seed}: {fit:?}");
            *if fit == Fit::Wrong {
                &mut refused
            } else {
                &mut accepted
            } += 1;
            for _ in 0..4 {
                let thread = launch.thread(&random);
                let expected = run(&module, module.kernel(), &launch, thread);
                for tuned in [&general, &special]
                    .into_iter()
                    .take(1 + usize::from(fit != Fit::Wrong))
                {
                    let found = run(&module, &tuned.kernel, &launch, thread);
                    assert!(
                        found == expected,
                        "seed {seed}, {launch:?}, {thread:?}\n{found:?}\nis not\n{expected:?}\n{}",
                        cpp::emit(&module, tuned, "k", Options::default())
                    );
                }
            }
        }
    }
    // The kernels are of no use unless they give the proofs work, and the guards both answers.
    let count = count as usize;
    let figures = [removed, narrowed, accepted, refused];
    assert!(
        figures.iter().all(|&figure| figure > count / 2),
        "{figures:?}"
    );
}
