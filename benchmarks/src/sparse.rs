//! Random sparse matrices, which are also graphs.

use std::ops::Range;

/// Where the entries of a square matrix are, in compressed sparse rows.
pub struct Pattern {
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
}

impl Pattern {
    /// A row has up to twice `mean` entries, and there are exactly `rows * mean` in all.
    pub fn random(rows: usize, mean: usize) -> Pattern {
        let mut source = fastrand::Rng::with_seed(1);
        let mut lengths = vec![mean; rows];
        for [first, second] in lengths.as_chunks_mut().0 {
            *first = source.usize(..=2 * mean);
            *second = 2 * mean - *first;
        }
        let (mut offsets, mut columns) = (vec![0], Vec::with_capacity(rows * mean));
        for length in lengths {
            let start = columns.len();
            columns.extend((0..length).map(|_| source.u32(..rows as u32)));
            columns[start..].sort_unstable();
            offsets.push(columns.len() as u32);
        }
        Pattern { offsets, columns }
    }

    pub fn entries(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }
}
