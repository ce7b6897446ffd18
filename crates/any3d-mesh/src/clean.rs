//! Removing what a mesh does not need. All that stays keeps its order.

use any3d_cloud::Selection;
use any3d_cloud_kernels::select::MarkListed;
use any3d_mesh_kernels::duplicates::{ColumnKeys, Content, FindFirsts, MarkFirsts, Table};
use any3d_mesh_kernels::renumber::MarkProperFaces;
use any3d_primitives::{compact, sort};
use any3d_runtime::{Buffer, Device, Result};

use crate::indices::bits_for;
use crate::{KERNELS, TriangleMesh};

/// The rows of a table, with equal ones together.
struct Groups {
    order: Buffer<u32>,
    /// Set at each position in that order where a group begins.
    flags: Buffer<u8>,
    /// The first row of each group, in the table's order.
    firsts: Selection,
}

impl Groups {
    /// For a table whose words have so many bits.
    fn new(device: &Device, table: Table, bits: u32) -> Result<Self> {
        let count = table.words.len() / table.width();
        let (mut keys, mut order) = (device.allocate(count)?, device.allocate(0)?);
        for column in 0..table.width() {
            device.map(
                &KERNELS,
                count,
                ColumnKeys { table, column, order: order.view(), keys: keys.out() },
            )?;
            order = sort(device, keys.view(), (column > 0).then(|| order.view()), 0..bits)?.1;
        }
        let (mut flags, mut by_row) = (device.allocate(count)?, device.allocate(count)?);
        let kernel =
            MarkFirsts { table, order: order.view(), by_position: flags.out(), by_row: by_row.out() };
        device.map(&KERNELS, count, kernel)?;
        Ok(Self { order, flags, firsts: Selection::from_mask(&by_row)? })
    }
}

impl TriangleMesh {
    /// Joins the vertices in exactly the same place to the first of them, whose normal and colour count.
    pub fn without_duplicated_vertices(&self) -> Result<Self> {
        let (device, count) = (self.device(), self.vertices.len());
        let table = match self.vertices.points_f64() {
            Some(points) => Table { words: points.view().cast(), content: Content::Doubles },
            None => Table { words: self.vertices.view().cast(), content: Content::Singles },
        };
        let groups = Groups::new(device, table, u32::BITS)?;
        let (starts, mut firsts) = (compact(device, groups.flags.view())?, device.allocate(count)?);
        let kernel = FindFirsts { order: groups.order.view(), starts: starts.view(), firsts: firsts.out() };
        device.map(&KERNELS, count, kernel)?;
        self.keep_vertices(&groups.firsts, firsts.view())
    }

    /// Keeps the first of the faces with the same vertices and the same winding.
    pub fn without_duplicated_faces(&self) -> Result<Self> {
        let table = Table { words: self.faces.view().cast(), content: Content::Faces };
        self.select_faces(&Groups::new(self.device(), table, bits_for(self.vertices.len()))?.firsts)
    }

    /// Drops the faces that name a vertex twice.
    pub fn without_degenerate_faces(&self) -> Result<Self> {
        let mut flags = self.device().allocate(self.faces.len())?;
        let kernel = MarkProperFaces { faces: self.faces.view(), flags: flags.out() };
        self.device().map(&KERNELS, self.faces.len(), kernel)?;
        self.select_faces(&Selection::from_mask(&flags)?)
    }

    /// Drops the vertices that no face names.
    pub fn without_unreferenced_vertices(&self) -> Result<Self> {
        let (indices, mut flags) = (self.faces.view().cast(), self.device().zeros(self.vertices.len())?);
        self.device().map(
            &any3d_cloud::KERNELS,
            indices.len(),
            MarkListed { indices, flags: flags.out() },
        )?;
        self.select_vertices(&Selection::from_mask(&flags)?)
    }
}
