//! A SOG scene's `meta.json`, with versions 1 and 2 in one form.

use std::array::from_fn;

use serde_json::Value;

use crate::Result;
use crate::error::{bail, error};
use crate::splat::{SplatKind, quantise};

/// What each byte of one channel of an image stands for.
pub(super) type Codebook = [f32; 256];

pub(super) struct Meta {
    pub count: usize,
    pub kind: SplatKind,
    /// The images with the low and the high bytes of the means, and the bounds of their logarithms.
    pub means: ([String; 2], [[f32; 2]; 3]),
    pub quats: String,
    pub scales: (String, [Codebook; 3]),
    /// The constant terms, with the opacity as a fourth channel.
    pub colors: (String, [Codebook; 4]),
    /// The images with a palette of further terms and with each splat's entry in it.
    pub rest: Option<([String; 2], Codebook)>,
}

impl Meta {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let json: Value = serde_json::from_slice(bytes).map_err(|cause| error!(Invalid, "{cause}"))?;
        let is_first_version = match &json["version"] {
            Value::Null => true,
            version => match version.as_u64() {
                Some(version @ (1 | 2)) => version == 1,
                Some(version) => bail!(Unsupported, "this is SOG version {version}, and 1 and 2 are read"),
                None => bail!(Invalid, "`version` is not a whole number"),
            },
        };
        let part = |name| Part { name, json: &json[name], is_first_version };
        let (means, scales, colors, rest) = (part("means"), part("scales"), part("sh0"), part("shN"));
        let count = if is_first_version { &means.json["shape"][0] } else { &json["count"] };
        let count = count.as_u64().ok_or_else(|| error!(Invalid, "the number of splats is missing"))?;
        let opacities = if is_first_version {
            colors.codebook(3)?
        } else {
            from_fn(|byte| quantise::opacity_logit(byte as u8))
        };
        let kind = match json["model"].as_str() {
            Some("2dgs") => SplatKind::Surfels,
            Some("antialiased") => SplatKind::Antialiased,
            _ if json["antialias"] == true => SplatKind::Antialiased,
            _ => SplatKind::Gaussians,
        };
        Ok(Self {
            count: usize::try_from(count).unwrap_or(usize::MAX),
            kind,
            means: ([means.file(0)?, means.file(1)?], [means.bounds(0)?, means.bounds(1)?, means.bounds(2)?]),
            quats: part("quats").file(0)?,
            scales: (scales.file(0)?, [scales.codebook(0)?, scales.codebook(1)?, scales.codebook(2)?]),
            colors: (
                colors.file(0)?,
                [colors.codebook(0)?, colors.codebook(1)?, colors.codebook(2)?, opacities],
            ),
            rest: match rest.json {
                Value::Null => None,
                _ => Some(([rest.file(0)?, rest.file(1)?], rest.codebook(0)?)),
            },
        })
    }
}

/// The object that describes one parameter.
struct Part<'a> {
    name: &'static str,
    json: &'a Value,
    is_first_version: bool,
}

impl Part<'_> {
    fn file(&self, nth: usize) -> Result<String> {
        let name = self.json["files"][nth].as_str().map(str::to_owned);
        name.ok_or_else(|| error!(Invalid, "`{}.files[{nth}]` is missing", self.name))
    }

    /// Bounds are listed by channel, or given once for all.
    fn bounds(&self, channel: usize) -> Result<[f32; 2]> {
        let bound = |key: &str| {
            let found = self.json[key][channel].as_f64().or(self.json[key].as_f64());
            found.ok_or_else(|| error!(Invalid, "`{}.{key}[{channel}]` is missing", self.name))
        };
        Ok([bound("mins")? as f32, bound("maxs")? as f32])
    }

    fn codebook(&self, channel: usize) -> Result<Codebook> {
        if self.is_first_version {
            let [low, high] = self.bounds(channel)?;
            return Ok(from_fn(|byte| quantise::lerp(low, high, quantise::unit(byte as u8))));
        }
        let Some(entries) = self.json["codebook"].as_array() else {
            bail!(Invalid, "`{}.codebook` is missing", self.name);
        };
        // JSON has `null` for what is not finite. A splat that uses such an entry is not drawn.
        Ok(from_fn(|byte| entries.get(byte).and_then(Value::as_f64).map_or(f32::NAN, |value| value as f32)))
    }
}
