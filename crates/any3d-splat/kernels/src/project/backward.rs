//! The gradients of projection. A lane sums over the images of its splat, so only poses need atomics.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{Element, GroupKernel, Lane, Out, SharedMemory, SoloLane, arguments, entry_point};

use super::{Differentiable, Ewa, Footprint, Gaussian, Gaussians, Pull, Surfel, Views};
use crate::{Columns, ROW_LANES, Rows};

arguments! {
    /// Takes a group for each [`ROW_LANES`] splats of each batch. Outputs that are empty are left out.
    pub struct ProjectBackward<'a, P: Differentiable> {
        /// As in the forward pass.
        pub projection: P,
        /// As in the forward pass.
        pub gaussians: Gaussians<'a>,
        /// As in the forward pass.
        pub views: Views<'a>,
        /// As the forward pass found them.
        pub rows: Rows<'a>,
        /// Two for each row.
        pub by_centres: Columns<'a>,
        /// One for each row.
        pub by_depths: Columns<'a>,
        /// One for each row.
        pub by_row_opacities: Columns<'a>,
        /// Three for each row: of conics, or of the normals of surfels.
        pub by_vectors: Columns<'a>,
        /// Nine for each row of a surfel.
        pub by_maps: Columns<'a>,
        /// Whether the four outputs below have an element for each packed row, and not for each splat.
        pub is_sparse: bool,
        /// Whether `by_means` holds the colours' part already.
        pub adds_to_means: bool,
        /// An output.
        pub by_means: Out<'a, [f32; 3]>,
        /// An output.
        pub by_quats: Out<'a, [f32; 4]>,
        /// An output.
        pub by_scales: Out<'a, [f32; 3]>,
        /// An output.
        pub by_covariances: Out<'a, [f32; 6]>,
        /// An output for each splat.
        pub by_opacities: Out<'a, f32>,
        /// Sixteen for each image, which are added to.
        pub by_poses: Out<'a, f32>,
    }
}

/// Sets an element or adds to it, unless the output is not wanted.
#[inline(always)]
fn put<const N: usize>(output: Out<[f32; N]>, index: usize, mut values: [f32; N], adds: bool)
where
    [f32; N]: Element,
{
    if output.is_empty() {
        return;
    }
    if adds {
        let earlier = output.get(index);
        (0..N).for_each(|at| values[at] += earlier[at]);
    }
    output.set(index, values);
}

impl<P: Differentiable> ProjectBackward<'_, P> {
    /// The gradients from one row, with that of the splat's opacity.
    #[inline(always)]
    fn pull(&self, image: u32, source: usize, row: usize) -> (Pull, f32) {
        let (vector, by_opacity) = (Vec3::from(self.by_vectors.get(row)), self.by_row_opacities.at(row, 0));
        let splat = (&self.gaussians, source);
        let by = Footprint {
            radii: [0.0; 2],
            centre: self.by_centres.get(row),
            depth: self.by_depths.at(row, 0),
            compensation: by_opacity
                * if self.views.keeps_opacity { splat.opacity().unwrap_or(1.0) } else { 1.0 },
            shape: if P::IS_SURFEL {
                bytemuck::cast(self.by_maps.get::<9>(row))
            } else {
                Mat3 { x: vector, ..Mat3::ZERO }
            },
            normal: vector,
        };
        let pull = self.projection.pull(&self.views, image, &splat, &by);
        (pull, by_opacity * pull.compensation)
    }

    #[inline(always)]
    fn write(
        &self,
        index: usize,
        Pull { mean, quat, scale, covariance: Mat3 { x, y, z }, .. }: Pull,
        adds: bool,
    ) {
        put(self.by_means, index, mean.to_array(), adds || self.adds_to_means);
        put(self.by_quats, index, quat.to_array(), adds);
        put(self.by_scales, index, scale.to_array(), adds);
        put(self.by_covariances, index, [x.x, x.y + y.x, x.z + z.x, y.y, y.z + z.y, z.z], adds);
    }

    /// Summing in the outputs costs nothing for one image, and spares the registers of the sums.
    #[inline(always)]
    fn visit(&self, lane: &impl Lane, batch: u32, splat: u32) {
        let (source, images) = (self.rows.dense(batch, splat), self.rows.images(batch));
        for image in images.clone() {
            let (row, adds) = (self.rows.row(image, splat), image > images.start);
            let (pull, by_opacity) = match row {
                Some(row) => self.pull(image, source, row),
                None => Default::default(),
            };
            if !self.by_poses.is_empty() && lane.ballot(row.is_some()) != 0 {
                pull.pose.add_to(lane, self.by_poses, image);
            }
            if row.is_some() || !adds && splat < self.rows.splats {
                put(self.by_opacities.cast(), source, [by_opacity], adds);
                if let Some(index) = if self.is_sparse { row } else { Some(source) } {
                    let pull = if row.is_some() { P::finish(&(&self.gaussians, source), pull) } else { pull };
                    self.write(index, pull, adds && !self.is_sparse);
                }
            }
        }
    }
}

impl<P: Differentiable> GroupKernel for ProjectBackward<'_, P> {
    const LANES: u32 = ROW_LANES;
    const REGISTERS: u32 = 80;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (batch, first) = self.rows.locate(lane.group());
        self.visit(lane, batch, first + lane.index());
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (batch, first) = self.rows.locate(group);
        for splat in first..first + ROW_LANES {
            self.visit(&SoloLane { group }, batch, splat);
        }
    }
}

entry_point!(group project_ewa_backward: ProjectBackward<'_, Ewa>);
entry_point!(group project_surfel_backward: ProjectBackward<'_, Surfel>);
