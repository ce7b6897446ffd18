//! Projection and colours.

use any3d::splat::{
    self, Colors, Method, Projector, Renderer, RowGradients, Scene, SigmaPoints, Visibility, Wanted,
};
use pyo3::prelude::*;

use super::scene::{CameraArguments, HeldCameras, HeldSplats, SplatArguments};
use super::{Capsule, Held, HeldColumns, give, give_flat, give_if};
use crate::array::Array;
use crate::error::Result;
use crate::queue::Queue;

/// The values, their number of channels or terms, the degree of harmonics, and whether each image has its own.
type ColorArguments<'py> = (Capsule<'py>, usize, Option<u32>, bool);

type SceneArguments<'py> = (SplatArguments<'py>, ColorArguments<'py>, CameraArguments<'py>);

/// Whether the splats are surfels, any sigma points, and the other fields of [`Projector`] in their order.
type Settings = (bool, Option<(f32, f32, f32, f32, bool)>, f32, f32, f32, f32, bool, bool, bool, bool);

fn projector(settings: Settings) -> Projector {
    let (mut projector, (is_surfel, points, ..)) = (Projector::default(), settings);
    let Projector {
        depths: [near, far],
        blur,
        min_radius,
        is_antialiased,
        is_packed,
        keeps_opacity,
        has_world_normals,
        ..
    } = &mut projector;
    (
        _,
        _,
        *near,
        *far,
        *blur,
        *min_radius,
        *is_antialiased,
        *is_packed,
        *keeps_opacity,
        *has_world_normals,
    ) = settings;
    projector.method = match points {
        Some((alpha, beta, kappa, margin, needs_all)) => {
            Method::Unscented(SigmaPoints { alpha, beta, kappa, margin, needs_all })
        }
        None if is_surfel => Method::Surfel,
        None => Method::Ewa,
    };
    projector
}

struct HeldScene<'a>(HeldSplats<'a>, Held<'a, f32>, (usize, Option<u32>, bool), HeldCameras<'a>);

impl<'a> HeldScene<'a> {
    fn new(
        queue: &Queue,
        (splats, (values, width, degree, is_per_image), cameras): &'a SceneArguments,
    ) -> Result<Self> {
        let (splats, values) = (HeldSplats::new(queue, splats)?, Held::new(queue, "colors", values)?);
        Ok(Self(splats, values, (*width, *degree, *is_per_image), HeldCameras::new(queue, cameras)?))
    }

    fn view(&self) -> Scene<'_> {
        let mut colors = Colors::plain(self.1.view(), 0);
        (colors.width, colors.degree, colors.is_per_image) = self.2;
        Scene::new(self.0.view(), colors, self.3.view())
    }
}

/// The fields of `Projected` in their order, with any binned lists before the last two.
///
/// `dense` is the shape of the rows unless they are packed. `binning` has the side of a tile, and whether blending
/// will follow rays. Binning here lets the device sort while Python is on its way to blending.
#[pyfunction]
pub fn splat_project(
    py: Python<'_>,
    queue: &Queue,
    scene: SceneArguments,
    settings: Settings,
    dense: Vec<usize>,
    binning: Option<(u32, bool)>,
) -> Result<[Option<Array>; 12]> {
    let (held, projector) = (HeldScene::new(queue, &scene)?, projector(settings));
    let (scene, is_packed) = (held.view(), projector.is_packed);
    queue.run(py, || {
        let (rows, lists) = match binning {
            Some((tile, follows_rays)) => {
                let mut renderer = Renderer::default();
                (renderer.projector, renderer.tile, renderer.follows_rays) = (projector, tile, follows_rays);
                let (rows, lists) = renderer.project_and_bin(&queue.device, &scene)?;
                (rows, give_flat(queue, true, lists)?)
            }
            None => (projector.project(&queue.device, &scene)?, None),
        };
        let channels = scene.colors.channels();
        let shape = &if is_packed { vec![rows.radii.len()] } else { dense };
        Ok([
            Some(give(queue, rows.radii, shape, &[2])?),
            Some(give(queue, rows.centres, shape, &[2])?),
            Some(give(queue, rows.depths, shape, &[])?),
            Some(give(queue, rows.opacities, shape, &[])?),
            Some(give(queue, rows.vectors, shape, &[3])?),
            give_if(queue, matches!(projector.method, Method::Surfel), rows.maps, shape, &[3, 3])?,
            give_if(queue, channels > 0, rows.colors, shape, &[channels])?,
            give_flat(queue, is_packed, rows.images)?,
            give_flat(queue, is_packed, rows.splats)?,
            lists,
            give_flat(queue, true, rows.seen)?,
            give_flat(queue, is_packed, rows.starts)?,
        ])
    })
}

/// The gradients of the means, quaternions, scales, covariances, opacities, colours, poses and end poses, in those
/// of the `shapes` that are given. `by` has those of the centres, depths, opacities, vectors, maps and colours.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn splat_project_backward(
    py: Python<'_>,
    queue: &Queue,
    scene: SceneArguments,
    settings: Settings,
    visibility: (Capsule, Capsule, usize),
    by: [Capsule; 6],
    shapes: [Option<Vec<usize>>; 8],
    is_sparse: bool,
) -> Result<[Option<Array>; 8]> {
    let held = HeldScene::new(queue, &scene)?;
    let (seen, starts) =
        (Held::new(queue, "seen", &visibility.0)?, Held::new(queue, "starts", &visibility.1)?);
    let by = by.iter().map(|capsule| HeldColumns::new(queue, capsule)).collect::<Result<Vec<_>>>()?;
    let [centres, depths, opacities, vectors, maps, colors] = std::array::from_fn(|index| by[index].view());
    let by = RowGradients { centres, depths, opacities, vectors, maps, colors };
    let (scene, visibility) =
        (held.view(), Visibility { seen: seen.view(), starts: starts.view(), rows: visibility.2 });
    let (mut wanted, any) =
        (Wanted::default(), |from: usize, to: usize| shapes[from..to].iter().any(Option::is_some));
    (wanted.means, wanted.extents, wanted.opacities, wanted.colors) =
        (any(0, 1), any(1, 4), any(4, 5), any(5, 6));
    (wanted.poses, wanted.is_sparse) = (any(6, 8), is_sparse);
    queue.run(py, || {
        let by = projector(settings).backward(&queue.device, &scene, visibility, &by, wanted)?;
        macro_rules! shaped {
            ($($index:literal: $field:ident),*) => {
                [$(shapes[$index].as_ref().map(|shape| give(queue, by.$field, shape, &[])).transpose()?),*]
            };
        }
        Ok(shaped!(0: means, 1: quats, 2: scales, 3: covariances, 4: opacities, 5: colors, 6: poses, 7: end_poses))
    })
}

/// The sums of harmonics toward directions, of which there are `shape`.
#[pyfunction]
pub fn splat_harmonics(
    py: Python<'_>,
    queue: &Queue,
    arrays: [Capsule; 2],
    terms: usize,
    degree: u32,
    shape: Vec<usize>,
) -> Result<Array> {
    let (directions, values) =
        (Held::new(queue, "dirs", &arrays[0])?, Held::new(queue, "coeffs", &arrays[1])?);
    let (colors, directions) = (Colors::harmonics(values.view(), terms, degree), directions.view());
    queue.run(py, || give(queue, splat::harmonics(&queue.device, colors, directions)?, &shape, &[3]))
}

/// The gradients of the directions and of the terms. The third array is that of the sums, as a matrix.
#[pyfunction]
pub fn splat_harmonics_backward(
    py: Python<'_>,
    queue: &Queue,
    arrays: [Capsule; 3],
    terms: usize,
    degree: u32,
    shape: Vec<usize>,
) -> Result<(Array, Array)> {
    let (directions, values) =
        (Held::new(queue, "dirs", &arrays[0])?, Held::new(queue, "coeffs", &arrays[1])?);
    let by_sums = HeldColumns::new(queue, &arrays[2])?;
    let (colors, directions, by_sums) =
        (Colors::harmonics(values.view(), terms, degree), directions.view(), by_sums.view());
    queue.run(py, || {
        let (by_terms, by_directions) =
            splat::harmonics_backward(&queue.device, colors, directions, by_sums)?;
        Ok((give(queue, by_directions, &shape, &[3])?, give(queue, by_terms, &shape, &[terms, 3])?))
    })
}
