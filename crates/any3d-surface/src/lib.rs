//! Marching cubes (Lorensen and Cline, 1987) and trilinear sampling, with the same result on every device.
//!
//! ```
//! use any3d_runtime::Device;
//! use any3d_surface::{Grid, MarchingCubes};
//!
//! let device = Device::open("cpu")?;
//! let mut values = [0.0_f32; 27];
//! values[13] = 1.0;
//! let values = device.upload(&values)?;
//! let grid = Grid::new(values.view(), [3, 3, 3])?;
//! let octahedron = MarchingCubes::at(0.5).run(&device, &grid)?;
//! assert_eq!((octahedron.vertices.len(), octahedron.faces.len()), (6, 8));
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod extract;
mod grid;
mod marching_cubes;
mod placement;
mod sampling;

pub use grid::{ChannelLayout, Grid, GridValue};
pub use marching_cubes::{DeviceMesh, Inside, MarchingCubes};
pub use sampling::{sample, sample_point_gradients, sample_value_gradients};

/// The GPU images of this crate.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
