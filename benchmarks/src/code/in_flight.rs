//! The loads in flight: how many global loads a thread issues before it needs any of their results.
//!
//! A warp stalls at the first use of a load and not at the load, so this is the factor by which one
//! thread overlaps the latency of memory.
//!
//! A load counts once whatever its width, and the best loop hides a poor one beside it.

use super::flow::Flow;
use super::sass::Instruction;

/// The most in any loop that loads, or anywhere if no loop does.
pub fn most(code: &[Instruction], flow: &Flow) -> usize {
    let loads = (0..code.len()).filter(|&at| code[at].is_global_load() && !flow.panics[at]);
    let each = loads.map(|start| {
        let around = Vec::from_iter(flow.loop_around(start));
        (!around.is_empty(), from(start, &around, code, flow))
    });
    each.max().map_or(0, |(_, count)| count)
}

/// Counts from the load at `start`, along the path that takes a branch only to stay in the loop
/// `around` it or to avoid a panic. It goes round at most once, and ends at a call.
fn from(start: usize, around: &[usize], code: &[Instruction], flow: &Flow) -> usize {
    let (mut awaited, mut count) = (Vec::new(), 0);
    let (mut seen, mut next) = (vec![false; code.len()], Some(start));
    while let Some(at) = next {
        let instruction = &code[at];
        let stalls = instruction.reads().any(|it| awaited.contains(&it));
        if stalls || instruction.name() == "CALL" || std::mem::replace(&mut seen[at], true) {
            break;
        }
        if instruction.is_global_load() {
            awaited.extend(instruction.writes());
            count += 1;
        }
        next = (flow.after(at)).find(|to| around.is_empty() || around.contains(to));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(listing: &[&str]) -> usize {
        let code = Vec::from_iter(listing.iter().map(|text| Instruction::parse(text, 0)));
        most(&code, &Flow::new(&code, &[(0, "k")]).unwrap())
    }

    #[test]
    fn any_register_of_a_wide_load_ends_the_run() {
        let around = |between| {
            let (first, second) = (
                "LDG.E.128 R4, desc[UR4][R2.64]",
                "LDG.E R1, desc[UR4][R2.64]",
            );
            count(&[first, between, second, "EXIT"])
        };
        assert_eq!(around("FADD R9, R8, UR5"), 2);
        assert_eq!(around("@!P0 MOV R7, RZ"), 2);
        assert_eq!(around("FADD R9, R8, -|R7|.reuse"), 1);
        assert_eq!(around("STS [R6+0x10], R9"), 1);
    }

    #[test]
    fn a_load_waits_for_either_half_of_its_address() {
        let listing = [
            "LDG.E R5, desc[UR4][R2.64]",
            "LDG.E R6, desc[UR4][R4.64]",
            "EXIT",
        ];
        assert_eq!(count(&listing), 1);
    }

    #[test]
    fn a_loop_counts_in_place_of_what_precedes_it_and_across_its_branches() {
        let listing = [
            "LDG.E R4, desc[UR4][R2.64]",
            "LDG.E R5, desc[UR4][R2.64+0x4]",
            "LDG.E R6, desc[UR4][R2.64+0x8]",
            "LDG.E R7, desc[UR4][R2.64+0xc]",
            "@P0 BRA 0x80",
            "LDG.E R8, desc[UR4][R2.64+0x10]",
            "FADD R9, R7, R8",
            "@P1 BRA 0x30",
            "EXIT",
        ];
        assert_eq!(count(&listing), 2);
    }
}
