//! A warpgroup's products, for every type, swizzle and way to store the factors.

use crate::harness::{Small, numbers, product, random};
use chevrons::warpgroup::Pending;
use chevrons::{Result, prelude::*, tensor::*};
use half::{bf16, f16};

/// One thread is both the producer and a consumer.
#[kernel]
fn along_k<A: Multiplies<B>, B: Factor, const K: usize>(
    a: TensorMap<A, 64, K>,
    b: TensorMap<B, 48, K>,
    c: ViewMut<A::Sum, 2>,
) where
    A::Sum: FromSum<A::Sum>,
{
    let (producer, consumer) =
        pipeline![(Tile<A, 64, K>, Tile<B, 48, K>); 3, producer = 0, consumers = 0..128];
    if let Some(mut producer) = producer {
        (0..3).for_each(|step| producer.load((a.at([0, K * step]), b.at([0, K * step]))));
    }
    let zero = Accumulator::<A::Sum, 16, 48>::zero();
    let sums = consumer.unwrap().accumulate(3, zero, |sums, (a, b)| {
        sums.mma::<A, B, K>(a, b.transpose())
    });
    sums.store(c, [16 * warp::index(), 0]);
}

fn multiplies<
    A: Multiplies<B, Sum: Small + FromSum<A::Sum>> + Small,
    B: Factor + Small,
    const K: usize,
>() -> Result<()> {
    let size @ [m, n, k] = [61, 45, 2 * K + 16];
    let ((a, left), (b, right), mut c) = (
        random::<A>(m * k, 1)?,
        random::<B>(n * k, 2)?,
        random(m * n, 3)?.1,
    );
    let (left, right) = (
        left.view([m, k])?.tensor_map()?,
        right.view([n, k])?.tensor_map()?,
    );
    launch!(along_k::<A, B, K><<<1, 128>>>(left, right, c.view_mut([m, n])?))?;
    assert_eq!(
        numbers(&c)?,
        product(size, |i, j| a[i * k + j], |i, j| b[j * k + i])
    );
    Ok(())
}

/// Its tiles come by `cp.async`. B is the second part of a tile that is twice as wide.
#[kernel]
fn across_k<const N: usize, const WIDE: usize>(a: View<f16, 2>, b: View<f16, 2>, c: ViewMut<f32, 2>)
where
    Size<N>: FragmentSize,
{
    let mut ring = ring![(Tile<f16, 32, 64>, Tile<f16, 32, WIDE>); 2, threads = 128];
    let mut tiles = ring.prefetch(|_| (a.at([0, 0]), b.at([0, 0])));
    let (a, b) = tiles.advance();
    warpgroup::product(a.transpose(), b.part::<32, N>([0, 1]))
        .wait()
        .store(c, [16 * warp::index(), 0]);
}

macro_rules! across {
    ($n:literal) => {
        let ((a, left), (b, right), mut c) = (random(32 * 64, 1)?, random(32 * 2 * $n, 2)?, Buffer::zeroed(64 * $n)?);
        launch!(across_k::<$n, { 2 * $n }><<<1, 128>>>(left.view([32, 64])?, right.view([32, 2 * $n])?, c.view_mut([64, $n])?))?;
        assert_eq!(numbers(&c)?, product([64, $n, 32], |i, k| a[k * 64 + i], |k, j| b[k * 2 * $n + $n + j]));
    };
}

#[inline(never)]
fn out_of_line(
    pending: Pending<f32, 32, &MatrixA<bf16, 16, 32>, Tile<bf16, 32, 32>>,
) -> Accumulator<f32, 16, 32> {
    pending.wait()
}

/// Threads write B themselves. The second product is waited for in a function of its own.
#[kernel]
fn overlapped(a: View<bf16, 2>, b: View<bf16, 2>, c: ViewMut<f32, 2>) {
    let (mut tile, t) = (tile![bf16; 32, 32], thread_idx().x);
    for at in (t..1024).step_by(128) {
        tile.set([at / 32, at % 32], b[[at / 32, at % 32]]);
    }
    warpgroup::sync();
    let a = MatrixA::<bf16, 16, 32>::read(a.at([16 * warp::index(), 0]));
    let ones = Accumulator::from_fn(|_| 1.0);
    let (first, second) =
        warpgroup::product(&a, tile.view().transpose()).overlap(ones, &a, tile.view());
    first
        .zip_map(&out_of_line(second), |a, b| a + 2.0 * b)
        .store(c, [16 * warp::index(), 0]);
}

/// Two warpgroups take turns at one word.
#[kernel]
fn ping_pong(out: SliceMut<u32>) {
    let (word, own) = (shared![u32; 1], warpgroup::index());
    for round in 0..3 {
        // SAFETY: each barrier has one warpgroup that waits and one that arrives, and no thread leaves.
        unsafe {
            if own + round > 0 {
                warpgroup::barrier(1 + own, 256);
            }
            if thread_idx().x % 128 == 77 {
                word[0] = 10 * word[0] + 1 + own as u32;
                out[0] = word[0];
            }
            if own + round < 3 {
                warpgroup::arrive(2 - own, 256);
            }
        }
    }
}

everywhere! {
    needs_wgmma fn halves_with_every_swizzle() {
        multiplies::<f16, f16, 16>()?;
        multiplies::<bf16, bf16, 32>()?;
        multiplies::<bf16, bf16, 128>()?;
    }

    needs_wgmma fn tf32_and_integers() {
        multiplies::<Tf32, Tf32, 32>()?;
        multiplies::<u8, i8, 64>()?;
    }

    needs_wgmma fn halves_can_be_stored_the_other_way() {
        across!(16);
        across!(32);
        across!(128);
    }

    needs_wgmma fn a_product_goes_on_behind_another_and_across_a_call() {
        let ((a, left), (b, right), mut c) = (random(64 * 32, 1)?, random(1024, 2)?, Buffer::zeroed(64 * 32)?);
        launch!(overlapped<<<1, 128>>>(left.view([64, 32])?, right.view([32, 32])?, c.view_mut([64, 32])?))?;
        let both = product([64, 32, 32], |i, k| a[32 * i + k], |k, j| b[32 * j + k] + 2 * b[32 * k + j]);
        assert_eq!(numbers(&c)?, Vec::from_iter(both.into_iter().map(|it| it + 2)));
    }

    needs_driver fn named_barriers_order_two_warpgroups() {
        let mut out = Buffer::zeroed(1)?;
        launch!(ping_pong<<<1, 256>>>(&mut out))?;
        assert_eq!(out.to_vec()?, [121_212]);
    }
}

#[cfg(feature = "float8")]
everywhere! {
    needs_wgmma fn floats_of_8_bits() {
        multiplies::<float8::F8E5M2, float8::F8E4M3, 128>()?;
    }
}
