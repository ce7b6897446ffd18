//! A real capture, against what pycolmap and Pillow read from it.

use super::*;
use crate::support::shared_data;

fn sum(triples: impl Iterator<Item = [f64; 3]>) -> [f64; 3] {
    triples.fold([0.0; 3], |sum, triple| [0, 1, 2].map(|i| sum[i] + triple[i]))
}

#[test]
fn plush() {
    let Some(path) = shared_data("splat/plush") else { return };
    let Capture { views, points, colors, warnings, .. } = read_capture(path).unwrap();
    assert_eq!((views.len(), points.len(), warnings.len()), (97, 25_784, 0));
    assert_eq!([&views[0].name, &views[96].name], ["20240212_003919.jpg", "20240212_004138.jpg"]);
    // Weighted by rank, so that it depends on the order.
    let positions = (1..).zip(&views).map(|(rank, view)| view.camera.position().map(|v| v * f64::from(rank)));
    assert_close(&sum(positions), &[-914.162_442_911, -63.359_007_385, -1_260.495_996_771], 1e-6);
    assert_close(&sum(points.into_iter()), &[-30_798.599_508, 51_308.477_270, 62_664.837_982], 1e-5);
    assert_eq!(sum(colors.iter().map(|color| color.map(f64::from))), [3_246_773.0, 3_225_795.0, 3_274_197.0]);

    for (downscale, size) in [(1.0, [989, 742]), (8.0, [124, 93])] {
        let photo = views[0].load(downscale, true).unwrap();
        assert_eq!(photo.camera.size, size);
        let total = sum(photo.pixels.iter().map(|&[r, g, b, _]| [r, g, b].map(f64::from)));
        assert_close(&total.map(|total| total / photo.pixels.len() as f64), &[129.05, 126.65, 122.80], 0.1);
    }
    let Camera { focal, centre, .. } = views[0].camera;
    assert_close(&[focal, centre].concat(), &[818.814_967_189, 819.228_928_244, 494.5, 371.0], 1e-8);
}
