//! Specialises random kernels on a launch, and runs them before and after on launches that the guard
//! accepts. `CHEVRONS_TEST_KERNELS` sets how many there are, and `CHEVRONS_TEST_SEED` the first.

mod batches;
mod expressions;
mod generate;
mod interpret;
mod large;
mod launch;
mod loops;

use chevrons_compiler::guard::{Fit, Guard};
use chevrons_compiler::ir::{Edge, Exit, Module, Terminator, verify};
use chevrons_compiler::passes::{batch, checked, inline, merge, outcomes, prove, simplify, sink};
use interpret::{End, Trace};
use launch::Launch;

/// The blocks that a thread may go through.
const TIME: usize = 200;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn panics(module: &Module) -> usize {
    let blocks = module.functions[Module::KERNEL].blocks.values();
    blocks
        .filter(|it| matches!(it.terminator.exit, Exit::Panic(_)))
        .count()
}

/// A thread that ran out of time is compared as far as it got.
fn agree(before: &Trace, after: &Trace) -> bool {
    match (&before.1, &after.1) {
        (_, End::Undefined(_)) => false,
        (End::OutOfTime, End::OutOfTime) => before.0.iter().zip(&after.0).all(|(a, b)| a == b),
        (End::OutOfTime, _) => after.0.starts_with(&before.0),
        _ => before == after,
    }
}

/// Gives the kernel before and after the passes around `prove`, and its guard.
fn specialise(mut module: Module, aim: &dyn Fn(&mut Module) -> Guard) -> (Module, Module, Guard) {
    checked("simplify", &mut module, simplify::run);
    checked("inline", &mut module, inline::run);
    let plain = module.clone();
    checked("outcomes", &mut module, outcomes::run);
    let guard = checked("prove", &mut module, aim);
    checked("batch", &mut module, batch::run);
    checked("merge", &mut module, merge::run);
    checked("sink", &mut module, sink::run);
    (plain, module, guard)
}

/// Takes out the checks that were not proved, which would stop most threads before those that were.
fn drop_unproved(original: &mut Module, proved: &Module) {
    let blocks = proved.functions[Module::KERNEL]
        .blocks
        .values()
        .map(|it| &it.terminator);
    let kept = Vec::from_iter(
        blocks
            .filter(|it| it.exit == Exit::Panic(generate::OPTIONAL))
            .map(|it| it.at),
    );
    for function in original.functions.values_mut() {
        for id in function.blocks.ids() {
            let edges = &function.blocks[id].terminator.edges;
            let passes = |edge: &&Edge| !kept.contains(&function.blocks[edge.to].terminator.at);
            if let ([_, _], [edge]) = (&edges[..], &Vec::from_iter(edges.iter().filter(passes))[..])
            {
                function.blocks[id].terminator = Terminator::jump((*edge).clone());
            }
        }
    }
}

/// Gives the panics in the kernel before and after.
fn try_kernel(seed: u64) -> [usize; 2] {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let (mut original, first) = (generate::kernel(rng), Launch::random(rng));
    verify(&original).unwrap();
    let read = |input| first.read(input);
    let kind = rng.u8(..6);
    let aim = |module: &mut Module| match kind {
        0 => prove::run_as_expected(module),
        _ => prove::run(module, (kind > 1).then_some(&read)),
    };
    let (mut plain, mut module, mut guard) = specialise(original.clone(), &aim);
    for _ in 0..rng.u8(..4) {
        drop_unproved(&mut original, &module);
        (plain, module, guard) = specialise(original.clone(), &aim);
    }
    assert!(kind == 0 || first.fit(&guard) == Fit::Tight, "seed {seed}");
    let launches = std::iter::repeat_with(|| Launch::random(rng)).take(200);
    let Some(mut loose) = [first]
        .into_iter()
        .chain(launches)
        .find(|it| it.fit(&guard) != Fit::Wrong)
    else {
        return [0; 2];
    };
    for _ in 0..30 {
        let launch = loose.tightened(&guard);
        for _ in 0..2 {
            let position = launch.position(rng);
            let before = interpret::run(&original, &launch, position, TIME);
            let time = if before.1 == End::OutOfTime {
                TIME
            } else {
                2 * TIME
            };
            let after = interpret::run(&module, &launch, position, time);
            assert!(
                agree(&before, &after),
                "{plain}became
{module}seed {seed}, {launch:?}, {position:?}
{before:?}
{after:?}"
            );
        }
        (0..4).for_each(|_| loose.stretch(&guard, rng));
    }
    [&plain, &module].map(panics)
}

#[test]
fn the_passes_change_no_store_and_no_panic() {
    let (first, count) = (
        setting("CHEVRONS_TEST_SEED", 0),
        setting("CHEVRONS_TEST_KERNELS", 100),
    );
    let counts = (first..first + count).map(try_kernel);
    let [before, after] = counts.fold([0; 2], |all, it| [all[0] + it[0], all[1] + it[1]]);
    println!("{after} of {before} checks are left");
    assert!(count < 100 || 4 * after < 3 * before);
}
