//! Point clouds and line sets.

use std::sync::Arc;

use any3d_device::Entry;
use any3d_primitives::{Reduction, reduce};
use any3d_runtime::{Backend, Buffer, In, Out, Result};
use any3d_view_kernels::canvas::Canvas;
use any3d_view_kernels::lens::{Lens, Window};
use any3d_view_kernels::lines::Lines;
use any3d_view_kernels::marks::{Cover, Fill, Marks};
use any3d_view_kernels::points::Points;

use crate::frame::Pass;
use crate::object::Content;
use crate::survey::Outline;
use crate::{Coloring, KERNELS, Object, Vertices, check};

/// The greatest size of points and width of lines, in pixels.
const MAX_SIZE: f32 = 64.0;

/// A coarse frame draws about this many points for each pixel, but at least the second number.
const COARSE_POINTS: [usize; 2] = [4, 1 << 20];

/// Points of this radius or more are thinned where they crowd.
const MIN_THINNED_RADIUS: f32 = 1.25;

/// So many lanes fill a GPU, and share the lines if there are few.
const BUSY_LANES: usize = 1 << 18;

pub(crate) struct LineSet {
    pub vertices: Vertices,
    pub lines: Arc<Buffer<[u32; 2]>>,
    pub colors: Option<Arc<Buffer<[f32; 3]>>>,
}

impl Object {
    /// A point cloud. Without normals, the depths around a point shade it.
    pub fn points(vertices: Vertices) -> Result<Self> {
        vertices.check()?;
        let (device, outline) = (vertices.device().clone(), Outline::of(&vertices.positions)?);
        Self::new(&device, Content::Points(vertices), outline)
    }

    /// Segments between vertices. A colour for each line takes the place of those of the vertices.
    pub fn lines(
        vertices: Vertices,
        lines: impl Into<Arc<Buffer<[u32; 2]>>>,
        line_colors: Option<Arc<Buffer<[f32; 3]>>>,
    ) -> Result<Self> {
        Self::line_set(LineSet { vertices, lines: lines.into(), colors: line_colors })
    }

    fn line_set(set: LineSet) -> Result<Self> {
        let (device, len) = (set.vertices.device().clone(), set.vertices.positions.len());
        set.vertices.check()?;
        check::count(&device, "lines", &set.lines)?;
        check::one_each(&device, "line_colors", set.colors.as_deref(), (set.lines.len(), "lines"))?;
        let last = reduce::<u32>(&device, set.lines.view().cast(), Reduction::Max)?;
        check::that(set.lines.is_empty() || (last as usize) < len, "lines", || {
            format!("names vertex {last}, which is not among the {len}")
        })?;
        let outline = Outline::of(&set.vertices.positions)?;
        Self::new(&device, Content::Lines(set), outline)
    }
}

impl Pass<'_> {
    fn radius(&self, size: f32) -> f32 {
        0.5 * (size.min(MAX_SIZE) * self.look.pixel_scale).clamp(1.0, MAX_SIZE)
    }

    /// The two passes that leave each pixel's depth and its winner.
    fn cover<M: Marks>(
        &self,
        marks: M,
        pieces: usize,
        window: Window,
        canvas: Canvas,
        winners: Out<u32>,
    ) -> Result<()>
    where
        for<'a> Cover<'a, M>: Entry,
    {
        self.device.map(&KERNELS, pieces, Cover { marks, window, canvas, winners: Out::EMPTY })?;
        self.device.map(&KERNELS, pieces, Cover { marks, window, canvas, winners })
    }

    /// The nearest point in each square of `side` pixels, of the picture and a margin around it.
    fn thin(&self, points: Points, pieces: usize, side: f32, size: [u32; 2]) -> Result<Buffer<u32>> {
        let Lens { focal, centre, .. } = points.lens;
        let lens = Lens {
            focal: focal.map(|focal| focal / side),
            centre: centre.map(|centre| (centre + points.radius) / side),
            ..points.lens
        };
        let len = size[0] as usize * size[1] as usize;
        let (mut nearness, mut winners) = (self.device.zeros(len)?, self.device.zeros(len)?);
        let canvas = Canvas { width: size[0], nearness: nearness.out(), surfaces: Out::EMPTY };
        self.cover(
            Points { lens, radius: 0.5, ..points },
            pieces,
            Window::new([0; 2], size),
            canvas,
            winners.out(),
        )?;
        Ok(winners)
    }

    /// Draws a cloud, and gives the radius of its points.
    pub fn points(&self, vertices: &Vertices) -> Result<f32> {
        let (radius, len) = (self.radius(self.style.point_size), vertices.positions.len());
        let Some(window) = self.window(radius) else { return Ok(0.0) };
        let most = (COARSE_POINTS[0] * self.view.pixels()).max(COARSE_POINTS[1]);
        let stride = if self.look.is_coarse { (len / most).max(1) } else { 1 };
        let points = Points {
            lens: self.view.lens(),
            positions: vertices.positions.view().cast(),
            normals: vertices.normal_view(),
            stride: stride as u32,
            chosen: In::EMPTY,
            radius,
            paint: self.paint(),
        };
        // Where points outnumber squares a quarter as wide as they are, the nearest of each hides the others, near
        // enough. That bounds the work by the number of pixels, whatever the size.
        let (pieces, side) = (len.div_ceil(stride), (0.5 * radius).max(1.0));
        let squares = self.view.size.map(|size| ((size as f32 + 2.0 * radius) / side).ceil() as u32);
        let is_crowded = radius >= MIN_THINNED_RADIUS && pieces > squares[0] as usize * squares[1] as usize;
        let chosen = is_crowded.then(|| self.thin(points, pieces, side, squares)).transpose()?;
        let (marks, pieces) = match &chosen {
            Some(chosen) => (Points { chosen: chosen.view(), ..points }, chosen.len()),
            None => (points, pieces),
        };
        let Self { canvas, winners, .. } = *self;
        self.cover(marks, pieces, window, canvas, winners)?;
        self.device.map(&KERNELS, window.indices(), Fill { marks, window, canvas, winners })?;
        Ok(radius)
    }

    pub fn lines(&self, set: &LineSet) -> Result<()> {
        let radius = self.radius(self.style.line_width);
        let Some(window) = self.window(3.0 * radius) else { return Ok(()) };
        let part_bits = match self.device.info().backend {
            Backend::Cpu => 0,
            _ => (BUSY_LANES / set.lines.len().max(1)).clamp(1, 32).ilog2(),
        };
        let marks = Lines {
            lens: self.view.lens(),
            positions: set.vertices.positions.view().cast(),
            normals: set.vertices.normal_view(),
            ends: set.lines.view(),
            part_bits,
            radius,
            paint: self.paint(),
            has_line_colors: set.colors.is_some() && self.style.coloring == Coloring::Own,
        };
        let Self { canvas, winners, .. } = *self;
        self.cover(marks, set.lines.len() << part_bits, window, canvas, winners)?;
        self.device.map(&KERNELS, window.indices(), Fill { marks, window, canvas, winners })
    }
}
