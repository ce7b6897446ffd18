use any3d_suite::cpu;

use super::*;

#[test]
fn each_projection_sends_its_rays() {
    let device = cpu();
    let wall = floor(&device, Material::matte([1.0; 3]), &[]);
    let depths =
        |camera: &Camera, size| picture(&wall, camera, size, 0, 5).depths().unwrap().download().unwrap();
    let mut camera = Camera::perspective([0.0, 0.0, 2.0], DOWN_Z, UP, std::f32::consts::FRAC_PI_2);
    let slants = [5.0_f32, 2.0, 1.0, 2.0, 5.0].map(|square| 2.0 * (4.0 * square - 3.0).sqrt());
    assert_near(&depths(&camera, [5, 1]), &slants, 1e-4);
    (camera.region, camera.aspect) = ([0.6, 0.0, 1.0, 1.0], Some(5.0));
    assert_near(&depths(&camera, [2, 1]), &slants[3..], 1e-4);
    assert_near(&depths(&from_above(2.0, 7.0), [3, 6]), &[2.0; 18], 1e-6);

    // Within a ball, each normal points back along its ray.
    let inside =
        scene(&device, group(&device, [(ball(&device, [0.0; 3], 1.0), Material::matte([1.0; 3]))]), &[]);
    let normals = picture(&inside, &Camera::new([0.0; 3], DOWN_Z, UP, Projection::Panoramic), [4, 2], 0, 1);
    let half = 0.5_f32.sqrt();
    let row = |y: f32| [[0.5, y, -0.5], [0.5, y, 0.5], [-0.5, y, 0.5], [-0.5, y, -0.5]];
    assert_near(
        normals.normals().unwrap().download().unwrap().as_flattened(),
        [row(-half), row(half)].as_flattened().as_flattened(),
        1e-5,
    );
}

#[test]
fn a_lens_blurs_all_but_its_plane_of_focus() {
    let device = cpu();
    let dot =
        scene(&device, group(&device, [(square(&device, 0.05, 0.0), Material::emitter([1.0; 3]))]), &[]);
    // Halfway to the focus, the rays of a pixel fill a disc half as wide as the lens.
    for (focus_distance, wanted) in [(2.0, 1.0), (4.0, 0.01 / (std::f32::consts::PI * 0.01))] {
        let lens = Projection::Perspective { fov_y: 1e-4, aperture_radius: 0.2, focus_distance };
        assert_within_1_percent(
            mean(&dot, &Camera::new([0.0, 0.0, 2.0], DOWN_Z, UP, lens), 0, 1024)[0],
            wanted,
            focus_distance,
        );
    }
}
