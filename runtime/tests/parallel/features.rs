//! The optional features.

use crate::everywhere;
use chevrons::prelude::*;
use glam::Vec3;
use ndarray::{Array3, s};

#[kernel]
fn reverse(points: SliceMut<Vec3>, sums: ViewMut<Vec3, 1>, copy: Option<SliceMut<Vec3>>) {
    let (staged, i) = (shared![Vec3; 3], thread_idx().x);
    points[i].y += i as f32;
    staged[i] = points[i];
    sync_threads();
    sums[i] += staged[2 - i] + staged[i];
    if let Some(copy) = copy {
        copy[i] = staged[2 - i];
    }
}

#[kernel]
fn clear<T: bytemuck::Pod>(out: SliceMut<T>) {
    out[0] = T::zeroed();
}

#[test]
fn plain_old_data_is_zeroed_and_written() {
    everywhere(|| {
        let zeroed = || Buffer::<Vec3>::zeroed(3);
        let (mut points, mut sums, mut copy) = (zeroed()?, zeroed()?, zeroed()?);
        launch!(reverse<<<1, 3>>>(&mut points, sums.view_mut([3])?, Some(&mut copy)))?;
        launch!(clear<<<1, 1>>>(&mut sums))?;
        assert_eq!(sums.to_vec()?, [0.0, 2.0, 2.0].map(|y| y * Vec3::Y));
        assert_eq!(copy.to_vec()?, [2.0, 1.0, 0.0].map(|y| y * Vec3::Y));
        Ok(())
    });
}

#[test]
fn arrays_of_any_layout_come_back_the_same() -> chevrons::Result<()> {
    let whole = Array3::from_shape_fn((3, 4, 5), |at| at);
    for array in [
        whole.view(),
        whole.t(),
        whole.slice(s![..;-1, 1.., ..;2]),
        whole.slice(s![..0, .., ..]),
    ] {
        let (buffer, (d, h, w)) = (Buffer::from_ndarray(&array)?, array.dim());
        assert_eq!(buffer.view([d, h, w])?.to_ndarray()?, array);
        assert_eq!(buffer.view([d, h, w])?.transpose().to_ndarray()?, array.t());
    }
    Ok(())
}
