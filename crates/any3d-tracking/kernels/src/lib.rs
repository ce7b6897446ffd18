//! The kernels of dense RGB-D alignment.
//!
//! [`pyramid`] prepares both frames. A round is then two kernels: [`terms`] pairs the pixels and adds up the error's
//! terms, and [`solve`] moves the pose. At the end [`survey`] measures the fit. The host takes no part.
#![no_std]

pub mod level;
pub mod pyramid;
pub mod solve;
pub mod survey;
pub mod terms;
