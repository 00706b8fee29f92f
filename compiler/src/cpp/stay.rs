//! What a thread does before the kernel's body, and after it has returned or panicked.
//!
//! Barriers are set up before any thread can have left. A thread that leaves tells those that may be
//! waiting for it, and stays until its copies no longer need the block's memory.
//!
//! A GPU counts exited threads as having arrived at a block's barriers and at warp calls. The grid barrier has
//! to do likewise, so with one each thread signs off, and a block's last takes the block out of the count.

use super::Context;
use crate::ir::*;
use crate::passes::tensor::has;
use std::fmt::Write;

impl Context<'_> {
    pub(super) fn has(&self, wanted: Intrinsic) -> bool {
        has(self.module, |op| op == wanted)
    }

    /// The arguments that describe each pipeline, and whether other blocks fill part of it.
    fn pipelines(&self) -> impl Iterator<Item = (String, Pipeline, bool)> {
        self.module.shared.iter().filter_map(|(id, array)| {
            let Role::Pipeline(it) = array.role else {
                return None;
            };
            let (header, ([first, end], stages)) =
                (self.shared_name(id), (it.consumers, it.stages));
            let blocks = if it.multicast_bytes > 0 {
                self.needs.cluster
            } else {
                1
            };
            let arguments = format!(
                "chevrons::shared_address({header}), {stages}, {blocks}, {}, {first}, {end}",
                it.producer
            );
            Some((arguments, it, blocks > 1))
        })
    }

    /// The steps before the body.
    pub(super) fn arriving(&self) -> Vec<String> {
        let ([x, y, z], mut steps) = (self.module.block.unwrap_or_default(), Vec::new());
        for (id, array) in self.module.shared.iter() {
            let name = self.shared_name(id);
            steps.extend(match (array.role, array.size) {
                (Role::Barriers(count), Some(bytes)) => {
                    Some(format!("open_barriers({name}, {}, {count})", bytes / 8))
                }
                _ if !array.zeroed => None,
                (_, Some(0)) => None,
                (_, Some(bytes)) => Some(format!("clear<{bytes}, {x}, {y}, {z}>({name})")),
                (_, None) => Some(format!(
                    "clear_dynamic_shared({name}, {})",
                    self.tiles.bytes
                )),
            });
        }
        steps.extend(
            self.pipelines()
                .map(|it| format!("open_pipeline({})", it.0)),
        );
        if self.has(Intrinsic::WholeWarpgroup) {
            steps.push("open_roll_calls(chevrons::roll_calls())".into());
        }
        let is_cluster = self.needs.cluster > 1;
        steps.extend(
            is_cluster
                .then(|| format!("join_cluster({})", self.tile_memory(self.tiles.departures))),
        );
        if !steps.is_empty() {
            let is_async = has(self.module, |op| {
                matches!(op.feature(), Some(Feature::Tma | Feature::Wgmma))
            });
            steps.extend(is_async.then(|| "proxy_fence()".into()));
            // No thread can have returned or panicked yet.
            steps.push(["aligned_barrier()", "cluster_barrier()"][usize::from(is_cluster)].into());
        }
        steps
    }

    /// Whether a thread has more to do as it leaves than to sign off from the grid's barrier.
    pub(super) fn takes_leave(&self) -> bool {
        self.needs.group.is_some() || self.needs.cluster > 1
    }

    /// The step after the body.
    pub(super) fn departure(&self) -> Option<String> {
        match self.takes_leave() {
            true => Some(format!("{}leave_block()", self.prefix)),
            false => self.is_cooperative.then(|| "leave_grid()".into()),
        }
    }

    /// The function that [`departure`](Self::departure) calls, if it is this kernel's own.
    pub(super) fn leaving(&self) -> String {
        if !self.takes_leave() {
            return String::new();
        }
        let mut steps = Vec::from_iter(self.is_cooperative.then(|| "leave_grid();".to_owned()));
        steps.extend(
            self.has(Intrinsic::CopyAsync)
                .then(|| "copy_commit(); copy_wait<0>();".into()),
        );
        steps.extend(
            self.has(Intrinsic::TensorStore)
                .then(|| "bulk_commit(); bulk_wait<0, true>();".into()),
        );
        steps.extend(
            self.has(Intrinsic::WholeWarpgroup)
                .then(|| "leave_roll_call(roll_calls());".into()),
        );
        steps.extend(
            self.pipelines()
                .map(|it| format!("leave_pipeline({});", it.0)),
        );
        if self.needs.cluster > 1 {
            let (words, blocks) = (self.tile_memory(self.tiles.departures), self.needs.cluster);
            steps.push(format!("if (!is_last_to_leave({words})) return;"));
            steps.push(format!("await_departures({words}, 1, {blocks});"));
            let mut multicasts = self.pipelines().filter(|it| it.2).peekable();
            if multicasts.peek().is_some() {
                steps.extend(multicasts.map(|(all, it, _)| {
                    format!("drain_multicasts({all}, {});", it.multicast_bytes)
                }));
                steps.push(format!("await_departures({words}, 2, {blocks});"));
            }
        }
        let mut code = format!("\nDEVICE void {}leave_block() {{\n", self.prefix);
        steps
            .iter()
            .for_each(|step| _ = writeln!(code, "    {step}"));
        code + "}\n"
    }
}
