//! Binds each row of the table of NVRTC's names at `CHEVRONS_MANGLING_VECTORS`, from source and
//! from PTX, by path and by symbol.
//!
//! The table is not there when this is compiled, so the declarations are built as the macro would.
#![allow(non_camel_case_types, dead_code, reason = "the types are only named")]

use crate::structs::structs;
use chevrons::__private::foreign::{self, File, Format, Item, Role};
use chevrons::__private::{Entry, Location, entry};
use chevrons::{DeviceAddress as Ptr, Vector};
use std::ffi::c_char;
use std::marker::PhantomData;

struct Row {
    /// Whether Rust can write the template arguments. Otherwise the path has them.
    has_arguments: bool,
    /// Whether each of them is a constant.
    is_constant: &'static [bool],
    /// That of the entry that declares it.
    id: u128,
}

/// Each row is `[template arguments](parameter types)`, with `..` for arguments that stay in C++.
macro_rules! rows {
    ($([$($arguments:tt)*] $parameters:tt)*) => { vec![$(rows!(@ $parameters $($arguments)*)),*] };
    (@ $parameters:tt ..) => { Row { has_arguments: false, ..rows!(@ $parameters) } };
    (@ ($($parameter:ty),*) $($($value:literal:)? $ty:ty),*) => {{
        enum Key {}
        impl Entry for Key {
            unsafe fn enter(_: chevrons::__private::Cursor) {
                foreign::declare::<(), ($($ty,)*), ($($parameter,)*), ()>(&[$($($value as i128,)?)*]);
            }
        }
        let is_constant = const { &[$(!stringify!($($value)?).is_empty()),*] };
        Row { has_arguments: true, is_constant, id: entry::id::<Key, ()>() }
    }};
}

macro_rules! generic {
    ($($name:ident[$($generics:tt)*] $fields:tt)*) => {$(
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct $name<$($generics)*> $fields
    )*};
}

generic! {
    W[T] { v: T }
    Arr[T, const N: usize] { v: [T; N] }
    Slice[T] { p: Ptr<T>, n: usize }
    Pair[A, B] { a: A, b: B }
    Add[T] { _marker: PhantomData<T> }
}

structs! {
    P { x: i32 } M { c: c_char, d: f64, s: i16 } B { b: [u8; 3] } E {} U { d: f64 } Sq {}
    #[repr(align(32))] A { v: i32 }
    Params { a: i32, b: f32 } V { x: f32, y: f32, z: f32 } closure_0 { a: f32, b: i32 }
    Float3 { x: f32, y: f32, z: f32 } Dim3 { x: u32, y: u32, z: u32 } Uint3 { x: u32, y: u32, z: u32 }
    I { x: i32 } O { i: I }
}

mod a {
    use super::*;
    structs! { P { x: f32, y: f32 } S { x: i32 } #[repr(align(16))] A { v: [f32; 4] } }
}

mod b {
    use super::*;
    structs! { P { x: f32, y: f32, z: f32 } S { x: f64 } I { a: i16, b: c_char } O { i: [I; 3], p: Ptr<i32> } }
}

#[derive(Clone, Copy)]
#[repr(C)]
enum Mode {
    A,
    B,
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Op {
    Add,
    Mul,
}

mod wide {
    #[derive(Clone, Copy)]
    #[repr(i32)]
    pub enum Op {
        Add,
        Mul,
    }
}

type C<T> = *const T;
type Mut<T> = *mut T;
type F = f32;

/// The Rust declaration of each row, in the table's order.
fn declarations() -> Vec<Row> {
    rows! {
        []() [](i32, F, C<F>, Mut<F>) [](i32, F, C<F>, Mut<F>) [](Mut<F>) []() [](bool) [](c_char, i8, u8)
        [](i16, u16) [](i32, u32) [](i64, u64) [](i64, u64) [](usize, isize) [](F, f64) [](u16, char)
        [](i8, i128, u128) [](u8, f64, i16, F, bool, i64) [](i32, F) [](u32, Mut<F>)
        [](Mut<u8>, C<F>, Ptr<()>) [](Mut<F>, Mut<F>, Mut<F>) [](C<F>, C<F>, Mut<F>)
        [](Mut<F>, C<F>, C<F>, Mut<F>) [](C<F>, C<F>, Mut<F>) [](Mut<F>, C<F>) [](Mut<i32>, C<i32>, C<i32>)
        [](Mut<Ptr<F>>, Mut<F>, Mut<Ptr<F>>) [](C<Ptr<F>>, C<F>, C<Ptr<F>>) [](Mut<Ptr<F>>, Mut<F>)
        [](Mut<c_char>, Mut<i8>, Mut<u8>, C<c_char>) [](Mut<usize>, Mut<u64>, Mut<u64>) [](Mut<F>, C<i32>)
        [](Mut<[F; 4]>, Mut<[F; 4]>, C<[F; 4]>) [](Mut<[[i32; 3]; 2]>, Mut<[i32; 3]>) [](Ptr<()>, Mut<F>)
        [](Mut<i8>, Mut<u8>, Mut<i16>, Mut<u16>, Mut<i32>, Mut<u32>, Mut<i64>, Mut<u64>, Mut<i64>,
            Mut<u64>, Mut<F>, Mut<f64>, Mut<bool>, Mut<f64>, Mut<bool>, Mut<i8>)
        [](i32) []() [](F, C<F>, Mut<F>, usize) [](F, C<F>, C<F>, Mut<F>) [](Mut<i32>, Mut<i32>)
        [](Mut<i32>, Mut<i32>) [](Mut<F>, Mut<F>) [](Mut<F>) [](Mut<f64>)

        [](a::P) [](b::P, Mut<b::P>, C<b::P>, b::P) [](c_char, M, c_char) [](B, B, i16) [](i32, a::A, i32)
        [](c_char, A, c_char) [](i32, E, i32) [](b::I, b::O) [](i32, U) [](Mode, Mut<Mode>) [](Op, Op, i32)
        [](Params, Mut<Params>) [](Vector<F, 2>, Float3, Vector<F, 4>, Mut<Vector<F, 4>>)
        [](Vector<u8, 4>, Vector<i32, 2>, Vector<f64, 2>, Dim3, Uint3) [](P) [](Mut<F>) [](P, Mut<P>)
        [](P, C<P>) [](Mut<V>, C<V>, V) [](a::S, b::S, Mut<a::S>, Mut<b::S>) [](I, O)
        [](F, Slice<F>, Slice<F>) [](W<i32>, W<F>, W<i32>) [](W<W<i32>>, W<i32>)
        [](Arr<F, 3>, Arr<F, 4>, Mut<Arr<F, 3>>)

        [i32]() [F](F) [f64](f64, f64, f64) [F](Mut<F>, C<F>, F) [i32](C<i32>, C<i32>, Mut<i32>, Mut<i32>)
        [F](Mut<F>, Mut<F>, Mut<F>, Mut<F>) [F](Mut<F>) [F](C<F>, Mut<F>, F) [..](Mut<c_char>) [i8](Mut<i8>)
        [usize](Mut<usize>) [u64](Mut<u64>) [..](C<F>, C<F>) [Ptr<F>](Mut<F>, Mut<F>) [[F; 4]](Mut<[F; 4]>)
        [F, f64](C<F>, Mut<f64>, F, f64) [i32, i32](Mut<i32>, Mut<i32>) [..](i64, i16, c_char, Mut<i64>)
        [0: i32]() [256: i32](Mut<F>) [-1: i32](Mut<F>) [-2147483648: i32]() [4294967295u32: u32]()
        [256: usize]() [-5: i64, -5: i64]() [18446744073709551615u64: u64]() [-300: i16, 65535: u16]()
        [97: i8, -128: i8, 255: u8]() ['x': char]() [true: bool](i32) [false: bool, true: bool](i32)
        [..](wide::Op) [F, 256: u32](C<F>, Mut<F>, u32) [4: i32, f64](Mut<f64>, f64) [F, 128: i32](Mut<F>)
        [i32](Mut<i32>) [F, 256: usize](C<F>, Mut<F>, usize) [a::P](a::P, a::P, Mut<a::P>)
        [F, Sq](C<F>, Mut<F>, Sq, i32) [..](usize, closure_0) [f64](W<f64>, f64, Mut<W<f64>>)
        [W<W<i16>>](W<W<i16>>) [W<i32>](W<W<i32>>, W<i32>) [f64](f64, Slice<f64>, Slice<f64>)
        [..](Pair<c_char, f64>, Pair<f64, c_char>) [F, 3: i32](Arr<F, 3>, Mut<Arr<F, 3>>)
        [F, 8: i32](Mut<[F; 8]>, Mut<F>) [F](C<F>, f64) [i32, Ptr<F>, f64](i32, Mut<F>, f64)
        [1: i32, 2: i32, 3: i32](Mut<i32>) [..](Mut<F>, Add<F>)
    }
}

/// The symbol that the row binds to, and the file's PTX.
fn bind(
    row: &Row,
    format: Format,
    text: &str,
    path: Option<&str>,
    symbol: Option<&str>,
) -> chevrons::Result<(String, String)> {
    let keep = |text: &str| &*text.to_owned().leak();
    let bytes = keep(text).as_bytes();
    let file = File {
        format,
        name: "row",
        identity: 0,
        bytes,
        headers: &[],
        other_headers: &[],
        defines: &[],
        options: &[],
    };
    let item = Item {
        file: Box::leak(file.into()),
        role: Role::Kernel,
        name: "row",
        path: path.map(keep),
        symbol: symbol.map(keep),
        location: Location {
            file: file!(),
            line: line!(),
            column: 1,
        },
        parameters: &["p"; 16],
        constants: Vec::from_iter((0..row.is_constant.len()).filter(|&at| row.is_constant[at]))
            .leak(),
    };
    let mut declaration = foreign::declared(row.id, Box::leak(item.into())).unwrap();
    if symbol.is_some() {
        declaration.signature.arguments.clear();
    }
    let ptx = foreign::compile(&declaration, "compute_75")?.ptx().into();
    Ok((foreign::symbol(&declaration).unwrap(), ptx))
}

#[test]
#[ignore]
#[cfg(unix)]
fn every_row_binds_needs_vectors() {
    let table =
        std::fs::read_to_string(std::env::var("CHEVRONS_MANGLING_VECTORS").unwrap()).unwrap();
    let (rows, mut failures) = (declarations(), Vec::new());
    assert_eq!(table.lines().count() - 1, rows.len());
    for (line, row) in table.lines().skip(1).zip(&rows) {
        let [source, expression, symbol, ..] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line}");
        };
        let path = match row.has_arguments {
            _ if expression.starts_with("static_cast") => "k",
            true => expression.split('<').next().unwrap(),
            false => expression,
        };
        // A binary's names are as the compiler spells them.
        let spelled = path
            .replace("lib::k", "lib::v2::k")
            .replace("Op::Mul", "(Op)1");
        let check = || {
            let (first, ptx) = bind(row, Format::Source, source, Some(path), None)?;
            let namespace = (!symbol.starts_with("_Z")).then_some(path);
            let others = [
                bind(row, Format::Source, source, namespace, Some(symbol))?,
                bind(row, Format::Ptx, &ptx, Some(&spelled), None)?,
                bind(row, Format::Ptx, &ptx, None, Some(symbol))?,
            ];
            assert!(
                first == symbol && others.iter().all(|other| other.0 == symbol),
                "{first} for {line}"
            );
            chevrons::Result::<()>::Ok(())
        };
        failures.extend(check().err().map(|error| format!("{source}\n{error}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
