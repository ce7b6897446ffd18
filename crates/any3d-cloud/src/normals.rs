//! Estimates and orients normals.

use any3d_cloud_kernels::normals::{EstimateNormals, OrientNormals};
use any3d_device::linear::Vec3;
use any3d_runtime::{Error, In, Result};

use crate::{Index, KERNELS, Neighborhood, PointCloud, Vectors, check};

impl Index {
    /// A unit normal for each point, on the side of the normal that it has, or else of +z.
    ///
    /// A point with under three neighbours, or with only its duplicates, gets the z axis.
    pub fn normals(&self, neighborhood: Neighborhood) -> Result<Vectors> {
        let (cloud, around) = (self.cloud(), self.neighborhoods(neighborhood)?);
        let mut normals = cloud.device().allocate(cloud.len())?;
        let kernel = EstimateNormals {
            around: around.view(),
            sides: cloud.normals().map_or(In::EMPTY, |normals| normals.view().cast()),
            normals: normals.out().cast(),
        };
        cloud.device().map(&KERNELS, cloud.len(), kernel)?;
        Ok(normals.into())
    }
}

impl PointCloud {
    /// The cloud with the [normals](Index::normals) of its neighbourhoods.
    pub fn with_estimated_normals(&self, neighborhood: Neighborhood) -> Result<Self> {
        Ok(Self { normals: Some(Index::new(self)?.normals(neighborhood)?), ..self.clone() })
    }

    /// The cloud with each normal on the side of a direction.
    pub fn with_normals_along(&self, direction: [f64; 3]) -> Result<Self> {
        check::finite("direction", &direction)?;
        self.oriented(In::EMPTY, direction)
    }

    /// The cloud with each normal on the side of a place, such as the sensor's.
    pub fn with_normals_toward(&self, place: [f64; 3]) -> Result<Self> {
        check::finite("place", &place)?;
        self.oriented(self.view(), [0, 1, 2].map(|axis| place[axis] - self.origin[axis]))
    }

    /// The normals, or an error that names the cloud and says what needs them.
    pub fn required_normals(&self, name: &'static str, user: &str) -> Result<In<'_, Vec3>> {
        match &self.normals {
            Some(normals) => Ok(normals.view().cast()),
            None if self.is_empty() => Ok(In::EMPTY),
            None => {
                Err(Error::argument(name, format!("has no normals, which {user} needs: estimate them first")))
            }
        }
    }

    fn oriented(&self, points: In<Vec3>, toward: [f64; 3]) -> Result<Self> {
        let (normals, toward) =
            (self.required_normals("cloud", "orienting")?, toward.map(|value| value as f32).into());
        let mut oriented = self.device().allocate(self.len())?;
        self.device().map(
            &KERNELS,
            self.len(),
            OrientNormals { normals, points, toward, oriented: oriented.out().cast() },
        )?;
        Ok(Self { normals: Some(oriented.into()), ..self.clone() })
    }
}
