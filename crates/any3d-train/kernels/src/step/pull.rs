//! From what blending summed for a row to the gradients of its splat, for each method.

use any3d_device::linear::{Mat3, Quat, Vec3, vec3};
use any3d_device::{Argument, arguments};
use any3d_splat_kernels::project::{Differentiable, Ewa, Footprint, Surfel, Views};
use any3d_splat_kernels::shape::Moments;

use crate::table::Splat;

/// The longest row of sums.
pub(super) const MAX_VECTORS: usize = 6;

type Sums = [[f32; 4]; MAX_VECTORS];

/// The gradients of a [`Splat`] and of its colour.
#[derive(Default)]
pub struct Pull {
    pub(super) mean: Vec3,
    pub(super) quat: Quat,
    pub(super) scales: Vec3,
    pub(super) opacity: f32,
    pub(super) color: Vec3,
    /// That of its place in the image, in pixels, by which splats are chosen to multiply.
    pub(super) shift: [f32; 2],
}

/// A method's backward pass.
pub trait Pulling: Argument {
    /// The number of vectors that blending sums for a row of three colours, and for a surface its depth.
    const VECTORS: usize;
    /// Whether the third scale has no part in it.
    const IS_FLAT: bool = false;

    /// The gradients of a splat that the first of the views sees.
    fn gradients(&self, views: &Views, splat: &Splat, sums: &Sums) -> Pull;
}

#[inline(always)]
fn through<P: Differentiable>(projection: &P, views: &Views, splat: &Splat, by: &Footprint) -> Pull {
    let pull = P::finish(splat, projection.pull(views, 0, splat, by));
    Pull { mean: pull.mean, quat: pull.quat, scales: pull.scale, ..Pull::default() }
}

impl Pulling for Ewa {
    const VECTORS: usize = 3;

    #[inline(always)]
    fn gradients(&self, views: &Views, splat: &Splat, sums: &Sums) -> Pull {
        let [[x, y, a, b], [c, opacity, ..], [red, green, blue, _], ..] = *sums;
        let by = Footprint {
            centre: [x, y],
            shape: Mat3 { x: vec3(a, b, c), ..Mat3::ZERO },
            ..Footprint::default()
        };
        Pull { opacity, color: vec3(red, green, blue), shift: [x, y], ..through(self, views, splat, &by) }
    }
}

impl Pulling for Surfel {
    const VECTORS: usize = 6;
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn gradients(&self, views: &Views, splat: &Splat, sums: &Sums) -> Pull {
        let [
            [x, y, a, b],
            [c, d, e, f],
            [g, h, i, opacity],
            [_, _, across, down],
            normal,
            [red, green, blue, depth],
        ] = *sums;
        let (shape, normal) =
            (bytemuck::cast([a, b, c, d, e, f, g, h, i]), vec3(normal[0], normal[1], normal[2]));
        let by = Footprint { centre: [x, y], depth, shape, normal, ..Footprint::default() };
        Pull {
            opacity,
            color: vec3(red, green, blue),
            shift: [across, down],
            ..through(self, views, splat, &by)
        }
    }
}

arguments! {
    /// The backward pass of 3DGUT, which does not go through its projection.
    #[derive(Default)]
    pub struct AlongRays {
        // A type with no bytes has no layout that C would agree with.
        _filler: u32,
    }
}

impl Pulling for AlongRays {
    const VECTORS: usize = 4;

    #[inline(always)]
    fn gradients(&self, views: &Views, splat: &Splat, sums: &Sums) -> Pull {
        let ((moments, opacity), [red, green, blue, _]) =
            (Moments::new([sums[0], sums[1], sums[2]]), sums[3]);
        let mut pull = Pull { opacity, color: vec3(red, green, blue), ..Pull::default() };
        if let Some(moments) = moments {
            let strain = moments.strain(splat.quat, splat.scales.to_array());
            (pull.mean, pull.quat, pull.scales) = (strain.by_mean, strain.by_quat, strain.by_scale);
            // A move of one pixel is about the distance over the focal length.
            let (pose, intrinsics) = (views.pose(0), views.intrinsics(0));
            let (seen, distance) = (pose.linear * pull.mean, pose.apply(splat.mean).length());
            pull.shift = [seen.x * distance / intrinsics.focal[0], seen.y * distance / intrinsics.focal[1]];
        }
        pull
    }
}
