//! Differentiable Gaussian splatting with the conventions of gsplat 1.5.3.
//!
//! The methods are 3DGS (Kerbl et al., 2023), 2DGS (Huang et al., 2024) and 3DGUT (Wu et al., 2025).
//!
//! ```
//! use any3d_runtime::Device;
//! use any3d_splat::{Cameras, Colors, ImageGradients, Renderer, Scene, Splats, Wanted};
//!
//! let device = Device::open("cpu")?;
//! let (means, scales) = (device.upload(&[[0.0, 0.0, 2.0]])?, device.upload(&[[0.5; 3]])?);
//! let (quats, opacities) = (device.upload(&[[1.0, 0.0, 0.0, 0.0]])?, device.upload(&[0.8])?);
//! let identity = std::array::from_fn(|at| if at % 5 == 0 { 1.0 } else { 0.0 });
//! let pinhole = [10.0, 0.0, 4.5, 0.0, 10.0, 4.5, 0.0, 0.0, 1.0];
//! let (poses, intrinsics) = (device.upload(&[identity])?, device.upload(&[pinhole])?);
//! let red = device.upload(&[1.0, 0.0, 0.0])?;
//! let scene = Scene::new(
//!     Splats::new(means.view(), quats.view(), scales.view(), opacities.view()),
//!     Colors::plain(red.view(), 3),
//!     Cameras::new(poses.view(), intrinsics.view(), [9, 9]),
//! );
//!
//! let rendering = Renderer::default().render(&device, &scene)?;
//! assert!((rendering.images.alphas.download()?[4 * 9 + 4] - 0.8).abs() < 1e-5);
//!
//! let ones = device.upload(&[1.0; 81])?;
//! let by_images = ImageGradients { alphas: ones.view(), ..Default::default() };
//! let gradients = rendering.backward(&by_images, Wanted::default())?;
//! assert!(gradients.scene.scales.download()?[0][0] > 0.0);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```
//!
//! [`Renderer`] joins three stages, which can be called apart: [`Projector`] gives a row for each splat in each image,
//! [`Binner`] orders the rows that reach each part of an image, and [`Blender`] composites them.
//!
//! An array that is empty stands for one that is absent.

mod bin;
mod blend;
mod blend_backward;
mod cameras;
mod check;
mod colors;
mod count;
mod footprints;
mod hits;
mod project;
mod render;
mod scene;
mod tiles;

pub use any3d_splat_kernels::Columns;
pub use any3d_splat_kernels::binning::Plan;
pub use any3d_splat_kernels::lens::{CameraModel, FTheta, Shutter};
pub use any3d_splat_kernels::project::SigmaPoints;
pub use bin::{Binner, RowBoxes};
pub use blend::{Blender, Depth, Images, Order};
pub use blend_backward::{BlendGradients, ImageGradients, Part};
pub use cameras::Cameras;
pub use colors::{Colors, harmonics, harmonics_backward};
pub use footprints::Footprints;
pub use hits::list_hits;
pub use project::{Method, Projected, Projector, RowGradients, SceneGradients, Visibility, Wanted};
pub use render::{Gradients, Renderer, Rendering};
pub use scene::{Scene, Splats};
pub use tiles::{TileEntries, TileGrid};

/// The GPU images of splatting.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
