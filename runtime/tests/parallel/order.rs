//! The algorithms in streams and graphs.

use crate::everywhere;
use crate::harness::assert_error;
use chevrons::prelude::*;
use std::num::NonZeroU32;

#[test]
fn a_graph_repeats_them_on_new_values() {
    everywhere(|| {
        let (mut values, mut made) = (Buffer::from_slice(&[9u32, 8, 7, 6])?, None);
        let graph = Graph::capture(|| {
            values.sort()?;
            let mut sums = values.try_clone()?;
            sums.inclusive_scan(u32::wrapping_add)?;
            let counts = values.histogram(2, |x| *x as usize % 2)?;
            made = Some((sums.map(|&x| NonZeroU32::new(x).unwrap())?, counts));
            Ok(())
        })?;
        let (sums, counts) = made.unwrap();
        // Before any replay they hold values too.
        assert_eq!((sums.read(0)?.get(), counts.read(0)?), (9, 0));
        for (input, want, odd) in [
            ([3, 1, 2, 4], [1, 3, 6, 10], 2),
            ([500, 1, 1, 1], [1, 2, 3, 503], 3),
        ] {
            values.copy_from_slice(&input)?;
            graph.launch()?;
            assert_eq!(
                Vec::from_iter(sums.to_vec()?.into_iter().map(NonZeroU32::get)),
                want
            );
            assert_eq!(counts.to_vec()?, [4 - odd, odd]);
        }
        let values = Buffer::from_slice(&[1.0f32])?;
        assert_error(
            Graph::capture(|| values.sum().map(drop)),
            &["within `Graph::capture`"],
        );
        Ok(())
    });
}

#[kernel]
fn fail() {
    panic!("in the scope");
}

#[test]
fn a_scope_sends_default_work_to_its_stream() {
    everywhere(|| {
        let (outer, inner, mut values) = (
            Stream::new()?,
            Stream::new()?,
            Buffer::from_slice(&[2u32, 1])?,
        );
        outer.scope(|| {
            inner.scope(|| values.sort())?;
            launch!(fail<<<1, 1>>>())
        })?;
        launch!(fail<<<1, 1>>>())?;
        inner.synchronize()?;
        assert_error(outer.synchronize(), &["in the scope"]);
        outer.synchronize()?;
        assert_error(Event::record()?.synchronize(), &["in the scope"]);
        assert_eq!(values.to_vec()?, [1, 2]);
        Ok(())
    });
}
