//! Lights.

use std::f32::consts::{PI, TAU};

use any3d_device::linear::{Vec3, vec3};
use any3d_ray_kernels::aabb::magnitude;
use any3d_render_kernels::light::{LightRow, kind};
use any3d_runtime::Result;
use bytemuck::Zeroable;

use crate::camera::axes;
use crate::scene::Words;
use crate::{Sky, check};

/// A source of light, apart from surfaces and volumes that emit. None casts a shadow. Angles are in radians.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Light {
    /// The same from all directions. The camera does not see it.
    Ambient { radiance: [f32; 3] },
    /// A sun, whose light travels along `direction`. The irradiance is that of a surface that faces it.
    Directional { direction: [f32; 3], irradiance: [f32; 3], angular_diameter: f32 },
    /// A point.
    Point { position: [f32; 3], intensity: [f32; 3] },
    /// A point that lights a cone, whose whole angle is `opening`. It fades over the last `falloff` of each side.
    Spot { position: [f32; 3], direction: [f32; 3], intensity: [f32; 3], opening: f32, falloff: f32 },
    /// A parallelogram. `sides` says whether it lights its front, along the cross product of its edges, and its back.
    Quad { corner: [f32; 3], edges: [[f32; 3]; 2], radiance: [f32; 3], sides: [bool; 2], is_visible: bool },
    /// An image times a colour, with its first row toward `up` and its middle toward `direction`.
    Sky { image: Sky, scale: [f32; 3], up: [f32; 3], direction: [f32; 3], is_visible: bool },
}

impl Light {
    /// Its row, unless it is ambient, and about the irradiance that it gives at a distance.
    pub(crate) fn row<'a>(&'a self, words: &mut Words<'a>, distance: f64) -> Result<(Option<LightRow>, f64)> {
        let new = |kind, color, vectors| LightRow { kind, color, vectors, ..LightRow::zeroed() };
        let per_square = 1.0 / (distance * distance);
        let (row, reach) = match *self {
            Self::Ambient { radiance } => {
                return Ok((None, f64::from(PI * magnitude(check::color("radiance", radiance)?))));
            }
            Self::Directional { direction, irradiance, angular_diameter } => {
                let cosine = (check::within("angular_diameter", angular_diameter, 0.0..=PI)? / 2.0).cos();
                let vectors =
                    [-check::direction("direction", direction)?, vec3(cosine, 0.0, 0.0), Vec3::ZERO];
                (new(kind::DIRECTIONAL, check::color("irradiance", irradiance)?, vectors), 1.0)
            }
            Self::Point { position, intensity } => {
                let vectors = [check::point("position", position)?, Vec3::ZERO, vec3(-1.0, 1.0, 0.0)];
                (new(kind::SPOT, check::color("intensity", intensity)?, vectors), per_square)
            }
            Self::Spot { position, direction, intensity, opening, falloff } => {
                let outer = check::within("opening", opening, 0.0..=TAU)? / 2.0;
                let inner = (outer - check::within("falloff", falloff, 0.0..=PI)?).max(0.0);
                let rim = vec3(outer.cos(), 1.0 / (inner.cos() - outer.cos()).max(1e-7), 0.0);
                let vectors =
                    [check::point("position", position)?, check::direction("direction", direction)?, rim];
                (new(kind::SPOT, check::color("intensity", intensity)?, vectors), per_square)
            }
            Self::Quad { corner, edges: [first, second], radiance, sides: [front, back], is_visible } => {
                let (first, second) = (check::point("edges", first)?, check::point("edges", second)?);
                let row = new(
                    kind::QUAD,
                    check::color("radiance", radiance)?,
                    [check::point("corner", corner)?, first, second],
                );
                let numbers = [front as u32 | (back as u32) << 1, 0, 0];
                (
                    LightRow { numbers, is_visible: is_visible as u32, ..row },
                    f64::from(first.cross(second).length()) * per_square,
                )
            }
            Self::Sky { ref image, scale, up, direction, is_visible } => {
                // The poles stay where `up` says, and the middle gives way.
                let turned = axes(up, direction)?;
                let row = new(kind::SKY, check::color("scale", scale)?, [-turned.x, turned.z, turned.y]);
                let numbers = [
                    words.add("image", image.words.view().cast())?,
                    image.size[0] as u32,
                    image.size[1] as u32,
                ];
                (LightRow { numbers, is_visible: is_visible as u32, ..row }, f64::from(PI * image.mean))
            }
        };
        Ok((Some(row), f64::from(magnitude(row.color)) * reach))
    }
}
