//! A warp's products, for every type and every way to store the factors.

use crate::harness::{Small, numbers, product, random};
use chevrons::{Result, prelude::*, tensor::*};
use half::{bf16, f16};

/// It takes A from a part of a wider tile, and B as N by K.
#[kernel]
fn along_k<A: Multiplies<B>, B: Factor>(a: View<A, 2>, b: View<B, 2>, c: ViewMut<A::Sum, 2>)
where
    A::Sum: FromSum<A::Sum>,
{
    let mut ring = ring![(Tile<A, 32, 128>, Tile<B, 48, 32>); 2, threads = 32];
    let mut tiles = ring.prefetch(|step| (a.at([0, 0]), b.at([0, 32 * step])));
    let mut sums = Accumulator::<A::Sum, 32, 48>::zero();
    for step in 0..4 {
        let (a, b) = tiles.advance();
        sums.mma(
            &MatrixA::<A, 32, 32>::load(a.part([0, step])),
            &MatrixB::<B, 32, 48>::load(b.transpose()),
        );
    }
    sums.store(c, [0, 0]);
}

fn multiplies<A: Multiplies<B, Sum: Small + FromSum<A::Sum>> + Small, B: Factor + Small>()
-> Result<()> {
    let size @ [m, n, k] = [29, 45, 100];
    let ((a, left), (b, right), mut c) = (
        random::<A>(m * k, 1)?,
        random::<B>(n * k, 2)?,
        random(m * n, 3)?.1,
    );
    launch!(along_k::<A, B><<<1, 32>>>(left.view([m, k])?, right.view([n, k])?, c.view_mut([m, n])?))?;
    assert_eq!(
        numbers(&c)?,
        product(size, |i, j| a[i * k + j], |i, j| b[j * k + i])
    );
    Ok(())
}

#[kernel]
fn across_k(a: View<f16, 2>, b: View<f16, 2>, c: ViewMut<f32, 2>) {
    let mut ring = ring![(Tile<f16, 32, 16>, Tile<f16, 32, 128>); 2, threads = 64];
    let mut tiles = ring.prefetch(|_| (a.at([0, 0]), b.at([0, 0])));
    let ((a, b), mut sums) = (tiles.advance(), Accumulator::<f32, 16, 64>::zero());
    sums.mma(
        &MatrixA::load(a.transpose()),
        &MatrixB::load(b.part([0, warp::index()])),
    );
    sums.store(c, [0, 64 * warp::index()]);
}

#[kernel]
fn straight_from_memory(a: View<f32, 2>, b: View<f32, 2>, c: ViewMut<f32, 2>, start: View<f32, 2>) {
    let a = MatrixA::<f32, 16, 32>::read(a.at([1, 0])).map(Tf32::from_f32);
    let mut sums = Accumulator::<f32, 16, 16>::read(start.at([0, 0]));
    sums.mma(
        &a,
        &MatrixB::<f32, 32, 16>::read(b.at([0, 0])).map(Tf32::from_f32),
    );
    sums.store(c.transpose(), [0, 0]);
}

/// Squares a matrix twice: through a tile, and then from the registers of the sums.
#[kernel]
fn chained(x: View<f32, 2>, out: ViewMut<f32, 2>, rows: ViewMut<f32, 1>) {
    let (x, mut tile) = (
        Accumulator::<f32, 32, 32>::read(x.at([0, 0])),
        tile![bf16; 32, 64],
    );
    tile.part([0, 1]).store(&x);
    warp::sync();
    let mut square = Accumulator::<f32, 32, 32>::zero();
    square.mma(
        &x.to_matrix_a::<bf16>(),
        &MatrixB::<bf16, 32, 32>::load(tile.view().part([0, 1])),
    );
    let most = square
        .reduce_rows(f32::max)
        .zip_map(&Rows::from_fn(|row| row as f32), |most, row| most + row);
    most.store(rows, 1);
    let lower = square.map_indexed(|it, [row, column]| if column <= row { it } else { 0.0 });
    lower
        .map_rows(&most, |it, most| it - most)
        .zip_map(&x, |a, b| a + b)
        .store(out, [0, 0]);
}

#[kernel]
fn wrapping(a: View<u8, 2>, c: ViewMut<i32, 2>) {
    let mut sums = Accumulator::<i32, 16, 16>::from_fn(|_| i32::MAX);
    sums.mma(
        &MatrixA::<u8, 16, 32>::read(a.at([0, 0])),
        &MatrixB::read(a.at([0, 0])),
    );
    sums.store(c, [0, 0]);
}

everywhere! {
    needs_mma fn floats_of_16_and_32_bits() {
        multiplies::<f16, f16>()?;
        multiplies::<bf16, bf16>()?;
        multiplies::<Tf32, Tf32>()?;
    }

    needs_mma fn integers_are_exact_and_wrap() {
        multiplies::<i8, u8>()?;
        let (a, mut c) = (Buffer::from_slice(&[3u8])?, Buffer::zeroed(1)?);
        launch!(wrapping<<<1, 32>>>(a.view([1, 1])?, c.view_mut([1, 1])?))?;
        assert_eq!(c.to_vec()?, [i32::MIN + 8]);
    }

    needs_mma fn halves_can_be_stored_the_other_way() {
        let ((a, left), (b, right), mut c) = (random(32 * 16, 1)?, random(32 * 128, 2)?, Buffer::zeroed(16 * 128)?);
        launch!(across_k<<<1, 64>>>(left.view([32, 16])?, right.view([32, 128])?, c.view_mut([16, 128])?))?;
        assert_eq!(numbers(&c)?, product([16, 128, 32], |i, k| a[k * 16 + i], |k, j| b[k * 128 + j]));
    }

    needs_mma fn fragments_are_read_and_stored_with_any_strides() {
        let ((a, left), (b, right), (c, start)) = (random(17 * 32, 1)?, random(30 * 16, 2)?, random(256, 3)?);
        let mut out = Buffer::zeroed(256)?;
        launch!(straight_from_memory<<<1, 32>>>(left.view([17, 32])?, right.view([30, 16])?, out.view_mut([16, 16])?, start.view([16, 16])?))?;
        let product = product([16, 16, 30], |i, k| a[(i + 1) * 32 + k], |k, j| b[k * 16 + j]);
        let turned = (0..256).map(|at| at % 16 * 16 + at / 16);
        assert_eq!(numbers(&out)?, Vec::from_iter(turned.map(|at| product[at] + c[at])));
    }

    needs_mma fn sums_are_worked_on_by_rows_and_multiplied_again() {
        let ((x, buffer), mut out, mut rows) = (random(1024, 1)?, Buffer::zeroed(1024)?, Buffer::zeroed(32)?);
        launch!(chained<<<1, 32>>>(buffer.view([32, 32])?, out.view_mut([32, 32])?, rows.view_mut([32])?))?;
        let square = product([32; 3], |i, k| x[32 * i + k], |k, j| x[32 * k + j]);
        let most = Vec::from_iter(square.chunks(32).zip(0..).map(|(row, index)| row.iter().max().unwrap() + index));
        assert_eq!(numbers(&rows)?, [&[0], &most[..31]].concat());
        let expected = (0..1024).map(|at| square[at] * i32::from(at % 32 <= at / 32) - most[at / 32] + x[at]);
        assert_eq!(numbers(&out)?, Vec::from_iter(expected));
    }
}

#[cfg(feature = "float8")]
everywhere! {
    needs_fp8 fn floats_of_8_bits() {
        multiplies::<float8::F8E4M3, float8::F8E5M2>()?;
    }
}
