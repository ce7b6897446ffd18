//! The vocabulary in which kernels are written once, for the CPU, NVIDIA and AMD.
//!
//! A kernel is a struct of its arguments. This one is a [`MapKernel`], a function of an index:
//!
//! ```
//! use any3d_device::{In, MapKernel, Out, arguments, entry_point};
//!
//! arguments! {
//!     pub struct Scale<'a> {
//!         pub input: In<'a, f32>,
//!         pub factor: f32,
//!         pub output: Out<'a, f32>,
//!     }
//! }
//!
//! impl MapKernel for Scale<'_> {
//!     #[inline(always)]
//!     fn run(&self, index: usize) {
//!         self.output.set(index, self.factor * self.input.get(index));
//!     }
//! }
//!
//! entry_point!(map scale: Scale<'_>);
//! ```
//!
//! A [`GroupKernel`] also has shared memory, barriers and wave operations, through its [`Lane`].
#![no_std]
#![allow(unsafe_code)]

#[cfg(not(any(target_arch = "nvptx64", target_arch = "amdgpu")))]
extern crate std;

mod argument;
mod atomic;
mod divisor;
mod element;
mod kernel;
mod lane;
pub mod linear;
pub mod math;
mod random;
mod shared;
mod solo;
mod unroll;
mod view;

#[doc(hidden)]
#[cfg_attr(any(target_arch = "nvptx64", target_arch = "amdgpu"), path = "gpu.rs")]
#[cfg_attr(not(any(target_arch = "nvptx64", target_arch = "amdgpu")), path = "host.rs")]
pub mod platform;

pub use argument::{Argument, Owner, fingerprint};
pub use atomic::Atomic;
pub use divisor::Divisor;
pub use element::{Element, Vec4};
pub use kernel::{Entry, GroupKernel, Launch, MAP_LANES, MapKernel, Signature};
pub use lane::{Lane, MAX_WAVES};
pub use random::Random;
pub use shared::{Shared, SharedMemory};
pub use solo::SoloLane;
pub use unroll::{rolled, unroll};
pub use view::{In, Out};

/// Whether this code runs on the CPU, for the rare step that is best done otherwise there.
pub const ON_CPU: bool = platform::IS_HOST;
