//! A thing to draw, and what can be asked about it.

use std::array::from_fn;
use std::fmt;
use std::sync::Arc;

use any3d_runtime::{Buffer, Device, In, Result};

use crate::marks::LineSet;
use crate::mesh::Mesh;
use crate::splats::SplatSet;
use crate::survey::{Outline, usual_range};
use crate::vector::{dot, unit};
use crate::volume::Volume;
use crate::voxels::Voxels;
use crate::{Coloring, Histogram, Style, Vertices};

/// The share of a cloud at each end of an axis that may be strays, and that of splats.
const STRAY_POINTS: f64 = 0.01;
pub(crate) const STRAY_SPLATS: f64 = 0.04;

/// The kinds of [`Object`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Kind {
    Points,
    Mesh,
    Lines,
    Voxels,
    Volume,
    Splats,
}

pub(crate) enum Content {
    Points(Vertices),
    Mesh(Mesh),
    Lines(LineSet),
    Voxels(Voxels),
    Volume(Box<Volume>),
    Splats(SplatSet),
}

impl Content {
    fn vertices(&self) -> Option<&Vertices> {
        match self {
            Self::Points(vertices)
            | Self::Mesh(Mesh { vertices, .. })
            | Self::Lines(LineSet { vertices, .. }) => Some(vertices),
            _ => None,
        }
    }
}

pub(crate) struct Shared {
    device: Device,
    pub content: Content,
    pub outline: Outline,
    attribute_ranges: Vec<Option<[f64; 2]>>,
}

/// Something on a device that can be drawn. It never changes, and clones share its memory.
#[derive(Clone)]
pub struct Object {
    pub(crate) shared: Arc<Shared>,
    /// Where its coordinates count from.
    pub(crate) origin: [f64; 3],
}

impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}({}) on {}", self.kind(), self.len(), self.device())
    }
}

impl Object {
    pub(crate) fn new(device: &Device, content: Content, outline: Outline) -> Result<Self> {
        let attribute_ranges = content.vertices().map_or(Ok(Vec::new()), Vertices::attribute_ranges)?;
        let shared = Shared { device: device.clone(), content, outline, attribute_ranges };
        Ok(Self { shared: Arc::new(shared), origin: [0.0; 3] })
    }

    /// The same object somewhere else. Data far from the origin keeps its digits if it is uploaded about zero and
    /// moved back by this.
    pub fn moved(&self, offset: [f64; 3]) -> Self {
        Self { shared: self.shared.clone(), origin: from_fn(|axis| self.origin[axis] + offset[axis]) }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        match self.shared.content {
            Content::Points(_) => Kind::Points,
            Content::Mesh(_) => Kind::Mesh,
            Content::Lines(_) => Kind::Lines,
            Content::Voxels(_) => Kind::Voxels,
            Content::Volume(_) => Kind::Volume,
            Content::Splats(_) => Kind::Splats,
        }
    }

    /// Its number of points, faces, lines, voxels, samples or splats.
    pub fn len(&self) -> usize {
        match &self.shared.content {
            Content::Points(vertices) => vertices.positions.len(),
            Content::Mesh(mesh) => mesh.faces.len(),
            Content::Lines(set) => set.lines.len(),
            Content::Voxels(voxels) => voxels.cells.len(),
            Content::Volume(volume) => volume.field.size.iter().product(),
            Content::Splats(set) => set.splats.means.len(),
        }
    }

    /// The memory of what [`Self::len`] counts.
    pub(crate) fn bytes(&self) -> In<'_, u8> {
        match &self.shared.content {
            Content::Points(vertices) => vertices.positions.view().cast(),
            Content::Mesh(mesh) => mesh.faces.view().cast(),
            Content::Lines(set) => set.lines.view().cast(),
            Content::Voxels(voxels) => voxels.cells.view().cast(),
            Content::Volume(volume) => volume.field.bytes(),
            Content::Splats(set) => set.splats.means.view().cast(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn placed(&self, bounds: [[f64; 3]; 2]) -> [[f64; 3]; 2] {
        bounds.map(|corner| from_fn(|axis| corner[axis] + self.origin[axis]))
    }

    /// The lowest and the highest corner of the box around all that is finite, if anything is. Splats count by their centres.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.shared.outline.bounds.map(|bounds| self.placed(bounds))
    }

    /// The same without stray points and splats, to fit a view to.
    pub fn middle_bounds(&self) -> Option<[[f64; 3]; 2]> {
        let middle = match self.kind() {
            Kind::Points => self.shared.outline.middle(STRAY_POINTS),
            Kind::Splats => self.shared.outline.middle(STRAY_SPLATS),
            _ => None,
        };
        middle.map(|bounds| self.placed(bounds)).or(self.bounds())
    }

    pub(crate) fn colors(&self) -> Option<&Buffer<[f32; 3]>> {
        match &self.shared.content {
            Content::Lines(LineSet { colors: Some(colors), .. }) => Some(colors),
            Content::Voxels(voxels) => voxels.colors.as_deref(),
            content => content.vertices()?.colors.as_deref(),
        }
    }

    /// Whether it has colours or a texture of its own.
    pub fn has_colors(&self) -> bool {
        let content = &self.shared.content;
        self.colors().is_some()
            || matches!(content, Content::Mesh(Mesh { texture: Some(_), .. }) | Content::Splats(_))
    }

    /// Whether it can be coloured by normals: its vertices have them, or it has faces.
    pub fn has_normals(&self) -> bool {
        matches!(self.kind(), Kind::Mesh | Kind::Voxels | Kind::Volume)
            || self.shared.content.vertices().is_some_and(|vertices| vertices.normals.is_some())
    }

    /// The names of its attributes.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        let vertices = self.shared.content.vertices().into_iter();
        vertices.flat_map(|vertices| &vertices.attributes).map(|(name, _)| name.as_str())
    }

    /// An attribute's values and their range.
    pub(crate) fn attribute(&self, name: &str) -> Option<(&Buffer<f32>, Option<[f64; 2]>)> {
        let at = self.attributes().position(|own| own == name)?;
        Some((&self.shared.content.vertices()?.attributes[at].1, self.shared.attribute_ranges[at]))
    }

    /// The range of its heights or of an attribute, from a sample and without strays.
    pub fn range_of(&self, coloring: &Coloring) -> Option<[f64; 2]> {
        match coloring {
            Coloring::Attribute(name) => self.attribute(name)?.1,
            Coloring::Height(up) => {
                let up = unit(*up)?;
                let heights =
                    self.shared.outline.sample.iter().map(|&point| dot(up, point) + dot(up, self.origin));
                usual_range(heights, STRAY_POINTS)
            }
            _ => None,
        }
    }

    /// For a volume, how its values are spread.
    pub fn histogram(&self) -> Option<&Histogram> {
        match &self.shared.content {
            Content::Volume(volume) => Some(&volume.histogram),
            _ => None,
        }
    }

    /// A style that suits it. A volume's level and transfer function are fitted to its values.
    pub fn style(&self) -> Style {
        match &self.shared.content {
            Content::Volume(volume) => volume.style.clone(),
            _ => Style::default(),
        }
    }
}
