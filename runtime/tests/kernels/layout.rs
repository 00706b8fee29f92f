//! Values cross between the host and a device intact.

use crate::harness::{agrees, on_each_device};
use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Level {
    Low = -200,
    Zero = 0,
    One,
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(align(64))]
struct Mixed<T> {
    small: u8,
    nothing: (),
    wide: T,
    none: [u64; 0],
    level: Level,
    letter: char,
}

#[device]
fn shuffle(value: Mixed<u128>) -> (Mixed<[u16; 3]>, i32, u128) {
    let Mixed {
        small,
        level,
        letter,
        ..
    } = value;
    let (wide, nothing, none) = ([1, small as u16, 3], (), []);
    (
        Mixed {
            small,
            nothing,
            wide,
            none,
            level,
            letter,
        },
        level as i32,
        value.wide,
    )
}

#[test]
fn structs_keep_rustcs_layout() {
    let inputs = [Level::Low, Level::Zero, Level::One].map(|level| Mixed {
        small: 7,
        nothing: (),
        wide: u128::MAX / 3,
        none: [],
        level,
        letter: '語',
    });
    agrees!(shuffle, Mixed<u128> => (Mixed<[u16; 3]>, i32, u128), inputs);
}

#[device]
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
enum Tight {
    Empty = 4,
    Small(u8, u16),
    Large { value: f64 } = 9,
}

#[device]
#[derive(Clone, Copy, Debug)]
#[repr(C)]
enum Roomy {
    Small(u8),
    Large(u64),
}

#[device]
fn weigh((tight, roomy): (Tight, Roomy)) -> f64 {
    const SPARE: [Tight; 2] = [Tight::Small(1, 2), Tight::Large { value: 0.25 }];
    let (tight, more) = match (tight, roomy) {
        (Tight::Empty, Roomy::Small(i)) => (SPARE[i as usize], 0),
        (_, Roomy::Small(n)) => (tight, n as u64),
        (_, Roomy::Large(n)) => (tight, n),
    };
    more as f64
        + match tight {
            Tight::Empty => 0.0,
            Tight::Small(a, b) => (a as u16 + b) as f64,
            Tight::Large { value } => value,
        }
}

#[test]
fn enums_with_a_repr_are_read_from_buffers() {
    let tights = [
        Tight::Empty,
        Tight::Small(3, 400),
        Tight::Large { value: 1.5 },
    ];
    let roomies = [Roomy::Small(0), Roomy::Small(1), Roomy::Large(1 << 40)];
    let inputs = tights
        .into_iter()
        .flat_map(|tight| roomies.map(|roomy| (tight, roomy)));
    agrees!(weigh, (Tight, Roomy) => f64, inputs);
}

#[device]
#[derive(Clone, Copy)]
struct Settings {
    flags: [Option<Option<bool>>; 3],
    outcome: Result<char, (u8, Level)>,
}

#[kernel]
fn unpack(before: u8, settings: Settings, _unit: (), after: Option<u128>, out: SliceMut<i64>) {
    for i in 0..3 {
        out[i] = match settings.flags[i] {
            None => -2,
            Some(None) => -1,
            Some(Some(flag)) => flag as i64,
        };
    }
    out[3] = match settings.outcome {
        Ok(letter) => letter as i64,
        Err((number, level)) => number as i64 + level as i64,
    };
    out[4] = before as i64
        + if let Some(wide) = after {
            (wide >> 100) as i64
        } else {
            0
        };
}

#[test]
fn arguments_with_niches_are_converted() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(5)?;
        let mut settings = Settings {
            flags: [Some(Some(true)), None, Some(None)],
            outcome: Ok('a'),
        };
        launch!(unpack<<<1, 1>>>(1, settings, (), None, &mut out))?;
        assert_eq!(out.to_vec()?, [1, -2, -1, 97, 1]);
        settings.outcome = Err((5, Level::Low));
        launch!(unpack<<<1, 1>>>(2, settings, (), Some(3 << 100), &mut out))?;
        assert_eq!(out.to_vec()?[3..], [-195, 5]);
        Ok(())
    });
}

#[kernel]
unsafe fn copy_reversed(from: *const u16, to: *mut u16, pair: *const [u16; 2]) {
    // SAFETY: each pointer is to one element.
    unsafe { *to = *from + (*pair)[1] };
}

#[test]
fn raw_pointers_are_parameters() {
    on_each_device(|| {
        let (from, pair) = (
            Buffer::from_slice(&[1, 2])?,
            Buffer::from_slice(&[[10, 20]])?,
        );
        let mut to = Buffer::zeroed(2)?;
        // SAFETY: each view has an element.
        unsafe { launch!(copy_reversed<<<1, 1>>>(from.slice(1..), to.slice_mut(1..), &pair)) }?;
        assert_eq!(to.to_vec()?, [0, 22]);
        Ok(())
    });
}
