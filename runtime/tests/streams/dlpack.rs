//! Tensors from a producer that is written as one in C would be, and ours to a consumer.

use crate::kernels::{fill, poke, poked};
use crate::support::*;
use chevrons::ErrorKind::{InvalidArgument, Panic};
use chevrons::Result;
use chevrons::dlpack::{RawTensor, Scalar, Tensor, Unversioned, Versioned};
use chevrons::prelude::*;
use std::mem::offset_of;
use std::ptr::{self, NonNull};

#[kernel]
fn add(x: View<u32, 2>, y: ViewMut<u32, 2>) {
    let at = [global_idx().y, global_idx().x];
    y[at] += x[at];
}

/// Twelve numbers, and how often a deleter has been called on them.
struct Producer {
    values: [u32; 12],
    deleted: usize,
}

unsafe extern "C" fn delete(managed: *mut Versioned) {
    // SAFETY: the context is a count that outlives the tensor.
    unsafe { *(*managed).manager_ctx.cast::<usize>() += 1 };
}

/// Gives `test` the numbers 0 to 11 as a tensor that `change` has been made to, and gives them back.
fn with(
    shape: &[i64],
    strides: Option<&[i64]>,
    change: impl FnOnce(&mut Versioned),
    test: impl FnOnce(Result<Tensor>) -> Result<()>,
) -> [u32; 12] {
    let mut producer = Producer {
        values: std::array::from_fn(|at| at as u32),
        deleted: 0,
    };
    let mut managed = Versioned {
        version: [1, 0],
        manager_ctx: (&raw mut producer.deleted).cast(),
        deleter: Some(delete),
        flags: 0,
        dl_tensor: RawTensor {
            data: producer.values.as_mut_ptr().cast(),
            device: [1, 0],
            ndim: shape.len() as i32,
            dtype: u32::TYPE,
            shape: shape.as_ptr().cast_mut(),
            strides: strides.map_or(ptr::null_mut(), |it| it.as_ptr().cast_mut()),
            byte_offset: 0,
        },
    };
    change(&mut managed);
    Device::cpu().make_current();
    let stream = Stream::new().unwrap();
    // SAFETY: all that it points to outlives the test.
    test(unsafe { Tensor::from_raw(NonNull::from(&mut managed), &stream) }).unwrap();
    assert_eq!(producer.deleted, 1);
    producer.values
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_structures_are_laid_out_as_in_the_header() {
    let tensor = [
        offset_of!(RawTensor, ndim),
        offset_of!(RawTensor, dtype),
        offset_of!(RawTensor, shape),
        size_of::<RawTensor>(),
    ];
    assert_eq!(tensor, [16, 20, 24, 48]);
    assert_eq!(
        [
            offset_of!(Versioned, deleter),
            offset_of!(Versioned, dl_tensor),
            offset_of!(Unversioned, deleter)
        ],
        [16, 32, 56]
    );
}

#[test]
fn strides_are_those_of_a_view() {
    let cases: [(&[i64], _, u64, &[u32]); 6] = [
        (&[2, 2], None, 0, &[0, 1, 2, 3]),
        (&[3, 2], Some(&[1, 3][..]), 0, &[0, 3, 1, 4, 2, 5]),
        (&[2, 2], Some(&[6, 2]), 12, &[3, 5, 9, 11]),
        (&[2, 3], Some(&[0, 1]), 0, &[0, 1, 2, 0, 1, 2]),
        (&[1, 2], Some(&[-7, 1]), 0, &[0, 1]),
        (&[0, 2], Some(&[-1, i64::MAX]), 0, &[]),
    ];
    for (shape, strides, offset, expected) in cases {
        with(
            shape,
            strides,
            |it| it.dl_tensor.byte_offset = offset,
            |x| {
                let (x, mut y) = (x?, Buffer::zeroed(expected.len())?);
                let [rows, columns] = x.view::<u32, 2>()?.shape();
                launch!(add<<<over((columns, rows))>>>(x.view()?, y.view_mut([rows, columns])?))?;
                assert_eq!([y.to_vec()?, x.view::<u32, 2>()?.to_vec()?], [expected; 2]);
                Ok(())
            },
        );
    }
}

#[test]
fn a_write_reaches_only_the_tensors_own_elements() {
    let values = with(
        &[2, 2],
        Some(&[2, 6]),
        |_| {},
        |y| {
            let (x, mut y) = (Buffer::from_slice(&[100, 200, 300, 400])?, y?);
            launch!(add<<<over((2, 2))>>>(x.view([2, 2])?, y.view_mut()?))
        },
    );
    assert_eq!(values, [100, 1, 302, 3, 4, 5, 206, 7, 408, 9, 10, 11]);
}

#[test]
fn what_a_kernel_cannot_take_is_an_error_that_names_it() {
    type Case = (
        &'static [i64],
        &'static [i64],
        fn(&mut Versioned),
        &'static str,
    );
    let cases: [Case; 13] = [
        (
            &[2, 2],
            &[2, 1],
            |it| it.dl_tensor.dtype = f32::TYPE,
            "of float32 with strides [2, 1] on cpu) is not of uint32",
        ),
        (
            &[2, 2],
            &[2, 1],
            |it| it.dl_tensor.dtype.lanes = 2,
            "uint32x2",
        ),
        (&[4], &[1], |_| {}, "does not have 2 axes"),
        (&[2, 2], &[2, 1], |it| it.flags = 1, "is read-only"),
        (&[2, 2], &[0, 1], |_| {}, "may repeat elements"),
        (&[2, 3], &[2, 1], |_| {}, "may repeat elements"),
        (&[2, 2], &[-2, 1], |_| {}, "run backwards"),
        (&[2, -2], &[2, 1], |_| {}, "is not a shape"),
        (&[1 << 40, 1 << 40], &[0, 0], |_| {}, "too large"),
        (&[3, 3], &[i64::MAX, i64::MAX], |_| {}, "too large"),
        (
            &[2, 2],
            &[2, 1],
            |it| it.dl_tensor.byte_offset = 2,
            "not aligned",
        ),
        (
            &[2, 2],
            &[2, 1],
            |it| it.dl_tensor.device = [8, 0],
            "neither the CPU nor a CUDA GPU",
        ),
        (&[2, 2], &[2, 1], |it| it.version = [2, 0], "DLPack 2.0"),
    ];
    for (shape, strides, change, words) in cases {
        with(shape, Some(strides), change, |tensor| {
            let view = tensor.and_then(|mut it| it.view_mut::<u32, 2>().map(drop));
            assert_error(view, InvalidArgument, &[words]);
            Ok(())
        });
    }
    with(
        &[2, 2],
        Some(&[1, 2]),
        |it| it.flags = 1,
        |tensor| {
            let tensor = tensor?;
            assert_error(tensor.slice::<u32>(), InvalidArgument, &["not contiguous"]);
            assert_error(
                tensor.into_raw::<Unversioned>(&Stream::new()?),
                InvalidArgument,
                &["read-only"],
            );
            Ok(())
        },
    );
}

#[test]
fn a_buffer_crosses_with_no_copy_and_in_order() {
    on_every_device(|device| {
        let (mut buffer, stream) = (Buffer::zeroed(6)?, Stream::new()?);
        launch!(fill<<<1, 6>>>(7, &mut buffer))?;
        let raw = Tensor::new(buffer, &[2, 3])?.into_raw::<Unversioned>(&stream)?;
        // SAFETY: it is live, and is given up only here.
        let (seen, mut back) = unsafe { (raw.as_ref().dl_tensor, Tensor::from_raw(raw, &stream)?) };
        assert_eq!(
            (seen.device, seen.ndim, seen.dtype),
            (device.to_dlpack(), 2, u32::TYPE)
        );
        assert_eq!((back.shape(), back.strides()), (&[2, 3][..], &[3, 1][..]));
        launch!(poke<<<1, 1>>>(4, back.slice_mut()?))?;
        assert_eq!(back.slice::<u32>()?.to_vec()?, [7, 7, 7, 7, 99, 7]);
        let start = seen.data.addr() as u64;
        assert_eq!(back.addresses(), start..start + 24);
        assert_error(
            Tensor::new(Buffer::<u32>::zeroed(5)?, &[2, 3]),
            InvalidArgument,
            &["has 6 elements"],
        );
        Ok(())
    });
}

#[test]
fn the_cpu_gives_away_no_result_of_a_panic() -> Result<()> {
    Device::cpu().make_current();
    let mut buffer = Buffer::zeroed(1)?;
    launch!(poke<<<1, 1>>>(7, &mut buffer))?;
    let given = Tensor::new(buffer, &[1])?.into_raw::<Versioned>(&Stream::new()?);
    assert_error(given, Panic, &[&poked(7)]);
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_tensor_is_on_the_device_of_its_stream_needs_driver() -> Result<()> {
    Device::cuda(0)?.make_current();
    let on_cpu = Tensor::new(Buffer::<u32>::zeroed_on(1, Device::cpu())?, &[1])?;
    assert_error(
        on_cpu.into_raw::<Versioned>(&Stream::new()?),
        InvalidArgument,
        &["on cpu", "on cuda:0"],
    );
    assert_eq!(Device::from_dlpack([2, 0])?, Device::cuda(0)?);
    assert_eq!(Device::from_dlpack([1, 0])?.to_dlpack(), [1, 0]);
    Ok(())
}
