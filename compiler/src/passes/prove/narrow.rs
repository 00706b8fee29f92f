//! Computes indices in `i32`, as hand-written CUDA does. The C++ compiler may then assume that they
//! do not overflow, which is what lets it share an address between neighbours.

use crate::ir::*;

/// `choose` says which parameters are to be narrow, and gives the narrow operation of each
/// instruction that is. A value that was `i64` is then the extension of its narrow form.
pub fn rewrite(function: &mut Function, choose: impl Fn(Value) -> Option<Option<Op>>) {
    let mut low = function.types.alongside(None);
    let values = Vec::from_iter(function.blocks.values().flat_map(Block::definitions));
    for value in values {
        if choose(value).is_some() && function.types[value] == Type::I64 {
            low[value] = Some(function.types.push(Type::I32).into());
        }
    }
    for instruction in function.instructions() {
        if let (Op::Cast(Cast::ZeroExtend | Cast::SignExtend), &[from], &[to]) = (
            instruction.op,
            &instruction.operands[..],
            &instruction.results[..],
        ) && (function.type_of(from), function.types[to]) == (Type::I32, Type::I64)
        {
            low[to] = Some(from);
        }
    }
    let narrowed =
        |block: &Block| Vec::from_iter(block.parameters.iter().map(|&it| low[it].is_some()));
    let narrowed: Table<BlockId, _> = function.blocks.values().map(narrowed).collect();
    let mut same = function.types.alongside(None);
    for id in function.blocks.ids() {
        let mut block = std::mem::take(&mut function.blocks[id]);
        let mut writer = Writer {
            function,
            low: &low,
            id,
        };
        for parameter in &mut block.parameters {
            *parameter = writer.extended(*parameter);
        }
        for instruction in block.instructions {
            match (
                instruction.op,
                &instruction.operands[..],
                &instruction.results[..],
            ) {
                // To cut an index short and extend it again would only hide its neighbours.
                (Op::Offset(_), &[_, Operand::Value(index)], _) if low[index].is_none() => {
                    writer.push(instruction)
                }
                (_, _, &[result]) if let Some(Some(op)) = choose(result) => {
                    writer.narrow(op, instruction)
                }
                (Op::Cast(Cast::Truncate), &[Operand::Value(from)], &[to])
                    if low[from].is_some() && writer.function.types[to] == Type::I32 =>
                {
                    same[to] = low[from]
                }
                _ => writer.push(instruction),
            }
        }
        for edge in &mut block.terminator.edges {
            for (argument, _) in edge
                .arguments
                .iter_mut()
                .zip(&narrowed[edge.to])
                .filter(|it| *it.1)
            {
                *argument = writer.low(*argument);
            }
        }
        function.blocks[id].parameters = block.parameters;
        function.blocks[id].terminator = block.terminator;
    }
    for operand in function.uses_mut() {
        while let Some(&Some(other)) = operand.value().and_then(|value| same.get(value)) {
            *operand = other;
        }
    }
}

/// Adds instructions to the end of a block.
struct Writer<'a> {
    function: &'a mut Function,
    /// The `i32` that has the low bits of an `i64`.
    low: &'a Table<Value, Option<Operand>>,
    id: BlockId,
}

impl Writer<'_> {
    fn push(&mut self, instruction: Instruction) {
        self.function.blocks[self.id].instructions.push(instruction);
    }

    fn low(&mut self, operand: Operand) -> Operand {
        match operand {
            _ if self.function.type_of(operand) != Type::I64 => operand,
            Operand::Constant(_, bits) => Operand::Constant(Type::I32, bits & Type::I32.mask()),
            Operand::Value(value) if let Some(low) = self.low[value] => low,
            _ => (self.function).append(self.id, Op::Cast(Cast::Truncate), &[operand], Type::I32),
        }
    }

    /// Defines a value from its narrow form, if it has one, and gives the one that is left to define.
    fn extended(&mut self, value: Value) -> Value {
        let Some(Operand::Value(low)) = self.low[value] else {
            return value;
        };
        self.push(Instruction {
            op: Op::Cast(Cast::SignExtend),
            operands: vec![low.into()],
            results: vec![value],
            at: None,
        });
        low
    }

    fn narrow(&mut self, op: Op, mut instruction: Instruction) {
        if let (Op::Binary(Binary::Shl), [_, Operand::Constant(_, amount)]) =
            (instruction.op, &mut instruction.operands[..])
        {
            *amount = 1 << *amount;
        }
        instruction.op = op;
        instruction
            .operands
            .iter_mut()
            .for_each(|it| *it = self.low(*it));
        let position = self.function.blocks[self.id].instructions.len();
        instruction.results[0] = self.extended(instruction.results[0]);
        self.function.blocks[self.id]
            .instructions
            .insert(position, instruction);
    }
}
