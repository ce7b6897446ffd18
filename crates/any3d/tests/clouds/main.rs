//! The commands for point clouds, run as a user runs them.

#[path = "../support/data.rs"]
mod data;
mod folder;
mod processing;
mod refusals;
mod register;
