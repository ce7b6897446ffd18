//! The three stages in one call, forward and backward.

use any3d_runtime::{Buffer, Device, In, Result};
use any3d_splat_kernels::Accumulate;

use crate::{
    Binner, BlendGradients, Blender, Depth, Footprints, ImageGradients, Images, KERNELS, Method, Order,
    Projected, Projector, Scene, SceneGradients, SigmaPoints, Wanted, check,
};

/// The settings of rendering. The default is 3DGS.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Renderer {
    /// How footprints are found.
    pub projector: Projector,
    /// Whether splats are evaluated in space along each pixel's ray, as in 3DGUT. Rows must then be dense.
    pub follows_rays: bool,
    /// See [`Binner::tile`]. By default 16.
    pub tile: u32,
    /// Whether a channel of depth follows the colours.
    pub depth: Depth,
    /// Whether [`Rendering::backward`] will be called, as by default.
    pub keeps_trace: bool,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            projector: Projector::default(),
            follows_rays: false,
            tile: 16,
            depth: Depth::None,
            keeps_trace: true,
        }
    }
}

/// Images, and how they came about.
#[derive(Debug)]
pub struct Rendering<'a> {
    /// One for each camera.
    pub images: Images,
    /// The rows that were blended.
    pub rows: Projected,
    lists: Buffer<u32>,
    renderer: Renderer,
    scene: Scene<'a>,
}

/// The gradients of a [`Rendering`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Gradients {
    /// Those of the splats, their colours and the poses.
    pub scene: SceneGradients,
    /// Those of the rows, by which densification goes, and of the backgrounds.
    pub blend: BlendGradients,
}

impl Renderer {
    /// 2DGS.
    pub fn surfels() -> Self {
        Self { projector: Projector { method: Method::Surfel, ..Projector::default() }, ..Self::default() }
    }

    /// 3DGUT.
    pub fn unscented() -> Self {
        let projector =
            Projector { method: Method::Unscented(SigmaPoints::default()), ..Projector::default() };
        Self { projector, follows_rays: true, ..Self::default() }
    }

    fn blender<'a>(&self, scene: &Scene<'a>, rows: &'a Projected, lists: In<'a, u32>) -> Blender<'a> {
        let (Scene { splats, colors, cameras, backgrounds }, centres, opacities) =
            (*scene, rows.centres.view(), rows.opacities.view());
        let footprints = match self.projector.method {
            Method::Surfel => Footprints::Surfels {
                centres,
                maps: rows.maps.view(),
                normals: rows.vectors.view(),
                opacities,
            },
            _ if self.follows_rays => Footprints::Ellipsoids { splats, cameras, opacities },
            _ => Footprints::Ellipses { centres, conics: rows.vectors.view(), opacities },
        };
        let plain = Blender::new(
            cameras.poses.len(),
            cameras.size,
            footprints,
            Order::Binned(lists),
            rows.colors.view(),
            colors.channels(),
        );
        Blender { backgrounds, depth: self.depth, depths: rows.depths.view(), ..plain }
    }

    /// The first two stages: the rows, and their lists for [`Order::Binned`].
    pub fn project_and_bin(&self, device: &Device, scene: &Scene) -> Result<(Projected, Buffer<u32>)> {
        let Projector { method, is_packed, .. } = self.projector;
        check::that(
            !self.follows_rays || !(is_packed || matches!(method, Method::Surfel)),
            "follows_rays",
            || "needs dense rows, and no surfels".into(),
        )?;
        let rows = self.projector.project(device, scene)?;
        let Blender { images, size, footprints, .. } = self.blender(scene, &rows, In::EMPTY);
        let binner = Binner { images, size, tile: self.tile, has_tight_boxes: matches!(method, Method::Ewa) };
        let lists = binner.bin(device, rows.boxes(), &footprints)?;
        Ok((rows, lists))
    }

    /// Renders each camera's image. It waits for the device once, or twice for packed rows.
    pub fn render<'a>(&self, device: &Device, scene: &Scene<'a>) -> Result<Rendering<'a>> {
        let (rows, lists) = self.project_and_bin(device, scene)?;
        let images = self.blender(scene, &rows, lists.view()).blend(device, self.keeps_trace)?;
        Ok(Rendering { images, rows, lists, renderer: *self, scene: *scene })
    }
}

impl Rendering<'_> {
    /// The scene's gradients, from those of the images.
    pub fn backward(&self, by: &ImageGradients, wanted: Wanted) -> Result<Gradients> {
        let (Self { images, rows, lists, renderer, scene }, device) = (self, self.lists.device());
        let blend =
            renderer.blender(scene, rows, lists.view()).backward(device, images.trace.view(), by, wanted)?;
        let mut scene =
            renderer.projector.backward(device, scene, rows.visibility(), &blend.rows(), wanted)?;
        for (terms, sums) in [
            (blend.means.view().cast(), scene.means.out().cast()),
            (blend.quats.view().cast(), scene.quats.out().cast()),
            (blend.scales.view().cast(), scene.scales.out().cast()),
            (blend.poses.view(), scene.poses.out()),
        ] {
            device.map(&KERNELS, terms.len().min(sums.len()), Accumulate { terms, sums })?;
        }
        Ok(Gradients { scene, blend })
    }
}
