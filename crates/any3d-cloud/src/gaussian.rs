//! The Gaussian filter.

use any3d_cloud_kernels::gaussian::{Channel, Smooth};
use any3d_runtime::{Buffer, In, Result};

use crate::{Index, KERNELS, Neighborhood, PointCloud, Vectors, check};

fn channel<'a>(values: Option<&'a Vectors>, means: &'a mut Buffer<[f32; 3]>) -> Channel<'a> {
    Channel { values: values.map_or(In::EMPTY, |values| values.view().cast()), means: means.out().cast() }
}

impl Index {
    /// The cloud with each point, normal and colour replaced by the mean of its neighbours', weighted by a Gaussian
    /// of their distance with the standard deviation `sigma`.
    ///
    /// Normals do not keep their length. Other attributes, and points that are not finite, stay as they are.
    pub fn gaussian_filtered(&self, neighborhood: Neighborhood, sigma: f64) -> Result<PointCloud> {
        let (cloud, device) = (self.cloud(), self.cloud().device());
        let falloff = ((-0.5 / check::positive("sigma", sigma)?.powi(2)) as f32).max(f32::MIN);
        let (neighborhoods, is_precise) = (self.neighborhoods(neighborhood)?, cloud.precise.is_some());
        let len = |is_wanted: bool| if is_wanted { cloud.len() } else { 0 };
        let (mut single, mut double) =
            (device.allocate::<[f32; 3]>(len(!is_precise))?, device.allocate(len(is_precise))?);
        let mut normals = device.allocate(len(cloud.normals.is_some()))?;
        let mut colors = device.allocate(len(cloud.colors.is_some()))?;
        let kernel = Smooth {
            around: neighborhoods.view(),
            falloff,
            points: cloud.coordinates(),
            single: single.out().cast(),
            double: double.out(),
            normals: channel(cloud.normals(), &mut normals),
            colors: channel(cloud.colors(), &mut colors),
        };
        device.map(&KERNELS, cloud.len(), kernel)?;
        Ok(PointCloud {
            normals: cloud.normals().map(|_| normals.into()),
            colors: cloud.colors().map(|_| colors.into()),
            attributes: cloud.attributes.clone(),
            ..if is_precise { PointCloud::new_f64(double)? } else { PointCloud::new(single)? }
        })
    }
}
