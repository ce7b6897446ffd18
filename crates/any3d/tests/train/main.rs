//! `any3d train` on the CPU, run as a user runs it.

mod captures;
mod checkpoints;
#[path = "../support/data.rs"]
mod data;
mod learning;
#[path = "../support/odd_values.rs"]
mod odd_values;
mod project;
mod refusals;
#[cfg(unix)]
mod signals;
mod world;
