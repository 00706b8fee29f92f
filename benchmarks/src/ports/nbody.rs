use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

const BLOCK: usize = 256;

type Float4 = Vector<f32, 4>;

/// The reference's `rsqrtf`. `fast::rsqrt` would be shorter, since it ignores subnormals.
#[device]
fn rsqrt(mut x: f32) -> f32 {
    // SAFETY: the instruction touches only its operand.
    unsafe {
        ptx!("rsqrt.approx.f32 {0}, {0};", inout(reg) x, options(pure, nomem), cpu = |x| 1.0 / x.sqrt());
    }
    x
}

versions! {
    /// The pull on each body of all the others. A body is its position and then its mass.
    #[kernel(max_threads = BLOCK, fmad)]
    fn nbody(n: Dim, eps2: f32, bodies: &[Float4], accelerations: SliceMut<Float4>) {
        #[written_first]
        let tile = shared![Float4; BLOCK];
        let t = thread_idx().x;
        let i = (block_idx().x * BLOCK + t) as Dim;
        let body = |i: Dim| if i < n { bodies[i as usize] } else { Float4::splat(0.0) };
        let me = body(i);
        let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);

        for base in (0..n).step_by(BLOCK) {
            tile[t] = body(base + t as Dim);
            sync_threads();
            #[unroll(16)]
            for j in 0..BLOCK {
                let [x, y, z, mass] = tile[j].to_array();
                let (dx, dy, dz) = (x - me[0], y - me[1], z - me[2]);
                let inverse = rsqrt(eps2 + dx * dx + dy * dy + dz * dz);
                let s = (mass * inverse) * (inverse * inverse);
                ax += dx * s;
                ay += dy * s;
                az += dz * s;
            }
            sync_threads();
        }
        if i < n {
            accelerations[i as usize] = Float4::new([ax, ay, az, 0.0]);
        }
    }
}

benchmark!(
    Regular,
    "reference/nbody.cu",
    "nbody",
    fn nbody(n: u32, eps2: f32, bodies: *const Float4, accelerations: *mut Float4)
);

const N: usize = 1 << 17;
const FULL: Launch = Launch::new(
    [N / BLOCK, 1],
    [BLOCK, 1],
    &[Integer(N), Float, Slice(N), Slice(N)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    const EPS2: f32 = 0.01;
    /// The usual count for one pair.
    const FLOPS: usize = 20;
    let n: usize = size.pick(1, BLOCK + 7, 2 * BLOCK, N);
    let numbers = random(4 * n, 1);
    let bodies = numbers.as_chunks().0.iter();
    let bodies = Vec::from_iter(bodies.map(|&[x, y, z, m]| Float4::new([x, y, z, m.abs()])));
    let output = Output::sampled(4 * n, size.pick(1, 1, 1, 1021), |index| {
        let (me, axis) = (bodies[index / 4], index % 4);
        let pull = |&other: &Float4| {
            let d = (other - me).to_array().map(f64::from);
            let square = f64::from(EPS2) + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
            f64::from(other[3]) * d[axis] / (square * square.sqrt())
        };
        if axis < 3 {
            bodies.iter().map(pull).sum()
        } else {
            0.0
        }
    });
    let bodies = Buffer::from_slice(&bodies)?;
    output.of(Work::Flops(FLOPS * n * n), move |version, output| {
        let output = output.as_vectors_mut::<4>()?;
        launch_version!(version, nbody<<<n.div_ceil(BLOCK), BLOCK>>>(n as _, EPS2, &bodies, output))
    })
}
