//! The kernels of the path tracer.
//!
//! A batch of paths goes through them a bounce at a time: [`camera`] starts them, a traversal and [`field`] find where
//! they end, [`surface`] tells what is there, [`scatter`] sends a shadow ray and the next ray, [`shadow`] adds the light
//! that arrives, and [`film`] averages the batch into the frame. Where ranks hold parts of a scene, [`relay`] takes
//! the rays to each.
#![no_std]

pub mod batch;
pub mod camera;
pub mod field;
pub mod film;
pub mod light;
pub mod queues;
pub mod relay;
pub mod sampler;
pub mod scatter;
pub mod scattering;
pub mod shadow;
pub mod space;
pub mod surface;
pub mod tables;
