//! The gradients of projection. A lane sums over the images of its splat, so only poses need atomics.

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{Element, GroupKernel, Lane, Out, SharedMemory, SoloLane, arguments, entry_point};

use super::{Ewa, Footprint, Projection, Pull, Scene, Surfel, Unscented};
use crate::pose::PoseGradient;
use crate::{Columns, ROW_LANES, Rows};

arguments! {
    /// Takes a group for each [`ROW_LANES`] splats of each batch. Outputs that are empty are left out.
    pub struct ProjectBackward<'a, P: Projection> {
        /// As in the forward pass.
        pub projection: P,
        /// As in the forward pass.
        pub scene: Scene<'a>,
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

#[inline(always)]
fn set_if_wanted<T: Element>(output: Out<T>, index: usize, value: T) {
    if !output.is_empty() {
        output.set(index, value);
    }
}

impl<P: Projection> ProjectBackward<'_, P> {
    /// The gradients from one row, with that of the splat's opacity.
    #[inline(always)]
    fn pull(&self, image: u32, source: usize, row: usize) -> (Pull, f32) {
        let (vector, by_opacity) = (Vec3::from(self.by_vectors.get(row)), self.by_row_opacities.at(row, 0));
        let by = Footprint {
            radii: [0.0; 2],
            centre: self.by_centres.get(row),
            depth: self.by_depths.at(row, 0),
            compensation: by_opacity
                * if self.scene.keeps_opacity { self.scene.opacity(source) } else { 1.0 },
            shape: if P::IS_SURFEL {
                bytemuck::cast(self.by_maps.get::<9>(row))
            } else {
                Mat3 { x: vector, ..Mat3::ZERO }
            },
            normal: vector,
        };
        let pull = self.projection.pull(&self.scene, image, source, &by);
        (pull, by_opacity * pull.compensation)
    }

    #[inline(always)]
    fn write(&self, index: usize, Pull { mean, quat, scale, covariance: Mat3 { x, y, z }, .. }: Pull) {
        let earlier = if self.adds_to_means { self.by_means.get(index).into() } else { Vec3::ZERO };
        set_if_wanted(self.by_means, index, (earlier + mean).to_array());
        set_if_wanted(self.by_quats, index, quat.to_array());
        set_if_wanted(self.by_scales, index, scale.to_array());
        set_if_wanted(self.by_covariances, index, [x.x, x.y + y.x, x.z + z.x, y.y, y.z + z.y, z.z]);
    }

    #[inline(always)]
    fn visit(&self, lane: &impl Lane, batch: u32, splat: u32) {
        let (source, mut sum, mut by_opacity) = (self.rows.dense(batch, splat), Pull::default(), 0.0);
        for image in self.rows.images(batch) {
            let (row, mut pose) = (self.rows.row(image, splat), PoseGradient::default());
            if let Some(row) = row {
                let (pull, more) = self.pull(image, source, row);
                if self.is_sparse {
                    self.write(row, pull);
                }
                (sum.mean, sum.quat, sum.scale) =
                    (sum.mean + pull.mean, sum.quat + pull.quat, sum.scale + pull.scale);
                (sum.covariance, by_opacity, pose) =
                    (sum.covariance + pull.covariance, by_opacity + more, pull.pose);
            }
            if !self.by_poses.is_empty() && lane.ballot(row.is_some()) != 0 {
                pose.add_to(lane, self.by_poses, image);
            }
        }
        if splat < self.rows.splats {
            set_if_wanted(self.by_opacities, source, by_opacity);
            if !self.is_sparse {
                self.write(source, sum);
            }
        }
    }
}

impl<P: Projection> GroupKernel for ProjectBackward<'_, P> {
    const LANES: u32 = ROW_LANES;
    const REGISTERS: u32 = 128;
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
entry_point!(group project_unscented_backward: ProjectBackward<'_, Unscented<'_>>);
