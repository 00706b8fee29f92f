use chevrons::prelude::*;
use chevrons_ui_tests::Interned;

#[kernel]
fn first_letter(names: &[Option<Interned>], out: SliceMut<u8>) {
    out[0] = names[0].map_or(0, Interned::first);
}

/// This crate's own pointer may be to a GPU's memory.
#[derive(Clone, Copy)]
struct Target(std::ptr::NonNull<u8>);

unsafe impl Send for Target {}
unsafe impl Sync for Target {}

#[kernel]
unsafe fn clear(target: (Target, std::any::TypeId)) {
    unsafe { target.0.0.write(0) };
}

fn main() {}
