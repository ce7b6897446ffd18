//! `any3d train` on the CPU, run as a user runs it.

mod captures;
mod checkpoints;
#[path = "../support/data.rs"]
mod data;
mod learning;
mod project;
mod refusals;
#[cfg(unix)]
mod signals;
mod world;
