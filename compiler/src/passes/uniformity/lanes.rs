//! Each thread's number, for the values that depend only on its place in a block of known shape.

use super::Level;
use crate::ir::*;

/// How many values may have a number for every thread, which bounds the time and the memory.
const MOST_VARYING: usize = 2048;

/// One number for each thread, or one for them all. That of a pointer is its offset in a shared array.
#[derive(Clone, PartialEq)]
pub(in crate::passes) struct Numbers(std::rc::Rc<[u64]>);

impl Numbers {
    fn same(number: u64) -> Numbers {
        Numbers([number].into())
    }

    pub fn of(&self, thread: usize) -> u64 {
        self.0[thread.min(self.0.len() - 1)]
    }

    pub(super) fn level(&self) -> Level {
        match self.0.len() {
            1 => Level::Block,
            _ if self.0.chunks(128).all(are_equal) => Level::Warpgroup,
            _ if self.0.chunks(32).all(are_equal) => Level::Warp,
            _ => Level::Thread,
        }
    }
}

fn are_equal(numbers: &[u64]) -> bool {
    numbers.iter().all(|&number| number == numbers[0])
}

impl FromIterator<u64> for Numbers {
    fn from_iter<Items: IntoIterator<Item = u64>>(numbers: Items) -> Numbers {
        let numbers = Vec::from_iter(numbers);
        match are_equal(&numbers) {
            true => Numbers::same(numbers[0]),
            false => Numbers(numbers.into()),
        }
    }
}

pub(in crate::passes) struct Lanes(Table<Value, Option<Numbers>>);

impl Lanes {
    pub(super) fn of(function: &Function, order: &[BlockId], shape: Option<[u32; 3]>) -> Lanes {
        let mut lanes = Lanes(function.types.alongside(None));
        let Some(shape) = shape else { return lanes };
        let mut varying = 0;
        for it in order
            .iter()
            .flat_map(|&id| &function.blocks[id].instructions)
        {
            if let [result] = it.results[..]
                && let Some(numbers) = lanes.evaluate(function, it, shape)
            {
                varying += usize::from(numbers.0.len() > 1);
                lanes.0[result] = Some(numbers);
            }
            if varying == MOST_VARYING {
                break;
            }
        }
        lanes
    }

    pub fn get(&self, operand: Operand) -> Option<Numbers> {
        match operand {
            Operand::Value(value) => self.0[value].clone(),
            Operand::Constant(Type::Ptr | Type::I128, _) => None,
            Operand::Constant(_, bits) => Some(Numbers::same(bits as u64)),
            Operand::Address(Symbol::Shared(_), at) => Some(Numbers::same(at.cast_unsigned())),
            Operand::Address(..) => None,
        }
    }

    /// For the likes of `(block * 256 + thread) / 32`, the operand that is multiplied, and who agrees
    /// on the part that the thread's place adds to the quotient.
    pub(super) fn quotient(
        &self,
        function: &Function,
        definitions: &Table<Value, Option<&Instruction>>,
        division: &Instruction,
    ) -> Option<(Operand, Level)> {
        use Binary::*;
        let defined = |operand: Operand| definitions[operand.value()?];
        let past_extension = |operand| match defined(operand)? {
            it if matches!(it.op, Op::Cast(Cast::ZeroExtend | Cast::SignExtend)) => {
                defined(it.operands[0])
            }
            it => Some(it),
        };
        let bits = match (division.op, division.operands.get(1)?.constant()?) {
            (Op::Binary(LShr | AShr), bits @ ..8) => bits as u32,
            (Op::Binary(UDiv), by @ ..256) if by.is_power_of_two() => by.ilog2(),
            _ => return None,
        };
        let sum = past_extension(division.operands[0])?;
        let (Op::Binary(Add | AddExact | Or), &[a, b]) = (sum.op, &sum.operands[..]) else {
            return None;
        };
        // The product has no bits where the rest could carry into the quotient.
        [(a, b), (b, a)].into_iter().find_map(|(whole, rest)| {
            let (product, rest) = (past_extension(whole)?, self.get(rest)?);
            let zeros = match (product.op, product.operands.get(1)?.constant()?) {
                (Op::Binary(Mul | MulExact), by) => by.trailing_zeros(),
                (Op::Binary(Shl), by) => by as u32 % function.types[product.results[0]].bits(),
                _ => return None,
            };
            let high = Numbers::from_iter(rest.0.iter().map(|it| it >> bits));
            (zeros >= bits).then(|| (product.operands[0], high.level()))
        })
    }

    fn evaluate(&self, function: &Function, it: &Instruction, shape: [u32; 3]) -> Option<Numbers> {
        let axis = || Some(it.operands[0].constant()?.min(2) as usize);
        let (to, types) = (
            function.types[it.results[0]],
            function.types_of(&it.operands),
        );
        match it.op {
            Op::Intrinsic(Intrinsic::BlockSize) => Some(Numbers::same(shape[axis()?].into())),
            Op::Intrinsic(Intrinsic::ThreadIndex) => {
                let (size, stride) = (shape[axis()?], shape[..axis()?].iter().product::<u32>());
                let ranks = 0..shape.iter().product();
                Some(ranks.map(|rank| u64::from(rank / stride % size)).collect())
            }
            // An offset is not the address, so only another offset can be worked out from it.
            op if types.contains(&Type::Ptr) && !matches!(op, Op::Offset(_)) => None,
            _ if to == Type::I128 => None,
            op => {
                let operands = it.operands.iter().map(|&operand| self.get(operand));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                let mut bits = Vec::from_iter(types.iter().map(|&ty| (ty, 0)));
                let result = |thread| {
                    for (bits, numbers) in bits.iter_mut().zip(&operands) {
                        bits.1 = numbers.of(thread).into();
                    }
                    evaluate(op, &bits, to).map(|bits| bits as u64)
                };
                let threads = operands.iter().map(|numbers| numbers.0.len()).max()?;
                let results = (0..threads).map(result).collect::<Option<Vec<_>>>()?;
                Some(results.into_iter().collect())
            }
        }
    }
}
