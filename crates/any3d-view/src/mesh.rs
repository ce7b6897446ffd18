//! Triangle meshes.

use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_ray::{Bvh, Queue, Segments, Traversal, Wanted, World};
use any3d_runtime::{Backend, Buffer, Device, In, Out, Result};
use any3d_view_kernels::mesh::{AimRays, FillHits, Texels};

use crate::frame::Pass;
use crate::object::Content;
use crate::survey::Outline;
use crate::{Coloring, KERNELS, Object, Vertices, check};

/// An image that repeats over a mesh, and multiplies the colours of its vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The width and the height.
    pub size: [u32; 2],
    /// RGBA by rows from the top. The alpha is ignored.
    pub pixels: Arc<Buffer<[u8; 4]>>,
    /// A place for each vertex, or else for each corner of each face. The top left is (0, 0), and the bottom right (1, 1).
    pub uvs: Arc<Buffer<[f32; 2]>>,
}

impl Texture {
    /// A texture from its parts.
    pub fn new(
        size: [u32; 2],
        pixels: impl Into<Arc<Buffer<[u8; 4]>>>,
        uvs: impl Into<Arc<Buffer<[f32; 2]>>>,
    ) -> Self {
        Self { size, pixels: pixels.into(), uvs: uvs.into() }
    }

    fn check(&self, device: &Device, vertices: usize, faces: usize) -> Result<()> {
        let (pixels, uvs) = (self.size[0] as usize * self.size[1] as usize, self.uvs.len());
        check::that(pixels > 0, "size", || "of a texture must not be zero".into())?;
        check::one_each(device, "pixels", Some(&self.pixels), (pixels, "in a texture of that size"))?;
        device.check_owns("uvs", &self.uvs.view())?;
        check::that(uvs == vertices || uvs == 3 * faces, "uvs", || {
            format!("has {uvs} elements, but there are {vertices} vertices and {} corners", 3 * faces)
        })
    }
}

pub(crate) struct Mesh {
    pub vertices: Vertices,
    pub faces: Arc<Buffer<[u32; 3]>>,
    pub texture: Option<Texture>,
    tree: World,
}

impl Object {
    /// A triangle mesh, which is seen from both sides. Without normals its faces are flat.
    pub fn mesh(
        vertices: Vertices,
        faces: impl Into<Arc<Buffer<[u32; 3]>>>,
        texture: Option<Texture>,
    ) -> Result<Self> {
        let (device, faces) = (vertices.device().clone(), faces.into());
        vertices.check()?;
        device.check_owns("faces", &faces.view())?;
        if let Some(texture) = &texture {
            texture.check(&device, vertices.positions.len(), faces.len())?;
        }
        let bvh = Bvh::new(&device, vertices.positions.view(), faces.view())?;
        let tree = World::new(&device, &[(&bvh, Transform::IDENTITY)])?;
        let outline = Outline::of(&vertices.positions)?;
        Self::new(&device, Content::Mesh(Mesh { vertices, faces, texture, tree }), outline)
    }
}

impl Pass<'_> {
    pub fn mesh(&self, mesh: &Mesh) -> Result<()> {
        let Some(window) = self.window(0.0) else { return Ok(()) };
        let (Self { device, canvas, .. }, lens, forest) = (*self, self.view.lens(), mesh.tree.forest());
        let texels = match mesh.texture.as_ref().filter(|_| self.style.coloring == Coloring::Own) {
            Some(Texture { size, pixels, uvs }) => Texels {
                size: *size,
                pixels: pixels.view().cast(),
                uvs: uvs.view(),
                has_corner_uvs: uvs.len() != mesh.vertices.positions.len(),
            },
            None => Texels { size: [0; 2], pixels: In::EMPTY, uvs: In::EMPTY, has_corner_uvs: false },
        };
        // A batch stays in the CPU's cache, and fills a GPU many times.
        let batch =
            window.indices().min(if device.info().backend == Backend::Cpu { 1 << 16 } else { 1 << 23 });
        let (mut rays, mut hits) = (device.allocate(batch)?, device.allocate(batch)?);
        for first in (0..window.indices()).step_by(batch) {
            let len = batch.min(window.indices() - first);
            device.map(&KERNELS, len, AimRays { lens, window, first, canvas, rays: rays.out() })?;
            let segments = Segments { places: len as u32, size: 64, lens: In::EMPTY };
            forest.trace(
                Queue { rays: rays.view(), segments, hits: hits.out(), instances: Out::EMPTY },
                Wanted::First,
            )?;
            let kernel = FillHits {
                lens,
                window,
                first,
                hits: hits.view(),
                records: forest.records(),
                faces: mesh.faces.view(),
                normals: mesh.vertices.normal_view(),
                paint: self.paint(),
                texels,
                canvas,
            };
            device.map(&KERNELS, len, kernel)?;
        }
        Ok(())
    }
}
