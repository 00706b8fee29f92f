//! Handles for the instantiations of a generic kernel, since Rust has no generic statics.

use super::{Definition, Kernel, registry};
use crate::base::start_up::call_at_start_up;
use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// A marker type that stands for one instantiation.
pub trait Generic: 'static {
    /// What makes its handle.
    const DEFINITION: Definition;

    /// The table that all instantiations of the kernel share.
    fn instances() -> &'static Instances;
}

const BITS: u32 = 3;

/// A trie on the bits of a `TypeId`. It only grows, so it is read without a lock.
#[derive(Default)]
pub struct Instances([OnceLock<&'static Node>; 1 << BITS]);

struct Node {
    id: TypeId,
    kernel: Kernel,
    children: Instances,
}

impl Instances {
    /// An empty table.
    pub const fn new() -> Instances {
        Instances([const { OnceLock::new() }; 1 << BITS])
    }

    /// The kernel with this id, or the slot where it belongs.
    #[inline]
    fn find(&self, id: TypeId) -> Result<&'static Kernel, &OnceLock<&'static Node>> {
        let mut bits = Bits(0);
        id.hash(&mut bits);
        let (mut table, mut bits) = (self, bits.0);
        loop {
            let slot = &table.0[bits as usize % (1 << BITS)];
            let node = *slot.get().ok_or(slot)?;
            if node.id == id {
                return Ok(&node.kernel);
            }
            (table, bits) = (&node.children, bits >> BITS);
        }
    }

    fn insert(&self, id: TypeId, definition: fn() -> Definition) -> &'static Kernel {
        loop {
            match self.find(id) {
                Ok(kernel) => return kernel,
                Err(slot) => slot.get_or_init(|| {
                    let (kernel, children) = (Kernel::__new(definition()), Instances::new());
                    let node = Box::leak(Box::new(Node {
                        id,
                        kernel,
                        children,
                    }));
                    registry::register(&node.kernel);
                    node
                }),
            };
        }
    }
}

/// A `TypeId` is a hash already, so this only fetches its bits.
struct Bits(u64);

impl Hasher for Bits {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = self.0.rotate_left(8) ^ u64::from(byte);
        }
    }

    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The handle of one instantiation. Merely compiling a call makes it register before `main`.
#[inline]
pub fn instance<K: Generic>() -> &'static Kernel {
    K::instances()
        .find(TypeId::of::<K>())
        .unwrap_or_else(|_| first_use::<K>())
}

extern "C" fn register<K: Generic>() {
    K::instances().insert(TypeId::of::<K>(), || K::DEFINITION);
}

#[cold]
#[inline(never)]
fn first_use<K: Generic>() -> &'static Kernel {
    call_at_start_up!(register::<K>);
    K::instances().insert(TypeId::of::<K>(), || K::DEFINITION)
}
