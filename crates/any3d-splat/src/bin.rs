//! The second stage: the rows that reach each part of each image, nearest first.

use any3d_primitives::{sort, sort_sizes};
use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::binning::{
    BLOCK, Boxes, CELL_BLOCKS, CountCells, EmitEntries, FindStarts, FinishLists, Fit, Keys, LANES, MASK_BITS,
    PlaceGroups, Tally,
};
use any3d_splat_kernels::blend::Lists;
use any3d_splat_kernels::shape::Silhouettes;

use crate::{CameraModel, Cameras, Footprints, KERNELS, Projected, Splats, check};

/// What is left of a key's 64 bits beside the depth and the mask.
const MAX_CELLS: usize = 1 << (32 - MASK_BITS);

/// One group sums the counts of this many.
const MAX_GROUPS: usize = 4096;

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

/// Rows whose entries are counted.
pub(crate) struct Counted<'a> {
    boxes: Boxes<'a>,
    firsts: Buffer<u32>,
    pub total: Tally,
}

impl<'a> Counted<'a> {
    /// Waits for the device.
    pub fn new(device: &Device, boxes: Boxes<'a>, counts: Out<u32>) -> Result<Self> {
        let groups = boxes.groups();
        let scratch = device.reserve(&[size_of::<Tally>() * groups, 4 * groups])?;
        let (mut tallies, mut firsts, mut total) =
            (scratch.allocate(groups)?, scratch.allocate(groups)?, device.mailbox()?);
        device.groups(&KERNELS, groups, CountCells { boxes, tallies: tallies.out(), counts })?;
        device.groups(
            &KERNELS,
            1,
            PlaceGroups { tallies: tallies.view(), firsts: firsts.out(), total: total.out() },
        )?;
        let total = total.post()?.wait()?;
        check::that(total.entries() < 1 << 31, "radii", || {
            "make 2^31 or more intersections of splats and tiles. Use fewer or smaller splats, or fewer images at once".into()
        })?;
        Ok(Self { boxes, firsts, total })
    }

    /// Each entry's key and row, in the order of the rows.
    pub fn emit(&self, device: &Device, layout: Keys) -> Result<(Buffer<u64>, Buffer<u32>)> {
        let len = self.total.entries() as usize;
        let (mut keys, mut rows) = (device.allocate(len)?, device.allocate(len)?);
        let kernel = EmitEntries {
            boxes: self.boxes,
            layout,
            firsts: self.firsts.view(),
            keys: keys.out(),
            rows: rows.out(),
        };
        device.groups(&KERNELS, self.firsts.len(), kernel)?;
        Ok((keys, rows))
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

fn grid(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(CELL_BLOCKS * BLOCK))
}

impl Binner {
    /// The lists for [`Order::Binned`](crate::Order::Binned). It waits for the device once.
    ///
    /// Its cells have 32x32 pixels. All images may have 2^24 of those, and the rows may touch them 2^31 - 1 times.
    pub fn bin(&self, device: &Device, boxes: RowBoxes, footprints: &Footprints) -> Result<Buffer<u32>> {
        check::image_size(self.size)?;
        check::tile_size(self.tile)?;
        let cells_per_image = grid(self.size).iter().product::<u32>();
        let cells = self.images.saturating_mul(cells_per_image as usize);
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
        let boxes = match *footprints {
            Footprints::Ellipses { opacities, .. } if self.has_tight_boxes => {
                Boxes { fit: Fit::Ellipses, opacities, ..boxes }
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
        };

        let counted = Counted::new(device, boxes, Out::EMPTY)?;
        let (len, (least_depth, greatest_depth)) = (counted.total.entries() as usize, counted.total.depths());
        let cell_shift = MASK_BITS + bits_for(greatest_depth.saturating_sub(least_depth));
        let (layout, bits) = (
            Keys { cells_per_image, cell_shift, least_depth },
            MASK_BITS..cell_shift + bits_for(cells.max(1) as u32 - 1),
        );
        let scratch =
            device.reserve(&[&[8 * len, 4 * len], &sort_sizes::<u64>(len, bits.clone())[..]].concat())?;
        let (keys, rows) = counted.emit(&scratch, layout)?;
        let (keys, sorted_rows) = sort(&scratch, keys.view(), Some(rows.view()), bits)?;

        let mut lists = device.allocate(cells + WORDS_PER_32 * len.div_ceil(32))?;
        let [starts, rows, planes] = parts(cells, lists.len());
        let (words, keys, cells_of_image) =
            (lists.out(), keys.view(), check::divisor(cells_per_image as usize));
        device.map(
            &KERNELS,
            cells,
            FindStarts { keys, layout, cells: cells_of_image, starts: words.slice(starts) },
        )?;
        let kernel = FinishLists {
            keys,
            sorted_rows: sorted_rows.view(),
            rows: words.slice(rows),
            planes: words.slice(planes),
        };
        device.groups(&KERNELS, len.div_ceil(LANES as usize), kernel)?;
        Ok(lists)
    }
}

/// Where lists of this length have their starts, rows and planes. No plane has a bit for the rows' filler.
fn parts(cells: usize, len: usize) -> [std::ops::Range<usize>; 3] {
    let planes = cells + (len - cells) / WORDS_PER_32 * 32;
    [0..cells, cells..planes, planes..len]
}

/// What [`Binner::bin`] gave, for blending.
pub(crate) fn lists<'a>(
    device: &Device,
    words: In<'a, u32>,
    images: usize,
    size: [u32; 2],
) -> Result<Lists<'a>> {
    let cells = images * grid(size).iter().product::<u32>() as usize;
    device.check_owns("order", &words)?;
    let fits = words.len().checked_sub(cells).is_some_and(|rest| rest.is_multiple_of(WORDS_PER_32));
    check::that(fits, "order", || "was binned for other images".into())?;
    let [starts, rows, planes] = parts(cells, words.len()).map(|part| words.slice(part));
    Ok(Lists {
        starts,
        rows,
        planes,
        side: check::divisor(CELL_BLOCKS as usize),
        grid: grid(size),
        enabled: In::EMPTY,
    })
}
