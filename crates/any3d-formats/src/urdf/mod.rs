//! URDF, the description of a robot's links and joints.

mod locate;
mod read;

use std::path::PathBuf;

pub use read::read_urdf;

/// A robot. Inertia, friction, transmissions and simulators' extensions are not read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Urdf {
    /// The file, from whose folder the meshes are found.
    pub path: PathBuf,
    /// The robot's name, which may be empty.
    pub name: String,
    /// The links, in the file's order.
    pub links: Vec<UrdfLink>,
    /// The joints, in the file's order. The links that they name have not been looked up.
    pub joints: Vec<UrdfJoint>,
}

/// A rigid body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UrdfLink {
    /// Its name.
    pub name: String,
    /// The shapes to show.
    pub visuals: Vec<UrdfPart>,
    /// The shapes to collide.
    pub collisions: Vec<UrdfPart>,
}

/// A shape on a link.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UrdfPart {
    /// Where it lies in the link's frame.
    pub origin: UrdfOrigin,
    /// What it is.
    pub shape: UrdfShape,
    /// Its material's red, green, blue and alpha, from 0 to 1.
    pub color: Option<[f32; 4]>,
}

/// A frame within another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UrdfOrigin {
    /// Its origin.
    pub xyz: [f64; 3],
    /// Turns in radians about the other frame's x, then y, then z.
    pub rpy: [f64; 3],
}

/// A solid with its middle at the origin, or a mesh.
#[derive(Clone, Debug, PartialEq)]
pub enum UrdfShape {
    /// A box.
    Box {
        /// Its sides.
        size: [f64; 3],
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A cylinder along z.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Its height.
        length: f64,
    },
    /// A cylinder along z with round ends.
    Capsule {
        /// Its radius.
        radius: f64,
        /// The distance between the ends' centres.
        length: f64,
    },
    /// A mesh in a file.
    Mesh {
        /// As it is written. [`Urdf::locate`] finds it.
        filename: String,
        /// The factor along each axis.
        scale: [f64; 3],
    },
}

/// What holds a link to its parent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UrdfJoint {
    /// Its name.
    pub name: String,
    /// How it moves.
    pub kind: UrdfJointKind,
    /// The link that it is on.
    pub parent: String,
    /// The link that it moves.
    pub child: String,
    /// The child's frame in the parent's, at position zero.
    pub origin: UrdfOrigin,
    /// The direction of its motion in the child's frame, of any length.
    pub axis: [f64; 3],
    /// The lowest and the highest position of a revolute or prismatic joint.
    pub limits: Option<[f64; 2]>,
    /// The joint that it follows.
    pub mimic: Option<UrdfMimic>,
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UrdfJointKind {
    /// Not at all.
    Fixed,
    /// About its axis, within limits.
    Revolute,
    /// About its axis, without limits.
    Continuous,
    /// Along its axis.
    Prismatic,
    /// In the plane across its axis.
    Planar,
    /// In every way.
    Floating,
}

/// A position that is `multiplier` times another joint's, plus `offset`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UrdfMimic {
    /// The other joint.
    pub joint: String,
    /// The factor.
    pub multiplier: f64,
    /// The position when the other's is zero.
    pub offset: f64,
}
