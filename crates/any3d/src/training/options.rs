//! The choices of a run, and how they are written down.

use serde_json::{Value, json};

use crate::runtime::{Error, Result};
use crate::train::{Method, Settings, Strategy};

/// The name of each strategy.
pub const STRATEGIES: [(&str, Strategy); 2] = [("mcmc", Strategy::Mcmc), ("default", Strategy::Default)];

/// The name of each method.
pub const METHODS: [(&str, Method); 3] =
    [("3dgs", Method::Gaussians), ("2dgs", Method::Surfels), ("3dgut", Method::Unscented)];

/// How a capture is learned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The trainer's.
    pub settings: Settings,
    /// What each photo's width and height are divided by, at least the default of 1.
    pub downscale: f64,
    /// Every so many photos, from the first by name, one is kept for scoring. By default 8, and 0 keeps none.
    ///
    /// Unless this is 0, a capture that has a split of its own uses that.
    pub hold_out: usize,
    /// The most bytes of photos that stay on the device, at four a pixel. By default a quarter of a GPU's memory.
    ///
    /// Others stay on the host, in up to half of its free memory, and the rest are read again when needed.
    pub photo_memory: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { settings: Settings::default(), downscale: 1.0, hold_out: 8, photo_memory: None }
    }
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, known)| *known == value).expect("each choice has a name").0
}

/// The choice with this name among [`STRATEGIES`] or [`METHODS`], for the named argument.
pub fn named<T: Copy>(argument: &'static str, names: &[(&str, T)], name: &str) -> Result<T> {
    names.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, value)| value).ok_or_else(
        || {
            let known: Vec<_> = names.iter().map(|(known, _)| *known).collect();
            Error::argument(argument, format!("must be one of {}, not {name:?}", known.join(", ")))
        },
    )
}

impl Options {
    /// Fails if an option is out of its range.
    pub fn check(&self) -> Result<()> {
        if !(self.downscale >= 1.0 && self.downscale.is_finite()) {
            return Err(Error::argument("downscale", format!("must be at least 1, not {}", self.downscale)));
        }
        if self.hold_out == 1 {
            return Err(Error::argument("hold_out", "is 1, which leaves no photo to learn from"));
        }
        self.settings.check()
    }

    /// All but the memory, which depends on the machine.
    pub(crate) fn to_json(self) -> Value {
        let Settings {
            steps, strategy, method, max_splats, degree, bilateral_grid, background, seed, ..
        } = self.settings;
        json!({
            "steps": steps,
            "strategy": name_of(&STRATEGIES, strategy),
            "method": name_of(&METHODS, method),
            "max_splats": max_splats,
            "degree": degree,
            "bilateral_grid": bilateral_grid,
            "background": background,
            "seed": seed,
            "downscale": self.downscale,
            "hold_out": self.hold_out,
        })
    }

    pub(super) fn from_json(json: &Value) -> Option<Self> {
        let mut options = Self { downscale: json["downscale"].as_f64()?, ..Self::default() };
        options.hold_out = json["hold_out"].as_u64()?.try_into().ok()?;
        let settings = &mut options.settings;
        settings.steps = json["steps"].as_u64()?.try_into().ok()?;
        settings.strategy = named("strategy", &STRATEGIES, json["strategy"].as_str()?).ok()?;
        settings.method = named("method", &METHODS, json["method"].as_str()?).ok()?;
        settings.max_splats = json["max_splats"].as_u64()?.try_into().ok()?;
        settings.degree = json["degree"].as_u64()?.try_into().ok()?;
        settings.bilateral_grid = json["bilateral_grid"].as_bool()?;
        settings.background = serde_json::from_value(json["background"].clone()).ok()?;
        settings.seed = json["seed"].as_u64()?;
        options.check().ok().map(|()| options)
    }

    /// Fails unless what was learned with the `earlier` options can go on with these.
    pub(super) fn check_follows(&self, earlier: &Self) -> Result<()> {
        let (now, then) = (self.to_json(), earlier.to_json());
        match ["method", "strategy", "degree", "bilateral_grid", "hold_out"]
            .into_iter()
            .find(|&name| now[name] != then[name])
        {
            Some(name) => {
                Err(Error::argument(name, format!("is {}, but the checkpoint has {}", now[name], then[name])))
            }
            None => Ok(()),
        }
    }
}
