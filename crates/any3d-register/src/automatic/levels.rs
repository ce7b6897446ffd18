//! Both clouds at a few resolutions, which follow from their size and density and from no unit.

use any3d_cloud::{Aabb, Index, Neighborhood, PointCloud, Selection, Transform};
use any3d_runtime::Result;

use crate::Icp;

/// About the number of points that a cloud's size is found from.
const SAMPLES: usize = 4096;

/// Points farther from the middle than so many sizes are strays.
const FARTHEST: f64 = 1e3;

/// The finest voxel as a share of the size, which leaves a sphere about 200,000 points.
const FINEST: f64 = 1.0 / 128.0;

/// The most that the coarsest voxel can be, as such a share.
const COARSEST: f64 = 1.0 / 4.0;

/// About the number of points of a cloud at the coarsest level.
const COARSE_POINTS: f64 = 3000.0;

/// A point with so many times the usual spacing is a stray.
const SPARSEST: f64 = 5.0;

const NORMAL_NEIGHBORS: usize = 20;

/// Both clouds at one resolution, with normals.
pub(super) struct Level {
    pub source: Index,
    pub target: Index,
    /// The usual distance between neighbours in the sparser cloud.
    pub spacing: f64,
}

/// The levels of two clouds.
pub(super) struct Levels {
    pub coarse: Level,
    pub middle: Level,
    pub fine: Level,
}

/// The points near enough to count, with their colours alone, and their size: their median distance from the middle.
fn bulk(cloud: &PointCloud) -> Result<(PointCloud, f64)> {
    let cloud = cloud.bare().with_colors(cloud.colors().cloned())?;
    let cloud = cloud.select(&cloud.finite(true, true)?)?;
    // A scanner's void returns all lie in one place, and may be most of its points.
    let mut samples = cloud.select(&cloud.every((cloud.len() / SAMPLES) | 1)?)?.download()?;
    samples.sort_unstable_by_key(|point| point.map(f64::to_bits));
    samples.dedup();
    let (middle, size) = PointCloud::upload_f64(cloud.device(), &samples)?.middle()?;
    let corner = |sign: f64| middle.map(|value| value + sign * FARTHEST * size);
    Ok((cloud.select(&cloud.inside(&Aabb { min: corner(-1.0), max: corner(1.0) })?)?, size))
}

fn without_strays(cloud: PointCloud) -> Result<PointCloud> {
    let spacings = Index::new(&cloud)?.spacings()?;
    let limit = (SPARSEST * spacings.usual) as f32;
    let mask: Vec<_> = spacings.each.iter().map(|&spacing| u8::from(spacing <= limit)).collect();
    cloud.select(&Selection::from_mask(&cloud.device().upload(&mask)?)?)
}

fn shrunk([source, target]: &[PointCloud; 2], voxel: f64) -> Result<[PointCloud; 2]> {
    Ok([source.voxel_down_sample(voxel)?, target.voxel_down_sample(voxel)?])
}

fn share_within(from: &Index, to: &Index, pose: Transform, distance: f64) -> Result<f64> {
    Ok(Icp::new(distance).initial(pose).max_iterations(0).align_to_index(from.cloud(), to)?.fitness)
}

impl Level {
    fn new([source, target]: &[PointCloud; 2]) -> Result<Self> {
        let indexed = |cloud: &PointCloud| {
            Index::new(&cloud.with_estimated_normals(Neighborhood::nearest(NORMAL_NEIGHBORS))?)
        };
        let (source, target) = (indexed(source)?, indexed(target)?);
        let spacing = source.spacings()?.usual.max(target.spacings()?.usual);
        Ok(Self { source, target, spacing })
    }

    /// The share of the source that a pose brings within so many spacings of the target.
    pub fn fitness(&self, pose: Transform, spacings: f64) -> Result<f64> {
        share_within(&self.source, &self.target, pose, spacings * self.spacing)
    }

    /// The greater of that share and the target's own, so that a part overlaps its whole in full.
    pub fn overlap(&self, pose: Transform, spacings: f64) -> Result<f64> {
        let of_target = share_within(&self.target, &self.source, pose.inverse()?, spacings * self.spacing)?;
        Ok(self.fitness(pose, spacings)?.max(of_target))
    }
}

impl Levels {
    /// There are none if a cloud has no two distinct points. `voxel` is that of the finest level.
    pub fn new(source: &PointCloud, target: &PointCloud, voxel: Option<f64>) -> Result<Option<Self>> {
        let ((source, source_size), (target, target_size)) = (bulk(source)?, bulk(target)?);
        let size = source_size.min(target_size);
        if size == 0.0 {
            return Ok(None);
        }
        let finest = voxel.unwrap_or(FINEST * size);
        let [source, target] = shrunk(&[source, target], finest)?;
        let clouds = [without_strays(source)?, without_strays(target)?];
        let fine = Level::new(&clouds)?;
        if fine.spacing == 0.0 {
            return Ok(None);
        }

        // A surface has about four times the points at half the voxel.
        let mut voxel = size / 16.0;
        for _ in 0..2 {
            let [source, target] = shrunk(&clouds, voxel)?.map(|cloud| cloud.len() as f64);
            voxel *= ((source * target).sqrt() / COARSE_POINTS).sqrt();
            voxel = voxel.min(COARSEST * size).max(fine.spacing);
        }
        let (coarse, middle) =
            (Level::new(&shrunk(&clouds, voxel)?)?, Level::new(&shrunk(&clouds, voxel / 2.0)?)?);
        Ok((coarse.spacing > 0.0 && middle.spacing > 0.0).then_some(Self { coarse, middle, fine }))
    }
}
