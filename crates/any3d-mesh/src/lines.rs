//! Line sets.

use std::array::from_fn;
use std::sync::Arc;

use any3d_cloud::{Aabb, Obb, PointCloud, Selection, Transform, Vectors, check, uniform_colors};
use any3d_mesh_kernels::lines::{ListPairs, ListPath, PaintMarked};
use any3d_runtime::{Buffer, Device, Error, Result};

use crate::indices::{check_count, check_indices, check_vectors, merge};
use crate::{KERNELS, TriangleMesh};

/// The most lines that a set can have.
pub const MAX_LINES: usize = 1 << 30;

/// The corners of a box in Open3D's order, with a bit for the high side of each axis.
const CORNERS: [u8; 8] = [0b000, 0b001, 0b010, 0b100, 0b111, 0b110, 0b101, 0b011];

/// Two points for each line, which line sets share.
pub type Lines = Arc<Buffer<[u32; 2]>>;

/// Lines on a device, between the points of a cloud. It never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct LineSet {
    points: PointCloud,
    lines: Lines,
    colors: Option<Vectors>,
}

impl LineSet {
    /// A line set, unless a line names a point that is not there.
    pub fn new(points: PointCloud, lines: impl Into<Lines>) -> Result<Self> {
        let lines: Lines = lines.into();
        check_count("lines", lines.len(), MAX_LINES)?;
        check_indices("lines", &lines, &points)?;
        Ok(Self { points, lines, colors: None })
    }

    /// A float32 line set with a copy of the points and lines.
    pub fn upload(device: &Device, points: &[[f32; 3]], lines: &[[u32; 2]]) -> Result<Self> {
        Self::new(PointCloud::upload(device, points)?, device.upload(lines)?)
    }

    /// The [edges](TriangleMesh::edges) of a mesh.
    pub fn from_mesh(mesh: &TriangleMesh) -> Result<Self> {
        Ok(Self { points: mesh.vertices().bare(), lines: mesh.edges()?.into(), colors: None })
    }

    /// A line from each point to the next.
    pub fn from_path(points: PointCloud) -> Result<Self> {
        let mut lines = points.device().allocate(points.len().saturating_sub(1))?;
        points.device().map(&KERNELS, lines.len(), ListPath { lines: lines.out() })?;
        Ok(Self { points, lines: lines.into(), colors: None })
    }

    /// The points of two clouds, and a line for each pair of an index in the source and one in the target.
    pub fn from_correspondences(
        source: &PointCloud,
        target: &PointCloud,
        pairs: &Buffer<[u32; 2]>,
    ) -> Result<Self> {
        let (device, counts) = (source.device(), [source.len() as u32, target.len() as u32]);
        device.check_owns("target", &target.view())?;
        device.check_owns("correspondences", &pairs.view())?;
        check_count("correspondences", pairs.len(), MAX_LINES)?;
        let (mut lines, mut fault) = (device.allocate(pairs.len())?, device.zeros(1)?);
        device.map(
            &KERNELS,
            pairs.len(),
            ListPairs { pairs: pairs.view(), counts, lines: lines.out(), fault: fault.out() },
        )?;
        if let row = !fault.download()?[0] as usize
            && row < pairs.len()
        {
            let (pair, [sources, targets]) = (device.download(pairs.view().slice(row..row + 1))?[0], counts);
            let pair = pair.map(u32::cast_signed);
            let problem =
                format!("holds {pair:?} in row {row}, but the clouds have {sources} and {targets} points");
            return Err(Error::argument("correspondences", problem));
        }
        Ok(Self { points: source.bare().merged(&target.bare())?, lines: lines.into(), colors: None })
    }

    /// The 12 edges of a box, in float64.
    pub fn from_box(device: &Device, bounds: &Aabb) -> Result<Self> {
        check::finite("bounds", &[bounds.min, bounds.max].concat())?;
        let sides = [bounds.min, bounds.max];
        let points = CORNERS.map(|corner| from_fn(|axis| sides[(corner >> axis & 1) as usize][axis]));
        let lines: Vec<_> = (0..8)
            .flat_map(|from| (from..8).map(move |to| [from, to]))
            .filter(|&[from, to]| (CORNERS[from as usize] ^ CORNERS[to as usize]).is_power_of_two())
            .collect();
        Self::new(PointCloud::upload_f64(device, &points)?, device.upload(&lines)?)
    }

    /// The 12 edges of an oriented box, in float64.
    pub fn from_oriented_box(device: &Device, bounds: &Obb) -> Result<Self> {
        let max = bounds.extent.map(|side| side / 2.0);
        let about_zero = Self::from_box(device, &Aabb { min: max.map(|side| -side), max })?;
        about_zero.transformed(&Transform::from_parts(bounds.rotation, bounds.center)?)
    }

    /// A pyramid that marks a camera, in float64: from the origin to the rectangle with the corners (±x, ±y, z).
    pub fn from_frustum(device: &Device, [x, y, z]: [f64; 3]) -> Result<Self> {
        check::finite("corner", &[x, y, z])?;
        let points = [[0.0; 3], [x, y, z], [x, -y, z], [-x, -y, z], [-x, y, z]];
        let lines: Vec<_> = (1..5).map(|to| [0, to]).chain((1..5).map(|from| [from, from % 4 + 1])).collect();
        Self::new(PointCloud::upload_f64(device, &points)?, device.upload(&lines)?)
    }

    /// The same lines and colours between other points.
    pub fn with_points(self, points: PointCloud) -> Result<Self> {
        Self::new(points, self.lines)?.with_colors(self.colors)
    }

    /// The same lines with a colour from 0 to 1 for each, or none.
    pub fn with_colors(self, colors: Option<Vectors>) -> Result<Self> {
        check_vectors("colors", colors.as_ref(), &self.lines)?;
        Ok(Self { colors, ..self })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.points.device()
    }

    /// The points.
    pub fn points(&self) -> &PointCloud {
        &self.points
    }

    /// The lines.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The colours of the lines.
    pub fn colors(&self) -> Option<&Vectors> {
        self.colors.as_ref()
    }

    /// Copies the two ends of one line to the host.
    pub fn ends(&self, line: usize) -> Result<[[f64; 3]; 2]> {
        if line >= self.lines.len() {
            return Err(Error::argument(
                "line",
                format!("is {line}, but there are {} lines", self.lines.len()),
            ));
        }
        let ends = self.device().download(self.lines.view().slice(line..line + 1))?[0];
        let ends = Selection::from_indices(self.device().upload(&ends)?, self.points.len())?;
        let ends = self.points.bare().select(&ends)?.download()?;
        Ok([ends[0], ends[1]])
    }

    /// The same lines in one colour.
    pub fn painted(&self, color: [f32; 3]) -> Result<Self> {
        self.clone().with_colors(Some(uniform_colors(self.device(), color, self.lines.len())?))
    }

    /// The same lines with a new colour for the selected ones. If the others had none, they are white.
    pub fn painted_at(&self, selection: &Selection, color: [f32; 3]) -> Result<Self> {
        let Some(colors) = &self.colors else { return self.painted([1.0; 3])?.painted_at(selection, color) };
        check::finite("color", &color.map(f64::from))?;
        let (device, flags) = (self.device(), selection.mask()?);
        device.check_owns("selection", &flags.view())?;
        if flags.len() != colors.len() {
            let problem = format!("is one among {} lines, but there are {}", flags.len(), colors.len());
            return Err(Error::argument("selection", problem));
        }
        let mut painted = device.allocate(colors.len())?;
        let kernel =
            PaintMarked { colors: colors.view(), flags: flags.view(), color, painted: painted.out() };
        device.map(&KERNELS, colors.len(), kernel)?;
        self.clone().with_colors(Some(painted.into()))
    }

    /// The lines after a map.
    pub fn transformed(&self, transform: &Transform) -> Result<Self> {
        Ok(Self { points: self.points.transformed(transform)?, ..self.clone() })
    }

    /// These lines and then the other's, with colours if all have one.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        check_count("lines", self.lines.len() + other.lines.len(), MAX_LINES)?;
        let points = self.points.merged(&other.points)?;
        let (lines, colors) =
            merge((&self.lines, self.colors()), (&other.lines, other.colors()), self.points.len())?;
        Ok(Self { points, lines: lines.into(), colors })
    }
}
