//! `match` and its relatives.

use crate::harness::agrees;
use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Dot,
    Line(i32),
    Box { wide: i32, high: i32 },
}

const SQUARE: Shape = Shape::Box { wide: 3, high: 3 };
const LIMIT: i32 = 6;

#[device]
fn shape(x: i32) -> Shape {
    match x {
        i32::MIN..0 => Shape::Dot,
        0 | 1 => Shape::Line(x),
        wide @ 2..=LIMIT => Shape::Box { high: 3, wide },
        _ => Shape::Line(-x),
    }
}

#[device]
fn enums(x: i32) -> [i32; 4] {
    let mut value = shape(x);
    let size = match &value {
        &SQUARE => 100,
        Shape::Line(n) | Shape::Box { wide: n @ 5.., .. } => *n,
        Shape::Box { wide, high } if wide < high => wide * high,
        _ => -1,
    };
    if let Shape::Line(n) | Shape::Box { high: n, .. } = &mut value {
        *n += 10;
    }
    let chained = if let Shape::Box { wide, high } = value
        && wide > 2
        && let Shape::Dot = shape(high - 20)
    {
        wide + high
    } else {
        0
    };
    [
        size,
        chained,
        matches!(value, Shape::Line(n) if n > 10) as i32,
        (value == SQUARE) as i32,
    ]
}

#[test]
fn enums_with_guards_and_bindings() {
    agrees!(enums, i32 => [i32; 4], -1..9);
}

#[device]
fn alternatives((a, b): (i32, i32)) -> (i32, i32) {
    let mut tries = 0;
    let found = match (a, b) {
        (x, _) | (_, x)
            if {
                tries += 1;
                x > 0
            } =>
        {
            x
        }
        _ => -1,
    };
    (found, tries)
}

#[test]
fn a_guard_is_tried_for_each_alternative() {
    agrees!(alternatives, (i32, i32) => (i32, i32), [(1, 2), (0, 2), (0, 0)]);
}

#[device]
fn slices(len: usize) -> [u32; 4] {
    let mut all = [1, 2, 3, 4, 5];
    let [first, middle @ .., _] = all;
    let (.., ref mut last) = (0, 1, all[4]);
    *last += middle[2];
    let by_length = match &mut all[..len] {
        [] => 0,
        [only] => *only,
        [1, 2] => 12,
        [head, rest @ .., tail] => {
            rest[0] = 70;
            *head + *tail + rest.len() as u32
        }
    };
    let word = match if len > 2 { "long" } else { "short" } {
        "long" => 1,
        _ => 2,
    };
    [first + *last, by_length, all[1], word]
}

#[test]
fn slices_arrays_and_strings() {
    agrees!(slices, usize => [u32; 4], 0..6);
}
