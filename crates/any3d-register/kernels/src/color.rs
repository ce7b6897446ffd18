//! How a cloud's intensity changes along its surface, for coloured ICP.

use any3d_cloud_kernels::search::limits::Around;
use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

/// The mean of red, green and blue.
#[inline(always)]
pub fn intensity(color: Vec3) -> f32 {
    (color.x + color.y + color.z) * (1.0 / 3.0)
}

arguments! {
    /// Fits a gradient in each point's tangent plane. It is zero with under four neighbours.
    #[allow(missing_docs)]
    pub struct ColorGradients<'a> {
        pub around: Around<'a>,
        pub normals: In<'a, Vec3>,
        pub colors: In<'a, Vec3>,
        pub gradients: Out<'a, Vec3>,
    }
}

impl MapKernel for ColorGradients<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let entry = self.around.entry(position);
        let index = entry.index() as usize;
        let (normal, own) = (self.normals.get(index).normalized(), intensity(self.colors.get(index)));
        let (mut spread, mut rise, mut count) = (Mat3::ZERO, Vec3::ZERO, 0);
        self.around.for_each(
            position,
            #[inline(always)]
            |_, other, _| {
                let offset = other.point() - entry.point();
                let along = offset.plus_scaled(normal, -offset.dot(normal));
                spread = spread + along.outer(along);
                rise = rise.plus_scaled(along, intensity(self.colors.get(other.index() as usize)) - own);
                count += 1;
            },
        );
        // The normal's own term holds the gradient in the plane, and a little more keeps it small across a line.
        let scale = 1.0 / (spread.x.x + spread.y.y + spread.z.z);
        let system =
            spread * scale + normal.outer(normal) + Mat3::symmetric([1e-4, 0.0, 0.0, 1e-4, 0.0, 1e-4]);
        let gradient = system.inverse() * (rise * scale);
        self.gradients.set(index, if count >= 4 && gradient.is_finite() { gradient } else { Vec3::ZERO });
    }
}

entry_point!(map color_gradients: ColorGradients<'_>);
