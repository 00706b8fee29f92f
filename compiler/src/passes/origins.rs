//! What each pointer of a module may point into.

use super::network::{Fact, Network, Node};
use crate::ir::*;

/// Where a pointer may point.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Origin {
    /// The only thing that it can point into, with the function that owns it if it is a slot.
    pub object: Option<(FunctionId, Symbol)>,
    pub constant: bool,
    pub local: bool,
    pub shared: bool,
    pub global: bool,
}

impl Origin {
    const ANYWHERE: Origin = Origin {
        object: None,
        constant: true,
        local: true,
        shared: true,
        global: true,
    };

    /// Whether another thread may write there.
    pub fn is_contended(self) -> bool {
        self.shared || self.global
    }

    /// Whether nothing writes there during a launch.
    pub fn is_constant(self) -> bool {
        !self.local && !self.is_contended()
    }

    /// Whether a write through one may change what the other reads.
    pub fn may_alias(self, other: Origin) -> bool {
        let are_distinct = self.object.zip(other.object).is_some_and(|(a, b)| a != b);
        // Two parameters can be one buffer, and all arrays that the launch sizes are one.
        (self.global && other.global)
            || (self.shared && other.shared)
            || (self.local && other.local && !are_distinct)
    }
}

impl Fact for Origin {
    fn join(self, other: Origin) -> Origin {
        if self == Origin::default() {
            return other;
        }
        let agree = other == Origin::default() || other.object == self.object;
        Origin {
            object: self.object.filter(|_| agree),
            constant: self.constant || other.constant,
            local: self.local || other.local,
            shared: self.shared || other.shared,
            global: self.global || other.global,
        }
    }
}

/// Whether each function can be called through a pointer.
pub(super) fn addressed_functions(module: &Module) -> Table<FunctionId, bool> {
    let mut addressed = module.functions.alongside(false);
    let in_data = module.data.values().flat_map(|data| &data.pointers);
    let in_data = in_data.map(|&(_, symbol, offset)| Operand::Address(symbol, offset));
    let in_code = module.functions.values().flat_map(Function::uses).copied();
    for operand in in_code.chain(in_data) {
        if let Operand::Address(Symbol::Function(id), _) = operand {
            addressed[id] = true;
        }
    }
    addressed
}

pub(crate) struct Origins {
    nodes: Table<FunctionId, Table<Value, Node>>,
    facts: Vec<Origin>,
    written_parameters: Table<ParameterId, bool>,
}

impl Origins {
    /// Follows pointers through offsets, choices and the arguments of calls, but not through memory.
    pub fn of(module: &Module) -> Origins {
        let (mut network, functions) = (Network::default(), &module.functions);
        let is_written = |it: &Parameter| it.passing == Passing::Writes;
        let mut origins = Origins {
            nodes: (functions.values().map(|it| network.nodes(&it.types))).collect(),
            facts: Vec::new(),
            written_parameters: module.parameters.values().map(is_written).collect(),
        };
        let addressed = addressed_functions(module);
        for (id, function) in functions.iter() {
            let nodes = &origins.nodes[id];
            let pass = |network: &mut Network<_>, operand, to| match operand {
                _ if function.type_of(operand) != Type::Ptr => {}
                Operand::Value(value) => network.link(nodes[value], to),
                _ => network.raise(to, origins.get(id, operand)),
            };
            if let (true, Some(entry)) = (addressed[id], function.blocks.get(Function::ENTRY)) {
                (entry.parameters.iter())
                    .for_each(|&it| network.raise(nodes[it], Origin::ANYWHERE));
            }
            for it in function.instructions() {
                if let Op::Call(callee) = it.op {
                    let parameters = &functions[callee].blocks[Function::ENTRY].parameters;
                    for (&operand, &parameter) in it.operands.iter().zip(parameters) {
                        pass(&mut network, operand, origins.nodes[callee][parameter]);
                    }
                }
                for &result in &it.results {
                    match it.op {
                        Op::Offset(_) | Op::Select => (it.operands.iter())
                            .for_each(|&operand| pass(&mut network, operand, nodes[result])),
                        _ if module.address_of(function, it).is_some() => {
                            let global = Origin {
                                global: true,
                                ..Origin::default()
                            };
                            network.raise(nodes[result], global);
                        }
                        _ => network.raise(nodes[result], Origin::ANYWHERE),
                    }
                }
            }
            for edge in (function.blocks.values()).flat_map(|it| &it.terminator.edges) {
                let parameters = &function.blocks[edge.to].parameters;
                for (&argument, &parameter) in edge.arguments.iter().zip(parameters) {
                    pass(&mut network, argument, nodes[parameter]);
                }
            }
        }
        origins.facts = network.solve();
        origins
    }

    /// That of a pointer in a function. A value that is newer than the analysis may point anywhere.
    pub fn get(&self, function: FunctionId, pointer: Operand) -> Origin {
        let symbol = match pointer {
            Operand::Value(value) => {
                let node = self.nodes[function].get(value);
                return node.map_or(Origin::ANYWHERE, |&node| self.facts[node]);
            }
            // Null, and the dangling pointers of empty slices.
            Operand::Constant(_, 0..4096) => return Origin::default(),
            Operand::Constant(..) => return Origin::ANYWHERE,
            Operand::Address(symbol, _) => symbol,
        };
        let mut origin = Origin::default();
        match symbol {
            Symbol::Slot(_) => origin.local = true,
            Symbol::Shared(_) => origin.shared = true,
            Symbol::Parameter(id) if self.written_parameters[id] => origin.global = true,
            Symbol::Parameter(_) | Symbol::Variable(_) | Symbol::Data(_) | Symbol::Function(_) => {
                origin.constant = true;
            }
        }
        origin.object = Some((
            if origin.local {
                function
            } else {
                Module::KERNEL
            },
            symbol,
        ));
        origin
    }
}
