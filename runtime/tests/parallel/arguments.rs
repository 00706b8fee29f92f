//! Optional slices, and structs of arguments.

use crate::everywhere;
use crate::harness::assert_error;
use chevrons::prelude::*;
use chevrons::{Image, Texture};

#[kernel]
fn masked(
    x: &u32,
    weights: Option<&[u32]>,
    copy: Option<SliceMut<u32>>,
    extra: Option<u32>,
    out: &mut u32,
) {
    let i = global_idx().x;
    *out = x * weights.map_or(1, |weights| weights[i]) + extra.unwrap_or(0);
    if let Some(copy) = copy {
        copy[i] = *out;
    }
}

#[test]
fn a_slice_can_be_absent() {
    everywhere(|| {
        let (x, mut out, mut copy) = (
            Buffer::from_slice(&[2, 3, 4])?,
            Buffer::zeroed(3)?,
            Buffer::zeroed(3)?,
        );
        launch!(masked<<<over(3)>>>(x.each(), None, None, None, out.each_mut()))?;
        assert_eq!(out.to_vec()?, [2, 3, 4]);
        launch!(masked<<<over(3)>>>(x.each(), Some(&x), Some(&mut copy), Some(1), out.each_mut()))?;
        assert_eq!(
            (out.to_vec()?, copy.to_vec()?),
            (vec![5, 10, 17], vec![5, 10, 17])
        );
        // An empty one is not absent.
        launch!(masked<<<over(3)>>>(x.each(), Some(x.slice(..0)), None, None, out.each_mut()))?;
        assert_error(out.to_vec(), &["the len is 0"]);
        let flawed = Some(x.slice(..4));
        assert_error(
            launch!(masked<<<over(3)>>>(x.each(), flawed, None, None, out.each_mut())),
            &["`weights`"],
        );
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Offset(u8, u64);

#[derive(Clone, Copy, Arguments)]
struct Tables<'a, T> {
    grid: View<'a, T, 2>,
    ramp: &'a Texture<u32, 1>,
    bias: Option<&'a [T]>,
    fallback: T,
}

#[derive(Arguments)]
struct Everything<'a, 'b, T, const N: usize>
where
    T: Copy,
{
    tables: Tables<'a, T>,
    item: &'a T,
    own: &'b mut [T; N],
    row: &'b mut [u64],
    calls: SliceMut<'a, u32>,
    unused: Option<SliceMut<'a, u32>>,
    offset: Offset,
    #[specialise]
    scale: u64,
    nothing: (),
}

#[kernel]
fn use_everything<T: Copy>(all: Everything<T, 3>, last: u64) {
    let (i, tables) = (global_idx().x, all.tables);
    *all.own = [
        *all.item,
        tables.grid[[1, i]],
        tables.bias.map_or(tables.fallback, |it| it[i]),
    ];
    all.row
        .fill(u64::from(tables.ramp.fetch([i as f32])) * all.scale + all.offset.1 + last);
    all.calls
        .atomic(0)
        .fetch_add(u32::from(all.unused.is_none()), Relaxed);
    all.nothing
}

#[test]
fn a_struct_holds_any_kinds_of_parameter() {
    everywhere(|| {
        let (values, ramp) = (
            Buffer::from_slice(&['a', 'b', 'c', 'd'])?,
            Image::from_slice([2], &[1u32, 2])?,
        );
        let (mut own, mut rows, mut calls) =
            (Buffer::zeroed(2)?, Buffer::zeroed(3)?, Buffer::zeroed(1)?);
        let tables = TablesArgs {
            grid: values.view([2, 2])?,
            ramp: &ramp,
            bias: None,
            fallback: 'z',
        };
        for (bias, want) in [(None, ['z', 'z']), (Some(&values), ['a', 'b'])] {
            let all = EverythingArgs {
                tables: TablesArgs { bias, ..tables },
                item: values.slice(1..3).each(),
                own: own.each_mut(),
                row: rows.chunks_mut(2),
                calls: &mut calls,
                unused: None,
                offset: Offset(1, 5),
                scale: 100,
                nothing: (),
            };
            launch!(use_everything<<<over(2)>>>(all, 10))?;
            assert_eq!(own.to_vec()?, [['b', 'c', want[0]], ['c', 'd', want[1]]]);
        }
        assert_eq!((rows.to_vec()?, calls.read(0)?), (vec![115, 115, 215], 4));
        Ok(())
    });
    let parameters = kernel_of!(use_everything::<char>).parameters();
    let names = Vec::from_iter(parameters.iter().map(|it| it.name()));
    assert_eq!(names[..2], ["all.tables.grid", "all.tables.grid.shape"]);
}

#[derive(Clone, Copy, Default)]
struct Pair<T>(T, T);

#[kernel]
fn add_up<T: Into<u64> + Copy>(pair: Pair<T>, offset: Offset, out: &mut u64) {
    *out = pair.0.into() + pair.1.into() + offset.1;
}

impl From<u64> for Offset {
    fn from(value: u64) -> Offset {
        Offset(0, value)
    }
}

#[test]
fn a_struct_by_value_still_tells_its_argument_its_type() -> chevrons::Result<()> {
    let mut out = Buffer::zeroed(1)?;
    launch!(add_up::<u8><<<over(1)>>>(Default::default(), 7.into(), out.each_mut()))?;
    assert_eq!(out.read(0)?, 7);
    launch!(add_up<<<over(1)>>>(Pair(1u16, 2), Default::default(), out.each_mut()))?;
    assert_eq!(out.read(0)?, 3);
    Ok(())
}
