//! The splats on the device, and their rows for one camera.

use any3d_device::{Entry, Vec4};
use any3d_runtime::{Buffer, Device, Element, In, Out, Result};
use any3d_splat::{Binner, Blender, Cameras, Footprints, Order, Projector, RowBoxes, SigmaPoints, Splats};
use any3d_splat_kernels::project::{Ewa, Projection, Surfel, Unscented, Views};
use any3d_train_kernels::step::{AlongRays, Expose, Pulling, Sight};

use super::parameters::{Format, Table};
use super::{Method, Settings, Snapshot};
use crate::KERNELS;

pub(super) const SURFEL: Surfel = Surfel { has_world_normals: false };

/// The splats, in tables with room for more.
pub(super) struct Model {
    pub len: usize,
    pub room: usize,
    pub format: Format,
    /// The values, and their two moments.
    pub tables: [Table; 3],
}

/// Room that grows seldom, since new sizes mean new allocations.
pub(super) fn room_for(len: usize, settings: &Settings) -> usize {
    (len + len / 2).min(settings.max_splats).max(len)
}

impl Model {
    pub fn upload(
        device: &Device,
        settings: &Settings,
        Snapshot { splats, moments, tallies, .. }: &Snapshot,
    ) -> Result<Self> {
        let (format, len) = (Format::new(settings.degree), splats.means.len());
        let room = room_for(len, settings);
        let moment = |nth: usize| match moments[nth] == Default::default() {
            true => device.zeros(format.layout.len(room)),
            false => format.upload(device, &moments[nth], &tallies[nth], [len, room]),
        };
        Ok(Self {
            len,
            room,
            format,
            tables: [format.upload(device, splats, &[], [len, room])?, moment(0)?, moment(1)?],
        })
    }
}

/// What one camera sees of each splat. See [`Expose`] for the arrays.
pub(super) struct Rows {
    method: Method,
    near: f32,
    len: usize,
    radii: Buffer<[i32; 2]>,
    centres: Buffer<[f32; 2]>,
    depths: Buffer<f32>,
    opacities: Buffer<f32>,
    colors: Buffer<[f32; 3]>,
    vectors: Buffer<[f32; 3]>,
    maps: Buffer<[f32; 9]>,
    means: Buffer<[f32; 3]>,
    quats: Buffer<[f32; 4]>,
}

/// The number of vectors that blending sums for each row.
pub(super) fn summed_vectors(method: Method) -> usize {
    match method {
        Method::Gaussians => Ewa::VECTORS,
        Method::Surfels => Surfel::VECTORS,
        Method::Unscented => AlongRays::VECTORS,
    }
}

impl Rows {
    pub fn new(device: &Device, method: Method, extent: f32, room: usize) -> Result<Self> {
        let only_for = |user: Method| if method == user { room } else { 0 };
        Ok(Self {
            method,
            near: 0.01 * extent.min(1.0),
            len: 0,
            radii: device.allocate(room)?,
            centres: device.allocate(room)?,
            depths: device.allocate(room)?,
            opacities: device.allocate(room)?,
            colors: device.allocate(room)?,
            vectors: device.allocate(room)?,
            maps: device.allocate(only_for(Method::Surfels))?,
            means: device.allocate(only_for(Method::Unscented))?,
            quats: device.allocate(only_for(Method::Unscented))?,
        })
    }

    fn used<'a, T: Element>(&self, buffer: &'a Buffer<T>) -> In<'a, T> {
        buffer.view().slice(0..self.len)
    }

    pub fn views<'a>(&self, cameras: &Cameras<'a>) -> Views<'a> {
        let mut projector = Projector::default();
        projector.depths[0] = self.near;
        projector.views(cameras)
    }

    /// Fills the rows.
    pub fn expose(&mut self, device: &Device, model: &Model, cameras: &Cameras, sight: Sight) -> Result<()> {
        self.len = model.len;
        match self.method {
            Method::Gaussians => self.launch(device, Ewa { model: cameras.model }, model, cameras, sight),
            Method::Surfels => self.launch(device, SURFEL, model, cameras, sight),
            Method::Unscented => {
                let prepared = cameras.prepare(device)?;
                let projection =
                    Unscented { lenses: cameras.lenses(&prepared), points: SigmaPoints::default() };
                self.launch(device, projection, model, cameras, sight)
            }
        }
    }

    fn launch<P: Projection>(
        &mut self,
        device: &Device,
        projection: P,
        model: &Model,
        cameras: &Cameras,
        sight: Sight,
    ) -> Result<()>
    where
        for<'a> Expose<'a, P>: Entry,
    {
        let kernel = Expose {
            projection,
            views: self.views(cameras),
            sight,
            layout: model.format.layout,
            values: model.tables[0].view(),
            radii: self.radii.out(),
            centres: self.centres.out(),
            depths: self.depths.out(),
            opacities: self.opacities.out(),
            colors: self.colors.out(),
            vectors: self.vectors.out(),
            maps: self.maps.out(),
            means: self.means.out(),
            quats: self.quats.out(),
        };
        device.map(&KERNELS, model.len, kernel)
    }

    pub fn colors(&self) -> In<'_, [f32; 3]> {
        self.used(&self.colors)
    }

    pub fn boxes(&self) -> RowBoxes<'_> {
        RowBoxes {
            radii: self.used(&self.radii),
            centres: self.used(&self.centres),
            depths: self.used(&self.depths),
            images: In::EMPTY,
        }
    }

    pub fn footprints<'a>(&'a self, cameras: Cameras<'a>) -> Footprints<'a> {
        let (centres, vectors, opacities) =
            (self.used(&self.centres), self.used(&self.vectors), self.used(&self.opacities));
        match self.method {
            Method::Gaussians => Footprints::Ellipses { centres, conics: vectors, opacities },
            Method::Surfels => {
                Footprints::Surfels { centres, maps: self.used(&self.maps), normals: vectors, opacities }
            }
            Method::Unscented => {
                let splats = Splats::new(self.used(&self.means), self.used(&self.quats), vectors, opacities);
                Footprints::Ellipsoids { splats, cameras, opacities }
            }
        }
    }

    pub fn binner(&self, size: [u32; 2]) -> Binner {
        Binner { images: 1, size, tile: 16, has_tight_boxes: self.method == Method::Gaussians }
    }

    pub fn blender<'a>(
        &'a self,
        cameras: Cameras<'a>,
        lists: In<'a, u32>,
        background: In<'a, f32>,
    ) -> Blender<'a> {
        let mut blender = Blender::new(
            1,
            cameras.size,
            self.footprints(cameras),
            Order::Binned(lists),
            self.colors().cast(),
            3,
        );
        (blender.backgrounds, blender.depths) = (background, self.used(&self.depths));
        blender
    }

    /// The part of a buffer of sums that these rows use.
    pub fn sums<'a>(&self, buffer: &'a mut Table) -> Out<'a, Vec4<f32>> {
        buffer.out().slice(0..self.len * summed_vectors(self.method))
    }
}
