//! A whole program with no grid or block: a column of grains collapses in a box. Each step sorts them
//! into cells, so that a grain meets only its neighbours. It writes `particles-0.png` and on, as
//! many as the argument says.

use chevrons::prelude::*;
use glam::{Vec2, Vec3, vec2, vec3};
use std::error::Error;
use std::{env, fs};

/// The box is this many cells each way, and a grain is one cell wide.
const SIDE: usize = 40;
const COLUMN: (usize, usize) = (12, 30);
const PIXELS: usize = 4 * SIDE;
const STEPS_PER_PICTURE: usize = 25;
const DT: f32 = 0.02;
const GRAVITY: Vec2 = vec2(0.0, -20.0);
const STIFFNESS: f32 = 800.0;
const DAMPING: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct Grain {
    position: Vec2,
    velocity: Vec2,
}

fn cell(point: Vec2) -> [usize; 2] {
    point.to_array().map(|it| (it as usize).min(SIDE - 1))
}

fn cell_number(grain: &Grain) -> u16 {
    let [x, y] = cell(grain.position);
    (y * SIDE + x) as u16
}

/// The grains in the order of their cells, and where each cell starts among them.
#[derive(Clone, Copy, Arguments)]
struct Cells<'a> {
    grains: &'a [Grain],
    starts: &'a [usize],
}

impl<'a> Cells<'a> {
    /// The grains of the nine cells around a point.
    fn near(self, point: Vec2) -> impl Iterator<Item = &'a Grain> {
        let ([left, bottom], [right, top]) = (cell(point - 1.0), cell(point + 1.0));
        (bottom..top + 1).flat_map(move |y| {
            &self.grains[self.starts[y * SIDE + left]..self.starts[y * SIDE + right + 1]]
        })
    }
}

#[kernel]
fn stack(grain: &mut Grain) {
    let at = global_idx();
    let jitter = Philox::new(1, (at.y * COLUMN.0 + at.x) as u64).next_f32();
    grain.position = vec2(at.x as f32 + 0.3 * jitter, at.y as f32) * 1.1 + 0.5;
}

#[kernel]
fn advance(cells: Cells, grain: &mut Grain) {
    let inside = (grain.position).clamp(Vec2::splat(0.5), Vec2::splat(SIDE as f32 - 0.5));
    let mut force = GRAVITY + STIFFNESS * (inside - grain.position);
    for other in cells.near(grain.position) {
        let (away, distance) = (grain.position - other.position).normalize_and_length();
        if distance > 0.0 && distance < 1.0 {
            let parting = (grain.velocity - other.velocity).dot(away);
            force += away * (STIFFNESS * (1.0 - distance) - DAMPING * parting);
        }
    }
    grain.velocity += DT * force;
    grain.position += DT * grain.velocity;
}

/// Slow grains are blue, and the fastest is yellow.
#[kernel]
fn draw(cells: Cells, top_speed: f32, pixel: &mut [u8; 3]) {
    let at = global_idx();
    let point = vec2(at.x as f32, (PIXELS - at.y) as f32) * (SIDE as f32 / PIXELS as f32);
    let covering = (cells.near(point)).find(|grain| grain.position.distance(point) < 0.5);
    let colour = covering.map_or(Vec3::splat(20.0), |grain| {
        let pace = grain.velocity.length() / top_speed;
        vec3(40.0, 110.0, 230.0).lerp(vec3(255.0, 220.0, 60.0), pace)
    });
    *pixel = colour.to_array().map(|it| it as u8);
}

/// Sorts the grains, and gives where each cell starts.
fn sort_into_cells(grains: &mut Buffer<Grain>) -> chevrons::Result<Buffer<usize>> {
    grains.sort_by_key(cell_number)?;
    let mut starts = grains.histogram(SIDE * SIDE + 1, |grain| cell_number(grain).into())?;
    starts.exclusive_scan(0, |a, b| a + b)?;
    Ok(starts)
}

fn main() -> Result<(), Box<dyn Error>> {
    let pictures = env::args().nth(1).map_or(Ok(3), |count| count.parse())?;
    let mut grains = Buffer::from_slice(&[Grain::default(); COLUMN.0 * COLUMN.1])?;
    let mut pixels = Buffer::zeroed(PIXELS * PIXELS)?;
    launch!(stack<<<over(COLUMN)>>>(grains.each_mut()))?;
    let mut starts = sort_into_cells(&mut grains)?;

    for picture in 0..pictures {
        for _ in 0..STEPS_PER_PICTURE {
            let cells = CellsArgs {
                grains: &grains.try_clone()?,
                starts: &starts,
            };
            launch!(advance<<<over(grains.len())>>>(cells, grains.each_mut()))?;
            starts = sort_into_cells(&mut grains)?;
        }
        let top_speed = grains.map_reduce(|grain| grain.velocity.length(), 0.0, f32::max)?;
        let cells = CellsArgs {
            grains: &grains,
            starts: &starts,
        };
        launch!(draw<<<over((PIXELS, PIXELS))>>>(cells, top_speed, pixels.each_mut()))?;

        let (path, size) = (format!("particles-{picture}.png"), PIXELS as u32);
        let mut encoder = png::Encoder::new(fs::File::create(&path)?, size, size);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()?
            .write_image_data(pixels.to_vec()?.as_flattened())?;
        println!("wrote {path}: the top speed is {top_speed:.1}");
    }
    Ok(())
}
