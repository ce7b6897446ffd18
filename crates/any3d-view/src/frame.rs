//! A picture, and the samples that refine it.

use std::fmt;

use any3d_device::{Divisor, Vec4};
use any3d_runtime::{Buffer, Device, Out, Result};
use any3d_view_kernels::canvas::{Canvas, Surface};
use any3d_view_kernels::film::Develop;
use any3d_view_kernels::lens::Window;
use any3d_view_kernels::paint::Paint;

use crate::object::Content;
use crate::pinhole::View;
use crate::veil::Veil;
use crate::{KERNELS, Kind, Object, Pinhole, Style, VolumeMode, check};

/// The number of samples in a refined frame.
const SAMPLES: u32 = 24;

/// How many pixels away [`Frame::pick`] looks.
const PICK_REACH: u32 = 6;

/// The settings of a whole picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The colours at the top and at the bottom. By default dark greys.
    pub background: [[f32; 3]; 2],
    /// Whether pixels have an alpha in place of a background.
    pub is_transparent: bool,
    /// A factor of point sizes and line widths, for a picture that will be shown at another size. By default one.
    pub pixel_scale: f32,
    /// Whether to save time, as while the camera moves: steps in volumes are longer, and very large clouds are thinned.
    pub is_coarse: bool,
    /// Whether there is eye-dome lighting, and ambient occlusion after the first sample, as by default.
    pub has_occlusion: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            background: [[0.17, 0.185, 0.215], [0.075, 0.08, 0.1]],
            is_transparent: false,
            pixel_scale: 1.0,
            is_coarse: false,
            has_occlusion: true,
        }
    }
}

/// One opaque object's turn in one sample.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub device: &'a Device,
    pub object: &'a Object,
    pub style: &'a Style,
    pub look: &'a Look,
    /// In the object's frame.
    pub view: View,
    pub canvas: Canvas<'a>,
    /// A zero for each pixel, if the object needs them. It leaves them so.
    pub winners: Out<'a, u32>,
}

impl<'a> Pass<'a> {
    /// The pixels within a margin of the object, unless there are none.
    pub fn window(&self, margin: f32) -> Option<Window> {
        self.view.window(self.object.shared.outline.bounds?, margin.into())
    }

    pub fn paint(&self) -> Paint<'a> {
        self.style.paint(self.object)
    }
}

/// A picture of some objects from one camera. It is the same on every device, but for rounding in splats.
pub struct Frame {
    view: View,
    look: Look,
    opaque: Vec<(Object, Style)>,
    veil: Veil,
    nearness: Buffer<u32>,
    surfaces: Buffer<Surface>,
    winners: Buffer<u32>,
    sums: Buffer<Vec4<f32>>,
    pixels: Buffer<[u8; 4]>,
    depths: Buffer<f32>,
    samples: u32,
}

impl fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Frame({:?}, {} samples)", self.size(), self.samples)
    }
}

/// The `nth` of numbers from 0 to 1 that start at a half and stay evenly spread.
pub(crate) fn spread(nth: u32, step: f64) -> f64 {
    (0.5 + f64::from(nth) * step).fract()
}

impl Frame {
    /// Draws the first sample, through the middle of each pixel. All objects are on `device`.
    pub fn draw(device: &Device, objects: &[(Object, Style)], camera: &Pinhole, look: &Look) -> Result<Self> {
        let view = View::new(camera)?;
        check::finite("background", look.background.as_flattened())?;
        check::that(look.pixel_scale > 0.0 && look.pixel_scale.is_finite(), "pixel_scale", || {
            format!("must be finite and positive, not {}", look.pixel_scale)
        })?;
        let (mut opaque, mut splats, mut volumes) = (Vec::new(), Vec::new(), Vec::new());
        for (object, style) in objects.iter().filter(|(_, style)| style.is_visible) {
            device.check_owns("objects", &object.bytes())?;
            check::finite("offset", &object.origin)?;
            let style = style.settled(object)?;
            match object.kind() {
                _ if object.is_empty() => {}
                Kind::Splats => splats.push(object.clone()),
                Kind::Volume if style.volume_mode == VolumeMode::Direct => {
                    volumes.extend((!style.transfer.is_empty()).then(|| (object.clone(), style)));
                }
                _ => opaque.push((object.clone(), style)),
            }
        }
        // What is drawn later wins a tie, so points and lines show on the surface that they came from.
        opaque.sort_by_key(|(object, _)| (object.kind() == Kind::Lines, object.kind() == Kind::Points));

        let has_marks = opaque.iter().any(|(object, _)| matches!(object.kind(), Kind::Points | Kind::Lines));
        let pixels_if = |is_needed: bool| if is_needed { view.pixels() } else { 0 };
        let mut frame = Self {
            veil: Veil::new(device, (&splats, &volumes), !opaque.is_empty(), &view, look)?,
            nearness: device.allocate(view.pixels())?,
            surfaces: device.allocate(pixels_if(!opaque.is_empty()))?,
            winners: device.zeros(pixels_if(has_marks))?,
            sums: device.allocate(view.pixels())?,
            pixels: device.allocate(view.pixels())?,
            depths: device.allocate(view.pixels())?,
            view,
            look: *look,
            opaque,
            samples: 0,
        };
        frame.add_sample()?;
        Ok(frame)
    }

    fn add_sample(&mut self) -> Result<()> {
        let (device, look, nth) = (&self.pixels.device().clone(), &self.look, self.samples);
        // The steps are the reciprocals of the plastic number and its square (Roberts, 2018).
        let view = self.view.shifted([0.754_877_666, 0.569_840_291].map(|step| spread(nth, step) - 0.5));
        let turns = [0.618_033_989, 0.414_213_562].map(|step| spread(nth, step) as f32);
        let [width, height] = view.size;

        device.clear(self.nearness.out())?;
        let canvas = Canvas { width, nearness: self.nearness.out(), surfaces: self.surfaces.out() };
        let (winners, mut point_radius) = (self.winners.out(), 0.0_f32);
        for (object, style) in &self.opaque {
            let pass =
                Pass { device, object, style, look, view: view.relative_to(object.origin), canvas, winners };
            match &object.shared.content {
                Content::Points(vertices) => point_radius = point_radius.max(pass.points(vertices)?),
                Content::Mesh(mesh) => pass.mesh(mesh)?,
                Content::Lines(lines) => pass.lines(lines)?,
                Content::Voxels(voxels) => pass.voxels(voxels)?,
                Content::Volume(volume) => pass.isosurface(volume)?,
                Content::Splats(_) => unreachable!("splats are not opaque"),
            }
        }
        self.veil.draw(device, &view, canvas, nth)?;

        let kernel = Develop {
            lens: view.lens(),
            width: Divisor::new(width),
            height,
            nearness: self.nearness.view(),
            surfaces: self.surfaces.view(),
            veil: self.veil.colors.view(),
            alphas: self.veil.alphas.view(),
            earlier: nth,
            turns,
            occludes: look.has_occlusion && nth > 0,
            eye_dome_reach: if look.has_occlusion { (point_radius.round() as u32).clamp(1, 4) } else { 0 },
            background: look.background.map(From::from),
            is_transparent: look.is_transparent,
            sums: self.sums.out(),
            pixels: self.pixels.out().cast(),
            depths: self.depths.out(),
        };
        device.map(&KERNELS, view.pixels(), kernel)?;
        self.samples += 1;
        Ok(())
    }

    /// Adds a sample through another place in each pixel, unless the frame is refined.
    pub fn refine(&mut self) -> Result<()> {
        if self.is_refined() { Ok(()) } else { self.add_sample() }
    }

    /// Adds all samples that are missing.
    pub fn finish(&mut self) -> Result<()> {
        (self.samples..SAMPLES).try_for_each(|_| self.refine())
    }

    /// Whether it has all its samples: 24, or one if it shows nothing but splats.
    pub fn is_refined(&self) -> bool {
        self.samples >= SAMPLES || self.opaque.is_empty() && !self.veil.has_media()
    }

    /// The number of samples so far.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.view.size
    }

    /// RGBA by rows from the top. Colours are not multiplied by the alpha.
    pub fn pixels(&self) -> &Buffer<[u8; 4]> {
        &self.pixels
    }

    /// Each pixel's depth along the camera's z in the first sample, or zero where there is nothing.
    ///
    /// Where splats and volumes hide half of what is behind them or more, it is their mean depth, by their weights.
    pub fn depths(&self) -> &Buffer<f32> {
        &self.depths
    }

    /// The point of the world in a pixel, or else in the nearest within six pixels that has a depth.
    pub fn pick(&self, [x, y]: [u32; 2]) -> Result<Option<[f64; 3]>> {
        let [width, height] = self.size();
        if x >= width || y >= height {
            return Ok(None);
        }
        let around = |at: u32, size: u32| at.saturating_sub(PICK_REACH)..(at + PICK_REACH + 1).min(size);
        let (rows, place) = (around(y, height), |row: u32| row as usize * width as usize);
        let depths =
            self.depths.device().download(self.depths.view().slice(place(rows.start)..place(rows.end)))?;
        let depth_at = |[x, y]: [u32; 2]| depths[place(y - rows.start) + x as usize];
        let nearby = rows.clone().flat_map(|row| around(x, width).map(move |column| [column, row]));
        let away = |&[column, row]: &[u32; 2]| column.abs_diff(x).pow(2) + row.abs_diff(y).pow(2);
        let nearest = nearby
            .filter(|pixel| depth_at(*pixel) > 0.0 && away(pixel) <= PICK_REACH.pow(2))
            .min_by_key(away);
        Ok(nearest.map(|pixel| self.view.point_at(pixel, depth_at(pixel).into())))
    }
}
