//! Spatial fields.

use std::array::from_fn;

use any3d_cloud::Transform;
use any3d_formats::SparseGrid;
use any3d_render::{AmrBlock, Brick, CellValues, Field, Samples, Tile};
use any3d_runtime::{Device, Error, Result};

use super::Stage;
use crate::store::View;
use crate::types::{ARRAY3D, UFIXED8, UFIXED16};

/// More levels would take a cell's width past the range of a float.
const MOST_LEVELS: usize = 64;

#[derive(Clone)]
pub struct Scaled {
    pub field: Field,
    /// The field holds the application's values times this.
    pub scale: f32,
}

fn placement(view: View) -> Result<Transform> {
    let [origin, spacing] = ["origin", "spacing"].map(|name| view.floats::<3>(name).map(f64::from));
    if spacing.contains(&0.0) {
        return Err(Error::argument("spacing", "has a zero"));
    }
    Transform::from_parts(
        from_fn(|row| from_fn(|column| if row == column { spacing[row] } else { 0.0 })),
        origin,
    )
}

fn unstructured(device: &Device, view: View) -> Result<Field> {
    let (positions, index) =
        (view.required_array("vertex.position")?, view.required_array("index")?.indices());
    let starts = view.required_array(if view.has("cell.begin") { "cell.begin" } else { "cell.index" })?;
    let types = view.required_array("cell.type")?.part(0, starts.len())?.bytes();
    let cell = |(&start, &kind): (&u32, &u8)| {
        let len = match kind {
            0 | 10 => 4,
            1 | 12 => 8,
            2 | 13 => 6,
            3 | 14 => 5,
            _ => {
                return Err(Error::argument(
                    "cell.type",
                    format!("has {kind}, which is not 10, 12, 13 or 14"),
                ));
            }
        };
        let past = || format!("has {} elements, but a cell of {len} starts at {start}", index.len());
        index.get(start as usize..start as usize + len).ok_or_else(|| Error::argument("index", past()))
    };
    let cells = starts.indices().iter().zip(types).map(cell).collect::<Result<Vec<_>>>()?;
    let is_by_cell = view.has("cell.data") && !view.has("vertex.data");
    let (name, len) = if is_by_cell { ("cell.data", cells.len()) } else { ("vertex.data", positions.len()) };
    let values = view.required_array(name)?.part(0, len)?.floats();
    let values = if is_by_cell { CellValues::Cells(&values) } else { CellValues::Vertices(&values) };
    Field::unstructured(device, positions.floats().as_chunks().0, cells, values)
}

/// For each level. As in barney, level zero is the finest, and each is twice as wide as the last.
fn cell_widths(view: View) -> Result<Vec<f32>> {
    if let Some(widths) = view.array("cellWidth")? {
        return Ok(widths.floats().into_owned());
    }
    let ratios = view.array("refinementRatio")?.map(|ratios| ratios.indices()).unwrap_or_default();
    let ratios = ratios.iter().copied().chain(std::iter::repeat(2)).take(MOST_LEVELS);
    Ok(ratios.scan(1.0, |width, ratio| Some(std::mem::replace(width, *width * ratio as f32))).collect())
}

fn amr(device: &Device, view: View) -> Result<Field> {
    let (levels, widths) = (view.required_array("block.level")?.indices(), cell_widths(view)?);
    let bounds = view.required_array("block.bounds")?;
    let bounds = bounds.part(0, levels.len() * 6 / bounds.width())?.cast::<i32>();
    let each = view.array("block.data")?.map(|arrays| arrays.part(0, levels.len())).transpose()?;
    let mut each = each.map(|arrays| arrays.objects(ARRAY3D));
    let (mut blocks, mut first) = (Vec::new(), 0);
    for (&level, bounds) in levels.iter().zip(bounds.as_chunks::<6>().0) {
        let size: [usize; 3] =
            from_fn(|axis| (i64::from(bounds[axis + 3]) - i64::from(bounds[axis]) + 1).max(0) as usize);
        let len = size.iter().fold(1_usize, |len, &side| len.saturating_mul(side));
        let values = match each.as_mut().and_then(Iterator::next) {
            Some(array) => super::needed("block.data", array?.elements("block.data")?)?.part(0, len)?,
            None => view.required_array("data")?.part(first, len)?,
        };
        let no_width = || Error::argument("block.level", format!("has {}, which has no width", level as i32));
        let cell_width = *widths.get(level as usize).ok_or_else(no_width)?;
        let block = AmrBlock { origin: from_fn(|axis| bounds[axis]), cell_width, size, values: &[] };
        blocks.push((block, values.floats()));
        first += len;
    }
    let blocks = Vec::from_iter(blocks.iter().map(|(block, values)| AmrBlock { values, ..*block }));
    Ok(Field::amr(device, &blocks)?.transformed(&placement(view)?))
}

fn nanovdb(device: &Device, view: View) -> Result<Field> {
    let grid = SparseGrid::from_nanovdb(view.required_array("data")?.bytes())
        .map_err(|error| Error::argument("data", format!("is no NanoVDB grid that can be read: {error}")))?;
    let bricks =
        Vec::from_iter(grid.bricks.iter().map(|own| Brick { origin: own.origin, values: own.values }));
    let tiles = grid.tiles.iter().map(|own| Tile { origin: own.origin, side: own.side, value: own.value });
    let [x, y, z] = grid.index_to_world;
    let field = Field::sparse(device, &bricks, &Vec::from_iter(tiles), grid.background)?;
    Ok(field.transformed(&Transform::from_matrix([x, y, z, [0.0, 0.0, 0.0, 1.0]])?))
}

impl Stage {
    fn regular(&mut self, view: View) -> Result<Scaled> {
        let data = view.required_array("data")?;
        let (samples, scale) = self.shared(&data, |device| {
            Ok(match data.scalar() {
                UFIXED8 => (Samples::U8(device.upload(data.bytes())?.into()), u8::MAX.into()),
                UFIXED16 => (Samples::U16(device.upload(&data.cast::<u16>())?.into()), u16::MAX.into()),
                _ => (Samples::F32(device.upload(&data.floats())?.into()), 1.0_f32),
            })
        })?;
        let field =
            Field::regular(samples, from_fn(|axis| data.size[axis]), view.text("filter") == "nearest")?;
        Ok(Scaled { field: field.transformed(&placement(view)?), scale })
    }

    pub(super) fn field(&mut self, view: View) -> Result<Option<Scaled>> {
        self.valid(view, |stage| {
            let field = match view.subtype()? {
                "structuredRegular" => return stage.regular(view),
                "unstructured" => unstructured(&stage.device, view),
                "amr" => amr(&stage.device, view),
                _ => nanovdb(&stage.device, view),
            };
            Ok(Scaled { field: field?, scale: 1.0 })
        })
    }
}
