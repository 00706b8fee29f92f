//! Tells each of a series of launches whether the one before it ran to its end.
//!
//! Launches go on after a panic, and the host does not wait between them. A relay also counts how often
//! the data has moved between a buffer and its spare, so a sort can skip a pass without the host.

use crate::prelude::*;
use crate::{BufferSliceMut, Result};
use std::mem::MaybeUninit;

/// One launch's view of the state, which has these words and then [`Word`]s for each step.
#[derive(Clone, Copy, Arguments)]
pub struct Relay<'a> {
    words: SliceMut<'a, usize>,
    step: usize,
}

/// The moves that the last step to end has left behind it.
const LATEST: usize = 0;

#[derive(Clone, Copy)]
enum Word {
    Tickets = 1,
    Finished,
    /// Zero until the step has ended, and then one more than the moves so far.
    Outcome,
}

#[inline(always)]
fn place(step: usize, word: Word) -> usize {
    step.wrapping_mul(Word::Outcome as usize)
        .wrapping_add(word as usize)
}

#[device]
impl Relay<'_> {
    pub fn is_first(self) -> bool {
        self.step == 0
    }

    /// The moves so far, unless an earlier step has failed.
    pub fn begin(self) -> Option<usize> {
        match self.step.checked_sub(1) {
            None => Some(0),
            Some(earlier) => self
                .words
                .get(place(earlier, Word::Outcome))?
                .checked_sub(1),
        }
    }

    /// How many have asked before. A block that takes its tile in this way comes after all that it
    /// may wait for, in whatever order blocks start.
    pub fn ticket(self) -> usize {
        self.count(Word::Tickets)
    }

    /// Says that one of `parts` has done all its work. The step has ended when each has.
    pub fn finish(self, parts: usize, moves: usize) {
        if self.count(Word::Finished).wrapping_add(1) == parts {
            self.set(place(self.step, Word::Outcome), moves.wrapping_add(1));
            self.set(LATEST, moves);
        }
    }

    // These have no panic, which would keep the compiler from knowing that warps are whole.
    fn count(self, word: Word) -> usize {
        match place(self.step, word) {
            at if at < self.words.len() => self.words.atomic(at).fetch_add(1, Relaxed),
            _ => 0,
        }
    }

    fn set(self, at: usize, value: usize) {
        if at < self.words.len() {
            self.words[at] = value;
        }
    }
}

/// Where the data is after so many moves, and then the other place.
#[inline(always)]
pub fn sides<S>(moves: usize, data: S, spare: S) -> (S, S) {
    if moves.is_multiple_of(2) {
        (data, spare)
    } else {
        (spare, data)
    }
}

/// The host's side.
pub struct Series {
    words: Buffer<usize>,
    steps: usize,
}

impl Series {
    pub fn new(most_steps: usize, device: Device) -> Result<Series> {
        let words = Buffer::zeroed_on(place(most_steps, Word::Tickets), device)?;
        Ok(Series { words, steps: 0 })
    }

    /// The argument for the next launch.
    pub fn next(&mut self) -> RelayArgs<&mut Buffer<usize>> {
        self.steps += 1;
        RelayArgs {
            words: &mut self.words,
            step: self.steps - 1,
        }
    }

    /// Waits for the launches, and fails unless each ran to its end.
    pub fn wait(&self) -> Result<()> {
        match self.steps.checked_sub(1) {
            Some(last) if self.words.read(place(last, Word::Outcome))? == 0 => {
                Err(crate::Error::reported_elsewhere())
            }
            _ => Ok(()),
        }
    }

    /// Brings the data back, if the last step that ended left it in the spare.
    pub fn restore<T: Storable>(
        &self,
        data: BufferSliceMut<'_, MaybeUninit<T>>,
        spare: &Buffer<MaybeUninit<T>>,
    ) -> Result<()> {
        // Seldom is there anything to do, so few threads should have to find that out.
        let spread = super::spread::Spread::new(data.len(), 256, data.device());
        launch!(restore::<T><<<over(spread.threads)>>>(&self.words, spread, spare, data))
    }
}

#[kernel]
fn restore<T: Storable>(
    words: &[usize],
    spread: super::spread::Spread,
    spare: &[MaybeUninit<T>],
    data: SliceMut<MaybeUninit<T>>,
) {
    if words[LATEST] % 2 == 1 {
        for index in spread.indices() {
            data[index] = spare[index];
        }
    }
}
