//! A thread for each position, and its own element or chunk.

use crate::everywhere;
use crate::harness::{assert_error, line_of};
use chevrons::prelude::*;
use chevrons::{BufferUse, ErrorKind, ParameterKind};

#[inline(never)]
fn seen() -> [[usize; 3]; 2] {
    [global_idx(), global_dim()].map(|it| [it.x, it.y, it.z])
}

#[kernel]
fn survey(visits: &mut u32, out: &mut [[usize; 3]; 2]) {
    (*visits, *out) = (*visits + 1, seen());
}

#[test]
fn each_position_runs_once_and_has_its_own_element() {
    let shapes = [
        (1, 1, 1),
        (257, 1, 1),
        (1, 300, 1),
        (1, 1, 70),
        (65, 5, 1),
        (3, 1, 9),
        (33, 5, 3),
        (0, 4, 1),
    ];
    everywhere(|| {
        for (w, h, d) in shapes {
            let (mut visits, mut out) = (Buffer::zeroed(w * h * d)?, Buffer::zeroed(w * h * d)?);
            launch!(survey<<<over((w, h, d))>>>(visits.each_mut(), out.each_mut()))?;
            assert_eq!(visits.to_vec()?, vec![1; w * h * d]);
            for (i, got) in out.to_vec()?.into_iter().enumerate() {
                let at = [i % w, i / w % h, i / w / h];
                assert_eq!(got, [at, [w, h, d]]);
            }
        }
        Ok(())
    });
}

#[kernel]
fn number(out: &mut u32) {
    let (at, size) = (global_idx(), global_dim());
    *out = ((at.z * size.y + at.y) * size.x + at.x) as u32;
}

#[test]
fn an_extent_may_be_taller_or_deeper_than_a_grid() {
    crate::harness::on_each_device(|| {
        for (w, h, d) in [(2, 70_000, 1), (1, 2, 70_000)] {
            let mut out = Buffer::zeroed(w * h * d)?;
            launch!(number<<<over((w, h, d))>>>(out.each_mut()))?;
            crate::assert_same(&out.to_vec()?, &Vec::from_iter(0..(w * h * d) as u32));
        }
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Dot,
    Line(f32),
}

#[kernel]
fn grow<T: Into<f32> + Copy>(by: &T, shape: &mut Shape) {
    *shape = match *shape {
        Shape::Dot => Shape::Line((*by).into()),
        Shape::Line(_) => Shape::Dot,
    };
}

#[kernel]
fn rotate(chunk: &mut [u8]) {
    chunk.rotate_left(1);
}

#[test]
fn items_need_not_be_elements_and_may_be_of_a_part() {
    everywhere(|| {
        let (by, stream) = (Buffer::from_slice(&[1u8, 2, 3])?, Stream::new()?);
        let mut shapes = Buffer::from_slice(&[Shape::Dot, Shape::Line(9.0), Shape::Dot])?;
        let extent = over(2);
        launch!(grow<<<extent, &stream>>>(by.slice(1..).each(), shapes.slice_mut(1..).each_mut()))?;
        assert_eq!(shapes.to_vec()?, [Shape::Dot, Shape::Dot, Shape::Line(3.0)]);

        let mut bytes = Buffer::from_slice(&[0, 1, 2, 3, 4, 5, 6, 7])?;
        launch!(rotate<<<over((1, 3))>>>(bytes.chunks_mut(3)))?;
        assert_eq!(bytes.to_vec()?, [1, 2, 0, 4, 5, 3, 7, 6]);
        launch!(rotate<<<over(1)>>>(bytes.chunks_mut(usize::MAX)))?;
        assert_eq!(bytes.to_vec()?, [2, 0, 4, 5, 3, 7, 6, 1]);
        Ok(())
    });
}

#[kernel(max_threads = 2)]
fn mark(out: SliceMut<usize>) {
    out[global_idx().x] = global_dim().x; // <mark>
}

#[test]
fn one_kernel_takes_a_grid_or_an_extent() {
    everywhere(|| {
        let mut out = Buffer::zeroed(5)?;
        launch!(mark<<<2, 2>>>(&mut out))?;
        launch!(mark<<<over(3)>>>(&mut out))?;
        assert_eq!(out.to_vec()?, [3, 3, 3, 4, 0]);

        let mut out = Buffer::zeroed(300)?;
        launch!(mark<<<over(301)>>>(&mut out))?;
        let error = out.to_vec().unwrap_err();
        assert_eq!(error.kernel(), Some(kernel_of!(mark)));
        assert_eq!(error.position(), Some(Dim3 { x: 300, y: 0, z: 0 }));
        assert_error::<()>(
            Err(error),
            &[&line_of!("items.rs", "mark"), "at position (300, 0, 0)"],
        );
        Ok(())
    });
    assert_eq!(
        chevrons::kernels()
            .filter(|it| it.path().ends_with("items::mark"))
            .count(),
        1
    );
}

#[kernel]
fn fail_at(y: usize) {
    assert!((global_idx().x, global_idx().y) != (1, y));
}

#[test]
fn a_panic_has_its_position_where_the_grid_has_other_axes() {
    everywhere(|| {
        launch!(fail_at<<<over((2, 1000))>>>(777))?;
        assert_error(
            Device::current()?.synchronize(),
            &["at position (1, 777, 0)"],
        );
        Ok(())
    });
}

#[test]
fn the_checked_device_names_the_positions_that_race() -> chevrons::Result<()> {
    #[kernel]
    fn collide(out: SliceMut<usize>) {
        out[global_idx().x.min(40)] = 1;
    }
    Device::checked_cpu().make_current();
    let mut out = Buffer::zeroed(41)?;
    launch!(collide<<<over(42)>>>(&mut out))?;
    assert_error(
        out.to_vec(),
        &[
            "`out[40]`",
            "at position (40, 0, 0)",
            "at position (41, 0, 0)",
        ],
    );
    Ok(())
}

#[test]
fn there_must_be_one_item_for_each_position() {
    everywhere(|| {
        let (mut out, mut bytes) = (Buffer::zeroed(6)?, Buffer::zeroed(7)?);
        assert_error(
            launch!(number<<<over(7)>>>(out.each_mut())),
            &["`out` has 6 elements", "7 positions"],
        );
        assert_error(
            launch!(number<<<over(0)>>>(out.each_mut())),
            &["0 positions"],
        );
        assert_error(
            launch!(number<<<1, 6>>>(out.each_mut())),
            &["write `<<<over(6)>>>`"],
        );
        assert_error(
            launch!(number<<<over((-2, -3))>>>(out.each_mut())),
            &["negative"],
        );
        assert_error(
            launch!(number<<<over(0)>>>(out.slice_mut(..9).each_mut())),
            &["out of bounds"],
        );
        assert_error(
            launch!(number<<<1, 1>>>(out.slice_mut(..9).each_mut())),
            &["`out`"],
        );
        assert_error(
            launch!(rotate<<<over(2)>>>(bytes.chunks_mut(3))),
            &["has 3 chunks"],
        );
        assert_error(
            launch!(rotate<<<over(0)>>>(bytes.chunks_mut(0))),
            &["chunks of no elements"],
        );
        assert_error(
            launch!(fail_at<<<over((u64::MAX, 2))>>>(0)),
            &["more than a grid can cover"],
        );
        assert_error(launch!(fail_at<<<over((0, -1))>>>(0)), &["negative"]);
        launch!(fail_at<<<over((u64::MAX, 0))>>>(0))?;
        assert_eq!(out.to_vec()?, [0; 6]);
        Ok(())
    });
}

#[test]
fn threads_that_cooperate_are_refused() {
    #[kernel]
    fn meets() {
        sync_threads(); // <barrier>
    }
    #[kernel]
    fn votes(out: &mut u32) {
        *out = warp::ballot(true); // <vote>
    }
    #[kernel]
    fn shares(out: SliceMut<u32>) {
        out[0] = shared![u32; 4][global_idx().x];
    }
    everywhere(|| {
        let mut out = Buffer::zeroed(1)?;
        let error = launch!(meets<<<over(1)>>>()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
        assert_error::<()>(
            Err(error),
            &["has a barrier", &line_of!("items.rs", "barrier")],
        );
        assert_error(
            launch!(votes<<<over(1)>>>(out.each_mut())),
            &["warp call", &line_of!("items.rs", "vote")],
        );
        assert_error(
            launch!(shares<<<over(1)>>>(&mut out)),
            &["has shared memory"],
        );
        launch!(meets<<<1, 1>>>())
    });
}

#[test]
fn a_kernel_that_asks_about_its_block_is_refused() {
    #[kernel]
    fn asks<const WHAT: usize>(out: &mut usize) {
        *out = match WHAT {
            0 => thread_idx().x, // <thread>
            1 => block_idx().y,
            2 => block_dim().z,
            3 => grid_dim().x,
            _ => lane_id(),
        };
    }
    everywhere(|| {
        let mut out = Buffer::zeroed(1)?;
        assert_error(
            launch!(asks::<0><<<over(1)>>>(out.each_mut())),
            &["`global_idx`", &line_of!("items.rs", "thread")],
        );
        for result in [
            launch!(asks::<1><<<over(1)>>>(out.each_mut())),
            launch!(asks::<2><<<over(1)>>>(out.each_mut())),
            launch!(asks::<3><<<over(1)>>>(out.each_mut())),
            launch!(asks::<4><<<over(1)>>>(out.each_mut())),
        ] {
            assert_error(result, &["asks about its block or lane"]);
        }
        Ok(())
    });
}

#[test]
fn a_function_pointer_reaches_the_extent() {
    #[inline(never)]
    fn width() -> usize {
        global_dim().x
    }
    #[inline(never)]
    fn column() -> usize {
        global_idx().x
    }
    #[kernel]
    fn picks(out: &mut usize) {
        *out = [width as fn() -> usize, column][*out]();
    }
    everywhere(|| {
        let mut out = Buffer::from_slice(&[0, 1, 1])?;
        launch!(picks<<<over(3)>>>(out.each_mut()))?;
        assert_eq!(out.to_vec()?, [3, 1, 2]);
        Ok(())
    });
}

#[test]
fn a_graph_and_a_plan_keep_the_extent() {
    everywhere(|| {
        let (mut bytes, mut out) = (Buffer::from_slice(&[1, 2, 3, 4, 5])?, Buffer::zeroed(3)?);
        let plan = Plan::of(|| launch!(mark<<<over(1 << 20)>>>(Buffer::placeholder(1 << 20)?)))?;
        plan.prepare()?;
        assert_eq!(kernel_of!(mark).checks_in(&plan)?, []);
        let graph = Graph::capture(|| {
            launch!(mark<<<over(2)>>>(&mut out))?;
            launch!(rotate<<<over(2)>>>(bytes.chunks_mut(3)))
        })?;
        graph.launch()?;
        graph.launch()?;
        assert_eq!(
            (bytes.to_vec()?, out.to_vec()?),
            (vec![3, 1, 2, 4, 5], vec![2, 2, 0])
        );
        Ok(())
    });
}

#[test]
fn a_bundle_has_the_form_that_is_launched_over_an_extent() -> chevrons::Result<()> {
    #[kernel]
    fn never_run() {}
    if std::hint::black_box(false) {
        launch!(never_run<<<over(1)>>>())?;
    }
    let bundle = chevrons::Bundle::compile([kernel_of!(never_run)], &["sm_90"])?;
    let plan = Plan::of(|| launch!(never_run<<<over(1)>>>()))?;
    assert!(kernel_of!(never_run).checks_in(&plan)?.is_empty());
    bundle.check([kernel_of!(never_run)])
}

#[test]
fn a_launch_by_handle_takes_items() {
    everywhere(|| {
        let (kernel, mut bytes) = (kernel_of!(rotate), Buffer::from_slice(&[1u8, 2, 3, 4])?);
        let parts = Vec::from_iter(kernel.parameters().iter().map(|it| (it.name(), it.kind())));
        assert_eq!(
            parts,
            [
                ("chunk", ParameterKind::ChunksMut),
                ("chunk.chunk", ParameterKind::ByValue)
            ]
        );
        let buffers = [BufferUse::from(&mut bytes)];
        let packed = [buffers[0].address(), 4, 2].map(u64::to_ne_bytes).concat();
        // SAFETY: it is all of a listed buffer.
        unsafe {
            assert_error(
                kernel.launch_packed(1, 2, 0, None, &packed, &buffers),
                &["over(2)"],
            );
            assert_error(
                kernel.launch_packed_over(over(3), None, &packed, &buffers),
                &["2 chunks"],
            );
            kernel.launch_packed_over(over(2), None, &packed, &buffers)?;
        }
        assert_eq!(bytes.to_vec()?, [2, 1, 4, 3]);
        Ok(())
    });
}
