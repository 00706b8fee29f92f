//! The order of the passes, and what the host needs to know of their result.

use crate::guard::{Guard, Input};
use crate::ir::*;
use crate::passes::{self, checked};
use crate::{Needs, cpp, show};
use std::sync::OnceLock;

/// How a kernel is to be compiled.
#[derive(Clone, Debug)]
pub struct Options {
    /// Its symbol, which is a C identifier.
    pub entry: String,
    /// The most threads in a block.
    pub max_threads: Option<u32>,
    /// The blocks that should fit on a multiprocessor.
    pub min_blocks: Option<u32>,
    /// The blocks in a cluster.
    pub cluster: u32,
    /// Whether `a * b + c` may be fused.
    pub fmad: bool,
    /// Whether floats may be approximate.
    pub fast_math: bool,
    /// Whether indices go unchecked.
    pub unchecked: bool,
    /// Whether it is launched [`over`](crate::over) an extent.
    pub is_over: bool,
    /// The stack that recursion may take.
    pub recursion_bytes: u32,
}

impl Options {
    /// Those of a plain `#[kernel]`.
    pub fn new(entry: impl Into<String>) -> Options {
        Options {
            entry: entry.into(),
            max_threads: None,
            min_blocks: None,
            cluster: 1,
            fmad: false,
            fast_math: false,
            unchecked: false,
            is_over: false,
            recursion_bytes: 16 << 10,
        }
    }
}

/// A kernel from which its general version and its variants are made.
pub struct Program {
    module: Module,
    options: Options,
    is_recursive: bool,
    cooperation: Option<(&'static str, Option<Location>)>,
    features: Vec<(Feature, Option<Location>)>,
    /// What it asks of a device.
    pub needs: Needs,
    general: OnceLock<General>,
}

/// The version that suits any launch.
pub struct General {
    /// Its source.
    pub source: String,
    /// If it has a quick copy of the kernel beside the checked one, the launches that may run that.
    pub guard: Option<Guard>,
}

impl Program {
    /// Does the work that is the same for every launch.
    pub fn new(mut module: Module, options: Options) -> Program {
        module.max_threads = options.max_threads;
        checked("dispatch", &mut module, passes::dispatch::run);
        if options.unchecked {
            checked("unchecked", &mut module, passes::unchecked::run);
        }
        checked("inline", &mut module, passes::inline::run);
        let mut cooperation = None;
        if options.is_over {
            checked("prune", &mut module, passes::prune::run);
            cooperation = passes::positions::cooperation(&module)
                .map(|(what, at)| (what, at.map(|at| module.locations[at].clone())));
            checked("positions", &mut module, passes::positions::over_extent);
        } else {
            checked("positions", &mut module, |it| {
                passes::positions::in_grid(it, options.cluster)
            });
        }
        checked("view offsets", &mut module, passes::view_offsets::run);
        checked("null edges", &mut module, passes::null_edges::run);
        checked("outcomes", &mut module, passes::outcomes::run);
        checked("same base", &mut module, passes::same_base::run);
        checked("prune", &mut module, passes::prune::run);
        if passes::tensor::is_used(&module) {
            checked("flatten", &mut module, passes::flatten::run);
            checked("outcomes", &mut module, passes::outcomes::run);
            checked(
                "proxy fences",
                &mut module,
                passes::tensor::proxy_fences::run,
            );
            checked("prune", &mut module, passes::prune::run);
            passes::tensor::retest::declare(&mut module);
        }
        let bound = |module: &mut _| passes::recursion::run(module, options.recursion_bytes);
        let is_recursive = checked("recursion", &mut module, bound);
        Program {
            needs: Needs::of(&module, options.cluster),
            features: crate::needs::features(&module, options.cluster),
            general: OnceLock::new(),
            module,
            options,
            is_recursive,
            cooperation,
        }
    }

    /// The kernel before it is tuned for any launch.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The kernel for launches like one whose numbers `launch` gives, and the test of being like
    /// it. With no launch it is the general version.
    pub fn tune(&self, launch: Option<&dyn Fn(Input) -> u64>) -> (Module, Guard) {
        let mut module = self.module.clone();
        let guard = checked("prove", &mut module, |it| passes::prove::run(it, launch));
        (self.finish(module, true), guard)
    }

    /// A whole CUDA C++ translation unit, for a module that [`Self::tune`] gave.
    pub fn source(&self, tuned: &Module) -> String {
        cpp::emit(tuned, None, &self.options, &self.needs)
    }

    /// The general version.
    pub fn general(&self) -> &General {
        self.general.get_or_init(|| {
            let mut plain = self.module.clone();
            checked("prove", &mut plain, |it| passes::prove::run(it, None));
            let quick = (is_small(&plain).then(|| self.module.clone())).and_then(|mut quick| {
                let guard = checked("prove", &mut quick, passes::prove::run_as_expected);
                let gains = quick.block.is_some() || 8 * checks(&quick) < 7 * checks(&plain);
                gains.then(|| (self.finish(quick, true), guard))
            });
            let (quick, guard) = quick.unzip();
            let plain = self.finish(plain, quick.is_none());
            let source = cpp::emit(&plain, quick.as_ref(), &self.options, &self.needs);
            General { source, guard }
        })
    }

    /// The passes that follow the proofs. Only code that usual launches run is worth making larger.
    fn finish(&self, mut module: Module, is_usual: bool) -> Module {
        checked("spins", &mut module, passes::spins::run);
        if is_usual {
            checked("batch", &mut module, passes::batch::run);
        }
        checked("merge", &mut module, passes::merge::run);
        passes::threads::run(&mut module);
        let blocks = self.options.min_blocks;
        checked("registers", &mut module, |it| {
            passes::tensor::registers::run(it, blocks)
        });
        checked(
            "exits in flight",
            &mut module,
            passes::tensor::in_flight::guard_exits,
        );
        checked("warp index", &mut module, passes::tensor::warp_index::run);
        checked("sink", &mut module, passes::sink::run);
        checked(
            "lane addresses",
            &mut module,
            passes::tensor::lane_addresses::run,
        );
        module
    }

    /// What it needs that only some GPUs have, each with a place that needs it.
    pub fn features(&self) -> &[(Feature, Option<Location>)] {
        &self.features
    }

    /// If a thread could come to one `tile!`, `pipeline!` or the like twice, then where.
    pub fn site_taken_twice(&self) -> Option<Option<&Location>> {
        let at = passes::tensor::once::taken_twice(&self.module)?;
        Some(at.map(|at| &self.module.locations[at]))
    }

    /// A symbol of the compiled module and the bytes that the host has to put there, if the kernel's
    /// constants are too large for its source.
    pub fn uploaded(&self) -> Option<(&'static str, Vec<u8>)> {
        cpp::uploaded(&self.module)
    }

    /// The kernel's symbol.
    pub fn entry(&self) -> &str {
        &self.options.entry
    }

    /// The symbol of a variable's value or address in the compiled module.
    pub fn variable_symbol(&self, id: VariableId) -> String {
        cpp::variable_symbol(&self.module, id)
    }

    /// The variables of the compiled module that are outside the namespace `chevrons`.
    pub fn own_symbols(&self) -> Vec<String> {
        let variables = self
            .module
            .variables
            .iter()
            .map(|(id, _)| self.variable_symbol(id));
        variables.chain([cpp::ARRAY.to_owned()]).collect()
    }

    /// What NVRTC has to be told, apart from the architecture and the options for sound loops.
    pub fn nvrtc_options(&self) -> Vec<&'static str> {
        cpp::support::nvrtc_options(self.options.fmad, self.options.fast_math)
    }

    /// If it is launched over an extent, the first thing in it that needs blocks, and where.
    pub fn cooperation(&self) -> Option<(&'static str, Option<&Location>)> {
        let (what, at) = self.cooperation.as_ref()?;
        Some((what, at.as_ref()))
    }

    /// Whether any of its functions can call itself.
    pub fn is_recursive(&self) -> bool {
        self.is_recursive
    }

    /// The stack that each thread has to be given, if the driver cannot work that out.
    pub fn stack_bytes(&self) -> Option<u64> {
        // Outside the limit there can be a frame of each function, with every value spilled, and
        // the one that finds it passed.
        let frame = |function: &Function| {
            let slots = function.slots.values().map(|slot| slot.size + slot.align);
            let values = function.blocks.values().flat_map(Block::definitions);
            let values = values.map(|value| function.types[value].bytes().max(4));
            64 + slots.sum::<u64>() + values.sum::<u64>()
        };
        self.is_recursive.then(|| {
            let (functions, graph) = (&self.module.functions, CallGraph::of(&self.module));
            let recursive = functions.iter().filter(|it| graph.recursive[it.0]);
            let last = recursive.map(|it| frame(it.1)).max().unwrap_or(0);
            let frames: u64 = functions.values().map(frame).sum();
            u64::from(self.options.recursion_bytes) + frames + last + 1024
        })
    }

    /// The message and the location of the panic that a thread recorded.
    pub fn panic(&self, site: u32, words: &[u64]) -> Option<(String, Option<Location>)> {
        let (message, at) = cpp::split_site(&self.module, site);
        let (text, caller) = show::message(&self.module, message, words)?;
        Some((
            text,
            caller.or(at.map(|at| self.module.locations[at].clone())),
        ))
    }

    /// Whether what a thread printed goes to stderr, and its text.
    pub fn printed(&self, message: u32, words: &[u64]) -> Option<(bool, String)> {
        let (text, _) = show::message(&self.module, MessageId(message), words)?;
        Some((
            self.module.messages[MessageId(message)].purpose == Purpose::Stderr,
            text,
        ))
    }
}

/// Whether a second copy costs little. The two would not share their local memory.
fn is_small(module: &Module) -> bool {
    let kernel = &module.functions[Module::KERNEL];
    let own = kernel.instructions().count();
    // The functions that it calls would be compiled twice, and keep their checks in both.
    let all = module.functions.values().flat_map(Function::instructions);
    let bytes: u64 = kernel.slots.values().map(|it| it.size).sum();
    bytes <= 2048 && own <= 10_000 && all.count() - own <= 2_000
}

/// The ways from the kernel's own function towards a panic.
fn checks(module: &Module) -> usize {
    let kernel = &module.functions[Module::KERNEL];
    let doomed = Flow::of(kernel).doomed(kernel);
    let live = kernel.blocks.iter().filter(|it| !doomed[it.0]);
    (live
        .flat_map(|it| it.1.successors())
        .filter(|&it| doomed[it]))
    .count()
}
