//! Prints the instructions that have too many forms and registers for a header: `mma` and `wgmma`.

use super::function::Printer;
use super::support::quoted;
use crate::ir::*;
use std::ops::Range;

/// Registers as PTX lists them.
fn list(numbers: Range<usize>) -> String {
    format!(
        "{{{}}}",
        Vec::from_iter(numbers.map(|it| format!("%{it}"))).join(", ")
    )
}

impl Printer<'_> {
    /// The statement for an intrinsic whose last operands share their registers with its results.
    pub(super) fn on_registers(&self, op: Intrinsic, it: &Instruction) -> Option<String> {
        use Intrinsic::{Hold, Mma, Wgmma, WgmmaFromRegisters};
        if !matches!(op, Hold | Mma | Wgmma | WgmmaFromRegisters) {
            return None;
        }
        let count = it.results.len();
        let (others, tied) = it.operands.split_at(it.operands.len() - count);
        let sum = if self.function.types[it.results[0]].is_float() {
            "f32"
        } else {
            "s32"
        };
        let (template, keeps) = match others
            .first()
            .and_then(|it| Product::from_bits(it.constant()?))
        {
            None => (String::new(), true),
            Some(product) if op == Mma => (mma(product, sum), true),
            Some(product) => (wgmma(product, sum, count, op == Wgmma), product.accumulates),
        };
        let (mut starts, mut outputs) = (String::new(), Vec::new());
        for (&result, &start) in it.results.iter().zip(tied) {
            starts.extend(keeps.then(|| format!("{result} = {}; ", self.operand(start))));
            outputs.push(self.bind(if keeps { "+" } else { "=" }, result.into()));
        }
        let inputs = Vec::from_iter(others.iter().skip(1).map(|&it| self.bind("", it)));
        Some(format!(
            "{starts}asm volatile({} : {} : {}{});",
            quoted(&template),
            outputs.join(", "),
            inputs.join(", "),
            if op == Mma { "" } else { " : \"memory\"" },
        ))
    }
}

fn mma(product: Product, sum: &str) -> String {
    let ([a, b], depth) = (
        product.factors.map(Factor::word),
        product.factors[0].depth(),
    );
    let (sums, left, right) = (list(0..4), list(4..8), list(8..10));
    format!(
        "mma.sync.aligned.m16n8k{depth}.row.col.{sum}.{a}.{b}.{sum} {sums}, {left}, {right}, {sums};"
    )
}

/// B's descriptor is the first input, and then comes A's, or its registers.
fn wgmma(product: Product, sum: &str, count: usize, is_shared: bool) -> String {
    let ([a, b], depth) = (
        product.factors.map(Factor::word),
        product.factors[0].depth(),
    );
    let [first, second] = product.transposed.map(u8::from);
    let left = match is_shared {
        true => format!("%{}", count + 1),
        false => list(count + 1..count + 5),
    };
    let rest = match product.factors[0] {
        Factor::S8 | Factor::U8 => String::new(),
        Factor::Tf32 | Factor::E4m3 | Factor::E5m2 => ", 1, 1".into(),
        Factor::F16 | Factor::Bf16 if is_shared => format!(", 1, 1, {first}, {second}"),
        Factor::F16 | Factor::Bf16 => format!(", 1, 1, {second}"),
    };
    format!(
        "wgmma.mma_async.sync.aligned.m64n{}k{depth}.{sum}.{a}.{b} {}, {left}, %{count}, {}{rest};",
        2 * count,
        list(0..count),
        u8::from(product.accumulates),
    )
}
