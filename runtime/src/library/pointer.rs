//! Raw pointers.

use chevrons_macros::library;

macro_rules! pointers {
    ($($name:ident $kind:tt;)*) => {$(
        #[library(extend)]
        impl<T> $name for *$kind T {
            fn add(self, count: usize) -> Self {
                intrinsic!(offset(self, count))
            }

            fn offset(self, count: isize) -> Self {
                intrinsic!(offset(self, count))
            }

            fn sub(self, count: usize) -> Self {
                intrinsic!(offset(self, intrinsic!(raw_neg(count as isize) -> isize)))
            }

            fn cast<U>(self) -> *$kind U {
                self as *$kind U
            }

            fn is_null(self) -> bool {
                self == intrinsic!(null() -> Self)
            }

            unsafe fn read(self) -> T {
                *self
            }

            fn read_unaligned(self) -> T {
                intrinsic!(read_unaligned(self))
            }

            fn offset_from(self, origin: *const T) -> isize {
                intrinsic!(offset_from(self, origin))
            }

            unsafe fn as_ref<'a>(self) -> Option<&'a T> {
                if self.is_null() { None } else { Some(&*self) }
            }
        }
    )*};
}
pointers! {
    ConstPointers const;
    MutPointers mut;
}

#[library(extend)]
impl<T> ReadingPointers for *const T {
    fn cast_mut(self) -> *mut T {
        self as *mut T
    }
}

#[library(extend)]
impl<T> WritingPointers for *mut T {
    fn cast_const(self) -> *const T {
        self
    }

    unsafe fn as_mut<'a>(self) -> Option<&'a mut T> {
        if self.is_null() {
            None
        } else {
            Some(&mut *self)
        }
    }

    unsafe fn write(self, value: T) {
        *self = value;
    }

    fn write_unaligned(self, value: T) {
        intrinsic!(write_unaligned(self, value))
    }
}

#[library(twin)]
pub fn ptr_null<T>() -> *const T {
    intrinsic!(null())
}

#[library(twin)]
pub fn ptr_null_mut<T>() -> *mut T {
    intrinsic!(null())
}

#[library(twin)]
pub fn ptr_eq<T>(a: *const T, b: *const T) -> bool {
    a == b
}

#[library(twin)]
pub unsafe fn ptr_read<T>(from: *const T) -> T {
    *from
}

#[library(twin)]
pub unsafe fn ptr_write<T>(to: *mut T, value: T) {
    *to = value;
}

#[library(twin)]
pub unsafe fn ptr_swap<T>(a: *mut T, b: *mut T) {
    (*a, *b) = (*b, *a);
}

#[library(twin)]
pub unsafe fn ptr_copy_nonoverlapping<T>(from: *const T, to: *mut T, count: usize) {
    for i in 0..count {
        *to.add(i) = *from.add(i);
    }
}

#[library(twin)]
pub unsafe fn ptr_copy<T>(from: *const T, to: *mut T, count: usize) {
    let forwards = to.cast_const() <= from;
    for step in 0..count {
        let i = if forwards { step } else { count - 1 - step };
        *to.add(i) = *from.add(i);
    }
}
