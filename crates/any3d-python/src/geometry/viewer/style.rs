//! Changes to how an item is drawn.

use any3d::runtime::Error as RuntimeError;
use any3d::view::{ColorMap, Coloring, Knot, Style, VolumeMode};
use any3d::viewer::Item;
use pyo3::prelude::*;

use crate::error::Result;
use crate::geometry::choose;

/// What `any3d.viewer._style.changes` gives, whose numbers are checked. Each `None` leaves a part as it is.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Changes {
    visible: Option<bool>,
    color: Option<[f32; 3]>,
    color_by: Option<String>,
    colormap: Option<String>,
    range: Option<[f64; 2]>,
    point_size: Option<f32>,
    line_width: Option<f32>,
    lit: Option<bool>,
    level: Option<f64>,
    transfer: Option<Vec<[f64; 5]>>,
}

fn coloring(name: &str, item: &Item) -> Result<Coloring> {
    let attributes = Vec::from_iter(item.parts().iter().take(1).flat_map(|part| part.attributes()));
    Ok(match name {
        _ if attributes.contains(&name) => Coloring::Attribute(name.into()),
        "own" => Coloring::Own,
        "normal" => Coloring::Normal,
        "x" => Coloring::Height([1.0, 0.0, 0.0]),
        "y" => Coloring::Height([0.0, 1.0, 0.0]),
        "z" => Coloring::Height([0.0, 0.0, 1.0]),
        _ => {
            let known = Vec::from_iter(["own", "normal", "x", "y", "z"].into_iter().chain(attributes));
            Err(RuntimeError::argument("color_by", format!("must be one of {known:?}, not {name:?}")))?
        }
    })
}

impl Changes {
    pub fn applied(self, item: &Item) -> Result<Style> {
        let mut style = item.style.clone();
        style.is_visible = self.visible.unwrap_or(style.is_visible);
        style.is_lit = self.lit.unwrap_or(style.is_lit);
        style.point_size = self.point_size.unwrap_or(style.point_size);
        style.line_width = self.line_width.unwrap_or(style.line_width);
        if let Some(color) = self.color {
            (style.color, style.coloring) = (color, Coloring::Uniform);
        }
        if let Some(name) = self.color_by {
            (style.coloring, style.range) = (coloring(&name, item)?, None);
        }
        style.range = self.range.or(style.range);
        if let Some(name) = self.colormap {
            style.color_map = choose("colormap", &name, &ColorMap::ALL.map(|map| (map.name(), map)))?;
        }
        if let Some(level) = self.level {
            (style.level, style.volume_mode) = (level, VolumeMode::Surface);
        }
        if let Some(rows) = self.transfer {
            let knot = |[value, color @ .., opacity]: [f64; 5]| {
                Knot::new(value, color.map(|part| part as f32), opacity as f32)
            };
            (style.transfer, style.volume_mode) = (rows.into_iter().map(knot).collect(), VolumeMode::Direct);
        }
        Ok(style)
    }
}
