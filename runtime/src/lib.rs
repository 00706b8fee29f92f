#![doc = include_str!("tour.md")]

// Generated code names this crate, here as anywhere else.
extern crate self as chevrons;

// The layers, each of which imports only those before it. `docs/architecture.md` describes them.
mod base;

mod compile;

mod backend;

mod device;

mod host;

mod algorithms;

#[cfg(test)]
mod layers;
mod macros;

/// The cudarc whose types this crate takes and gives.
pub use cudarc;

pub use algorithms::SortKey;
pub use backend::{AddressMode, Properties, Sampler};
pub use base::error::{Error, ErrorKind, Result, SourceLocation};
pub use base::geometry::{Dim3, Scope, WARP_SIZE};
pub use chevrons_compiler::ir::Feature;
pub use compile::Compiled;
pub use compile::bundle::Bundle;
pub use device::closure::DeviceFn;
pub use device::element::{Element, Storable, Value};
pub use device::philox::Philox;
pub use device::ptx::{Register, ptx};
pub use device::special::{Erf, erf, erfc};
pub use device::vector::{AsScalars, AsVectors, Fma, Lane, Vector, fma};
pub use device::view::{View, ViewMut};
pub use device::{
    AtomicElement, AtomicRef, AtomicValue, SliceMut, SliceMutIter, block, block_dim, block_idx,
    cluster, fast, fence, global_dim, global_idx, grid_dim, lane_id, scoped_fence, sync_grid,
    sync_threads, sync_threads_and, sync_threads_count, sync_threads_or, tensor, thread_idx, warp,
    warpgroup,
};
pub use host::device::{Device, Entered};
pub use host::dlpack;
pub use host::doctor::{Diagnosis, doctor};
pub use host::event::Event;
pub use host::foreign::{DeviceAddress, ForeignVariable, check_kernels};
pub use host::future::Pending;
pub use host::graph::Graph;
pub use host::kernel::{Check, Kernel, Parameter, ParameterKind, kernels};
pub use host::launch::over::{Over, over};
pub use host::launch::packed::BufferUse;
pub use host::launch::{Dims, Integer};
#[cfg(feature = "bytemuck")]
pub use host::memory::PodBuffer;
pub use host::memory::{
    Buffer, BufferMap, BufferMapMut, BufferSlice, BufferSliceMut, BufferView, BufferViewMut,
    ChunksMut, Each, EachMut, PinnedBuffer, PinnedMut, PinnedRef, ReadArg, WriteArg,
};
pub use host::plan::Plan;
pub use host::stream::Stream;
pub use host::texture::{Filterable, Image, ImageArg, Surface, Texel, Texture};
pub use host::tuner::tune;
pub use host::variable::{Constant, Global, Managed};
pub use macros::*;

/// Everything that a program with kernels usually needs.
pub mod prelude {
    #[cfg(feature = "bytemuck")]
    pub use crate::PodBuffer;
    pub use crate::{
        Arguments, AsScalars, AsVectors, AtomicRef, AtomicValue, Buffer, Constant, Device,
        DeviceAddress, DeviceFn, Dim3, Element, Event, Feature, ForeignVariable, Global, Graph,
        Kernel, Lane, Managed, Philox, PinnedBuffer, Plan, Scope, SliceMut, SortKey, Storable,
        Stream, Value, Vector, View, ViewMut, WARP_SIZE, atomic, block, block_dim, block_idx,
        cluster, device, device_fn, fast, fence, global_dim, global_idx, grid_dim, kernel,
        kernel_of, lane_id, launch, over, ptx, scoped_fence, shared, shared_uninit, sync_grid,
        sync_threads, sync_threads_and, sync_threads_count, sync_threads_or, thread_idx, warp,
        warpgroup,
    };
    pub use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
}

/// What generated code needs. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::backend::cpu::check::is_active as on_checked_device;
    pub use crate::base::start_up::at_start_up;
    pub use crate::device::access::{Base, InView, Mode, PlainBase, Store, load, stop, store};
    pub use crate::device::atomic::{AtomicRef, atomic_in_view};
    pub use crate::device::closure::{ClosureArg, Expected, Marked};
    pub use crate::device::cursor::Cursor;
    pub use crate::device::entry::{self, Entry};
    pub use crate::device::marker::{on_device, unroll};
    pub use crate::device::print::print;
    pub use crate::device::ptx::{markers as ptx, no_cpu_version, ptx_instructions};
    pub use crate::device::shared::{dynamic_shared, dynamic_shared_uninit, shared, shared_uninit};
    pub use crate::device::tensor::site;
    pub use crate::device::writable::{Writable, WritableElement, prove};
    pub use crate::device::written::Extent;
    pub use crate::host::foreign::private as foreign;
    pub use crate::host::kernel::code::{Embedded, device_name, embed};
    pub use crate::host::kernel::{
        Declared, Definition, Generic as GenericKernel, Handled, Instances, instance, register,
    };
    pub use crate::host::launch::arguments::{
        Argument, DirectCall, Launched, NotAKernel, ThisFunction, anything,
    };
    pub use crate::host::launch::composite::{
        Composite, Probe, ProbeByValue, Returns, passes, storable,
    };
    pub use crate::host::launch::over::{Alone, Chevrons, First, FirstIsGrid};
    pub use crate::host::launch::raw::{Both, ByValue, Flat, Pointer, Present, Raw};
    pub use crate::host::launch::supply::{Allows, Packing, Supplies, Takes};
    pub use crate::host::launch::{Config, launch};
    pub use crate::host::memory::Named;
    pub use crate::host::texture::{ImageView, image};
    pub use crate::host::variable::{PlainStatic, Static};
    pub use chevrons_codegen::Location;
    pub use chevrons_codegen::device_name::Generic;
    pub use chevrons_compiler::Program;
    pub use chevrons_compiler::guard::Input;
    pub use std::vec;

    /// The macros that device code has rewritten.
    pub mod known_macros {
        pub use crate::{atomic, ptx};
        pub use std::prelude::v1::{
            assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne,
            format_args, matches, panic, todo, unimplemented, unreachable,
        };
        pub use std::prelude::v1::{dbg, eprint, eprintln, print, println};
        pub use std::ptr::{addr_of, addr_of_mut};
    }

    /// A kernel's translation.
    pub fn program(kernel: &crate::Kernel) -> crate::Result<&Program> {
        kernel.program()
    }
}
