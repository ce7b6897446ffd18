//! `any3d render` on all that is not splats, run as a user runs it.

#[path = "../support/data.rs"]
mod data;
mod fields;
mod folder;
mod materials;
mod options;
mod subjects;
