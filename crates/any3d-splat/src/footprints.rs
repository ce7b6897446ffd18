//! The shapes that rows are blended as, and the choice of a kernel for them.

use any3d_runtime::{Device, In, Result};
use any3d_splat_kernels::shape::{Ellipsoids, Origins};

use crate::cameras::Prepared;
use crate::{CameraModel, Cameras, Shutter, Splats, check};

/// Where each row has how much alpha. See [`Projected`](crate::Projected) for the arrays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, clippy::large_enum_variant)]
pub enum Footprints<'a> {
    /// 3DGS: Gaussians in the image. The conics must be positive definite.
    Ellipses { centres: In<'a, [f32; 2]>, conics: In<'a, [f32; 3]>, opacities: In<'a, f32> },
    /// 2DGS: Gaussians in planes.
    Surfels {
        centres: In<'a, [f32; 2]>,
        maps: In<'a, [f32; 9]>,
        normals: In<'a, [f32; 3]>,
        opacities: In<'a, f32>,
    },
    /// 3DGUT: Gaussians in space, along each pixel's ray. Rows are dense, and the splats' own opacities are unused.
    Ellipsoids { splats: Splats<'a>, cameras: Cameras<'a>, opacities: In<'a, f32> },
}

impl<'a> Footprints<'a> {
    fn opacities(&self) -> In<'a, f32> {
        let (Self::Ellipses { opacities, .. }
        | Self::Surfels { opacities, .. }
        | Self::Ellipsoids { opacities, .. }) = *self;
        opacities
    }

    pub(crate) fn rows(&self) -> usize {
        self.opacities().len()
    }

    pub(crate) fn is_surface(&self) -> bool {
        matches!(self, Self::Surfels { .. })
    }

    pub(crate) fn check(&self, device: &Device, images: usize, size: [u32; 2]) -> Result<()> {
        let rows = check::product("opacities", "rows", &[self.rows()])?;
        device.check_owns("opacities", &self.opacities())?;
        match *self {
            Self::Ellipses { centres, conics, .. } => {
                check::exactly(device, "centres", centres, rows)?;
                check::exactly(device, "conics", conics, rows)
            }
            Self::Surfels { centres, maps, normals, .. } => {
                check::exactly(device, "centres", centres, rows)?;
                check::exactly(device, "maps", maps, rows)?;
                check::exactly(device, "normals", normals, rows)
            }
            Self::Ellipsoids { splats, cameras, opacities } => {
                cameras.check(device)?;
                check::that(cameras.poses.len() == images && cameras.size == size, "cameras", || {
                    "are not the images'".into()
                })?;
                check::exactly(device, "quats", splats.quats, splats.means.len())?;
                check::exactly(device, "opacities", opacities, images * splats.check(device, images)?.splats)
            }
        }
    }
}

pub(crate) fn is_central(cameras: &Cameras) -> bool {
    cameras.shutter == Shutter::Global && cameras.model != CameraModel::Orthographic
}

pub(crate) fn ellipsoids<'a, O: Origins + Default>(
    Splats { batches, means, quats, scales, .. }: Splats<'a>,
    (cameras, prepared): (&Cameras, &'a Prepared),
    opacities: In<'a, f32>,
) -> Ellipsoids<'a, O> {
    let each = |count: usize| check::divisor(count / batches.max(1));
    let (lenses, splats, cameras) = (cameras.lenses(prepared), each(means.len()), each(cameras.poses.len()));
    Ellipsoids { lenses, means, quats, scales, opacities, splats, cameras, origins: O::default() }
}

/// Calls `$launch(shape, width, first channel)` for each pass over a blender's channels, with the narrowest kernel that fits.
macro_rules! for_each_pass {
    ($device:expr, $blender:expr, $launch:ident) => {{
        use any3d_splat_kernels::blend::{Narrow, Rgb, SURFACE_FEATURES, Surface, Wide, Width};
        use any3d_splat_kernels::shape::{Central, Ellipses, Scattered, Surfels};
        use $crate::footprints::{Footprints, ellipsoids, is_central};

        let channels = $blender.channels();
        let step = Wide::FEATURES - if $blender.footprints.is_surface() { SURFACE_FEATURES } else { 0 };
        let prepared = match &$blender.footprints {
            Footprints::Ellipsoids { cameras, .. } => cameras.prepare($device)?,
            _ => $device.allocate(0)?,
        };
        for first in (0..channels).step_by(step) {
            let is_narrow = channels - first <= Narrow::FEATURES;
            match $blender.footprints {
                Footprints::Ellipses { centres, conics, opacities } => {
                    let shape = Ellipses { centres, conics, opacities };
                    match is_narrow {
                        true if [channels, $blender.color_channels] == [Rgb::FEATURES; 2] => {
                            $launch!(shape, Rgb::default(), first)
                        }
                        true => $launch!(shape, Narrow::default(), first),
                        false => $launch!(shape, Wide::default(), first),
                    }
                }
                Footprints::Surfels { centres, maps, opacities, .. } => match is_narrow {
                    true => $launch!(Surfels { centres, maps, opacities }, Surface::default(), first),
                    false => $launch!(Surfels { centres, maps, opacities }, Wide::default(), first),
                },
                Footprints::Ellipsoids { splats, cameras, opacities } => {
                    let lenses = (&cameras, &prepared);
                    match is_narrow {
                        true if is_central(&cameras) => {
                            $launch!(
                                ellipsoids::<Central>(splats, lenses, opacities),
                                Narrow::default(),
                                first
                            )
                        }
                        true => $launch!(
                            ellipsoids::<Scattered>(splats, lenses, opacities),
                            Narrow::default(),
                            first
                        ),
                        false => $launch!(
                            ellipsoids::<Scattered>(splats, lenses, opacities),
                            Wide::default(),
                            first
                        ),
                    }
                }
            }?;
        }
    }};
}

pub(crate) use for_each_pass;
