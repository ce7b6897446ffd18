//! How like a photo the splats look.

use any3d_runtime::Result;
use any3d_train_kernels::ssim::RADIUS;
use any3d_train_kernels::step::MASKED;

use super::step::comparison;
use super::views::Rig;
use super::{Photo, Trainer, View};

/// The likeness of a rendering, held between 0 and 1, to a photo. Masked pixels do not count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The peak signal-to-noise ratio in dB, up to 100.
    pub psnr: f64,
    /// The mean structural similarity, without the five pixels at each border.
    pub ssim: f64,
}

impl Score {
    /// The mean of each figure, if there are any scores.
    pub fn mean(scores: &[Self]) -> Option<Self> {
        Some(Self {
            psnr: mean(scores.iter().map(|score| score.psnr))?,
            ssim: mean(scores.iter().map(|score| score.ssim))?,
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

impl Trainer {
    /// The splats as any view sees them, by rows, on the settings' background and with no bilateral grid.
    pub fn render(&mut self, view: &View) -> Result<Vec<[f32; 3]>> {
        self.finish()?;
        let (device, sight) = (&self.device, self.sight(view, self.step));
        let rig = Rig::new(device, &[*view], self.settings.method)?;
        let cameras = rig.cameras(0);
        self.rows.expose(device, &self.model, &cameras, sight)?;
        let lists =
            self.rows.binner(view.size).bin(device, self.rows.boxes(), &self.rows.footprints(cameras))?;
        self.rows
            .blender(cameras, lists.view(), self.backgrounds.choose(None).1)
            .blend(device, false)?
            .colors
            .cast()
            .download()
    }

    /// Compares [`Self::render`] with a photo, unless its mask leaves nothing.
    pub fn score(&mut self, view: &View, photo: &Photo) -> Result<Option<Score>> {
        photo.check(&self.device, view)?;
        let colors: Vec<_> = self
            .render(view)?
            .into_iter()
            .map(|color| color.map(|channel| channel.clamp(0.0, 1.0)))
            .collect();
        let (device, [width, height]) = (&self.device, view.size.map(|side| side as usize));
        let rendered = device.upload(&colors)?;
        let targets = photo.targets(device, self.settings.background, rendered.view())?;
        let map = comparison(view, rendered.view(), targets.view())?.map(true).run(device)?.map;
        let (map, targets) = (map.expect("the map was asked for").download()?, targets.download()?);

        let words = photo.words.download()?;
        let counted = (0..map.len()).filter(|value| words[value / 3] != MASKED);
        let square =
            |value: usize| f64::from(colors.as_flattened()[value] - targets.as_flattened()[value]).powi(2);
        let is_inner = |value: &usize| {
            [(value / 3 % width, width), (value / 3 / width, height)]
                .iter()
                .all(|&(at, side)| at.min(side - 1 - at) >= RADIUS as usize)
        };
        let index = |value: usize| f64::from(map[value]);
        let ssim =
            mean(counted.clone().filter(is_inner).map(index)).or_else(|| mean(counted.clone().map(index)));
        Ok(mean(counted.map(square))
            .zip(ssim)
            .map(|(error, ssim)| Score { psnr: (-10.0 * error.log10()).min(100.0), ssim }))
    }
}
