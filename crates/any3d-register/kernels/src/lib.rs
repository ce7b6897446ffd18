//! The kernels of registration.
//!
//! A round of ICP is three of them: [`matching`] pairs the points, [`terms`] adds up the error's terms, and
//! [`solve`] moves the pose and decides whether to go on. The host takes no part.
#![no_std]

pub mod color;
pub mod features;
pub mod loss;
pub mod matching;
pub mod mixture;
pub mod solve;
pub mod state;
pub mod terms;
pub mod totals;
pub mod triples;
