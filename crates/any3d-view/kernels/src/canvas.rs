//! The nearest opaque thing in each pixel.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max, min};
use any3d_device::{Out, arguments};
use bytemuck::{Pod, Zeroable};

/// A positive depth as a word that is greater for nearer things, and zero for infinity.
#[inline(always)]
pub(crate) fn nearness(depth: f32) -> u32 {
    f32::INFINITY.to_bits() - depth.to_bits()
}

#[inline(always)]
pub(crate) fn depth_of(nearness: u32) -> f32 {
    f32::from_bits(f32::INFINITY.to_bits() - nearness)
}

/// From 0 to 1, and 0 for NaN.
#[inline(always)]
pub(crate) fn saturated(value: f32) -> f32 {
    min(max(0.0, value), 1.0)
}

#[inline(always)]
pub(crate) fn pack_color(color: Vec3, last: u32) -> u32 {
    let byte = |value: f32| fma(saturated(value), 255.0, 0.5) as u32;
    byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | last << 24
}

#[inline(always)]
pub(crate) fn unpack_color(word: u32) -> Vec3 {
    vec3((word & 255) as f32, (word >> 8 & 255) as f32, (word >> 16 & 255) as f32) * (1.0 / 255.0)
}

/// How a surface takes light.
pub(crate) mod finish {
    pub const UNLIT: u32 = 0;
    pub const LIT: u32 = 1;
    /// It has no normal, so the depths around it shade it.
    pub const EYE_DOME: u32 = 2;
}

/// A colour, a finish and a normal in the camera's frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Surface {
    color: u32,
    /// A point of an octahedron, of which the half that faces away is folded out.
    normal: u32,
}

#[inline(always)]
fn folded(x: f32, y: f32) -> (f32, f32) {
    ((1.0 - y.abs()).copysign(x), (1.0 - x.abs()).copysign(y))
}

impl Surface {
    #[inline(always)]
    pub(crate) fn plain(color: Vec3, finish: u32) -> Self {
        Self { color: pack_color(color, finish), normal: 0 }
    }

    #[inline(always)]
    pub(crate) fn lit(color: Vec3, normal: Vec3) -> Self {
        let Vec3 { x, y, z } = normal * (1.0 / (normal.x.abs() + normal.y.abs() + normal.z.abs()));
        let (x, y) = if z > 0.0 { folded(x, y) } else { (x, y) };
        let half = |part: f32| fma(saturated(fma(part, 0.5, 0.5)), 65534.0, 0.5) as u32;
        Self { color: pack_color(color, finish::LIT), normal: half(x) | half(y) << 16 }
    }

    #[inline(always)]
    pub(crate) fn color(self) -> Vec3 {
        unpack_color(self.color)
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> u32 {
        self.color >> 24
    }

    #[inline(always)]
    pub(crate) fn normal(self) -> Vec3 {
        let part = |half: u32| fma(half as f32, 1.0 / 32767.0, -1.0);
        let (x, y) = (part(self.normal & 0xffff), part(self.normal >> 16));
        let z = x.abs() + y.abs() - 1.0;
        let (x, y) = if z > 0.0 { folded(x, y) } else { (x, y) };
        vec3(x, y, z).normalized()
    }
}

arguments! {
    /// Pixels, by rows from the top.
    pub struct Canvas<'a> {
        /// Their number in a row.
        pub width: u32,
        /// Zero where there is nothing, and greater for nearer things.
        pub nearness: Out<'a, u32>,
        /// Unspecified where there is nothing.
        pub surfaces: Out<'a, Surface>,
    }
}

impl Canvas<'_> {
    #[inline(always)]
    pub(crate) fn place(&self, [x, y]: [u32; 2]) -> usize {
        (y * self.width + x) as usize
    }

    #[inline(always)]
    pub(crate) fn depth(&self, pixel: [u32; 2]) -> f32 {
        depth_of(self.nearness.get(self.place(pixel)))
    }

    /// The depth must be positive.
    #[inline(always)]
    pub(crate) fn put(&self, pixel: [u32; 2], depth: f32, surface: Surface) {
        self.nearness.set(self.place(pixel), nearness(depth));
        self.surfaces.set(self.place(pixel), surface);
    }
}
