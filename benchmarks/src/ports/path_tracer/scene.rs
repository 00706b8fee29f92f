//! Spheres in a tree of boxes, and where a ray hits them.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    pub dir: Vec3,
}

impl Ray {
    pub fn at(&self, t: f32) -> Vec3 {
        self.origin + t * self.dir
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Material {
    Lambert { albedo: Vec3 },
    Metal { albedo: Vec3, fuzz: f32 },
    Light(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
    pub material: Material,
}

pub struct Hit<'a> {
    pub t: f32,
    pub point: Vec3,
    pub normal: Vec3,
    pub material: &'a Material,
}

impl Sphere {
    pub fn hit(&self, ray: &Ray, range: std::ops::Range<f32>) -> Option<Hit<'_>> {
        let oc = self.center - ray.origin;
        let (a, h) = (ray.dir.length_squared(), ray.dir.dot(oc));
        let disc = h * h - a * (oc.length_squared() - self.radius.powi(2));
        if disc < 0.0 {
            return None;
        }
        let t = [(h - disc.sqrt()) / a, (h + disc.sqrt()) / a]
            .into_iter()
            .find(|t| range.contains(t))?;
        let point = ray.at(t);
        Some(Hit {
            t,
            point,
            normal: (point - self.center) / self.radius,
            material: &self.material,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    pub fn hit(&self, ray: &Ray, t_max: f32) -> bool {
        let inv = ray.dir.recip();
        let (a, b) = ((self.min - ray.origin) * inv, (self.max - ray.origin) * inv);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(t_max)
    }

    pub fn around(spheres: &[Sphere]) -> Self {
        spheres.iter().fold(Self::EMPTY, |b, s| Self {
            min: b.min.min(s.center - s.radius),
            max: b.max.max(s.center + s.radius),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    Leaf { first: u32, count: u32 },
    Inner { bounds: Aabb, left: u32, right: u32 },
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub nodes: &'a [Node],
    pub spheres: &'a [Sphere],
}

impl<'a> Scene<'a> {
    pub fn build(nodes: &mut Vec<Node>, spheres: &mut [Sphere], first: u32) -> u32 {
        let id = nodes.len();
        nodes.push(Node::Leaf {
            first,
            count: spheres.len() as u32,
        });
        if spheres.len() > 2 {
            let bounds = Aabb::around(spheres);
            let axis = (bounds.max - bounds.min).max_position();
            spheres.sort_by(|a, b| a.center[axis].total_cmp(&b.center[axis]));
            let (l, r) = spheres.split_at_mut(spheres.len() / 2);
            let mid = first + l.len() as u32;
            nodes[id] = Node::Inner {
                bounds,
                left: Self::build(nodes, l, first),
                right: Self::build(nodes, r, mid),
            };
        }
        id as u32
    }

    pub fn hit(&self, node: u32, ray: &Ray, t_max: f32) -> Option<Hit<'a>> {
        match self.nodes[node as usize] {
            Node::Leaf { first, count } => self.spheres[first as usize..][..count as usize]
                .iter()
                .filter_map(|s| s.hit(ray, 1e-3..t_max))
                .min_by(|a, b| a.t.total_cmp(&b.t)),
            Node::Inner {
                bounds,
                left,
                right,
            } if bounds.hit(ray, t_max) => {
                let l = self.hit(left, ray, t_max);
                self.hit(right, ray, l.as_ref().map_or(t_max, |h| h.t))
                    .or(l)
            }
            _ => None,
        }
    }
}
