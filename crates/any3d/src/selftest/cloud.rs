//! The work that checks point clouds and ICP.

use super::{Answer, signed_noise};
use crate::Device;
use crate::cloud::{Attribute, Distance, ElementType, Index, Neighborhood, PointCloud, Transform};
use crate::register::{Icp, Loss, Method};
use crate::runtime::Result;

const LEN: usize = 300;

/// Coloured hills, of which a third are too small for the index's first grid.
fn hills(device: &Device) -> Result<PointCloud> {
    let noise = signed_noise(3 * LEN);
    let colors = noise.as_chunks().0;
    let point = |(index, &[x, y, _]): (usize, &[f32; 3])| {
        [x, y, x * y + x * x * x].map(|value| if index % 3 == 0 { value * 1e-5 } else { value })
    };
    let points: Vec<_> = colors.iter().enumerate().map(point).collect();
    PointCloud::upload(device, &points)?.with_colors(Some(device.upload(colors)?.into()))
}

pub(super) fn neighbors(device: &Device) -> Result<Answer> {
    let cloud = hills(device)?;
    let (index, queries) = (Index::new(&cloud)?, cloud.select(&cloud.every(7)?)?);
    let mut answer = Answer::default();
    for k in [3, 40] {
        answer.exact("nearest", &index.nearest(&queries, k, None)?.indices.download()?);
    }
    answer.exact("within a radius", &index.within(&queries, 0.2)?.squared_distances.download()?);
    answer.exact("radius outliers", &index.radius_inliers(3, 0.2)?.inverted()?.indices().download()?);
    answer.exact(
        "statistical inliers",
        &index.statistical_inliers(9, 1.0, Distance::Plain)?.indices().download()?,
    );
    answer.exact("mean distances", &index.mean_distances(33, Distance::Squared)?.download()?);
    answer.exact("clusters", &index.dbscan(0.15, 4)?.labels.download()?);
    Ok(answer)
}

pub(super) fn geometry(device: &Device) -> Result<Answer> {
    let classes = Attribute::new("class", ElementType::U8, 1, device.upload(&[7; LEN])?)?;
    let far = hills(device)?.with_attribute(classes)?.to_f64()?.transformed(&Transform::shift([5e6; 3]))?;
    let cloud = far.select(&far.finite(true, true)?)?.voxel_down_sample(0.3)?;
    let cloud = cloud.with_estimated_normals(Neighborhood::nearest(9))?.with_normals_toward([0.0; 3])?;
    let mut answer = Answer::default();
    answer.exact("voxels", &cloud.download()?);
    for vectors in [cloud.colors(), cloud.normals()].into_iter().flatten() {
        answer.exact("their colours and normals", &vectors.download()?);
    }
    if let Some(mut bounds) = cloud.oriented_bounds()? {
        bounds.extent[0] /= 2.0;
        answer.exact("a crop", &cloud.inside_oriented(&bounds)?.indices().download()?);
    }
    Ok(answer)
}

pub(super) fn icp(device: &Device) -> Result<Answer> {
    let target = hills(device)?.voxel_down_sample(0.2)?.with_estimated_normals(Neighborhood::nearest(9))?;
    let source = target.transformed(&Transform::rotation([1.0, 0.01, 0.02, 0.03])?)?;
    let mut answer = Answer::default();
    for method in [Method::PointToPoint, Method::Symmetric, Method::GENERALIZED, Method::COLORED] {
        let found =
            Icp::new(0.3).method(method).loss(Loss::Huber(0.05)).max_iterations(2).align(&source, &target)?;
        answer.exact("a pose", &found.transform.matrix());
        answer.exact("its pairs", &found.correspondences.download()?);
    }
    Ok(answer)
}
