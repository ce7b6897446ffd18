//! How an object looks.

use any3d_device::In;
use any3d_device::linear::{Vec3, vec3};
use any3d_runtime::{Error, Result};
use any3d_view_kernels::paint::{Paint, STOPS, Source, mapped};

use crate::pinhole::single;
use crate::vector::{dot, unit};
use crate::{Object, check};

/// What gives an opaque object its colours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Coloring {
    /// Its colours and its texture, or without either the style's colour.
    Own,
    /// The style's colour.
    Uniform,
    /// Red, green and blue for a normal's x, y and z. Without normals, the style's colour.
    Normal,
    /// The colour map, by the height along this direction.
    Height([f64; 3]),
    /// The colour map, by the attribute of this name. A NaN gets the style's colour.
    Attribute(String),
}

/// Colours for the values of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorMap {
    /// From violet through green to yellow.
    Viridis,
    /// A rainbow.
    Turbo,
    /// From black through red to pale yellow.
    Inferno,
    /// From blue through grey to red.
    CoolWarm,
    /// From black to white.
    Gray,
}

impl ColorMap {
    /// All of them.
    pub const ALL: [Self; 5] = [Self::Viridis, Self::Turbo, Self::Inferno, Self::CoolWarm, Self::Gray];

    /// Its usual name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Viridis => "viridis",
            Self::Turbo => "turbo",
            Self::Inferno => "inferno",
            Self::CoolWarm => "coolwarm",
            Self::Gray => "gray",
        }
    }

    /// The colour at a share of its length. It is linear between nine colours.
    pub fn color(self, share: f32) -> [f32; 3] {
        mapped(&self.stops(), share).to_array()
    }

    fn stops(self) -> [Vec3; STOPS] {
        #[rustfmt::skip]
        let words: [u32; STOPS] = match self {
            Self::Viridis => [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725],
            Self::Turbo => [0x30123b, 0x466be3, 0x28bbec, 0x31f299, 0xa2fc3c, 0xedd03a, 0xfb8022, 0xd23105, 0x7a0403],
            Self::Inferno => [0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4],
            Self::CoolWarm => [0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426],
            Self::Gray => return std::array::from_fn(|at| WHITE * (at as f32 / (STOPS - 1) as f32)),
        };
        words
            .map(u32::to_be_bytes)
            .map(|[_, red, green, blue]| vec3(red.into(), green.into(), blue.into()) * (1.0 / 255.0))
    }
}

const WHITE: Vec3 = vec3(1.0, 1.0, 1.0);

/// How a volume is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VolumeMode {
    /// As a medium that glows and absorbs, by the transfer function.
    Direct,
    /// As the opaque surface at the level.
    Surface,
}

/// A point of a transfer function.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Knot {
    /// A real value of the volume.
    pub value: f64,
    /// Its colour.
    pub color: [f32; 3],
    /// How much a layer of it hides, from 0 to 1, if that is a hundredth of the volume's diagonal thick.
    pub opacity: f32,
}

impl Knot {
    /// A knot from its parts.
    pub fn new(value: f64, color: [f32; 3], opacity: f32) -> Self {
        Self { value, color, opacity }
    }
}

/// How an object looks. [`Object::style`] gives one that suits it, and each kind ignores what it has no use for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Whether it is drawn.
    pub is_visible: bool,
    /// The diameter of points in pixels, which is held between 1 and 64.
    pub point_size: f32,
    /// The width of lines, likewise.
    pub line_width: f32,
    /// For all but splats and volumes that are drawn directly.
    pub coloring: Coloring,
    /// See [`Coloring`].
    pub color: [f32; 3],
    /// For heights and attributes.
    pub color_map: ColorMap,
    /// The values at the colour map's ends, in either order. By default [`Object::range_of`].
    pub range: Option<[f64; 2]>,
    /// Whether light shades it. Else its colours are exact. Lines and splats are never lit.
    pub is_lit: bool,
    /// For volumes.
    pub volume_mode: VolumeMode,
    /// The real value at a volume's surface.
    pub level: f64,
    /// A volume's transfer function, in any order. It is linear between knots, and constant past the outer ones.
    pub transfer: Vec<Knot>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            is_visible: true,
            point_size: 2.0,
            line_width: 1.5,
            coloring: Coloring::Own,
            color: [0.8, 0.82, 0.86],
            color_map: ColorMap::Viridis,
            range: None,
            is_lit: true,
            volume_mode: VolumeMode::Direct,
            level: 0.0,
            transfer: Vec::new(),
        }
    }
}

impl Style {
    /// Checks it for an object, and gives it the range that it leaves open.
    pub(crate) fn settled(&self, object: &Object) -> Result<Self> {
        for (name, size) in [("point_size", self.point_size), ("line_width", self.line_width)] {
            check::that(size >= 0.0, name, || format!("must be a number and not negative, not {size}"))?;
        }
        check::finite("color", &self.color)?;
        check::finite("range", self.range.as_slice().as_flattened())?;
        check::finite("level", &[self.level])?;
        for Knot { value, color: [red, green, blue], opacity } in self.transfer.iter().copied() {
            check::finite("transfer", &[value, red.into(), green.into(), blue.into(), opacity.into()])?;
        }
        match &self.coloring {
            Coloring::Height(up) if unit(*up).is_none() => {
                Err(Error::argument("coloring", "needs a direction of height that is finite and not zero"))
            }
            Coloring::Attribute(name) if object.attribute(name).is_none() => Err(Error::argument(
                "coloring",
                format!("names the attribute `{name}`, which the object lacks"),
            )),
            coloring => Ok(Self { range: self.range.or_else(|| object.range_of(coloring)), ..self.clone() }),
        }
    }

    /// The kernels' form of a settled style.
    pub(crate) fn paint<'a>(&self, object: &'a Object) -> Paint<'a> {
        let [low, high] = self.range.unwrap_or([0.0, 1.0]);
        // A range of one value has it in the middle.
        let margin = if low == high { low.abs().max(1.0) } else { 0.0 };
        let plain = Paint {
            source: Source::Colors,
            tint: self.color.into(),
            colors: In::EMPTY,
            values: In::EMPTY,
            up: Vec3::ZERO,
            start: (low - margin) as f32,
            scale: (1.0 / (high - low + 2.0 * margin)) as f32,
            map: self.color_map.stops(),
            is_lit: self.is_lit,
        };
        match &self.coloring {
            Coloring::Own if object.has_colors() => Paint {
                tint: WHITE,
                colors: object.colors().map_or(In::EMPTY, |all| all.view().cast()),
                ..plain
            },
            Coloring::Own | Coloring::Uniform => plain,
            Coloring::Normal => Paint { source: Source::Normal, ..plain },
            Coloring::Height(up) => {
                let up = unit(*up).unwrap_or(*up);
                let start = (low - margin - dot(up, object.origin)) as f32;
                Paint { source: Source::Height, up: single(up), start, ..plain }
            }
            Coloring::Attribute(name) => match object.attribute(name) {
                Some((values, _)) => Paint { source: Source::Values, values: values.view(), ..plain },
                None => plain,
            },
        }
    }
}
