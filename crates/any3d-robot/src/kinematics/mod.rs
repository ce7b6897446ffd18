//! Forward kinematics.

mod meshes;
mod tree;

use std::path::Path;

use any3d_cloud::{Transform, check};
use any3d_formats::{Urdf, UrdfOrigin, read_urdf};
use any3d_runtime::{Error, Result};
pub use meshes::{LinkMeshes, LoadError, Purpose};
use tree::{Motion, Tree};

/// A robot's links and joints, ready to be posed. That is done on the host, in float64.
#[derive(Clone, Debug)]
pub struct KinematicChain {
    urdf: Urdf,
    tree: Tree,
}

impl KinematicChain {
    /// Fails unless the joints join the links into one tree.
    pub fn new(urdf: Urdf) -> any3d_formats::Result<Self> {
        Ok(Self { tree: Tree::new(&urdf).map_err(|error| error.in_file(&urdf.path))?, urdf })
    }

    /// Reads a URDF file, but not its meshes.
    pub fn read(path: impl AsRef<Path>) -> any3d_formats::Result<Self> {
        Self::new(read_urdf(path)?)
    }

    /// The description, with the joints' limits. Its links are in the order of [`Self::poses`].
    pub fn urdf(&self) -> &Urdf {
        &self.urdf
    }

    /// The link that is no joint's child.
    pub fn root(&self) -> usize {
        self.tree.root
    }

    /// The index of the link of this name.
    pub fn link_index(&self, name: &str) -> Option<usize> {
        self.urdf.links.iter().position(|link| link.name == name)
    }

    /// The joints that take a position, in the file's order: those that turn or slide, and mimic no other.
    pub fn joint_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tree.driven.iter().map(|&joint| self.urdf.joints[joint].name.as_str())
    }

    /// Positions for [`Self::poses`] from those of some joints by name. The others are at zero.
    pub fn positions<'a>(&self, named: impl IntoIterator<Item = (&'a str, f64)>) -> Result<Vec<f64>> {
        let mut positions = vec![0.0; self.tree.driven.len()];
        for (name, position) in named {
            let Some(index) = self.joint_names().position(|known| known == name) else {
                let known = Vec::from_iter(self.joint_names()).join(", ");
                let problem = format!("names `{name}`, but the joints that take a position are: {known}");
                return Err(Error::argument("positions", problem));
            };
            positions[index] = position;
        }
        Ok(positions)
    }

    /// The map from each link's frame to the world, with the root at `base`.
    ///
    /// Positions are radians or metres, in the order of [`Self::joint_names`]. They may be past the joints' limits.
    pub fn poses(&self, positions: &[f64], base: &Transform) -> Result<Vec<Transform>> {
        if positions.len() != self.tree.driven.len() {
            let problem = format!("has {} values for {} joints", positions.len(), self.tree.driven.len());
            return Err(Error::argument("positions", problem));
        }
        check::finite("positions", positions)?;
        let mut poses = vec![*base; self.urdf.links.len()];
        for step in &self.tree.steps {
            let drive = step.drive;
            let amount =
                drive.position.map_or(0.0, |index| positions[index]) * drive.multiplier + drive.offset;
            check::finite("positions", &[amount])?;
            let motion = match step.motion {
                Motion::Still => Transform::IDENTITY,
                Motion::Turn(axis) => turn(axis, amount)?,
                Motion::Slide(axis) => Transform::shift(axis.map(|along| along * amount)),
            };
            poses[step.child] = poses[step.parent] * step.origin * motion;
        }
        Ok(poses)
    }
}

fn turn([x, y, z]: [f64; 3], angle: f64) -> Result<Transform> {
    let (sine, cosine) = (angle / 2.0).sin_cos();
    Transform::rotation([cosine, sine * x, sine * y, sine * z])
}

/// Rolls about x, pitches about y, yaws about z, and then shifts.
fn placement(origin: &UrdfOrigin) -> Result<Transform> {
    let [roll, pitch, yaw] = origin.rpy;
    check::finite("origin", &origin.xyz)?;
    let rotation = turn([0.0, 0.0, 1.0], yaw)? * turn([0.0, 1.0, 0.0], pitch)? * turn([1.0, 0.0, 0.0], roll)?;
    Ok(Transform::shift(origin.xyz) * rotation)
}
