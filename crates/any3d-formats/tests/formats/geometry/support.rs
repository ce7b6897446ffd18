//! Seeded geometry, and files made of bytes.

use std::fs;

use any3d_formats::*;

/// Writes the bytes to a new folder and reads them. Any error must name the file.
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Geometry> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    let found = read_geometry(&path);
    found.inspect_err(|error| assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}"))
}

pub fn written(
    name: &str,
    geometry: &Geometry,
    encoding: impl Into<Option<GeometryEncoding>>,
) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let mut options = GeometryWriteOptions::default();
    options.encoding = encoding.into();
    let outcome = write_geometry_with(folder.path().join(name), geometry, &options);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), usize::from(outcome.is_ok()));
    outcome.map(|()| fs::read(folder.path().join(name)).unwrap())
}

pub fn round_trip(
    name: &str,
    geometry: &Geometry,
    encoding: impl Into<Option<GeometryEncoding>>,
) -> Geometry {
    read(name, written(name, geometry, encoding).unwrap()).unwrap()
}

/// Points with normals, colours and an attribute of each type that PLY has. A survey lies 5,000 km out.
pub fn cloud(seed: u64, count: usize, is_survey: bool) -> Geometry {
    fn draw<T>(count: usize, next: impl FnMut() -> T) -> Vec<T> {
        std::iter::repeat_with(next).take(count).collect()
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let mut cloud = if is_survey {
        Geometry::new(draw(count, || [5e5, 5e6, 300.0].map(|origin| origin + 100.0 * random.f64())))
    } else {
        Geometry::new(draw(count, || [0; 3].map(|_| 20.0 * random.f32() - 10.0)))
    };
    cloud.normals = Some(draw(count, || [0; 3].map(|_| random.f32() - 0.5)));
    cloud.colors = Some(draw(count, || [0; 3].map(|_| f32::from(random.u8(..)) / 255.0)));
    cloud.attributes = vec![
        Attribute::new("alpha", 1, draw(count, || random.u8(..))),
        Attribute::new("intensity", 1, draw(count, || random.u16(..))),
        Attribute::new("gps_time", 1, draw(count, || 3e8 + random.f64())),
        Attribute::new("tilt", 1, draw(count, || random.i8(..))),
        Attribute::new("ring", 1, draw(count, || random.i16(..))),
        Attribute::new("label", 1, draw(count, || random.i32(..))),
        Attribute::new("id", 1, draw(count, || random.u32(..))),
        Attribute::new("histogram", 5, draw(5 * count, || random.f32())),
        Attribute::new("uv", 2, draw(2 * count, || random.f32())),
    ];
    cloud
}

/// A [`cloud`] with faces and lines.
pub fn mesh(seed: u64, count: usize, is_survey: bool) -> Geometry {
    let (mut mesh, mut random) = (cloud(seed, count, is_survey), fastrand::Rng::with_seed(!seed));
    mesh.faces = (0..2 * count).map(|_| [0; 3].map(|_| random.u32(..count as u32))).collect();
    mesh.lines = (0..count / 2).map(|_| [0; 2].map(|_| random.u32(..count as u32))).collect();
    mesh
}

pub fn points(geometry: &Geometry) -> Vec<[f64; 3]> {
    geometry.positions.iter().collect()
}

#[track_caller]
pub fn values(geometry: &Geometry, name: &str) -> Vec<f64> {
    geometry
        .attribute(name)
        .unwrap_or_else(|| panic!("no `{name}` in {:?}", names(geometry)))
        .values
        .iter()
        .collect()
}

pub fn names(geometry: &Geometry) -> Vec<&str> {
    geometry.attributes.iter().map(|attribute| attribute.name.as_str()).collect()
}

#[track_caller]
pub fn assert_near(found: &Geometry, expected: &[[f64; 3]], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.positions.iter().zip(expected) {
        assert!((0..3).all(|axis| (a[axis] - b[axis]).abs() <= tolerance), "{a:?} is not {b:?}");
    }
}

/// Twice the area of each face, along its normal.
pub fn face_vectors(mesh: &Geometry) -> Vec<[f64; 3]> {
    let vector = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| mesh.positions.at(corner as usize));
        [[1, 2], [2, 0], [0, 1]].map(|[u, v]| (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]))
    };
    mesh.faces.iter().map(vector).collect()
}
