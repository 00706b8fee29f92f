//! Some rows of a plate whose edges are kept at zero.

use chevrons::Result;
use chevrons::prelude::*;
use std::ops::Range;

/// One step for the rows from `first` on. `above` and `below` are those of the neighbouring strips.
#[kernel]
fn diffuse(above: &[f32], old: View<f32, 2>, below: &[f32], first: usize, new: &mut f32) {
    let (x, y, [height, width]) = (global_idx().x, first + global_idx().y, old.shape());
    let up = if y > 0 { old[[y - 1, x]] } else { above[x] };
    let down = if y + 1 < height {
        old[[y + 1, x]]
    } else {
        below[x]
    };
    let left = if x > 0 { old[[y, x - 1]] } else { 0.0 };
    let right = if x + 1 < width { old[[y, x + 1]] } else { 0.0 };
    *new = old[[y, x]] + 0.2 * (up + down + left + right - 4.0 * old[[y, x]]);
}

pub struct Strip {
    height: usize,
    width: usize,
    old: Buffer<f32>,
    new: Buffer<f32>,
    halos: [Buffer<f32>; 2],
}

impl Strip {
    /// At least one row, with warm patches all over.
    pub fn new(rows: Range<usize>, width: usize) -> Result<Strip> {
        let cells = rows.start * width..rows.end * width;
        let start =
            Vec::from_iter(cells.map(|cell| ((cell / width / 3 + cell % width / 5) % 7) as f32));
        Ok(Strip {
            height: rows.len(),
            width,
            old: Buffer::from_slice(&start)?,
            new: Buffer::zeroed(start.len())?,
            halos: [Buffer::zeroed(width)?, Buffer::zeroed(width)?],
        })
    }

    /// Its first row and its last, which the neighbours need.
    pub fn edges(&self) -> Result<[Vec<f32>; 2]> {
        let row = |y: usize| {
            self.old
                .slice(y * self.width..(y + 1) * self.width)
                .to_vec()
        };
        Ok([row(0)?, row(self.height - 1)?])
    }

    /// Starts the part of a step that needs no halo.
    pub fn start_step(&mut self) -> Result<()> {
        self.update(1..self.height.max(2) - 1)
    }

    /// Ends it, given the rows above and below.
    pub fn finish_step(&mut self, halos: &[Vec<f32>; 2]) -> Result<()> {
        (self.halos.iter_mut().zip(halos)).try_for_each(|(own, row)| own.copy_from_slice(row))?;
        self.update(0..1)?;
        self.update(self.height - 1..self.height)?;
        std::mem::swap(&mut self.old, &mut self.new);
        Ok(())
    }

    fn update(&mut self, rows: Range<usize>) -> Result<()> {
        let (old, [above, below]) = (self.old.view([self.height, self.width])?, &self.halos);
        let mut new = self
            .new
            .slice_mut(rows.start * self.width..rows.end * self.width);
        launch!(diffuse<<<over((self.width, rows.len()))>>>(above, old, below, rows.start, new.each_mut()))
    }

    pub fn to_vec(&self) -> Result<Vec<f32>> {
        self.old.to_vec()
    }
}
