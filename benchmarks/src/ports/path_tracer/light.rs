//! The light that reaches a pixel.

use super::scene::{Material, Ray, Scene};
use glam::{Quat, Vec3};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

fn unit_vector(rng: &mut impl Rng) -> Vec3 {
    loop {
        let p = Vec3::new(
            rng.random_range(-1.0..1.0),
            rng.random_range(-1.0..1.0),
            rng.random_range(-1.0..1.0),
        );
        if (1e-6..=1.0).contains(&p.length_squared()) {
            return p.normalize();
        }
    }
}

fn radiance(scene: &Scene, ray: Ray, depth: u32, rng: &mut impl Rng) -> Vec3 {
    if depth == 0 {
        return Vec3::ZERO;
    }
    let Some(hit) = scene.hit(0, &ray, f32::INFINITY) else {
        return Vec3::ONE.lerp(
            Vec3::new(0.5, 0.7, 1.0),
            0.5 * (ray.dir.normalize().y + 1.0),
        );
    };
    let (albedo, dir) = match *hit.material {
        Material::Light(colour) => return colour,
        Material::Lambert { albedo } => (albedo, hit.normal + unit_vector(rng)),
        Material::Metal { albedo, fuzz } => (
            albedo,
            ray.dir.normalize().reflect(hit.normal) + fuzz * unit_vector(rng),
        ),
    };
    albedo
        * radiance(
            scene,
            Ray {
                origin: hit.point,
                dir,
            },
            depth - 1,
            rng,
        )
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub position: Vec3,
    pub rotation: Quat,
}

pub fn pixel(
    scene: &Scene,
    camera: &Camera,
    [x, y]: [usize; 2],
    [width, height]: [usize; 2],
    samples: u32,
) -> Vec3 {
    let mut rng = Xoshiro128PlusPlus::seed_from_u64((y * width + x) as u64);
    (0..samples)
        .map(|_| {
            let u = (x as f32 + rng.random::<f32>()) / width as f32 - 0.5;
            let v = 0.5 - (y as f32 + rng.random::<f32>()) / height as f32;
            radiance(
                scene,
                Ray {
                    origin: camera.position,
                    dir: camera.rotation * Vec3::new(u, v, -1.0),
                },
                5,
                &mut rng,
            )
        })
        .sum::<Vec3>()
        / samples as f32
}
