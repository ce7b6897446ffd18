//! The gradients of the two penalties that make 2DGS a surface (Huang et al., 2024), with a pixel at each index.
//!
//! One is the mean distortion. The other is the mean of `1 - alpha * normal . slope`, where the slope is the normal of
//! the depths of a pixel's four neighbours, and alpha counts as a constant.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{Divisor, In, MapKernel, Out, Vec4, arguments, entry_point};

arguments! {
    /// Gives all gradients of a rendering of surfels through a pinhole.
    pub struct SurfaceGradients<'a> {
        /// The image's.
        pub width: Divisor,
        /// The image's.
        pub height: u32,
        /// In pixels.
        pub focal: [f32; 2],
        /// The principal point.
        pub centre: [f32; 2],
        /// Colours and expected depths.
        pub pixels: In<'a, Vec4<f32>>,
        /// The rendering's.
        pub alphas: In<'a, f32>,
        /// The rendering's, in the camera's frame.
        pub normals: In<'a, [f32; 3]>,
        /// The gradients of the colours.
        pub by_colors: In<'a, [f32; 3]>,
        /// The factor of one pixel's term for its normal.
        pub normal_weight: f32,
        /// The factor of one pixel's distortion.
        pub distortion_weight: f32,
        /// An output.
        pub by_pixels: Out<'a, Vec4<f32>>,
        /// An output.
        pub by_normals: Out<'a, [f32; 3]>,
        /// An output.
        pub by_distortions: Out<'a, f32>,
    }
}

/// The gradients of one pixel's term.
#[derive(Default)]
struct Term {
    by_normal: Vec3,
    /// That of the step from its left neighbour's point to its right one's.
    by_across: Vec3,
    by_down: Vec3,
}

impl SurfaceGradients<'_> {
    #[inline(always)]
    fn place(&self, x: u32, y: u32) -> usize {
        (y * self.width.get() + x) as usize
    }

    #[inline(always)]
    fn ray(&self, x: u32, y: u32) -> Vec3 {
        vec3(
            (x as f32 + 0.5 - self.centre[0]) / self.focal[0],
            (y as f32 + 0.5 - self.centre[1]) / self.focal[1],
            1.0,
        )
    }

    /// Pixels on the border or beyond have none.
    #[inline(always)]
    fn term(&self, x: u32, y: u32) -> Term {
        if !(1..self.width.get() - 1).contains(&x) || !(1..self.height - 1).contains(&y) {
            return Term::default();
        }
        let point = |x: u32, y: u32| self.ray(x, y) * self.pixels.get(self.place(x, y)).0[3];
        let (across, down) = (point(x + 1, y) - point(x - 1, y), point(x, y + 1) - point(x, y - 1));
        let (area, weight) = (down.cross(across), -self.normal_weight * self.alphas.get(self.place(x, y)));
        let shrink = 1.0 / area.length();
        if !shrink.is_normal() {
            return Term::default();
        }
        let (slope, by_slope) = (area * shrink, Vec3::from(self.normals.get(self.place(x, y))) * weight);
        let by_area = by_slope.plus_scaled(slope, -slope.dot(by_slope)) * shrink;
        Term { by_normal: slope * weight, by_across: by_area.cross(down), by_down: across.cross(by_area) }
    }
}

impl MapKernel for SurfaceGradients<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let ((y, x), [red, green, blue]) = (self.width.div_rem(pixel as u32), self.by_colors.get(pixel));
        let by_point = self.term(x.wrapping_sub(1), y).by_across - self.term(x + 1, y).by_across
            + self.term(x, y.wrapping_sub(1)).by_down
            - self.term(x, y + 1).by_down;
        self.by_pixels.set(pixel, Vec4([red, green, blue, by_point.dot(self.ray(x, y))]));
        self.by_normals.set(pixel, self.term(x, y).by_normal.to_array());
        self.by_distortions.set(pixel, self.distortion_weight);
    }
}

entry_point!(map surface_gradients: SurfaceGradients<'_>);
