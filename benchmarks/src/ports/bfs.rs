use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work};
use crate::sparse::Pattern;
use chevrons::prelude::*;

const BLOCK: usize = 256;
const UNSEEN: u32 = u32::MAX;

plain! {
    /// Gives the level `depth` to the frontier's unseen neighbours, and appends each to `next` once.
    #[kernel(max_threads = BLOCK)]
    pub fn bfs(
        n: usize,
        depth: u32,
        frontier: &[u32],
        offsets: &[u32],
        targets: &[u32],
        levels: SliceMut<u32>,
        count: SliceMut<u32>,
        next: SliceMut<u32>,
    ) {
        let i = global_idx().x;
        if i >= n {
            return;
        }
        let from = frontier[i] as usize;
        for edge in offsets[from]..offsets[from + 1] {
            let to = targets[edge as usize];
            let level = levels.atomic(to as usize);
            if level.load(Relaxed) == UNSEEN
                && level.compare_exchange(UNSEEN, depth, Relaxed, Relaxed).is_ok()
            {
                next[count.atomic(0).fetch_add(1, Relaxed) as usize] = to;
            }
        }
    }
}

benchmark!(
    Irregular,
    "reference/bfs.cu",
    "bfs",
    fn bfs(n: u32, depth: u32, frontier: *const u32, offsets: *const u32, targets: *const u32, levels: *mut u32, count: *mut u32, next: *mut u32)
);

const VERTICES: usize = 1 << 22;
const DEGREE: usize = 16;
const DEPTH: u32 = 2;
const N: usize = VERTICES / 8;
const FULL: Launch = Launch::new(
    [N / BLOCK, 1],
    [BLOCK, 1],
    &[
        Integer(N),
        Integer(DEPTH as usize),
        Slice(N),
        Slice(VERTICES + 1),
        Slice(VERTICES * DEGREE),
        Slice(VERTICES),
        Slice(1),
        Slice(VERTICES),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let vertices: usize = size.pick(2, 2501, 1 << 14, VERTICES);
    let (graph, n) = (Pattern::random(vertices, DEGREE), vertices.div_ceil(8));
    let mut shuffled = Vec::from_iter(0..vertices as u32);
    fastrand::Rng::with_seed(2).shuffle(&mut shuffled);
    let (frontier, earlier) = (&shuffled[..n], &shuffled[n..2 * n]);

    // One buffer holds the levels, the count and the next frontier.
    let mut before = vec![UNSEEN; 2 * vertices + 1];
    earlier
        .iter()
        .for_each(|&it| before[it as usize] = DEPTH - 2);
    frontier
        .iter()
        .for_each(|&it| before[it as usize] = DEPTH - 1);
    before[vertices] = 0;
    let (mut after, mut edges) = (before.clone(), 0);
    for edge in frontier.iter().flat_map(|&it| graph.entries(it as usize)) {
        let to = graph.columns[edge];
        if after[to as usize] == UNSEEN {
            after[to as usize] = DEPTH;
            after[vertices] += 1;
            let end = vertices + after[vertices] as usize;
            after[end] = to;
        }
        edges += 1;
    }
    let work = Work::Bytes(12 * n + 8 * edges + 8 * after[vertices] as usize);
    let output = Output {
        unordered: vertices + 1..after.len(),
        changes_the_work: true,
        ..Output::exact(before, after)
    };

    let (frontier, blocks) = (Buffer::from_slice(frontier)?, n.div_ceil(BLOCK));
    let (offsets, targets) = (
        Buffer::from_slice(&graph.offsets)?,
        Buffer::from_slice(&graph.columns)?,
    );
    output.of(work, move |version, all| {
        let (levels, rest) = all.split_at_mut(vertices);
        let (count, next) = rest.split_at_mut(1);
        launch_plain!(version, bfs<<<blocks, BLOCK>>>(n as _, DEPTH, &frontier, &offsets, &targets, levels, count, next))
    })
}
