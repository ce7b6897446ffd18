//! One level of a prepared frame, and which of its pixels a point falls on.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fma;
use any3d_device::{Divisor, In, Vec4, arguments};

arguments! {
    /// A pinhole camera whose pixel centres lie at whole numbers.
    #[allow(missing_docs)]
    pub struct Lens {
        pub width: Divisor,
        pub height: u32,
        pub focal: [f32; 2],
        pub inverse_focal: [f32; 2],
        pub centre: [f32; 2],
    }
}

impl Lens {
    /// The point of a pixel at depth 1.
    #[inline(always)]
    pub fn ray(&self, column: u32, row: u32) -> Vec3 {
        let across = |pixel: u32, axis: usize| (pixel as f32 - self.centre[axis]) * self.inverse_focal[axis];
        vec3(across(column, 0), across(row, 1), 1.0)
    }
}

arguments! {
    /// What the rounds read of a frame.
    pub struct Level<'a> {
        /// Its camera.
        pub lens: Lens,
        /// Each pixel's unit normal and then its depth. All are zero where it has no depth or lies at an edge.
        pub surface: In<'a, Vec4<f32>>,
        /// Each pixel's intensity, and how that grows with its ray's x and y. It is empty without colour.
        pub shading: In<'a, Vec4<f32>>,
    }
}

/// What a pixel shows, in its camera's frame.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Patch {
    pub index: usize,
    pub ray: Vec3,
    pub depth: f32,
    pub normal: Vec3,
}

impl Patch {
    /// Where it is.
    #[inline(always)]
    pub fn point(&self) -> Vec3 {
        self.ray * self.depth
    }
}

impl Level<'_> {
    #[inline(always)]
    fn patch_at(&self, index: usize, column: u32, row: u32) -> Option<Patch> {
        let Vec4([x, y, z, depth]) = self.surface.get(index);
        (depth > 0.0).then_some(Patch {
            index,
            ray: self.lens.ray(column, row),
            depth,
            normal: vec3(x, y, z),
        })
    }

    /// What a pixel shows.
    #[inline(always)]
    pub fn patch(&self, index: usize) -> Option<Patch> {
        let (row, column) = self.lens.width.div_rem(index as u32);
        self.patch_at(index, column, row)
    }

    /// What the pixel shows that is nearest to a point, of which `inverse_depth` is one over the z.
    #[inline(always)]
    pub fn patch_behind(&self, point: Vec3, inverse_depth: f32) -> Option<Patch> {
        let Lens { width, height, focal, centre, .. } = self.lens;
        let across = fma(point.x * inverse_depth, focal[0], centre[0] + 0.5);
        let down = fma(point.y * inverse_depth, focal[1], centre[1] + 0.5);
        let (column, row) = (across as u32, down as u32);
        if !((point.z > 0.0) & (across >= 0.0) & (down >= 0.0) & (column < width.get()) & (row < height)) {
            return None;
        }
        self.patch_at((row * width.get() + column) as usize, column, row)
    }
}
