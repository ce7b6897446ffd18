use any3d::Device;
use any3d::formats::read_image;
use any3d::image::Image;
use any3d::runtime::Backend;
use any3d::stereo::SemiGlobalMatching;
use any3d_suite::{data, devices};

use super::found;

/// The share of wrong pixels that OpenCV's SGBM leaves with 64 and 128 disparities, at the best of the settings in
/// `benchmarks/stereo_accuracy.py`.
const OPENCV: [(usize, f64); 2] = [(64, 0.1809), (128, 0.2548)];

/// The floats of the only array in a compressed `.npz` file.
fn floats_of(zip: &[u8], count: usize) -> Vec<f32> {
    let length_at = |at: usize| usize::from(u16::from_le_bytes([zip[at], zip[at + 1]]));
    let array = miniz_oxide::inflate::decompress_to_vec(&zip[30 + length_at(26) + length_at(28)..]).unwrap();
    array[array.len() - 4 * count..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

#[test]
fn the_motorcycle_has_fewer_wrong_pixels_than_in_opencv() {
    let Some(folder) = data("cloud/stereo") else { return };
    let pair =
        ["left", "right"].map(|side| read_image(folder.join(format!("motorcycle_{side}.png"))).unwrap());
    let [width, height] = pair[0].size.map(|side| side as usize);
    let truth = floats_of(&std::fs::read(folder.join("motorcycle_disp.npz")).unwrap(), width * height);
    // Simulated and virtual GPUs would take hours.
    let is_fast = |device: &Device| matches!(device.info().backend, Backend::Cpu | Backend::Cuda);
    for (count, limit) in OPENCV {
        let run = |device: Device| {
            let [left, right] = pair.each_ref().map(|file| {
                Image::upload(&device, file.to_rgba8().as_flattened(), width, height, 4).unwrap()
            });
            found(&SemiGlobalMatching::new().disparities(count), &left, &right)
        };
        let results: Vec<_> = devices().into_iter().filter(is_fast).map(run).collect();
        assert!(results.iter().all(|result| *result == results[0]));
        let known: Vec<_> = results[0].iter().zip(&truth).filter(|(_, truth)| truth.is_finite()).collect();
        let wrong = known.iter().filter(|(got, truth)| got.is_none_or(|got| (got - *truth).abs() > 2.0));
        let share = wrong.count() as f64 / known.len() as f64;
        println!("{count} disparities: {:.2}% wrong", 100.0 * share);
        assert!(share <= limit);
    }
}
