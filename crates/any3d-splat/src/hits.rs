//! Which rows each pixel blends, for callers that composite by themselves.

use std::ops::Range;

use any3d_device::Entry;
use any3d_primitives::exclusive_scan;
use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_splat_kernels::binning::BLOCK;
use any3d_splat_kernels::blend::{GROUP_BLOCKS, ListHits};
use any3d_splat_kernels::shape::{Ellipses, Shape, Surfels};

use crate::{Blender, Footprints, KERNELS, Order, blend, check};

type Hits = (Buffer<u64>, Buffer<u64>);

/// The splat and the pixel of each hit within a `part` of each tile's list, by pixels and then from the front.
///
/// Rows are dense ellipses or surfels, whose colours are unused. `lights` has the light that reaches that part in each pixel.
pub fn list_hits(device: &Device, blender: &Blender, part: Range<u32>, lights: In<f32>) -> Result<Hits> {
    check::that(matches!(blender.order, Order::Tiles { .. }), "order", || "must list whole tiles".into())?;
    blender.footprints.check(device, blender.images, blender.size)?;
    match blender.footprints {
        Footprints::Ellipses { centres, conics, opacities } => {
            run(device, blender, Ellipses { centres, conics, opacities }, part, lights)
        }
        Footprints::Surfels { centres, maps, opacities, .. } => {
            run(device, blender, Surfels { centres, maps, opacities }, part, lights)
        }
        Footprints::Ellipsoids { .. } => Err(Error::argument("footprints", "must be ellipses or surfels")),
    }
}

fn run<S: Shape>(
    device: &Device,
    blender: &Blender,
    shape: S,
    part: Range<u32>,
    lights: In<f32>,
) -> Result<Hits>
where
    for<'a> ListHits<'a, S>: Entry,
{
    let (canvas, groups) = blend::canvas(blender.images, blender.size)?;
    check::exactly(device, "lights", lights, canvas.pixels)?;
    let blank = ListHits {
        shape,
        canvas,
        lists: blender.order.lists(device, blender.images, blender.size)?.0,
        part: [part.start, part.end],
        lights,
        splats: check::divisor(shape.rows() / blender.images.max(1)),
        counts: Out::EMPTY,
        starts: In::EMPTY,
        hit_splats: Out::EMPTY,
        hit_pixels: Out::EMPTY,
    };
    let (mut counts, indices) =
        (device.allocate(canvas.pixels)?, groups * (GROUP_BLOCKS * BLOCK * BLOCK) as usize);
    device.map(&KERNELS, indices, ListHits { counts: counts.out(), ..blank })?;
    let (starts, total) = exclusive_scan(device, counts.view())?;
    let total = total.wait()? as usize;
    let (mut splats, mut pixels) = (device.allocate(total)?, device.allocate(total)?);
    device.map(
        &KERNELS,
        indices,
        ListHits { starts: starts.view(), hit_splats: splats.out(), hit_pixels: pixels.out(), ..blank },
    )?;
    Ok((splats, pixels))
}
