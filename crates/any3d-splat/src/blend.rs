//! The third stage: from rows in order to images.

use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::binning::BLOCK;
use any3d_splat_kernels::blend::{Blend, CELL_GROUPS, Canvas, Features, Lists, Plane};

use crate::colors::MAX_CHANNELS;
use crate::footprints::for_each_pass;
use crate::{Footprints, KERNELS, bin, check};

/// Whether the rows' depths are blended as a last channel, whose background is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// They are not.
    #[default]
    None,
    /// Like a colour.
    Accumulated,
    /// Like a colour, and then divided by the alpha.
    Expected,
}

/// Which rows each pixel blends, in which order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Order<'a> {
    /// What [`Binner::bin`](crate::Binner::bin) gave.
    Binned(In<'a, u32>),
    /// A list for each tile, as from [`TileGrid`](crate::TileGrid). Entries and rows that do not exist are skipped.
    Tiles {
        /// The side of a tile in pixels, a multiple of 8.
        tile: u32,
        /// An image's width and height in tiles, which cover it.
        grid: [u32; 2],
        /// Each tile's first entry.
        starts: In<'a, u32>,
        /// Each entry's row.
        rows: In<'a, u32>,
        /// If there are any, a tile with a zero shows its background alone.
        enabled: In<'a, u8>,
    },
}

impl<'a> Order<'a> {
    /// The lists, and any order of the cells.
    pub(crate) fn lists(
        &self,
        device: &Device,
        images: usize,
        size: [u32; 2],
    ) -> Result<(Lists<'a>, In<'a, u32>)> {
        let (tile, grid, starts, rows, enabled) = match *self {
            Self::Binned(words) => return bin::lists(device, words, images, size),
            Self::Tiles { tile, grid, starts, rows, enabled } => (tile, grid, starts, rows, enabled),
        };
        check::tile_size(tile)?;
        check::that(
            grid[0] >= size[0].div_ceil(tile) && grid[1] >= size[1].div_ceil(tile),
            "tile_size",
            || {
                format!(
                    "is too small for {}x{} tiles to cover {}x{} pixels",
                    grid[0], grid[1], size[0], size[1]
                )
            },
        )?;
        let tiles = check::product("starts", "tiles", &[images, grid[0] as usize, grid[1] as usize])?;
        check::product("rows", "intersections", &[rows.len()])?;
        device.check_owns("rows", &rows)?;
        check::exactly(device, "starts", starts, tiles)?;
        check::optional(device, "enabled", enabled, tiles)?;
        let side = check::divisor((tile / BLOCK) as usize);
        Ok((Lists { starts, rows, planes: In::EMPTY, side, grid, enabled }, In::EMPTY))
    }
}

/// The canvas of some images, and the number of groups that cover it.
pub(crate) fn canvas(images: usize, size: [u32; 2]) -> Result<(Canvas<'static>, usize)> {
    check::image_size(size)?;
    let [across, down] = bin::grid(size).map(|cells| cells as usize);
    let groups =
        check::product("cameras", "blocks of 16x8 pixels", &[images, across, down, CELL_GROUPS as usize])?;
    let pixels = images * size[0] as usize * size[1] as usize;
    Ok((
        Canvas { size, pixels, across: check::divisor(across), down: check::divisor(down), order: In::EMPTY },
        groups,
    ))
}

/// All that blending reads.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Blender<'a> {
    /// The number of images.
    pub images: usize,
    /// Their width and height.
    pub size: [u32; 2],
    /// The rows' shapes.
    pub footprints: Footprints<'a>,
    /// The rows' order.
    pub order: Order<'a>,
    /// Each row's colour.
    pub colors: In<'a, f32>,
    /// The number of channels in a colour.
    pub color_channels: usize,
    /// A colour for each image. Without any, they are black.
    pub backgrounds: In<'a, f32>,
    /// Whether a channel of depth follows.
    pub depth: Depth,
    /// Each row's depth, if so.
    pub depths: In<'a, f32>,
}

/// Images, each by rows from the top.
#[derive(Debug)]
#[non_exhaustive]
pub struct Images {
    /// Each pixel's channels.
    pub colors: Buffer<f32>,
    /// How much of the background each pixel hides.
    pub alphas: Buffer<f32>,
    /// For surfels, their blended normals.
    pub normals: Buffer<[f32; 3]>,
    /// For surfels, the sum over all ordered pairs of their weights times their difference in the last channel.
    pub distortions: Buffer<f32>,
    /// For surfels, the last channel of the last one that more than half the light reaches.
    pub medians: Buffer<f32>,
    /// What the backward pass needs, if it was asked for: 8 to 16 bytes a pixel, and 2 an entry.
    pub trace: Buffer<f32>,
}

impl<'a> Blender<'a> {
    /// Colours on black, with no depth.
    pub fn new(
        images: usize,
        size: [u32; 2],
        footprints: Footprints<'a>,
        order: Order<'a>,
        colors: In<'a, f32>,
        color_channels: usize,
    ) -> Self {
        let (backgrounds, depth, depths) = (In::EMPTY, Depth::None, In::EMPTY);
        Self { images, size, footprints, order, colors, color_channels, backgrounds, depth, depths }
    }

    /// The number of channels in a pixel.
    pub fn channels(&self) -> usize {
        self.color_channels + (self.depth != Depth::None) as usize
    }

    pub(crate) fn trace_planes(&self) -> usize {
        let last = match (self.footprints.is_surface(), self.depth) {
            (true, _) => Plane::Median,
            (false, Depth::Expected) => Plane::Depth,
            _ => Plane::End,
        };
        last as usize + 1
    }

    /// The kernels' arguments for the first pass, and their number of groups.
    pub(crate) fn checked(&self, device: &Device) -> Result<(Canvas<'a>, Lists<'a>, Features<'a>, usize)> {
        let (Self { images, size, colors, color_channels, backgrounds, depths, .. }, rows) =
            (*self, self.footprints.rows());
        let (canvas, groups) = canvas(images, size)?;
        self.footprints.check(device, images, size)?;
        check::that(color_channels <= MAX_CHANNELS && self.channels() > 0, "colors", || {
            format!("must have from 1 to {MAX_CHANNELS} channels, not {color_channels}")
        })?;
        check::exactly(device, "colors", colors, rows * color_channels)?;
        check::optional(device, "backgrounds", backgrounds, images * color_channels)?;
        if self.depth != Depth::None {
            check::exactly(device, "depths", depths, rows)?;
        }
        let features = Features {
            colors,
            color_channels: color_channels as u32,
            channels: self.channels() as u32,
            depths,
            divides_depth: self.depth == Depth::Expected,
            normals: if let Footprints::Surfels { normals, .. } = self.footprints {
                normals
            } else {
                In::EMPTY
            },
            backgrounds,
            first: 0,
        };
        let (lists, order) = self.order.lists(device, images, size)?;
        Ok((Canvas { order, ..canvas }, lists, features, groups))
    }

    /// Composites the images, with a trace for [`Self::backward`] if `keeps_trace`.
    pub fn blend(&self, device: &Device, keeps_trace: bool) -> Result<Images> {
        let (canvas, lists, features, groups) = self.checked(device)?;
        let surface_pixels = canvas.pixels * self.footprints.is_surface() as usize;
        let (planes, marks) =
            if keeps_trace { (canvas.pixels * self.trace_planes(), lists.mark_words()) } else { (0, 0) };
        let mut images = Images {
            colors: device.allocate(canvas.pixels * self.channels())?,
            alphas: device.allocate(canvas.pixels)?,
            normals: device.allocate(surface_pixels)?,
            distortions: device.allocate(surface_pixels)?,
            medians: device.allocate(surface_pixels)?,
            trace: device.allocate(planes + marks)?,
        };
        let trace = images.trace.out();
        let (trace, marks) = (trace.slice(0..planes), trace.slice(planes..planes + marks).cast());
        device.clear(marks)?;
        macro_rules! launch {
            ($shape:expr, $width:expr, $first:expr) => {
                device.groups(
                    &KERNELS,
                    groups,
                    Blend {
                        shape: $shape,
                        width: $width,
                        canvas,
                        lists,
                        features: Features { first: $first as u32, ..features },
                        colors: images.colors.out(),
                        alphas: images.alphas.out(),
                        normals: images.normals.out(),
                        distortions: images.distortions.out(),
                        medians: images.medians.out(),
                        trace,
                        marks: if $first == 0 { marks } else { Out::EMPTY },
                    },
                )
            };
        }
        for_each_pass!(device, self, launch);
        Ok(images)
    }
}
