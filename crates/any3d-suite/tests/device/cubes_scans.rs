//! Marching cubes on real volumes. The CT counts are those of the classic 256-case table, emulated in NumPy.

use any3d::formats::read_volume;
use any3d::surface::MarchingCubes;
use any3d_suite::data;

use crate::meshes::{enclosed_volume, mesh_everywhere, open_edges};

/// The closed mesh's vertices and triangles, at a level in stored units.
fn closed_counts(name: &str, stored_level: f64) -> Option<(usize, usize)> {
    let volume = read_volume(data(&format!("volumes/{name}"))?).unwrap();
    let surface = MarchingCubes::at(stored_level * volume.slope + volume.intercept);
    let open = mesh_everywhere(&volume, surface);
    let closed = mesh_everywhere(&volume, surface.closed(true).normals(true));
    assert!(open_edges(&closed).is_empty() && enclosed_volume(&closed) > 0.0, "{name}");
    assert!((1..=closed.faces.len()).contains(&open.faces.len()), "{name}");
    Some((closed.vertices.len(), closed.faces.len()))
}

#[test]
fn ct_pitch() {
    if let Some(counts) = closed_counts("CT_pitch.nii.gz", 150.5) {
        assert_eq!(counts, (247_046, 494_284));
    }
}

#[test]
fn ct_avm() {
    if let Some(counts) = closed_counts("CT_AVM.nii.gz", 60.5) {
        assert_eq!(counts, (194_230, 384_772));
    }
}

#[test]
fn a_u16_scan_at_a_level_that_samples_have_and_a_float_field_close() {
    closed_counts("headsq.nhdr", 1150.0);
    closed_counts("hydrogen.vti", 0.3);
}
