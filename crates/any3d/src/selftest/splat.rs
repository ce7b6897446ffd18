//! The work that checks Gaussian splatting.

use super::{Answer, signed_noise};
use crate::runtime::{In, Result};
use crate::splat::{
    Blender, Cameras, Colors, Depth, Footprints, ImageGradients, Order, Renderer, Scene, Shutter, Splats,
    TileGrid, Wanted, list_hits,
};
use crate::{Buffer, Device};

const SPLATS: usize = 45;
/// Spans two cells of binning, and fills no block at its edges.
const SIZE: [u32; 2] = [35, 11];
const PIXELS: usize = (SIZE[0] * SIZE[1]) as usize;
/// More channels than the narrow kernels take.
const WIDE: usize = 5;

/// Translucent splats before one camera.
struct Stage {
    means: Buffer<[f32; 3]>,
    quats: Buffer<[f32; 4]>,
    scales: Buffer<[f32; 3]>,
    opacities: Buffer<f32>,
    /// Enough for any colours, and for the gradients of any image.
    noise: Buffer<f32>,
    /// When the shutter opens, and when it closes.
    poses: Buffer<[f32; 16]>,
    intrinsics: Buffer<[f32; 9]>,
}

impl Stage {
    fn new(device: &Device) -> Result<Self> {
        let noise = signed_noise(11 * SPLATS);
        let splats = noise.as_chunks::<11>().0.iter();
        let means = splats.clone().map(|it| [2.5 * it[0], it[1], it[2]]);
        let scales = splats.clone().map(|it| [it[3], it[4], it[5]].map(|value| 0.25 + 0.15 * value));
        let quats = splats.clone().map(|it| [1.0, it[7], it[8], it[9]]);
        let pose = |x| [0.96, -0.28, 0.0, x, 0.28, 0.96, 0.0, 0.0, 0.0, 0.0, 1.0, 4.0, 0.0, 0.0, 0.0, 1.0];
        Ok(Self {
            means: device.upload(&means.collect::<Vec<_>>())?,
            quats: device.upload(&quats.collect::<Vec<_>>())?,
            scales: device.upload(&scales.collect::<Vec<_>>())?,
            opacities: device.upload(&splats.map(|it| 0.4 + 0.3 * it[10]).collect::<Vec<_>>())?,
            noise: device.upload(&signed_noise(WIDE * PIXELS))?,
            poses: device.upload(&[pose(0.0), pose(0.1)])?,
            intrinsics: device.upload(&[[24.0, 0.0, 17.0, 0.0, 23.0, 6.0, 0.0, 0.0, 1.0]])?,
        })
    }

    fn noise(&self, len: usize) -> In<'_, f32> {
        self.noise.view().slice(0..len)
    }

    fn plain(&self, channels: usize) -> Scene<'_> {
        let splats =
            Splats::new(self.means.view(), self.quats.view(), self.scales.view(), self.opacities.view());
        let cameras = Cameras::new(self.poses.view().slice(0..1), self.intrinsics.view(), SIZE);
        Scene::new(splats, Colors::plain(self.noise(channels * SPLATS), channels), cameras)
    }

    /// Adds a scene's rows, images and gradients.
    fn render(&self, answer: &mut Answer, renderer: Renderer, scene: &Scene) -> Result<()> {
        let rendering = renderer.render(self.means.device(), scene)?;
        let (rows, images) = (&rendering.rows, &rendering.images);
        answer.exact("radii", &rows.radii.download()?);
        answer.exact("centres", &rows.centres.download()?);
        answer.rounded("colours", images.colors.download()?);
        answer.rounded("alphas", images.alphas.download()?);
        answer.rounded("normals", images.normals.download()?.into_flattened());
        answer.rounded("distortions", images.distortions.download()?);
        answer.rounded("medians", images.medians.download()?);

        let by = ImageGradients {
            colors: self.noise(images.colors.len()),
            alphas: self.noise(PIXELS),
            normals: self.noise(3 * images.normals.len()).cast(),
            distortions: self.noise(images.distortions.len()),
            medians: self.noise(images.medians.len()),
        };
        let mut wanted = Wanted::default();
        wanted.poses = scene.cameras.shutter == Shutter::Global;
        let gradients = rendering.backward(&by, wanted)?.scene;
        answer.rounded("gradients of means", gradients.means.download()?.into_flattened());
        answer.rounded("gradients of rotations", gradients.quats.download()?.into_flattened());
        answer.rounded("gradients of scales", gradients.scales.download()?.into_flattened());
        answer.rounded("gradients of opacities", gradients.opacities.download()?);
        answer.rounded("gradients of colours", gradients.colors.download()?);
        answer.rounded("gradients of poses", gradients.poses.download()?);
        Ok(())
    }
}

pub(super) fn ellipses(device: &Device) -> Result<Answer> {
    let (stage, mut answer, mut renderer) = (Stage::new(device)?, Answer::default(), Renderer::default());
    let mut scene = stage.plain(3);
    scene.colors = Colors::harmonics(stage.noise(3 * 9 * SPLATS), 9, 2);
    stage.render(&mut answer, renderer, &scene)?;
    stage.render(&mut answer, renderer, &stage.plain(WIDE))?;
    (renderer.depth, renderer.projector.is_packed) = (Depth::Accumulated, true);
    stage.render(&mut answer, renderer, &stage.plain(3))?;
    Ok(answer)
}

pub(super) fn surfels(device: &Device) -> Result<Answer> {
    let (stage, mut answer) = (Stage::new(device)?, Answer::default());
    for channels in [3, WIDE] {
        stage.render(&mut answer, Renderer::surfels(), &stage.plain(channels))?;
    }
    Ok(answer)
}

pub(super) fn ellipsoids(device: &Device) -> Result<Answer> {
    let (stage, mut answer) = (Stage::new(device)?, Answer::default());
    let mut rolling = stage.plain(3);
    (rolling.cameras.shutter, rolling.cameras.end_poses) =
        (Shutter::TopToBottom, stage.poses.view().slice(1..2));
    for scene in [stage.plain(3), stage.plain(WIDE), rolling] {
        stage.render(&mut answer, Renderer::unscented(), &scene)?;
    }
    Ok(answer)
}

pub(super) fn tile_lists(device: &Device) -> Result<Answer> {
    let (stage, mut answer, tile) = (Stage::new(device)?, Answer::default(), 16);
    let (grid, lights) =
        (TileGrid { images: 1, size: SIZE.map(|side| side.div_ceil(tile)) }, device.upload(&[1.0; PIXELS])?);
    for renderer in [Renderer::default(), Renderer::surfels()] {
        let rows = renderer.projector.project(device, &stage.plain(1))?;
        let entries = grid.intersect(device, rows.boxes(), tile, true)?;
        let starts = grid.starts(device, entries.keys.view())?;
        answer.exact("keys", &entries.keys.download()?);
        answer.exact("rows", &entries.rows.download()?);
        answer.exact("starts", &starts.download()?);

        let (centres, vectors, opacities) = (rows.centres.view(), rows.vectors.view(), rows.opacities.view());
        let footprints = match rows.maps.is_empty() {
            true => Footprints::Ellipses { centres, conics: vectors, opacities },
            false => Footprints::Surfels { centres, maps: rows.maps.view(), normals: vectors, opacities },
        };
        let order = Order::Tiles {
            tile,
            grid: grid.size,
            starts: starts.view(),
            rows: entries.rows.view(),
            enabled: In::EMPTY,
        };
        let blender = Blender::new(1, SIZE, footprints, order, In::EMPTY, 0);
        let (splats, pixels) = list_hits(device, &blender, 1..9, lights.view())?;
        answer.exact("splats of hits", &splats.download()?);
        answer.exact("pixels of hits", &pixels.download()?);
    }
    Ok(answer)
}
