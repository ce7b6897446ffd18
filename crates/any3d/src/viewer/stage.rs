//! What a viewer shows, and from where.

use std::collections::BTreeMap;

use super::{Item, ItemId};
use crate::Device;
use crate::rendering::Model;
use crate::view::vector::{Vector, combination, difference, dot, length, unit, upright_axes};
use crate::view::{Coloring, Framing, Look, Object, Style, Viewpoint};

const FOV: f64 = 40.0;

pub(super) struct Stage {
    pub items: BTreeMap<ItemId, Item>,
    pub look: Look,
    /// `None` until it is set or a page has fitted one.
    pub viewpoint: Option<Viewpoint>,
    pub size: [u32; 2],
    pub title: String,
    pub status: String,
    pub progress: Option<f64>,
    pub is_closable: bool,
    pub is_closed: bool,
    /// Counts the changes that pages must hear of.
    pub version: u64,
    /// Counts those of them that change the picture.
    pub revision: u64,
    /// Counts the times that the program moved the camera. A page's camera holds only if it knows of the last.
    pub placing: u64,
    /// The last revision that a page asked to see.
    pub drawn: Option<u64>,
    is_placed: bool,
    next_id: u64,
}

impl Stage {
    pub fn new() -> Self {
        Self {
            items: BTreeMap::new(),
            look: Look::default(),
            viewpoint: None,
            size: [1280, 720],
            title: String::new(),
            status: String::new(),
            progress: None,
            is_closable: true,
            is_closed: false,
            version: 0,
            revision: 0,
            placing: 0,
            drawn: None,
            is_placed: false,
            next_id: 0,
        }
    }

    pub fn place(&mut self, viewpoint: Option<Viewpoint>) {
        (self.viewpoint, self.is_placed, self.placing) = (viewpoint, viewpoint.is_some(), self.placing + 1);
    }

    fn put(&mut self, id: ItemId, item: Item) {
        if !self.is_placed && self.items.values().all(Item::is_empty) && !item.is_empty() {
            self.place(None);
        }
        self.items.insert(id, item);
    }

    pub fn add(&mut self, item: Item) -> ItemId {
        let id = ItemId(self.next_id);
        self.next_id += 1;
        self.put(id, item);
        id
    }

    pub fn replace(&mut self, id: ItemId, mut item: Item) -> bool {
        let Some(old) = self.items.get(&id) else { return false };
        let fitted = std::mem::replace(&mut item.style, old.style.clone());
        if old.is_empty() || old.kind() != item.kind() {
            item.style = fitted;
            item.style.is_visible = old.style.is_visible;
        } else if matches!(&old.style.coloring, Coloring::Attribute(name) if !item.attributes().contains(&&**name))
        {
            item.style.coloring = fitted.coloring;
        }
        item.name = old.name.clone();
        self.put(id, item);
        true
    }

    pub fn contents(&self) -> (Vec<(Object, Style)>, Look) {
        let styled = |item: &Item| {
            let mut style = item.style.clone();
            style.range = item.color_range();
            Vec::from_iter(item.parts().iter().map(|part| (part.clone(), style.clone())))
        };
        (self.items.values().filter(|item| item.style.is_visible).flat_map(styled).collect(), self.look)
    }

    pub fn up(&self) -> Vector {
        let own = self.items.values().find_map(|item| item.up.and_then(unit));
        self.viewpoint.and_then(|viewpoint| unit(viewpoint.up)).or(own).unwrap_or([0.0, 1.0, 0.0])
    }

    /// A viewpoint that the visible items fill: from the side that `like` sees, or else from one that suits them.
    pub fn fitted(&self, device: &Device, size: [u32; 2], like: Option<Viewpoint>) -> Viewpoint {
        let has_visible = self.items.values().any(|item| item.style.is_visible && !item.is_empty());
        let counts = |item: &&Item| !item.is_empty() && (item.style.is_visible || !has_visible);
        let items = Vec::from_iter(self.items.values().filter(counts));
        let (first, up) =
            (items.first().map(|item| &item.subject), like.map_or_else(|| self.up(), |like| like.up));
        let way = like.and_then(|like| unit(difference(like.eye, like.target)));
        if let Some(home) = first.and_then(|first| first.home).filter(|_| items.len() == 1) {
            let (arm, aspect) =
                (difference(home.eye, home.target), |[x, y]: [u32; 2]| f64::from(x) / f64::from(y));
            let narrowing = (aspect(home.size).min(1.0) / aspect(size)).max(1.0);
            let arm = way.map_or(arm, |way| combination([length(arm)], [way]));
            let eye = combination([1.0, narrowing], [home.target, arm]);
            return Viewpoint::new(eye, home.target, up, home.fov, size);
        }
        let outline = items.iter().flat_map(|item| item.outline()).collect();
        let model = Model::of_outline(device, outline, up, first.and_then(|first| first.is_turned));
        let mut framing = model.framing(size).unwrap_or(Framing::new(size));
        let angles = way.zip(unit(up)).map(|(way, up)| {
            let [right, front, rise] = upright_axes(up).map(|axis| dot(axis, way));
            [right.atan2(front), rise.clamp(-1.0, 1.0).asin()].map(f64::to_degrees)
        });
        if let Some(angles) = angles.or(first.and_then(|first| first.angles)) {
            [framing.azimuth, framing.elevation] = angles;
        }
        framing.fov = like.map_or(FOV, |like| like.fov);
        model.viewpoint(&framing)
    }
}
