//! Neighbour search, and all that is made of it.

use any3d::cloud::{self, Distance, NeighborRows, Neighborhood};
use any3d::register::{Iss, iss_keypoints};
use any3d::runtime::Error as RuntimeError;
use pyo3::prelude::*;

use super::cloud::Cloud;
use super::selection::Selection;
use super::table::Table;
use super::{count, work};
use crate::dlpack::DataType;
use crate::error::Result;

/// The most neighbours and their greatest distance, of which one may be absent.
pub type Reach = (Option<i64>, Option<f64>);

pub fn neighborhood(reach: Reach) -> Result<Neighborhood> {
    match reach {
        (Some(k), radius) => Ok(Neighborhood::hybrid(radius.unwrap_or(f64::INFINITY), count("k", k)?)),
        (None, Some(radius)) => Ok(Neighborhood::within(radius)),
        (None, None) => Err(RuntimeError::argument("k", "or `radius` must be given").into()),
    }
}

/// The indices, their squared distances, and the number in each row.
pub fn row_tables(rows: NeighborRows) -> [Table; 3] {
    let shape = vec![rows.counts.len(), rows.width];
    [
        Table::shaped(rows.indices.into(), shape.clone(), DataType::I32),
        Table::shaped(rows.squared_distances.into(), shape, DataType::F32),
        rows.counts.into(),
    ]
}

/// A cloud, ready for searches.
#[pyclass(frozen, module = "any3d._native")]
pub struct Index(pub cloud::Index);

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python<'_>, cloud: &Cloud) -> Result<Self> {
        work(py, || Ok(Self(cloud::Index::new(&cloud.0)?)))
    }

    fn nearest(&self, py: Python<'_>, queries: &Cloud, k: i64, radius: Option<f64>) -> Result<[Table; 3]> {
        work(py, || Ok(row_tables(self.0.nearest(&queries.0, count("k", k)?, radius)?)))
    }

    /// The indices, their squared distances, and where each query's list starts.
    fn within(&self, py: Python<'_>, queries: &Cloud, radius: f64) -> Result<[Table; 3]> {
        let lists = work(py, || Ok(self.0.within(&queries.0, radius)?))?;
        Ok([lists.indices.into(), lists.squared_distances.into(), lists.starts.into()])
    }

    fn count_within(&self, py: Python<'_>, queries: &Cloud, radius: f64) -> Result<Table> {
        work(py, || Ok(self.0.count_within(&queries.0, radius)?.into()))
    }

    fn normals(&self, py: Python<'_>, reach: Reach) -> Result<Table> {
        work(py, || Ok(self.0.normals(neighborhood(reach)?)?.into()))
    }

    fn radius_inliers(&self, py: Python<'_>, neighbors: i64, radius: f64) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.radius_inliers(count("neighbors", neighbors)?, radius)?)))
    }

    fn statistical_inliers(
        &self,
        py: Python<'_>,
        k: i64,
        std_ratio: f64,
        is_squared: bool,
    ) -> Result<Selection> {
        let distance = if is_squared { Distance::Squared } else { Distance::Plain };
        work(py, || Ok(Selection(self.0.statistical_inliers(count("k", k)?, std_ratio, distance)?)))
    }

    fn consistent_normals(&self, py: Python<'_>, k: i64) -> Result<Table> {
        work(py, || Ok(self.0.consistent_normals(count("k", k)?)?.into()))
    }

    fn gaussian_filtered(&self, py: Python<'_>, reach: Reach, sigma: f64) -> Result<Cloud> {
        work(py, || Ok(Cloud(self.0.gaussian_filtered(neighborhood(reach)?, sigma)?)))
    }

    fn farthest_points(&self, py: Python<'_>, points: i64, start: i64) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.farthest_points(count("count", points)?, count("start", start)?)?)))
    }

    fn iss_keypoints(
        &self,
        py: Python<'_>,
        radii: (Option<f64>, Option<f64>),
        gammas: (f64, f64),
        min_neighbors: i64,
        max_neighbors: Option<i64>,
    ) -> Result<Selection> {
        let mut iss = Iss::default();
        ((iss.salient_radius, iss.non_max_radius), (iss.gamma_21, iss.gamma_32)) = (radii, gammas);
        iss.min_neighbors = count("min_neighbors", min_neighbors)?;
        iss.max_neighbors = max_neighbors.map(|most| count("max_neighbors", most)).transpose()?;
        work(py, || Ok(Selection(iss_keypoints(&self.0, &iss)?)))
    }

    /// The labels, and the number of clusters.
    fn dbscan(&self, py: Python<'_>, eps: f64, min_points: i64) -> Result<(Table, usize)> {
        let clusters = work(py, || Ok(self.0.dbscan(eps, count("min_points", min_points)?)?))?;
        Ok((clusters.labels.into(), clusters.count))
    }
}
