//! Threads that come to a call by different ways get its result if they agree, and panic if they do not.

use crate::harness::failure;
use chevrons::{ErrorKind, prelude::*, tensor::*};
use half::{bf16, f16};

#[kernel]
fn own_tiles(lanes: bool, out: ViewMut<f32, 2>) {
    let (tile, own) = (
        tile![bf16; 128, 16],
        if lanes { lane_id() } else { warp::index() } % 2,
    );
    let a = MatrixA::<bf16, 16, 16>::load(tile.view().part([own, 0]));
    warpgroup::product(&a, tile.view().part::<16, 16>([own, 0]))
        .wait()
        .store(out, [0, 0]);
}

#[kernel]
fn own_types(out: ViewMut<f32, 2>) {
    fn add<T: Half + Multiplies<T>>(sums: &mut Accumulator<f32, 16, 16>, one: T) {
        let a = MatrixA::<T, 16, 16>::zero().map(|_| one);
        sums.mma(&a, &MatrixB::<T, 16, 16>::zero().map(|_| one));
    }
    let mut sums = Accumulator::zero();
    match lane_id() < 16 {
        true => add(&mut sums, f16::ONE),
        false => add(&mut sums, bf16::ONE),
    }
    sums.store(out, [0, 0]);
}

#[kernel]
fn own_lines(other: usize, out: ViewMut<f32, 2>) {
    let tile = tile![bf16; 256, 16];
    let (a, b) = (tile.view().part::<64, 16>([0, 0]), |row| {
        tile.view().part::<16, 16>([row, 0])
    });
    match warp::index() < 2 {
        true => warpgroup::product(a, b(0).transpose()).wait(),
        false => warpgroup::product(a, b(other)).wait(),
    }
    .store(out, [0, 0]);
}

#[kernel]
fn in_both_arms(x: View<bf16, 2>, flags: SliceMut<u32>, out: ViewMut<f32, 2>) {
    let (a, b) = (
        MatrixA::<_, 32, 16>::read(x.at([0, 0])),
        MatrixB::read(x.at([0, 0])),
    );
    let mut sums = Accumulator::<f32, 32, 16>::zero();
    let mut step = || sums.mma(&a, &b);
    if lane_id() == 0 {
        flags[0] = 1;
        step();
        flags[1] = 1;
    } else {
        step();
    }
    sums.store(out, [0, 0]);
}

#[kernel]
fn around_a_barrier(out: SliceMut<u32>) {
    let is_first = warp::index() == 0;
    if is_first {
        out[thread_idx().x] = 1;
    }
    warpgroup::sync();
    if is_first {
        out[thread_idx().x] += 1;
    }
}

#[kernel]
fn own_rings(rings: usize, lead: usize, x: View<f32, 2>, out: SliceMut<f32>) {
    let mut both = [
        ring![Tile<f32, 8, 64>; 3, threads = 64],
        ring![Tile<f32, 8, 64>; 3, threads = 64],
    ];
    for round in 0..2 {
        let mut tiles = both[warp::index() % rings].prefetch(|_| x.at([0, lane_id() / 16]));
        for _ in 0..1 + lead * (round ^ warp::index()) {
            let tile = tiles.advance();
            out[thread_idx().x] += (0..64).map(|it| tile.get([lane_id() % 8, it])).sum::<f32>();
        }
    }
}

#[kernel]
fn own_stagings(out: TensorMapMut<f32, 16, 16>) {
    let mut both = [staging![warps = 1], staging![warps = 1]];
    Accumulator::<f32, 16, 16>::zero().store_through(&mut both[lane_id() % 2], out.at([0, 0]));
}

#[kernel]
fn own_pipelines(x: TensorMap<f32, 8, 8>, out: SliceMut<f32>) {
    let (a, mut first) = pipeline![Tile<f32, 8, 8>; 1, producer = 32, consumers = 0..32];
    let (b, mut second) = pipeline![Tile<f32, 8, 8>; 1, producer = 32, consumers = 0..32];
    if let (Some(mut a), Some(mut b)) = (a, b) {
        a.load(x.at([0, 0]));
        b.load(x.at([0, 0]));
        a.load(x.at([8, 0]));
    } else if let (Some(a), Some(b)) = (&mut first, &mut second) {
        let (early, late) = if lane_id() == 0 { (a, b) } else { (b, a) };
        let (early, late) = (early.wait(), late.wait());
        drop(early);
        (0..4).for_each(|_| warp::sync());
        out[lane_id()] = late.tiles().get([0, 0]);
    }
}

#[kernel]
fn own_memory(seed: f32, out: SliceMut<f32>) {
    #[repr(align(16))]
    struct Aligned([f32; 64]);
    let own = Aligned(std::array::from_fn(|at| seed + at as f32));
    let mut ring = ring![Tile<f32, 8, 8>; 2, threads = 32];
    let mut tiles = ring.prefetch(|_| View::new(&own.0, [8, 8]).at([0, 0]));
    out[lane_id()] = tiles.advance().get([lane_id() / 8, lane_id() % 8]);
}

everywhere! {
    needs_wgmma fn threads_have_to_agree_on_their_tiles() {
        let mut out = Buffer::<f32>::zeroed(256)?;
        for (lanes, words) in [(true, "all 32 lanes"), (false, "all 128 threads")] {
            failure(launch!(own_tiles<<<1, 128>>>(lanes, out.view_mut([16, 16])?)), ErrorKind::Panic, words);
        }
        failure(launch!(own_lines<<<1, 128>>>(8, out.view_mut([16, 16])?)), ErrorKind::Panic, "all 128 threads");
    }

    needs_mma fn lanes_have_to_agree_on_their_types() {
        let mut out = Buffer::<f32>::zeroed(256)?;
        let error = failure(launch!(own_types<<<1, 32>>>(out.view_mut([16, 16])?)), ErrorKind::Panic, "all 32 lanes");
        assert!(error.to_string().contains(file!()), "{error}");
    }

    needs_mma fn copies_of_one_call_are_one() {
        let (x, mut out) = (Buffer::from_slice(&[bf16::ONE; 512])?, Buffer::zeroed(512)?);
        let mut flags = Buffer::zeroed(32)?;
        launch!(in_both_arms<<<1, 32>>>(x.view([32, 16])?, &mut flags, out.view_mut([32, 16])?))?;
        assert_eq!(out.to_vec()?, [16.0; 512]);
        launch!(around_a_barrier<<<1, 128>>>(&mut flags))?;
        assert_eq!(flags.to_vec()?, [2; 32]);
    }

    needs_mma fn a_block_has_to_agree_on_its_ring_but_not_on_its_windows() {
        let (x, mut out) = (Buffer::from_slice(&[1.0; 1024])?, Buffer::zeroed(64)?);
        launch!(own_rings<<<1, 64>>>(1, 0, x.view([8, 128])?, &mut out))?;
        assert_eq!(out.to_vec()?, [128.0; 64]);
        failure(launch!(own_rings<<<1, 64>>>(2, 0, x.view([8, 128])?, &mut out)), ErrorKind::Panic, "the same ring");
        let ahead = launch!(own_rings<<<1, 64>>>(1, 1, x.view([8, 128])?, &mut out));
        let kind = ahead.and_then(|()| Device::current()?.synchronize()).unwrap_err().kind();
        assert!(matches!(kind, ErrorKind::Panic | ErrorKind::Divergence), "{kind:?}");
    }

    needs_mma fn a_ring_copies_from_local_memory_too() {
        let mut out = Buffer::zeroed(32)?;
        launch!(own_memory<<<1, 32>>>(1.0, &mut out))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((1..=32u8).map(f32::from)));
    }

    needs_tma fn lanes_have_to_agree_on_their_staging_but_not_on_their_pipeline() {
        let (x, mut out) = (Buffer::from_slice(&[[1.0; 64], [2.0; 64]].concat())?, Buffer::zeroed(256)?);
        launch!(own_pipelines<<<1, 64>>>(x.view([16, 8])?.tensor_map()?, &mut out))?;
        assert_eq!(out.to_vec()?[..32], [1.0; 32]);
        failure(launch!(own_stagings<<<1, 32>>>(out.view_mut([16, 16])?.tensor_map_mut()?)), ErrorKind::Panic, "all 32 lanes");
    }
}
