//! A recursive path tracer on glam and rand, with nothing marked for the device.

mod light;
mod scene;

use super::{Benchmark, Group, Version};
use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work};
use chevrons::prelude::*;
use glam::{Quat, Vec3};
use light::{Camera, pixel};
use scene::{Material, Node, Scene, Sphere};

plain! {
    #[kernel]
    pub fn render(
        w: usize,
        h: usize,
        samples: u32,
        camera: Camera,
        nodes: &[Node],
        spheres: &[Sphere],
        image: SliceMut<f32>,
    ) {
        let (x, y) = (global_idx().x, global_idx().y);
        if x < w && y < h {
            let colour = pixel(&Scene { nodes, spheres }, &camera, [x, y], [w, h], samples);
            for channel in 0..3 {
                image[3 * (y * w + x) + channel] = colour[channel];
            }
        }
    }
}

pub const BENCHMARK: Benchmark = Benchmark {
    name: "path_tracer",
    group: Group::Programs,
    kernel: |version| match version {
        Version::General => kernel_of!(general::render),
        _ => kernel_of!(safe::render),
    },
    problem,
    full: FULL,
};

const SIDE: usize = 1024;
const SAMPLES: u32 = 4;
/// A power of two, so that each leaf has two and the tree has one node fewer.
const SPHERES: usize = 32;
const FULL: Launch = Launch::new(
    [SIDE / 16, SIDE / 8],
    [16, 8],
    &[
        Integer(SIDE),
        Integer(SIDE),
        Integer(SAMPLES as usize),
        Float,
        Slice(SPHERES - 1),
        Slice(SPHERES),
        Slice(3 * SIDE * SIDE),
    ],
);

fn spheres() -> Vec<Sphere> {
    let mut source = fastrand::Rng::with_seed(1);
    let mut random = || Vec3::new(source.f32(), source.f32(), source.f32());
    Vec::from_iter((0..SPHERES).map(|i| {
        let albedo = random();
        let materials = [
            Material::Lambert { albedo },
            Material::Metal { albedo, fuzz: 0.1 },
            Material::Light(albedo * 4.0),
        ];
        Sphere {
            center: random() * Vec3::new(6.0, 4.0, 5.0) - Vec3::new(3.0, 2.0, 9.0),
            radius: 0.5,
            material: materials[i % 3],
        }
    }))
}

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (w, h) = size.pick((1, 1), (17, 9), (32, 24), (SIDE, SIDE));
    let (mut nodes, mut spheres) = (Vec::new(), spheres());
    Scene::build(&mut nodes, &mut spheres, 0);
    let camera = Camera {
        position: Vec3::ZERO,
        rotation: Quat::from_rotation_y(0.05),
    };
    let scene = Scene {
        nodes: &nodes,
        spheres: &spheres,
    };
    let image = Output::sampled(3 * w * h, size.pick(1, 1, 1, 101), |i| {
        pixel(&scene, &camera, [i / 3 % w, i / 3 / w], [w, h], SAMPLES)[i % 3].into()
    });
    let (nodes, spheres) = (Buffer::from_slice(&nodes)?, Buffer::from_slice(&spheres)?);
    let grid = (w.div_ceil(16), h.div_ceil(8));
    image.of(Work::Unknown, move |version, image| match version {
        Version::General => launch!(general::render<<<grid, (16, 8)>>>(w, h, SAMPLES, camera, &nodes, &spheres, image)),
        _ => launch!(safe::render<<<grid, (16, 8)>>>(w, h, SAMPLES, camera, &nodes, &spheres, image)),
    })
}
