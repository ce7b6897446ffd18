//! Volumes.

use any3d_render::Volume;
use any3d_runtime::{Error, Result};

use super::{Stage, needed};
use crate::store::View;

/// The renderer blends extinctions where ANARI blends opacities, so tables get at least this many steps.
const LEAST_STEPS: usize = 255;

/// A parameter's table, or its constant as a table of one.
fn table(view: View, name: &'static str) -> Result<Vec<[f32; 4]>> {
    match view.array(name)?.map_or_else(|| vec![view.floats(name)], |entries| entries.colors()) {
        table if table.is_empty() => Err(Error::argument(name, "is empty")),
        table if table.as_flattened().iter().all(|own| own.is_finite()) => Ok(table),
        _ => Err(Error::argument(name, "is not finite")),
    }
}

fn entry(table: &[[f32; 4]], share: f64) -> [f32; 4] {
    let place = share * (table.len() - 1) as f64;
    let (low, high, weight) = (table[place as usize], table[place.ceil() as usize], place.fract() as f32);
    std::array::from_fn(|part| (low[part] * (1.0 - weight) + high[part] * weight).clamp(0.0, f32::MAX))
}

impl Stage {
    pub(super) fn volume(&mut self, view: View) -> Result<Option<Volume>> {
        self.valid(view, |stage| {
            let scaled = needed("value", stage.field(view.required("value")?)?)?;
            let (mut colors, mut opacities) = (table(view, "color")?, table(view, "opacity")?);
            let mut range = view.floats("valueRange").map(|end| end * scaled.scale);
            if !(range[1] - range[0]).is_finite() {
                return Err(Error::argument("valueRange", "is not finite"));
            }
            if range[0] > range[1] {
                range.reverse();
                colors.reverse();
                opacities.reverse();
            }
            // A multiple of the longer table's steps keeps its entries.
            let longest = (colors.len().max(opacities.len()) - 1).max(1);
            let (steps, unit) = (LEAST_STEPS.next_multiple_of(longest), view.float("unitDistance"));
            let (colors, extinctions) = (0..=steps)
                .map(|step| [&colors, &opacities].map(|table| entry(table, step as f64 / steps as f64)))
                .map(|[[red, green, blue, alpha], [opacity, ..]]| {
                    ([red, green, blue], Volume::extinction_of(alpha * opacity, unit))
                })
                .unzip();
            let mut volume = Volume::new(scaled.field, range, colors, extinctions);
            [volume.albedo, volume.emission, volume.anisotropy] =
                ["albedo", "emission", "anisotropy"].map(|name| view.float(name));
            Ok(volume)
        })
    }
}
