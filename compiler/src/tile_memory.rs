//! Where a kernel's tiles and their barriers lie in dynamic shared memory.

use crate::Needs;
use crate::ir::*;

/// What `cluster.cuh` keeps for a block, and `groups.cuh` for a block and for each of its warpgroups.
const DEPARTURES_BYTES: u64 = 16;
const MARK_BYTES: u64 = 8;
const ROLL_CALL_BYTES: u64 = 72;

/// The offset of each part.
pub(crate) struct TileMemory {
    pub arrays: Table<SharedId, Option<u64>>,
    pub departures: u64,
    pub block_mark: u64,
    pub roll_calls: u64,
    /// The user's own dynamic shared memory starts here.
    pub bytes: u64,
}

impl TileMemory {
    pub fn of(module: &Module, needs: &Needs) -> TileMemory {
        let (mut arrays, mut end) = (module.shared.alongside(None), 0u64);
        let mut order = Vec::from_iter(module.shared.iter().filter(|it| it.1.role != Role::Plain));
        order.sort_by_key(|it| std::cmp::Reverse(it.1.align));
        for (id, array) in order {
            let start = end.next_multiple_of(array.align.max(16));
            (arrays[id], end) = (Some(start), start + array.size.unwrap_or(0));
        }
        let departures = end.next_multiple_of(16);
        let block_mark = departures + DEPARTURES_BYTES * u64::from(needs.cluster > 1);
        let may_be_ring = |it: &Shared| it.role == Role::Tiles && !it.zeroed;
        let roll_calls =
            block_mark + MARK_BYTES * u64::from(module.shared.values().any(may_be_ring));
        let warpgroups = match needs.group {
            Some(128) => module.max_threads.unwrap_or(1024).div_ceil(128),
            _ => 0,
        };
        TileMemory {
            arrays,
            departures,
            block_mark,
            roll_calls,
            bytes: (roll_calls + ROLL_CALL_BYTES * u64::from(warpgroups)).next_multiple_of(128),
        }
    }
}
