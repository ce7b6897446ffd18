//! The picture of all results: a portrait, and a tile for each stage.

use super::canvas::Canvas;
use super::meshing::densities;
use super::scans::Scans;
use super::shell::{HALF_BOX, mix};
use super::splats::Trained;
use super::studio::{self, APART};
use crate::cloud::PointCloud;
use crate::formats::{Channels, Geometry, Image, Volume, srgb_to_linear};
use crate::render::{self, Group, Light, Material, Scene, Shape, Surface};
use crate::view::{SplatScene, Viewpoint};
use crate::viewer::grouped;
use crate::{Device, Result};

const SIZE: [f32; 2] = [1320.0, 640.0];
const PORTRAIT_WIDTH: f32 = 672.0;
const TILE: [f32; 2] = [312.0, 308.0];
const GUTTER: f32 = 8.0;
/// That of a tile's picture, and its place in the tile.
const WIDTH: f32 = 288.0;
const MARGIN: [f32; 2] = [12.0, 6.0];

const NIGHT: [f32; 3] = [0.045, 0.053, 0.075];
const SLATE: [f32; 3] = [0.085, 0.098, 0.135];
const GLOW: [f32; 3] = [0.15, 0.18, 0.26];
const WHITE: [f32; 3] = [0.95, 0.96, 0.98];
const GREY: [f32; 3] = [0.62, 0.67, 0.76];

pub(super) struct Poster {
    device: Device,
    canvas: Canvas,
}

fn whole(_: [f32; 2]) -> f32 {
    1.0
}

/// How much matter lies along z.
fn x_ray(volume: &Volume) -> Image {
    let ([width, height, _], step) = (volume.size, volume.index_to_world[2][2] as f32);
    let pixel = |index: usize| {
        let column = densities(volume).iter().skip(index).step_by(width * height);
        let thickness = step * column.map(|&density| f32::from(density) / 65535.0).sum::<f32>();
        let share = 1.0 - (-5.0 * thickness).exp();
        let [red, green, blue] = mix([0.1, 0.45, 1.0], [0.85, 0.97, 1.0], 2.0 * share - 0.5);
        [red, green, blue, 1.5 * share].map(|part| (255.0 * part) as u8)
    };
    let rows = (0..height).rev().flat_map(|y| y * width..(y + 1) * width);
    Image::new([width as u32, height as u32], Channels::Rgba, Vec::from_iter(rows.flat_map(pixel)))
}

impl Poster {
    pub fn new(device: &Device, zoom: f32) -> Self {
        Self { device: device.clone(), canvas: Canvas::new(SIZE, zoom, NIGHT) }
    }

    pub fn image(&self) -> Image {
        self.canvas.image()
    }

    /// Starts one of the four tiles, and gives the corner of its picture.
    fn tile(&mut self, number: u8, title: &str, detail: &str) -> [f32; 2] {
        let left = SIZE[0] - f32::from(2 - number % 2) * (TILE[0] + GUTTER);
        let top = GUTTER + f32::from(number / 2) * (TILE[1] + GUTTER);
        self.canvas.paint([left, top], TILE, |_| (SLATE, 1.0));
        self.canvas.write(title, [left + 16.0, top + TILE[1] - 37.5], 10.0, WHITE);
        self.canvas.write(detail, [left + 16.0, top + TILE[1] - 15.5], 8.0, GREY);
        [left + MARGIN[0], top + MARGIN[1]]
    }

    /// One picture to the left of a share of the width, and another to the right.
    fn split(&mut self, images: [&Image; 2], corner @ [left, top]: [f32; 2], seam: f32) {
        self.canvas.paste(images[0], corner, WIDTH, |[x, _]| f32::from(x < seam));
        self.canvas.paste(images[1], corner, WIDTH, |[x, _]| f32::from(x >= seam));
        let x = left + seam * WIDTH;
        self.canvas.stroke([[[x, top + 2.0], [x, top + 0.8 * WIDTH]]], 1.0, GREY);
    }

    /// A quick picture, which one lamp near the camera keeps free of noise.
    fn sketch(&self, surfaces: Vec<Surface>, viewpoint: Viewpoint) -> Result<Image> {
        let lamp = Light::Directional {
            direction: [0.16, -0.24, -1.0],
            irradiance: [3.3; 3],
            angular_diameter: 0.0,
        };
        let scene = Scene::new(&self.device, &[Group::new(&self.device, surfaces)?.into()], &[lamp])?;
        studio::develop(&studio::trace(&scene, &viewpoint, 8, 0)?)
    }

    pub fn portrait(&mut self, scene: &Scene, samples: u32) -> Result<()> {
        let glow = |[x, y]: [f32; 2]| {
            (GLOW, (1.0 - 3.6 * (x - 0.5).powi(2) - 3.6 * (y - 0.47).powi(2)).max(0.0).powi(2))
        };
        self.canvas.paint([0.0; 2], [PORTRAIT_WIDTH, SIZE[1]], glow);
        let frame =
            studio::trace(scene, &studio::best_viewpoint(self.canvas.pixels_in(PORTRAIT_WIDTH)), samples, 2)?;
        self.canvas.paste(&studio::develop(&frame)?, [4.0, 16.0], PORTRAIT_WIDTH, whole);
        self.canvas.write("any3d demo", [28.0, SIZE[1] - 52.0], 16.0, WHITE);
        self.canvas.write("an ammonite from a formula, path-traced", [28.0, SIZE[1] - 23.5], 8.0, GREY);
        Ok(())
    }

    pub fn volume(&mut self, volume: &Volume, mesh: &Geometry) -> Result<()> {
        let corner = self.tile(0, "Mesh a volume", &format!("{} triangles", grouped(mesh.faces.len())));
        let mut clay = studio::glazed(&self.device, mesh)?;
        clay.material = Material::matte([0.62, 0.66, 0.72]);
        // From so far off that the rays are as parallel as the X-ray's.
        let ([across, up, _], far) = (HALF_BOX, 200.0);
        let size = [WIDTH, WIDTH * up / across].map(|side| self.canvas.pixels_in(side));
        let fov = 2.0 * f64::from(up).atan2(far).to_degrees();
        let viewpoint = Viewpoint::new([0.0, 0.0, far], [0.0; 3], [0.0, 1.0, 0.0], fov, size);
        let surface = self.sketch(vec![clay], viewpoint)?;
        self.split([&x_ray(volume), &surface], [corner[0], corner[1] + 6.0], 0.385);
        Ok(())
    }

    pub fn views(&mut self, views: &[Image]) {
        let [left, top] = self.tile(1, "Path-trace views", &format!("{} views from all around", views.len()));
        let width = WIDTH / 3.0;
        for nth in 0..9 {
            let corner = [left + width * (nth % 3) as f32, top + 4.0 + width * 5.0 / 6.0 * (nth / 3) as f32];
            self.canvas.paste(&views[nth * (views.len() - 1) / 8], corner, width - 6.0, whole);
        }
    }

    fn clouds(&self, clouds: [&PointCloud; 2], viewpoint: Viewpoint) -> Result<Image> {
        let balls = |cloud: &PointCloud| {
            let colors = cloud.colors().expect("a scan has a colour").download()?;
            let radius = 0.95 / (cloud.len() as f32).sqrt();
            let geometry = render::Geometry::new(Shape::Sphere, cloud.offsets().clone()).with_radius(radius);
            Ok(Surface::new(geometry, Material::matte(colors[0].map(srgb_to_linear))))
        };
        self.sketch(clouds.into_iter().map(balls).collect::<Result<_>>()?, studio::shifted(viewpoint, -APART))
    }

    pub fn scans(&mut self, scans: &Scans) -> Result<()> {
        let detail = format!("{:.3}° from the true pose", scans.degrees);
        let [left, top] = self.tile(2, "Register two scans", &detail);
        let (small, large) = (0.5 * WIDTH, 0.8 * WIDTH);
        let mut wide = studio::best_viewpoint(self.canvas.pixels_in(small));
        wide.fov *= 1.45;
        let before = self.clouds([&scans.first, &scans.second], wide)?;
        let near = studio::best_viewpoint(self.canvas.pixels_in(large));
        let after = self.clouds([&scans.first, &scans.aligned], near)?;
        self.canvas.paste(&before, [left - 18.0, top - 4.0], small, whole);
        self.canvas.paste(&after, [left + WIDTH - large + 6.0, top + 62.0], large, whole);
        Ok(())
    }

    /// On the right the splats are shrunk, so that each shows.
    pub fn splats(&mut self, Trained { splats, psnr, .. }: &Trained) -> Result<()> {
        let detail = format!("{} splats, {psnr:.1} dB on new views", grouped(splats.len()));
        let corner = self.tile(3, "Train splats", &detail);
        let camera = studio::shifted(studio::best_viewpoint(self.canvas.pixels_in(WIDTH)), APART).camera()?;
        let mut shrunk = splats.clone();
        shrunk.log_scales.as_flattened_mut().iter_mut().for_each(|scale| *scale -= 1.3);
        shrunk.opacity_logits.iter_mut().for_each(|logit| *logit += 4.0);
        let fine = camera.resized(camera.size.map(|side| 3 * side));
        let [left, right] = [(splats, &camera), (&shrunk, &fine)]
            .map(|(splats, camera)| SplatScene::upload(&self.device, splats)?.render(camera));
        self.split([&left?.to_rgba(), &right?.to_rgba()], corner, 0.68);
        Ok(())
    }
}
