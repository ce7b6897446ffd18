//! The colour of a place on an opaque object.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max};
use any3d_device::{In, arguments, unroll};

use crate::canvas::{Surface, finish, saturated};
use crate::lens::Lens;

/// The number of colours in a colour map.
pub const STOPS: usize = 9;

const WHITE: Vec3 = vec3(1.0, 1.0, 1.0);

arguments! {
    /// What a colour comes from.
    pub enum Source {
        /// The tint, times the object's colours if there are any.
        Colors,
        /// The normal's parts.
        Normal,
        /// The map, at a height.
        Height,
        /// The map, at a value.
        Values,
    }
}

arguments! {
    /// How an object is coloured.
    pub struct Paint<'a> {
        /// Which of the following count.
        pub source: Source,
        /// Also stands in for a normal or a value that is missing.
        pub tint: Vec3,
        /// The object's own, or none.
        pub colors: In<'a, Vec3>,
        /// An attribute.
        pub values: In<'a, f32>,
        /// The direction of height.
        pub up: Vec3,
        /// The height or the value at the map's start.
        pub start: f32,
        /// The share of the map for each unit past that.
        pub scale: f32,
        /// Evenly spaced colours.
        pub map: [Vec3; STOPS],
        /// Whether light shades it.
        pub is_lit: bool,
    }
}

/// A mixture of three of an object's vertices.
#[derive(Clone, Copy)]
pub(crate) struct Blend {
    pub corners: [u32; 3],
    pub weights: Vec3,
}

impl Blend {
    #[inline(always)]
    pub fn single(index: u32) -> Self {
        Self { corners: [index; 3], weights: vec3(1.0, 0.0, 0.0) }
    }

    #[inline(always)]
    pub fn vector(&self, vectors: In<Vec3>) -> Vec3 {
        let at = |nth: usize| vectors.get(self.corners[nth] as usize);
        (at(0) * self.weights.x).plus_scaled(at(1), self.weights.y).plus_scaled(at(2), self.weights.z)
    }

    #[inline(always)]
    fn value(&self, values: In<f32>) -> f32 {
        let at = |nth: usize| values.get(self.corners[nth] as usize);
        vec3(at(0), at(1), at(2)).dot(self.weights)
    }
}

/// A colour map's colour, at a share of its length.
#[inline(always)]
pub fn mapped(map: &[Vec3; STOPS], share: f32) -> Vec3 {
    let (place, mut color) = (saturated(share) * (STOPS - 1) as f32, Vec3::ZERO);
    unroll::<STOPS>(
        #[inline(always)]
        |stop| color = color.plus_scaled(map[stop], max(0.0, 1.0 - (place - stop as f32).abs())),
    );
    color
}

/// The unit vector in a direction, or zero if there is none.
#[inline(always)]
pub(crate) fn direction_of(vector: Vec3) -> Vec3 {
    // Squares of the parts themselves may leave the range of floats.
    let unit = (vector * (1.0 / (vector.x.abs() + vector.y.abs() + vector.z.abs()))).normalized();
    if unit.is_finite() { unit } else { Vec3::ZERO }
}

impl Paint<'_> {
    /// The normal is a unit vector, or zero.
    #[inline(always)]
    pub(crate) fn color(&self, blend: Blend, position: Vec3, normal: Vec3) -> Vec3 {
        let value = match self.source {
            Source::Height => position.dot(self.up),
            Source::Values => blend.value(self.values),
            _ => f32::NAN,
        };
        if !value.is_nan() {
            mapped(&self.map, (value - self.start) * self.scale)
        } else if self.source == Source::Normal && normal != Vec3::ZERO {
            vec3(fma(normal.x, 0.5, 0.5), fma(normal.y, 0.5, 0.5), fma(normal.z, 0.5, 0.5))
        } else {
            self.tint.times(if self.colors.is_empty() { WHITE } else { blend.vector(self.colors) })
        }
    }

    /// The surface with a colour, on the side of `normal`, which is a unit vector or zero.
    #[inline(always)]
    pub(crate) fn surface(&self, lens: &Lens, color: Vec3, normal: Vec3) -> Surface {
        if !self.is_lit {
            Surface::plain(color, finish::UNLIT)
        } else if normal == Vec3::ZERO {
            Surface::plain(color, finish::EYE_DOME)
        } else {
            Surface::lit(color, lens.rotation * normal)
        }
    }
}

/// The normal or its opposite, whichever is on the side that a ray comes from.
#[inline(always)]
pub(crate) fn against(ray: Vec3, normal: Vec3) -> Vec3 {
    normal * if normal.dot(ray) > 0.0 { -1.0 } else { 1.0 }
}
