//! Renders a case on a device, forward and backward.

use any3d::runtime::{Element, In, Result};
use any3d::splat::{
    BlendGradients, Blender, Footprints, ImageGradients, Images, Method, Order, Part, Projected, Scene,
    SceneGradients, TileGrid,
};
use any3d::{Buffer, Device};

use super::case::Case;
use super::outcome::{IMAGES, Outcome};

pub fn floats<T: Element>(buffer: &Buffer<T>) -> Vec<f64> {
    bytemuck::cast_slice::<T, f32>(&buffer.download().unwrap()).iter().map(|&value| value.into()).collect()
}

pub fn image_floats(images: &Images) -> [Vec<f64>; 5] {
    let Images { colors, alphas, normals, distortions, medians, .. } = images;
    [floats(colors), floats(alphas), floats(normals), floats(distortions), floats(medians)]
}

/// Sums runs of `width` values into their places among `len` such runs.
fn scatter(values: &[f64], width: usize, places: &[usize], len: usize) -> Vec<f64> {
    assert_eq!(values.len(), width * places.len());
    let mut sums = vec![0.0; width * len];
    for (at, value) in values.iter().enumerate() {
        sums[places[at / width] * width + at % width] += value;
    }
    sums
}

impl Case {
    pub fn footprints<'a>(&self, scene: &Scene<'a>, rows: &'a Projected) -> Footprints<'a> {
        let (centres, vectors, opacities) = (rows.centres.view(), rows.vectors.view(), rows.opacities.view());
        if self.is_surface() {
            Footprints::Surfels { centres, maps: rows.maps.view(), normals: vectors, opacities }
        } else if self.renderer.follows_rays {
            Footprints::Ellipsoids { splats: scene.splats, cameras: scene.cameras, opacities }
        } else {
            Footprints::Ellipses { centres, conics: vectors, opacities }
        }
    }

    /// Blends lists for whole tiles.
    pub fn blender<'a>(
        &self,
        scene: &Scene<'a>,
        rows: &'a Projected,
        [starts, entries]: [In<'a, u32>; 2],
        enabled: In<'a, u8>,
    ) -> Blender<'a> {
        let order =
            Order::Tiles { tile: self.renderer.tile, grid: self.tile_grid(), starts, rows: entries, enabled };
        let (images, footprints) = (self.poses.len(), self.footprints(scene, rows));
        let mut blender =
            Blender::new(images, self.size, footprints, order, rows.colors.view(), self.color_channels());
        (blender.backgrounds, blender.depth, blender.depths) =
            (scene.backgrounds, self.renderer.depth, rows.depths.view());
        blender
    }

    /// Calls `work` with the scene, its rows, and a blender of their lists for whole tiles.
    pub fn tiled<T>(
        &self,
        device: &Device,
        work: impl FnOnce(&Scene, &Projected, Blender) -> Result<T>,
    ) -> Result<T> {
        self.uploaded(device, |scene| {
            let rows = self.renderer.projector.project(device, &scene)?;
            let grid = TileGrid { images: self.poses.len(), size: self.tile_grid() };
            let entries = grid.intersect(device, rows.boxes(), self.renderer.tile, true)?;
            let starts = grid.starts(device, entries.keys.view())?;
            let enabled = device.upload(self.tile_mask.as_deref().unwrap_or_default())?;
            work(
                &scene,
                &rows,
                self.blender(&scene, &rows, [starts.view(), entries.rows.view()], enabled.view()),
            )
        })
    }

    /// Calls `work` with the loss's gradients by the images.
    pub fn pulled<T>(&self, device: &Device, work: impl FnOnce(&ImageGradients) -> T) -> T {
        let weights = self.weights().map(|weights| device.upload(&weights).unwrap());
        let [colors, alphas, normals, distortions, medians] = weights.each_ref().map(Buffer::view);
        work(&ImageGradients { colors, alphas, normals: normals.cast(), distortions, medians })
    }

    pub fn run(&self, device: &Device) -> Result<Outcome> {
        self.pulled(device, |by| {
            if self.tile_mask.is_some() {
                return self.tiled(device, |scene, rows, blender| {
                    let (images, projector) = (blender.blend(device, true)?, self.renderer.projector);
                    let by_rows = blender.backward(device, images.trace.view(), by, self.wanted)?;
                    let by_scene =
                        projector.backward(device, scene, rows.visibility(), &by_rows.rows(), self.wanted)?;
                    self.outcome(&images, rows, &by_rows, &by_scene)
                });
            }
            self.uploaded(device, |scene| {
                let rendering = self.renderer.render(device, &scene)?;
                let gradients = rendering.backward(by, self.wanted)?;
                self.outcome(&rendering.images, &rendering.rows, &gradients.blend, &gradients.scene)
            })
        })
    }

    /// Each row's place among dense ones.
    fn places(&self, rows: &Projected) -> Result<Vec<usize>> {
        if !self.renderer.projector.is_packed {
            return Ok((0..rows.radii.len()).collect());
        }
        let pairs = rows.images.download()?.into_iter().zip(rows.splats.download()?);
        let places: Vec<_> =
            pairs.map(|(image, splat)| image as usize * self.splats() + splat as usize).collect();
        assert!(places.is_sorted_by(|a, b| a < b) && !rows.radii.download()?.contains(&[0; 2]));
        Ok(places)
    }

    fn outcome(
        &self,
        images: &Images,
        rows: &Projected,
        by_rows: &BlendGradients,
        by_scene: &SceneGradients,
    ) -> Result<Outcome> {
        let (places, wanted, table) = (self.places(rows)?, self.wanted, floats(&by_rows.table));
        let dense = |values: &[f64], width| scatter(values, width, &places, self.poses.len() * self.splats());
        let radii: Vec<_> = rows.radii.download()?.into_flattened().into_iter().map(f64::from).collect();
        let mut outcome = Outcome { radii: dense(&radii, 2), ..Outcome::default() };
        outcome.images.extend(IMAGES.into_iter().zip(image_floats(images)));
        outcome.values.extend([
            ("centres", dense(&floats(&rows.centres), 2)),
            ("depths", dense(&floats(&rows.depths), 1)),
            ("vectors", dense(&floats(&rows.vectors), 3)),
        ]);

        let has_centres =
            !matches!(self.renderer.projector.method, Method::Unscented(_)) && !self.renderer.follows_rays;
        for (name, part, exists) in [
            ("by centres", Part::Centres, has_centres),
            ("sizes", Part::Sizes, wanted.sizes),
            ("by shifts", Part::Shifts, self.is_surface()),
        ] {
            if exists {
                let (_, columns) = by_rows.parts.iter().find(|(known, _)| *known == part).unwrap();
                let values: Vec<_> =
                    table.chunks(by_rows.stride).flat_map(|row| &row[columns.clone()]).copied().collect();
                outcome.values.insert(name, dense(&values, 2));
            }
        }

        let sources: Vec<_> =
            places.iter().map(|place| self.source(place / self.splats(), place % self.splats())).collect();
        let by_splat = |values: Vec<f64>, width| match wanted.is_sparse && !values.is_empty() {
            true => scatter(&values, width, &sources, self.means.len()),
            false => values,
        };
        for (name, is_wanted, values) in [
            ("by means", wanted.means, by_splat(floats(&by_scene.means), 3)),
            ("by quats", wanted.extents, by_splat(floats(&by_scene.quats), 4)),
            ("by scales", wanted.extents, by_splat(floats(&by_scene.scales), 3)),
            ("by covariances", wanted.extents, by_splat(floats(&by_scene.covariances), 6)),
            ("by opacities", wanted.opacities, floats(&by_scene.opacities)),
            ("by colors", wanted.colors, floats(&by_scene.colors)),
            ("by backgrounds", wanted.backgrounds, floats(&by_rows.backgrounds)),
            ("by poses", wanted.poses, self.meaningful_part(floats(&by_scene.poses))),
            ("by end poses", wanted.poses, floats(&by_scene.end_poses)),
        ] {
            assert!(is_wanted || values.is_empty(), "{name} is not wanted");
            outcome.values.extend(is_wanted.then_some((name, values)));
        }
        Ok(outcome)
    }
}
