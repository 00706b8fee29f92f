//! Writes random kernels whose threads cooperate, and whose results do not depend on their timing.
//!
//! Each thread has the numbers `a`, `b` and `c`. All threads of a warp have the same `w`, and all of
//! a block the same `u`. A barrier or a warp call stands only under conditions that are the same for
//! all who must reach it, and all atomic steps on one array commute.
//!
//! Any thread may return early. Each kernel runs as one block of whole warps, and as one that ends in part of a warp.

use crate::generate::text::indent;
use differential::Random;

/// The threads that agree on a value, or that reach a statement together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Group {
    Thread,
    Warp,
    Block,
}

struct Generator {
    random: Random,
    /// The type in the shared array that threads exchange values through.
    element: &'static str,
    /// The method of every atomic step on shared memory, and on the buffer.
    steps: [&'static str; 2],
    /// Whether a `return` would end the thread, and not a closure.
    can_return: bool,
    /// How many more statements may have others in them.
    fuel: usize,
}

/// A module with `count` kernels, and their launches in `KERNELS`.
pub fn module(seed: u64, count: usize) -> String {
    let (mut text, mut launches) = (String::new(), String::new());
    let seeds = Random::new(seed);
    for number in 0..count {
        let random = Random::new(seeds.word());
        let steps = [
            "fetch_add",
            "fetch_xor",
            "fetch_or",
            "fetch_min",
            "fetch_max",
        ];
        let mut generator = Generator {
            element: random.pick(&["u8", "u16", "u32", "u64"]),
            steps: [(); 2].map(|()| random.pick(&steps)),
            random,
            can_return: true,
            fuel: 8,
        };
        let name = format!("kernel{number}");
        text += &generator.kernel(&name);
        launches += &format!(
            "(\"{name}\", |block, n, x, y, totals| launch!({name}<<<2, block>>>(n, x, y, totals))),\n"
        );
    }
    text += &format!("\npub const KERNELS: &[crate::Launch] = &[\n{launches}];\n");
    include_str!("template/together.rs").to_owned() + &indent(&text)
}

const RESULT: &str = "y[i] = a ^ b.rotate_left(11) ^ c.rotate_left(22) ^ w ^ u;";

impl Generator {
    fn kernel(&mut self, name: &str) -> String {
        let (element, body) = (self.element, self.statements(Group::Block, 6));
        format!(
            "\n#[kernel]\nfn {name}(n: u32, x: &[u32], y: SliceMut<u32>, totals: SliceMut<u32>) {{\n\
             let (tile, bins) = (shared![{element}; 128], shared![u32; 8]);\n\
             let size = block_dim().x * block_dim().y;\n\
             let me = thread_idx().y * block_dim().x + thread_idx().x;\n\
             let i = block_idx().x * size + me;\n\
             let (mut a, mut b, mut c, mut w, mut u) = (x[i], x[255 - i], i as u32, n / 7, n);\n\
             {body}\n{RESULT}\n}}\n"
        )
    }

    /// A `u32` that is the same throughout `group`.
    fn value(&self, group: Group, depth: usize) -> String {
        const LEAVES: [(&str, Group); 13] = [
            ("a", Group::Thread),
            ("b", Group::Thread),
            ("c", Group::Thread),
            ("(me as u32)", Group::Thread),
            ("(lane_id() as u32)", Group::Thread),
            ("(thread_idx().x as u32)", Group::Thread),
            ("w", Group::Warp),
            ("(me as u32 / 32)", Group::Warp),
            ("u", Group::Block),
            ("n", Group::Block),
            ("(block_idx().x as u32)", Group::Block),
            ("(size as u32)", Group::Block),
            ("5u32", Group::Block),
        ];
        if depth == 0 || self.random.percent(40) {
            let is_wider = self.random.percent(25);
            let suits = |it: &(_, Group)| it.1 == group || is_wider && it.1 > group;
            let leaves = Vec::from_iter(LEAVES.into_iter().filter(suits));
            return self.random.pick(&leaves).0.into();
        }
        let methods = [
            "wrapping_add",
            "wrapping_sub",
            "wrapping_mul",
            "rotate_left",
            "min",
        ];
        let [left, right] = [(); 2].map(|()| self.value(group, depth - 1));
        format!("{left}.{}({right})", self.random.pick(&methods))
    }

    fn condition(&self, group: Group) -> String {
        let tests = ["% 2 == 0", "% 3 != 1", "% 16 < 11", "< 20", "== 0"];
        format!("{} {}", self.value(group, 1), self.random.pick(&tests))
    }

    /// Mixes a value into one of the thread's numbers.
    fn keep(&self, value: &str) -> String {
        let name = self.random.pick(&["a", "b", "c"]);
        format!("{name} = {name}.wrapping_mul(31) ^ {value};")
    }

    fn statements(&mut self, group: Group, most: usize) -> String {
        let count = most - self.random.below(most.div_ceil(2) + 1).min(most - 1);
        Vec::from_iter((0..count).map(|_| self.statement(group))).join("\n")
    }

    fn statement(&mut self, group: Group) -> String {
        match self.random.below(10) {
            0..4 if self.fuel > 0 => self.control(group),
            0..7 if group == Group::Block && self.random.percent(60) => self.barrier(),
            0..8 if group >= Group::Warp => self.warp_call(),
            _ => self.own_step(),
        }
    }

    fn own_step(&self) -> String {
        let [value, index] = [2, 1].map(|depth| self.value(Group::Thread, depth));
        match self.random.below(8) {
            0 if self.can_return => format!("if {value} % 7 == 3 {{\n{RESULT}\nreturn;\n}}"),
            which @ (1 | 2) => {
                let (array, step) = (["bins", "totals"][which - 1], self.steps[which - 1]);
                format!("{array}.atomic({index} as usize % 8).{step}({value}, Relaxed);")
            }
            _ => self.keep(&value),
        }
    }

    fn warp_call(&self) -> String {
        let [value, lane] = [2, 1].map(|depth| self.value(Group::Thread, depth));
        let (condition, element) = (self.condition(Group::Thread), self.element);
        let shuffles = ["shuffle", "shuffle_up", "shuffle_down", "shuffle_xor"];
        let call = match self.random.percent(50) {
            true => {
                let shuffle = self.random.pick(&shuffles);
                format!("{shuffle}({value} as {element}, {lane} as usize % 34) as u32")
            }
            false => {
                let name = self
                    .random
                    .pick(&["sum", "min", "max", "reduce_xor", "match_any"]);
                format!("{name}({value} as {element}) as u32")
            }
        };
        match self.random.below(6) {
            0 => format!("w ^= warp::ballot({condition});"),
            1 => format!(
                "w ^= warp::{}({condition}) as u32;",
                self.random.pick(&["all", "any"])
            ),
            2 => format!(
                "let mask = warp::ballot({condition});\nif {condition} {{\n{}\n}}",
                self.keep(&format!("warp::masked(mask).{call}"))
            ),
            3 => format!(
                "tile[me] = {value} as {element};\nwarp::sync();\n{}\nwarp::sync();",
                self.keep(&format!("tile[me / 32 * 32 + {lane} as usize % 32] as u32"))
            ),
            _ => self.keep(&format!("warp::{call}")),
        }
    }

    fn barrier(&self) -> String {
        let [value, index] = [2, 1].map(|depth| self.value(Group::Thread, depth));
        let (condition, element) = (self.condition(Group::Thread), self.element);
        let write = format!("tile[me] = {value} as {element};");
        let read = self.keep(&format!("tile[{index} as usize % size] as u32"));
        match self.random.below(5) {
            0 => {
                let kind = self.random.pick(&["count", "and", "or"]);
                format!("u ^= sync_threads_{kind}({condition}) as u32;")
            }
            1 => {
                let read = self.keep(&format!("bins[{index} as usize % 8]"));
                format!("sync_threads();\n{read}\nsync_threads();")
            }
            // rustc copies a barrier that stands between two tests of one condition.
            2 => format!(
                "let is_busy = {condition};\nif is_busy {{ {write} }}\nsync_threads();\n\
                 if is_busy {{ {read} }}\nsync_threads();"
            ),
            _ => format!("{write}\nsync_threads();\n{read}\nsync_threads();"),
        }
    }

    fn control(&mut self, outer: Group) -> String {
        self.fuel -= 1;
        let wanted = self
            .random
            .pick(&[Group::Thread, Group::Warp, outer, outer]);
        let group = if wanted < outer { wanted } else { outer };
        let condition = self.condition(group);
        match self.random.below(6) {
            0 => {
                let could_return = std::mem::replace(&mut self.can_return, false);
                let body = self.statements(outer, 3);
                self.can_return = could_return;
                format!("outlined(|| {{\n{body}\n}});")
            }
            1 | 2 => {
                let rounds = self.value(group, 1);
                let [first, last] = [(); 2].map(|()| self.statements(group, 2));
                let exit = self.random.pick(&["break;", "continue;", ""]);
                format!(
                    "for _ in 0..{rounds} % 4 {{\n{first}\nif {condition} {{ {exit} }}\n{last}\n}}"
                )
            }
            _ => {
                let [then, otherwise] = [3, 1].map(|most| self.statements(group, most));
                format!("if {condition} {{\n{then}\n}} else {{\n{otherwise}\n}}")
            }
        }
    }
}
