//! What clouds, meshes and line sets have in common.

use std::sync::Arc;

use any3d_device::linear::Vec3;
use any3d_runtime::{Buffer, Device, In, Result};

use crate::check;
use crate::survey::{VERTEX_SAMPLE, sample, usual_range};

/// The share of an attribute's values at each end that does not stretch its range.
const STRAYS: f64 = 0.01;

/// Positions, and what else there is one of for each. Whatever has a position that is not finite is not drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Vertices {
    /// Up to 2^31 - 1.
    pub positions: Arc<Buffer<[f32; 3]>>,
    /// Red, green and blue.
    pub colors: Option<Arc<Buffer<[f32; 3]>>>,
    /// Of any length, and on either side.
    pub normals: Option<Arc<Buffer<[f32; 3]>>>,
    /// Named values to colour by.
    pub attributes: Vec<(String, Arc<Buffer<f32>>)>,
}

impl Vertices {
    /// Positions alone.
    pub fn new(positions: impl Into<Arc<Buffer<[f32; 3]>>>) -> Self {
        Self { positions: positions.into(), colors: None, normals: None, attributes: Vec::new() }
    }

    pub(crate) fn device(&self) -> &Device {
        self.positions.device()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (device, each) = (self.device(), (self.positions.len(), "positions"));
        check::count(device, "positions", &self.positions)?;
        check::one_each(device, "colors", self.colors.as_deref(), each)?;
        check::one_each(device, "normals", self.normals.as_deref(), each)?;
        self.attributes
            .iter()
            .try_for_each(|(_, values)| check::one_each(device, "attributes", Some(values), each))
    }

    pub(crate) fn normal_view(&self) -> In<'_, Vec3> {
        self.normals.as_ref().map_or(In::EMPTY, |normals| normals.view().cast())
    }

    pub(crate) fn attribute_ranges(&self) -> Result<Vec<Option<[f64; 2]>>> {
        let range = |(_, values): &(_, Arc<Buffer<f32>>)| {
            let sample = sample(self.device(), values.view(), VERTEX_SAMPLE)?;
            Ok(usual_range(sample.into_iter().map(f64::from), STRAYS))
        };
        self.attributes.iter().map(range).collect()
    }
}
