use any3d::cloud::Transform;
use any3d::fusion::{ColorMode, Settings, TsdfVolume};
use any3d_suite::devices;
use any3d_suite::vector::length;

use super::scene::*;

/// One voxel more than the uniform volume on each side.
fn indices() -> Vec<[i32; 3]> {
    let span = |axis: usize| -1..=SIDES[axis] as i32;
    span(2).flat_map(|z| span(1).flat_map(move |y| span(0).map(move |x| [x, y, z]))).collect()
}

/// The distance, the weight and the colour of each of [`indices`].
fn read(volume: &TsdfVolume) -> Vec<[f32; 5]> {
    let voxels = volume.voxels_at(volume.device().upload(&indices()).unwrap().view()).unwrap();
    let [distances, weights] = [voxels.distances, voxels.weights].map(|values| values.download().unwrap());
    let colors = voxels.colors.map_or(vec![[0.0; 3]; weights.len()], |colors| colors.download().unwrap());
    colors.iter().enumerate().map(|(at, &[r, g, b])| [distances[at], weights[at], r, g, b]).collect()
}

/// The same in float64, or `None` for a voxel at which rounding decides.
fn expected(settings: &Settings, poses: &[Transform], backdrop: f32) -> Vec<Option<[f64; 5]>> {
    let views: Vec<_> = poses.iter().map(|pose| (pose.inverse().unwrap(), render(pose, backdrop))).collect();
    let voxel = |index: [i32; 3]| {
        let mut values = [0.0; 5];
        let is_within = (0..3).all(|axis| (0..SIDES[axis] as i32).contains(&index[axis]));
        for (to_camera, (depths, colors)) in views.iter().filter(|_| is_within) {
            let point = to_camera
                .apply([0, 1, 2].map(|axis| settings.origin[axis] + (f64::from(index[axis]) + 0.5) * VOXEL));
            let [x, y, z] = point;
            let (column, row) = (x / z * CAMERA.fx + CAMERA.cx + 0.5, y / z * CAMERA.fy + CAMERA.cy + 0.5);
            if (column - column.round()).abs() < 1e-4 || (row - row.round()).abs() < 1e-4 {
                return None;
            }
            if z <= 0.0
                || !(0.0..CAMERA.width as f64).contains(&column)
                || !(0.0..CAMERA.height as f64).contains(&row)
            {
                continue;
            }
            let pixel = row as usize * CAMERA.width + column as usize;
            let depth = f64::from(depths[pixel]);
            let distance = (depth - z) * length(point) / z / settings.truncation;
            if (distance + 1.0).abs() < 1e-4 {
                return None;
            }
            if depth > 0.0 && depth <= settings.max_depth && distance > -1.0 {
                let [r, g, b] = colors[pixel].map(|byte| f64::from(byte) / 255.0);
                let [r, g, b] = match settings.color {
                    ColorMode::None => [0.0; 3],
                    ColorMode::Rgb => [r, g, b],
                    ColorMode::Gray => [r; 3],
                };
                let weight = values[1];
                for (value, new) in values.iter_mut().zip([distance.min(1.0), 0.0, r, g, b]) {
                    *value = (*value * weight + new) / (weight + 1.0);
                }
                values[1] = (weight + 1.0).min(settings.max_weight);
            }
        }
        Some(values)
    };
    indices().into_iter().map(voxel).collect()
}

fn agrees(got: &[f32; 5], wanted: &[f64; 5]) -> bool {
    got.iter().zip(wanted).all(|(&got, wanted)| (f64::from(got) - wanted).abs() < 2e-5)
}

#[test]
fn a_uniform_volume_is_a_dense_grid() {
    // The last camera is in the volume.
    let poses = [poses()[0], poses()[5], poses()[4], looking_from([0.1, 0.2, 0.45])];
    let cases = [
        settings(),
        Settings { max_weight: 1.5, ..settings().color(ColorMode::Gray) },
        Settings { max_depth: 1.2, ..settings().color(ColorMode::None) },
    ];
    for settings in cases {
        let results = devices().into_iter().map(|device| {
            let mut volume = uniform(&device, settings);
            for pose in &poses {
                _ = volume
                    .integrate(&frame(&device, &render(pose, 1.7), settings.color), &CAMERA, pose)
                    .unwrap();
            }
            (read(&volume), *volume.settings())
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
        let ((got, settings), mut seen) = (&results[0], 0);
        for (got, wanted) in got.iter().zip(expected(settings, &poses, 1.7)) {
            let Some(wanted) = wanted else { continue };
            assert!(agrees(got, &wanted), "{got:?} is not {wanted:?}");
            seen += usize::from(wanted[1] > 0.0);
        }
        assert!(seen > 1000, "{seen}");
    }
}

#[test]
fn a_scalable_volume_has_the_grids_values_near_surfaces() {
    // The longer band is claimed in several pieces.
    for (voxels, device) in
        [3.0, 9.0].into_iter().flat_map(|voxels| devices().into_iter().map(move |device| (voxels, device)))
    {
        let settings = Settings { truncation: voxels * VOXEL, ..settings().origin([-0.5; 3]) };
        let volume = fused(TsdfVolume::scalable(&device, settings).unwrap(), &poses()[..1]);
        let mut near = 0;
        for (got, wanted) in read(&volume).iter().zip(expected(&settings, &poses()[..1], 0.0)) {
            let Some(wanted) = wanted.filter(|wanted| wanted[1] > 0.0 && wanted[0] < 1.0) else { continue };
            assert!(agrees(got, &wanted), "{got:?} is not {wanted:?} on {device}");
            near += 1;
        }
        assert!(near > 300, "{near}");
    }
}
