//! Products on the CPU. One lane works out its whole warp's, exactly but for a last rounding.

use super::fragment::Arrangement;
use super::number::Sum;
use super::place::Place;
use crate::backend::cpu::{self, Lanes};
use chevrons_compiler::ir::Factor;
use half::{bf16, f16};

/// Where the rows of A or the columns of B are.
#[derive(Clone, Copy)]
pub(in crate::device) enum Source<'a> {
    Registers(&'a [u32]),
    /// The tile's rows run across the lines if the flag is set.
    Shared(Place, bool),
}

pub(in crate::device) struct Operand<'a> {
    pub source: Source<'a>,
    pub kind: Factor,
    pub arrangement: Arrangement,
}

/// A lane's part in a product.
struct Share<'a, S> {
    sums: &'a mut [S],
    operands: [Operand<'a>; 2],
    /// Whether every lane has factors of these types and shapes. Generic code has several at one line.
    is_agreed: bool,
}

impl<S> Share<'_, S> {
    fn form(&self) -> [(Factor, usize, usize); 2] {
        let operands = self.operands.each_ref();
        operands.map(|it| (it.kind, it.arrangement.lines, it.arrangement.bytes))
    }
}

/// The word at a byte of a line, in a tile whose rows are lines or else run `across` them.
pub(super) fn word_of(place: Place, across: bool, line: usize, byte: usize) -> u32 {
    let at = |row: usize, byte: usize| place.pointer(place.offset_of(row as u32, byte as u32));
    // SAFETY: it is within the tile, which only this host thread reaches.
    unsafe {
        let half = |row| u32::from(at(row, 2 * line).cast::<u16>().read());
        match across {
            true => half(byte / 2) | half(byte / 2 + 1) << 16,
            false => at(line, byte).cast::<u32>().read(),
        }
    }
}

/// The number in the low bits.
fn decode(kind: Factor, bits: u32) -> f64 {
    let half = |bits: u32| f16::from_bits(bits as u16).to_f64();
    match kind {
        Factor::F16 => half(bits),
        Factor::Bf16 => bf16::from_bits(bits as u16).to_f32().into(),
        Factor::Tf32 => f32::from_bits(bits & !0x1fff).into(),
        Factor::S8 => (bits as i8).into(),
        Factor::U8 => (bits as u8).into(),
        Factor::E5m2 => half(bits << 8),
        Factor::E4m3 if bits & 0x7f == 0x7f => f64::NAN,
        Factor::E4m3 => half((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256.0,
    }
}

/// One side's numbers, with those of one `k` together.
fn gather<S>(lanes: &Lanes<'_, Share<'_, S>>, side: usize) -> Vec<f64> {
    let Operand {
        kind, arrangement, ..
    } = lanes[0].operands[side];
    let (size, lines) = (32 / kind.depth() as usize, arrangement.lines);
    let mut numbers = vec![0.0; lines * arrangement.bytes / size];
    for (lane, index) in lanes
        .each()
        .flat_map(|lane| (0..4 * arrangement.groups()).map(move |it| (lane, it)))
    {
        let [line, byte] = arrangement.word(index, lane as u32);
        let word = match lanes[lane].operands[side].source {
            Source::Registers(words) => words[index],
            Source::Shared(place, across) => word_of(place, across, line, byte),
        };
        for part in 0..4 / size {
            numbers[(byte / size + part) * lines + line] = decode(kind, word >> (8 * size * part));
        }
    }
    numbers
}

/// Adds the product of A and B to the sums of the calling warp, which is whole.
#[track_caller]
pub(in crate::device) fn multiply<S: Sum>(sums: &mut [S], operands: [Operand<'_>; 2]) {
    let [rows, columns] = [0, 1].map(|side| operands[side].arrangement.lines);
    let own = Share {
        sums,
        operands,
        is_agreed: false,
    };
    let own = cpu::exchange(u32::MAX, own, move |lanes| {
        if !lanes.has(0) || lanes.ballot(|it| it.form() == lanes[0].form()) != u32::MAX {
            return;
        }
        let products = product(&gather(lanes, 0), &gather(lanes, 1), rows, columns);
        for lane in lanes.each() {
            lanes[lane].is_agreed = true;
            for (index, sum) in lanes[lane].sums.iter_mut().enumerate() {
                let [row, column] = super::accumulator::position(index, columns, lane as u32);
                *sum = sum.plus(products[row * columns + column]);
            }
        }
    });
    assert!(
        own.is_agreed || cpu::is_unwinding(),
        "all 32 lanes of a warp have to make this call together, with factors of the same types"
    );
}

fn product(a: &[f64], b: &[f64], rows: usize, columns: usize) -> Vec<f64> {
    let mut all = vec![0.0; rows * columns];
    for (a, b) in a.chunks_exact(rows).zip(b.chunks_exact(columns)) {
        for (&a, row) in a.iter().zip(all.chunks_exact_mut(columns)) {
            // With no iterator, a debug build is several times faster.
            let mut column = 0;
            while column < columns {
                row[column] += a * b[column];
                column += 1;
            }
        }
    }
    all
}
