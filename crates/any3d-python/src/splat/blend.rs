//! Binning and blending.

use any3d::runtime::In;
use any3d::splat::{self, Binner, Blender, Depth, Footprints, ImageGradients, Order, Part, Wanted};
use pyo3::prelude::*;

use super::scene::{CameraArguments, HeldCameras, HeldSplats, SplatArguments};
use super::tiles::HeldBoxes;
use super::{Capsule, Held, give, give_flat, give_if};
use crate::array::Array;
use crate::error::Result;
use crate::queue::Queue;

/// All that blending reads but the order of binned rows.
#[derive(FromPyObject)]
pub struct Layers<'py>(
    /// The images' shape but for their height and width, their size, the colours' channels, and whether a channel
    /// of depth follows and is expected.
    (Vec<usize>, [u32; 2], usize, bool, bool),
    /// Centres, conics or normals, maps, opacities, colours, depths and backgrounds.
    (Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>),
    /// For ellipsoids.
    Option<(SplatArguments<'py>, CameraArguments<'py>)>,
    /// For lists of whole tiles: their side and grid, starts, rows and mask.
    Option<(u32, [u32; 2], Capsule<'py>, Capsule<'py>, Capsule<'py>)>,
);

/// The side and the grid, the starts and the rows, and the mask.
type HeldTiles<'a> = (u32, [u32; 2], [Held<'a, u32>; 2], Held<'a, u8>);

struct HeldLayers<'a> {
    centres: Held<'a, [f32; 2]>,
    vectors: Held<'a, [f32; 3]>,
    maps: Option<Held<'a, [f32; 9]>>,
    opacities: Held<'a, f32>,
    colors: Held<'a, f32>,
    depths: Held<'a, f32>,
    backgrounds: Held<'a, f32>,
    space: Option<(HeldSplats<'a>, HeldCameras<'a>)>,
    tiles: Option<HeldTiles<'a>>,
}

impl<'a> HeldLayers<'a> {
    fn new(queue: &Queue, Layers(_, rows, space, tiles): &'a Layers) -> Result<Self> {
        let (centres, vectors, maps, opacities, colors, depths, backgrounds) = rows;
        Ok(Self {
            centres: Held::new(queue, "means2d", centres)?,
            vectors: Held::new(queue, "conics", vectors)?,
            maps: maps.is_some().then(|| Held::new(queue, "ray_transforms", maps)).transpose()?,
            opacities: Held::new(queue, "opacities", opacities)?,
            colors: Held::new(queue, "colors", colors)?,
            depths: Held::new(queue, "depths", depths)?,
            backgrounds: Held::new(queue, "backgrounds", backgrounds)?,
            space: match space {
                Some((splats, cameras)) => {
                    Some((HeldSplats::new(queue, splats)?, HeldCameras::new(queue, cameras)?))
                }
                None => None,
            },
            tiles: match tiles {
                Some((tile, grid, starts, rows, enabled)) => {
                    let lists =
                        [Held::new(queue, "isect_offsets", starts)?, Held::new(queue, "flatten_ids", rows)?];
                    Some((*tile, *grid, lists, Held::new(queue, "masks", enabled)?))
                }
                None => None,
            },
        })
    }

    fn view(
        &'a self,
        Layers((outer, size, channels, has_depth, is_expected), ..): &Layers,
        binned: In<'a, u32>,
    ) -> Blender<'a> {
        let (centres, vectors, opacities) = (self.centres.view(), self.vectors.view(), self.opacities.view());
        let footprints = match (&self.space, &self.maps) {
            (Some((splats, cameras)), _) => {
                Footprints::Ellipsoids { splats: splats.view(), cameras: cameras.view(), opacities }
            }
            (None, Some(maps)) => {
                Footprints::Surfels { centres, maps: maps.view(), normals: vectors, opacities }
            }
            (None, None) => Footprints::Ellipses { centres, conics: vectors, opacities },
        };
        let order = self.tiles.as_ref().map_or(
            Order::Binned(binned),
            |&(tile, grid, [ref starts, ref rows], ref enabled)| Order::Tiles {
                tile,
                grid,
                starts: starts.view(),
                rows: rows.view(),
                enabled: enabled.view(),
            },
        );
        let mut blender =
            Blender::new(outer.iter().product(), *size, footprints, order, self.colors.view(), *channels);
        (blender.backgrounds, blender.depths) = (self.backgrounds.view(), self.depths.view());
        blender.depth = match (has_depth, is_expected) {
            (false, _) => Depth::None,
            (true, false) => Depth::Accumulated,
            (true, true) => Depth::Expected,
        };
        blender
    }
}

/// The fields of `Images` in their order, and the order of the rows if it was binned here and a trace is kept.
///
/// `boxes` has the radii, the images of packed rows, the side of a tile, and whether the boxes are tight.
/// `binned` is an order that is known already.
#[pyfunction]
pub fn splat_blend(
    py: Python<'_>,
    queue: &Queue,
    layers: Layers,
    boxes: Option<(Capsule, Capsule, u32, bool)>,
    binned: Capsule,
    keeps_trace: bool,
) -> Result<[Option<Array>; 7]> {
    let (held, binned) = (HeldLayers::new(queue, &layers)?, Held::new(queue, "order", &binned)?);
    let blender = held.view(&layers, binned.view());
    let Blender { images, size, footprints, .. } = blender;
    let binning = match &boxes {
        &Some((ref radii, ref row_images, tile, has_tight_boxes)) => {
            let boxes = HeldBoxes::new(queue, [radii, &layers.1.0, &layers.1.5, row_images])?;
            Some((Binner { images, size, tile, has_tight_boxes }, boxes))
        }
        None => None,
    };
    let (shape, is_surface) =
        ([&layers.0.0[..], &[size[1] as usize, size[0] as usize]].concat(), held.maps.is_some());
    queue.run(py, || {
        let order = binning
            .as_ref()
            .map(|(binner, boxes)| binner.bin(&queue.device, boxes.view(), &footprints))
            .transpose()?;
        let mut blender = blender;
        blender.order = order.as_ref().map_or(blender.order, |order| Order::Binned(order.view()));
        let (images, channels) = (blender.blend(&queue.device, keeps_trace)?, blender.channels());
        Ok([
            Some(give(queue, images.colors, &shape, &[channels])?),
            Some(give(queue, images.alphas, &shape, &[1])?),
            give_if(queue, is_surface, images.normals, &shape, &[3])?,
            give_if(queue, is_surface, images.distortions, &shape, &[1])?,
            give_if(queue, is_surface, images.medians, &shape, &[1])?,
            give_flat(queue, keeps_trace, images.trace)?,
            order.map_or(Ok(None), |order| give_flat(queue, keeps_trace, order))?,
        ])
    })
}

/// The first and the past-last column of a part of the table.
type Span = Option<(usize, usize)>;

/// The table with the rows' `shape`, where it has each `Part` in their order, and the flat gradients of the
/// backgrounds, means, quaternions, scales and poses.
///
/// `kept` has the trace and any order, and `by` the gradients of the five kinds of images.
#[pyfunction]
pub fn splat_blend_backward(
    py: Python<'_>,
    queue: &Queue,
    layers: Layers,
    kept: [Capsule; 2],
    by: [Capsule; 5],
    wants: (bool, bool, bool),
    shape: Vec<usize>,
) -> Result<(Array, [Span; 8], [Option<Array>; 5])> {
    let (held, floats) =
        (HeldLayers::new(queue, &layers)?, |capsule| Held::<f32>::new(queue, "gradient", capsule));
    let (trace, order, normals) =
        (floats(&kept[0])?, Held::new(queue, "order", &kept[1])?, Held::new(queue, "gradient", &by[2])?);
    let [colors, alphas, distortions, medians] =
        [floats(&by[0])?, floats(&by[1])?, floats(&by[3])?, floats(&by[4])?];
    let by = ImageGradients {
        colors: colors.view(),
        alphas: alphas.view(),
        normals: normals.view(),
        distortions: distortions.view(),
        medians: medians.view(),
    };
    let (blender, trace, mut wanted, in_space) =
        (held.view(&layers, order.view()), trace.view(), Wanted::default(), held.space.is_some());
    (wanted.backgrounds, wanted.poses, wanted.sizes) = wants;
    queue.run(py, || {
        use Part::*;
        let by = blender.backward(&queue.device, trace, &by, wanted)?;
        let spans = [Centres, Vectors, Maps, Opacities, Colors, Depths, Sizes, Shifts].map(|wanted| {
            let found = by.parts.iter().find(|(part, columns)| *part == wanted && !columns.is_empty());
            found.map(|(_, columns)| (columns.start, columns.end))
        });
        let len = by.means.len();
        let others = [
            give_flat(queue, wanted.backgrounds, by.backgrounds)?,
            give_if(queue, in_space, by.means, &[len], &[3])?,
            give_if(queue, in_space, by.quats, &[len], &[4])?,
            give_if(queue, in_space, by.scales, &[len], &[3])?,
            give_flat(queue, in_space && wanted.poses, by.poses)?,
        ];
        Ok((give(queue, by.table, &shape, &[by.stride])?, spans, others))
    })
}

/// The splat and the pixel of each hit within a part of each tile's list.
#[pyfunction]
pub fn splat_hits(
    py: Python<'_>,
    queue: &Queue,
    layers: Layers,
    part: (u32, u32),
    lights: Capsule,
) -> Result<[Option<Array>; 2]> {
    let (held, lights) = (HeldLayers::new(queue, &layers)?, Held::new(queue, "transmittances", &lights)?);
    let (blender, lights) = (held.view(&layers, In::EMPTY), lights.view());
    queue.run(py, || {
        let (splats, pixels) = splat::list_hits(&queue.device, &blender, part.0..part.1, lights)?;
        Ok([give_flat(queue, true, splats)?, give_flat(queue, true, pixels)?])
    })
}
