//! Small random scenes on the host, with the settings to render them by.

use std::array::from_fn;
use std::ops::Range;

use any3d::Device;
use any3d::splat::{
    CameraModel, Cameras, Colors, Depth, FTheta, Method, Renderer, Scene, Shutter, Splats, Wanted,
};
use fastrand::Rng;

use super::reference::rigid;

/// No multiple of any tile, and two cells each way.
const SIZE: [u32; 2] = [43, 35];
const DISTANCE: f32 = 4.0;
/// Turns the world, so that no pose is near the identity or its own transpose.
const HEADING: [f32; 4] = [0.7, 0.3, -0.5, 0.2];

pub fn uniform(range: Range<f32>, len: usize, seed: u64) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| range.start + (range.end - range.start) * rng.f32()).collect()
}

fn arrays<const N: usize>(range: Range<f32>, len: usize, seed: u64) -> Vec<[f32; N]> {
    uniform(range, N * len, seed).as_chunks().0.to_vec()
}

/// A point in the world, from its place for a camera that has the common heading.
pub fn placed([x, y, z]: [f32; 3]) -> [f32; 3] {
    let turn = rigid(HEADING, [0.0; 3]);
    from_fn(|axis| turn[axis] * x + turn[4 + axis] * y + turn[8 + axis] * z)
}

/// Each is a little off the common heading, and `motion` moves it a little further.
fn poses(images: usize, motion: f32) -> Vec<[f32; 16]> {
    let pose = |(own, step): (&[f32; 7], [f32; 7])| {
        let off: [f32; 7] = from_fn(|at| own[at] + motion * step[at]);
        rigid(from_fn(|at| HEADING[at] + off[at]), [2.0 * off[4], 2.0 * off[5], DISTANCE + 2.0 * off[6]])
    };
    arrays(-0.05..0.05, images, 5).iter().zip(arrays(-0.03..0.03, images, 6)).map(pose).collect()
}

#[derive(Clone)]
pub struct Case {
    pub renderer: Renderer,
    pub wanted: Wanted,
    /// Which of [`IMAGES`](super::outcome::IMAGES) are part of the loss.
    pub in_loss: [bool; 5],
    /// With one, even an empty one, the stages are called apart and blend lists for whole tiles.
    pub tile_mask: Option<Vec<u8>>,
    pub batches: usize,
    pub means: Vec<[f32; 3]>,
    pub quats: Vec<[f32; 4]>,
    pub scales: Vec<[f32; 3]>,
    pub covariances: Vec<[f32; 6]>,
    pub opacities: Vec<f32>,
    pub colors: Vec<f32>,
    pub color_width: usize,
    pub degree: Option<u32>,
    pub is_per_image: bool,
    pub backgrounds: Vec<f32>,
    pub size: [u32; 2],
    pub poses: Vec<[f32; 16]>,
    pub end_poses: Vec<[f32; 16]>,
    pub intrinsics: Vec<[f32; 9]>,
    pub model: CameraModel,
    pub radial: Vec<f32>,
    pub tangential: Vec<[f32; 2]>,
    pub prism: Vec<[f32; 4]>,
    pub ftheta: FTheta,
    pub shutter: Shutter,
}

impl Case {
    /// Splats in three channels that overlap, saturate, leave the image and hide behind the cameras.
    pub fn new(renderer: Renderer, splats: usize, images: usize) -> Self {
        let mut means = arrays(-1.0..1.0, splats, 1);
        let mut scales: Vec<_> =
            arrays(-3.0..-1.2, splats, 2).iter().map(|logs| logs.map(f32::exp)).collect();
        let mut opacities = uniform(0.05..0.95, splats, 3);
        for (index, mean) in means.iter_mut().enumerate() {
            let ([x, y, z], mut growth) = ([2.2 * mean[0], 1.8 * mean[1], mean[2]], 0.0);
            *mean = placed(match index % 12 {
                // A solid core, where alphas are clamped and pixels end early.
                0 | 4 | 8 => {
                    (opacities[index], growth) = (if index % 24 == 4 { 1.2 } else { 1.0 }, 0.25);
                    [0.2 * x, 0.2 * y, z]
                }
                2 if index % 24 == 2 => [x, y, z - 2.0 * DISTANCE],
                2 => [x + 30.0, y, z],
                // So far out that a pinhole's Jacobian is clamped, yet large enough to reach the image.
                5 => {
                    growth = 0.4;
                    if index % 24 == 5 { [3.4 * x.signum(), y, z] } else { [x, 2.9 * y.signum(), z] }
                }
                _ => [x, y, z],
            });
            scales[index] = scales[index].map(|scale| scale + growth);
        }
        opacities.iter_mut().skip(7).step_by(24).for_each(|too_faint| *too_faint = 0.003);
        let mut wanted = Wanted::default();
        (wanted.poses, wanted.backgrounds) = (true, true);
        let blank = Self {
            renderer,
            wanted,
            in_loss: [true; 5],
            tile_mask: None,
            batches: 1,
            means,
            quats: arrays(-1.5..1.5, splats, 4),
            scales,
            covariances: Vec::new(),
            opacities,
            colors: Vec::new(),
            color_width: 0,
            degree: None,
            is_per_image: false,
            backgrounds: Vec::new(),
            size: SIZE,
            poses: poses(images, 0.0),
            end_poses: Vec::new(),
            intrinsics: Vec::new(),
            model: CameraModel::Pinhole,
            radial: Vec::new(),
            tangential: Vec::new(),
            prism: Vec::new(),
            ftheta: FTheta::default(),
            shutter: Shutter::Global,
        };
        blank.viewed(SIZE, 40.0).colored(3, None)
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn viewed(self, size: [u32; 2], focal: f32) -> Self {
        let [x, y] = size.map(|side| side as f32 / 2.0);
        let matrix = |&[a, b, c, d]: &[f32; 4]| [focal * a, 0.0, x * c, 0.0, focal * b, y * d, 0.0, 0.0, 1.0];
        Self { size, intrinsics: arrays(0.9..1.1, self.poses.len(), 7).iter().map(matrix).collect(), ..self }
    }

    /// The whole scene in few pixels, for cases that are about something else than blending.
    pub fn small(self) -> Self {
        self.viewed([19, 13], 16.0)
    }

    /// So many channels, or terms of harmonics. Those are large enough that some colours fall below zero.
    pub fn colored(self, color_width: usize, degree: Option<u32>) -> Self {
        let case = Self { color_width, degree, ..self };
        let owners = if case.is_per_image { case.poses.len() * case.splats() } else { case.means.len() };
        let range = if degree.is_some() { -1.0..1.0 } else { 0.0..1.0 };
        Self { colors: uniform(range, owners * case.color_floats(), 8), ..case }
    }

    pub fn on_backgrounds(self) -> Self {
        Self { backgrounds: uniform(0.0..1.0, self.poses.len() * self.color_channels(), 9), ..self }
    }

    pub fn with_depth(self, depth: Depth) -> Self {
        self.with(|case| case.renderer.depth = depth)
    }

    pub fn packed(self) -> Self {
        self.with(|case| case.renderer.projector.is_packed = true)
    }

    pub fn rolling(mut self, shutter: Shutter) -> Self {
        self.wanted.poses = !self.renderer.follows_rays;
        Self { shutter, end_poses: poses(self.poses.len(), 1.0), ..self }
    }

    pub fn is_surface(&self) -> bool {
        matches!(self.renderer.projector.method, Method::Surfel)
    }

    /// In each batch.
    pub fn splats(&self) -> usize {
        self.means.len() / self.batches
    }

    /// Where an image's splat is among those of all batches.
    pub fn source(&self, image: usize, splat: usize) -> usize {
        image / (self.poses.len() / self.batches) * self.splats() + splat
    }

    pub fn color_floats(&self) -> usize {
        self.color_width * if self.degree.is_some() { 3 } else { 1 }
    }

    pub fn color_channels(&self) -> usize {
        if self.degree.is_some() { 3 } else { self.color_width }
    }

    pub fn channels(&self) -> usize {
        self.color_channels() + usize::from(self.renderer.depth != Depth::None)
    }

    pub fn pixels(&self) -> usize {
        self.poses.len() * (self.size[0] * self.size[1]) as usize
    }

    pub fn tile_grid(&self) -> [u32; 2] {
        self.size.map(|side| side.div_ceil(self.renderer.tile))
    }

    /// The loss is the sum of all images' values times these.
    pub fn weights(&self) -> [Vec<f32>; 5] {
        let surface = usize::from(self.is_surface());
        let widths = [self.channels(), 1, 3 * surface, surface, surface];
        from_fn(|nth| {
            uniform(-0.5..1.0, self.pixels() * widths[nth] * usize::from(self.in_loss[nth]), 10 + nth as u64)
        })
    }

    /// Rays take poses to be rigid, so their gradients count only along three turns and three shifts.
    pub fn meaningful_part(&self, by_poses: Vec<f64>) -> Vec<f64> {
        if !self.renderer.follows_rays {
            return by_poses;
        }
        let along_motions = |(by, pose): (&[f64], &[f32; 16])| {
            let entry =
                |i: usize, j: usize| (0..4).map(|k| by[4 * i + k] * f64::from(pose[4 * j + k])).sum::<f64>();
            let turns = [(0, 1), (1, 2), (2, 0)].map(|(i, j)| entry(i, j) - entry(j, i));
            turns.into_iter().chain([0, 1, 2].map(|i| entry(i, 3)))
        };
        by_poses.chunks(16).zip(&self.poses).flat_map(along_motions).collect()
    }

    /// Calls `work` with the scene on a device.
    pub fn uploaded<T>(&self, device: &Device, work: impl FnOnce(Scene) -> T) -> T {
        macro_rules! upload {
            ($($name:ident),*) => {$(
                let $name = device.upload(&self.$name).unwrap();
                let $name = $name.view();
            )*};
        }
        upload!(means, quats, scales, covariances, opacities, colors, backgrounds);
        upload!(poses, end_poses, intrinsics, radial, tangential, prism);
        let mut splats = Splats::new(means, quats, scales, opacities);
        (splats.batches, splats.covariances) = (self.batches, covariances);
        let mut colors = Colors::plain(colors, self.color_width);
        (colors.degree, colors.is_per_image) = (self.degree, self.is_per_image);
        let mut cameras = Cameras::new(poses, intrinsics, self.size);
        (cameras.model, cameras.ftheta, cameras.shutter) = (self.model, self.ftheta, self.shutter);
        (cameras.radial, cameras.tangential, cameras.prism) = (radial, tangential, prism);
        cameras.end_poses = end_poses;
        let mut scene = Scene::new(splats, colors, cameras);
        scene.backgrounds = backgrounds;
        work(scene)
    }
}
