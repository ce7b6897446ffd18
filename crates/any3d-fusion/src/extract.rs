//! Meshes and clouds of a volume. Their order is that of the blocks' places, however the blocks were numbered.

use any3d_cloud::{MAX_POINTS, PointCloud};
use any3d_device::Vec4;
use any3d_fusion_kernels::extract::{Classify, Connect, CountRows, ListKeys, PlacePoints, Product, ROWS};
use any3d_mesh::{MAX_FACES, TriangleMesh};
use any3d_primitives::{exclusive_scan, sort};
use any3d_runtime::{Buffer, Error, Result};

use crate::{KERNELS, TsdfVolume};

/// Triangles, and the edges on which their vertices or a cloud's points lie.
struct Outline {
    edges: Buffer<[u32; 2]>,
    faces: Buffer<[u32; 3]>,
}

impl TsdfVolume {
    /// The surface in all cells whose eight voxels were seen, with shared vertices, normals and any colours.
    pub fn extract_mesh(&self) -> Result<TriangleMesh> {
        let (vertices, faces) = self.extract(Product::Mesh)?;
        TriangleMesh::new(vertices, faces)
    }

    /// A point, with its normal and any colour, wherever the sign changes between two voxels near a surface.
    pub fn extract_cloud(&self) -> Result<PointCloud> {
        Ok(self.extract(Product::Crossings)?.0)
    }

    /// The centres of the voxels near a surface, in greys from black behind it to white in front.
    pub fn extract_voxel_cloud(&self) -> Result<PointCloud> {
        Ok(self.extract(Product::Voxels)?.0)
    }

    /// The blocks' numbers less one, by place.
    fn blocks_in_order(&self) -> Result<Buffer<u32>> {
        let (device, layout) = (self.device(), self.store.layout);
        let mut keys = device.allocate(self.store.count)?;
        device.map(
            &KERNELS,
            self.store.count,
            ListKeys { blocks: self.store.blocks(), layout, keys: keys.out() },
        )?;
        Ok(sort::<u64>(device, keys.view(), None, 0..layout.key_bits())?.1)
    }

    fn outline(&self, product: Product) -> Result<Outline> {
        let (device, blocks, rows) = (self.device(), self.store.blocks(), self.store.count * ROWS);
        let (order, mut signs) = (self.blocks_in_order()?, device.allocate(rows + ROWS)?);
        let classify =
            Classify { values: blocks.values.cast(), channels: blocks.channels, product, signs: signs.out() };
        device.map(&KERNELS, rows + ROWS, classify)?;
        let (mut records, mut counts) = (device.allocate(rows)?, device.allocate(rows)?);
        let mut ranks = device.allocate(order.len())?;
        let count = CountRows {
            blocks,
            product,
            order: order.view(),
            signs: signs.view(),
            ranks: ranks.out(),
            records: records.out(),
            counts: counts.out(),
        };
        device.map(&KERNELS, rows, count)?;
        let (starts, total) = exclusive_scan::<Vec4<u32>>(device, counts.view())?;
        drop((signs, counts));
        let [point_count, face_count, ..] = total.wait()?.0.map(|count| count as usize);
        for (count, limit, what) in [(point_count, MAX_POINTS, "points"), (face_count, MAX_FACES, "faces")] {
            if count > limit {
                return Err(Error::argument(
                    "volume",
                    format!("gives over {limit} {what}, which is the limit"),
                ));
            }
        }

        let (mut edges, mut faces) = (device.allocate(point_count)?, device.allocate(face_count)?);
        let connect = Connect {
            blocks,
            order: order.view(),
            ranks: ranks.view(),
            records: records.view(),
            starts: starts.view(),
            edges: edges.out(),
            faces: faces.out(),
        };
        device.map(&KERNELS, rows, connect)?;
        Ok(Outline { edges, faces })
    }

    fn extract(&self, product: Product) -> Result<(PointCloud, Buffer<[u32; 3]>)> {
        let (device, Outline { edges, faces }) = (self.device(), self.outline(product)?);
        let (has_normals, has_colors) = match product {
            Product::Voxels => (false, true),
            _ => (true, self.has_colors()),
        };
        let vectors = |wanted: bool| device.allocate::<[f32; 3]>(if wanted { edges.len() } else { 0 });
        let (mut points, mut normals, mut colors) =
            (vectors(true)?, vectors(has_normals)?, vectors(has_colors)?);
        let place = PlacePoints {
            blocks: self.store.blocks(),
            product,
            placement: self.placement(),
            edges: edges.view(),
            points: points.out(),
            normals: normals.out(),
            colors: colors.out(),
        };
        device.map(&KERNELS, edges.len(), place)?;
        let cloud = PointCloud::new(points)?.with_normals(has_normals.then(|| normals.into()))?;
        Ok((cloud.with_colors(has_colors.then(|| colors.into()))?, faces))
    }
}
