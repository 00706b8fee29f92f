//! What is known of a function before anything is proved.

use crate::ir::*;

/// Where a value comes from.
#[derive(Clone, Copy)]
pub struct Home {
    pub block: BlockId,
    /// Its position, if it is one of the block's parameters.
    pub parameter: Option<usize>,
}

pub struct Survey<'a> {
    pub flow: Flow,
    pub definitions: Table<Value, Option<&'a Instruction>>,
    pub homes: Table<Value, Home>,
    /// The edges that lead to each block, and where from.
    pub incoming: Table<BlockId, Vec<(BlockId, &'a Edge)>>,
    /// How many of those go round a loop.
    pub latch_counts: Table<BlockId, usize>,
    /// The blocks that lead only to a panic.
    pub doomed: Table<BlockId, bool>,
    /// For each condition, the [choices](Self::choice) that it makes.
    pub selects: Table<Value, Vec<(Value, [Operand; 2])>>,
    /// For each condition, the joins that come soon after a branch on it.
    pub joins: Table<Value, Vec<BlockId>>,
    /// The values that go towards an index, or are compared with one that does, or end a loop.
    /// Narrowing the others would gain little, and would tie the kernel to the sizes of its data.
    pub indexes: Table<Value, bool>,
    /// Those, and the ones that go towards any branch. Nothing is asked about the rest.
    pub relevant: Table<Value, bool>,
}

impl<'a> Survey<'a> {
    pub fn of(function: &'a Function) -> Survey<'a> {
        let (blocks, values) = (&function.blocks, &function.types);
        let (block, parameter) = (Function::ENTRY, None);
        let flow = Flow::of(function);
        let mut survey = Survey {
            doomed: flow.doomed(function),
            flow,
            definitions: function.definitions(),
            homes: values.alongside(Home { block, parameter }),
            incoming: blocks.alongside(Vec::new()),
            latch_counts: blocks.alongside(0),
            selects: values.alongside(Vec::new()),
            joins: values.alongside(Vec::new()),
            indexes: values.alongside(false),
            relevant: values.alongside(false),
        };
        for &id in survey.flow.order.iter().rev() {
            let block = &blocks[id];
            for (position, value) in block.definitions().enumerate() {
                let parameter = (position < block.parameters.len()).then_some(position);
                survey.homes[value] = Home {
                    block: id,
                    parameter,
                };
            }
            for edge in &block.terminator.edges {
                survey.incoming[edge.to].push((id, edge));
                survey.latch_counts[edge.to] += usize::from(survey.flow.dominates(edge.to, id));
            }
            for value in block.definitions() {
                if let Some((Operand::Value(condition), arms)) =
                    survey.choice(function, value.into())
                {
                    survey.selects[condition].push((value, arms));
                }
            }
        }
        for (join, edges) in survey.incoming.iter().filter(|it| it.1.len() > 1) {
            for (condition, _) in edges
                .iter()
                .flat_map(|it| survey.turns(function, it.0, it.1))
                .collect::<Vec<_>>()
            {
                if survey.joins[condition].last() != Some(&join)
                    && !blocks[join].parameters.is_empty()
                {
                    survey.joins[condition].push(join);
                }
            }
        }
        survey.mark(function);
        survey
    }

    /// The operation and the operands that give an operand its value.
    pub fn definition(&self, operand: Operand) -> Option<(Op, &'a [Operand])> {
        let instruction = self.definitions[operand.value()?]?;
        Some((instruction.op, &instruction.operands))
    }

    /// The condition that picks an operand's value, and what that is if it is false and if true.
    pub fn choice(&self, function: &Function, operand: Operand) -> Option<(Operand, [Operand; 2])> {
        match self.definition(operand)? {
            (Op::Select, &[condition, a, b]) => Some((condition, [b, a])),
            (Op::Cast(Cast::ZeroExtend), &[flag]) if function.type_of(flag) == Type::Bool => {
                Some((
                    flag,
                    [0, 1].map(|it| Operand::integer(function.type_of(operand), it)),
                ))
            }
            _ => None,
        }
    }

    /// The last few branches on the only way to an edge, if their conditions outlast it.
    pub fn turns<'e>(
        &'e self,
        function: &Function,
        from: BlockId,
        edge: &'e Edge,
    ) -> Vec<(Value, bool)> {
        let before = |&(block, _): &(BlockId, &Edge)| match self.incoming[block][..] {
            [only] => Some(only),
            _ => None,
        };
        let turn = |(block, taken): (BlockId, &Edge)| {
            let terminator = &function.blocks[block].terminator;
            let condition = terminator.operands.first()?.value()?;
            let home = self.homes[condition].block;
            (terminator.exit == Exit::Branch
                && home != edge.to
                && self.flow.dominates(home, edge.to))
            .then(|| (condition, std::ptr::eq(taken, &terminator.edges[0])))
        };
        std::iter::successors(Some((from, edge)), before)
            .take(4)
            .filter_map(turn)
            .collect()
    }

    /// What the edges give to a block's parameter.
    pub fn arguments(&self, value: Value) -> impl Iterator<Item = Operand> {
        let Home { block, parameter } = self.homes[value];
        let edges = parameter
            .map(|position| (self.incoming[block].iter()).map(move |it| it.1.arguments[position]));
        edges.into_iter().flatten()
    }

    /// The blocks that go back to this one, if it is the header of a loop.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = &(BlockId, &'a Edge)> {
        (self.incoming[header].iter()).filter(move |it| self.flow.dominates(header, it.0))
    }

    pub fn is_in_loop(&self, block: BlockId, header: BlockId) -> bool {
        (self.flow.loops_around(block)).any(|it| self.flow.loops[it].header == header)
    }

    /// The outcome that passes, if a terminator is a check.
    pub fn passing(&self, terminator: &Terminator) -> Option<bool> {
        match (&terminator.exit, &terminator.edges[..]) {
            (Exit::Branch, [a, b]) if self.doomed[a.to] != self.doomed[b.to] => {
                Some(self.doomed[b.to])
            }
            _ => None,
        }
    }

    fn mark(&mut self, function: &Function) {
        let (mut indexes, mut conditions) = (Vec::new(), Vec::new());
        let mut comparisons = function.types.alongside(Vec::new());
        for &id in self.flow.order.iter().filter(|&&id| !self.doomed[id]) {
            let Block {
                instructions,
                terminator,
                ..
            } = &function.blocks[id];
            for instruction in instructions {
                match instruction.op {
                    Op::Offset(_) => indexes.push(instruction.operands[1]),
                    Op::Compare(_) => (instruction.operands.iter().filter_map(|it| it.value()))
                        .for_each(|value| comparisons[value].push(instruction.results[0])),
                    _ => {}
                }
            }
            let header = self.flow.innermost[id].map(|it| self.flow.loops[it].header);
            let leaves = |edge: &Edge| {
                !self.doomed[edge.to] && header.is_some_and(|it| !self.is_in_loop(edge.to, it))
            };
            if terminator.edges.iter().any(leaves) {
                indexes.extend(&terminator.operands);
            }
            conditions.extend(&terminator.operands);
        }
        conditions.extend(&indexes);
        self.indexes = self.sources(function, indexes, Some(&comparisons));
        conditions.extend(
            self.indexes
                .ids()
                .filter(|&it| self.indexes[it])
                .map(Operand::from),
        );
        self.relevant = self.sources(function, conditions, None);
    }

    /// These values, the integers and pointers that they are computed from, and their comparisons.
    fn sources(
        &self,
        function: &Function,
        mut pending: Vec<Operand>,
        comparisons: Option<&Table<Value, Vec<Value>>>,
    ) -> Table<Value, bool> {
        let mut marked = function.types.alongside(false);
        while let Some(operand) = pending.pop() {
            if let Operand::Value(value) = operand
                && !function.types[value].is_float()
                && !std::mem::replace(&mut marked[value], true)
            {
                pending.extend(self.arguments(value));
                pending.extend(
                    comparisons
                        .iter()
                        .flat_map(|all| &all[value])
                        .map(|&it| Operand::from(it)),
                );
                if let Some((op, operands)) = self.definition(operand)
                    && op.effects() == Op::Select.effects()
                {
                    pending.extend(operands);
                }
            }
        }
        marked
    }
}
