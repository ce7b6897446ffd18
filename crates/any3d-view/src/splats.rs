//! Gaussian splats: alone by splatting's own renderer, and beside other things as lists for the veil.

use std::sync::Arc;

use any3d_device::{Divisor, Vec4};
use any3d_runtime::{Buffer, Device, In, Result};
use any3d_splat::{Cameras, Colors, Depth, Images, Method, Projected, Renderer, RowBoxes, Scene, TileGrid};
use any3d_view_kernels::splats::{JoinSplats, SPLAT_VECTORS, SplatLists, TILE};

use crate::object::{Content, STRAY_SPLATS};
use crate::pinhole::View;
use crate::survey::Outline;
use crate::{KERNELS, Object, check};

const MAX_DEGREE: u32 = 4;

/// How splats were trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplatMethod {
    /// 3DGS.
    #[default]
    Gaussians,
    /// 3DGS with the opacity compensation of Mip-Splatting.
    Antialiased,
    /// 2DGS: flat discs, whose third scale should be zero. Beside other things they are drawn as 3DGS.
    Surfels,
    /// 3DGUT. Beside other things they are drawn as 3DGS.
    Unscented,
}

impl SplatMethod {
    /// The renderer for splats of this method that mostly lie within `extent` of each other, with no trace.
    pub fn renderer(self, extent: f32) -> Renderer {
        let mut renderer = match self {
            Self::Surfels => Renderer::surfels(),
            Self::Unscented => Renderer::unscented(),
            _ => Renderer::default(),
        };
        renderer.projector.is_antialiased = self == Self::Antialiased;
        renderer.keeps_trace = false;
        // The usual near plane would hide a scene that is far smaller than its unit.
        if extent > 0.0 {
            renderer.projector.depths[0] *= extent.min(1.0);
        }
        renderer
    }
}

/// Gaussians with spherical harmonics. One whose shape or opacity is not finite is not drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Splats {
    /// The centres.
    pub means: Arc<Buffer<[f32; 3]>>,
    /// Rotations as w, x, y and z, of any length.
    pub quats: Arc<Buffer<[f32; 4]>>,
    /// Standard deviations along the rotated axes.
    pub scales: Arc<Buffer<[f32; 3]>>,
    /// The alpha at each centre.
    pub opacities: Arc<Buffer<f32>>,
    /// Red, green and blue for each term of each splat. There may be more terms than the degree needs.
    pub harmonics: Arc<Buffer<f32>>,
    /// The highest degree that counts, up to 4.
    pub degree: u32,
    /// By default 3DGS.
    pub kind: SplatMethod,
}

impl Splats {
    /// Splats of 3DGS.
    pub fn new(
        means: impl Into<Arc<Buffer<[f32; 3]>>>,
        quats: impl Into<Arc<Buffer<[f32; 4]>>>,
        scales: impl Into<Arc<Buffer<[f32; 3]>>>,
        opacities: impl Into<Arc<Buffer<f32>>>,
        harmonics: impl Into<Arc<Buffer<f32>>>,
        degree: u32,
    ) -> Self {
        let (means, quats, scales) = (means.into(), quats.into(), scales.into());
        let (opacities, harmonics) = (opacities.into(), harmonics.into());
        Self { means, quats, scales, opacities, harmonics, degree, kind: SplatMethod::default() }
    }

    fn terms(&self) -> usize {
        self.harmonics.len().checked_div(3 * self.means.len()).unwrap_or((self.degree as usize + 1).pow(2))
    }

    /// Their shapes, as splatting takes them.
    pub fn shapes(&self) -> any3d_splat::Splats<'_> {
        any3d_splat::Splats::new(
            self.means.view(),
            self.quats.view(),
            self.scales.view(),
            self.opacities.view(),
        )
    }

    /// Their colours, likewise.
    pub fn colors(&self) -> Colors<'_> {
        Colors::harmonics(self.harmonics.view(), self.terms(), self.degree)
    }

    fn check(&self) -> Result<()> {
        let (device, len, degree) = (self.means.device(), self.means.len(), self.degree);
        check::count(device, "means", &self.means)?;
        check::one_each(device, "quats", Some(&self.quats), (len, "means"))?;
        check::one_each(device, "scales", Some(&self.scales), (len, "means"))?;
        check::one_each(device, "opacities", Some(&self.opacities), (len, "means"))?;
        check::that(degree <= MAX_DEGREE, "degree", || {
            format!("must be from 0 to {MAX_DEGREE}, not {degree}")
        })?;
        device.check_owns("harmonics", &self.harmonics.view())?;
        let (values, needed) = (self.harmonics.len(), (degree as usize + 1).pow(2));
        check::that(values == 3 * len * self.terms() && self.terms() >= needed, "harmonics", || {
            format!(
                "has {values} values, but each of {len} splats needs three for each of {needed} terms or more"
            )
        })
    }
}

pub(crate) struct SplatSet {
    pub splats: Splats,
    renderer: Renderer,
}

impl Object {
    /// Gaussian splats.
    pub fn splats(splats: Splats) -> Result<Self> {
        splats.check()?;
        let (device, outline) = (splats.means.device().clone(), Outline::of(&splats.means)?);
        let [low, high] = outline.middle(STRAY_SPLATS).unwrap_or_default();
        let extent = (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f64::max);
        let renderer = splats.kind.renderer(extent as f32);
        Self::new(&device, Content::Splats(SplatSet { splats, renderer }), outline)
    }
}

/// Calls `work` with an object of splats as a scene, and with its renderer.
fn with_scene<T>(
    object: &Object,
    view: &View,
    work: impl FnOnce(&Scene, Renderer) -> Result<T>,
) -> Result<T> {
    let Content::Splats(SplatSet { splats, renderer }) = &object.shared.content else {
        unreachable!("only splats are splatted")
    };
    let (rows, [fx, fy], [cx, cy]) =
        (view.relative_to(object.origin).to_camera.matrix(), view.focal, view.centre);
    let entries = rows.as_flattened().iter().copied().chain([fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]);
    let entries = object.device().upload(&Vec::from_iter(entries.map(|entry| entry as f32)))?;
    let cameras =
        Cameras::new(entries.view().slice(0..16).cast(), entries.view().slice(16..25).cast(), view.size);
    work(&Scene::new(splats.shapes(), splats.colors(), cameras), *renderer)
}

/// The veil of splats that have the picture to themselves.
pub(crate) fn alone(object: &Object, view: &View) -> Result<Images> {
    with_scene(object, view, |scene, mut renderer| {
        renderer.depth = Depth::Expected;
        Ok(renderer.render(object.device(), scene)?.images)
    })
}

fn project(object: &Object, view: &View) -> Result<Projected> {
    with_scene(object, view, |scene, mut renderer| {
        renderer.projector.method = Method::Ewa;
        renderer.projector.project(object.device(), scene)
    })
}

/// The splats of several objects, in one order of depth.
pub(crate) struct Binned {
    splats: Buffer<Vec4<f32>>,
    starts: Buffer<u32>,
    rows: Buffer<u32>,
    across: u32,
}

impl Binned {
    /// There are none without objects.
    pub fn new(device: &Device, objects: &[Object], view: &View) -> Result<Option<Self>> {
        let len = objects.iter().map(Object::len).sum();
        if len == 0 {
            return Ok(None);
        }
        let (mut radii, mut centres) = (device.allocate(len)?, device.allocate(len)?);
        let (mut depths, mut splats) = (device.allocate(len)?, device.allocate(SPLAT_VECTORS * len)?);
        let mut first = 0;
        for object in objects {
            let rows = project(object, view)?;
            let kernel = JoinSplats {
                radii: rows.radii.view(),
                centres: rows.centres.view(),
                depths: rows.depths.view(),
                conics: rows.vectors.view(),
                opacities: rows.opacities.view(),
                colors: rows.colors.view().cast(),
                first,
                all_radii: radii.out(),
                all_centres: centres.out(),
                all_depths: depths.out(),
                splats: splats.out(),
            };
            device.map(&KERNELS, object.len(), kernel)?;
            first += object.len();
        }
        let grid = TileGrid { images: 1, size: view.size.map(|side| side.div_ceil(TILE)) };
        let boxes = RowBoxes {
            radii: radii.view(),
            centres: centres.view(),
            depths: depths.view(),
            images: In::EMPTY,
        };
        let entries = grid.intersect(device, boxes, TILE, true)?;
        let starts = grid.starts(device, entries.keys.view())?;
        Ok(Some(Self { splats, starts, rows: entries.rows, across: grid.size[0] }))
    }

    pub fn lists(binned: Option<&Self>) -> SplatLists<'_> {
        match binned {
            Some(Self { splats, starts, rows, across }) => SplatLists {
                splats: splats.view(),
                starts: starts.view(),
                rows: rows.view(),
                across: Divisor::new(*across),
            },
            None => {
                SplatLists { splats: In::EMPTY, starts: In::EMPTY, rows: In::EMPTY, across: Divisor::new(1) }
            }
        }
    }
}
