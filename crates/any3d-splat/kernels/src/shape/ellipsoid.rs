//! The footprints of 3DGUT: a Gaussian in space, taken at its greatest along each pixel's ray.
//!
//! A block's frame has its middle ray for an axis. Each ray is two slopes from that axis, and the point where it
//! crosses the plane across the axis at the frame's origin. A form is that frame in the splat's own space, where the
//! splat is a unit Gaussian, so that a pixel needs only its ray's distance from zero there.

use core::f32::consts::LOG2_E;

use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_device::math::{fast_exp2, fast_log2, fast_recip, fast_rsqrt, fma, sqrt};
use any3d_device::{Argument, Divisor, In, arguments, unroll};

use super::quadric::{centred, evaluate, may_hold};
use super::ratio::Ratio;
use super::{Bounds, Form, Ray, SIDE, Shape, Sums, limit, padded};
use crate::lens::Lenses;

/// Thinner splats are this thick, so that squares of distances in their space stay finite.
pub(super) const MIN_SCALE: f32 = 1e-12;

/// Whether an image's rays share their origin, which saves half of the arithmetic.
pub trait Origins: Argument {
    /// Whether they do.
    const IS_SHARED: bool;
}

macro_rules! origins {
    ($($(#[$doc:meta])* $name:ident: $is_shared:literal)*) => {$(
        arguments! {
            $(#[$doc])*
            #[derive(Default)]
            pub struct $name {
                // A type with no bytes has no layout that C would agree with.
                _filler: u32,
            }
        }

        impl Origins for $name {
            const IS_SHARED: bool = $is_shared;
        }
    )*};
}

origins! {
    /// The rays of a lens behind a global shutter.
    Central: true
    /// Any rays.
    Scattered: false
}

arguments! {
    /// A row's gradients are the moments that [`EllipsoidsBackward`](super::EllipsoidsBackward) takes, and that of the opacity.
    pub struct Ellipsoids<'a, O: Origins> {
        /// The cameras.
        pub lenses: Lenses<'a>,
        /// The splats of each batch.
        pub means: In<'a, [f32; 3]>,
        /// Their rotations.
        pub quats: In<'a, [f32; 4]>,
        /// Their standard deviations.
        pub scales: In<'a, [f32; 3]>,
        /// One for each dense row.
        pub opacities: In<'a, f32>,
        /// The number of splats in a batch.
        pub splats: Divisor,
        /// The number of images in a batch.
        pub cameras: Divisor,
        /// The kind of rays.
        pub origins: O,
    }
}

/// A block's frame.
#[derive(Clone, Copy)]
pub struct Bundle {
    image: u32,
    middle: [f32; 2],
    origin: Vec3,
    /// The middle ray, and two directions across it.
    axes: Mat3,
}

/// Where a form has the frame's origin and axes in the splat's space. With a shared origin, a [`Ratio`] comes first.
#[inline(always)]
const fn frame_start<O: Origins>() -> usize {
    1 + if O::IS_SHARED { Ratio::FLOATS } else { 0 }
}

#[inline(always)]
fn parts<O: Origins>(form: &Form) -> (Vec3, Mat3) {
    let part = |nth: usize| Vec3::from(core::array::from_fn(|at| form[frame_start::<O>() + 3 * nth + at]));
    (part(0), Mat3::from_rows(part(1), part(2), part(3)))
}

#[inline(always)]
fn ratio(&[_, a, b, c, d, e, f, g, h, i, j, k, ..]: &Form) -> Ratio {
    Ratio::from_floats([a, b, c, d, e, f, g, h, i, j, k])
}

/// The axes at a size at which their products with an origin stay finite.
#[inline(always)]
fn unit_sized(axes: Mat3) -> Mat3 {
    axes * fast_rsqrt(axes.x.dot(axes.x) + axes.y.dot(axes.y) + axes.z.dot(axes.z))
}

/// The ray's origin and direction in the splat's space.
#[inline(always)]
fn line<O: Origins>(form: &Form, [x, y, across, down]: Ray) -> (Vec3, Vec3) {
    let (origin, axes) = parts::<O>(form);
    let origin = if O::IS_SHARED { origin } else { evaluate([origin, axes.y, axes.z], across, down) };
    (origin, evaluate([axes.x, axes.y, axes.z], x, y))
}

impl<O: Origins> Ellipsoids<'_, O> {
    /// A pixel's ray in the world, and the camera's x axis there.
    #[inline(always)]
    fn world_ray(&self, image: u32, pixel: [f32; 2]) -> (Vec3, Option<Vec3>, Mat3) {
        let camera = self.lenses.camera(image);
        let (pose, ray) = (camera.pose(self.lenses.time(pixel)), self.lenses.ray(&camera, pixel));
        let origin = pose.linear.transposed_times(ray.map_or(Vec3::ZERO, |ray| ray.0) - pose.shift);
        (origin, ray.map(|ray| pose.linear.transposed_times(ray.1)), pose.linear)
    }
}

/// A form starts with the exponent's constant.
impl<O: Origins> Shape for Ellipsoids<'_, O> {
    const REGISTERS: [u32; 2] = [80, 128];
    const FLOATS: [usize; 2] = if O::IS_SHARED { [1 + Ratio::FLOATS, 13 + Ratio::FLOATS] } else { [13; 2] };
    const SUMS: usize = 10;
    const COLUMNS: usize = super::ELLIPSOID_COLUMNS;
    const IS_ON_GRID: bool = false;
    const HAS_ONE_ORIGIN: bool = O::IS_SHARED;

    type Frame = Bundle;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.opacities.len()
    }

    #[inline(always)]
    fn frame(&self, image: u32, middle: [f32; 2]) -> Bundle {
        let (origin, direction, camera) = self.world_ray(image, middle);
        let axis = direction.unwrap_or(camera.z).normalized();
        // Following the pixels' own rows keeps the box around the rays small.
        let down = axis.cross(if axis.dot(camera.x).abs() < 0.99 { camera.x } else { camera.z }).normalized();
        Bundle { image, middle, origin, axes: Mat3::from_rows(axis, down.cross(axis), down) }
    }

    #[inline(always)]
    fn ray(&self, frame: &Bundle, [x, y]: [f32; 2]) -> Option<Ray> {
        let (origin, direction, _) = self.world_ray(frame.image, [frame.middle[0] + x, frame.middle[1] + y]);
        let direction = frame.axes * direction?;
        let (x, y) = (direction.y / direction.x, direction.z / direction.x);
        let start = if O::IS_SHARED { Vec3::ZERO } else { frame.axes * (origin - frame.origin) };
        let ray = [x, y, fma(-start.x, x, start.y), fma(-start.x, y, start.z)];
        (ray[0] + ray[1] + ray[2] + ray[3]).is_finite().then_some(ray)
    }

    #[inline(always)]
    fn form(&self, row: usize, frame: &Bundle) -> Form {
        let (image, splat) = self.splats.div_rem(row as u32);
        let source = (self.cameras.div_rem(image).0 * self.splats.get() + splat) as usize;
        let (quats, scales) = (self.quats.slice(source..source + 1), self.scales.slice(source..source + 1));
        let opacities = self.opacities.slice(row..row + 1);
        let (mean, turn) = (Vec3::from(self.means.get(source)), Quat::from(quats.get(0)).rotation());
        let shrink = scales.get(0).map(|scale| fast_recip(scale.abs().max(MIN_SCALE)));
        let to_splat = turn.scale_columns(shrink.into());
        let (origin, axes) = (to_splat.transposed_times(frame.origin - mean), frame.axes * to_splat);
        let mut form = Form::default();
        form[0] = fast_log2(opacities.get(0));
        // Only scattered origins mind the axes' length.
        let axes = if O::IS_SHARED { unit_sized(axes) } else { axes };
        let frame: [f32; 12] = bytemuck::cast([origin, axes.x, axes.y, axes.z]);
        unroll::<12>(|at| form[frame_start::<O>() + at] = frame[at]);
        if O::IS_SHARED {
            let (below, arm) = ([axes.x, axes.y, axes.z], origin * sqrt(0.5 * LOG2_E));
            let floats = Ratio::new(below.map(|part| arm.cross(part)), below).to_floats();
            unroll::<{ Ratio::FLOATS }>(|at| form[1 + at] = floats[at]);
        }
        form
    }

    #[inline(always)]
    fn may_reach(form: &Form, &Bounds { middle, reach: [width, height, across, down] }: &Bounds) -> bool {
        if O::IS_SHARED {
            return may_hold(
                |i, j| ratio(form).dots(middle, i, j),
                limit(form[0]) * (0.5 * LOG2_E),
                [width, height],
            );
        }
        // A ray is no nearer than one from the frame's origin, less the distance between their origins.
        let (origin, axes) = parts::<O>(form);
        let radius = fma(axes.y.length(), across, fma(axes.z.length(), down, sqrt(limit(form[0]))));
        let Mat3 { x, y, z } = unit_sized(axes);
        let below = centred([x, y, z], middle);
        let above = below.map(|part| origin.cross(part));
        may_hold(|i, j| (above[i].dot(above[j]), below[i].dot(below[j])), radius * radius, [width, height])
    }

    #[inline(always)]
    fn exponent(form: &Form, ray: Ray) -> f32 {
        if O::IS_SHARED {
            return ratio(form).taken_from(form[0], ray[0], ray[1]);
        }
        let (origin, direction) = line::<O>(form, ray);
        let moment = origin.cross(direction);
        fma(moment.dot(moment) * fast_recip(direction.dot(direction)), -0.5 * LOG2_E, form[0])
    }

    /// The first and second moments of the rays' nearest points, and the sum of the pulls.
    #[inline(always)]
    fn sum_column(form: &Form, ray: impl Fn(usize) -> Ray, pulls: &[f32; SIDE]) -> Sums {
        let (mut first, mut x, mut y, mut z, mut sum) = (Vec3::ZERO, Vec3::ZERO, [0.0; 2], 0.0, 0.0);
        unroll::<SIDE>(
            #[inline(always)]
            |index| {
                let ((origin, direction), pull) = (line::<O>(form, ray(index)), pulls[index]);
                // Unlike a projection onto the ray, this does not cancel along a thin axis.
                let scale = if pull == 0.0 { 0.0 } else { fast_recip(direction.dot(direction)) };
                let nearest = (direction * scale).cross(origin.cross(direction));
                let pulled = nearest * pull;
                (first, x, sum) = (first + pulled, x.plus_scaled(nearest, pulled.x), sum + pull);
                (y, z) = (
                    [fma(pulled.y, nearest.y, y[0]), fma(pulled.y, nearest.z, y[1])],
                    fma(pulled.z, nearest.z, z),
                );
            },
        );
        padded([first.x, first.y, first.z, x.x, x.y, x.z, y[0], y[1], z, sum])
    }

    #[inline(always)]
    fn gradients(&self, _: usize, _: &Bundle, form: &Form, sums: &Sums, _: [f32; 2]) -> Sums {
        let mut gradients = *sums;
        gradients[9] *= fast_exp2(-form[0]);
        gradients
    }
}
