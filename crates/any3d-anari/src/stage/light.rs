//! Lights.

use std::f32::consts::{PI, TAU};

use any3d_cloud::Transform;
use any3d_render::{Light, Sky};
use any3d_runtime::{Error, Result};

use super::Stage;
use crate::store::View;

/// Further than this, squared lengths would overflow.
const MOST: f32 = 1e18;

fn point(view: View, name: &'static str) -> Result<[f32; 3]> {
    match view.floats(name) {
        own if own.iter().all(|part| part.abs() < MOST) => Ok(own),
        own => Err(Error::argument(name, format!("is too large: {own:?}"))),
    }
}

fn direction(view: View, name: &'static str) -> Result<[f32; 3]> {
    Some(point(view, name)?).filter(|own| *own != [0.0; 3]).ok_or_else(|| Error::argument(name, "is zero"))
}

fn area([a, b]: [[f32; 3]; 2]) -> f32 {
    [(1, 2), (2, 0), (0, 1)].map(|(p, q)| a[p] * b[q] - a[q] * b[p]).into_iter().fold(0.0, f32::hypot)
}

/// The light where an instance puts it, unless that flattens it.
pub fn placed(light: &Light, transform: &Transform) -> Option<Light> {
    let turn =
        Transform::from_parts(transform.linear(), [0.0; 3]).ok().filter(|own| own.determinant() != 0.0)?;
    let apply =
        |map: &Transform, own: &mut [f32; 3]| *own = map.apply(own.map(f64::from)).map(|part| part as f32);
    let mut light = light.clone();
    match &mut light {
        Light::Directional { direction, .. } => apply(&turn, direction),
        Light::Point { position, .. } => apply(transform, position),
        Light::Spot { position, direction, .. } => {
            apply(transform, position);
            apply(&turn, direction);
        }
        Light::Quad { corner, edges, .. } => {
            apply(transform, corner);
            edges.iter_mut().for_each(|edge| apply(&turn, edge));
        }
        Light::Sky { up, direction, .. } => [up, direction].into_iter().for_each(|own| apply(&turn, own)),
        _ => {}
    }
    Some(light)
}

impl Stage {
    fn sky(&mut self, view: View) -> Result<Sky> {
        let image = view.required_array("radiance")?;
        self.shared(&image, |device| {
            let (size, colors) = ([image.size[0], image.size[1]], image.colors());
            let rows = colors.chunks(size[0].max(1)).rev();
            Sky::new(
                device,
                size,
                &Vec::from_iter(rows.flatten().map(|&[red, green, blue, _]| [red, green, blue])),
            )
        })
    }

    pub(super) fn light(&mut self, view: View) -> Result<Option<Light>> {
        let times = |strength: f32| view.floats("color").map(|part| (part * strength.min(MOST)).min(MOST));
        // `spread` is the power of a unit of intensity.
        let intensity =
            |spread: f32| view.given("intensity").or(view.given("power").map(|power| power / spread));
        let is_visible = view.flag("visible");
        self.valid(view, |stage| {
            Ok(match view.subtype()? {
                "directional" => {
                    let angular_diameter = view.float("angularDiameter");
                    let disc = if angular_diameter > 0.0 {
                        PI * (angular_diameter / 2.0).sin().powi(2)
                    } else {
                        1.0
                    };
                    let strength = view.given("irradiance").or(view.given("radiance").map(|own| own * disc));
                    let irradiance = times(strength.unwrap_or(1.0));
                    Light::Directional {
                        direction: direction(view, "direction")?,
                        irradiance,
                        angular_diameter,
                    }
                }
                "point" => {
                    let ball = view.given("radiance").map(|own| own * PI * view.float("radius").powi(2));
                    let intensity = times(intensity(4.0 * PI).or(ball).unwrap_or(1.0));
                    Light::Point { position: point(view, "position")?, intensity }
                }
                "spot" => {
                    let (opening, falloff) = (view.float("openingAngle"), view.float("falloffAngle"));
                    let rim = [opening / 2.0, (opening / 2.0 - falloff).max(0.0)].map(f32::cos);
                    let intensity = times(intensity(TAU * (1.0 - (rim[0] + rim[1]) / 2.0)).unwrap_or(1.0));
                    let (position, direction) = (point(view, "position")?, direction(view, "direction")?);
                    Light::Spot { position, direction, intensity, opening, falloff }
                }
                "quad" => {
                    let edges = [direction(view, "edge2")?, direction(view, "edge1")?];
                    let sides = ["back", "front"].map(|other| view.text("side") != other);
                    let spread = if sides == [true; 2] { TAU } else { PI };
                    let strength = intensity(spread).map(|own| own / area(edges));
                    let radiance = times(strength.unwrap_or(view.float("radiance")));
                    Light::Quad { corner: point(view, "position")?, edges, radiance, sides, is_visible }
                }
                _ => {
                    let (up, direction) = (direction(view, "up")?, direction(view, "direction")?);
                    Light::Sky {
                        image: stage.sky(view)?,
                        scale: times(view.float("scale")),
                        up,
                        direction,
                        is_visible,
                    }
                }
            })
        })
    }
}
