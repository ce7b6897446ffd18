//! A triangle mesh.

use any3d::cloud::Transform;
use any3d::mesh::{Sampling, Scope, Smoothing, TriangleMesh, shapes};
use any3d::runtime::Error as RuntimeError;
use pyo3::prelude::*;

use super::cloud::Cloud;
use super::selection::Selection;
use super::table::{Table, rows_if_any};
use super::{Matrix, choose, count, work};
use crate::error::Result;
use crate::queue::Queue;

const SCOPES: [(&str, Scope); 4] = [
    ("all", Scope::All),
    ("positions", Scope::Positions),
    ("normals", Scope::Normals),
    ("colors", Scope::Colors),
];

/// Faces whose vertices are known to exist.
#[pyclass(frozen, module = "any3d._native")]
pub struct Triangles(pub TriangleMesh);

#[pymethods]
impl Triangles {
    #[new]
    #[pyo3(signature = (vertices, faces, face_normals = None))]
    fn new(py: Python<'_>, vertices: &Cloud, faces: &Table, face_normals: Option<&Table>) -> Result<Self> {
        work(py, || {
            let mesh = TriangleMesh::new(vertices.0.clone(), faces.rows::<[u32; 3]>("faces")?)?;
            Ok(Self(mesh.with_face_normals(rows_if_any("face_normals", face_normals)?)?))
        })
    }

    /// A simple shape, from its real arguments and its whole ones, each in their order.
    #[staticmethod]
    fn shape(py: Python<'_>, name: &str, sizes: Vec<f64>, counts: Vec<i64>, to: &Queue) -> Result<Self> {
        let counts =
            counts.into_iter().map(|it| count("a number of segments", it)).collect::<Result<Vec<_>>>()?;
        let device = &to.device;
        let made = py.detach(|| match (name, &sizes[..], &counts[..]) {
            ("cuboid", &[x, y, z], []) => shapes::cuboid(device, [x, y, z]),
            ("tetrahedron", &[radius], []) => shapes::tetrahedron(device, radius),
            ("octahedron", &[radius], []) => shapes::octahedron(device, radius),
            ("icosahedron", &[radius], []) => shapes::icosahedron(device, radius),
            ("sphere", &[radius], &[around]) => shapes::sphere(device, radius, around),
            ("half_sphere", &[radius], &[around]) => shapes::half_sphere(device, radius, around),
            ("cylinder", &[r, h], &[around, along]) => shapes::cylinder(device, r, h, around, along),
            ("tube", &[r, h], &[around, along]) => shapes::tube(device, r, h, around, along),
            ("capsule", &[r, h], &[around, along]) => shapes::capsule(device, r, h, around, along),
            ("cone", &[r, h], &[around, along]) => shapes::cone(device, r, h, around, along),
            ("torus", &[ring, tube], &[radial, tubular]) => {
                shapes::torus(device, ring, tube, [radial, tubular])
            }
            ("arrow", &[r0, r1, h0, h1], &[around, s0, s1]) => {
                shapes::arrow(device, [r0, r1], [h0, h1], around, [s0, s1])
            }
            ("moebius", &[radius, flatness, width, scale], &[along, across, twists]) => {
                shapes::moebius(device, [along, across], twists, radius, flatness, width, scale)
            }
            ("coordinate_frame", &[size, x, y, z], []) => shapes::coordinate_frame(device, size, [x, y, z]),
            _ => Err(RuntimeError::argument("name", format!("{name:?} is no shape with these arguments"))),
        });
        Ok(Self(made?))
    }

    #[getter]
    fn vertices(&self) -> Cloud {
        Cloud(self.0.vertices().clone())
    }

    #[getter]
    fn faces(&self) -> Table {
        self.0.faces().clone().into()
    }

    #[getter]
    fn face_normals(&self) -> Option<Table> {
        self.0.face_normals().cloned().map(Table::from)
    }

    fn with_vertices(&self, vertices: &Cloud) -> Result<Self> {
        Ok(Self(self.0.clone().with_vertices(vertices.0.clone())?))
    }

    fn transformed(&self, py: Python<'_>, transform: Matrix) -> Result<Self> {
        work(py, || Ok(Self(self.0.transformed(&Transform::from_matrix(transform)?)?)))
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        work(py, || Ok(Self(self.0.merged(&other.0)?)))
    }

    fn with_computed_face_normals(&self, py: Python<'_>, normalized: bool) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_computed_face_normals(normalized)?)))
    }

    fn with_computed_normals(&self, py: Python<'_>, normalized: bool) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_computed_normals(normalized)?)))
    }

    fn face_areas(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(self.0.face_areas()?.into()))
    }

    fn area(&self, py: Python<'_>) -> Result<f64> {
        work(py, || Ok(self.0.area()?))
    }

    fn volume(&self, py: Python<'_>) -> Result<f64> {
        work(py, || Ok(self.0.volume()?))
    }

    fn edges(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(self.0.edges()?.into()))
    }

    /// Each edge in both directions.
    fn adjacency(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(self.0.adjacency()?.pairs.into()))
    }

    fn without_duplicated_vertices(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(self.0.without_duplicated_vertices()?)))
    }

    fn without_duplicated_faces(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(self.0.without_duplicated_faces()?)))
    }

    fn without_degenerate_faces(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(self.0.without_degenerate_faces()?)))
    }

    fn without_unreferenced_vertices(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(self.0.without_unreferenced_vertices()?)))
    }

    fn select_vertices(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        work(py, || Ok(Self(self.0.select_vertices(&selection.0)?)))
    }

    fn select_faces(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        work(py, || Ok(Self(self.0.select_faces(&selection.0)?)))
    }

    /// `factors` are the strength, or lambda and mu.
    fn smoothed(
        &self,
        py: Python<'_>,
        method: &str,
        factors: (f64, f64),
        iterations: i64,
        scope: &str,
        has_fixed_weights: bool,
    ) -> Result<Self> {
        let methods = [
            ("simple", Smoothing::simple()),
            ("laplacian", Smoothing::laplacian(factors.0)),
            ("taubin", Smoothing::taubin(factors.0, factors.1)),
            ("sharpen", Smoothing::sharpen(factors.0)),
        ];
        let smoothing = choose("method", method, &methods)?
            .iterations(count("iterations", iterations)?)
            .scope(choose("scope", scope, &SCOPES)?)
            .fixed_weights(has_fixed_weights);
        work(py, || Ok(Self(self.0.smoothed(smoothing)?)))
    }

    fn sample(&self, py: Python<'_>, points: i64, seed: u64, takes_face_normals: bool) -> Result<Cloud> {
        let sampling = Sampling::uniform(count("count", points)?).seed(seed).face_normals(takes_face_normals);
        work(py, || Ok(Cloud(self.0.sample(sampling)?)))
    }
}
