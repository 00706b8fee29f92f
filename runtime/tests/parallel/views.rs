//! Views and their parts, on the host and in kernels.

use crate::everywhere;
use crate::harness::{assert_error, line_of};
use chevrons::prelude::*;

#[kernel]
fn gather(from: View<u32, 3>, out: &mut u32) {
    let at = global_idx();
    *out = from[[at.z, at.y, at.x]];
}

#[kernel]
fn scatter(to: ViewMut<u32, 3>) {
    let at = global_idx();
    to[[at.z, at.y, at.x]] += 1000;
}

/// A block of the axes in some order, and every so many of its elements.
#[derive(Clone, Copy, Debug)]
struct Part {
    order: [usize; 3],
    starts: [usize; 3],
    ends: [usize; 3],
    steps: [usize; 3],
}

impl Part {
    fn ranges(self) -> [std::ops::Range<usize>; 3] {
        std::array::from_fn(|axis| self.starts[axis]..self.ends[axis])
    }

    /// The positions of its elements in the whole.
    fn model(self) -> Vec<u32> {
        let along = |axis: usize| {
            let indices = self.ranges()[axis].clone().step_by(self.steps[axis]);
            indices.map(move |index| (index * [30, 6, 1][self.order[axis]]) as u32)
        };
        let rows = along(0).flat_map(|a| along(1).map(move |b| a + b));
        rows.flat_map(|start| along(2).map(move |c| start + c))
            .collect()
    }
}

#[kernel]
fn gather_part(whole: &[u32], part: Part, out: &mut [u32]) {
    let view = View::new(whole, [4, 5, 6]).permute(part.order);
    let view = view.slice(part.ranges()).step_by(part.steps);
    assert_eq!(view.len() + 1, out.len());
    out.iter_mut()
        .zip(view.iter())
        .for_each(|(out, value)| *out = *value);
}

#[test]
fn random_parts_have_the_elements_of_a_model() {
    everywhere(|| {
        let (mut random, values) = (crate::random(), Vec::from_iter(0..120));
        for round in 0..40 {
            let mut order = [0, 1, 2];
            random.shuffle(&mut order[..round.min(3)]);
            let ends = order.map(|axis| [4, 5, 6][axis] - random.usize(..=round.min(2)));
            let starts = ends.map(|end| random.usize(..=end.min(round / 8)));
            let steps = [(); 3].map(|()| random.usize(1..=(1 + round).min(3)));
            let part = Part {
                order,
                starts,
                ends,
                steps,
            };
            let (model, mut whole) = (part.model(), Buffer::from_slice(&values)?);

            let view = whole
                .view([4, 5, 6])?
                .permute(order)?
                .slice(part.ranges())?
                .step_by(steps)?;
            let ([d, h, w], mut out) = (view.shape(), Buffer::zeroed(model.len())?);
            assert_eq!(view.to_vec()?, model, "{part:?}");
            launch!(gather<<<over((w, h, d))>>>(view, out.each_mut()))?;
            assert_eq!(out.to_vec()?, model, "{part:?}");
            let mut out = Buffer::zeroed(model.len() + 1)?;
            launch!(gather_part<<<over(1)>>>(&whole, part, out.chunks_mut(200)))?;
            assert_eq!(out.to_vec()?[..model.len()], model, "{part:?}");

            let view = whole
                .view_mut([4, 5, 6])?
                .permute(order)?
                .slice(part.ranges())?;
            launch!(scatter<<<over((w, h, d))>>>(view.step_by(steps)?))?;
            let marked = values
                .iter()
                .map(|at| at + 1000 * u32::from(model.contains(at)));
            assert_eq!(whole.to_vec()?, Vec::from_iter(marked), "{part:?}");
        }
        Ok(())
    });
}

type Grid<'a, T> = ViewMut<'a, T, 2>;

#[kernel]
fn through_a_tile<T: Element>(from: View<T, 2>, to: Grid<(T, [u32; 2])>, total: ViewMut<u32, 1>) {
    let (tile, at) = (ViewMut::new(shared![T; 6], [2, 3]), thread_idx());
    tile[[at.y, at.x]] = from.row(at.y)[at.x];
    sync_threads();
    to[[at.x, at.y]].0 = tile.transpose()[[at.x, at.y]];
    to.column(at.y)[at.x].1[1] = to[[at.x, at.y]].1.len() as u32;
    atomic!(to[[0, 0]].1[0]).fetch_add(1, Relaxed);
    total
        .atomic([0])
        .fetch_add(u32::from(tile.get([2, 0]).is_none()), Relaxed);
}

#[test]
fn a_view_to_write_is_indexed_as_a_slice_is() {
    everywhere(|| {
        let from = Buffer::from_slice(&[1u8, 2, 3, 4, 5, 6])?;
        let (mut to, mut total) = (Buffer::zeroed(6)?, Buffer::zeroed(1)?);
        let mut view = to.view_mut([3, 2])?;
        launch!(through_a_tile<<<1, (3, 2)>>>(from.view([2, 3])?, &mut view, total.view_mut([1])?))?;
        let want = [1, 4, 2, 5, 3, 6].map(|it| (it, [if it == 1 { 6 } else { 0 }, 2]));
        assert_eq!((view.view().to_vec()?, total.read(0)?), (want.into(), 6));
        Ok(())
    });
}

#[kernel]
fn misuse(view: View<u32, 2>, which: u32, out: &mut usize) {
    *out = match which {
        0 => view[[0, 3]] as usize, // <index>
        1 => view.row(2).len(),
        2 => view.slice([0..1, 2..4]).len(), // <slice>
        3 => view.step_by([1, 0]).len(),
        4 => view.permute([1, 1]).len(),
        _ => View::new(&[0; 5], [2, 3]).len(),
    };
}

#[test]
fn each_axis_is_checked() {
    everywhere(|| {
        let (values, mut out) = (Buffer::zeroed(6)?, Buffer::zeroed(1)?);
        let view = values.view([2, 3])?;
        let messages = [
            [
                "the len of axis 1 is 3 but the index is 3",
                &line_of!("views.rs", "index"),
            ],
            ["the len of axis 0 is 2 but the index is 2", "views.rs"],
            [
                "the range 2..4 is out of bounds for axis 1",
                &line_of!("views.rs", "slice"),
            ],
            ["the step along axis 1 is zero", "views.rs"],
            ["each axis once", "views.rs"],
            ["the shape has 6 elements, but there are 5", "views.rs"],
        ];
        for (which, parts) in (0..).zip(&messages) {
            launch!(misuse<<<over(1)>>>(view, which, out.each_mut()))?;
            assert_error(out.to_vec(), parts);
        }
        assert_error(view.row(2), &messages[1][..1]);
        assert_error(view.slice([0..1, 2..4]), &messages[2][..1]);
        assert_error(
            values.view([2, 4]),
            &["[2, 4]", "has 8 elements, but there are 6"],
        );
        assert_error(values.view([1 << 63, 2, 3]), &["overflows"]);
        assert_error(values.slice(..7).view([0]), &["out of bounds"]);
        assert_eq!(
            values
                .slice(..0)
                .view([usize::MAX, 0, 9])?
                .row(7)?
                .to_vec()?,
            [0; 0]
        );
        assert_eq!(view.step_by([usize::MAX; 2])?.to_vec()?, [0]);
        Ok(())
    });
}
