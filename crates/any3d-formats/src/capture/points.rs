//! A capture's points from a PLY file.

use std::path::Path;

use super::Capture;
use crate::error::error;
use crate::ply::Ply;
use crate::{Result, SampleType};

const GREY: [u8; 3] = [128; 3];

pub(super) fn read_ply(path: &Path, capture: &mut Capture) -> Result<()> {
    let mut ply = Ply::open(path)?;
    let vertex = ply.header.element("vertex").ok_or_else(|| error!(Invalid, "the file has no vertices"))?;
    let position = vertex.scalars(["x", "y", "z"])?;
    let names = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
    let color = names.into_iter().find_map(|names| vertex.scalars(names).ok());
    let mut levels = Vec::new();
    let mut points = Vec::new();
    ply.read_blocks("vertex", |rows| {
        points.extend((0..rows.len()).map(|row| position.map(|scalar| rows.get(row, scalar))));
        levels.extend(color.into_iter().flat_map(|color| rows.columns(color)));
        Ok(())
    })?;
    // Writers disagree on the range of colours that are not bytes.
    let brightest = levels.as_flattened().iter().copied().fold(0.0, f32::max);
    let scale = match color.map(|[red, ..]| red.sample) {
        Some(SampleType::F32 | SampleType::F64) if brightest < 2.0 => 255.0,
        Some(SampleType::U16) if brightest > 255.0 => 1.0 / 257.0,
        _ => 1.0,
    };
    for (index, point) in points.into_iter().enumerate() {
        let color =
            levels.get(index).map_or(GREY, |levels| levels.map(|level| (level * scale).round() as u8));
        capture.add_point(point, color);
    }
    Ok(())
}
