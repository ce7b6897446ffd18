//! The shapes that run around the z axis.

use std::f64::consts::TAU;

use any3d_cloud::check;
use any3d_runtime::{Device, Result};

use super::draft::{Draft, check_segments, check_sizes, check_vertices};
use crate::TriangleMesh;

/// A torus about the z axis, with so many segments around that axis and around the tube.
pub fn torus(
    device: &Device,
    torus_radius: f64,
    tube_radius: f64,
    [radial, tubular]: [usize; 2],
) -> Result<TriangleMesh> {
    check_sizes(&[("torus_radius", torus_radius), ("tube_radius", tube_radius)])?;
    check_segments("radial_resolution", radial, 3)?;
    check_segments("tubular_resolution", tubular, 3)?;
    check_vertices("resolution", radial * tubular)?;
    let (mut draft, index) = (Draft::default(), |u: usize, v: usize| u % radial * tubular + v % tubular);
    for u in 0..radial {
        let (sine, cosine) = (TAU * u as f64 / radial as f64).sin_cos();
        for v in 0..tubular {
            let (up, out) = (TAU * v as f64 / tubular as f64).sin_cos();
            let distance = torus_radius + tube_radius * out;
            draft.vertices.push([distance * cosine, distance * sine, tube_radius * up]);
            draft.add_quad([index(u, v), index(u + 1, v), index(u + 1, v + 1), index(u, v + 1)]);
        }
    }
    draft.upload(device)
}

/// A band around the z axis with so many vertices along and across it, and `twists` half turns.
///
/// `flatness` multiplies z, and `scale` the whole. With odd `twists`, the band has one side.
pub fn moebius(
    device: &Device,
    [along, across]: [usize; 2],
    twists: usize,
    radius: f64,
    flatness: f64,
    width: f64,
    scale: f64,
) -> Result<TriangleMesh> {
    check_sizes(&[("radius", radius), ("width", width), ("scale", scale)])?;
    check::finite("flatness", &[flatness])?;
    check_segments("length_split", along, 3)?;
    check_segments("width_split", across, 2)?;
    check_vertices("length_split", along * across)?;
    let index = |u: usize, v: usize| match u == along && twists % 2 == 1 {
        true => across - 1 - v,
        false => u % along * across + v,
    };
    let mut draft = Draft::default();
    for u in 0..along {
        let angle = TAU * u as f64 / along as f64;
        let (up, out) = (angle * twists as f64 / 2.0).sin_cos();
        for v in 0..across {
            let offset = width * (v as f64 / (across - 1) as f64 - 0.5);
            let distance = radius + offset * out;
            let vertex = [distance * angle.cos(), distance * angle.sin(), flatness * offset * up];
            draft.vertices.push(vertex.map(|value| scale * value));
        }
        for v in 0..across - 1 {
            // The diagonals alternate.
            let mut corners = [index(u, v), index(u + 1, v), index(u + 1, v + 1), index(u, v + 1)];
            corners.rotate_left((u + v) % 2);
            draft.add_quad(corners);
        }
    }
    draft.upload(device)
}
