//! Builds a wide tree over boxes: [`cluster`] makes a binary tree, [`collapse`] widens it, and [`fit`] packs its boxes.

pub mod cluster;
pub mod collapse;
pub mod fit;
