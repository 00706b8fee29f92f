//! Random loops of the kind that `batch` takes: short, counted, and with long runs before any panic.

use crate::generate::{self, Builder, TABLE};
use crate::interpret::{self, End, TABLE_LEN};
use crate::launch::{INTEGERS, LENGTHS, Launch, awkward};
use crate::{agree, setting};
use chevrons_compiler::ir::Binary::*;
use chevrons_compiler::ir::Compare::*;
use chevrons_compiler::ir::*;
use chevrons_compiler::passes::{batch, checked, merge, prove, simplify, sink};

/// The blocks that a thread may go through.
const TIME: usize = 600;

impl Builder<'_> {
    /// A number that is near to `other`, or to where its type wraps.
    fn near(&mut self, other: Operand, direction: i64) -> Operand {
        let ty = self.function.type_of(other);
        let argument = self.parameter(LENGTHS..INTEGERS, ty);
        let start = match self.rng.u8(..6) {
            0 => Operand::integer(ty, awkward(self.rng)),
            _ => other,
        };
        let times = direction * self.rng.i64(1..6);
        let distance = self.by(Mul, argument, times);
        self.binary(Add, start, distance)
    }

    /// Whether a number is on the near side of a limit, in any form.
    fn short_of(&mut self, mut moving: Operand, mut limit: Operand, step: i64) -> Operand {
        if self.rng.u8(..3) == 0 {
            (moving, limit) = (
                self.convert(moving, Type::I64),
                self.convert(limit, Type::I64),
            );
            if self.rng.u8(..4) == 0 {
                limit = self.by(Add, limit, 200);
            }
        }
        let order = self.pick(&[ULt, ULt, ULe, SLt, SLe, Ne]);
        match (step > 0) == (self.rng.u8(..8) > 0) {
            true => self.compare(order, moving, limit),
            false => self.compare(order, limit, moving),
        }
    }

    fn look_up(&mut self, buffer: Operand, index: Operand) -> Operand {
        let index = self.convert(index, Type::I64);
        let mut address = self.emit(Op::Offset(4), &[buffer, index], Type::Ptr);
        if self.rng.u8(..4) == 0 {
            let more = self.parameter(LENGTHS..INTEGERS, Type::I64);
            let (scale, more) = self.pick(&[(4, more), (1, Operand::integer(Type::I64, 8))]);
            address = self.emit(Op::Offset(scale), &[address, more], Type::Ptr);
        }
        let loaded = self.emit(Op::Load(4), &[address], Type::I32);
        self.variables[0] = self.binary(Add, self.variables[0], loaded);
        loaded
    }

    fn step_of_a_round(&mut self, [i, cursor]: [Operand; 2], first: Operand, step: i64) {
        let buffer = self.pick(&[TABLE, TABLE, self.buffer]);
        match self.rng.u8(..8) {
            0..3 => {
                let (op, by) = self.pick(&[(Add, 0), (Add, 3), (Sub, 1), (Mul, 2), (Shl, 1)]);
                let (index, start) = (self.by(op, i, by), self.by(op, first, by));
                let limit = self.near(start, 2 * step);
                let holds = self.short_of(index, limit, step);
                self.check(holds, index);
            }
            3..6 => {
                let (zero, known) = (
                    Operand::integer(Type::I64, 0),
                    self.by(And, self.variables[0], 15),
                );
                let places = [(buffer, i), (buffer, i), (cursor, zero), (buffer, known)];
                let (start, index) = self.pick(&places);
                let loaded = self.look_up(start, index);
                let loaded = self.by(URem, loaded, 43);
                let (index, len) = (
                    self.convert(loaded, Type::I64),
                    self.parameter(0..LENGTHS, Type::I64),
                );
                let holds = match self.rng.u8(..3) {
                    0 => self.compare(Ne, index, Operand::integer(Type::I64, 41)),
                    _ => self.compare(ULt, index, len),
                };
                self.check(holds, index);
                self.look_up(self.buffer, index);
            }
            6 => self.report(),
            _ => {
                let (after, low) = (self.join(&[]), self.by(And, self.variables[0], 1));
                let is_even = self.compare(Eq, low, Operand::integer(Type::I32, 0));
                self.unless(is_even, self.edge(after, &[]));
                self.step_of_a_round([i, cursor], first, step);
                self.end(Terminator::jump(self.edge(after, &[])));
                self.resume(after, 0);
            }
        }
    }

    fn report(&mut self) {
        let operands = [self.buffer, self.variables[0]];
        let store = self.function.instruction(Op::Store(4), &operands, &[]);
        self.function.blocks[self.block].instructions.push(store);
    }

    fn counted_loop(&mut self) {
        let (ty, step) = (self.integer_type(), self.pick(&[1, 1, 1, 2, 3, -1, -2]));
        let base = self.pick(&[0i64, 0, 90, -40, (1 << 31) - 30, (1 << 32) - 30]);
        let first = self.near(Operand::integer(ty, base), 1);
        let limit = self.near(first, step);
        let (header, after) = (self.join(&[ty, Type::Ptr]), self.join(&[ty]));
        self.end(Terminator::jump(self.edge(header, &[first, TABLE])));
        let [i, cursor] = self.resume(header, 0)[..] else {
            unreachable!();
        };
        let (next, count) = (self.by(Add, i, step), self.rng.u8(1..4));
        let place = self.pick(&[0, 0, 1, count]);
        for position in 0..=count {
            if position == place {
                let tested = self.pick(&[i, next]);
                let stays = self.short_of(tested, limit, step);
                self.unless(stays, self.edge(after, &[i]));
            }
            if position < count {
                self.step_of_a_round([i, cursor], first, step);
            }
        }
        self.look_up(self.buffer, i);
        let onward = self.emit(
            Op::Offset(4),
            &[cursor, Operand::integer(Type::I64, 1)],
            Type::Ptr,
        );
        self.end(Terminator::jump(self.edge(header, &[next, onward])));
        let last = self.resume(after, 0)[0];
        let last = self.convert(last, Type::I32);
        self.variables[0] = self.binary(Xor, self.variables[0], last);
        self.report();
    }
}

#[test]
fn batches_change_no_store_and_no_panic() {
    let first = setting("CHEVRONS_TEST_SEED", 0);
    let (count, mut shortened) = (setting("CHEVRONS_TEST_KERNELS", 300), 0);
    for seed in first..first + count {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let original = generate::kernel_of(rng, |it| {
            (0..it.rng.u8(1..3)).for_each(|_| it.counted_loop())
        });
        let mut plain = original.clone();
        checked("simplify", &mut plain, simplify::run);
        if rng.bool() {
            checked("prove", &mut plain, |it| prove::run(it, None));
        }
        let mut module = plain.clone();
        checked("batch", &mut module, batch::run);
        let batched = module.clone();
        checked("merge", &mut module, merge::run);
        checked("sink", &mut module, sink::run);
        for _ in 0..20 {
            let launch = Launch::random(rng);
            let run =
                |module, time, len| interpret::run_with_table(module, &launch, [0; 6], time, len);
            let (before, used) = run(&original, TIME, TABLE_LEN);
            let (after, _) = match before.1 {
                End::Undefined(_) => continue,
                End::OutOfTime => run(&module, TIME / 8, TABLE_LEN),
                _ => run(&module, 2 * TIME, used),
            };
            assert!(
                agree(&before, &after),
                "{plain}became\n{module}seed {seed}, {launch:?}\n{before:?}\n{after:?}"
            );
            let ends = |module| run(module, 40, TABLE_LEN).0.1 != End::OutOfTime;
            shortened += u64::from(ends(&batched) && !ends(&plain));
        }
    }
    println!("{shortened} runs were shortened");
    assert!(count < 300 || shortened > count / 3);
}
