//! From the gradients of rows to those of the scene.

use any3d_device::Entry;
use any3d_runtime::{Buffer, Device, Element, Out, Result};
use any3d_splat_kernels::Rows;
use any3d_splat_kernels::color::{CopyColorsBackward, PlainLayout};
use any3d_splat_kernels::project::{Differentiable, Ewa, ProjectBackward, Surfel};

use crate::colors::lanes;
use crate::scene::Sizes;
use crate::{Colors, Columns, KERNELS, Method, Projector, Scene, Visibility, check};

/// The gradients of the fields of [`Projected`](crate::Projected). Those that are empty are zeros.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct RowGradients<'a> {
    pub centres: Columns<'a>,
    pub depths: Columns<'a>,
    pub opacities: Columns<'a>,
    pub vectors: Columns<'a>,
    pub maps: Columns<'a>,
    pub colors: Columns<'a>,
}

/// Which gradients to find. By default, all of the splats' and no others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wanted {
    /// Those of the means.
    pub means: bool,
    /// Those of the quaternions and scales, or of the covariances.
    pub extents: bool,
    /// Those of the opacities.
    pub opacities: bool,
    /// Those of the colours.
    pub colors: bool,
    /// Those of the poses and any end poses.
    pub poses: bool,
    /// Those of the backgrounds.
    pub backgrounds: bool,
    /// For each row, the sum over pixels of the size of its centre's gradient.
    pub sizes: bool,
    /// Whether those of means and extents come for each packed row, and not for each splat.
    pub is_sparse: bool,
}

impl Default for Wanted {
    fn default() -> Self {
        Self {
            means: true,
            extents: true,
            opacities: true,
            colors: true,
            poses: false,
            backgrounds: false,
            sizes: false,
            is_sparse: false,
        }
    }
}

/// The gradients of the arrays of a [`Scene`], in their shapes. Those that are not wanted are empty.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct SceneGradients {
    pub means: Buffer<[f32; 3]>,
    pub quats: Buffer<[f32; 4]>,
    pub scales: Buffer<[f32; 3]>,
    pub covariances: Buffer<[f32; 6]>,
    pub opacities: Buffer<f32>,
    pub colors: Buffer<f32>,
    /// Sixteen for each image.
    pub poses: Buffer<f32>,
    /// Sixteen for each image.
    pub end_poses: Buffer<f32>,
}

impl SceneGradients {
    fn new(device: &Device, scene: &Scene, sizes: Sizes, rows: usize, wanted: Wanted) -> Result<Self> {
        let Scene { splats, colors, cameras, .. } = scene;
        let len = if wanted.is_sparse { rows } else { splats.means.len() };
        // With no camera, no kernel runs.
        fn make<T: Element>(device: &Device, sizes: Sizes, len: usize, is_wanted: bool) -> Result<Buffer<T>> {
            let len = if is_wanted { len } else { 0 };
            if sizes.cameras == 0 { device.zeros(len) } else { device.allocate(len) }
        }
        let is_oriented = splats.covariances.is_empty();
        Ok(Self {
            means: make(device, sizes, len, wanted.means)?,
            quats: make(device, sizes, len, wanted.extents && is_oriented)?,
            scales: make(device, sizes, len, wanted.extents && is_oriented)?,
            covariances: make(device, sizes, len, wanted.extents && !is_oriented)?,
            opacities: make(device, sizes, splats.opacities.len(), wanted.opacities)?,
            colors: make(device, sizes, colors.values.len(), wanted.colors)?,
            poses: device.zeros(16 * cameras.poses.len() * wanted.poses as usize)?,
            end_poses: device.zeros(16 * cameras.end_poses.len() * wanted.poses as usize)?,
        })
    }
}

impl Projector {
    /// The scene's gradients, from those of the rows that [`Self::project`] gave for it.
    pub fn backward(
        &self,
        device: &Device,
        scene: &Scene,
        visibility: Visibility,
        by: &RowGradients,
        wanted: Wanted,
    ) -> Result<SceneGradients> {
        let (sizes, Visibility { seen, starts, rows: len }) = (self.check(device, scene)?, visibility);
        check::exactly(device, "seen", seen, sizes.words())?;
        check::exactly(device, "starts", starts, if self.is_packed { sizes.words() } else { 0 })?;
        check::that(self.is_packed || len == sizes.images() * sizes.splats, "rows", || {
            "is not the scene's".into()
        })?;
        check::that(self.is_packed || !wanted.is_sparse, "is_sparse", || "needs packed rows".into())?;
        let RowGradients { centres, depths, opacities, vectors, maps, colors } = *by;
        for (columns, width) in [
            (centres, 2),
            (depths, 1),
            (opacities, 1),
            (vectors, 3),
            (maps, 9),
            (colors, scene.colors.channels()),
        ] {
            check::columns(device, "by", columns, len, width)?;
        }
        let mut outputs = SceneGradients::new(device, scene, sizes, len, wanted)?;
        if sizes.cameras == 0 {
            return Ok(outputs);
        }

        let rows = sizes.rows(seen, starts);
        // Without its own factor, a row's opacity does not depend on the splat's.
        let wanted_opacities = outputs.opacities.len() * self.keeps_opacity as usize;
        if !self.keeps_opacity {
            device.clear(outputs.opacities.out())?;
        }
        let adds_to_means = scene.color_gradients(device, (sizes, rows), colors, wanted, &mut outputs)?;
        macro_rules! launch {
            ($projection:expr) => {
                launch(
                    device,
                    sizes,
                    ProjectBackward {
                        projection: $projection,
                        gaussians: scene.splats.gaussians(),
                        views: self.views(&scene.cameras),
                        rows,
                        by_centres: centres,
                        by_depths: depths,
                        by_row_opacities: opacities,
                        by_vectors: vectors,
                        by_maps: maps,
                        is_sparse: wanted.is_sparse,
                        adds_to_means,
                        by_means: outputs.means.out(),
                        by_quats: outputs.quats.out(),
                        by_scales: outputs.scales.out(),
                        by_covariances: outputs.covariances.out(),
                        by_opacities: outputs.opacities.out().slice(0..wanted_opacities),
                        by_poses: outputs.poses.out(),
                    },
                )
            };
        }
        match self.method {
            Method::Ewa => launch!(Ewa { model: scene.cameras.model }),
            Method::Surfel => launch!(Surfel { has_world_normals: self.has_world_normals }),
            Method::Unscented(_) => {
                if !adds_to_means {
                    device.clear(outputs.means.out())?;
                }
                device.clear(outputs.quats.out())?;
                device.clear(outputs.scales.out())?;
                self.opacity_gradients(
                    device,
                    scene,
                    (sizes, rows),
                    opacities,
                    outputs.opacities.out().slice(0..wanted_opacities),
                )
            }
        }?;
        Ok(outputs)
    }

    /// Where footprints have no gradient, a row's opacity is a copy of its splat's, times any compensation.
    fn opacity_gradients(
        &self,
        device: &Device,
        scene: &Scene,
        (sizes, rows): (Sizes, Rows),
        by_rows: Columns,
        output: Out<f32>,
    ) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let (bare, compensating) =
            (Scene { colors: Colors::NONE, ..*scene }, Self { keeps_opacity: false, ..*self });
        let factors = if self.is_antialiased {
            compensating.project(device, &bare)?.opacities
        } else {
            device.allocate(0)?
        };
        let layout = PlainLayout { channels: check::divisor(1), is_per_image: false, rows };
        let kernel =
            CopyColorsBackward { layout, by_colors: by_rows, factors: factors.view(), by_values: output };
        device.map(&KERNELS, lanes(sizes.batches, sizes), kernel)
    }
}

fn launch<'a, P: Differentiable>(device: &Device, sizes: Sizes, kernel: ProjectBackward<'a, P>) -> Result<()>
where
    ProjectBackward<'a, P>: Entry,
{
    device.groups(&KERNELS, sizes.batches * sizes.groups, kernel)
}
