//! Images that Pillow wrote, whole and damaged, and PNG files of our own.

use std::fs;

use any3d_formats::{Channels, ErrorKind, Image, ImageSamples, Result, read_image, write_png};

use crate::support::*;

fn bytes_of(name: &str) -> Vec<u8> {
    fixture(&format!("images/{name}"))
}

/// Reads the bytes under a name that says nothing. Any error must name the file.
fn decode(bytes: &[u8]) -> Result<Image> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read_image(&file).inspect_err(|error| assert_eq!(error.path(), Some(file.path())))
}

/// The colours of `fixtures/images/make.py`.
pub fn opaque_pattern(x: u8, y: u8) -> [u8; 4] {
    [10 * x, 15 * y, 5 * x + 5 * y, 255]
}

#[track_caller]
pub fn assert_pattern(pixels: &[[u8; 4]], tolerance: u8, expected: impl Fn(u8, u8) -> [u8; 4]) {
    assert_eq!(pixels.len(), 24 * 16);
    for (n, pixel) in pixels.iter().enumerate() {
        let expected = expected((n % 24) as u8, (n / 24) as u8);
        let is_close = pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
        assert!(is_close, "pixel {n} is {pixel:?}, not {expected:?}");
    }
}

#[track_caller]
fn check(name: &str, channels: Channels, tolerance: u8, expected: impl Fn(u8, u8) -> [u8; 4]) {
    let image = decode(&bytes_of(name)).unwrap();
    assert_eq!((image.size, image.channels, image.exif_orientation), ([24, 16], channels, 1));
    assert_pattern(&image.to_rgba8(), tolerance, expected);
}

fn find(bytes: &[u8], mark: &[u8]) -> usize {
    bytes.windows(mark.len()).position(|window| window == mark).unwrap()
}

#[test]
fn lossy_files_are_close() {
    check("baseline.jpg", Channels::Rgb, 3, opaque_pattern);
    check("cmyk.jpg", Channels::Rgb, 3, opaque_pattern);
    check("grey.jpg", Channels::Grey, 1, |x, _| [10 * x, 10 * x, 10 * x, 255]);
    // These keep colour at half the resolution.
    for name in ["progressive.jpg", "restarts.jpg", "lossy.webp"] {
        check(name, Channels::Rgb, 12, opaque_pattern);
    }
}

#[test]
fn lossless_files_are_exact_even_where_transparent() {
    for name in ["rgba.png", "lossless.webp"] {
        check(name, Channels::Rgba, 0, |x, y| [10 * x, 15 * y, 5 * x + 5 * y, 10 * x * u8::from(x >= 4)]);
    }
    check("palette.png", Channels::Rgba, 0, |x, _| [10 * x, 10 * x, 10 * x, 255 * x.min(1)]);
    check("bits.png", Channels::Grey, 0, |x, _| if x < 12 { [0, 0, 0, 255] } else { [255; 4] });
    check("deep.png", Channels::Grey, 0, |x, _| [10 * x, 10 * x, 10 * x, 255]);
    let deep = (0..24 * 16).map(|n| 2570 * (n % 24) + n / 24).collect();
    assert_eq!(decode(&bytes_of("deep.png")).unwrap().samples, ImageSamples::U16(deep));
}

#[test]
fn orientation_is_reported_and_not_applied() {
    let image = decode(&bytes_of("turned.jpg")).unwrap();
    assert_eq!((image.size, image.exif_orientation), ([16, 24], 6));
}

#[test]
fn the_habits_of_cameras_are_accepted() {
    let plain = bytes_of("baseline.jpg");
    let scan = find(&plain, b"\xff\xda");
    let (body, end) = plain.split_at(plain.len() - 2);
    let mut zeroed_spectrum = plain.clone();
    zeroed_spectrum[scan + 12] = 0;
    for bytes in [
        [&plain[..], b"\0\0\0\x18ftypmp42 a motion photo \xff\xda\xff"].concat(),
        [&plain[..], &bytes_of("grey.jpg")].concat(),
        [&plain[..scan], &[1; 9], &plain[scan..]].concat(),
        [body, &[0; 30], end].concat(),
        zeroed_spectrum,
    ] {
        assert_eq!(decode(&bytes).unwrap(), decode(&plain).unwrap());
    }
}

const SWEPT: [&str; 7] = [
    "baseline.jpg",
    "progressive.jpg",
    "restarts.jpg",
    "cmyk.jpg",
    "rgba.png",
    "lossless.webp",
    "lossy.webp",
];

#[test]
fn every_truncation_is_an_error() {
    for name in SWEPT {
        let bytes = bytes_of(name);
        for length in 0..bytes.len() {
            assert!(decode(&bytes[..length]).is_err(), "{name} was read from {length} bytes");
        }
    }
}

#[test]
fn a_jpeg_that_is_closed_early_or_ends_in_zeros_is_an_error() {
    for name in ["baseline.jpg", "restarts.jpg", "grey.jpg"] {
        let bytes = bytes_of(name);
        for length in find(&bytes, b"\xff\xda")..bytes.len() - 4 {
            for end in [&b"\xff\xd9"[..], &[0; 999]] {
                assert!(decode(&[&bytes[..length], end].concat()).is_err(), "{name} cut at {length}");
            }
        }
    }
}

#[test]
fn changed_bytes_cause_no_panic() {
    for name in SWEPT {
        let bytes = bytes_of(name);
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            let result = decode(&changed);
            assert!(result.is_err() || !name.ends_with(".png"), "byte {at} of {name} is not checked");
        }
    }
}

#[test]
fn other_content_is_named() {
    assert_error(decode(b"\0\0\0\x18ftypheic\0\0\0\0"), ErrorKind::Unsupported, "HEIC images are not read");
    assert_error(decode(b"II*\0\x08\0\0\0"), ErrorKind::Unsupported, "convert them to PNG");
    assert_error(decode(b"version https://git-lfs"), ErrorKind::Mislabelled, "git lfs pull");
    assert_error(decode(b""), ErrorKind::Truncated, "empty");
}

#[test]
fn a_huge_size_is_refused() {
    let mut bytes = bytes_of("baseline.jpg");
    let frame = find(&bytes, b"\xff\xc0");
    bytes[frame + 5..frame + 9].fill(0xf0);
    assert_error(decode(&bytes), ErrorKind::Limit, "61680 x 61680");
}

#[test]
fn written_files_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.png");
    for channels in [Channels::Grey, Channels::GreyAlpha, Channels::Rgb, Channels::Rgba] {
        let deep: Vec<u16> = (0..15 * channels.count() as u16).map(|n| n * 1001).collect();
        let shallow: Vec<u8> = deep.iter().map(|&sample| sample as u8).collect();
        for image in [Image::new([5, 3], channels, deep), Image::new([5, 3], channels, shallow)] {
            write_png(&path, &image).unwrap();
            assert_eq!(read_image(&path).unwrap(), image);
        }
    }
    let short = Image::new([5, 3], Channels::Rgb, vec![0u8; 44]);
    assert_error(write_png(&path, &short), ErrorKind::Invalid, "44 samples");
    assert_eq!(read_image(&path).unwrap().channels, Channels::Rgba);
}
