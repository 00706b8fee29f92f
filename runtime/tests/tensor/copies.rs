//! Copies to and from tiles, at the edges of arrays and in their order with other work.

use crate::harness::{Small, failure, numbers, random};
use chevrons::{ErrorKind, Result, prelude::*, tensor::*};
use half::bf16;

/// Uses one ring twice, and has dynamic shared memory of its own beside it.
#[kernel]
fn windows(x: View<bf16, 2>, corners: [[usize; 2]; 2], out: ViewMut<bf16, 3>) {
    let (mut ring, row) = (ring![Tile<bf16, 24, 128>; 3, threads = 96], shared![bf16]);
    assert!(row.len() == 128 && row[127] == bf16::ZERO);
    for (pass, [top, left]) in corners.into_iter().enumerate() {
        let mut tiles = ring.prefetch(|step| x.at([top.saturating_add(24 * step), left]));
        for step in 0..2 {
            let tile = tiles.advance();
            for at in (thread_idx().x..24 * 128).step_by(96) {
                out[[pass, 24 * step + at / 128, at % 128]] = tile.get([at / 128, at % 128]);
            }
        }
    }
}

#[kernel]
fn five_axes(from: TensorMap<i8, 8, 256, 5>, to: TensorMapMut<i8, 8, 256, 3>, at: [usize; 5]) {
    let (mut tile, loaded) = (tile![i8; 8, 256], mbarriers![2, arrivals = 1].get(1));
    if thread_idx().x == 5 {
        // SAFETY: the count is the tile's, and it is stored only once it has come.
        unsafe {
            loaded.arrive_expecting(8 * 256);
            bulk::load(&mut tile, from.at(at), loaded);
            loaded.wait(false);
            bulk::store(to.at([1, 0, 0]), tile.view());
        }
    }
}

#[kernel]
fn staged<T: FromSum<f32>, const C: usize>(x: View<f32, 2>, out: TensorMapMut<T, 16, C>) {
    let mut staging = staging![warps = 2];
    for left in [0, 96] {
        let at = [32 * warp::index(), left];
        Accumulator::<f32, 32, 96>::read(x.at(at)).store_through(&mut staging, out.at(at));
    }
}

fn stages<T: FromSum<f32> + Small, const C: usize>() -> Result<()> {
    let ((x, buffer), (old, mut out)) = (random(50 * 176, 1)?, random::<T>(50 * 192, 2)?);
    let map = out
        .view_mut([50, 192])?
        .slice([0..50, 0..176])?
        .tensor_map_mut()?;
    launch!(staged::<T, C><<<1, 64>>>(buffer.view([50, 176])?, map))?;
    let expected = (0..50 * 192).map(|at| {
        if at % 192 < 176 {
            x[at / 192 * 176 + at % 192]
        } else {
            old[at]
        }
    });
    assert_eq!(numbers(&out)?, Vec::from_iter(expected));
    Ok(())
}

#[derive(Arguments)]
struct Job<'a> {
    x: TensorMap<'a, f32, 8, 8>,
    steps: usize,
}

/// Its turns wrap, and its consumer is not the first warp.
#[kernel]
fn total(job: Job, out: SliceMut<f32>) {
    let (producer, consumer) = pipeline![Tile<f32, 8, 8>; 3, producer = 7, consumers = 32..64];
    if let Some(mut producer) = producer {
        (0..job.steps).for_each(|step| producer.load(job.x.at([8 * step, 0])));
    } else if let Some(mut consumer) = consumer {
        for _ in 0..job.steps {
            out[lane_id()] += consumer.wait().tiles().get([lane_id() / 8, lane_id() % 8]);
        }
    }
}

everywhere! {
    needs_mma fn a_ring_gives_zeros_beyond_the_edges_whatever_the_strides() {
        let (x, buffer) = random::<bf16>(64 * 200, 1)?;
        let whole = buffer.view([64, 200])?;
        for (view, start, steps) in [
            (whole, 0, [200, 1]),
            (whole.slice([1..40, 0..131])?, 200, [200, 1]),
            (whole.slice([0..64, 3..200])?, 3, [200, 1]),
            (whole.transpose(), 0, [1, 200]),
        ] {
            for corners in [[[0, 8], [30, 120]], [[usize::MAX, 0], [2, 5]]] {
                let mut out = random(2 * 48 * 128, 2)?.1;
                launch!(windows<<<1, 96, 256>>>(view, corners, out.view_mut([2, 48, 128])?))?;
                let expected = (0..2 * 48 * 128).map(|at| {
                    let [top, left] = corners[at / (48 * 128)];
                    let [row, column] = [top.saturating_add(at / 128 % 48), left + at % 128];
                    let is_inside = row < view.shape()[0] && column < view.shape()[1];
                    if is_inside { x[start + row * steps[0] + column * steps[1]] } else { 0 }
                });
                assert!(numbers(&out)? == Vec::from_iter(expected), "{view:?} at {corners:?}");
            }
        }
    }

    needs_tma fn a_map_has_up_to_five_axes_in_any_order() {
        let (x, buffer) = random::<i8>(2 * 3 * 2 * 5 * 160, 1)?;
        let from = buffer.view([2, 3, 2, 5, 160])?.permute([1, 0, 2, 3, 4])?.slice([0..3, 0..2, 0..2, 0..5, 0..150])?;
        let (from, mut out) = (from.tensor_map()?, Buffer::from_slice(&[9; 2 * 8 * 256])?);
        launch!(five_axes<<<1, 32>>>(&from, out.view_mut([2, 8, 256])?.tensor_map_mut()?, [2, 1, 0, 1, 16]))?;
        let element = |row: usize, column: usize| if row < 4 && column < 134 { x[((3 + 2) * 2 * 5 + 1 + row) * 160 + 16 + column] } else { 0 };
        let expected = [9; 2048].into_iter().chain((0..2048).map(|at| element(at / 256, at % 256)));
        assert_eq!(numbers(&out)?, Vec::from_iter(expected));
        launch!(five_axes<<<1, 32>>>(&from, out.view_mut([2, 8, 256])?.tensor_map_mut()?, [0, 1 << 32, 0, 0, 0]))?;
        assert_eq!(numbers(&out)?[2048..], [0; 2048]);
        let askew = launch!(five_axes<<<1, 32>>>(&from, out.view_mut([2, 8, 256])?.tensor_map_mut()?, [0, 0, 0, 0, 8]));
        failure(askew, ErrorKind::Panic, "starts at a multiple of 16 columns, and not at 8");
    }

    needs_tma fn staged_sums_stop_at_the_edges() {
        stages::<f32, 32>()?;
        stages::<bf16, 32>()?;
    }

    needs_tma fn a_map_is_ordered_like_its_buffer_and_replays_in_a_graph() {
        let (mut x, mut out, stream) = (Buffer::zeroed(29 * 64)?, Buffer::zeroed(32)?, Stream::new()?);
        x.fill(1.0)?;
        launch!(total<<<1, 64, 0, &stream>>>(JobArgs { x: x.view([29 * 8, 8])?.tensor_map()?, steps: 29 }, &mut out))?;
        let graph = Graph::capture(|| launch!(total<<<1, 64>>>(JobArgs { x: x.view([29 * 8, 8])?.tensor_map()?, steps: 30 }, &mut out)))?;
        x.fill(100.0)?;
        graph.launch()?;
        assert_eq!(out.to_vec()?, [2929.0; 32]);
    }

    needs_tma fn a_view_that_no_map_can_describe_is_an_error() {
        let mut buffer = Buffer::<f32>::zeroed(64)?;
        let view = buffer.view([8, 8])?;
        for (view, words) in [
            (view.transpose(), "the stride of its last axis is 8"),
            (view.slice([0..8, 1..8])?, "starts 4 bytes past a multiple of 16"),
            (view.slice([0..0, 0..8])?, "axis 0 has 0 elements"),
            (buffer.view([32, 2])?, "the stride of axis 0 is 8 bytes"),
        ] {
            failure(view.tensor_map::<8, 8>().map(drop), ErrorKind::InvalidArgument, words);
        }
        let ragged = buffer.view_mut([8, 8])?.slice([0..8, 0..7])?.tensor_map_mut::<8, 8>();
        failure(ragged.map(drop), ErrorKind::InvalidArgument, "its rows have 28 bytes");
    }
}

#[cfg(feature = "float8")]
everywhere! {
    needs_tma fn sums_are_staged_as_floats_of_8_bits() {
        stages::<float8::F8E4M3, 32>()?;
    }
}
