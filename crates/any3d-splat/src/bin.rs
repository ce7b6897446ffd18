//! The second stage: the rows that reach each part of each image, nearest first.

use any3d_primitives::{sort_first, sort_sizes};
use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::binning::{
    BLOCK, Boxes, CELL_BLOCKS, FindStarts, FinishLists, Fit, Keys, LANES, MASK_BITS, OrderCells, Plan, Room,
};
use any3d_splat_kernels::blend::Lists;
use any3d_splat_kernels::shape::Silhouettes;

use crate::count::{Counted, check_entries};
use crate::{CameraModel, Cameras, Footprints, KERNELS, Projected, Splats, check};

/// What is left of a key's 64 bits beside the depth and the mask.
const MAX_CELLS: usize = 1 << (32 - MASK_BITS);

/// One group sums the counts of this many.
const MAX_GROUPS: usize = 4096;

/// Without a wait for the range of depths, a key has at least this many bits for them.
const MIN_DEPTH_BITS: u32 = 22;

/// More cells keep a GPU busy for so long that their order does not matter.
const MAX_ORDERED_CELLS: usize = 1 << 14;

/// The words of the lists for 32 entries: their rows, and their bit planes.
const WORDS_PER_32: usize = 32 + MASK_BITS as usize;

/// The fields of [`Projected`] that say where rows are.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct RowBoxes<'a> {
    pub radii: In<'a, [i32; 2]>,
    pub centres: In<'a, [f32; 2]>,
    pub depths: In<'a, f32>,
    /// Without these, each image has an equal share of the rows.
    pub images: In<'a, u64>,
}

impl Projected {
    /// Where the rows are.
    pub fn boxes(&self) -> RowBoxes<'_> {
        RowBoxes {
            radii: self.radii.view(),
            centres: self.centres.view(),
            depths: self.depths.view(),
            images: self.images.view(),
        }
    }
}

impl<'a> RowBoxes<'a> {
    pub(crate) fn checked(
        &self,
        device: &Device,
        images: usize,
        fit: Fit,
        tile: u32,
        units: [u32; 2],
    ) -> Result<Boxes<'a>> {
        let (Self { radii, centres, depths, images: row_images }, len) = (*self, self.radii.len());
        check::product("radii", "rows", &[len])?;
        check::exactly(device, "radii", radii, len)?;
        check::exactly(device, "centres", centres, len)?;
        check::exactly(device, "depths", depths, len)?;
        check::optional(device, "images", row_images, len)?;
        check::that(!row_images.is_empty() || len.is_multiple_of(images), "radii", || {
            format!("has {len} rows, which {images} images cannot share")
        })?;
        let (splats, images) = (check::divisor(len / images.max(1)), images as u32);
        Ok(Boxes {
            radii,
            centres,
            depths,
            opacities: In::EMPTY,
            conics: In::EMPTY,
            maps: In::EMPTY,
            silhouettes: Silhouettes::NONE,
            row_images,
            splats,
            images,
            turns: len.div_ceil(MAX_GROUPS * LANES as usize).max(1) as u32,
            fit,
            tile,
            units,
        })
    }
}

/// The number of bits that numbers up to `most` take.
pub(crate) fn bits_for(most: u32) -> u32 {
    u32::BITS - most.leading_zeros()
}

/// The settings of binning.
#[derive(Clone, Copy, Debug)]
pub struct Binner {
    /// The number of images.
    pub images: usize,
    /// Their width and height.
    pub size: [u32; 2],
    /// A row is blended only in the tiles of this side, a multiple of 8, that its box touches.
    pub tile: u32,
    /// Whether the boxes are those of 3DGS, outside which alpha is negligible, so that less of a tile will do.
    pub has_tight_boxes: bool,
}

pub(crate) fn grid(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(CELL_BLOCKS * BLOCK))
}

fn cells_per_image(size: [u32; 2]) -> u32 {
    grid(size).iter().product()
}

impl Binner {
    /// The lists for [`Order::Binned`](crate::Order::Binned). It waits for the device once.
    ///
    /// Its cells have 32x32 pixels. All images may have 2^24 of those, and the rows may touch them 2^31 - 1 times.
    pub fn bin(&self, device: &Device, boxes: RowBoxes, footprints: &Footprints) -> Result<Buffer<u32>> {
        let (counted, total) = Counted::new(device, self.fit(device, boxes, footprints)?, Out::EMPTY)?;
        let (least_depth, greatest_depth) = total.depths();
        let room = Room {
            entries: total.entries(),
            depth_bits: bits_for(greatest_depth.saturating_sub(least_depth)),
        };
        self.list(device, &counted, room, least_depth, In::EMPTY)
    }

    /// Like [`Self::bin`] with no wait, in room for so many entries. The lists are empty if the [`Plan`] needs more.
    ///
    /// Depths are compared by 22 bits or more of their range, so rows whose depths nearly tie stay in their own order.
    pub fn bin_within(
        &self,
        device: &Device,
        entries: usize,
        boxes: RowBoxes,
        footprints: &Footprints,
    ) -> Result<(Buffer<u32>, Buffer<Plan>)> {
        let (boxes, cell_bits, mut plan) =
            (self.fit(device, boxes, footprints)?, self.cell_bits(), device.allocate(1)?);
        check_entries(entries)?;
        // Each pass of the sort takes eight bits.
        let depth_bits = (cell_bits + MIN_DEPTH_BITS).next_multiple_of(8) - cell_bits;
        let room = Room { entries: entries as u32, depth_bits };
        let counted = Counted::queue(device, boxes, Out::EMPTY, Out::EMPTY, (room, plan.out()))?;
        Ok((self.list(device, &counted, room, 0, plan.view())?, plan))
    }

    fn cells(&self) -> usize {
        self.images.saturating_mul(cells_per_image(self.size) as usize)
    }

    fn cell_bits(&self) -> u32 {
        bits_for(self.cells().max(1) as u32 - 1)
    }

    /// Checks the input, and chooses the closest fit that the footprints allow.
    fn fit<'a>(
        &self,
        device: &Device,
        boxes: RowBoxes<'a>,
        footprints: &Footprints<'a>,
    ) -> Result<Boxes<'a>> {
        check::image_size(self.size)?;
        check::tile_size(self.tile)?;
        let cells = self.cells();
        check::that(cells <= MAX_CELLS, "cameras", || {
            format!("have {cells} cells of 32x32 pixels, and the limit is 2^24")
        })?;
        footprints.check(device, self.images, self.size)?;
        check::exactly(device, "radii", boxes.radii, footprints.rows())?;
        let boxes = boxes.checked(
            device,
            self.images,
            Fit::Blocks,
            self.tile,
            self.size.map(|side| side.div_ceil(BLOCK)),
        )?;
        Ok(match *footprints {
            Footprints::Ellipses { opacities, conics, .. } if self.has_tight_boxes => {
                Boxes { fit: Fit::Ellipses, opacities, conics, ..boxes }
            }
            Footprints::Surfels { maps, opacities, .. } => {
                Boxes { fit: Fit::Surfels, opacities, maps, ..boxes }
            }
            Footprints::Ellipsoids { splats, cameras, opacities }
                if cameras.model == CameraModel::Pinhole
                    && !cameras.need_exact_lenses()
                    && boxes.row_images.is_empty() =>
            {
                let (Splats { batches, means, quats, scales, .. }, Cameras { poses, intrinsics, .. }) =
                    (splats, cameras);
                let cameras = check::divisor(poses.len() / batches.max(1));
                let silhouettes = Silhouettes { means, quats, scales, poses, intrinsics, cameras };
                Boxes { fit: Fit::Silhouettes, opacities, silhouettes, ..boxes }
            }
            _ => boxes,
        })
    }

    fn list(
        &self,
        device: &Device,
        counted: &Counted,
        room: Room,
        least_depth: u32,
        plan: In<Plan>,
    ) -> Result<Buffer<u32>> {
        let (len, cell_shift) = (room.entries as usize, MASK_BITS + room.depth_bits);
        let layout = Keys { cells_per_image: cells_per_image(self.size), cell_shift, least_depth };
        let bits = MASK_BITS..cell_shift + self.cell_bits();
        let scratch =
            device.reserve(&[&[8 * len, 4 * len], &sort_sizes::<u64>(len, bits.clone())[..]].concat())?;
        let (keys, rows) = counted.emit(&scratch, len, layout, plan)?;
        let (keys, sorted_rows) = sort_first(&scratch, plan.cast(), keys.view(), Some(rows.view()), bits)?;

        let mut lists = device.allocate(header(self.cells()) + WORDS_PER_32 * len.div_ceil(32))?;
        let [starts, order, rows, planes] = parts(self.cells(), lists.len());
        let (words, keys, cells) =
            (lists.out(), keys.view(), check::divisor(layout.cells_per_image as usize));
        let (starts, order) = (words.slice(starts), words.slice(order));
        device.map(&KERNELS, starts.len(), FindStarts { keys, plan, layout, cells, starts })?;
        device.groups(&KERNELS, order.len().min(1), OrderCells { starts, order })?;
        let kernel = FinishLists {
            keys,
            plan,
            sorted_rows: sorted_rows.view(),
            rows: words.slice(rows),
            planes: words.slice(planes),
        };
        device.groups(&KERNELS, len.div_ceil(LANES as usize), kernel)?;
        Ok(lists)
    }
}

/// The words before the rows: each cell's start, the end of the last, and any order of the cells.
fn header(cells: usize) -> usize {
    cells + 1 + if cells <= MAX_ORDERED_CELLS { cells } else { 0 }
}

/// Where lists of this length have their starts, order, rows and planes.
fn parts(cells: usize, len: usize) -> [std::ops::Range<usize>; 4] {
    let rows = header(cells);
    let planes = rows + (len - rows) / WORDS_PER_32 * 32;
    [0..cells + 1, cells + 1..rows, rows..planes, planes..len]
}

/// What [`Binner::bin`] gave, for blending: the lists, and the order of the cells.
pub(crate) fn lists<'a>(
    device: &Device,
    words: In<'a, u32>,
    images: usize,
    size: [u32; 2],
) -> Result<(Lists<'a>, In<'a, u32>)> {
    let cells = images * cells_per_image(size) as usize;
    device.check_owns("order", &words)?;
    let fits = words.len().checked_sub(header(cells)).is_some_and(|rest| rest.is_multiple_of(WORDS_PER_32));
    check::that(fits, "order", || "was binned for other images".into())?;
    let [starts, order, rows, planes] = parts(cells, words.len()).map(|part| words.slice(part));
    let side = check::divisor(CELL_BLOCKS as usize);
    Ok((Lists { starts, rows, planes, side, grid: grid(size), enabled: In::EMPTY }, order))
}
