//! From a frame to an image.

use std::path::Path;

use crate::Result;
use crate::color::{byte, linear_to_srgb};
use crate::formats::{self, Channels, HdrImage, HdrSamples, Image};
use crate::render::{Background, Denoiser, Frame};
use crate::runtime::Error;

/// How a frame becomes an image.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Finish<'a> {
    /// In stops: each doubles the light. The background stays as it is.
    pub exposure: f32,
    /// A linear colour behind the scene, or none. By default a dark grey.
    pub background: Option<[f32; 3]>,
    /// Removes noise, and does so best from a frame with the albedo and the normal.
    pub denoiser: Option<&'a Denoiser>,
}

impl Default for Finish<'_> {
    fn default() -> Self {
        Self { exposure: 0.0, background: Some([0.018, 0.02, 0.025]), denoiser: None }
    }
}

fn srgb(light: f32) -> u8 {
    byte(linear_to_srgb(light))
}

impl Finish<'_> {
    fn pixels(&self, frame: &Frame) -> Result<Vec<[f32; 4]>> {
        if !(-64.0..=64.0).contains(&self.exposure) {
            return Err(Error::argument(
                "exposure",
                format!("must be from -64 to 64, not {}", self.exposure),
            )
            .into());
        }
        let denoised = self.denoiser.map(|denoiser| frame.denoised(denoiser)).transpose()?;
        let mut pixels = denoised.as_ref().unwrap_or(frame).color(&Background::TRANSPARENT)?.download()?;
        let (gain, behind) = (self.exposure.exp2(), self.background.unwrap_or_default());
        for pixel in &mut pixels {
            let [red, green, blue] =
                [0, 1, 2].map(|part| gain * pixel[part] + (1.0 - pixel[3]) * behind[part]);
            *pixel = [red, green, blue, if self.background.is_some() { 1.0 } else { pixel[3] }];
        }
        Ok(pixels)
    }

    /// Bytes of sRGB, with an alpha if there is no background. Light above one is cut off.
    pub fn image(&self, frame: &Frame) -> Result<Image> {
        let channels = if self.background.is_some() { Channels::Rgb } else { Channels::Rgba };
        let bytes = |[red, green, blue, alpha]: [f32; 4]| {
            let [red, green, blue] =
                [red, green, blue].map(|part| if alpha > 0.0 { srgb(part / alpha) } else { 0 });
            [red, green, blue, byte(alpha)].into_iter().take(channels.count())
        };
        let samples: Vec<u8> = self.pixels(frame)?.into_iter().flat_map(bytes).collect();
        Ok(Image::new(frame.size().map(|side| side as u32), channels, samples))
    }

    /// Linear light, with those of `Z`, `normal.X`, `normal.Y`, `normal.Z`, `albedo.R`, `albedo.G`, `albedo.B`,
    /// `primitive_id`, `object_id` and `instance_id` that the frame has.
    pub fn hdr_image(&self, frame: &Frame) -> Result<HdrImage> {
        let mut image = HdrImage::new(frame.size().map(|side| side as u32), self.pixels(frame)?);
        if let Some(depths) = frame.depths() {
            image.extras.push(("Z".into(), HdrSamples::F32(depths.download()?)));
        }
        for (name, parts, rows) in
            [("normal", ["X", "Y", "Z"], frame.normals()), ("albedo", ["R", "G", "B"], frame.albedos())]
        {
            let Some(rows) = rows.map(|rows| rows.download()).transpose()? else { continue };
            let column = |at: usize| HdrSamples::F32(rows.iter().map(|row| row[at]).collect());
            image.extras.extend((0..3).map(|at| (format!("{name}.{}", parts[at]), column(at))));
        }
        let ids = [frame.primitive_ids(), frame.object_ids(), frame.instance_ids()];
        for (name, ids) in ["primitive_id", "object_id", "instance_id"].into_iter().zip(ids) {
            if let Some(ids) = ids {
                image.extras.push((name.into(), HdrSamples::U32(ids.download()?)));
            }
        }
        Ok(image)
    }

    /// Writes PNG, JPEG or OpenEXR, as the file's extension says.
    pub fn write(&self, path: impl AsRef<Path>, frame: &Frame) -> Result<()> {
        Ok(match path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr")) {
            true => formats::write_exr(path, &self.hdr_image(frame)?),
            false => formats::write_image(path, &self.image(frame)?),
        }?)
    }
}

/// The exposure for lights of unknown strength, in whole stops. It is zero unless the frame is far too dark or bright.
pub fn metered_exposure(frame: &Frame) -> Result<f32> {
    let pixels = frame.color(&Background::TRANSPARENT)?.download()?;
    let peaks = pixels.into_iter().map(|[red, green, blue, _]| red.max(green).max(blue));
    let mut lit = Vec::from_iter(peaks.filter(|&peak| peak.is_normal()));
    if lit.is_empty() {
        return Ok(0.0);
    }
    let rank = lit.len() * 9 / 10;
    let bright = *lit.select_nth_unstable_by(rank, f32::total_cmp).1;
    Ok(if (0.08..2.0).contains(&bright) { 0.0 } else { (0.6 / bright).log2().round().clamp(-64.0, 64.0) })
}
