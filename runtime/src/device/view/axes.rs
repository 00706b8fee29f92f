//! The shape and strides of a view, and the arithmetic on them that the host and kernels share.

use crate::device::marker::{bad_index, view_offset};
use crate::device::unrolled::unrolled;
use std::ops::Range;

/// In a view that can be written, no two indices lead to the same element.
#[derive(Clone, Copy)]
pub(crate) struct Axes<const D: usize> {
    pub shape: [usize; D],
    /// In elements.
    pub strides: [usize; D],
}

/// Why some part of a view does not exist.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    /// The shape's product, unless it overflows, and the number of elements.
    Size(Option<usize>, usize),
    Index {
        axis: usize,
        index: usize,
        len: usize,
    },
    Range {
        axis: usize,
        start: usize,
        end: usize,
        len: usize,
    },
    Step {
        axis: usize,
    },
    Permutation,
}

/// Passes a misfit's message to a macro that takes a format string.
macro_rules! with_message {
    ($misfit:expr, $to:ident) => {
        match $misfit {
            Misfit::Size(Some(size), len) => {
                $to!("the shape has {size} elements, but there are {len}")
            }
            Misfit::Size(None, _) => $to!("the number of elements in the shape overflows"),
            Misfit::Index { axis, index, len } => {
                $to!(
                    "index out of bounds: the len of axis {axis} is {len} but the index is {index}"
                )
            }
            Misfit::Range {
                axis,
                start,
                end,
                len,
            } => {
                $to!(
                    "the range {start}..{end} is out of bounds for axis {axis}, whose len is {len}"
                )
            }
            Misfit::Step { axis } => $to!("the step along axis {axis} is zero"),
            Misfit::Permutation => $to!("a permutation must name each axis once"),
        }
    };
}

impl Misfit {
    pub fn message(self) -> String {
        with_message!(self, format)
    }
}

/// What a kernel makes of a misfit.
#[inline(always)]
#[track_caller]
pub(super) fn or_panic<T>(result: Result<T, Misfit>) -> T {
    match result {
        Ok(value) => value,
        Err(misfit) => with_message!(misfit, panic),
    }
}

/// The offset of a part, and its axes.
pub(crate) type Part<const D: usize> = Result<(usize, Axes<D>), Misfit>;

/// The array of what `element` gives for each index.
#[inline(always)]
fn each<const D: usize>(element: impl Fn(usize) -> usize) -> [usize; D] {
    let mut all = [0; D];
    unrolled!(axis < D => { all[axis] = element(axis) });
    all
}

// Offsets are within the memory unless the view is empty, and are then not used. So they wrap.
impl<const D: usize> Axes<D> {
    #[inline(always)]
    pub fn row_major(shape: [usize; D], len: usize) -> Result<Self, Misfit> {
        let mut size = Some(1usize);
        unrolled!(axis < D => { size = size.and_then(|size| size.checked_mul(shape[axis])) });
        unrolled!(axis < D => { size = if shape[axis] == 0 { Some(0) } else { size } });
        match size == Some(len) {
            true => Ok(Axes::dense(shape)),
            false => Err(Misfit::Size(size, len)),
        }
    }

    #[inline(always)]
    pub fn dense(shape: [usize; D]) -> Self {
        let (mut strides, mut size) = ([0; D], 1usize);
        unrolled!(back < D => {
            strides[D - 1 - back] = size;
            size = size.wrapping_mul(shape[D - 1 - back]);
        });
        Axes { shape, strides }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        let mut size = 1usize;
        unrolled!(axis < D => { size = size.wrapping_mul(self.shape[axis]) });
        size
    }

    /// The elements from the first to the last, with those between that are not its own.
    pub fn span(&self) -> usize {
        match self.len() {
            0 => 0,
            _ => self.offset_of(self.shape.map(|len| len - 1)) + 1,
        }
    }

    #[inline(always)]
    fn offset_of(&self, index: [usize; D]) -> usize {
        let mut offset = 0usize;
        unrolled!(axis < D => {
            offset = offset.wrapping_add(index[axis].wrapping_mul(self.strides[axis]));
        });
        view_offset(offset)
    }

    #[inline(always)]
    pub fn offset(&self, index: [usize; D]) -> Option<usize> {
        unrolled!(axis < D => {
            if index[axis] >= self.shape[axis] {
                return None;
            }
        });
        Some(self.offset_of(index))
    }

    /// The offset of an element that has to be there.
    #[inline(always)]
    #[track_caller]
    pub fn expect(&self, index: [usize; D]) -> usize {
        unrolled!(axis < D => {
            if index[axis] >= self.shape[axis] {
                bad_index();
                out_of_bounds(axis, index[axis], self.shape[axis]);
            }
        });
        self.offset_of(index)
    }

    /// The offset of each element, with the last axis varying fastest.
    #[inline(always)]
    pub fn offsets(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let mut next = [0usize; D];
        (0..self.len()).map(move |_| {
            let (offset, mut carry) = (self.offset_of(next), 1);
            unrolled!(back < D => {
                let axis = D - 1 - back;
                next[axis] = next[axis].wrapping_add(carry);
                carry = usize::from(axis > 0 && next[axis] == self.shape[axis]);
                next[axis] = if carry == 1 { 0 } else { next[axis] };
            });
            offset
        })
    }

    #[inline(always)]
    pub fn slice(self, ranges: [Range<usize>; D]) -> Part<D> {
        unrolled!(axis < D => {
            let (Range { start, end }, len) = (ranges[axis].clone(), self.shape[axis]);
            if start > end || end > len {
                return Err(Misfit::Range { axis, start, end, len });
            }
        });
        let shape = each(|axis| ranges[axis].end.wrapping_sub(ranges[axis].start));
        let first = each(|axis| ranges[axis].start);
        Ok((self.offset_of(first), Axes { shape, ..self }))
    }

    #[inline(always)]
    pub fn step_by(mut self, steps: [usize; D]) -> Part<D> {
        unrolled!(axis < D => {
            if steps[axis] == 0 {
                return Err(Misfit::Step { axis });
            }
            self.shape[axis] = self.shape[axis].div_ceil(steps[axis]);
            self.strides[axis] = self.strides[axis].wrapping_mul(steps[axis]);
        });
        Ok((0, self))
    }

    /// With this one's axis `from(i)` as axis `i`.
    #[inline(always)]
    fn gather<const E: usize>(self, from: impl Fn(usize) -> usize) -> Axes<E> {
        Axes {
            shape: each(|axis| self.shape[from(axis)]),
            strides: each(|axis| self.strides[from(axis)]),
        }
    }

    #[inline(always)]
    pub fn transpose(self) -> Self {
        self.gather(|axis| D - 1 - axis)
    }

    #[inline(always)]
    pub fn permute(self, axes: [usize; D]) -> Part<D> {
        let mut is_named = [false; D];
        unrolled!(axis < D => {
            match is_named.get_mut(axes[axis]) {
                Some(is_named @ false) => *is_named = true,
                _ => return Err(Misfit::Permutation),
            }
        });
        Ok((0, self.gather(|axis| axes[axis])))
    }

    /// What has `index` along `axis`. `E` is one less than `D`.
    #[inline(always)]
    pub fn fix<const E: usize>(self, axis: usize, index: usize) -> Part<E> {
        let len = self.shape[axis];
        if index >= len {
            return Err(Misfit::Index { axis, index, len });
        }
        let rest = self.gather(|at| at + usize::from(at >= axis));
        Ok((index.wrapping_mul(self.strides[axis]), rest))
    }
}

#[cold]
#[inline]
#[track_caller]
fn out_of_bounds(axis: usize, index: usize, len: usize) -> ! {
    with_message!(Misfit::Index { axis, index, len }, panic)
}
