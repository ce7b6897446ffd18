//! Each reads a path, and asserts what its reader promises of any result.

use std::array::from_fn;
use std::fs;
use std::path::Path;

use any3d_formats::*;

pub type Check = fn(&Path) -> Result<()>;

fn assert_finite(map: &[[f64; 4]; 3]) {
    assert!(map.as_flattened().iter().all(|entry| entry.is_finite()), "{map:?}");
}

fn assert_below(indices: &[u32], count: usize) {
    assert!(indices.iter().all(|&index| (index as usize) < count));
}

fn area([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

pub fn field(path: &Path) -> Result<()> {
    match read_field(path)? {
        FieldFile::Regular(volume) => {
            assert_eq!(volume.values.len(), volume.size.iter().product::<usize>());
            assert!(volume.slope.is_finite() && volume.slope != 0.0);
            assert_finite(&volume.index_to_world);
        }
        FieldFile::Sparse(grid) => {
            assert!(grid.bricks.iter().flat_map(|brick| brick.origin).all(|index| index % 8 == 0));
            assert_finite(&grid.index_to_world);
        }
        FieldFile::Unstructured(mesh) => {
            assert!(mesh.cells().all(|cell| matches!(cell.len(), 4 | 5 | 6 | 8)));
            assert_below(&mesh.corners, mesh.vertices.len());
            match &mesh.values {
                CellMeshValues::Vertices(values) => assert_eq!(values.len(), mesh.vertices.len()),
                CellMeshValues::Cells(values) => assert_eq!(values.len(), mesh.cells().len()),
            }
        }
        FieldFile::Amr(grid) => {
            for block in &grid.blocks {
                assert_eq!(block.values.len(), block.size.iter().product::<usize>());
                assert!(block.cell_width > 0.0 && block.cell_width <= 1.0);
            }
            assert_finite(&grid.grid_to_world);
        }
    }
    Ok(())
}

/// What was read may be converted, so one of the writers gets it too.
pub fn geometry(path: &Path) -> Result<()> {
    let geometry = read_geometry(path)?;
    geometry.validate().unwrap();
    _ = PointCloud2::from_geometry(&geometry);
    let extensions = ["ply", "pcd", "obj", "stl", "glb", "las", "csv", "pts"];
    let choice = fs::metadata(path).unwrap().len() as usize % extensions.len();
    let copy = path.with_file_name("copy").with_extension(extensions[choice]);
    GeometryFormat::from_path(&copy)?.losses(&geometry, &GeometryWriteOptions::default());
    if write_geometry(&copy, &geometry).is_ok() {
        read_scene(&copy).unwrap();
        fs::remove_file(copy).unwrap();
    }
    Ok(())
}

pub fn voxels(path: &Path) -> Result<()> {
    let Voxels { voxel_size, cells, colors, .. } = read_voxels(path)?;
    assert!(voxel_size > 0.0 && colors.is_none_or(|colors| colors.len() == cells.len()));
    Ok(())
}

pub fn scene(path: &Path) -> Result<()> {
    let scene = read_scene(path)?;
    assert!(scene.nodes.iter().all(|node| node.mesh < scene.meshes.len()));
    for part in scene.meshes.iter().flatten() {
        let count = part.positions.len();
        match &part.shapes {
            SceneShapes::Points => {}
            SceneShapes::Lines(lines) => assert_below(lines.as_flattened(), count),
            SceneShapes::Triangles(faces) => assert_below(faces.as_flattened(), count),
        }
        let lengths = part.normals.iter().map(Vec::len).chain(part.uvs.iter().map(Vec::len));
        assert!(
            lengths.chain(part.colors.iter().chain(&part.tangents).map(Vec::len)).all(|len| len == count)
        );
        assert!(part.material.is_none_or(|index| index < scene.materials.len()));
    }
    for material in &scene.materials {
        for SceneInput { factor, texture } in [material.color, material.emission, material.specular_color] {
            assert!(factor.iter().all(|part| part.is_finite() && *part >= 0.0), "{material:?}");
            assert!(texture.is_none_or(|texture| texture.image < scene.images.len()));
        }
    }
    Ok(())
}

pub fn splats(path: &Path) -> Result<()> {
    let cloud = read_splats(path)?;
    cloud.validate().unwrap();
    for format in [SplatFormat::CompressedPly, SplatFormat::Splat, SplatFormat::Spz] {
        format.losses(&cloud);
    }
    Ok(())
}

pub fn image(path: &Path) -> Result<()> {
    let Image { size, channels, samples, exif_orientation, .. } = read_image(path)?;
    let len = match samples {
        ImageSamples::U8(samples) => samples.len(),
        ImageSamples::U16(samples) => samples.len(),
        _ => unreachable!(),
    };
    assert!(len == area(size) * channels.count() && (1..=8).contains(&exif_orientation));
    Ok(())
}

pub fn hdr_image(path: &Path) -> Result<()> {
    let image = read_hdr_image(path)?;
    assert_eq!(image.pixels.len(), area(image.size));
    Ok(())
}

pub fn capture(path: &Path) -> Result<()> {
    let capture = read_capture(path)?;
    assert_eq!(capture.points.len(), capture.colors.len());
    assert!(capture.points.as_flattened().iter().all(|value| value.is_finite()));
    capture.views.iter().for_each(|view| assert_finite(&view.camera.pose));
    let photo = capture.views[0].load(4.0, true)?;
    assert_eq!(photo.pixels.len(), area(photo.camera.size));
    Ok(())
}

pub fn pinhole(path: &Path) -> Result<()> {
    assert!(read_pinhole(path)?.focal.iter().all(|&focal| focal.is_finite() && focal > 0.0));
    Ok(())
}

pub fn sequence(path: &Path) -> Result<()> {
    let sequence = read_sequence(path)?;
    assert!(!sequence.frames.is_empty() && sequence.frames.is_sorted_by_key(|frame| frame.time));
    assert!(sequence.pinhole()?.focal.iter().all(|&focal| focal.is_finite() && focal > 0.0));
    sequence.poses()?.iter().flatten().for_each(assert_finite);
    Ok(())
}

pub fn urdf(path: &Path) -> Result<()> {
    let robot = read_urdf(path)?;
    for joint in &robot.joints {
        assert!(
            [joint.axis, joint.origin.xyz, joint.origin.rpy].as_flattened().iter().all(|v| v.is_finite())
        );
    }
    Ok(())
}

/// Takes 32-bit numbers off the front, with zeros past the end.
fn words<const N: usize>(bytes: &mut &[u8]) -> [u32; N] {
    from_fn(|_| bytes.split_off(..4).map_or(0, |word| u32::from_le_bytes(word.try_into().unwrap())))
}

/// A message has no file of its own, so this one holds its numbers and then its data.
pub fn ros_cloud(path: &Path) -> Result<()> {
    let data = &mut &fs::read(path).unwrap()[..];
    let [height, width, point_step, row_step, order, fields] = words(data);
    let field = |_| {
        let [name, offset, datatype, count] = words(data);
        let name = ["x", "y", "z", "rgb", "ring", "rgba", "nx", "ny", "nz", "_"][name as usize % 10].into();
        PointField { name, offset, datatype: datatype as u8, count }
    };
    let (fields, is_bigendian) = ((0..fields % 16).map(field).collect(), order % 2 == 1);
    let data = (*data).into();
    let message =
        PointCloud2 { height, width, fields, is_bigendian, point_step, row_step, data, is_dense: false };
    message.to_geometry().map_err(|error| error.in_file(path))?.validate().unwrap();
    Ok(())
}

pub fn ros_image(path: &Path) -> Result<()> {
    let data = &mut &fs::read(path).unwrap()[..];
    let [height, width, step, order, encoding] = words(data);
    let encoding = ["mono8", "bgr16", "bgra8", "32FC3"][encoding as usize % 4].into();
    let message =
        RosImage { height, width, encoding, is_bigendian: order % 2 == 1, step, data: (*data).into() };
    let (channels, values) = message.decode().map_err(|error| error.in_file(path))?;
    assert_eq!(values.len(), area([width, height]) * channels.count());
    Ok(())
}
