//! The kernels against `f64`, at sizes that are no multiple of a tile too.

use chevrons::prelude::*;
use chevrons_tensor::reference::{attention_error, gemm_error, random};
use chevrons_tensor::{attention, gemm};
use half::bf16;

fn multiplies(device: Device, tilings: &[gemm::Tiling], sizes: &[[usize; 3]]) {
    device.make_current();
    for (tiling, &[m, n, k]) in tilings
        .iter()
        .flat_map(|it| sizes.iter().map(move |size| (it, size)))
    {
        let (a, b) = (random(m * k, 1.0, 1), random(n * k, 1.0, 2));
        let [left, right] = [&a, &b].map(|it| Buffer::from_slice(it).unwrap());
        let mut c = Buffer::from_slice(&vec![bf16::NAN; m * n]).unwrap();
        let (left, right) = (left.view([m, k]).unwrap(), right.view([n, k]).unwrap());
        tiling
            .run(left, right, c.view_mut([m, n]).unwrap())
            .unwrap();
        let error = gemm_error(&a, &b, &c.to_vec().unwrap(), [m, n, k]);
        assert!(
            error <= 1.0,
            "{tiling:?} on {device} at {m}x{n}x{k}: {error}"
        );
    }
}

fn attend(tiling: attention::Tiling, inputs: &[Vec<bf16>; 3], shape: [usize; 3]) -> Vec<bf16> {
    let buffers = inputs.each_ref().map(|it| Buffer::from_slice(it).unwrap());
    let mut out = Buffer::from_slice(&vec![bf16::NAN; inputs[0].len()]).unwrap();
    let views = buffers.each_ref().map(|it| it.view(shape).unwrap());
    tiling.run(views, out.view_mut(shape).unwrap()).unwrap();
    out.to_vec().unwrap()
}

fn attends(device: Device, tilings: &[attention::Tiling], shapes: &[[usize; 3]]) {
    device.make_current();
    for (&tiling, &shape) in tilings
        .iter()
        .flat_map(|it| shapes.iter().map(move |shape| (it, shape)))
    {
        let inputs = [1, 2, 3].map(|seed| random(shape.iter().product(), 2.0, seed));
        let out = attend(tiling, &inputs, shape);
        let error = attention_error(inputs.each_ref().map(Vec::as_slice), &out, shape);
        assert!(error <= 1.0, "{tiling:?} on {device} at {shape:?}: {error}");
    }
}

/// The first head is ordinary. The second has infinities in one column of its values and a NaN in another,
/// and its last key is infinite.
fn hides_later_positions(device: Device, tiling: attention::Tiling, size: usize) {
    device.make_current();
    let (shape, at) = ([2, 21, size], |row: usize, column: usize| {
        (21 + row) * size + column
    });
    let finite = [1, 2, 3].map(|seed| random(42 * size, 2.0, seed));
    let mut inputs = finite.clone();
    inputs[1][at(20, 0)] = bf16::INFINITY;
    inputs[2][at(9, 5)] = bf16::INFINITY;
    inputs[2][at(14, 5)] = bf16::NEG_INFINITY;
    inputs[2][at(11, size - 1)] = bf16::NAN;
    let mut out = attend(tiling, &inputs, shape);
    assert!((9..14).all(|row| out[at(row, 5)] == bf16::INFINITY));
    assert!((14..21).all(|row| out[at(row, 5)].is_nan()));
    assert!((11..21).all(|row| out[at(row, size - 1)].is_nan()));

    let seen = (9..20).map(|row| at(row, 5));
    let seen = seen.chain((11..20).map(|row| at(row, size - 1)));
    let ordinary = attend(tiling, &finite, shape);
    (seen.chain(at(20, 0)..at(21, 0))).for_each(|index| out[index] = ordinary[index]);
    let error = attention_error(finite.each_ref().map(Vec::as_slice), &out, shape);
    assert!(error <= 1.0, "{tiling:?} on {device}: {error}");
}

/// The second has rows that are not aligned.
const ANY_SIZES: [[usize; 3]; 3] = [[130, 136, 264], [67, 35, 77], [3, 2, 0]];
/// It goes round each pipeline more than once.
const ALIGNED: [[usize; 3]; 1] = [[130, 264, 392]];
const SEQUENCES: [[usize; 3]; 2] = [[2, 70, 64], [1, 270, 128]];

mod cpu {
    use super::*;

    #[test]
    fn the_checked_device_finds_no_fault_in_a_product() {
        multiplies(Device::checked_cpu(), &gemm::AMPERE[..1], &ANY_SIZES);
        multiplies(Device::checked_cpu(), &gemm::HOPPER[..2], &[[130, 72, 328]]);
    }

    #[test]
    fn the_checked_device_finds_no_fault_in_attention() {
        attends(Device::checked_cpu(), &attention::AMPERE, &[[1, 150, 64]]);
        attends(
            Device::checked_cpu(),
            &attention::HOPPER[1..],
            &[[1, 270, 64]],
        );
    }

    #[test]
    fn a_later_position_need_not_be_finite() {
        hides_later_positions(Device::checked_cpu(), attention::AMPERE[0], 64);
        hides_later_positions(Device::cpu(), attention::HOPPER[0], 128);
    }

    #[test]
    fn keys_that_score_minus_infinity_have_no_weight() {
        Device::cpu().make_current();
        let mut inputs = [(); 3].map(|()| vec![bf16::ONE; 66 * 64]);
        inputs[1][..64 * 64].fill(bf16::NEG_INFINITY);
        let out = attend(attention::AMPERE[0], &inputs, [1, 66, 64]);
        assert_eq!(out[64 * 64..], [bf16::ONE; 128]);
    }

    #[test]
    fn huge_scores_give_finite_weights() {
        Device::cpu().make_current();
        let buffers = [30_000.0, 1.0].map(|it| Buffer::from_slice(&[bf16::from_f32(it); 192]));
        let [huge, ones] = buffers
            .each_ref()
            .map(|it| it.as_ref().unwrap().view([1, 3, 64]).unwrap());
        let mut out = Buffer::zeroed(192).unwrap();
        attention::attention([huge, huge, ones], out.view_mut([1, 3, 64]).unwrap()).unwrap();
        assert_eq!(out.to_vec().unwrap(), [bf16::ONE; 192]);
    }

    #[test]
    fn a_block_takes_tile_after_tile() {
        let blocks = Device::cpu().properties().unwrap().multiprocessors;
        multiplies(
            Device::cpu(),
            &gemm::HOPPER[3..],
            &[[128 * blocks + 1, 8, 72]],
        );
    }
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs a GPU with tensor cores"]
    fn ampere_multiplies_needs_mma() {
        multiplies(Device::cuda(0).unwrap(), &gemm::AMPERE[..1], &ANY_SIZES);
        multiplies(
            Device::cuda(0).unwrap(),
            &gemm::AMPERE[2..],
            &ANY_SIZES[..1],
        );
    }

    #[test]
    #[ignore = "needs a GPU with tensor cores"]
    fn ampere_attends_needs_mma() {
        attends(Device::cuda(0).unwrap(), &attention::AMPERE, &SEQUENCES);
        hides_later_positions(Device::cuda(0).unwrap(), attention::AMPERE[0], 128);
    }

    #[test]
    #[ignore = "needs compute capability 9.0"]
    fn hopper_multiplies_needs_wgmma() {
        multiplies(Device::cuda(0).unwrap(), &gemm::HOPPER, &ALIGNED);
        multiplies(Device::cuda(0).unwrap(), &gemm::AMPERE[1..2], &ALIGNED);
    }

    #[test]
    #[ignore = "needs compute capability 9.0"]
    fn hopper_attends_needs_wgmma() {
        attends(Device::cuda(0).unwrap(), &attention::HOPPER, &SEQUENCES);
        hides_later_positions(Device::cuda(0).unwrap(), attention::HOPPER[0], 64);
    }
}

#[test]
#[ignore = "needs the simulator's counts"]
fn no_kernel_has_a_bank_conflict_needs_simulator() {
    if std::env::var_os("PTXSIM_STATS").is_some() {
        let (gpu, size) = (Device::cuda(0).unwrap(), [[128, 256, 192]]);
        multiplies(gpu, &[gemm::AMPERE[0], gemm::HOPPER[0]], &size);
        return attends(
            gpu,
            &[attention::AMPERE[0], attention::HOPPER[0]],
            &[[1, 128, 64]],
        );
    }
    let stats = tempfile::NamedTempFile::new().unwrap();
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .args(["--ignored", "no_kernel_has"])
        .env("PTXSIM_CC", "9.0");
    let output = child.env("PTXSIM_STATS", stats.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = std::fs::read_to_string(stats.path()).unwrap();
    let is_clean =
        |line: &&str| line.ends_with(" bank_conflicts=0") && !line.contains("shared_requests=0");
    assert_eq!(lines.lines().filter(is_clean).count(), 4, "{lines}");
}
