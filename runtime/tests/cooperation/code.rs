//! What the calls compile to. Needs NVRTC, but no driver.

use crate::atomics::float_steps;
use chevrons::ErrorKind;
use chevrons::prelude::*;

/// The instructions of a kernel's own PTX, without their operands.
fn opcodes(kernel: &Kernel, architecture: &str) -> Vec<String> {
    let compiled = kernel
        .__compile_quick(architecture, None)
        .unwrap_or_else(|e| panic!("{e}"));
    let (_, entry) = compiled.ptx().split_once(".entry").unwrap();
    let (entry, _) = entry.split_once("\n}").unwrap();
    let words = entry
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    words
        .map(|word| word.trim_end_matches(';').to_owned())
        .collect()
}

fn starting<'a>(opcodes: &'a [String], prefixes: &[&str]) -> Vec<&'a str> {
    let wanted = |opcode: &&str| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    opcodes.iter().map(String::as_str).filter(wanted).collect()
}

#[kernel]
fn publish(words: SliceMut<u32>) {
    let local = shared![u32; 64];
    local.atomic(lane_id()).fetch_add(1, Relaxed);
    let seen = local.atomic(0).load(Relaxed);
    words.atomic(0).fetch_max(seen, Release);
}

#[test]
fn constant_orderings_and_scopes_fold_and_shared_atomics_are_shared() {
    let memory = ["atom", "red.", "fence", "ld.volatile"];
    let steps = [
        "atom.shared.add.u32",
        "ld.volatile.shared.u32",
        "fence.acq_rel.gpu",
        "atom.global.max.u32",
    ];
    assert_eq!(
        starting(&opcodes(kernel_of!(publish), "sm_75"), &memory),
        steps
    );
}

#[test]
fn a_step_that_acquires_in_global_memory_needs_no_fence() {
    #[kernel]
    fn hand_over(flags: SliceMut<u32>, tickets: SliceMut<u64>) {
        let ticket = tickets.atomic(0).fetch_add(1, Acquire);
        let seen = flags.atomic(0).load(Acquire) + flags.atomic(1).load(Relaxed);
        flags.atomic(2).store(seen ^ ticket as u32, Release);
    }

    let memory = ["atom", "fence", "membar", "ld.acq", "ld.rel", "st.rel"];
    let steps = [
        "atom.acquire.gpu.global.add.u64",
        "ld.acquire.gpu.global.b32",
        "ld.relaxed.gpu.global.b32",
        "st.release.gpu.global.b32",
    ];
    assert_eq!(
        starting(&opcodes(kernel_of!(hand_over), "sm_86"), &memory),
        steps
    );
}

/// `ptxas` makes every atomic wait for its result in a kernel that has one.
#[test]
fn a_panic_brings_in_no_fence() {
    let compiled = kernel_of!(exchange).compile("sm_90").unwrap();
    let ptx = compiled.ptx();
    assert!(ptx.contains("st.release.sys") && !ptx.contains("membar") && !ptx.contains("fence"));
}

#[test]
fn only_an_exact_f32_sum_in_global_memory_has_a_second_path() {
    #[kernel]
    fn exact(x: f32, sum: SliceMut<f32>) {
        sum.atomic(0).fetch_add(x, Relaxed);
    }

    #[kernel(fast_math)]
    fn fast(x: f32, sum: SliceMut<f32>) {
        sum.atomic(0).fetch_add(x, Relaxed);
    }

    #[kernel]
    fn others(x: f32, y: f64, sum: SliceMut<f32>, wide: SliceMut<f64>) {
        sum.atomic(0).fetch_add(1.0, Relaxed);
        sum[1] = shared![f32; 1].atomic(0).fetch_add(x, Relaxed);
        wide.atomic(0).fetch_add(y, Relaxed);
    }

    let kernels = [kernel_of!(exact), kernel_of!(fast), kernel_of!(others)];
    let exchanges = kernels.map(|kernel| {
        let opcodes = opcodes(kernel, "sm_90");
        assert!(!starting(&opcodes, &["atom.global.add.f32"]).is_empty());
        opcodes.iter().any(|opcode| opcode.contains(".cas."))
    });
    assert_eq!(exchanges, [true, false, false]);
}

#[test]
fn only_a_loop_that_may_wait_for_a_panicking_thread_watches_for_that() {
    #[kernel]
    fn waits(flag: SliceMut<u32>) {
        while flag.atomic(0).load(Relaxed) == 0 {}
    }

    #[kernel]
    fn cannot_panic() {
        let flag = shared![u32; 1].atomic(0);
        while flag.swap(1, Relaxed) == 1 {}
        flag.store(0, Relaxed);
    }

    #[kernel]
    fn works(x: &[f32], most: SliceMut<f32>, counts: SliceMut<u32>) {
        most.atomic(0).fetch_max(x[0], Relaxed);
        counts.atomic(0).update(Relaxed, Relaxed, |n| n / 2);
        let mut i = global_idx().x;
        while i < x.len() {
            counts.atomic(x[i] as usize).fetch_add(1, Relaxed);
            i += global_dim().x;
        }
        for j in 0..counts.len() {
            let place = counts.atomic(1).fetch_add(1, Relaxed);
            most[place as usize] = j as f32;
        }
    }

    let kernels = [
        kernel_of!(waits),
        kernel_of!(cannot_panic),
        kernel_of!(works),
    ];
    let watches = kernels.map(|kernel| {
        kernel
            .compile("sm_90")
            .unwrap()
            .ptx()
            .contains("%globaltimer")
    });
    assert_eq!(watches, [true, false, false]);
}

#[kernel]
fn exchange(values: SliceMut<(u64, u8)>, total: SliceMut<u32>) {
    values[lane_id()] = warp::shuffle_down(values[lane_id()], 1);
    total[lane_id()] = warp::sum(total[lane_id()]);
}

#[test]
fn a_shuffle_is_one_instruction_a_word_and_an_integer_sum_is_one() {
    let opcodes = opcodes(kernel_of!(exchange), "sm_90");
    // There is one way for a whole warp, and one for any other.
    assert_eq!(starting(&opcodes, &["shfl"]), ["shfl.sync.down.b32"; 2 * 4]);
    assert_eq!(starting(&opcodes, &["redux"]).len(), 1);
}

#[test]
fn every_kernel_here_compiles_to_a_cubin() {
    // These have other code for the GPUs that lack their instructions.
    let older = [kernel_of!(exchange), kernel_of!(float_steps::<half::bf16>)].map(|k| (k, "sm_75"));
    for (kernel, architecture) in chevrons::kernels().map(|k| (k, "sm_90")).chain(older) {
        match kernel.compile(architecture) {
            Ok(compiled) => assert!(!compiled.cubin().is_empty()),
            Err(error) => {
                let meant = kernel.path().contains("::refused");
                assert!(meant && error.kind() == ErrorKind::Refused, "{error}");
            }
        }
    }
}
