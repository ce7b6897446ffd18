//! Triangle meshes: a ray for each pixel, and a surface for each hit.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{floor, fma};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};
use any3d_ray_kernels::ray::{Hit, Ray};
use any3d_ray_kernels::record::Record;

use crate::canvas::{Canvas, saturated, unpack_color};
use crate::lens::{Lens, Window};
use crate::paint::{Blend, Paint, against, direction_of};

arguments! {
    /// Writes the rays of the window's indices from one on. Each ends at what its pixel already shows.
    pub struct AimRays<'a> {
        /// The camera.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// The first index.
        pub first: usize,
        /// It is only read.
        pub canvas: Canvas<'a>,
        /// The result.
        pub rays: Out<'a, Ray>,
    }
}

impl MapKernel for AimRays<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let pixel = self.window.pixel(self.first + index);
        let far = pixel.map_or(Ray::VOID.far, |pixel| self.canvas.depth(pixel));
        let direction = self.lens.ray(pixel.unwrap_or([0; 2]));
        self.rays.set(index, Ray { origin: self.lens.eye, near: f32::MIN_POSITIVE, direction, far });
    }
}

arguments! {
    /// An image that repeats over a mesh.
    pub struct Texels<'a> {
        /// Its width and height.
        pub size: [u32; 2],
        /// RGBA by rows from the top, or none.
        pub pixels: In<'a, u32>,
        /// Places in it.
        pub uvs: In<'a, [f32; 2]>,
        /// Whether those are the corners' of each face, and not the vertices'.
        pub has_corner_uvs: bool,
    }
}

impl Texels<'_> {
    /// The two texels around a coordinate, and the weight of the second.
    #[inline(always)]
    fn neighbours(coordinate: f32, size: u32) -> (u32, u32, f32) {
        let place = fma(saturated(coordinate - floor(coordinate)), size as f32, 0.5);
        let after = (place as u32).min(size);
        (
            if after == 0 { size - 1 } else { after - 1 },
            if after == size { 0 } else { after },
            place - floor(place),
        )
    }

    #[inline(always)]
    fn color(&self, face: u32, blend: Blend) -> Vec3 {
        let uv = |nth: usize| {
            self.uvs.get(if self.has_corner_uvs {
                3 * face as usize + nth
            } else {
                blend.corners[nth] as usize
            })
        };
        let (a, b, c) = (uv(0), uv(1), uv(2));
        let (left, right, across) = Self::neighbours(vec3(a[0], b[0], c[0]).dot(blend.weights), self.size[0]);
        let (top, bottom, down) = Self::neighbours(vec3(a[1], b[1], c[1]).dot(blend.weights), self.size[1]);
        let at =
            |x: u32, y: u32| unpack_color(self.pixels.get(y as usize * self.size[0] as usize + x as usize));
        let row = |y: u32| (at(left, y) * (1.0 - across)).plus_scaled(at(right, y), across);
        (row(top) * (1.0 - down)).plus_scaled(row(bottom), down)
    }
}

arguments! {
    /// Puts the hits of [`AimRays`] on the canvas.
    pub struct FillHits<'a> {
        /// The camera.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// The first index.
        pub first: usize,
        /// From the traversal.
        pub hits: In<'a, Hit>,
        /// The tree's triangles.
        pub records: In<'a, Record>,
        /// The mesh's.
        pub faces: In<'a, [u32; 3]>,
        /// One for each vertex, or none.
        pub normals: In<'a, Vec3>,
        /// Its colours.
        pub paint: Paint<'a>,
        /// A factor of those.
        pub texels: Texels<'a>,
        /// The result.
        pub canvas: Canvas<'a>,
    }
}

impl MapKernel for FillHits<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let hit = self.hits.get(index);
        let Some(pixel) = self.window.pixel(self.first + index).filter(|_| hit.record != Hit::MISS) else {
            return;
        };
        let (record, ray) = (self.records.get(hit.record as usize), self.lens.ray(pixel));
        let ([a, b, c], [first, second, third]) = (record.points(), self.faces.get(record.rank() as usize));
        let blend =
            Blend { corners: [first, second, third], weights: vec3(1.0 - hit.u - hit.v, hit.u, hit.v) };
        let flat = direction_of(direction_of(b - a).cross(c - a));
        let smooth =
            if self.normals.is_empty() { Vec3::ZERO } else { direction_of(blend.vector(self.normals)) };
        let normal = if smooth == Vec3::ZERO { flat } else { smooth };

        let mut color = self.paint.color(blend, self.lens.eye.plus_scaled(ray, hit.distance), normal);
        if !self.texels.pixels.is_empty() {
            color = color.times(self.texels.color(record.rank(), blend));
        }
        // Near the outline a smooth normal may face away, so the face says which side is seen.
        let normal = against(-against(ray, flat), normal);
        self.canvas.put(pixel, hit.distance, self.paint.surface(&self.lens, color, normal));
    }
}

entry_point!(map aim_rays: AimRays<'_>);
entry_point!(map fill_hits: FillHits<'_>);
