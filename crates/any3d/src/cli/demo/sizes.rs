//! How much work the demo does. The device has no say, so all give the same results.

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Size {
    /// A few seconds on two cores
    Small,
    /// Under a minute on two cores
    Medium,
    /// For a GPU
    Large,
}

pub(super) struct Sizes {
    /// That of the volume's samples.
    pub spacing: f32,
    /// Pixels for each unit of the picture's layout, and the samples of each in the portrait.
    pub zoom: f32,
    pub portrait_samples: u32,
    pub views: usize,
    /// The width of a view and that of a scan, in pixels.
    pub view_width: u32,
    pub scan_width: u32,
    /// Views that are held out get four times as many, so that their noise lowers the score less.
    pub view_samples: u32,
    pub steps: u32,
    pub splats: usize,
    pub degree: u32,
}

impl Size {
    pub fn sizes(self) -> Sizes {
        match self {
            Self::Small => Sizes {
                spacing: 0.03,
                zoom: 0.4,
                portrait_samples: 4,
                views: 18,
                view_width: 64,
                scan_width: 144,
                view_samples: 4,
                steps: 400,
                splats: 2000,
                degree: 0,
            },
            Self::Medium => Sizes {
                spacing: 0.011,
                zoom: 1.0,
                portrait_samples: 16,
                views: 30,
                view_width: 192,
                scan_width: 256,
                view_samples: 4,
                steps: 600,
                splats: 10_000,
                degree: 0,
            },
            Self::Large => Sizes {
                spacing: 0.005,
                zoom: 2.0,
                portrait_samples: 512,
                views: 120,
                view_width: 800,
                scan_width: 1024,
                view_samples: 64,
                steps: 7000,
                splats: 300_000,
                degree: 3,
            },
        }
    }
}
