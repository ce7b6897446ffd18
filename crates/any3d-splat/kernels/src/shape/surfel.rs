//! The footprints of 2DGS: a Gaussian where the ray meets the splat's plane, or a small one in the image if that is more.

use core::f32::consts::LOG2_E;

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fast_exp2, fast_log2, fast_recip, fma, sqrt};
use any3d_device::{In, arguments, unroll};

use super::quadric::{Affine, centred, evaluate, may_hold, outline};
use super::{Bounds, Form, HALF, Ray, SIDE, Shape, Sums, limit, padded};

/// One over the variance of the Gaussian in the image.
const FILTER: f32 = 2.0;

arguments! {
    /// A row's gradients are those of the centre, the map and the opacity, the two sums of sizes, and those of the
    /// mean's pixel through the map.
    pub struct Surfels<'a> {
        /// In pixels.
        pub centres: In<'a, [f32; 2]>,
        /// From (u, v, 1) in each splat's plane to homogeneous pixels.
        pub maps: In<'a, [f32; 9]>,
        /// The alpha at the mean.
        pub opacities: In<'a, f32>,
    }
}

/// Where a pixel's ray meets the plane, in homogeneous coordinates.
#[inline(always)]
fn meeting(form: &Form) -> Affine {
    [vec3(form[0], form[1], form[2]), vec3(form[3], form[4], form[5]), vec3(form[6], form[7], form[8])]
}

/// A pixel's view of a surfel.
struct Hit {
    /// In the plane.
    point: [f32; 2],
    /// What the homogeneous point was multiplied by.
    scale: f32,
    /// From the pixel to the centre.
    offset: [f32; 2],
    /// The two squared distances. The first is not finite if the ray is parallel to the plane.
    in_plane: f32,
    in_image: f32,
}

impl Hit {
    #[inline(always)]
    fn new(form: &Form, x: f32, y: f32) -> Self {
        let met = evaluate(meeting(form), x, y);
        let (scale, offset) = (fast_recip(met.z), [form[9] - x, form[10] - y]);
        let point = [met.x * scale, met.y * scale];
        let in_image = fma(FILTER * offset[1], offset[1], FILTER * offset[0] * offset[0]);
        Self { point, scale, offset, in_plane: fma(point[0], point[0], point[1] * point[1]), in_image }
    }

    #[inline(always)]
    fn is_in_plane(&self) -> bool {
        self.in_plane <= self.in_image
    }
}

/// A map to pixels that count from `middle`.
#[inline(always)]
fn centred_map(map: [f32; 9], middle: [f32; 2]) -> Mat3 {
    let Mat3 { x, y, z } = bytemuck::cast(map);
    Mat3::from_rows(x.plus_scaled(z, -middle[0]), y.plus_scaled(z, -middle[1]), z)
}

impl Surfels<'_> {
    /// The least and the greatest pixel coordinates that a row may reach on each axis.
    #[inline(always)]
    pub(crate) fn extent(&self, row: usize) -> Option<[[f32; 2]; 2]> {
        let (centre, limit) = (self.centres.get(row), limit(fast_log2(self.opacities.get(row))));
        let Mat3 { x, y, z } = centred_map(self.maps.get(row), centre);
        let flat = |row: Vec3| (Vec3 { z: 0.0, ..row }, row.z);
        let along = |row: Vec3, centre: f32| {
            let ([low, high], filter) = (outline(flat(row), flat(z), limit)?, sqrt(limit / FILTER));
            Some([centre + low.min(-filter), centre + high.max(filter)])
        };
        Some([along(x, centre[0])?, along(y, centre[1])?])
    }
}

/// A form is [`meeting`], the centre, and the exponent's constant.
impl Shape for Surfels<'_> {
    const REGISTERS: [u32; 2] = [80, 128];
    const FLOATS: [usize; 2] = [12; 2];
    const SUMS: usize = 12;
    const COLUMNS: usize = 16;
    const IS_SURFACE: bool = true;

    type Frame = [f32; 2];

    #[inline(always)]
    fn rows(&self) -> usize {
        self.opacities.len()
    }

    #[inline(always)]
    fn frame(&self, _: u32, middle: [f32; 2]) -> [f32; 2] {
        middle
    }

    #[inline(always)]
    fn form(&self, row: usize, middle: &[f32; 2]) -> Form {
        let (centres, maps) = (self.centres.slice(row..row + 1), self.maps.slice(row..row + 1));
        let (constant, centre) = (fast_log2(self.opacities.get(row)), centres.get(0));
        let Mat3 { x, y, z } = centred_map(maps.get(0), *middle);
        let (a, b, c, centre) =
            (x.cross(y), y.cross(z), z.cross(x), [centre[0] - middle[0], centre[1] - middle[1]]);
        padded([a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, centre[0], centre[1], constant])
    }

    #[inline(always)]
    fn may_reach(form: &Form, &Bounds { middle, reach }: &Bounds) -> bool {
        let gap = |axis: usize| ((form[9 + axis] - middle[axis]).abs() - reach[axis]).max(0.0);
        let is_filter_near = FILTER * fma(gap(0), gap(0), gap(1) * gap(1)) <= limit(form[11]);
        let met = centred(meeting(form), middle);
        let dots = |i: usize, j: usize| (fma(met[i].x, met[j].x, met[i].y * met[j].y), met[i].z * met[j].z);
        // A surfel of no area is parallel to every ray.
        let has_area = met[0].z.abs() + met[1].z.abs() + met[2].z.abs() > 0.0;
        (may_hold(dots, limit(form[11]), [reach[0], reach[1]]) | is_filter_near) & has_area
    }

    #[inline(always)]
    fn exponent(form: &Form, ray: Ray) -> f32 {
        let hit = Hit::new(form, ray[0], ray[1]);
        fma(-0.5 * LOG2_E, hit.in_plane.min(hit.in_image), form[11])
    }

    /// The gradients of the form, with that of the opacity's logarithm last.
    #[inline(always)]
    fn sum_column(form: &Form, ray: impl Fn(usize) -> Ray, pulls: &[f32; SIDE]) -> Sums {
        let (x, mut base, mut down, mut centre, mut sum) = (ray(0)[0], Vec3::ZERO, Vec3::ZERO, [0.0; 2], 0.0);
        unroll::<SIDE>(
            #[inline(always)]
            |line| {
                let (y, pull) = (line as f32 - HALF, pulls[line]);
                let hit = Hit::new(form, x, y);
                let by_met = vec3(-hit.point[0], -hit.point[1], hit.in_plane) * (pull * hit.scale);
                let (by_met, filtered) = if hit.is_in_plane() { (by_met, 0.0) } else { (Vec3::ZERO, pull) };
                (base, down, sum) = (base + by_met, down.plus_scaled(by_met, y), sum + pull);
                centre = [centre[0] + filtered, fma(filtered, hit.offset[1], centre[1])];
            },
        );
        let (a, b, c, centre) =
            (base, base * x, down, [-FILTER * centre[0] * (form[9] - x), -FILTER * centre[1]]);
        [a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, centre[0], centre[1], sum, 0.0, 0.0, 0.0, 0.0]
    }

    #[inline(always)]
    fn sum_sizes(form: &Form, x: f32, pulls: &[f32; SIDE]) -> [f32; 2] {
        let mut sums = [0.0; 2];
        unroll::<SIDE>(
            #[inline(always)]
            |line| {
                let hit = Hit::new(form, x, line as f32 - HALF);
                let pull = if hit.is_in_plane() { 0.0 } else { FILTER * pulls[line].abs() };
                sums = [fma(pull, hit.offset[0].abs(), sums[0]), fma(pull, hit.offset[1].abs(), sums[1])];
            },
        );
        sums
    }

    #[inline(always)]
    fn gradients(&self, row: usize, middle: &[f32; 2], form: &Form, sums: &Sums, sizes: [f32; 2]) -> Sums {
        let Mat3 { x, y, z } = centred_map(self.maps.get(row), *middle);
        let [a, b, c] = meeting(&padded(*sums));
        let (by_x, by_y) = (y.cross(a) + c.cross(z), a.cross(x) + z.cross(b));
        let by_z = (b.cross(y) + x.cross(c)).plus_scaled(by_x, -middle[0]).plus_scaled(by_y, -middle[1]);
        let (u, v, w, by_opacity) = (by_x, by_y, by_z, sums[11] * fast_exp2(-form[11]));
        [
            sums[9],
            sums[10],
            u.x,
            u.y,
            u.z,
            v.x,
            v.y,
            v.z,
            w.x,
            w.y,
            w.z,
            by_opacity,
            sizes[0],
            sizes[1],
            u.z * z.z,
            v.z * z.z,
        ]
    }
}
