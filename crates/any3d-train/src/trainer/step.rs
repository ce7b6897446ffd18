//! Queues one step. Nothing here waits for the device.

use any3d_device::{Divisor, Entry};
use any3d_runtime::{Buffer, Device, In, Out, Posted, Result};
use any3d_splat::{CameraModel, Depth, ImageGradients, Images as Rendered};
use any3d_splat_kernels::project::Ewa;
use any3d_train_kernels::ssim::RADIUS;
use any3d_train_kernels::step::{
    AlongRays, DropDepths, FileReport, Noise, Pulling, Report, Sight, SurfaceGradients, Update,
};

use super::model::SURFEL;
use super::settings::Draws;
use super::{Method, Photo, Strategy, Trainer, View};
use crate::{Images, KERNELS, Layout, Padding, Ssim};

/// The loss is this times one less the SSIM, and the rest times the mean absolute error.
pub(super) const SSIM_WEIGHT: f32 = 0.2;

/// The weight of MCMC's penalties on the mean opacity and the mean scale.
const PENALTY: f32 = 0.01;

/// MCMC's noise, as a multiple of the means' rate.
const NOISE: f32 = 5e5;

/// SSIM of two images of a view, over the pixels whose window fits, or over all if there are none such.
pub(super) fn comparison<'a>(
    view: &View,
    colors: In<'a, [f32; 3]>,
    targets: In<'a, [f32; 3]>,
) -> Result<Ssim<'a>> {
    let [width, height] = view.size;
    let image = |pixels: In<'a, [f32; 3]>| {
        Images::new(pixels.cast(), [1, 3, height as usize, width as usize], Layout::Interleaved)
    };
    Ok(Ssim::new(
        image(colors)?,
        image(targets)?,
        if width.min(height) > 2 * RADIUS { Padding::Valid } else { Padding::Same },
    ))
}

/// What comparing a rendering with its photo gives.
struct Comparison {
    /// One value, which is one less the loss over [`SSIM_WEIGHT`].
    likeness: Buffer<f32>,
    by_colors: Buffer<[f32; 3]>,
    by_grids: Option<Buffer<f32>>,
}

/// The gradients of a rendering of surfels with its depth.
struct SurfacePulls {
    by_pixels: Buffer<f32>,
    by_normals: Buffer<[f32; 3]>,
    by_distortions: Buffer<f32>,
}

impl SurfacePulls {
    fn new(
        device: &Device,
        view: &View,
        images: &Rendered,
        by_colors: In<[f32; 3]>,
        weights: [f32; 2],
    ) -> Result<Self> {
        let len = view.pixels();
        let mut pulls = Self {
            by_pixels: device.allocate(4 * len)?,
            by_normals: device.allocate(len)?,
            by_distortions: device.allocate(len)?,
        };
        let kernel = SurfaceGradients {
            width: Divisor::new(view.size[0]),
            height: view.size[1],
            focal: view.focal,
            centre: view.centre,
            pixels: images.colors.view().cast(),
            alphas: images.alphas.view(),
            normals: images.normals.view(),
            by_colors,
            normal_weight: weights[0] / len as f32,
            distortion_weight: weights[1] / len as f32,
            by_pixels: pulls.by_pixels.out().cast(),
            by_normals: pulls.by_normals.out(),
            by_distortions: pulls.by_distortions.out(),
        };
        device.map(&KERNELS, len, kernel)?;
        Ok(pulls)
    }

    fn views(&self) -> ImageGradients<'_> {
        let (colors, normals, distortions) =
            (self.by_pixels.view(), self.by_normals.view(), self.by_distortions.view());
        ImageGradients { colors, normals, distortions, ..Default::default() }
    }
}

impl Trainer {
    pub(super) fn sight(&self, view: &View, step: u32) -> Sight {
        Sight { eye: view.eye().to_array(), terms: self.settings.terms(step) }
    }

    pub(super) fn queue(&mut self, step: u32, photo: &Photo) -> Result<Posted<Report>> {
        let (device, nth) = (&self.device.clone(), self.view_at(step));
        let (view, cameras) = (&self.rig.views[nth], self.rig.cameras(nth));
        let sight = self.sight(view, step);
        self.rows.expose(device, &self.model, &cameras, sight)?;
        let (lists, plan) = self.rows.binner(view.size).bin_within(
            device,
            self.entries,
            self.rows.boxes(),
            &self.rows.footprints(cameras),
        )?;

        let random = self.settings.random(Draws::Backgrounds).at(step);
        let background = self.backgrounds.choose(photo.has_alpha.then_some(random));
        let (mut blender, surface) = (
            self.rows.blender(cameras, lists.view(), background.1),
            self.settings.surface_weights(step, self.spread.extent),
        );
        blender.depth = if surface.is_some() { Depth::Expected } else { Depth::None };
        let images = blender.blend(device, true)?;

        let Comparison { likeness, by_colors, by_grids } = self.compare(nth, &images, photo, background.0)?;
        let mut report = device.mailbox()?;
        let kernel = FileReport {
            likeness: likeness.view(),
            plan: plan.view(),
            is_running: self.is_running.out(),
            report: report.out(),
        };
        device.map(&KERNELS, 1, kernel)?;

        let surface = surface
            .map(|weights| SurfacePulls::new(device, view, &images, by_colors.view(), weights))
            .transpose()?;
        let by = surface.as_ref().map_or(
            ImageGradients { colors: by_colors.view().cast(), ..Default::default() },
            SurfacePulls::views,
        );
        blender.add_sums(
            device,
            images.trace.view(),
            &by,
            false,
            self.rows.sums(&mut self.sums).cast(),
            Out::EMPTY,
        )?;
        if let Some((grids, by_grids)) = self.grids.as_mut().zip(by_grids) {
            grids.update(device, (&self.settings, step), by_grids.view(), self.is_running.view())?;
        }
        match self.settings.method {
            Method::Gaussians => self.update(Ewa { model: CameraModel::Pinhole }, step, sight),
            Method::Surfels => self.update(SURFEL, step, sight),
            Method::Unscented => self.update(AlongRays::default(), step, sight),
        }?;
        report.post()
    }

    fn compare(
        &self,
        nth: usize,
        images: &Rendered,
        photo: &Photo,
        background: [f32; 3],
    ) -> Result<Comparison> {
        let (device, view) = (&self.device, &self.rig.views[nth]);
        let has_depths = images.colors.len() > 3 * view.pixels();
        let mut bare = device.allocate(if has_depths { view.pixels() } else { 0 })?;
        if has_depths {
            device.map(
                &KERNELS,
                view.pixels(),
                DropDepths { pixels: images.colors.view().cast(), colors: bare.out() },
            )?;
        }
        let rendered = if has_depths { bare.view() } else { images.colors.view().cast() };
        let graded =
            self.grids.as_ref().map(|grids| grids.slice((nth, view), rendered).run(device)).transpose()?;
        let colors = graded.as_ref().map_or(rendered, Buffer::view);

        let targets = photo.targets(device, background, colors)?;
        let ssim = comparison(view, colors, targets.view())?
            .plus_distance(1.0 - 1.0 / SSIM_WEIGHT)
            .derivatives(true);
        let similarity = ssim.run(device)?;
        let derivatives = similarity.derivatives.expect("the derivatives were asked for");
        let mut by_colors = ssim.backward(device, derivatives.view(), self.by_likeness.view())?.cast();
        photo.clear_masked(device, by_colors.out())?;
        let (by_grids, by_colors) = match &self.grids {
            Some(grids) => grids
                .backward(device, (nth, view), rendered, by_colors.view())
                .map(|(grids, colors)| (Some(grids), colors))?,
            None => (None, by_colors),
        };
        Ok(Comparison { likeness: similarity.mean, by_colors, by_grids })
    }

    fn update<P: Pulling>(&mut self, pulling: P, step: u32, sight: Sight) -> Result<()>
    where
        for<'a> Update<'a, P>: Entry,
    {
        let (Self { settings, .. }, extent, len) = (&*self, self.spread.extent, self.model.len);
        let mcmc = f32::from(settings.strategy == Strategy::Mcmc);
        let (penalty, strength) = (
            mcmc * PENALTY / len as f32,
            mcmc * NOISE * settings.mean_rate(step + 1, extent) / (extent * extent),
        );
        let (noise, rates) = (
            Noise { random: settings.random(Draws::Noise).at(step), strength },
            settings.rates(step, extent),
        );
        let kernel = Update {
            pulling,
            views: self.rows.views(&self.rig.cameras(self.view_at(step))),
            sight,
            radii: self.rows.boxes().radii,
            colors: self.rows.colors(),
            sums: self.rows.sums(&mut self.sums),
            is_running: self.is_running.view(),
            penalties: [penalty, penalty / (3.0 * extent)],
            rates,
            noise,
            layout: self.model.format.layout,
            tables: self.model.tables.each_mut().map(Buffer::out),
        };
        self.device.map(&KERNELS, len, kernel)
    }
}
