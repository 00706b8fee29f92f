//! Code with no mark, and methods that hide others, mean what rustc says.

use crate::harness::{assert_error, line_of, on_each_device};
use chevrons::prelude::*;
use std::ops::{Add, Deref};

macro_rules! gives {
    ($($test:ident: $call:expr => $value:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn kernel(seed: u32, out: SliceMut<u32>) {
                out[0] = ($call)(seed);
            }

            on_each_device(|| {
                let mut out = Buffer::zeroed(1)?;
                launch!(kernel<<<1, 1>>>(5, &mut out))?;
                assert_eq!(out.to_vec()?, [$value]);
                Ok(())
            });
        }
    )*};
}

gives! {
    mutual_recursion: ping => 2 * 4 + 2 * 2 + 1;
    operator: |n| Metres(n) + Metres(2) => 7;
    trait_impl: |n| Metres(n).name() => 2;
    hidden_default_method: |_| Feet.name() * 10 + Named::name(&Feet) => 31;
    hidden_method_of_a_generic_type: |n| Wrapper(n).name() * 10 + Named::name(&Wrapper(n)) => 41;
    hidden_method_of_a_derived_trait: |n| Corner(1, 9).max(Corner(n, 0)).1 => 9;
    hidden_conversion: |_| Feet.into() => 3;
    destructor: dropped => 12;
    user_deref: |n| Smart { inner: Metres(n) }.0 => 5;
    function_pointer: |n| [ping as fn(u32) -> u32, dropped][n as usize % 2](n) => 12;
    trait_object: |n| [&Feet as &dyn Named, &Metres(n)][n as usize % 2].name() => 2;
    closure_within_a_closure: nested => 105;
    condition_on_a_statement: conditional => 6;
    c_string_from_a_pointer: c_string => 5;
}

#[test]
fn a_panic_shows_what_a_display_of_the_users_writes() {
    #[kernel]
    fn kernel(n: u32) {
        panic!("{} short", Metres(n)) // <display>
    }

    on_each_device(|| {
        launch!(kernel<<<1, 1>>>(5))?;
        let line = line_of!("unmarked.rs", "display");
        assert_error(Device::current()?.synchronize(), &[&line, "5 m short"]);
        Ok(())
    });
}

#[test]
fn a_launch_takes_plain_closures_and_functions() {
    #[kernel]
    fn apply(f: impl Fn(&u32) -> u32, values: SliceMut<u32>) {
        values[0] = f(&values[0]);
    }

    fn halve(x: &u32) -> u32 {
        x / 2
    }

    on_each_device(|| {
        let (mut values, step) = (Buffer::from_slice(&[3])?, Some(7u8));
        launch!(apply<<<1, 1>>>(move |x| x.pow(2) + step.map_or(0, u32::from), &mut values))?;
        launch!(apply<<<1, 1>>>(halve, &mut values))?;
        launch!(apply<<<1, 1>>>(device_fn!(|x: &u32| x + 1), &mut values))?;
        assert_eq!(values.to_vec()?, [9]);
        Ok(())
    });
}

#[test]
fn a_write_through_deref_stays_within_the_element() {
    #[derive(Clone, Copy, Element)]
    struct Either(bool, (u32,));

    struct Fields {
        first: u32,
    }

    impl Deref for Either {
        type Target = Fields;

        fn deref(&self) -> &Fields {
            if self.0 {
                // SAFETY: both are one `u32`.
                unsafe { &*(&raw const self.1).cast() }
            } else {
                &Fields { first: 1 }
            }
        }
    }

    #[kernel]
    fn write(items: SliceMut<Either>, at: usize) {
        items[at].first = 9; // <outside>
    }

    on_each_device(|| {
        let mut items = Buffer::from_slice(&[Either(true, (0,)), Either(false, (0,))])?;
        launch!(write<<<1, 1>>>(&mut items, 0))?;
        assert_eq!(items.to_vec()?[0].first, 9);
        launch!(write<<<1, 1>>>(&mut items, 1))?;
        let line = line_of!("unmarked.rs", "outside");
        assert_error(
            items.to_vec().map(drop),
            &[&line, "leaves the `SliceMut`'s element"],
        );
        Ok(())
    });
}

fn ping(n: u32) -> u32 {
    if n == 0 { 0 } else { pong(n - 1) }
}

fn pong(n: u32) -> u32 {
    if n == 0 { 1 } else { ping(n - 1) + 2 * n }
}

#[derive(Clone, Copy)]
struct Metres(u32);

impl Add for Metres {
    type Output = u32;

    fn add(self, other: Self) -> u32 {
        self.0 + other.0
    }
}

impl std::fmt::Display for Metres {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} m", self.0)
    }
}

trait Named {
    fn name(&self) -> u32 {
        1
    }
}

impl Named for Metres {
    fn name(&self) -> u32 {
        2
    }
}

struct Feet;

impl Named for Feet {}

impl From<Feet> for u32 {
    fn from(_: Feet) -> u32 {
        1
    }
}

impl Feet {
    fn name(&self) -> u32 {
        3
    }

    #[allow(clippy::should_implement_trait)]
    fn into(self) -> u32 {
        3
    }
}

struct Wrapper<T>(T);

impl<T> Named for Wrapper<T> {}

impl<T> Wrapper<T> {
    fn name(&self) -> u32 {
        4
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Corner(u32, u32);

impl Corner {
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }
}

struct Doubles<'a>(&'a mut u32);

impl Drop for Doubles<'_> {
    fn drop(&mut self) {
        *self.0 *= 2;
    }
}

fn dropped(mut n: u32) -> u32 {
    *Doubles(&mut n).0 += 1;
    n
}

struct Smart {
    inner: Metres,
}

impl Deref for Smart {
    type Target = Metres;

    fn deref(&self) -> &Metres {
        &self.inner
    }
}

fn nested(mut n: u32) -> u32 {
    let mut outer = || {
        let mut inner = || n += 50;
        inner();
        inner();
    };
    outer();
    n
}

#[device]
fn conditional(n: u32) -> u32 {
    let staged = shared![u32; 1];
    staged[0] = n;
    #[cfg(false)]
    {
        staged[0] += 100;
    }
    #[cfg(true)]
    {
        staged[0] += 1;
    }
    staged[0]
}

fn c_string(n: u32) -> u32 {
    let mut bytes = *b"a longer text\0";
    bytes[n as usize] = 0;
    // SAFETY: the bytes end with a NUL.
    unsafe { std::ffi::CStr::from_ptr(bytes.as_ptr().cast()) }.count_bytes() as u32
}

#[test]
fn what_could_own_heap_memory_and_does_not_can_be_dropped() {
    #[inline(never)]
    fn first(items: std::borrow::Cow<[u32]>) -> u32 {
        items[0]
    }

    fn borrowed(n: u32) -> u32 {
        first(std::hint::black_box([n, 1][..].into()))
    }
    crate::harness::agrees!(borrowed, u32 => u32, [0, 7]);
}
