//! Other crates in a kernel: a ray tracer on `glam` and `rand` that writes `spheres.png`, or the
//! file named.

use chevrons::prelude::*;
use glam::{Vec2, Vec3, vec2, vec3};
use rand::{Rng, RngExt};
use std::error::Error;
use std::{env, fs};

/// Rays for each pixel. More give smoother edges and shadows.
const SAMPLES: u32 = 4;

#[derive(Clone, Copy)]
enum Surface {
    Matte(Vec3),
    Chequered,
    Mirror { keeps: f32 },
}

#[derive(Clone, Copy)]
struct Sphere {
    centre: Vec3,
    radius: f32,
    surface: Surface,
}

impl Sphere {
    fn distance(&self, from: Vec3, direction: Vec3) -> Option<f32> {
        let offset = self.centre - from;
        let closest = offset.dot(direction);
        let inside = self.radius.powi(2) - offset.length_squared() + closest * closest;
        let distance = closest - (inside >= 0.0).then(|| inside.sqrt())?;
        (distance > 1e-2).then_some(distance)
    }
}

fn first_hit(spheres: &[Sphere], from: Vec3, direction: Vec3) -> Option<(f32, &Sphere)> {
    spheres
        .iter()
        .filter_map(|sphere| Some((sphere.distance(from, direction)?, sphere)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

fn trace(spheres: &[Sphere], mut direction: Vec3, random: &mut impl Rng) -> Vec3 {
    let (mut from, mut strength) = (Vec3::ZERO, 1.0);
    for _bounce in 0..4 {
        let Some((distance, sphere)) = first_hit(spheres, from, direction) else {
            break;
        };
        from += direction * distance;
        let normal = (from - sphere.centre).normalize();
        let colour = match sphere.surface {
            Surface::Matte(colour) => colour,
            Surface::Chequered if (from.x.floor() + from.z.floor()) % 2.0 == 0.0 => {
                Vec3::splat(0.9)
            }
            Surface::Chequered => Vec3::splat(0.2),
            Surface::Mirror { keeps } => {
                (direction, strength) = (direction.reflect(normal), strength * keeps);
                continue;
            }
        };
        // Each ray sees another point of the sun, which softens the shadows.
        let sun = (vec3(-1.0, 2.0, -1.0) + 0.3 * Vec3::from_array(random.random())).normalize();
        let lit = first_hit(spheres, from, sun).map_or(normal.dot(sun).max(0.0), |_| 0.0);
        return colour * strength * (0.15 + 0.85 * lit);
    }
    (vec3(0.7, 0.8, 1.0) - vec3(0.5, 0.35, 0.0) * direction.y) * strength
}

#[kernel]
fn render(spheres: &[Sphere], pixel: &mut [u8; 3]) {
    let (at, size) = (global_idx(), global_dim());
    let mut random = Philox::new(0, (at.y * size.x + at.x) as u64);
    let corner = vec2(at.x as f32, at.y as f32) - vec2(size.x as f32, size.y as f32) / 2.0;
    let samples = (0..SAMPLES).map(|_| {
        let point = corner + Vec2::from_array(random.random());
        let direction = vec3(point.x, -point.y, size.y as f32).normalize();
        trace(spheres, direction, &mut random)
    });
    let colour = samples.sum::<Vec3>() / SAMPLES as f32;
    *pixel = colour.to_array().map(|it| (it.sqrt() * 255.0) as u8);
}

fn main() -> Result<(), Box<dyn Error>> {
    let spheres = [
        ([0.0, -101.0, 5.0], 100.0, Surface::Chequered),
        ([0.0, 0.0, 5.0], 1.0, Surface::Mirror { keeps: 0.8 }),
        ([-1.7, -0.4, 4.0], 0.6, Surface::Matte(vec3(0.9, 0.2, 0.1))),
        ([1.5, -0.5, 3.6], 0.5, Surface::Matte(vec3(0.1, 0.5, 0.9))),
    ];
    let spheres = Buffer::from_slice(&spheres.map(|(centre, radius, surface)| Sphere {
        centre: centre.into(),
        radius,
        surface,
    }))?;
    let (width, height) = (300, 200);
    let mut pixels = Buffer::zeroed((width * height) as usize)?;

    launch!(render<<<over((width, height))>>>(&spheres, pixels.each_mut()))?;

    let path = env::args().nth(1).unwrap_or("spheres.png".into());
    let mut encoder = png::Encoder::new(fs::File::create(&path)?, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(pixels.to_vec()?.as_flattened())?;
    println!("wrote {path}, rendered on {}", Device::current()?);
    Ok(())
}
