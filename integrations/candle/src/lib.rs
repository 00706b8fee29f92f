//! SiLU as a custom op of candle's. One kernel gives it and its derivative, on the CPU and on CUDA.
#![forbid(unsafe_code)]

#[cfg(feature = "cuda")]
use candle_core::CudaStorage;
use candle_core::{CpuStorage, CustomOp1, Error, Layout, Result, Shape, Tensor};
use chevrons::prelude::*;
use std::ops::Range;

#[kernel]
fn gate(slope: bool, x: &[f32], y: SliceMut<f32>) {
    let (i, x) = (global_idx().x, x[global_idx().x]);
    let sigmoid = 1.0 / (1.0 + (-x).exp());
    y[i] = sigmoid * if slope { 1.0 + x * (1.0 - sigmoid) } else { x };
}

/// `x * sigmoid(x)`, for a tensor of `f32` in any layout.
pub fn silu(x: &Tensor) -> Result<Tensor> {
    x.contiguous()?.apply_op1(Silu { slope: false })
}

/// It is given only contiguous tensors.
struct Silu {
    /// Whether it is the derivative.
    slope: bool,
}

fn elements(layout: &Layout) -> Range<usize> {
    match layout.shape().elem_count() {
        // Its offset may lie beyond its storage.
        0 => 0..0,
        len => layout.start_offset()..layout.start_offset() + len,
    }
}

impl CustomOp1 for Silu {
    fn name(&self) -> &'static str {
        "chevrons-silu"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let values = &storage.as_slice::<f32>()?[elements(layout)];
        let zeroed = || Buffer::zeroed_on(values.len(), Device::cpu()).map_err(Error::wrap);
        let (mut x, mut y) = (zeroed()?, zeroed()?);
        x.copy_from_slice(values).map_err(Error::wrap)?;
        launch!(gate<<<over(x.len())>>>(self.slope, &x, &mut y)).map_err(Error::wrap)?;
        let y = y.to_vec().map_err(Error::wrap)?;
        Ok((CpuStorage::F32(y), layout.shape().clone()))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(&self, storage: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        let x = storage.as_cuda_slice::<f32>()?.slice(elements(layout));
        let (device, len) = (storage.device.clone(), x.len());
        let mut y = device.alloc_zeros::<f32>(len)?;
        let stream = Stream::from_cudarc(&device.cuda_stream()).map_err(Error::wrap)?;
        launch!(gate<<<over(len), &stream>>>(self.slope, x, &mut y)).map_err(Error::wrap)?;
        let y = CudaStorage::wrap_cuda_slice(y, device);
        Ok((y, layout.shape().clone()))
    }

    fn bwd(&self, x: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        if self.slope {
            return Err(Error::BackwardNotSupported { op: self.name() });
        }
        x.apply_op1(Silu { slope: true })?.mul(gradient).map(Some)
    }
}
