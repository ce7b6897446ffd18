//! `any3d render` on all that is not splats, and `any3d demo`, run as a user runs them.

#[path = "../support/data.rs"]
mod data;
mod demo;
mod fields;
mod folder;
mod materials;
mod options;
mod parallel;
mod subjects;
