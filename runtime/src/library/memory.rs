//! The modules `mem` and `hint`.

use chevrons_macros::library;

#[library(twin)]
pub fn mem_replace<T>(place: &mut T, value: T) -> T {
    let old = *place;
    *place = value;
    old
}

#[library(twin)]
pub fn mem_swap<T>(a: &mut T, b: &mut T) {
    let old = *a;
    *a = *b;
    *b = old;
}

#[library(twin)]
pub fn mem_take<T: Default>(place: &mut T) -> T {
    mem_replace(place, T::default())
}

#[library(twin)]
pub fn mem_drop<T>(_: T) {}

#[library(twin)]
pub fn mem_forget<T>(_: T) {}

#[library(twin)]
pub fn mem_size_of<T>() -> usize {
    const { size_of::<T>() }
}

#[library(twin)]
pub fn mem_align_of<T>() -> usize {
    const { align_of::<T>() }
}

#[library(twin)]
pub fn mem_size_of_val<T: ?Sized>(value: &T) -> usize {
    intrinsic!(size_of_val(value))
}

#[library(twin)]
pub fn mem_transmute<From, To>(value: From) -> To {
    intrinsic!(transmute(value))
}

#[library(twin)]
pub fn hint_black_box<T>(value: T) -> T {
    value
}

#[library(twin)]
pub fn hint_unreachable_unchecked() -> ! {
    intrinsic!(unreachable() -> ());
    loop {}
}

#[library(twin)]
pub fn hint_assert_unchecked(holds: bool) {
    if !holds {
        intrinsic!(unreachable() -> ());
    }
}
