//! The first ray of each path.

use core::f32::consts::{FRAC_PI_2, PI, TAU};

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fma, min, sin_cos, sqrt};
use any3d_device::{MapKernel, Out, arguments, entry_point};
use any3d_ray_kernels::ray::Ray;

use crate::batch::Batch;

arguments! {
    /// How a pixel becomes a ray.
    pub enum Lens {
        /// Through a point or a disc.
        Perspective,
        /// In parallel.
        Orthographic,
        /// By longitude and latitude.
        Panoramic,
    }
}

arguments! {
    /// Writes the ray of each path of a batch.
    pub struct StartPaths<'a> {
        /// The paths.
        pub batch: Batch,
        /// The camera's kind.
        pub lens: Lens,
        /// Where it is.
        pub position: Vec3,
        /// Its right, its up and its forward.
        pub axes: Mat3,
        /// The left and the top of the frame: slopes, lengths, or shares of a half and a quarter turn.
        pub corner: [f32; 2],
        /// The step to the next column, and to the next row.
        pub step: [f32; 2],
        /// The radius of the disc.
        pub aperture: f32,
        /// The depth that is sharp.
        pub focus: f32,
        /// The least and the greatest depth that shows. A panorama takes them as distances.
        pub clip: [f32; 2],
        /// The result.
        pub rays: Out<'a, Ray>,
    }
}

impl MapKernel for StartPaths<'_> {
    #[inline(always)]
    fn run(&self, path: usize) {
        let (column, row) = self.batch.pixel(path as u32 / self.batch.samples);
        let sampler = self.batch.sampler(path as u32, 0);
        let (across, down) = sampler.centered_pair(0);
        let x = fma(column as f32 + across, self.step[0], self.corner[0]);
        let y = fma(row as f32 + down, self.step[1], self.corner[1]);
        let (offset, direction) = match self.lens {
            Lens::Orthographic => (vec3(x, y, 0.0), vec3(0.0, 0.0, 1.0)),
            Lens::Panoramic => {
                let ((right, ahead), (up, level)) = (sin_cos(PI * x), sin_cos(FRAC_PI_2 * y));
                (Vec3::ZERO, vec3(right * level, up, ahead * level))
            }
            Lens::Perspective if self.aperture > 0.0 => {
                let (area, turn) = sampler.pair(1);
                let (sine, cosine) = sin_cos(TAU * turn);
                let offset = vec3(cosine, sine, 0.0) * (self.aperture * sqrt(area));
                (offset, vec3(x, y, 1.0).plus_scaled(offset, -1.0 / self.focus))
            }
            Lens::Perspective => (Vec3::ZERO, vec3(x, y, 1.0)),
        };
        let origin = self.position + self.axes.transposed_times(offset);
        let (near, far) = (self.clip[0] * direction.length(), self.clip[1] * direction.length());
        let direction = self.axes.transposed_times(direction).normalized();
        self.rays.set(path, Ray { origin, near: min(near, f32::MAX), direction, far });
    }
}

entry_point!(map start_paths: StartPaths<'_>);
