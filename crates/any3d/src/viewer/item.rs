//! One row of the page's list.

use std::path::Path;
use std::sync::Arc;

use crate::color::linear_to_srgb;
use crate::formats::{self, ErrorKind, GeometryFormat, SplatCloud};
use crate::rendering::{PALETTE, is_turned};
use crate::view::vector::{Vector, corners};
use crate::view::{Coloring, Framing, Kind, Object, Style, Viewpoint, upload_splats};
use crate::{Device, Error, Result};

/// What is known of how to look at an item.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    /// Points whose hull is about its own.
    pub outline: Arc<[Vector]>,
    /// Whether it faces the usual back.
    pub is_turned: Option<bool>,
    /// The azimuth and the elevation to start from.
    pub angles: Option<[f64; 2]>,
    /// The view to start from if it is alone.
    pub home: Option<Viewpoint>,
}

/// Objects with one name and one style, such as those of a file. Cloning shares the objects.
#[derive(Clone)]
pub struct Item {
    /// What the page calls it.
    pub name: String,
    /// How it is drawn.
    pub style: Style,
    /// Which way is up. The first item that says so decides for the viewer.
    pub up: Option<[f64; 3]>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
    pub(crate) subject: Subject,
    parts: Vec<Object>,
}

impl Item {
    /// An object in its own default style.
    pub fn new(name: impl Into<String>, object: Object) -> Self {
        Self::of_parts(name, vec![object])
    }

    /// Several objects, in the default style of the first.
    pub fn of_parts(name: impl Into<String>, parts: Vec<Object>) -> Self {
        let style = parts.first().map_or_else(Style::default, Object::style);
        Self { name: name.into(), style, up: None, warnings: Vec::new(), subject: Subject::default(), parts }
    }

    /// Reads splats, a scene, a mesh, a cloud, a line set, a voxel grid, a field or a capture.
    pub fn read(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = &*path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let readers: [&dyn Fn() -> Result<Self>; 4] = [
            &|| match formats::read_splats(path) {
                // A PLY file holds splats or geometry, by its content.
                Err(error)
                    if error.kind() == ErrorKind::Mislabelled && GeometryFormat::from_path(path).is_ok() =>
                {
                    Self::read_shapes(device, name, path)
                }
                cloud => Self::of_splats(device, name, &cloud?),
            },
            &|| Self::read_shapes(device, name, path),
            &|| Self::of_field(device, name, &formats::read_field(path)?),
            &|| Self::of_capture(device, name, &formats::read_capture(path)?),
        ];
        // A folder holds splats or a capture.
        let step = if path.is_dir() { readers.len() - 1 } else { 1 };
        let is_known = |found: &Result<Self>| !matches!(found, Err(Error::Format(error)) if error.kind() == ErrorKind::UnknownFormat);
        let mut item = readers.iter().step_by(step).map(|read| read()).find(is_known).unwrap_or_else(|| {
            let known = "this is not splats (.ply, .splat, .spz, .sog), a scene (.gltf, .glb, .obj), a mesh or cloud \
                 (.ply, .stl, .pcd, .las, .laz, .xyz, .pts, .csv, .txt), a field (.nii, .nrrd, .npy, .vti, .vtk, \
                 .vtu, .vtm, .nvdb) or a capture (a folder with a COLMAP model or a transforms.json)";
            Err(formats::Error::new(ErrorKind::UnknownFormat, known).in_file(path).into())
        })?;
        item.subject.is_turned = is_turned(path);
        Ok(item)
    }

    /// Trained splats. A room is seen from inside.
    pub fn of_splats(device: &Device, name: impl Into<String>, cloud: &SplatCloud) -> Result<Self> {
        let (mut item, home) =
            (Self::new(name, upload_splats(device, cloud)?), Framing::new([1; 2]).splats(cloud));
        (item.up, item.subject.home) = (Some(home.up), Some(home));
        Ok(item)
    }

    /// Its objects. A scene has one for each texture.
    pub fn parts(&self) -> &[Object] {
        &self.parts
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        self.parts.first().map(Object::kind)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.iter().all(|part| part.bounds().is_none())
    }

    pub(super) fn has_colors(&self) -> bool {
        self.parts.iter().any(Object::has_colors)
    }

    /// Those that all parts have.
    pub(super) fn attributes(&self) -> Vec<&str> {
        let is_common = |name: &&str| self.parts.iter().all(|part| part.attributes().any(|own| own == *name));
        self.parts.iter().take(1).flat_map(Object::attributes).filter(is_common).collect()
    }

    /// The values at the ends of the colour map, which all parts share.
    pub(super) fn color_range(&self) -> Option<[f64; 2]> {
        let ranges = self.parts.iter().filter_map(|part| part.range_of(&self.style.coloring));
        self.style.range.or_else(|| ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }

    pub(super) fn outline(&self) -> Vec<Vector> {
        match &*self.subject.outline {
            [] => self.parts.iter().filter_map(Object::middle_bounds).flat_map(corners).collect(),
            own => own.to_vec(),
        }
    }
}

/// If several items have no colours of their own, gives each a plain one. Alone, a cloud shows its height.
pub fn tell_apart(items: &mut [Item]) {
    let is_plain =
        |item: &&mut Item| !item.has_colors() && !matches!(item.kind(), Some(Kind::Volume | Kind::Splats));
    let plain = Vec::from_iter(items.iter_mut().filter(is_plain));
    if plain.len() > 1 {
        for (item, color) in plain.into_iter().zip(PALETTE.iter().cycle()) {
            (item.style.coloring, item.style.color) = (Coloring::Uniform, color.map(linear_to_srgb));
        }
    }
}
