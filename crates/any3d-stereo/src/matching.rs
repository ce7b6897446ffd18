//! The settings of semi-global matching, and its steps in order.

use any3d_device::Divisor;
use any3d_image::Image;
use any3d_runtime::{Buffer, Error, Result};
use any3d_stereo_kernels::choose::{Choose, CrossCheck, PIXELS};
use any3d_stereo_kernels::volume::{BLOCK, MAX_DISPARITIES, Shape};

use crate::{KERNELS, Sample, volumes};

/// The longest side of an image, and the largest first disparity.
const MAX_SIDE: usize = 1 << 16;

/// Finds how far each pixel of a left image has moved to the left in a right image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct SemiGlobalMatching {
    disparities: usize,
    min_disparity: i32,
    paths: usize,
    penalties: [u32; 2],
    uniqueness: f32,
    left_right_tolerance: Option<u32>,
    subpixel: bool,
}

impl Default for SemiGlobalMatching {
    fn default() -> Self {
        Self::new()
    }
}

impl SemiGlobalMatching {
    /// Disparities from 0 to 127 along 8 paths, with both checks and sub-pixel results.
    pub const fn new() -> Self {
        Self {
            disparities: 128,
            min_disparity: 0,
            paths: 8,
            penalties: [10, 120],
            uniqueness: 0.95,
            left_right_tolerance: Some(1),
            subpixel: true,
        }
    }

    /// How many disparities to try: a multiple of 16, up to 256.
    pub fn disparities(self, disparities: usize) -> Self {
        Self { disparities, ..self }
    }

    /// The lowest disparity to try, which may be negative.
    pub fn min_disparity(self, min_disparity: i32) -> Self {
        Self { min_disparity, ..self }
    }

    /// 4 for paths along the rows and columns, or 8 for the diagonals too.
    pub fn paths(self, paths: usize) -> Self {
        Self { paths, ..self }
    }

    /// What a path pays when the disparity changes by one, and by more: 10 and 120 by default, and at most 255.
    /// A match costs from 0 to 62.
    pub fn penalties(self, p1: u32, p2: u32) -> Self {
        Self { penalties: [p1, p2], ..self }
    }

    /// The most that the best disparity may cost, as a share of any other that is not next to it: 0.95 by default.
    /// 1 turns the check off.
    pub fn uniqueness(self, uniqueness: f32) -> Self {
        Self { uniqueness, ..self }
    }

    /// By how many whole pixels the disparity of a pixel's match may differ from its own: 1 by default. `None`
    /// turns the check off.
    pub fn left_right_tolerance(self, left_right_tolerance: Option<u32>) -> Self {
        Self { left_right_tolerance, ..self }
    }

    /// Whether to refine each disparity by up to half a pixel.
    pub fn subpixel(self, subpixel: bool) -> Self {
        Self { subpixel, ..self }
    }

    /// Fails, naming the setting, if one is out of its range.
    pub fn check(&self) -> Result<()> {
        let Self { disparities, min_disparity, paths, penalties: [p1, p2], uniqueness, .. } = *self;
        let (name, problem) = if !(1..=MAX_DISPARITIES).contains(&disparities) || disparities % BLOCK != 0 {
            ("disparities", format!("must be a multiple of 16 from 16 to 256, not {disparities}"))
        } else if min_disparity.unsigned_abs() as usize > MAX_SIDE {
            ("min_disparity", format!("must be from -{MAX_SIDE} to {MAX_SIDE}, not {min_disparity}"))
        } else if paths != 4 && paths != 8 {
            ("paths", format!("must be 4 or 8, not {paths}"))
        } else if p2 > u8::MAX.into() {
            ("p2", format!("must be at most 255, not {p2}"))
        } else if p1 > p2 {
            ("p1", format!("must be at most p2, which is {p2}, not {p1}"))
        } else if !(uniqueness > 0.0 && uniqueness <= 1.0) {
            ("uniqueness", format!("must be above 0 and at most 1, not {uniqueness}"))
        } else {
            return Ok(());
        };
        Err(Error::argument(name, problem))
    }

    /// The disparity of each left pixel, or NaN where it has no sure match. Colour is matched by its brightness.
    pub fn compute<T: Sample>(&self, left: &Image<T>, right: &Image<T>) -> Result<Image<f32>> {
        self.check()?;
        right.check_matches("right", left)?;
        right.check_channels("right", left.channels())?;
        let [width, height] = left.size();
        if left.is_empty() {
            return Image::new(left.device().allocate(0)?, width, height, 1);
        }
        if width.max(height) > MAX_SIDE {
            let problem = format!("has {width} x {height} pixels, and the limit is {MAX_SIDE} a side");
            return Err(Error::argument("left", problem));
        }
        let blocks = (self.disparities / BLOCK) as u32;
        let shape = Shape {
            width: width as u32,
            height: height as u32,
            blocks,
            team_bits: blocks.next_power_of_two().ilog2(),
            first_disparity: self.min_disparity,
        };
        Image::new(self.match_framed(volumes::framed(left, right)?, shape)?, width, height, 1)
    }

    fn match_framed(&self, framed: Buffer<f32>, shape: Shape) -> Result<Buffer<f32>> {
        let costs = volumes::costs(framed, shape)?;
        let additions = volumes::additions(&costs, shape, self.paths, self.penalties)?;
        let (device, pixels) = (costs.device(), shape.pixels() as usize);
        let (mut disparities, mut winners) = (device.allocate(pixels)?, device.allocate(pixels)?);
        let mut right_bids = device.zeros(pixels)?;
        let kernel = Choose {
            shape,
            width: Divisor::new(shape.width),
            directions: self.paths as u32,
            uniqueness: self.uniqueness,
            subpixel: self.subpixel.into(),
            costs: costs.view(),
            additions: additions.view(),
            disparities: disparities.out(),
            winners: winners.out(),
            right_bids: right_bids.out(),
        };
        device.groups(&KERNELS, pixels.div_ceil(PIXELS as usize), kernel)?;
        if let Some(tolerance) = self.left_right_tolerance {
            let (winners, right_bids) = (winners.view(), right_bids.view());
            let kernel = CrossCheck { shape, tolerance, winners, right_bids, disparities: disparities.out() };
            device.map(&KERNELS, pixels, kernel)?;
        }
        Ok(disparities)
    }
}
