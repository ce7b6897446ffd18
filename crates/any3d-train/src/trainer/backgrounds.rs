//! The colours that may lie behind the splats, on the device from the start so that no step uploads one.

use any3d_device::Random;
use any3d_runtime::{Buffer, Device, In, Result};

use super::Settings;
use super::settings::Draws;

const RANDOM_COLORS: u32 = 1024;

pub(super) struct Backgrounds {
    /// The user's, and then the random ones.
    colors: Vec<[f32; 3]>,
    on_device: Buffer<[f32; 3]>,
}

impl Backgrounds {
    pub fn new(device: &Device, settings: &Settings) -> Result<Self> {
        let random = settings.random(Draws::Backgrounds);
        let color = |nth: u32| [1, 2, 3].map(|channel| random.at(nth).at(channel).uniform());
        let colors: Vec<_> = [settings.background].into_iter().chain((0..RANDOM_COLORS).map(color)).collect();
        Ok(Self { on_device: device.upload(&colors)?, colors })
    }

    /// A random colour, or else the user's, for the host and for the device.
    pub fn choose(&self, random: Option<Random>) -> ([f32; 3], In<'_, f32>) {
        let nth = random.map_or(0, |random| 1 + random.below(RANDOM_COLORS.into()) as usize);
        (self.colors[nth], self.on_device.view().slice(nth..nth + 1).cast())
    }
}
