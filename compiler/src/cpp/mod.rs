//! Prints a module as CUDA C++. It cannot fail: every refusal was made on the way in.
//!
//! Integers are unsigned and pointers are to bytes, so the code leans neither on signed overflow
//! nor on strict aliasing. Whatever comes from the user is reduced to ASCII and ends in its id, as
//! in `saxpy_fn0`, and no name in the support headers ends that way.
//!
//! A panic's or a print's message never reaches C++: a thread sends a number, and the host formats the text.
//! `docs/architecture.md` lists the traps of NVRTC that the code has to avoid.

mod constants;
mod data;
mod function;
mod operation;
mod stay;
pub mod support;
mod tensor;
pub mod text;

pub(crate) use constants::{ARRAY, uploaded};
pub(crate) use data::variable_symbol;

use crate::ir::*;
use crate::passes::origins::Origins;
use crate::passes::tensor::has;
use crate::path::without_arguments;
use crate::tile_memory::TileMemory;
use crate::{Needs, Options};
use std::fmt::Write;
use support::{launch_bounds, plain, translation_unit};

/// What every part of the printing needs.
struct Context<'a> {
    module: &'a Module,
    needs: &'a Needs,
    tiles: TileMemory,
    graph: CallGraph,
    origins: Origins,
    constants: &'a constants::Constants,
    /// What the names of this copy's functions start with.
    prefix: &'a str,
    /// Whether each function panics or prints, and so takes the launch.
    reports: Table<FunctionId, bool>,
    /// Whether threads have to sign off for the sake of a grid barrier.
    is_cooperative: bool,
    /// Whether each buffer is reached only through its parameter, and no thread waits for another's write.
    is_unaliased: bool,
    /// `ptxas` 12.0 can crash on one of these in a buffer that is known to be aligned.
    has_16_bit_atomics: bool,
    /// How many calls of intrinsics have been given a number.
    numbered_calls: std::cell::Cell<u32>,
}

/// The number that a thread records for a panic.
fn site(module: &Module, message: MessageId, at: Option<LocationId>) -> u64 {
    u64::from(message.0) * (module.locations.len() as u64 + 1)
        + at.map_or(0, |at| u64::from(at.0) + 1)
}

pub(crate) fn split_site(module: &Module, site: u32) -> (MessageId, Option<LocationId>) {
    let places = module.locations.len() as u32 + 1;
    (
        MessageId(site / places),
        (site % places).checked_sub(1).map(LocationId),
    )
}

/// A launch runs the `quick` copy, if there is one, when the host has found that it may.
pub(crate) fn emit(
    module: &Module,
    quick: Option<&Module>,
    options: &Options,
    needs: &Needs,
) -> String {
    let constants = constants::Constants::of(module);
    let context = Context::of(module, needs, &constants, "");
    let mut code = context.declarations() + &context.functions();
    let mut body = context.steps(1);
    if let Some(quick) = quick {
        let quick = Context::of(quick, needs, &constants, "quick_");
        code += &quick.functions();
        body = format!(
            "    if (chevrons::is_quick(launch)) {{\n{}    }} else {{\n{}    }}\n",
            quick.steps(2),
            context.steps(2),
        );
    }
    // `ptxas` ignores `setmaxnreg` unless the bounds tell it how many registers the kernel starts with.
    let sets_registers = [module]
        .into_iter()
        .chain(quick)
        .any(|it| has(it, |op| op == Intrinsic::SetRegisters));
    let mut bounds = launch_bounds(
        options.max_threads,
        options.min_blocks.or(sets_registers.then_some(1)),
    );
    if options.cluster > 1 {
        _ = write!(bounds, "__cluster_dims__({}, 1, 1) ", options.cluster);
    }
    let parameters = String::from_iter(context.kernel_parameters(true).map(|it| it + ", "));
    _ = write!(
        code,
        "\nnamespace entry {{\nextern \"C\" __global__ void {bounds}{}({parameters}Launch launch) {{\n{body}}}\n}}\n",
        options.entry
    );
    translation_unit(&code)
}

/// Whether a function gets a pointer from a number or from memory, which may be into any buffer.
fn makes_pointers(function: &Function) -> bool {
    function.instructions().any(|it| {
        !matches!(it.op, Op::Offset(_) | Op::Select | Op::Call(_))
            && function.types_of(&it.results).contains(&Type::Ptr)
    })
}

fn type_name(ty: Type) -> &'static str {
    [
        "bool", "u8", "u16", "u32", "u64", "u128", "f32", "f64", "u8*",
    ][ty as usize]
}

impl<'a> Context<'a> {
    fn of(
        module: &'a Module,
        needs: &'a Needs,
        constants: &'a constants::Constants,
        prefix: &'a str,
    ) -> Self {
        let graph = CallGraph::of(module);
        let functions = || graph.order.iter().map(|&id| &module.functions[id]);
        let has = |wanted: fn(Op) -> bool| {
            (functions().flat_map(Function::instructions)).any(|it| wanted(it.op))
        };
        let prints = has(|op| matches!(op, Op::Print(_)));
        let effects = graph.effects[Module::KERNEL];
        Context {
            module,
            needs,
            tiles: TileMemory::of(module, needs),
            constants,
            prefix,
            numbered_calls: 0.into(),
            origins: Origins::of(module),
            reports: (graph.panics.values().map(|&panics| panics || prints)).collect(),
            is_cooperative: has(|op| op.effects().waits == Some(Group::Grid)),
            is_unaliased: !effects.orders
                && effects.waits.is_none()
                && !functions().any(makes_pointers)
                && !(module.functions[Module::KERNEL].callees()).any(|it| graph.panics[it]),
            has_16_bit_atomics: functions().any(|function| {
                let mut ordered = function.instructions().filter(|it| it.op.effects().orders);
                ordered.any(|it| function.types_of(&it.results) == [Type::I16])
            }),
            graph,
        }
    }

    fn functions(&self) -> String {
        let mut code = self.leaving();
        for &id in &self.graph.order {
            code += &self.result_type(id);
            if self.graph.recursive[id] {
                _ = writeln!(code, "{};", self.signature(id));
            }
        }
        code.extend((self.graph.order.iter()).map(|&id| function::print(self, id)));
        code
    }

    fn function_name(&self, id: FunctionId) -> String {
        let path = &without_arguments(&self.module.functions[id].name);
        format!(
            "{}{}_fn{}",
            self.prefix,
            plain(path.rsplit("::").next().unwrap_or(path), "function"),
            id.0
        )
    }

    fn parameter_name(&self, id: ParameterId) -> String {
        format!(
            "{}_{id}",
            plain(&self.module.parameters[id].name, "parameter")
        )
    }

    /// The struct that a function with several results returns.
    fn result_type(&self, id: FunctionId) -> String {
        let results = &self.module.functions[id].results;
        let fields = results
            .iter()
            .enumerate()
            .map(|(i, &ty)| format!(" {} r{i};", type_name(ty)));
        match results.len() {
            0 | 1 => String::new(),
            _ => format!(
                "struct {}Results_{id} {{{} }};\n",
                self.prefix,
                String::from_iter(fields)
            ),
        }
    }

    /// The kernel's parameters, as the entry takes them or as it passes them on.
    fn kernel_parameters(&self, is_entry: bool) -> impl Iterator<Item = String> {
        // On a function that is inlined, NVRTC takes `__restrict__` to part a pointer even from a
        // choice between it and another.
        let (by, restrict) = match is_entry {
            true => ("", " __restrict__"),
            false => (" const&", ""),
        };
        self.module.parameters.iter().map(move |(id, parameter)| {
            let name = self.parameter_name(id);
            match parameter.passing {
                // A tensor map has to be used where the driver has put it.
                Passing::Bytes { align: 64, .. } if is_entry && self.needs.group.is_some() => {
                    format!("const __grid_constant__ Bytes_{id} {name}")
                }
                Passing::Bytes { .. } => format!("Bytes_{id}{by} {name}"),
                Passing::Reads => format!("u8 const*{restrict} {name}"),
                Passing::Writes if self.is_unaliased => format!("u8*{restrict} {name}"),
                // With `__restrict__`, values would be carried across barriers.
                Passing::Writes => format!("u8* {name}"),
            }
        })
    }

    /// What comes before a panic of the kernel's own, for its stores so far to be made.
    fn kept_stores(&self) -> String {
        let parameters = self.module.parameters.iter();
        let restricted =
            parameters.filter(|it| self.is_unaliased && it.1.passing == Passing::Writes);
        String::from_iter(
            restricted.map(|(id, _)| format!("keep_stores({}); ", self.parameter_name(id))),
        )
    }

    fn signature(&self, id: FunctionId) -> String {
        let function = &self.module.functions[id];
        let mut parameters = Vec::from_iter(self.reports[id].then(|| "Launch launch".to_owned()));
        let own = function.blocks[Function::ENTRY].parameters.iter();
        parameters.extend(own.map(|&it| format!("{} {it}", type_name(function.types[it]))));
        parameters.extend(
            self.kernel_parameters(false)
                .filter(|_| id == Module::KERNEL),
        );
        let result = match function.results[..] {
            [] => "void".into(),
            [only] => type_name(only).into(),
            _ => format!("{}Results_{id}", self.prefix),
        };
        let inlining = match id {
            Module::KERNEL => "DEVICE",
            _ if function.never_inline || self.graph.recursive[id] => {
                "static __device__ __noinline__"
            }
            _ => "static __device__",
        };
        format!(
            "{inlining} {result} {}({})",
            self.function_name(id),
            parameters.join(", ")
        )
    }

    /// What the entry does. The calls are qualified because the user may have named the kernel `clear`.
    fn steps(&self, depth: usize) -> String {
        let mut steps = Vec::from_iter(self.is_cooperative.then(|| "join_grid()".to_owned()));
        let [x, y, z] = self.module.block.unwrap_or_default();
        steps.extend((self.module.block).map(|_| format!("assume_shape<{x}, {y}, {z}>()")));
        steps.extend(self.arriving());
        let mut arguments =
            Vec::from_iter(self.reports[Module::KERNEL].then(|| "launch".to_owned()));
        arguments.extend(
            self.module
                .parameters
                .ids()
                .map(|id| self.parameter_name(id)),
        );
        steps.push(format!(
            "{}({})",
            self.function_name(Module::KERNEL),
            arguments.join(", ")
        ));
        steps.extend(self.departure());
        let indent = "    ".repeat(depth);
        String::from_iter(steps.iter().map(|it| format!("{indent}chevrons::{it};\n")))
    }
}
