//! Activation, projection and colour for one camera, with a splat at each index.

use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use any3d_splat_kernels::project::{Ewa, Footprint, Projection, Surfel, Unscented, Views};

use super::Sight;
use crate::table::{Layout, Shape};

arguments! {
    /// Writes the row of each splat that the first of the views sees, and radii of zero for the others.
    pub struct Expose<'a, P: Projection> {
        /// How.
        pub projection: P,
        /// For whom.
        pub views: Views<'a>,
        /// With which colours.
        pub sight: Sight,
        /// The table's.
        pub layout: Layout,
        /// The table.
        pub values: In<'a, Vec4<f32>>,
        /// Half the size of a box around each footprint.
        pub radii: Out<'a, [i32; 2]>,
        /// The middle of that box.
        pub centres: Out<'a, [f32; 2]>,
        /// The mean's z for the camera.
        pub depths: Out<'a, f32>,
        /// The alpha at the centre.
        pub opacities: Out<'a, f32>,
        /// Red, green and blue.
        pub colors: Out<'a, [f32; 3]>,
        /// Conics, the normals of surfels, or for rays the scales.
        pub vectors: Out<'a, [f32; 3]>,
        /// For surfels.
        pub maps: Out<'a, [f32; 9]>,
        /// For blending along rays, and else empty.
        pub means: Out<'a, [f32; 3]>,
        /// The same.
        pub quats: Out<'a, [f32; 4]>,
    }
}

impl<P: Projection> MapKernel for Expose<'_, P> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let splat = self.layout.read::<Shape>(self.values, row, 0).activated();
        let Some(Footprint { radii, centre, depth, shape, normal, .. }) =
            self.projection.project(&self.views, 0, &splat)
        else {
            return self.radii.set(row, [0; 2]);
        };
        let color = self.sight.color(
            splat.mean,
            #[inline(always)]
            |quad| self.layout.read(self.values, row, 1 + quad),
        );
        self.radii.set(row, [radii[0] as i32, radii[1] as i32]);
        self.centres.set(row, centre);
        self.depths.set(row, depth);
        self.opacities.set(row, splat.opacity);
        self.colors.set(row, color);
        if P::IS_SURFEL {
            self.vectors.set(row, normal.to_array());
            self.maps.set(row, bytemuck::cast(shape));
        } else if self.means.is_empty() {
            self.vectors.set(row, shape.x.to_array());
        } else {
            self.vectors.set(row, splat.scales.to_array());
            self.means.set(row, splat.mean.to_array());
            self.quats.set(row, splat.quat.to_array());
        }
    }
}

entry_point!(map expose_ewa: Expose<'_, Ewa>);
entry_point!(map expose_surfel: Expose<'_, Surfel>);
entry_point!(map expose_unscented: Expose<'_, Unscented<'_>>);
