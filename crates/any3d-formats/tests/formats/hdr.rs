//! Radiance HDR and OpenEXR.

use std::fs;

use any3d_formats::{ErrorKind, HdrImage, HdrSamples, Result, read_hdr_image, write_exr};

use crate::support::assert_error;

fn read(bytes: &[u8]) -> Result<HdrImage> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sky"), bytes).unwrap();
    read_hdr_image(folder.path().join("sky"))
}

#[test]
fn radiance_rows_are_plain_or_in_runs() {
    let runs = [2, 2, 0, 8, 136, 128, 2, 64, 32, 134, 0, 136, 0, 136, 130];
    let file =
        [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n", &runs[..], &[128, 64, 0, 128].repeat(8)]
            .concat();
    let image = read(&file).unwrap();
    assert_eq!(image.pixels[..3], [[2.0, 1.0, 0.0, 1.0], [2.0, 0.5, 0.0, 1.0], [2.0, 0.0, 0.0, 1.0]]);
    assert_eq!((image.size, image.pixels[15]), ([8, 2], [0.5, 0.25, 0.0, 1.0]));
    assert_error(read(&file[..file.len() - 1]), ErrorKind::Truncated, "truncated");
    assert_error(read(b"#?RADIANCE\n\n-Y 60000 +X 60000\n"), ErrorKind::Limit, "2^28 pixels");
}

#[test]
fn exr_keeps_every_sample() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.exr");
    let mut image = HdrImage::new([3, 20], (0..60).map(|at| [at as f32, 1e-20, -0.1, 0.5]).collect());
    image.extras.push(("Z".into(), HdrSamples::F32(vec![f32::INFINITY; 60])));
    image.extras.push(("object_id".into(), HdrSamples::U32((0..60).map(|at| u32::MAX - at).collect())));
    write_exr(&path, &image).unwrap();
    assert_eq!(read_hdr_image(&path).unwrap(), image);
    assert_error(read(&fs::read(&path).unwrap()[..400]), ErrorKind::Invalid, "not valid OpenEXR");

    image.extras.push(("short".into(), HdrSamples::U32(vec![1])));
    assert_error(write_exr(&path, &image), ErrorKind::Invalid, "`short` has 1 samples for 60 pixels");
}
