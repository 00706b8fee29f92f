//! Kernels with very many checks.

use crate::launch::Launch;
use crate::{interpret, panics, specialise};
use chevrons_compiler::guard::{Fit, Guard};
use chevrons_compiler::ir::Module;
use chevrons_compiler::passes::prove;

/// Each index comes from the one before, `OLD`, by `instruction`, and must be at most `limit`. `v0`
/// is a length, `v1` is the thread's index, and `NEXT` is another integer of the launch each time.
fn chain(count: usize, instruction: &str, limit: &str) -> Module {
    let mut text = format!(
        "parameter p0 \"y\" writes
        parameter p1 \"lengths\" bytes {} 8
        message t0 index []
        function f0 \"k\" () {{
        b0:
          v0: i64 = load 8 p1
          v2: i32 = thread_index 0:i32
          v1: i64 = zext v2
          jump -> b1(v1)\n",
        8 * count
    );
    for step in 0..count {
        let [start, passed, failed, next] = [1, 2, 3, 4].map(|it| 3 * step + it);
        let [old, new, test] = [3, 4, 5].map(|it| 3 * step + it);
        let blocks = format!(
            "b{start}(v{old}: i64):
              v{new}: i64 = {instruction}
              v{test}: bool = ule v{new}, {limit}
              branch v{test} -> b{passed}, b{failed}
            b{passed}:
              store 8 p0, v{new}
              jump -> b{next}(v{new})
            b{failed}:
              panic t0\n"
        );
        let blocks = blocks.replace("OLD", &format!("v{old}"));
        text += &blocks.replace("NEXT", &format!("p1+{}", 8 * step));
    }
    text += &format!("b{}(v{}: i64):\nreturn\n}}", 3 * count + 1, 3 * count + 3);
    text.parse().unwrap()
}

#[test]
fn long_chains_of_checks_need_no_deep_stack() {
    const COUNT: usize = 500;
    let launch = Launch::random(&mut fastrand::Rng::with_seed(1));
    for (instruction, limit, left) in [
        ("add OLD, 1:i64", "1000000:i64", 0..=0),
        ("load 8 p0", "OLD", COUNT..=COUNT),
        ("umin OLD, v0", "v0", 0..=0),
        ("mul OLD, v1", "v0", 1..=COUNT),
        ("and OLD, v0", "v1", 0..=COUNT - 1),
    ] {
        let original = chain(COUNT, instruction, limit);
        let (_, module, guard) = specialise(original.clone(), &|module| {
            prove::run(module, Some(&|it| launch.read(it)))
        });
        assert!(left.contains(&panics(&module)), "{instruction}");
        assert_eq!(launch.fit(&guard), Fit::Tight);
        let run = |module| interpret::run(module, &launch, [0; 6], 3 * COUNT);
        assert!(run(&original) == run(&module), "{instruction}");
    }
}

#[test]
fn the_checks_stay_if_their_guard_would_be_too_large() {
    for (count, left, inputs) in [(20, 0, 20), (Guard::INPUTS + 1, Guard::INPUTS + 1, 0)] {
        let (_, module, guard) = specialise(chain(count, "load 8 NEXT", "9:i64"), &|it| {
            prove::run(it, Some(&|_| 1))
        });
        assert_eq!((panics(&module), guard.inputs.len()), (left, inputs));
    }
}
