//! Projects one splat into one image in each lane.
//!
//! Packed rows take two passes, which cost less than room for dense ones: the first only finds who is seen.

use any3d_device::{GroupKernel, Lane, Out, SharedMemory, arguments, entry_point};

use super::{Ewa, Footprint, Gaussian, Gaussians, Projection, Surfel, Unscented, Views};
use crate::{ROW_LANES, Rows};

arguments! {
    /// What a launch writes.
    pub enum Pass {
        /// `seen` and every row, with zeros for the splats that are not.
        Dense,
        /// `seen` and `counts`.
        Survey,
        /// The rows of the splats that a survey saw, and their `images` and `splats`.
        Packed,
    }
}

arguments! {
    /// Finds footprints, with a group for each [`ROW_LANES`] splats of each image.
    pub struct Project<'a, P: Projection> {
        /// How.
        pub projection: P,
        /// Of what.
        pub gaussians: Gaussians<'a>,
        /// For whom.
        pub views: Views<'a>,
        /// Where to.
        pub rows: Rows<'a>,
        /// Which of the outputs below are written.
        pub pass: Pass,
        /// For [`Rows::seen`].
        pub seen: Out<'a, u32>,
        /// The number of bits in each of its words.
        pub counts: Out<'a, u32>,
        /// Half the size of a box around each footprint, in pixels.
        pub radii: Out<'a, [i32; 2]>,
        /// The middle of that box.
        pub centres: Out<'a, [f32; 2]>,
        /// The mean's z for the camera.
        pub depths: Out<'a, f32>,
        /// With the compensation for the blur.
        pub opacities: Out<'a, f32>,
        /// Conics, or the normals of surfels.
        pub vectors: Out<'a, [f32; 3]>,
        /// The maps of surfels.
        pub maps: Out<'a, [f32; 9]>,
        /// Each packed row's image.
        pub images: Out<'a, u64>,
        /// Each packed row's splat in its batch.
        pub splats: Out<'a, u64>,
    }
}

impl<P: Projection> Project<'_, P> {
    /// Says whether the splat is seen.
    #[inline(always)]
    fn visit(&self, image: u32, splat: u32) -> bool {
        let Some(row) = self.rows.row(image, splat) else { return false };
        let gaussian = (&self.gaussians, self.rows.source(image, splat));
        let found = self.projection.project(&self.views, image, &gaussian);
        if self.pass != Pass::Survey {
            let opacity = if found.is_some() && self.views.keeps_opacity {
                gaussian.opacity().unwrap_or(1.0)
            } else {
                1.0
            };
            self.write(row, &found.unwrap_or_default(), opacity);
        }
        if self.pass == Pass::Packed {
            self.images.set(row, image as u64);
            self.splats.set(row, splat as u64);
        }
        found.is_some()
    }

    #[inline(always)]
    fn write(&self, row: usize, footprint: &Footprint, opacity: f32) {
        let Footprint { radii, centre, depth, compensation, shape, normal } = *footprint;
        self.radii.set(row, [radii[0] as i32, radii[1] as i32]);
        self.centres.set(row, centre);
        self.depths.set(row, depth);
        self.opacities.set(row, opacity * compensation);
        self.vectors.set(row, if P::IS_SURFEL { normal } else { shape.x }.to_array());
        if P::IS_SURFEL {
            self.maps.set(row, bytemuck::cast(shape));
        }
    }

    #[inline(always)]
    fn record(&self, image: u32, splat: u32, bits: u32) {
        if self.pass != Pass::Packed {
            self.seen.set(self.rows.word(image, splat), bits);
        }
        if self.pass == Pass::Survey {
            self.counts.set(self.rows.word(image, splat), bits.count_ones());
        }
    }
}

impl<P: Projection> GroupKernel for Project<'_, P> {
    const LANES: u32 = ROW_LANES;
    const REGISTERS: u32 = P::REGISTERS;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (image, first) = self.rows.locate(lane.group());
        let seen = lane.ballot(self.visit(image, first + lane.index()));
        if lane.index().is_multiple_of(32) {
            self.record(image, first + lane.index(), (seen >> lane.index_in_wave()) as u32);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (image, first) = self.rows.locate(group);
        for first in (first..first + ROW_LANES).step_by(32) {
            let mut bits = 0;
            for bit in 0..32 {
                bits |= (self.visit(image, first + bit) as u32) << bit;
            }
            self.record(image, first, bits);
        }
    }
}

entry_point!(group project_ewa: Project<'_, Ewa>);
entry_point!(group project_surfel: Project<'_, Surfel>);
entry_point!(group project_unscented: Project<'_, Unscented<'_>>);
