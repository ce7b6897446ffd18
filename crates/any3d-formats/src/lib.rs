//! Readers and writers: bytes to plain host data and back.
//!
//! [`read_volume`] reads NIfTI, NRRD, NumPy and VTK files, and [`read_raw_volume`] headerless ones.
//! [`read_field`] also reads sparse grids, unstructured meshes and blocks at several levels.
//! [`read_geometry`] and [`write_geometry`] take point clouds and meshes, and [`write_mesh`] plain triangles.
//! [`read_splats`] and [`write_splats`] take trained Gaussian splats. The file's name picks the format.
//!
//! ```no_run
//! use any3d_formats::{Mesh, read_volume, write_mesh};
//!
//! let scan = read_volume("scan.nii.gz")?;
//! println!("{:?} samples with values in {:?}", scan.size, scan.value_range());
//!
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! write_mesh("triangle.ply", &Mesh::new(corners, vec![[0, 1, 2]]))?;
//! # Ok::<(), any3d_formats::Error>(())
//! ```

mod capture;
mod depth;
mod error;
mod field;
mod geometry;
mod image;
mod io;
mod mesh;
mod pinhole;
mod ply;
mod rigid;
mod sample;
mod scene;
mod sequence;
mod splat;
mod urdf;
mod volume;
mod voxels;
mod vtk;

pub use capture::{Camera, Capture, Lens, Photo, View, read_capture};
pub use depth::{DepthFormat, write_depth};
pub use error::{Error, ErrorKind, Result};
pub use field::{
    AmrGrid, AmrGridBlock, CellMesh, CellMeshValues, FieldFile, FieldFormat, SparseBrick, SparseClass,
    SparseGrid, SparseTile, read_field, read_named_field,
};
pub use geometry::{
    Attribute, AttributeValues, Geometry, GeometryEncoding, GeometryFormat, GeometryWriteOptions,
    LasMetadata, PointCloud2, PointField, Positions, read_geometry, write_geometry, write_geometry_with,
};
pub use image::{
    Channels, HdrImage, HdrSamples, Image, ImageSamples, RosImage, read_hdr_image, read_image,
    srgb_to_linear, write_exr, write_image, write_jpeg, write_png,
};
pub use io::{check_writable, write_atomically};
pub use mesh::{Mesh, MeshFormat, write_mesh};
pub use pinhole::{Pinhole, read_pinhole, write_pinhole};
pub use sample::{SampleType, Values};
pub use scene::{
    Scene, SceneAlpha, SceneCamera, SceneInput, SceneLight, SceneMaterial, SceneNode, ScenePart, SceneShapes,
    SceneTexture, SceneWrap, read_scene,
};
pub use sequence::{
    Sequence, SequenceFrame, SequenceLayout, TimedPose, TrajectoryFormat, read_sequence, read_trajectory,
    write_trajectory,
};
pub use splat::{SplatCloud, SplatFormat, SplatKind, read_splats, write_splats};
pub use urdf::{
    Urdf, UrdfJoint, UrdfJointKind, UrdfLink, UrdfMimic, UrdfOrigin, UrdfPart, UrdfShape, read_urdf,
};
pub use volume::{RawLayout, Volume, read_raw_volume, read_volume};
pub use voxels::{Voxels, read_voxels, write_voxels};
