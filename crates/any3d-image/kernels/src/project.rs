//! The points that a depth image sees.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point};

use crate::depth::is_depth;
use crate::samples::Samples;

/// What stands for a missing point.
pub(crate) const NOWHERE: Vec3 = vec3(f32::NAN, f32::NAN, f32::NAN);

arguments! {
    /// Every so many pixels of a depth image, across and down.
    pub struct Lattice<'a> {
        /// The whole image.
        pub depths: In<'a, f32>,
        /// Its width.
        pub width: u32,
        /// Its height.
        pub height: u32,
        /// The distance between the pixels that are taken.
        pub stride: u32,
        /// The number that are taken in a row.
        pub columns: Divisor,
        /// Depths from this on count as none.
        pub limit: f32,
    }
}

impl Lattice<'_> {
    #[inline(always)]
    fn pixel(&self, index: u32) -> (u32, u32) {
        let (row, column) = self.columns.div_rem(index);
        (column * self.stride, row * self.stride)
    }

    /// Zero for no depth, and outside the image.
    #[inline(always)]
    fn depth(&self, x: u32, y: u32) -> f32 {
        let is_inside = (x < self.width) & (y < self.height);
        let depth = if is_inside { self.depths.get((y * self.width + x) as usize) } else { 0.0 };
        if is_depth(depth) & (depth < self.limit) { depth } else { 0.0 }
    }
}

arguments! {
    /// Marks the pixels that have a depth.
    pub struct MarkDepths<'a> {
        /// The input.
        pub lattice: Lattice<'a>,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkDepths<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (x, y) = self.lattice.pixel(index as u32);
        self.flags.set(index, (self.lattice.depth(x, y) > 0.0) as u8);
    }
}

arguments! {
    /// Writes a point for each pixel, which is NaN if it has no depth.
    pub struct BackProject<'a> {
        /// The input.
        pub lattice: Lattice<'a>,
        /// Which of its pixels to take. If this is empty, all.
        pub chosen: In<'a, u32>,
        /// Red, green and blue bytes, or one float a pixel, or nothing.
        pub color: Samples<'a>,
        /// The focal lengths.
        pub focal: [f32; 2],
        /// The pixel on the optical axis.
        pub centre: [f32; 2],
        /// The linear part of the camera's pose.
        pub turn: Mat3,
        /// The camera's position.
        pub eye: Vec3,
        /// The result.
        pub points: Out<'a, Vec3>,
        /// May be empty.
        pub colors: Out<'a, Vec3>,
        /// May be empty.
        pub normals: Out<'a, Vec3>,
    }
}

impl BackProject<'_> {
    /// In the camera's frame.
    #[inline(always)]
    fn point(&self, x: u32, y: u32, depth: f32) -> Vec3 {
        let ([fx, fy], [cx, cy]) = (self.focal, self.centre);
        vec3((x as f32 - cx) * depth / fx, (y as f32 - cy) * depth / fy, depth)
    }

    /// The point at a pixel, or `own` if there is none, which makes a difference one-sided.
    #[inline(always)]
    fn neighbor(&self, x: u32, y: u32, own: Vec3) -> Vec3 {
        let depth = self.lattice.depth(x, y);
        if depth > 0.0 { self.point(x, y, depth) } else { own }
    }

    #[inline(always)]
    fn normal(&self, x: u32, y: u32, own: Vec3) -> Vec3 {
        let step = self.lattice.stride;
        let across = self.neighbor(x + step, y, own) - self.neighbor(x.wrapping_sub(step), y, own);
        let down = self.neighbor(x, y + step, own) - self.neighbor(x, y.wrapping_sub(step), own);
        let normal = (self.turn * down).cross(self.turn * across);
        let length = normal.length();
        let sign = if normal.dot(self.turn * own) > 0.0 { -1.0 } else { 1.0 };
        if (length > 0.0) & length.is_finite() { normal * (sign / length) } else { Vec3::ZERO }
    }

    #[inline(always)]
    fn color(&self, pixel: usize) -> Vec3 {
        if self.color.bytes.is_empty() {
            let grey = self.color.floats.get(pixel);
            return vec3(grey, grey, grey);
        }
        let [red, green, blue] = self.color.bytes.cast::<[u8; 3]>().get(pixel);
        vec3(f32::from(red) / 255.0, f32::from(green) / 255.0, f32::from(blue) / 255.0)
    }
}

impl MapKernel for BackProject<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (x, y) =
            self.lattice.pixel(if self.chosen.is_empty() { index as u32 } else { self.chosen.get(index) });
        let depth = self.lattice.depth(x, y);
        let point = self.point(x, y, depth);
        self.points.set(index, if depth > 0.0 { self.turn * point + self.eye } else { NOWHERE });
        if !self.colors.is_empty() {
            self.colors.set(index, self.color((y * self.lattice.width + x) as usize));
        }
        if !self.normals.is_empty() {
            self.normals.set(index, if depth > 0.0 { self.normal(x, y, point) } else { Vec3::ZERO });
        }
    }
}

entry_point!(map mark_depths: MarkDepths<'_>);
entry_point!(map back_project: BackProject<'_>);
