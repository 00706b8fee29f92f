//! Kernels for NumPy, PyTorch and any other library that has DLPack.
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod glue;

use chevrons::dlpack::Tensor;
use chevrons::prelude::*;
use glue::{Array, Call, Result};
use pyo3::prelude::*;

#[kernel]
fn pick(table: View<f32, 2>, rows: View<i64, 1>, out: ViewMut<f32, 2>) {
    let Dim3 { x, y, .. } = global_idx();
    out[[y, x]] = table[[rows[[y]] as usize, x]];
}

#[kernel]
fn add_up(x: View<f32, 2>, sum: &mut f32) {
    *sum = (0..x.shape()[1])
        .map(|column| x[[global_idx().x, column]])
        .sum();
}

/// Sets each row of `out` to the row of `table` that `rows` names. It can be captured in a CUDA graph.
#[pyfunction]
fn pick_rows(table: Bound<PyAny>, rows: Bound<PyAny>, out: Bound<PyAny>) -> Result<()> {
    let call = Call::on(&[&table, &rows, &out])?;
    let (table, rows) = (call.input("table", &table)?, call.input("rows", &rows)?);
    let mut out = call.output("out", &out)?;
    let (table, rows, out) = (table.view()?, rows.view()?, out.view_mut()?);
    let ([height], [_, width]) = (rows.shape(), table.shape());
    glue::check_shape("out", out.shape(), [height, width])?;
    Ok(launch!(pick<<<over((width, height))>>>(table, rows, out))?)
}

/// The sum of each row of `x`, for a `from_dlpack` to take.
#[pyfunction]
fn row_sums(x: Bound<PyAny>) -> Result<Array> {
    let call = Call::on(&[&x])?;
    let x = call.input("x", &x)?;
    let x = x.view()?;
    let [height, _] = x.shape();
    let mut sums = Buffer::zeroed_on(height, x.device())?;
    launch!(add_up<<<over(height)>>>(x, sums.each_mut()))?;
    Ok(Tensor::new(sums, &[height])?.into())
}

/// A copy of a contiguous `x` on a device, which is given as `__dlpack_device__` gives one.
#[pyfunction]
fn copy_to(x: Bound<PyAny>, device: [i32; 2]) -> Result<Array> {
    let call = Call::on(&[&x])?;
    let x = call.input("x", &x)?;
    let values = x.slice::<f32>()?;
    let device = Device::from_dlpack(device)?;
    let (_entered, mut copy) = (device.enter()?, Buffer::zeroed_on(values.len(), device)?);
    copy.copy_from(values)?;
    Ok(Tensor::new(copy, x.shape())?.into())
}

#[pymodule]
mod row_ops {
    #[pymodule_export]
    use super::{Array, copy_to, pick_rows, row_sums};
}
