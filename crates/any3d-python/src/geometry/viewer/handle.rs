//! The viewer itself. The threads of its server never take the GIL.

use std::time::Duration;

use any3d::view::{Coloring, Kind, Object, Pinhole, Viewpoint};
use any3d::viewer::{self, ItemId, Listen};
use pyo3::prelude::*;

use super::Item;
use super::style::Changes;
use crate::array::Array;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Vector, work};
use crate::queue::Queue;

/// The eye, the target, the up, the field of view and the size.
type ViewpointFields = (Vector, Vector, Vector, f64, [u32; 2]);
/// The map from the world to the camera, the size, the focal lengths and the principal point.
type PinholeFields = ([[f64; 4]; 3], [u32; 2], [f64; 2], [f64; 2]);

#[pyclass(frozen, module = "any3d._native")]
pub struct Viewer(pub viewer::Viewer);

#[pymethods]
impl Viewer {
    #[new]
    fn new(to: &Queue) -> Self {
        Self(viewer::Viewer::new(&to.device))
    }

    /// One with a stream of its own, whose frames do not queue behind other work. It cannot share any items.
    #[staticmethod]
    fn beside(to: &Queue) -> Result<Self> {
        let viewer = viewer::Viewer::new(&to.device.new_stream()?);
        viewer.set_closable(false);
        Ok(Self(viewer))
    }

    fn serve(&self, py: Python<'_>, host: String, port: Option<u16>) -> Result<String> {
        let mut listen = Listen::default();
        (listen.host, listen.port) = (host, port);
        work(py, || Ok(self.0.serve(&listen)?))
    }

    #[getter]
    fn address(&self, py: Python<'_>) -> Option<String> {
        py.detach(|| self.0.address())
    }

    fn wait(&self, py: Python<'_>, milliseconds: u64) -> bool {
        py.detach(|| self.0.wait(Duration::from_millis(milliseconds)))
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.0.close());
    }

    /// The name and the id of each item.
    fn items(&self) -> Vec<(String, u64)> {
        self.0.ids().into_iter().filter_map(|id| Some((self.0.item(id)?.name, id.0))).collect()
    }

    fn add(&self, name: String, mut item: Item) {
        item.0.name = name;
        self.0.add(item.0);
    }

    fn replace(&self, id: u64, item: Item) {
        let Item(mut item) = item;
        // The viewer takes the style of an item that follows an empty one, but the program may have set the old one.
        let kind =
            |item: &viewer::Item| item.parts().first().map(Object::kind).filter(|&kind| kind != Kind::Volume);
        if let Some(old) =
            self.0.item(ItemId(id)).filter(|old| kind(old).is_some() && kind(old) == kind(&item))
            && !matches!(old.style.coloring, Coloring::Attribute(_))
        {
            item.style = old.style;
        }
        self.0.replace(ItemId(id), item);
    }

    fn remove(&self, id: u64) {
        self.0.remove(ItemId(id));
    }

    fn restyle(&self, id: u64, changes: Changes) -> Result<()> {
        if let Some(item) = self.0.item(ItemId(id)) {
            self.0.set_style(ItemId(id), changes.applied(&item)?);
        }
        Ok(())
    }

    fn viewpoint(&self, py: Python<'_>) -> ViewpointFields {
        let Viewpoint { eye, target, up, fov, size, .. } = py.detach(|| self.0.viewpoint());
        (eye, target, up, fov, size)
    }

    fn set_viewpoint(&self, viewpoint: ViewpointFields) -> Result<()> {
        let (eye, target, up, fov, size) = viewpoint;
        Ok(self.0.set_viewpoint(Viewpoint::new(eye, target, up, fov, size))?)
    }

    fn fit(&self) {
        self.0.fit();
    }

    /// The camera's pinhole, in a picture of this size or else of the last page's.
    fn pinhole(&self, py: Python<'_>, size: Option<[u32; 2]>) -> Result<PinholeFields> {
        work(py, || {
            size.into_iter().for_each(|size| self.0.set_size(size));
            let Pinhole { pose, size, focal, centre, .. } = self.0.viewpoint().pinhole()?;
            Ok((pose, size, focal, centre))
        })
    }

    fn set_look(&self, background: Option<[f32; 3]>, has_occlusion: Option<bool>) {
        let mut look = self.0.look();
        look.background = background.map_or(look.background, |color| [color; 2]);
        look.has_occlusion = has_occlusion.unwrap_or(look.has_occlusion);
        self.0.set_look(look);
    }

    fn set_title(&self, title: &str) {
        self.0.set_title(title);
    }

    fn set_status(&self, text: &str, progress: Option<f64>) {
        self.0.set_status(text, progress);
    }

    /// RGBA bytes and depths on the host, from at most so many samples.
    fn draw(&self, py: Python<'_>, camera: PinholeFields, samples: u32) -> Result<(Array, Array)> {
        let (pose, size, focal, centre) = camera;
        let mut frame = work(py, || Ok(self.0.draw(&Pinhole::new(pose, size, focal, centre))?))?;
        while frame.samples() < samples && !frame.is_refined() {
            py.check_signals()?;
            work(py, || Ok(frame.refine()?))?;
        }
        let [width, height] = size.map(|side| side as usize);
        work(py, || {
            let pixels = Array::on_host(frame.pixels().download()?, vec![height, width, 4], DataType::U8);
            Ok((pixels, Array::on_host(frame.depths().download()?, vec![height, width], DataType::F32)))
        })
    }
}
