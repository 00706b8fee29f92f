//! Which GPUs and which launches a kernel suits, and what its code is like.

use crate::harness::failure;
use chevrons::{Bundle, ErrorKind, prelude::*, tensor::*};
use half::bf16;

#[kernel(max_threads = 256)]
fn hopper<const MORE: u32>(x: TensorMap<bf16, 64, 16>, steps: usize, out: ViewMut<f32, 2>) {
    let (producer, consumer) = pipeline![Tile<bf16, 64, 16>; 2, producer = 128, consumers = 0..128];
    let Some(mut consumer) = consumer else {
        warpgroup::set_max_registers::<24>();
        producer
            .into_iter()
            .for_each(|mut it| (0..steps).for_each(|_| it.load(x.at([0, 0]))));
        return;
    };
    warpgroup::set_max_registers::<MORE>();
    let sums = consumer.accumulate(steps, Accumulator::zero(), |sums, x| {
        sums.mma(x, x.transpose())
    });
    sums.store(out, [16 * warp::index(), 0]);
}

#[kernel(max_threads = 384)]
fn greedy<const MORE: u32>(out: SliceMut<u32>) {
    match warpgroup::index() {
        0 => warpgroup::set_max_registers::<40>(),
        _ => warpgroup::set_max_registers::<MORE>(),
    }
    warpgroup::sync();
    out[thread_idx().x] = 1;
}

#[kernel]
fn twice(rounds: usize) {
    for _ in 0..rounds {
        tile![f32; 8, 8].set([0, 0], 1.0);
    }
}

#[kernel]
fn too_large() {
    tile![f32; 256, 256].set([0, 0], 1.0);
}

#[kernel]
fn plain(out: SliceMut<u32>) {
    out[0] = 1;
}

#[kernel(source = "tests/tensor/wgmma.cu")]
unsafe fn fenced(out: *mut u32);

everywhere! {
    needs_wgmma fn a_block_has_whole_groups_and_every_role() {
        let (x, mut out) = (Buffer::from_slice(&[bf16::ONE; 1024])?, Buffer::zeroed(4096)?);
        let x = x.view([64, 16])?.tensor_map()?;
        for steps in [0, 1, 5] {
            launch!(hopper::<232><<<1, 256>>>(x, steps, out.view_mut([64, 64])?))?;
            assert_eq!(out.to_vec()?, [16.0 * steps as f32; 4096]);
        }
        for (block, words) in [((160, 1), "groups of 128"), ((128, 2), "along `x` alone"), ((128, 1), "a `pipeline!` names 129")] {
            failure(launch!(hopper::<232><<<1, block>>>(x, 1, out.view_mut([64, 64])?)), ErrorKind::InvalidLaunch, words);
        }
    }

    needs_driver fn tiles_are_taken_once_and_have_to_fit() {
        let error = failure(launch!(twice<<<1, 32>>>(1)), ErrorKind::Refused, "twice, and would then have two owners");
        assert!(error.location().is_some_and(|it| include_str!("targets.rs").lines().nth(it.line() as usize - 1).unwrap().contains("tile![f32; 8, 8]")), "{error}");
        failure(launch!(too_large<<<1, 32>>>()), ErrorKind::InvalidLaunch, "take 262144 bytes of shared memory");
    }
}

#[test]
fn requests_for_registers_stay_only_if_they_fit() {
    let requests = |kernel: &Kernel| kernel.cuda_source().unwrap().matches(", 168u>()").count();
    assert_eq!(
        [kernel_of!(greedy::<232>), kernel_of!(greedy::<240>)].map(requests),
        [2, 0]
    );
}

#[test]
fn a_gpu_that_lacks_a_feature_is_told_which() {
    let kernel = kernel_of!(hopper::<232>);
    assert!(
        kernel.features().unwrap().contains(&Feature::Wgmma)
            && Device::cpu().supports(Feature::Wgmma)
    );
    for (architecture, words) in [
        ("sm_80", "needs TMA (compute capability 9.0 and later)"),
        ("sm_120", "needs `wgmma` (compute capability 9.0 alone)"),
    ] {
        let error = kernel.compile(architecture).unwrap_err();
        let text = error.to_string();
        assert!(
            error.kind() == ErrorKind::Unavailable
                && text.contains(words)
                && text.contains(file!()),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs a driver"]
fn a_launch_runs_just_where_the_device_says_that_it_can_needs_driver() -> chevrons::Result<()> {
    let device = Device::cuda(0)?;
    device.make_current();
    let (x, mut out) = (Buffer::zeroed(1024)?, Buffer::zeroed(4096)?);
    let launched = x
        .view([64, 16])?
        .tensor_map()
        .and_then(|x| launch!(hopper::<232><<<1, 256>>>(x, 1, out.view_mut([64, 64])?)));
    assert_eq!(
        launched.map_err(|it| it.kind()),
        device
            .supports(Feature::Wgmma)
            .then_some(())
            .ok_or(ErrorKind::Unavailable)
    );
    device.synchronize()
}

#[test]
#[ignore = "needs NVRTC"]
fn a_bundle_has_each_kernel_for_the_gpus_that_can_run_it_needs_nvrtc() {
    let kernels = [
        kernel_of!(hopper::<232>),
        kernel_of!(plain),
        kernel_of!(fenced),
    ];
    for (kernel, target) in kernels.into_iter().zip(["sm_90a\n", "sm_90\n", "sm_90a\n"]) {
        assert!(
            kernel
                .compile("sm_90")
                .unwrap()
                .ptx()
                .contains(&format!(".target {target}")),
            "{kernel:?}"
        );
    }
    let bundle = Bundle::compile(kernels[..2].iter().copied(), &["sm_80", "sm_90"]).unwrap();
    assert_eq!(bundle.architectures(), ["sm_80", "sm_90"]);
    bundle.check(kernels[..2].iter().copied()).unwrap();
}

#[test]
#[ignore = "needs compute capability 9.0"]
fn foreign_source_can_use_all_of_hopper_needs_wgmma() -> chevrons::Result<()> {
    Device::cuda(0)?.make_current();
    let mut out = Buffer::zeroed(128)?;
    // SAFETY: there is an element for each thread.
    unsafe { launch!(fenced<<<1, 128>>>(&mut out))? };
    assert_eq!(out.to_vec()?, [90; 128]);
    Ok(())
}
