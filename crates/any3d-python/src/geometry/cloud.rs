//! A point cloud.

use any3d::cloud::{Aabb, Attribute, ElementType, Obb, PlaneSearch, PointCloud, Transform};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::selection::Selection;
use super::table::{Table, rows_if_any};
use super::{Matrix, Rotation, Vector, count, work};
use crate::dlpack::DataType;
use crate::error::Result;

const ELEMENT_TYPES: [(ElementType, DataType); 10] = [
    (ElementType::U8, DataType::U8),
    (ElementType::I8, DataType::I8),
    (ElementType::U16, DataType::U16),
    (ElementType::I16, DataType::I16),
    (ElementType::U32, DataType::U32),
    (ElementType::I32, DataType::I32),
    (ElementType::U64, DataType::U64),
    (ElementType::I64, DataType::I64),
    (ElementType::F32, DataType::F32),
    (ElementType::F64, DataType::F64),
];

/// Points with all that goes with each.
#[pyclass(frozen, module = "any3d._native")]
pub struct Cloud(pub PointCloud);

fn attribute(name: &str, values: &Table) -> Result<Attribute> {
    let Some(&(element, _)) = ELEMENT_TYPES.iter().find(|(_, known)| *known == values.data_type) else {
        return Err(PyTypeError::new_err(format!("an attribute cannot hold {}", values.data_type)).into());
    };
    let width = match values.shape[..] {
        [_] => 1,
        [_, width] if width > 0 => width,
        _ => return Err(values.wrong_shape("attribute", "(N) or (N, C)").into()),
    };
    Ok(Attribute::new(name, element, width, values.buffer::<u8>()?)?)
}

#[pymethods]
impl Cloud {
    #[new]
    #[pyo3(signature = (points, normals = None, colors = None))]
    fn new(py: Python<'_>, points: &Table, normals: Option<&Table>, colors: Option<&Table>) -> Result<Self> {
        let bare = match points.data_type {
            DataType::F64 => work(py, || Ok(PointCloud::new_f64(points.rows::<[f64; 3]>("points")?)?))?,
            _ => PointCloud::new(points.rows::<[f32; 3]>("points")?)?,
        };
        Self(bare).with_normals(normals)?.with_colors(colors)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn points(&self) -> Table {
        self.0.points_f64().map_or_else(|| self.0.offsets().clone().into(), |points| points.clone().into())
    }

    #[getter]
    fn normals(&self) -> Option<Table> {
        self.0.normals().cloned().map(Table::from)
    }

    #[getter]
    fn colors(&self) -> Option<Table> {
        self.0.colors().cloned().map(Table::from)
    }

    #[getter]
    fn attributes(&self) -> Vec<(String, Table)> {
        let table = |attribute: &Attribute| {
            let &(_, data_type) = ELEMENT_TYPES.iter().find(|(known, _)| *known == attribute.element())?;
            let shape = [self.0.len(), attribute.width()][..attribute.width().min(2)].to_vec();
            Some((attribute.name().into(), Table::shaped(attribute.bytes().clone(), shape, data_type)))
        };
        self.0.attributes().iter().filter_map(table).collect()
    }

    fn with_normals(&self, normals: Option<&Table>) -> Result<Self> {
        Ok(Self(self.0.clone().with_normals(rows_if_any("normals", normals)?)?))
    }

    fn with_colors(&self, colors: Option<&Table>) -> Result<Self> {
        Ok(Self(self.0.clone().with_colors(rows_if_any("colors", colors)?)?))
    }

    fn with_attribute(&self, name: &str, values: Option<&Table>) -> Result<Self> {
        Ok(Self(match values {
            Some(values) => self.0.clone().with_attribute(attribute(name, values)?)?,
            None => self.0.clone().without_attribute(name),
        }))
    }

    fn with_points_of(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.clone().with_points_of(&other.0)?))
    }

    fn with_precision(&self, py: Python<'_>, is_double: bool) -> Result<Self> {
        work(py, || match is_double {
            true => Ok(Self(self.0.to_f64()?)),
            false => self.with_points_of(&Self(PointCloud::new(self.0.offsets_from([0.0; 3])?)?)),
        })
    }

    fn transformed(&self, py: Python<'_>, transform: Matrix) -> Result<Self> {
        work(py, || Ok(Self(self.0.transformed(&Transform::from_matrix(transform)?)?)))
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        work(py, || Ok(Self(self.0.merged(&other.0)?)))
    }

    fn painted(&self, py: Python<'_>, color: [f32; 3]) -> Result<Self> {
        work(py, || Ok(Self(self.0.painted(color)?)))
    }

    fn segment_plane(
        &self,
        py: Python<'_>,
        distance: f64,
        iterations: i64,
        seed: u64,
    ) -> Result<Option<([f64; 4], Selection)>> {
        let mut search = PlaneSearch::new(distance);
        (search.iterations, search.seed) = (count("iterations", iterations)?, seed);
        work(py, || Ok(self.0.segment_plane(&search)?.map(|it| (it.equation, Selection(it.inliers)))))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<(Vector, Vector)>> {
        work(py, || Ok(self.0.bounds()?.map(|it| (it.min, it.max))))
    }

    fn oriented_bounds(&self, py: Python<'_>) -> Result<Option<(Vector, Rotation, Vector)>> {
        work(py, || Ok(self.0.oriented_bounds()?.map(|it| (it.center, it.rotation, it.extent))))
    }

    fn spread(&self, py: Python<'_>) -> Result<Option<(Vector, Rotation)>> {
        work(py, || Ok(self.0.spread()?.map(|it| (it.mean, it.covariance))))
    }

    fn select(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        work(py, || Ok(Self(self.0.select(&selection.0)?)))
    }

    fn every(&self, py: Python<'_>, stride: i64) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.every(count("stride", stride)?)?)))
    }

    fn finite(&self, py: Python<'_>, drops_nan: bool, drops_infinite: bool) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.finite(drops_nan, drops_infinite)?)))
    }

    fn inside(&self, py: Python<'_>, min: Vector, max: Vector) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.inside(&Aabb { min, max })?)))
    }

    fn inside_oriented(
        &self,
        py: Python<'_>,
        center: Vector,
        rotation: Rotation,
        extent: Vector,
    ) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.inside_oriented(&Obb { center, rotation, extent })?)))
    }

    fn voxel_down_sample(&self, py: Python<'_>, voxel_size: f64) -> Result<Self> {
        work(py, || Ok(Self(self.0.voxel_down_sample(voxel_size)?)))
    }

    fn with_normals_along(&self, py: Python<'_>, direction: Vector) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_normals_along(direction)?)))
    }

    fn with_normals_toward(&self, py: Python<'_>, place: Vector) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_normals_toward(place)?)))
    }
}
