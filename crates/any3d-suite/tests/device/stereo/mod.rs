mod middlebury;
mod plain;

use any3d::Device;
use any3d::image::Image;
use any3d::stereo::{Sample, SemiGlobalMatching};
use any3d_suite::devices;
use plain::{Settings, USUAL};

fn found<T: Sample>(matching: &SemiGlobalMatching, left: &Image<T>, right: &Image<T>) -> Vec<Option<f32>> {
    let disparities = matching.compute(left, right).unwrap();
    assert_eq!((disparities.size(), disparities.channels()), (left.size(), 1));
    disparities.download().unwrap().into_iter().map(|value| (!value.is_nan()).then_some(value)).collect()
}

/// A noisy view of a wall at a disparity of `far`, and of a post before it. A blank stripe makes ties.
fn scene([width, height]: [i32; 2], far: i32) -> [Vec<u8>; 2] {
    let mut random = fastrand::Rng::with_seed(width as u64);
    let mut level = |pixel: i32| if pixel % width / 12 == 1 { 100 } else { random.u8(..240) };
    let right: Vec<_> = (0..width * height).map(&mut level).collect();
    let left = (0..width * height).map(|pixel| {
        let shift = if pixel % width * 4 / width == 2 { far + 5 } else { far };
        right[(pixel - shift).rem_euclid(width * height) as usize] + random.u8(..16)
    });
    [left.collect(), right]
}

fn assert_plain(devices: &[Device], size: [i32; 2], far: i32, settings: Settings) -> Vec<Option<f32>> {
    let pair = scene(size, far);
    let wanted = plain::disparities(&pair[0], &pair[1], size, &settings);
    for device in devices {
        let [left, right] =
            pair.each_ref().map(|side| Image::upload(device, side, size[0] as _, size[1] as _, 1).unwrap());
        assert_eq!(found(&settings.matching(), &left, &right), wanted, "{device} {size:?} {settings:?}");
    }
    wanted
}

#[test]
fn every_device_equals_plain_matching() {
    let loose = Settings { uniqueness: 1.0, tolerance: None, subpixel: false, ..USUAL };
    for (size, far, settings) in [
        ([45, 7], 14, USUAL),
        ([37, 6], 3, Settings { count: 64, paths: 4, tolerance: Some(0), ..USUAL }),
        ([22, 5], 2, Settings { count: 256, first: -240, penalties: [255, 255], ..USUAL }),
        ([30, 9], -4, Settings { count: 80, first: -70, penalties: [3, 20], ..USUAL }),
        ([19, 21], 4, Settings { count: 16, first: 2, ..loose }),
    ] {
        let wanted = assert_plain(&devices(), size, far, settings);
        assert!(wanted.iter().flatten().count() > wanted.len() / 4 && wanted.contains(&None));
    }
    for size in [[1, 1], [1, 9], [9, 1]] {
        assert_plain(&devices(), size, 0, Settings { count: 16, ..USUAL });
    }
}

#[test]
fn the_cpu_equals_plain_matching_on_images_wider_than_the_range() {
    for (count, far) in [(64, 55), (128, 110), (256, 200)] {
        assert_plain(&devices()[..1], [far + 90, 35], far, Settings { count, ..USUAL });
    }
}

#[test]
fn every_kind_of_image_gives_the_same_disparities() {
    fn run<T: Sample>(device: &Device, channels: usize, sample: fn(u8) -> T) -> Vec<Option<f32>> {
        let [left, right] = scene([24, 5], 3).map(|side| {
            let samples: Vec<_> = side.iter().flat_map(|&level| vec![sample(level); channels]).collect();
            Image::upload(device, &samples, 24, 5, channels).unwrap()
        });
        found(&SemiGlobalMatching::new().disparities(16).paths(4), &left, &right)
    }
    for device in devices() {
        let wanted = run(&device, 1, |level| level);
        assert_eq!(run(&device, 4, |level| level), wanted);
        assert_eq!(run(&device, 2, |level| u16::from(level) * 200), wanted);
        assert_eq!(run(&device, 3, |level| f32::from(level) / 255.0), wanted);
    }
}

#[test]
fn refining_comes_closer_to_a_shift_of_half_a_pixel() {
    let wave = |x: f32, y: f32| (0.9 * x + y).sin() + (0.37 * x - 1.3 * y).sin() + (1.7 * x + 0.4 * y).sin();
    let [left, right] = [0.0, 6.5].map(|shift| {
        let levels: Vec<_> =
            (0..80 * 30).map(|at| wave((at % 80) as f32 + shift, (at / 80) as f32)).collect();
        Image::upload(&devices()[0], &levels, 80, 30, 1).unwrap()
    });
    let [whole, refined] = [false, true].map(|subpixel| {
        let got = found(&SemiGlobalMatching::new().disparities(16).subpixel(subpixel), &left, &right);
        got.chunks(80).flat_map(|row| &row[20..70]).map(|got| (got.unwrap() - 6.5).abs()).sum::<f32>()
            / 1500.0
    });
    assert!(whole == 0.5 && refined < 0.25, "{whole} {refined}");
}

#[test]
fn empty_images_give_an_empty_one() {
    for device in devices() {
        let empty = Image::<u8>::upload(&device, &[], 5, 0, 1).unwrap();
        assert!(found(&SemiGlobalMatching::new(), &empty, &empty).is_empty());
    }
}

#[test]
fn bad_arguments_are_named() {
    let image = |width: usize, channels: usize| {
        Image::upload(&devices()[0], &vec![0_u8; width * channels], width, 1, channels).unwrap()
    };
    let (usual, grey, wide) = (SemiGlobalMatching::new(), image(4, 1), image(70_000, 1));
    for (name, result) in [
        ("disparities", usual.disparities(0).compute(&grey, &grey)),
        ("disparities", usual.disparities(100).compute(&grey, &grey)),
        ("disparities", usual.disparities(272).compute(&grey, &grey)),
        ("min_disparity", usual.min_disparity(i32::MIN).compute(&grey, &grey)),
        ("paths", usual.paths(5).compute(&grey, &grey)),
        ("p1", usual.penalties(30, 20).compute(&grey, &grey)),
        ("p2", usual.penalties(30, 256).compute(&grey, &grey)),
        ("uniqueness", usual.uniqueness(f32::NAN).compute(&grey, &grey)),
        ("right", usual.compute(&grey, &image(5, 1))),
        ("right", usual.compute(&grey, &image(4, 3))),
        ("left", usual.compute(&wide, &wide)),
    ] {
        assert!(result.unwrap_err().to_string().contains(name), "{name}");
    }
}
