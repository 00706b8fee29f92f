//! Checks kernels and launches against the limits, alike for every device.

use super::{Config, cannot_launch};
use crate::backend::limits::{DEFAULT_SHARED_BYTES, THREADS};
use crate::backend::{Function, Shape};
use crate::{Device, Error, ErrorKind, Kernel, Result};
use chevrons_compiler::guard::{BLOCK, GRID};
use chevrons_compiler::{Needs, Program};

const HIDDEN_PARAMETER_BYTES: usize = 16;

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidLaunch, message)
}

/// Checks what no launch can change, before the kernel is compiled.
pub(crate) fn check_program(
    kernel: &Kernel,
    program: &Program,
    parameter_limit: usize,
) -> Result<()> {
    let room = (parameter_limit - HIDDEN_PARAMETER_BYTES) / 8 * 8;
    let (parameters, shared) = (
        program.needs.parameter_bytes,
        program.needs.static_shared_bytes,
    );
    let message = if parameters > room {
        format!(
            "its arguments take {parameters} bytes, but the device's limit is {room} \
             ({parameter_limit} with the hidden parameter): pass large values in a `Buffer`"
        )
    } else if shared > DEFAULT_SHARED_BYTES {
        format!(
            "it has {shared} bytes of static shared memory, but the limit is \
             {DEFAULT_SHARED_BYTES}: use `shared![T]` and give the size in the launch"
        )
    } else {
        return Ok(());
    };
    Err(cannot_launch(kernel, invalid(message)))
}

/// Checks a shape, and returns whether it has any blocks to run.
pub(super) fn check_shape(
    config: &Config<'_>,
    kernel: &Kernel,
    function: &Function,
    device: Device,
) -> Result<bool> {
    let written = config.sizes.written();
    check_grid(config)?;
    if let Some(required) = function.required_block
        && written.block != required.map(i128::from)
    {
        return Err(other_block(&written.block, required));
    }
    if !within(&written.block, BLOCK) {
        return Err(bad_dims("block", &written.block, BLOCK));
    }
    let Shape { grid, block, .. } = written.narrow();
    let threads = block[0] * block[1] * block[2];
    if threads > most_threads(kernel, function) {
        return Err(too_many_threads(threads, kernel, function, device));
    }
    if function.kernel.program.needs.in_groups {
        check_groups(&function.kernel.program.needs, grid, block)?;
        check_tiles(function, device)?;
    }
    if written.shared_bytes as u128 > most_shared_bytes(function, device) as u128 {
        return Err(bad_shared(written.shared_bytes, function, device));
    }
    if grid[0] == 0 || grid[1] == 0 || grid[2] == 0 {
        return Ok(false);
    }
    if threads == 0 {
        return Err(empty_block(&written.block));
    }
    Ok(true)
}

/// Checks that a shape has whole clusters, and the whole warps or warpgroups that the kernel counts on.
pub(super) fn check_groups(
    needs: &Needs,
    grid: [u32; 3],
    block @ [x, y, z]: [u32; 3],
) -> Result<()> {
    let (cluster, least) = (needs.cluster, needs.least_threads);
    Err(invalid(match needs.group {
        _ if !grid[0].is_multiple_of(cluster) => {
            format!(
                "the grid is {} blocks wide, which is no multiple of the {cluster} in a cluster",
                grid[0]
            )
        }
        Some(group) if block != [x / group * group, 1, 1] => format!(
            "the block is ({x}, {y}, {z}), but its threads work in groups of {group}, so it has to be a \
             multiple of that along `x` alone"
        ),
        _ if x < least => format!("the block has {x} threads, but a `pipeline!` names {least}"),
        _ => return Ok(()),
    }))
}

fn check_tiles(function: &Function, device: Device) -> Result<()> {
    let (fixed, limit) = (
        function.own_shared_bytes(),
        device.capabilities().shared_bytes,
    );
    match fixed <= limit {
        true => Ok(()),
        false => Err(invalid(format!(
            "its tiles and arrays take {fixed} bytes of shared memory, but the limit on {device} is \
             {limit}: use smaller tiles, or fewer stages"
        ))),
    }
}

/// The part of [`check_shape`] that holds on every device.
pub(crate) fn check_shape_anywhere(config: &Config<'_>, kernel: &Kernel) -> Result<()> {
    let written = config.sizes.written();
    check_grid(config)?;
    if !within(&written.block, BLOCK) {
        return Err(bad_dims("block", &written.block, BLOCK));
    }
    let Shape { grid, block, .. } = written.narrow();
    let (threads, bytes) = (block.iter().product(), written.shared_bytes);
    if let Some(limit) = fixed_limit(threads, kernel) {
        return Err(invalid(format!(
            "the block has {threads} threads, but {limit}"
        )));
    }
    if !(0..=i32::MAX.into()).contains(&bytes) {
        return Err(invalid(format!(
            "no device has {bytes} bytes of shared memory"
        )));
    }
    match threads == 0 && !grid.contains(&0) {
        true => Err(empty_block(&written.block)),
        false => Ok(()),
    }
}

pub(super) fn check_grid(config: &Config<'_>) -> Result<()> {
    let grid @ [x, y, z] = config.sizes.written().grid;
    match config.extent {
        _ if within(&grid, GRID) => Ok(()),
        None => Err(bad_dims("grid", &grid, GRID)),
        Some(_) if x.min(y).min(z) < 0 => Err(bad_dims("extent", &grid, GRID)),
        Some(_) => Err(invalid(format!(
            "the extent is ({x}, {y}, {z}), which is more than a grid can cover: launch over parts \
             of at most 2^36 positions"
        ))),
    }
}

/// The largest block that `function` can be launched with.
pub(super) fn most_threads(kernel: &Kernel, function: &Function) -> u32 {
    (function.max_threads).min(kernel.definition.max_threads.unwrap_or(THREADS))
}

/// The most dynamic shared memory that `function` can be launched with.
pub(super) fn most_shared_bytes(function: &Function, device: Device) -> usize {
    (device.capabilities().shared_bytes).saturating_sub(function.own_shared_bytes())
}

/// The threads in a block, if each size is within its limit and not zero.
#[inline(always)]
pub(super) fn ordinary_threads(grid: &[i128; 3], block: &[i128; 3]) -> Option<u32> {
    let within = |[x, y, z]: [i128; 3], [max_x, max_y, max_z]: [u32; 3]| {
        1 <= x && x <= max_x.into() && 1 <= y && y <= max_y.into() && 1 <= z && z <= max_z.into()
    };
    match within(*grid, GRID) && within(*block, BLOCK) {
        true => Some(block[0] as u32 * block[1] as u32 * block[2] as u32),
        false => None,
    }
}

/// Whether a shape is within the limits that hold for every kernel, and has no zero.
pub(crate) fn is_ordinary(shape: &Shape) -> bool {
    let (grid, block) = (shape.grid.map(i128::from), shape.block.map(i128::from));
    ordinary_threads(&grid, &block).is_some_and(|threads| threads <= THREADS)
        && i32::try_from(shape.shared_bytes).is_ok()
}

#[inline]
fn within(sizes: &[i128; 3], limits: [u32; 3]) -> bool {
    (0..3).all(|axis| (0..=limits[axis].into()).contains(&sizes[axis]))
}

#[cold]
fn bad_dims(what: &str, &[x, y, z]: &[i128; 3], [max_x, max_y, max_z]: [u32; 3]) -> Error {
    invalid(if x.min(y).min(z) < 0 {
        format!("the {what} is ({x}, {y}, {z}), but no dimension may be negative")
    } else {
        format!("the {what} is ({x}, {y}, {z}), but the limit is ({max_x}, {max_y}, {max_z})")
    })
}

#[cold]
fn other_block([x, y, z]: &[i128; 3], [need_x, need_y, need_z]: [u32; 3]) -> Error {
    invalid(format!(
        "the block is ({x}, {y}, {z}), but the kernel was compiled to require exactly \
         ({need_x}, {need_y}, {need_z})"
    ))
}

#[cold]
fn empty_block([x, y, z]: &[i128; 3]) -> Error {
    invalid(format!(
        "the block is ({x}, {y}, {z}), but it needs at least one thread"
    ))
}

/// The limit that a block is over on any device, if it is over one.
fn fixed_limit(threads: u32, kernel: &Kernel) -> Option<String> {
    match kernel.definition.max_threads {
        Some(bound) if threads > bound => {
            Some(format!("the kernel declares `max_threads = {bound}`"))
        }
        _ => (threads > THREADS).then(|| format!("the limit is {THREADS}")),
    }
}

#[cold]
fn too_many_threads(threads: u32, kernel: &Kernel, function: &Function, device: Device) -> Error {
    let limit = match fixed_limit(threads, kernel) {
        Some(limit) => limit,
        _ if kernel.definition.foreign.is_some() => format!(
            "its launch bounds and the registers of {device} allow only {}",
            function.max_threads
        ),
        _ => format!(
            "{device} has registers for only {}: use a smaller block, or make the kernel fit \
             with `#[kernel(max_threads = {threads})]`",
            function.max_threads
        ),
    };
    invalid(format!("the block has {threads} threads, but {limit}"))
}

#[cold]
fn bad_shared(bytes: i128, function: &Function, device: Device) -> Error {
    let (fixed, limit) = (
        function.own_shared_bytes(),
        device.capabilities().shared_bytes,
    );
    invalid(if bytes < 0 {
        format!("the shared memory size is {bytes} bytes, but it may not be negative")
    } else {
        format!(
            "it asks for {bytes} bytes of dynamic shared memory beside {fixed} of static, \
             but the limit on {device} is {limit} in all"
        )
    })
}
