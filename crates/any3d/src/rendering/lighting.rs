//! What lights a model.

use std::f32::consts::PI;
use std::path::Path;

use super::Model;
use crate::formats::{SceneLight, read_hdr_image};
use crate::render::{Camera, Light, Scene, Sky};
use crate::view::vector::{Vector, combination, cross, difference, dot, narrow, unit, upright_axes};
use crate::{Device, Result};

/// The radiance of the studio's dome, from its top to its bottom.
const DOME: [[f32; 3]; 6] = [
    [0.5, 0.54, 0.6],
    [0.5, 0.54, 0.6],
    [0.44, 0.47, 0.52],
    [0.25, 0.25, 0.26],
    [0.17, 0.16, 0.15],
    [0.15, 0.14, 0.13],
];
const KEY: [f32; 3] = [2.1, 2.0, 1.85];
/// The way to the key light: to the camera's right, up in its picture, and behind it.
const KEY_PLACE: Vector = [-0.65, 0.55, 0.5];
const KEY_DIAMETER: f32 = 0.3;
const ROOM_AMBIENT: f32 = 0.2;

/// The lights of a picture. Surfaces that emit always do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Lighting {
    /// The model's own, if it [has any](Model::is_lit), and else the studio's.
    #[default]
    Automatic,
    /// The [studio's](studio_lights) alone. A room that is seen through its open side has a lamp under its ceiling.
    Studio,
    /// The model's own alone.
    Own,
    /// The model's own, under a sky whose middle is straight ahead from the model's front.
    Sky {
        /// Its radiance.
        image: Sky,
        /// How far it is turned about the vertical, in degrees.
        turn: f64,
        /// Whether the camera sees it, and not the background.
        is_visible: bool,
    },
}

/// Reads an image by longitude and latitude, as [`read_hdr_image`] does.
pub fn read_sky(device: &Device, path: impl AsRef<Path>) -> Result<Sky> {
    let image = read_hdr_image(path)?;
    let pixels = Vec::from_iter(image.pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]));
    Ok(Sky::new(device, image.size.map(|side| side as usize), &pixels)?)
}

/// A soft key light from over the camera's left shoulder, and a dome that is brighter toward `up`. A white surface
/// that faces the key has a radiance of about one.
pub fn studio_lights(device: &Device, camera: &Camera, up: [f64; 3]) -> Result<Vec<Light>> {
    let [right, front, up] = upright_axes(unit(up).unwrap_or([0.0, 1.0, 0.0]));
    let back = unit(camera.direction.map(|part| -f64::from(part))).unwrap_or(front);
    let right = unit(cross(camera.up.map(f64::from), back)).unwrap_or(right);
    let key = combination(KEY_PLACE, [right, cross(back, right), back]);
    let image = Sky::new(device, [1, DOME.len()], &DOME)?;
    Ok(vec![
        Light::Directional {
            direction: narrow(key).map(|part| -part),
            irradiance: KEY,
            angular_diameter: KEY_DIAMETER,
        },
        Light::Sky { image, scale: [1.0; 3], up: narrow(up), direction: narrow(front), is_visible: false },
    ])
}

/// None for one that shines nowhere.
pub(super) fn convert(light: &SceneLight, origin: Vector) -> Option<Light> {
    let (direction, intensity) = (unit(light.direction).map(narrow), light.strength);
    Some(match (light.position.map(|position| narrow(difference(position, origin))), light.cone) {
        (None, _) => {
            Light::Directional { direction: direction?, irradiance: intensity, angular_diameter: 0.0 }
        }
        (Some(position), None) => Light::Point { position, intensity },
        (Some(position), Some([inner, outer])) => {
            let (opening, falloff) = (2.0 * outer.min(PI), (outer - inner).clamp(0.0, PI));
            Light::Spot { position, direction: direction?, intensity, opening, falloff }
        }
    })
}

impl Model {
    /// Whether it has lights, or a surface without a texture that emits a radiance above two.
    pub fn is_lit(&self) -> bool {
        self.has_lamps || !self.lights.is_empty()
    }

    /// The scene to render through a camera, which the studio's key light follows.
    pub fn scene(&self, camera: &Camera, lighting: &Lighting) -> Result<Scene> {
        let lights = match lighting {
            Lighting::Own => self.lights.clone(),
            Lighting::Automatic if self.is_lit() => self.lights.clone(),
            Lighting::Automatic | Lighting::Studio => match self.room()? {
                Some(room) if dot(camera.direction.map(f64::from), room.opening()) < 0.0 => {
                    vec![room.lamp(self.origin), Light::Ambient { radiance: [ROOM_AMBIENT; 3] }]
                }
                _ => studio_lights(&self.device, camera, self.up)?,
            },
            &Lighting::Sky { ref image, turn, is_visible } => {
                let (axes, image) = (upright_axes(unit(self.up).unwrap_or(self.up)), image.clone());
                let direction = narrow(combination(crate::view::direction(180.0 + turn, 0.0), axes));
                let sky = Light::Sky { image, scale: [1.0; 3], up: narrow(self.up), direction, is_visible };
                self.lights.iter().cloned().chain([sky]).collect()
            }
        };
        Ok(self.share.scene(&self.device, &self.instances, &lights)?)
    }
}
