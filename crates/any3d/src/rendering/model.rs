//! Files as instances.

use std::path::Path;
use std::sync::Arc;
use std::{panic, thread};

use super::outline::bounds;
use super::share::{Share, shape_count};
use super::{View, fields, surfaces};
use crate::cloud::Transform;
use crate::formats::{self, ErrorKind, FieldFile, FieldFormat, SceneCamera, SceneLight};
use crate::render::{Instance, Light, Ranks};
use crate::runtime::Error;
use crate::view::vector::{Vector, combination, difference, length};
use crate::{Device, Result};

/// The colours of sources that have none, in turn.
pub(crate) const PALETTE: [[f32; 3]; 5] =
    [[0.72, 0.66, 0.58], [0.16, 0.38, 0.75], [0.8, 0.3, 0.08], [0.2, 0.55, 0.22], [0.55, 0.25, 0.6]];

/// What can be drawn, on the host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// Meshes, lines and points. A [`formats::Geometry`] converts to this with `try_into`.
    Scene(formats::Scene),
    /// A scalar field.
    Field(formats::FieldFile),
}

impl Source {
    /// Reads whatever [`formats::read_scene`] or [`formats::read_field`] reads.
    pub fn read(path: impl AsRef<Path>) -> formats::Result<Self> {
        let path = path.as_ref();
        let is_unknown = |error: &formats::Error| error.kind() == ErrorKind::UnknownFormat;
        let source = match formats::read_scene(path) {
            Err(error) if is_unknown(&error) => formats::read_field(path).map(Self::Field),
            other => other.map(Self::Scene),
        };
        source.map_err(|error| {
            let known = "the name is not that of a scene (.gltf, .glb, .obj), a mesh or cloud (.ply, .stl, .pcd, \
                 .las, .laz, .xyz, .pts, .csv, .txt) or a field (.nii, .nrrd, .npy, .vti, .vtk, .vtu, .vtm, .nvdb)";
            if is_unknown(&error) { formats::Error::new(error.kind(), known).in_file(path) } else { error }
        })
    }
}

/// How to draw what a file leaves open. What is not set is fitted to each source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// The linear colour of what has none of its own, fields included.
    pub color: Option<[f32; 3]>,
    /// The radius of points and lines, in their mesh's units.
    pub radius: Option<f32>,
    /// Whether triangles without normals stay flat. Else they are smooth, but for their creases.
    pub is_flat: bool,
    /// With this, a field is its surface at this value, and not a medium. A NanoVDB level set is that at zero.
    pub level: Option<f64>,
    /// The values at which a medium starts to show, and at which it is densest. They may fall.
    pub range: Option<[f64; 2]>,
    /// What a medium's fitted density is multiplied by.
    pub density: Option<f32>,
}

/// One source, in its own coordinates.
#[derive(Default)]
pub(super) struct Piece {
    pub instances: Vec<Instance>,
    /// Points whose hull is about that of the subject.
    pub outline: Vec<Vector>,
    pub up: Option<Vector>,
    pub cameras: Vec<SceneCamera>,
    pub lights: Vec<SceneLight>,
    pub has_lamps: bool,
    pub warnings: Vec<String>,
}

/// Some sources on a device, in one world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// Each has its number here as its id. An object's id is its number among all parts and fields.
    pub instances: Vec<Instance>,
    /// The sources' own.
    pub lights: Vec<Light>,
    /// The point of the sources that is at zero for the instances, the lights and a [camera](Self::camera). It is
    /// zero unless they lie far out, where single precision would not do.
    pub origin: [f64; 3],
    /// Which way is up, as the first source says or suggests. Cameras and lights follow a change to it.
    pub up: [f64; 3],
    /// What was left out, and why, each with the number of its source.
    pub warnings: Vec<(usize, String)>,
    pub(super) device: Device,
    pub(super) share: Share,
    pub(super) outline: Vec<Vector>,
    pub(super) cameras: Vec<SceneCamera>,
    pub(super) has_lamps: bool,
    /// Whether the subject faces the usual back, if its format says.
    pub(super) is_turned: Option<bool>,
}

/// In NIfTI a patient faces +y, and in glTF a model +z.
pub(crate) fn is_turned(path: &Path) -> Option<bool> {
    let is_gltf =
        path.extension().is_some_and(|own| ["gltf", "glb"].iter().any(|name| own.eq_ignore_ascii_case(name)));
    FieldFormat::from_path(path).ok().map(|format| format == FieldFormat::Nifti).or(is_gltf.then_some(false))
}

fn read_sources(paths: &[impl AsRef<Path>]) -> Result<(Vec<Source>, Option<bool>)> {
    let sources = paths.iter().map(Source::read).collect::<formats::Result<_>>()?;
    Ok((sources, paths.first().and_then(|path| is_turned(path.as_ref()))))
}

/// Ranks that have read other files would cut them at other places, and take other steps.
fn check_alike(sources: &[Source], share: &Share) -> Result<()> {
    let sizes = |source: &Source| match source {
        Source::Scene(scene) => [0, scene.nodes.len(), scene.meshes.iter().flatten().map(shape_count).sum()],
        Source::Field(FieldFile::Regular(volume)) => volume.size,
        Source::Field(_) => [1, 0, 0],
    };
    let all = share.gather(&Vec::from_iter(sources.iter().map(sizes)))?;
    match all.iter().position(|sizes| *sizes != all[0]) {
        Some(rank) => {
            Err(Error::argument("sources", format!("differ between rank 0 and rank {rank}")).into())
        }
        None => Ok(()),
    }
}

impl Model {
    /// Reads files onto a device.
    pub fn read(device: &Device, paths: &[impl AsRef<Path>], style: &Style) -> Result<Self> {
        let (sources, is_turned) = read_sources(paths)?;
        Ok(Self { is_turned, ..Self::new(device, &sources, style)? })
    }

    /// Reads files once, and gives a copy on each device, for a [`SharedFrame`](crate::render::SharedFrame).
    pub fn read_copies(devices: &[Device], paths: &[impl AsRef<Path>], style: &Style) -> Result<Vec<Self>> {
        let (sources, is_turned) = read_sources(paths)?;
        let copy = |device| Ok(Self { is_turned, ..Self::new(device, &sources, style)? });
        thread::scope(|scope| {
            let threads = Vec::from_iter(devices.iter().map(|device| scope.spawn(move || copy(device))));
            threads
                .into_iter()
                .map(|own| own.join().unwrap_or_else(|own| panic::resume_unwind(own)))
                .collect()
        })
    }

    /// Reads the same files on every rank, and keeps this one's share of the shapes and the fields.
    ///
    /// All ranks call this together, and likewise [`view`](Self::view), [`framing`](Self::framing) and
    /// [`scene`](Self::scene), which gives a [part](crate::render::Scene::part). Ids, bounds and views are the whole's.
    pub fn read_part(
        ranks: &Arc<dyn Ranks>,
        device: &Device,
        paths: &[impl AsRef<Path>],
        style: &Style,
    ) -> Result<Self> {
        let (sources, is_turned) = ranks.agree(read_sources(paths))?;
        Ok(Self { is_turned, ..Self::with_share(device, &sources, style, Share(Some(ranks.clone())))? })
    }

    /// Copies sources to a device, and builds their trees.
    pub fn new(device: &Device, sources: &[Source], style: &Style) -> Result<Self> {
        Self::with_share(device, sources, style, Share::default())
    }

    fn with_share(device: &Device, sources: &[Source], style: &Style, share: Share) -> Result<Self> {
        check_alike(sources, &share)?;
        for (name, value) in [("radius", style.radius), ("density", style.density)] {
            if let Some(value) = value.filter(|value| !(value.is_normal() && *value > 0.0)) {
                return Err(Error::argument(name, format!("must be finite and positive, not {value}")).into());
            }
        }
        let (mut all, mut warnings, mut objects) = (Piece::default(), Vec::new(), 0);
        for (number, source) in sources.iter().enumerate() {
            // Several clouds are told apart by their colours, and one alone shows its height.
            let plain = style.color.or((sources.len() > 1).then(|| PALETTE[number % PALETTE.len()]));
            let piece = share.agree(match source {
                Source::Scene(scene) => {
                    surfaces::piece(device, scene, &Style { color: plain, ..*style }, &share, &mut objects)
                }
                Source::Field(field) => fields::piece(device, field, style, &share, &mut objects),
            })?;
            all.instances.extend(piece.instances);
            all.outline.extend(piece.outline);
            all.cameras.extend(piece.cameras);
            all.lights.extend(piece.lights);
            (all.up, all.has_lamps) = (all.up.or(piece.up), all.has_lamps || piece.has_lamps);
            warnings.extend(piece.warnings.into_iter().map(|warning| (number, warning)));
        }
        let Piece { mut instances, outline, up, cameras, lights, has_lamps, .. } = all;
        let [low, high] = bounds(&outline);
        let centre = combination([0.5; 2], [low, high]);
        let origin = if length(centre) > 8.0 * length(difference(high, low)) { centre } else { [0.0; 3] };
        for (id, instance) in (0..).zip(&mut instances) {
            instance.id = id;
            instance.transform = Transform::shift(origin.map(|part| -part)) * instance.transform;
        }
        let lights = lights.iter().filter_map(|light| super::lighting::convert(light, origin)).collect();
        let (device, up) = (device.clone(), up.unwrap_or([0.0, 1.0, 0.0]));
        Ok(Self {
            instances,
            lights,
            origin,
            up,
            warnings,
            device,
            share,
            outline,
            cameras,
            has_lamps,
            is_turned: None,
        })
    }

    /// The lowest and the highest corner of the subject, in the sources' coordinates. A cloud's strays lie outside.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        (!self.outline.is_empty()).then(|| bounds(&self.outline))
    }

    /// The sources' own cameras, for a picture of this size.
    pub fn own_views(&self, size: [u32; 2]) -> Vec<View> {
        self.cameras.iter().filter_map(|camera| View::of_file(camera, bounds(&self.outline), size)).collect()
    }
}

/// That of the first source with none.
pub(super) const PLAIN: [f32; 3] = PALETTE[0];
