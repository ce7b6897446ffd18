//! Smoothing and sharpening.

use std::sync::Arc;

use any3d_cloud::{PointCloud, Vectors, check};
use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_mesh_kernels::smooth::{Blend, PullValues};
use any3d_runtime::{Buffer, In, Result};

use crate::runs::{chunks_for, sum_runs};
use crate::{Adjacency, TriangleMesh};

/// What a filter changes at each vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The three below.
    #[default]
    All,
    /// Its position.
    Positions,
    /// Its normal, which does not keep unit length.
    Normals,
    /// Its colour.
    Colors,
}

/// A filter over each vertex's neighbours. It runs once and changes [`Scope::All`] unless told otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Smoothing {
    blend: Blend,
    /// The argument behind each step of an iteration, and its factor.
    steps: [Option<(&'static str, f32)>; 2],
    iterations: usize,
    scope: Scope,
    has_fixed_weights: bool,
}

impl Smoothing {
    fn new(blend: Blend, name: &'static str, factor: f64) -> Self {
        let steps = [Some((name, factor as f32)), None];
        Self { blend, steps, iterations: 1, scope: Scope::All, has_fixed_weights: false }
    }

    /// Adds `strength` times the sum of a value's differences from its neighbours'.
    pub fn sharpen(strength: f64) -> Self {
        Self::new(Blend::Sum, "strength", -strength)
    }

    /// Takes the mean of a value and its neighbours'.
    pub fn simple() -> Self {
        Self::new(Blend::MeanWithOwn, "factor", 1.0)
    }

    /// Goes `lambda` of the way to the neighbours' mean by inverse distance. 0.5 is usual.
    pub fn laplacian(lambda: f64) -> Self {
        Self::new(Blend::MeanByNearness, "lambda", lambda)
    }

    /// A Laplacian step by `lambda` and one by `mu`, which undoes the shrinking. 0.5 and -0.53 are usual.
    pub fn taubin(lambda: f64, mu: f64) -> Self {
        Self { steps: [Some(("lambda", lambda as f32)), Some(("mu", mu as f32))], ..Self::laplacian(lambda) }
    }

    /// How often it runs.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// What it changes.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Whether all steps weigh by the distances at the start, as in cupoch, and not by the latest, as in Open3D.
    pub fn fixed_weights(self, has_fixed_weights: bool) -> Self {
        Self { has_fixed_weights, ..self }
    }
}

/// Three numbers at each vertex, in one of the two precisions.
#[derive(Clone)]
enum Values {
    Single(Vectors),
    Double(Arc<Buffer<[f64; 3]>>),
}

impl Values {
    fn view(&self) -> Coordinates<'_> {
        match self {
            Self::Single(values) => Coordinates { single: values.view().cast(), double: In::EMPTY },
            Self::Double(values) => Coordinates { single: In::EMPTY, double: values.view() },
        }
    }

    fn pulled(&self, adjacency: &Adjacency, places: &Self, blend: Blend, factor: f32) -> Result<Self> {
        let (device, places, values) = (adjacency.pairs.device(), places.view(), self.view());
        let (mut singles, mut doubles) =
            (device.allocate(values.single.len())?, device.allocate(values.double.len())?);
        let (pairs, single, double) = (adjacency.pairs.view(), singles.out().cast(), doubles.out());
        sum_runs(&adjacency.starts, &mut chunks_for(device, pairs.len())?, |sums| PullValues {
            sums,
            pairs,
            places,
            values,
            blend,
            factor,
            single,
            double,
        })?;
        Ok(match self {
            Self::Single(_) => Self::Single(singles.into()),
            Self::Double(_) => Self::Double(doubles.into()),
        })
    }
}

impl TriangleMesh {
    /// The mesh after a filter. If that moves the vertices, it has no face normals.
    ///
    /// A value that is not finite stays as it is, and changes no other.
    pub fn smoothed(&self, smoothing: Smoothing) -> Result<Self> {
        let Smoothing { blend, steps, iterations, scope, has_fixed_weights } = smoothing;
        let steps = steps.into_iter().flatten();
        steps.clone().try_for_each(|(name, factor)| check::finite(name, &[factor.into()]))?;
        if iterations == 0 || self.faces.is_empty() {
            return Ok(self.clone());
        }
        let (adjacency, cloud) = (self.adjacency()?, &self.vertices);
        let changes = |part| scope == Scope::All || scope == part;
        let start = cloud
            .points_f64()
            .cloned()
            .map_or_else(|| Values::Single(cloud.offsets().clone()), Values::Double);
        let (mut positions, mut normals, mut colors) =
            (start.clone(), cloud.normals().cloned(), cloud.colors().cloned());
        for (_, factor) in (0..iterations).flat_map(|_| steps.clone()) {
            let places = if has_fixed_weights { &start } else { &positions };
            let pulled = |values: &Values| values.pulled(&adjacency, places, blend, factor);
            for (part, vectors) in [(Scope::Normals, &mut normals), (Scope::Colors, &mut colors)] {
                if let Some(vectors) = vectors.as_mut().filter(|_| changes(part))
                    && let Values::Single(next) = pulled(&Values::Single(vectors.clone()))?
                {
                    *vectors = next;
                }
            }
            if changes(Scope::Positions) {
                positions = pulled(&positions)?;
            }
        }
        let points = match positions {
            Values::Single(points) => PointCloud::new(points)?,
            Values::Double(points) => PointCloud::new_f64(points)?,
        };
        Ok(Self {
            vertices: cloud.clone().with_points_of(&points)?.with_normals(normals)?.with_colors(colors)?,
            faces: self.faces.clone(),
            face_normals: self.face_normals.clone().filter(|_| !changes(Scope::Positions)),
        })
    }
}
