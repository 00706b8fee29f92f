//! The rewriting of indices leaves the meaning of what is around them alone.

use crate::harness::*;
use chevrons::prelude::*;
use std::cell::Cell;
use std::ptr::{self, addr_of};

const fn sizes() -> [u32; 2] {
    [1, 2]
}

fn constant<const N: u32>() -> u32 {
    N
}

#[device]
fn second(view: &(SliceMut<u32>,)) -> *const u32 {
    ptr::addr_of!(view.0[1])
}

#[kernel]
#[allow(clippy::toplevel_ref_arg)]
fn forms(y: SliceMut<u32>, print: bool) {
    y[0] = u32::from(stringify!(y[1]) == "y[1]");
    y[1] = u32::from(addr_of!(y[0]) == y.as_ptr() && second(&(y,)) == y.slice(1..).as_ptr());
    let ref mutual = y[2];
    y[2] = 7;
    y[2] += *mutual;
    let matches = [
        #[cfg(not(test))]
        y[0],
        #[cfg(test)]
        y[2],
    ];
    y[3] = matches[0] + u32::from(matches!(y[2], 7));
    y[4] = constant::<{ sizes()[1] }>();
    if print {
        print!("{}", y[0]);
    }
}

#[test]
fn macros_patterns_and_constants_around_an_index_mean_what_they_do_in_rust() {
    on_each_device(|| {
        let mut y = Buffer::zeroed(5)?;
        launch!(forms<<<1, 1>>>(&mut y, false))?;
        assert_eq!(y.to_vec()?, [1, 1, 7, 8, 2]);
        Ok(())
    });
}

#[kernel]
fn apply(f: impl Fn(u32) -> u32, y: SliceMut<u32>) {
    y[0] = f(y[0]);
}

#[test]
fn a_closure_that_indexes_nothing_can_unroll() {
    let sixfold = device_fn!(|x: u32| {
        let mut sum = 0;
        #[unroll]
        for i in 0..4 {
            sum += i * x;
        }
        sum
    });
    on_each_device(|| {
        let mut y = Buffer::from_slice(&[5])?;
        launch!(apply<<<1, 1>>>(sixfold, &mut y))?;
        assert_eq!(y.to_vec()?, [30]);
        Ok(())
    });
}

/// Notes when it is dropped.
struct Noted<'a>(&'a Cell<u32>, [u32; 3]);

impl Drop for Noted<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1[0]);
    }
}

impl<'a> Noted<'a> {
    fn doubled(&self) -> Noted<'a> {
        Noted(self.0, self.1.map(|it| 2 * it))
    }
}

#[repr(C, packed)]
#[derive(Clone, Copy)]
struct Packed(u8, [u32; 3]);

struct Parts<'a>([&'a mut u32; 2]);

/// Declares a function with a mark, and one with none.
macro_rules! twice {
    ($(#[$lint:meta])* fn $marked:ident, $plain:ident $parameters:tt $body:block) => {
        #[device]
        $(#[$lint])*
        fn $marked $parameters -> [u32; 4] $body
        $(#[$lint])*
        fn $plain $parameters -> [u32; 4] $body
    };
}

twice! {
    #[allow(clippy::toplevel_ref_arg)]
    fn borrows, plain_borrows(n: u32) {
        let (log, i) = (Cell::new(0), n as usize);
        let values = {
            let first = &Noted(&log, [1, n, 5]).doubled().1[i + log.get() as usize];
            let ref second = Noted(&log, [3, 4, n]).1[i];
            let (third,) = (if n > 0 { &[[n, 7]; 3][i][1] } else { &n },);
            log.set(log.get() * 10 + 9);
            [*first, *second, *third]
        };
        [values[0], values[1], values[2], log.get()]
    }
}

twice! {
    fn fields, plain_fields(n: u32) {
        let (mut packed, i) = (Packed(1, [n, 2, 3]), n as usize);
        packed.1[i] += 10;
        packed.1[2 - i] = packed.1[i] * 2;
        let (mut a, mut b) = (0, 0);
        let parts = Parts([&mut a, &mut b]);
        let raise = |it: &mut u32| *it += 1;
        raise(parts.0[i % 2]);
        [packed.1[0] + u32::from(packed.0), packed.1[2], a, b]
    }
}

#[test]
fn a_mark_changes_nothing_for_temporaries_packed_fields_and_reborrows() {
    for n in 0..3 {
        assert_eq!(borrows(n), plain_borrows(n));
        assert_eq!(fields(n), plain_fields(n));
    }
    agrees!(borrows, u32 => [u32; 4], 0..3);
    agrees!(fields, u32 => [u32; 4], 0..3);
}

#[kernel]
#[allow(clippy::toplevel_ref_arg)]
fn borrow_copies(y: SliceMut<u32>) {
    let (first, views) = (&y.slice(1..)[0], (y,));
    let ref second = views.0[2];
    y.fill(0);
    y.slice(..)[0] = first + second;
}

#[test]
fn a_let_keeps_its_copy_of_an_element_of_any_view() {
    on_each_device(|| {
        let mut y = Buffer::from_slice(&[1, 20, 300])?;
        launch!(borrow_copies<<<1, 1>>>(&mut y))?;
        assert_eq!(y.to_vec()?, [320, 0, 0]);
        Ok(())
    });
}
