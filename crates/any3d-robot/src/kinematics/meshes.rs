//! The links' shapes, as meshes on a device.

use std::path::PathBuf;

use any3d_cloud::Transform;
use any3d_formats::{UrdfPart, UrdfShape, read_geometry};
use any3d_mesh::{TriangleMesh, shapes};
use any3d_runtime::{Device, Error};

use super::{KinematicChain, placement};

type Result<T, E = Error> = std::result::Result<T, E>;

/// The segments around a round shape.
const SEGMENTS: usize = 32;

/// Which of a link's two sets of shapes to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Those to show.
    Visual,
    /// Those to collide.
    Collision,
}

/// Why a robot's meshes could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// Work on the device failed, or a shape's size is not valid.
    #[error(transparent)]
    Runtime(#[from] Error),
    /// A mesh could not be found or read.
    #[error(transparent)]
    Format(#[from] any3d_formats::Error),
}

/// A robot's meshes on a device, each in its link's frame.
#[derive(Clone, Debug)]
pub struct LinkMeshes {
    device: Device,
    meshes: Vec<Option<TriangleMesh>>,
}

impl KinematicChain {
    /// The meshes of all links. `packages` are further folders in which to look for `package://` paths.
    pub fn meshes(
        &self,
        device: &Device,
        purpose: Purpose,
        packages: &[PathBuf],
    ) -> Result<LinkMeshes, LoadError> {
        let meshes = (0..self.urdf.links.len()).map(|link| self.link_mesh(device, link, purpose, packages));
        Ok(LinkMeshes { device: device.clone(), meshes: meshes.collect::<Result<_, _>>()? })
    }

    /// One link's shapes as one float32 mesh in its frame, if it has any.
    ///
    /// A vertex has its material's colour, or else its file's, or else is white.
    pub fn link_mesh(
        &self,
        device: &Device,
        link: usize,
        purpose: Purpose,
        packages: &[PathBuf],
    ) -> Result<Option<TriangleMesh>, LoadError> {
        let count = self.urdf.links.len();
        let link = self
            .urdf
            .links
            .get(link)
            .ok_or_else(|| Error::argument("link", format!("is {link}, but there are {count} links")))?;
        let parts = if purpose == Purpose::Visual { &link.visuals } else { &link.collisions };
        let meshes = parts
            .iter()
            .filter(|part| !is_placeholder(&part.shape))
            .map(|part| self.part_mesh(device, part, packages));
        Ok(joined(meshes.collect::<Result<Vec<_>, _>>()?)?)
    }

    fn part_mesh(
        &self,
        device: &Device,
        part: &UrdfPart,
        packages: &[PathBuf],
    ) -> Result<TriangleMesh, LoadError> {
        let mut to_part = Transform::IDENTITY;
        let mesh = match part.shape {
            UrdfShape::Box { size } => {
                to_part = Transform::shift(size.map(|side| -side / 2.0));
                shapes::cuboid(device, size)?
            }
            UrdfShape::Sphere { radius } | UrdfShape::Capsule { radius, length: 0.0 } => {
                shapes::sphere(device, radius, SEGMENTS / 2)?
            }
            UrdfShape::Cylinder { radius, length } => shapes::cylinder(device, radius, length, SEGMENTS, 1)?,
            UrdfShape::Capsule { radius, length } => {
                shapes::capsule(device, radius, length, SEGMENTS / 2, 1)?
            }
            UrdfShape::Mesh { ref filename, scale: [x, y, z] } => {
                to_part = Transform::from_parts([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]], [0.0; 3])?;
                let file = read_geometry(self.urdf.locate(filename, packages)?)?;
                let mesh = TriangleMesh::upload(device, &file.positions.to_f32(), &file.faces)?;
                let colors = file.colors.map(|colors| device.upload(&colors)).transpose()?;
                let vertices = mesh.vertices().clone().with_colors(colors.map(Into::into))?;
                mesh.with_vertices(vertices)?
            }
        };
        let mesh = mesh.transformed(&(placement(&part.origin)? * to_part))?;
        Ok(match (part.color, mesh.vertices().colors()) {
            (Some([red, green, blue, _]), _) => mesh.painted([red, green, blue])?,
            (None, Some(_)) => mesh,
            (None, None) => mesh.painted([1.0; 3])?,
        })
    }
}

/// Files give a shape no size to mark a place.
fn is_placeholder(shape: &UrdfShape) -> bool {
    match *shape {
        UrdfShape::Box { size } | UrdfShape::Mesh { scale: size, .. } => size.contains(&0.0),
        UrdfShape::Sphere { radius } | UrdfShape::Capsule { radius, .. } => radius == 0.0,
        UrdfShape::Cylinder { radius, length } => radius == 0.0 || length == 0.0,
    }
}

fn joined(meshes: impl IntoIterator<Item = TriangleMesh>) -> Result<Option<TriangleMesh>> {
    let mut meshes = meshes.into_iter();
    meshes.next().map(|first| meshes.try_fold(first, |all, mesh| all.merged(&mesh))).transpose()
}

impl LinkMeshes {
    /// Each link's mesh in its own frame, if it has one.
    pub fn unposed(&self) -> &[Option<TriangleMesh>] {
        &self.meshes
    }

    /// Each link's mesh at its pose, from [`KinematicChain::poses`].
    pub fn posed(&self, poses: &[Transform]) -> Result<Vec<Option<TriangleMesh>>> {
        if poses.len() != self.meshes.len() {
            return Err(Error::argument(
                "poses",
                format!("has {} for {} links", poses.len(), self.meshes.len()),
            ));
        }
        let pairs = self.meshes.iter().zip(poses);
        pairs.map(|(mesh, pose)| mesh.as_ref().map(|mesh| mesh.transformed(pose)).transpose()).collect()
    }

    /// The whole robot at these poses, as one mesh.
    pub fn posed_whole(&self, poses: &[Transform]) -> Result<TriangleMesh> {
        joined(self.posed(poses)?.into_iter().flatten())?
            .map_or_else(|| TriangleMesh::upload(&self.device, &[], &[]), Ok)
    }
}
