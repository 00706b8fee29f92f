//! Hopper's bulk copies and barriers by hand. [`pipeline!`](crate::pipeline) and
//! [`staging!`](crate::staging) do the same, and cannot be used wrongly.
//!
//! ```
//! use chevrons::{prelude::*, tensor::*};
//!
//! #[kernel]
//! fn duplicate(from: TensorMap<f32, 8, 8>, to: TensorMapMut<f32, 8, 8>) {
//!     let (mut tile, loaded) = (tile![f32; 8, 8], mbarriers![1, arrivals = 1].get(0));
//!     if thread_idx().x == 0 {
//!         // SAFETY: the count is the tile's, and it is stored only once it has come.
//!         unsafe {
//!             loaded.arrive_expecting(8 * 8 * 4);
//!             bulk::load(&mut tile, from.at([0, 0]), loaded);
//!             loaded.wait(false);
//!             bulk::store(to.at([0, 0]), tile.view());
//!         }
//!     }
//! }
//!
//! if Device::current()?.supports(Feature::Tma) {
//!     let (x, mut y) = (Buffer::from_slice(&[2.0; 12])?, Buffer::zeroed(12)?);
//!     launch!(duplicate<<<1, 32>>>(x.view([3, 4])?.tensor_map()?, y.view_mut([3, 4])?.tensor_map_mut()?))?;
//!     assert_eq!(y.to_vec()?, [2.0; 12]);
//! }
//! # Ok::<(), chevrons::Error>(())
//! ```

use super::map::{TensorWindow, TensorWindowMut};
use super::number::Scalar;
use super::place::{Place, shared_address, width_of};
use super::site::{self, on_gpu};
use super::tile::{Tile, TileMut};
use crate::backend::cpu::check::{self, Unit};
use crate::backend::cpu::common::map_shared;
use crate::backend::cpu::mbarrier::Handle;
use crate::base::type_ref::type_ref_of;
use crate::cluster;
use crate::device::marker::{intrinsic, on_device};
use crate::device::unrolled::each;
use std::marker::PhantomData;

/// Barriers in shared memory, as [`Mbarriers`](crate::tensor::bulk::Mbarriers): `mbarriers![4, arrivals = 1]`.
///
/// They are ready before any thread of the cluster runs. They are taken once, like a [`tile!`](crate::tile).
#[macro_export]
macro_rules! mbarriers {
    ($len:expr, arrivals = $arrivals:expr $(,)?) => {
        $crate::__private::site::mbarriers(
            const { $len },
            const {
                let arrivals: usize = $arrivals;
                ::core::assert!(
                    0 < arrivals && arrivals < 1 << 20,
                    "a barrier waits for 1 to 2^20 - 1 arrivals"
                );
                arrivals
            },
            || (),
        )
    };
}

#[doc(hidden)]
#[inline(always)]
#[track_caller]
pub fn mbarriers<'a>(len: usize, arrivals: usize, site: impl Fn()) -> Mbarriers<'a> {
    let start = match on_device() {
        true => on_gpu!(
            "barriers",
            8,
            false,
            type_ref_of(&site),
            len.saturating_mul(8),
            arrivals
        ),
        false => site::on_cpu(type_ref_of(&site), 8 * len),
    };
    Mbarriers {
        first: Mbarrier::new(start, 0, arrivals as u32),
        len,
    }
}

/// The barriers from one [`mbarriers!`](crate::mbarriers).
#[derive(Clone, Copy)]
pub struct Mbarriers<'a> {
    first: Mbarrier<'a>,
    len: usize,
}

impl<'a> Mbarriers<'a> {
    /// One of them.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> Mbarrier<'a> {
        let len = self.len;
        assert!(
            index < len,
            "index out of bounds: the len is {len} but the index is {index}"
        );
        Mbarrier {
            index: index as u32,
            ..self.first
        }
    }
}

/// A barrier whose phase ends when it has had its arrivals, and copies have brought the bytes that those
/// told it to expect. The next phase then begins. The first is even.
#[derive(Clone, Copy)]
pub struct Mbarrier<'a> {
    base: *mut u8,
    index: u32,
    arrivals: u32,
    memory: PhantomData<&'a ()>,
}

impl Mbarrier<'_> {
    #[inline(always)]
    pub(super) fn new(base: *mut u8, index: u32, arrivals: u32) -> Self {
        Mbarrier {
            base,
            index,
            arrivals,
            memory: PhantomData,
        }
    }

    #[inline(always)]
    fn address(self) -> u32 {
        shared_address(self.base).wrapping_add(self.index << 3)
    }

    /// On the CPU, this one or its counterpart in a block of the cluster.
    #[track_caller]
    pub(super) fn handle(self, block: Option<usize>) -> Handle {
        let base = block
            .and_then(|block| map_shared(self.base, block))
            .unwrap_or(self.base);
        Handle {
            address: base.addr() + 8 * self.index as usize,
            count: self.arrivals,
        }
    }

    /// Arrives, and makes the thread's writes visible to those that wait for this phase.
    ///
    /// # Safety
    ///
    /// The phase has not had all its arrivals.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn arrive(self) {
        match on_device() {
            true => intrinsic!("arrive"(self.address())),
            false => self.handle(None).arrive(None),
        }
    }

    /// The same, at this barrier in the block of the cluster that has a rank.
    ///
    /// # Safety
    ///
    /// That of [`arrive`](Self::arrive).
    ///
    /// # Panics
    ///
    /// If there is no such block.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn arrive_at(self, block: usize) {
        cluster::check_rank(block);
        match on_device() {
            true => intrinsic!("arrive_at"(self.address(), block as u32)),
            false => self.handle(Some(block)).arrive(None),
        }
    }

    /// Arrives, and has the phase wait for so many more bytes.
    ///
    /// # Safety
    ///
    /// That of [`arrive`](Self::arrive). The phase expects, in all, exactly the bytes of its copies, which
    /// are fewer than 2<sup>20</sup>.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn arrive_expecting(self, bytes: usize) {
        match on_device() {
            true => intrinsic!("arrive_expecting"(self.address(), bytes as u32)),
            false => self.handle(None).arrive(Some(bytes as u32)),
        }
    }

    /// Waits while the phase is an odd one, or else an even one.
    ///
    /// # Safety
    ///
    /// The phase ends, unless a thread of the launch panics, and the next does not end before this returns.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn wait(self, is_odd: bool) {
        if !on_device() {
            self.handle(None).wait(is_odd, "a barrier", &|| false);
            return;
        }
        while intrinsic!("try_wait"(self.address(), is_odd as u32, cluster::size() as u32) -> u32)
            == 0
        {}
    }
}

/// A bulk copy takes whole rows of a panel.
#[inline(always)]
#[track_caller]
fn check_width(place: Place, row_bytes: usize) {
    assert!(
        place.width as usize == width_of(row_bytes),
        "a part of fewer than 128 bytes across cannot be copied by itself"
    );
}

/// Starts to load a tile, and to count its bytes at a barrier.
///
/// # Safety
///
/// All earlier uses of the tile happen before this call. No thread uses it again until it has waited for
/// this phase, and some thread of the block does wait. The CPU devices report a block that does not.
///
/// # Panics
///
/// If the tile is a part of a wider one, and has fewer than 128 bytes across.
#[inline(always)]
#[track_caller]
pub unsafe fn load<T: Scalar, const R: usize, const C: usize, const D: usize>(
    to: &mut TileMut<'_, T, R, C>,
    from: TensorWindow<'_, T, R, C, D>,
    barrier: Mbarrier<'_>,
) {
    check_width(to.0.place, C * size_of::<T>());
    start_load(to.0.place, from, barrier, 0, false);
}

/// The same, to the tile and the barrier in each block of the cluster whose rank's bit is set in `blocks`.
///
/// # Safety
///
/// That of [`load`], for each of those blocks.
///
/// # Panics
///
/// As [`load`] does, and if `blocks` names none, or one that is not in the cluster.
#[inline(always)]
#[track_caller]
pub unsafe fn multicast<T: Scalar, const R: usize, const C: usize, const D: usize>(
    to: &mut TileMut<'_, T, R, C>,
    from: TensorWindow<'_, T, R, C, D>,
    barrier: Mbarrier<'_>,
    blocks: u16,
) {
    check_width(to.0.place, C * size_of::<T>());
    cluster::check_rank(
        blocks
            .checked_ilog2()
            .expect("a multicast needs a block to go to") as usize,
    );
    start_load(to.0.place, from, barrier, blocks.into(), false);
}

/// With no `blocks` it is no multicast. `is_drained` says that the block stays for it in any case.
#[inline(always)]
#[track_caller]
pub(super) fn start_load<T: Scalar, const R: usize, const C: usize, const D: usize>(
    to: Place,
    from: TensorWindow<'_, T, R, C, D>,
    barrier: Mbarrier<'_>,
    blocks: u32,
    is_drained: bool,
) {
    let (row_bytes, width) = const { (C * size_of::<T>(), width_of(C * size_of::<T>())) };
    if !on_device() {
        for block in (0..cluster::size())
            .filter(|&it| blocks >> it & 1 == 1 || blocks == 0 && it == cluster::rank())
        {
            let (to, barrier) = (to.in_block(block), barrier.handle(Some(block)));
            to.note(Unit::Load(barrier.address), R, row_bytes);
            from.load_natively(to);
            barrier.copied((R * row_bytes) as u32, is_drained);
        }
        return;
    }
    for panel in each(row_bytes / width) {
        let (map, [a, b, c, d, e]) = from.moved(0, panel * width / size_of::<T>()).operands();
        let to = to.address(to.corner(0, (panel * width) as u32));
        intrinsic!("tensor_load"(
            D as u32,
            to,
            map,
            barrier.address(),
            blocks,
            a,
            b,
            c,
            d,
            e
        ));
    }
}

/// Starts to store a tile. The block stays until it has been read.
///
/// # Safety
///
/// All writes to the tile happen before this call. No thread writes it again until this one has
/// [committed](commit) the store and [waited](wait_for_reads) for it.
///
/// # Panics
///
/// As [`load`] does.
#[inline(always)]
#[track_caller]
pub unsafe fn store<T: Scalar, const R: usize, const C: usize, const D: usize>(
    to: TensorWindowMut<'_, T, R, C, D>,
    from: Tile<'_, T, R, C>,
) {
    check_width(from.place, C * size_of::<T>());
    start_store(to.0, from.place);
}

#[inline(always)]
#[track_caller]
pub(super) fn start_store<T: Scalar, const R: usize, const C: usize, const D: usize>(
    to: TensorWindow<'_, T, R, C, D>,
    from: Place,
) {
    if !on_device() {
        return to.store_natively(from);
    }
    let (row_bytes, width) = const { (C * size_of::<T>(), width_of(C * size_of::<T>())) };
    for panel in each(row_bytes / width) {
        let (map, [a, b, c, d, e]) = to.moved(0, panel * width / size_of::<T>()).operands();
        let from = from.address(from.corner(0, (panel * width) as u32));
        intrinsic!("tensor_store"(D as u32, from, map, a, b, c, d, e));
    }
}

/// Makes a group of the thread's stores since its last group, even if there are none.
#[inline(always)]
pub fn commit() {
    match on_device() {
        true => intrinsic!("bulk_commit"()),
        false => [Unit::StoreSource, Unit::StoreTarget]
            .into_iter()
            .for_each(check::commit),
    }
}

/// Waits until all but the latest `PENDING` of the thread's groups have read their tiles.
#[inline(always)]
pub fn wait_for_reads<const PENDING: usize>() {
    match on_device() {
        true => intrinsic!("bulk_wait"(PENDING as u32, 1u32)),
        false => check::finish(Unit::StoreSource, PENDING),
    }
}

/// Waits until they have also written their arrays, so that a later store to the same place wins.
#[inline(always)]
pub fn wait<const PENDING: usize>() {
    match on_device() {
        true => intrinsic!("bulk_wait"(PENDING as u32, 0u32)),
        false => [Unit::StoreSource, Unit::StoreTarget]
            .into_iter()
            .for_each(|unit| check::finish(unit, PENDING)),
    }
}
