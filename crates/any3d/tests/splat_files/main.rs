//! Pictures and depths of splat files, and the commands that take them.

mod commands;
#[path = "../support/data.rs"]
mod data;
mod geometry;
mod pictures;
mod scenes;
