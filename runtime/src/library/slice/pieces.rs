//! Chunks and windows.

use chevrons_macros::library;
use std::ops::Range;
use std::slice;

// `S` is a reference to a slice. Unless the pieces are `whole`, the last may be short.
#[library(extend)]
#[stand_in { items: S, width: usize, stride: usize, whole: bool, positions: Range<usize> }]
impl<S> Pieces<S> {
    fn nth(&mut self, n: usize) -> Option<S> {
        let index = dispatch!(self.positions.nth(n, false)?);
        Some(piece(self, index))
    }

    fn nth_back(&mut self, n: usize) -> Option<S> {
        let index = dispatch!(self.positions.nth_back(n)?);
        Some(piece(self, index))
    }

    fn len(&self) -> usize {
        dispatch!(self.positions.len())
    }
}

#[library(twin)]
fn piece<S>(pieces: &Pieces<S>, index: usize) -> S {
    let start = intrinsic!(raw_mul(index, pieces.stride) -> usize);
    let rest = intrinsic!(subscript_unchecked(pieces.items, start..) -> S);
    let width = match pieces.whole {
        true => pieces.width,
        false => pieces.width.min(intrinsic!(len(rest))),
    };
    intrinsic!(subscript_unchecked(rest, ..width))
}

#[library(twin)]
fn chunks<S>(items: S, width: usize, whole: bool) -> Pieces<S> {
    assert!(width != 0, "chunk size must be non-zero");
    let len = intrinsic!(len(items) -> usize);
    let count = if whole {
        len / width
    } else {
        len.div_ceil(width)
    };
    Pieces {
        items,
        width,
        stride: width,
        whole,
        positions: 0..count,
    }
}

#[library(twin)]
fn remainder<S>(pieces: &Pieces<S>) -> S {
    let len = intrinsic!(len(pieces.items) -> usize);
    intrinsic!(subscript_unchecked(
        pieces.items,
        len - len % pieces.width..
    ))
}

#[library(extend)]
impl<T> SlicePieces for [T] {
    fn chunks(&self, width: usize) -> slice::Chunks<'_, T> {
        intrinsic!(stand_in(chunks(self, width, false)))
    }

    fn chunks_mut(&mut self, width: usize) -> slice::ChunksMut<'_, T> {
        intrinsic!(stand_in(chunks(self, width, false)))
    }

    fn chunks_exact(&self, width: usize) -> slice::ChunksExact<'_, T> {
        intrinsic!(stand_in(chunks(self, width, true)))
    }

    fn chunks_exact_mut(&mut self, width: usize) -> slice::ChunksExactMut<'_, T> {
        intrinsic!(stand_in(chunks(self, width, true)))
    }

    fn windows(&self, width: usize) -> slice::Windows<'_, T> {
        assert!(width != 0, "window size must be non-zero");
        let positions = 0..self.len().saturating_sub(width - 1);
        intrinsic!(stand_in(Pieces {
            items: self,
            width,
            stride: 1,
            whole: true,
            positions
        }))
    }
}

#[library(extend)]
impl<'a, T: 'a> ExactChunks for slice::ChunksExact<'a, T> {
    fn remainder(&self) -> &'a [T] {
        remainder(intrinsic!(same(self) -> &Pieces<&'a [T]>))
    }
}

#[library(extend)]
impl<'a, T: 'a> ExactChunksMut for slice::ChunksExactMut<'a, T> {
    fn into_remainder(self) -> &'a mut [T] {
        remainder(intrinsic!(same(&self) -> &Pieces<&'a mut [T]>))
    }
}
