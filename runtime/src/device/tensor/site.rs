//! The shared memory that a macro's place in the source stands for.
#![allow(missing_docs, reason = "only generated code sees these items")]

use super::place::ALIGNMENT;
use crate::backend::cpu;
use crate::backend::cpu::check::Origin;
use crate::base::type_ref::{TypeRef, type_ref_of};
use crate::device::marker::{intrinsic, on_device};
use std::alloc::Layout;

pub use super::bulk::mbarriers;
pub use super::pipeline::{Roles, pipeline};
pub use super::ring::ring;
pub use super::staging::staging;
pub use super::tile::tile;

/// The address that a site has on a GPU, for a role and its numbers. A thread may take it only once.
macro_rules! on_gpu {
    ($role:literal, $align:expr, $zeroed:expr, $site:expr $(, $number:expr)*) => {{
        let [low, high] = $site.bits();
        let start: *mut u8;
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            std::arch::asm!(
                concat!("/*chevrons shared {} {} ", $role, " {} {} {}", $($crate::device::marker::second!($number, " {}"),)* "*/"),
                const $align, const $zeroed as u8,
                lateout(reg) start, in(reg) low, in(reg) high, $(in(reg) $number,)*
                options(nomem, nostack, preserves_flags)
            );
        }
        intrinsic!("take_site"(start));
        start
    }};
}
pub(super) use on_gpu;

/// It has no layout for a report to name a part of.
struct Opaque;

/// The CPU's memory for a site, which starts zeroed.
#[track_caller]
pub(super) fn on_cpu(site: TypeRef, bytes: usize) -> *mut u8 {
    let layout = Layout::from_size_align(bytes, ALIGNMENT).expect("the launch checked the size");
    cpu::shared(site.id, layout, true, Origin::of::<Opaque>())
}

/// Memory for tiles. Each closure has a type of its own for each instantiation of the function around it.
#[inline(always)]
#[track_caller]
pub(super) fn tiles<const ZEROED: bool>(bytes: usize, site: &impl Sized) -> *mut u8 {
    match on_device() {
        true => on_gpu!("tiles", ALIGNMENT, ZEROED, type_ref_of(site), bytes),
        false => on_cpu(type_ref_of(site), bytes),
    }
}
