//! Every reader, with valid files for it. The fuzzer in `fuzz/` shares this.

use std::fs;
use std::path::{Path, PathBuf};

use any3d_formats::*;

use super::checks::{self, Check};

/// A reader, and the file that it reads among valid ones.
pub struct Reader {
    pub name: &'static str,
    /// Valid contents of that file.
    pub samples: Vec<Vec<u8>>,
    file: PathBuf,
    /// What the caller names, which may only lead to the file.
    entry: PathBuf,
    check: Check,
}

impl Reader {
    /// Reads with this content in the file. It panics if the result breaks a promise.
    pub fn read(&self, content: &[u8]) -> Result<()> {
        // Some file systems wait for the disk when a file is overwritten.
        _ = fs::remove_file(&self.file);
        fs::write(&self.file, content).unwrap();
        (self.check)(&self.entry).inspect_err(|error| assert!(error.path().is_some(), "{error}"))
    }
}

/// A reader's name, its check, the entry unless that is the first file, and its files. Each takes the first one's place.
const READERS: &[(&str, Check, &str, &str)] = &[
    ("nifti", checks::field, "", "qform.nii"),
    ("nifti-pair", checks::field, "", "pair.hdr"),
    ("nifti-gzip", checks::field, "", "v2_sform.nii.gz sform_big.nii.gz v2_qform_big.nii.gz"),
    ("nrrd", checks::field, "", "ascii.nrrd gzip.nrrd raw_big.nrrd"),
    ("nhdr", checks::field, "", "samples/detached.nhdr"),
    ("npy", checks::field, "", "c.npy fortran_big.npy"),
    ("vti", checks::field, "", "inline.vti ascii_cells.vti base64_zlib.vti raw_lz4_big.vti"),
    ("vtu", checks::field, "", "fields/ascii.vtu fields/base64_zlib.vtu fields/raw_lz4_big.vtu"),
    (
        "vtk",
        checks::field,
        "",
        "fields/ascii_42.vtk fields/ascii_51.vtk fields/binary_42.vtk fields/binary_51.vtk fields/ascii_image.vtk fields/binary_image.vtk",
    ),
    ("amr", checks::field, "", "fields/levels.vthb"),
    ("amr-block", checks::field, "fields/levels.vthb", "fields/levels/levels_1.vti"),
    ("nanovdb", checks::field, "", "fields/blosc.nvdb fields/types_zip.nvdb"),
    ("ply", checks::geometry, "", "geometry/big.ply samples/voxels.ply mesh.ply text.ply"),
    ("pcd", checks::geometry, "", "geometry/ascii.pcd geometry/binary.pcd geometry/compressed.pcd"),
    ("stl", checks::geometry, "", "mesh.stl text.stl"),
    ("las", checks::geometry, "", "geometry/v11_f1.las geometry/v13_f5.las mesh.las"),
    ("laz", checks::geometry, "", "geometry/v12_f3.laz geometry/v14_f8.laz"),
    ("csv", checks::geometry, "", "samples/sheet.csv geometry/cloud.xyzn mesh.txt"),
    ("pts", checks::geometry, "", "geometry/cloud.pts"),
    ("voxels", checks::voxels, "", "samples/voxels.ply"),
    ("obj", checks::scene, "", "samples/scene.obj"),
    ("mtl", checks::scene, "samples/scene.obj", "samples/scene.mtl"),
    ("gltf", checks::scene, "", "samples/scene.gltf mesh.glb"),
    ("splat-ply", checks::splats, "", "splats.ply splats.compressed.ply"),
    ("splat", checks::splats, "", "splats.splat"),
    ("spz", checks::splats, "", "samples/v3.spz samples/v4.spz splats.spz"),
    ("sog", checks::splats, "", "samples/scene.sog"),
    ("sog-meta", checks::splats, "", "samples/sog/meta.json"),
    ("png", checks::image, "", "images/rgba.png images/bits.png images/deep.png images/palette.png"),
    (
        "jpeg",
        checks::image,
        "",
        "images/turned.jpg images/progressive.jpg images/restarts.jpg images/cmyk.jpg",
    ),
    ("webp", checks::image, "", "images/lossy.webp images/lossless.webp"),
    ("radiance", checks::hdr_image, "", "samples/sky.hdr"),
    ("exr", checks::hdr_image, "", "samples/piz.exr zip.exr"),
    ("colmap-cameras-bin", checks::capture, "", "colmap/cameras.bin"),
    ("colmap-images-bin", checks::capture, "", "colmap/images.bin"),
    ("colmap-points-bin", checks::capture, "", "colmap/points3D.bin"),
    ("colmap-cameras", checks::capture, "", "colmap/cameras.txt"),
    ("colmap-images", checks::capture, "", "colmap/images.txt"),
    ("colmap-points", checks::capture, "", "colmap/points3D.txt"),
    ("transforms", checks::capture, "", "samples/transforms.json"),
    ("pinhole", checks::pinhole, "", "samples/camera.json"),
    ("frame-list", checks::sequence, "samples/tum", "samples/tum/depth.txt"),
    ("intrinsics", checks::sequence, "samples/tum", "samples/tum/intrinsics.txt"),
    ("trajectory", checks::sequence, "samples/tum", "samples/tum/groundtruth.txt samples/trajectory.log"),
    ("urdf", checks::urdf, "", "samples/robot.urdf"),
    ("ros-cloud", checks::ros_cloud, "", "cloud.ros"),
    ("ros-image", checks::ros_image, "", "image.ros"),
];

/// Fills an empty folder with the fixtures and with what the writers give. Readers share those files.
pub fn readers(fixtures: &Path, folder: &Path) -> Vec<Reader> {
    copy_folder(fixtures, folder);
    write_samples(folder).unwrap();
    let reader = |&(name, check, entry, files): &(_, _, &str, &str)| {
        let files = Vec::from_iter(files.split(' ').map(|file| folder.join(file)));
        let samples = files.iter().map(|file| fs::read(file).unwrap()).collect();
        let entry = if entry.is_empty() { files[0].clone() } else { folder.join(entry) };
        Reader { name, samples, file: files[0].clone(), entry, check }
    };
    READERS.iter().map(reader).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy_folder(&from, &to),
            (from, to) => _ = fs::copy(from, to).unwrap(),
        }
    }
}

fn write_samples(folder: &Path) -> Result<()> {
    let mesh = read_geometry(folder.join("samples/scene.obj"))?;
    for name in ["mesh.ply", "mesh.stl", "mesh.las", "mesh.txt", "mesh.glb"] {
        write_geometry(folder.join(name), &mesh)?;
    }
    for name in ["text.ply", "text.stl"] {
        write_geometry_with(folder.join(name), &mesh, &GeometryEncoding::Ascii.into())?;
    }
    let splats = read_splats(folder.join("samples/v3.spz"))?;
    for name in ["splats.ply", "splats.compressed.ply", "splats.splat", "splats.spz"] {
        write_splats(folder.join(name), &splats)?;
    }
    write_exr(folder.join("zip.exr"), &read_hdr_image(folder.join("samples/sky.hdr"))?)?;
    fs::copy(folder.join("samples/photo.png"), folder.join("colmap/SIMPLE_PINHOLE.png"))?;
    // In the layouts that the checks take apart.
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let fields = [[0, 0, 7, 1], [1, 4, 7, 1], [2, 8, 7, 1], [3, 12, 7, 1], [4, 16, 4, 2]];
    fs::write(
        folder.join("cloud.ros"),
        words(&[&[2, 1, 20, 24, 1, 5], fields.as_flattened(), &[9; 11]].concat()),
    )?;
    Ok(fs::write(folder.join("image.ros"), words(&[2, 1, 8, 1, 1, 9, 9, 9, 9]))?)
}
