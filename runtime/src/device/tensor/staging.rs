//! Sends a warp's sums to global memory in bulk stores, which go on while it computes.

use super::accumulator::Accumulator;
use super::map::TensorWindowMut;
use super::number::{FromSum, Sum};
use super::place::{Place, key_of, proxy_fence};
use super::size::{FragmentSize, Size};
use super::tile::Tile;
use super::{bulk, site};
use crate::device::groups::{lane, whole_warp};
use crate::device::marker::{arrays, on_device};
use crate::device::unrolled::each;
use crate::warp;
use std::marker::PhantomData;

/// Sixteen rows of a panel. Each warp fills one slab while its other is being stored.
const SLAB_BYTES: u32 = 16 * 128;

/// 4 KiB of shared memory for each of the block's first so many warps, as a
/// [`Staging`](crate::tensor::Staging): `staging![warps = 8]`.
///
/// It needs [`Feature::Tma`](crate::Feature), and is taken once, like a [`tile!`](crate::tile).
///
/// ```
/// use chevrons::{prelude::*, tensor::*};
///
/// #[kernel]
/// fn number(out: TensorMapMut<f32, 16, 32>) {
///     let sums = Accumulator::<f32, 16, 64>::from_fn(|[row, column]| (10 * row + column) as f32);
///     sums.store_through(&mut staging![warps = 1], out.at([0, 0]));
/// }
///
/// if Device::current()?.supports(Feature::Tma) {
///     let mut out = Buffer::zeroed(8)?;
///     launch!(number<<<1, 32>>>(out.view_mut([2, 4])?.tensor_map_mut()?))?;
///     assert_eq!(out.to_vec()?, [0.0, 1.0, 2.0, 3.0, 10.0, 11.0, 12.0, 13.0]);
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! staging {
    (warps = $warps:expr $(,)?) => {
        $crate::__private::site::staging(const { $warps }, || ())
    };
}

#[doc(hidden)]
#[inline(always)]
#[track_caller]
pub fn staging<'a>(warps: usize, site: impl Fn()) -> Staging<'a> {
    let base = site::tiles::<false>(warps.saturating_mul(2 * SLAB_BYTES as usize), &site);
    Staging {
        base,
        warps,
        slab: 0,
        memory: PhantomData,
    }
}

/// The memory from a [`staging!`](crate::staging), which has an example.
pub struct Staging<'a> {
    base: *mut u8,
    warps: usize,
    /// The offset of the slab to fill next, among the warp's own.
    slab: u32,
    memory: PhantomData<&'a ()>,
}

impl<S: Sum, const M: usize, const N: usize> Accumulator<S, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// Starts to write the sums from the window's corner on, and leaves out what lies beyond the edges.
    ///
    /// The map's tiles have 16 rows of at most 128 bytes, and their width divides `N`. Two stores to one
    /// element are a race, even from the same warp.
    ///
    /// # Panics
    ///
    /// Unless all 32 lanes of one of the staging's warps make this call, with the same staging.
    #[inline(always)]
    #[track_caller]
    pub fn store_through<T: FromSum<S>, const C: usize, const D: usize>(
        &self,
        staging: &mut Staging<'_>,
        to: TensorWindowMut<'_, T, 16, C, D>,
    ) {
        const {
            assert!(
                C * size_of::<T>() <= 128 && N.is_multiple_of(C),
                "the map's tiles are too wide for these sums"
            )
        };
        let (warp, warps) = (warp::index(), staging.warps);
        assert!(
            warp < warps,
            "this is warp {warp}, but the staging is for the first {warps}"
        );
        whole_warp(key_of(staging.base, staging.slab));
        for part in each(M / 16 * (N / C)) {
            let corner @ [row, column] = [part / (N / C) * 16, part % (N / C) * C];
            let slab = Tile::<T, 16, C>::at(
                staging.base,
                (warp as u32).wrapping_mul(2 * SLAB_BYTES) | staging.slab,
            )
            .place;
            // Only the first lane has stores, so the others have nothing to wait for.
            bulk::wait_for_reads::<1>();
            warp::sync();
            fill::<S, T, M, N>(self, slab, corner, part * C / 2..(part + 1) * C / 2);
            proxy_fence();
            warp::sync();
            if lane() == 0 {
                bulk::start_store(to.0.moved(row, column), slab);
                bulk::commit();
            }
            staging.slab ^= SLAB_BYTES;
        }
    }
}

/// Writes the lane's sums at some indices to a slab, whose corner stands for `corner`.
#[inline(always)]
#[track_caller]
fn fill<S: Sum, T: FromSum<S>, const M: usize, const N: usize>(
    sums: &Accumulator<S, M, N>,
    slab: Place,
    corner: [usize; 2],
    indices: std::ops::Range<usize>,
) where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    let count = indices.end - indices.start;
    if size_of::<T>() != 2 || !on_device() {
        for pair in each(count / 2) {
            sums.store_pair::<T>(indices.start + 2 * pair, slab, corner);
        }
        return;
    }
    for block in each(count / 8) {
        let own = &sums.sums()[indices.start + 8 * block..];
        let pairs = [
            T::pair(own[0], own[1]),
            T::pair(own[2], own[3]),
            T::pair(own[4], own[5]),
            T::pair(own[6], own[7]),
        ];
        let offset = slab.offset([lane() & 15, lane() & 16], [0, 32 * block as u32]);
        arrays!("store_matrices"(0u32, slab.address(offset)), in[u32; 4] pairs.as_ptr());
    }
}
