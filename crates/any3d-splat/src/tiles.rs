//! Lists for whole tiles with gsplat's keys, for callers that read them or blend by themselves.

use any3d_primitives::sort;
use any3d_runtime::{Buffer, Device, In, Result};
use any3d_splat_kernels::binning::{FindStarts, Fit, Keys};

use crate::bin::bits_for;
use crate::count::Counted;
use crate::{KERNELS, RowBoxes, check};

/// The tiles of some images, of which there may be 2^31 - 1 in all.
#[derive(Clone, Copy, Debug)]
pub struct TileGrid {
    /// The number of images.
    pub images: usize,
    /// An image's width and height in tiles.
    pub size: [u32; 2],
}

/// An entry for each tile that each row's box touches.
#[derive(Debug)]
#[non_exhaustive]
pub struct TileEntries {
    /// Each row's number of entries.
    pub counts: Buffer<u32>,
    /// From the highest bits: the image, the tile in as many bits as the number of tiles has, and the depth's 32 bits.
    pub keys: Buffer<u64>,
    /// Each entry's row.
    pub rows: Buffer<u32>,
}

impl TileGrid {
    /// The number of tiles in an image, and the layout of the keys.
    fn layout(&self) -> Result<(usize, Keys)> {
        let tiles = check::product("tile_width", "tiles", &[self.size[0] as usize, self.size[1] as usize])?;
        check::product("images", "tiles", &[self.images, tiles.max(1)])?;
        Ok((tiles, Keys { cells_per_image: 1 << bits_for(tiles as u32), cell_shift: 32, least_depth: 0 }))
    }

    /// The entries for tiles of `tile` pixels a side, in the order of their keys if `sorts`, and else of their rows.
    ///
    /// There may be 2^31 - 1. It waits for the device once.
    pub fn intersect(&self, device: &Device, boxes: RowBoxes, tile: u32, sorts: bool) -> Result<TileEntries> {
        check::that(tile > 0, "tile_size", || "must be positive".into())?;
        let (layout, mut counts) = (self.layout()?.1, device.allocate(boxes.radii.len())?);
        let boxes = boxes.checked(device, self.images, Fit::Tiles, tile, self.size)?;
        let (counted, total) = Counted::new(device, boxes, counts.out())?;
        let (mut keys, mut rows) = counted.emit(device, total.entries() as usize, layout, In::EMPTY)?;
        if sorts {
            let bits = 32 + layout.cells_per_image.ilog2() + bits_for(self.images.max(1) as u32 - 1);
            (keys, rows) = sort(device, keys.view(), Some(rows.view()), 0..bits)?;
        }
        Ok(TileEntries { counts, keys, rows })
    }

    /// Each tile's first entry among keys that are in order.
    pub fn starts(&self, device: &Device, keys: In<u64>) -> Result<Buffer<u32>> {
        let (tiles, layout) = self.layout()?;
        device.check_owns("keys", &keys)?;
        check::product("keys", "intersections", &[keys.len()])?;
        let mut starts = device.allocate(self.images * tiles)?;
        device.map(
            &KERNELS,
            self.images * tiles,
            FindStarts { keys, plan: In::EMPTY, layout, cells: check::divisor(tiles), starts: starts.out() },
        )?;
        Ok(starts)
    }
}
