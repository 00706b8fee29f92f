//! Methods, traits and operators resolve as they do on the host.

use crate::harness::agrees;
use chevrons::prelude::*;
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

#[device]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Pair<T>(T, T);

#[device]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, Pair(a, b): Self) -> Self::Output {
        Self(self.0 + a, self.1 + b)
    }
}

#[device]
impl<T: Copy + Mul<Output = T>> Mul<T> for &Pair<T> {
    type Output = Pair<T>;

    fn mul(self, by: T) -> Pair<T> {
        Pair(self.0 * by, self.1 * by)
    }
}

#[device]
impl Mul<Pair<i32>> for i32 {
    type Output = i32;

    fn mul(self, pair: Pair<i32>) -> i32 {
        self * pair.0 - pair.1
    }
}

#[device]
impl<T: AddAssign + Copy> AddAssign<T> for Pair<T> {
    fn add_assign(&mut self, both: T) {
        self.0 += both;
        self.1 += both;
    }
}

#[device]
impl<T> Neg for Pair<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Pair(self.1, self.0)
    }
}

#[device]
impl<T> Index<bool> for Pair<T> {
    type Output = T;

    fn index(&self, second: bool) -> &T {
        if second { &self.1 } else { &self.0 }
    }
}

#[device]
impl<T> IndexMut<bool> for Pair<T> {
    fn index_mut(&mut self, second: bool) -> &mut T {
        if second { &mut self.1 } else { &mut self.0 }
    }
}

#[device]
fn doubled<T: Copy + Add<Output = T>>(x: T) -> T {
    x + x
}

#[device]
fn operators(x: i32) -> [i32; 5] {
    let mut pair = -doubled(Pair(x, 3));
    pair += 1;
    pair[x > 0] *= 10;
    let nested = doubled(Pair(pair, &pair * 2));
    [
        pair[false],
        pair[true],
        nested.1.0,
        7 * pair,
        (nested.0 < nested.1) as i32,
    ]
}

#[test]
fn overloaded_operators() {
    agrees!(operators, i32 => [i32; 5], [-4, 0, 5]);
}

#[test]
fn marked_types_still_serve_the_host() {
    let mut words = Pair(String::from("a"), String::from("b"));
    words[true].push('c');
    assert_eq!((-words).0, "bc");
    let shape: &dyn Shape = &Square(3);
    assert_eq!(shape.twice_the_area(), 18);
}

/// Compares by its last digit.
#[device]
#[derive(Clone, Copy)]
struct Digit(u32);

#[device]
impl PartialEq for Digit {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 10 == other.0 % 10
    }
}

#[device]
impl PartialOrd for Digit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.0 % 10, other.0 % 10) {
            (a, b) if a < b => Some(Ordering::Less),
            (a, b) if a == b => Some(Ordering::Equal),
            _ => None,
        }
    }
}

#[device]
#[allow(clippy::op_ref)]
fn comparisons((a, b): (u32, u32)) -> [bool; 9] {
    let (x, y, nan) = (Digit(a), Digit(b), f32::NAN);
    [
        x != y,
        &x == &y,
        x <= y,
        x > y,
        Pair(x, y) == Pair(y, x),
        (1, Some(x)) < (1, Some(y)),
        [a, 1][..] < [b][..],
        (a, nan) >= (b, 0.0),
        None < Some([a, b]),
    ]
}

#[test]
fn derived_comparisons_call_marked_ones() {
    agrees!(comparisons, (u32, u32) => [bool; 9], [(1, 11), (2, 13), (14, 3), (5, 5)]);
}

#[device]
trait Shape {
    fn area(&self) -> i32;

    fn twice_the_area(&self) -> i32 {
        2 * self.area()
    }
}

#[device]
mod land {
    pub trait Plot {
        type Unit: Copy;
        const UNITS: [Self::Unit; 2];

        fn area(&self) -> i32;

        fn unit<const SECOND: bool>() -> Self::Unit {
            Self::UNITS[SECOND as usize]
        }
    }
}

#[device]
struct Square(i32);

#[device]
impl Shape for Square {
    fn area(&self) -> i32 {
        self.0 * self.0
    }
}

#[device]
impl land::Plot for Square {
    type Unit = (u8, Pair<i32>);
    const UNITS: [Self::Unit; 2] = [(1, Pair(2, 3)), (4, Pair(5, 6))];

    fn area(&self) -> i32 {
        -self.0 + Self::unit::<false>().0 as i32
    }
}

#[device]
impl<S: Shape> Shape for Pair<S> {
    fn area(&self) -> i32 {
        self.0.area() + self.1.twice_the_area()
    }
}

#[device]
impl Square {
    const UNIT: Self = Self(1);

    fn new(side: i32) -> Self {
        Self(side)
    }

    fn twice_the_area(&self) -> i32 {
        -1
    }

    fn grow(&mut self, by: i32) -> &mut Self {
        self.0 += by;
        self
    }
}

#[device]
fn methods(side: i32) -> [i32; 5] {
    use land::Plot as Renamed;
    let mut squares = [Square::new(side), Square::UNIT];
    squares[0].grow(1).grow(side);
    let [square, unit] = squares;
    [
        square.twice_the_area(),
        Shape::twice_the_area(&square),
        <Square as Renamed>::area(&square),
        Square::unit::<true>().1.1,
        Pair(square, unit).twice_the_area(),
    ]
}

#[test]
fn methods_of_one_name_stay_apart() {
    agrees!(methods, i32 => [i32; 5], [0, 2]);
}

#[device]
#[derive(Clone, Copy, Default)]
struct Unbuilt<T> {
    value: T,
    more: [(u8, Inner<T>); 2],
}

#[device]
#[derive(Clone, Copy, Default)]
struct Inner<T>(T);

#[device]
fn fresh<T: Default>() -> T {
    T::default()
}

#[device]
#[allow(clippy::field_reassign_with_default)]
fn never_built(x: u8) -> [u64; 4] {
    let mut inferred = Unbuilt::default();
    inferred.value = x;
    let length = |maybe: Option<Unbuilt<char>>| maybe.map_or(1, |some| some.value as u64);
    [
        (inferred.value + inferred.more[1].1.0) as u64,
        fresh::<Unbuilt<u64>>().more[0].1.0,
        <Inner<i16>>::default().0 as u64,
        length(None),
    ]
}

#[device]
#[derive(Clone, Copy, Default)]
struct V2(u8, u8);

#[device]
#[derive(Clone, Copy)]
struct V3(u8, u8, u8);

#[device]
fn named_like_constants(x: u8) -> u8 {
    match None::<V3> {
        Some(V3(a, b, c)) => a + b + c,
        None => x + <V2>::default().0 + <V2>::default().1,
    }
}

#[test]
fn types_need_only_be_named() {
    agrees!(never_built, u8 => [u64; 4], [7]);
    agrees!(named_like_constants, u8 => u8, [7]);
}

#[device]
impl<T: Copy + Add<Output = T>> Add<&Pair<T>> for &Pair<T> {
    type Output = T;

    fn add(self, other: &Pair<T>) -> Self::Output {
        self.0 + other.1
    }
}

#[device]
impl<T> Pair<T> {
    fn both(&self) -> impl Iterator<Item = &T> + '_ {
        [&self.0, &self.1].into_iter().rev()
    }
}

#[device]
fn area_of<S: Shape + ?Sized>(shape: &S) -> i32 {
    shape.area()
}

#[device]
#[allow(clippy::op_ref)]
fn borrowed(x: i32) -> [i32; 3] {
    let pair = Pair(x, 10);
    [
        &pair + &pair,
        pair.both().fold(0, |all, one| all * 100 + one),
        area_of(&Square(x)),
    ]
}

#[test]
fn elided_lifetimes_and_unsized_parameters() {
    agrees!(borrowed, i32 => [i32; 3], [3]);
    assert_eq!(area_of::<dyn Shape>(&Square(2)), 4);
}

#[device]
impl<T: From<u8>> Default for Pair<T> {
    fn default() -> Self {
        Self(1.into(), 2.into())
    }
}

#[device]
#[derive(Default)]
struct Holder {
    pair: Pair<u32>,
}

#[device]
fn held(x: u32) -> u32 {
    let holder = Holder::default();
    // SAFETY: it points at the field.
    x + unsafe { *std::ptr::addr_of!(holder.pair.1) }
}

#[test]
fn a_derive_calls_a_generic_impl_of_its_field() {
    agrees!(held, u32 => u32, [5]);
}
