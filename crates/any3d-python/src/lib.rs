//! The native part of the Python package. It takes DLPack capsules and gives [`array::Array`]s,
//! and knows no array library: `python/any3d/_libraries` does.

mod array;
mod dlpack;
mod error;
mod files;
mod geometry;
mod queue;
mod splat;
mod splat_cloud;
mod surface;
mod train;
mod training;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `any3d` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| any3d::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::geometry::rgbd::{
        Alignment, Frame, Raster, Scans, Tracker, Tsdf, image_from_message, image_to_message, inverted,
        known_cameras, read_camera, read_depth, read_image, write_camera, write_image,
    };
    #[pymodule_export]
    use super::geometry::tracing::{
        Bitmap, Bvh, Field, Film, Group, Model, Scene, Sky, World, read_radiance,
    };
    #[pymodule_export]
    use super::{
        array::Array,
        error::DeviceError,
        files::{read_splats, read_volume, write_bytes, write_mesh, write_splats},
        geometry::{
            Cloud, Contents, Features, Index, Lines, Registration, Selection, Survey, Table, Triangles,
            register_automatically, register_fast, register_filterreg, register_ransac,
        },
        queue::{Queue, survey},
        run_command,
        splat::{
            splat_blend, splat_blend_backward, splat_harmonics, splat_harmonics_backward, splat_hits,
            splat_intersect, splat_project, splat_project_backward, splat_tile_starts,
        },
        surface::{marching_cubes, marching_cubes_backward, sample, sample_backward},
        train::{
            adam, add_position_noise, bilateral_slice, bilateral_slice_backward, relocate, ssim_backward,
            ssim_forward, total_variation, total_variation_backward,
        },
        training::train_splats,
    };
    #[pymodule_export]
    use crate::geometry::robotics::{
        Bodies, Chain, Distances, Graph, LinkMeshes, Occupancy, Planner, Solid, Voxels, fit_region,
    };
    #[pymodule_export]
    use crate::geometry::viewer::{Item, Viewer};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
