//! The viewer as a program holds it.

use std::net::SocketAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use any3d_web::{Limits, Listen, Server};

use super::Item;
use super::frames::Still;
use super::stage::Stage;
use crate::view::{Frame, Look, Pinhole, Style, Viewpoint};
use crate::{Device, Result, formats};

/// Names an [`Item`] of one viewer, and never another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u64);

/// What the program's threads and the server's have in common.
pub(crate) struct Shared {
    pub(super) device: Device,
    /// It is never held while anything is drawn or sent, so no client can hold the program up.
    stage: Mutex<Stage>,
    changed: Condvar,
    /// Whoever holds this draws for a page, so that frames take memory one at a time.
    pub(super) stills: Mutex<Vec<Still>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub(super) fn stage(&self) -> MutexGuard<'_, Stage> {
        lock(&self.stage)
    }

    /// Changes the stage, and tells the pages.
    pub(super) fn tell<T>(&self, change: impl FnOnce(&mut Stage) -> T) -> T {
        let mut stage = self.stage();
        stage.version += 1;
        self.changed.notify_all();
        change(&mut stage)
    }

    /// The same, and has them draw anew.
    pub(super) fn redraw<T>(&self, change: impl FnOnce(&mut Stage) -> T) -> T {
        self.tell(|stage| {
            stage.revision += 1;
            change(stage)
        })
    }

    /// Waits while the viewer is open and `holds`, for at most so long.
    pub(super) fn wait(&self, time: Duration, holds: impl Fn(&Stage) -> bool) -> MutexGuard<'_, Stage> {
        let waited =
            self.changed.wait_timeout_while(self.stage(), time, |stage| !stage.is_closed && holds(stage));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

struct Owner {
    shared: Arc<Shared>,
    server: Mutex<Option<Server>>,
}

impl Drop for Owner {
    /// The server waits for its calls, and this ends those that wait for news.
    fn drop(&mut self) {
        self.shared.tell(|stage| stage.is_closed = true);
    }
}

/// Some items, a camera, and a server that shows them. Clones are the same viewer, for any thread, and dropping the
/// last closes it.
#[derive(Clone)]
pub struct Viewer(Arc<Owner>);

impl Viewer {
    /// An empty viewer, with no server yet.
    pub fn new(device: &Device) -> Self {
        let (stage, stills) = (Mutex::new(Stage::new()), Mutex::default());
        let shared = Arc::new(Shared { device: device.clone(), stage, changed: Condvar::new(), stills });
        Self(Arc::new(Owner { shared, server: Mutex::default() }))
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    /// The device that draws. All objects must be of its queue.
    pub fn device(&self) -> &Device {
        &self.shared().device
    }

    /// Starts the server unless it runs, and gives the address to open. That holds the token.
    pub fn serve(&self, listen: &Listen) -> Result<String> {
        let mut slot = lock(&self.0.server);
        if self.shared().stage().is_closed {
            *slot = None;
            self.shared().tell(|stage| stage.is_closed = false);
        }
        let server = match slot.take() {
            Some(server) => server,
            None => Server::start(listen, Limits::default(), self.0.shared.clone()).map_err(|error| {
                formats::Error::new(formats::ErrorKind::Io(error.kind()), error.to_string())
            })?,
        };
        Ok(slot.insert(server).address())
    }

    /// The address to open, while the server runs.
    pub fn address(&self) -> Option<String> {
        lock(&self.0.server).as_ref().map(Server::address)
    }

    /// Where the server listens, while it runs.
    pub fn socket(&self) -> Option<SocketAddr> {
        lock(&self.0.server).as_ref().map(Server::socket)
    }

    /// Waits for at most so long until the viewer is closed, here or from a page, and says whether it is.
    pub fn wait(&self, time: Duration) -> bool {
        let is_closed = self.shared().wait(time, |_| true).is_closed;
        if is_closed {
            self.close();
        }
        is_closed
    }

    /// Stops the server and frees its port. The items stay, to be drawn or served again.
    pub fn close(&self) {
        let mut slot = lock(&self.0.server);
        self.shared().tell(|stage| stage.is_closed = true);
        *slot = None;
        lock(&self.shared().stills).clear();
    }

    /// Whether the page has a button that closes the viewer, as it does at first.
    pub fn set_closable(&self, is_closable: bool) {
        self.shared().tell(|stage| stage.is_closable = is_closable);
    }

    /// Adds an item. The first that has anything to see is fitted to the view, unless a viewpoint was set.
    pub fn add(&self, item: Item) -> ItemId {
        self.shared().redraw(|stage| stage.add(item))
    }

    /// Gives an item the objects of another. It keeps its name, and its style as far as that suits them.
    /// Says whether there was such an item.
    pub fn replace(&self, id: ItemId, item: Item) -> bool {
        self.shared().redraw(|stage| stage.replace(id, item))
    }

    /// Says whether there was such an item.
    pub fn remove(&self, id: ItemId) -> bool {
        self.shared().redraw(|stage| stage.items.remove(&id)).is_some()
    }

    /// Removes all items.
    pub fn clear(&self) {
        self.shared().redraw(|stage| stage.items.clear());
    }

    /// Those of all items, in the order in which they were added.
    pub fn ids(&self) -> Vec<ItemId> {
        self.shared().stage().items.keys().copied().collect()
    }

    /// An item, with the changes that pages have made to its style.
    pub fn item(&self, id: ItemId) -> Option<Item> {
        self.shared().stage().items.get(&id).cloned()
    }

    /// Says whether there was such an item.
    pub fn set_style(&self, id: ItemId, style: Style) -> bool {
        self.shared().redraw(|stage| stage.items.get_mut(&id).map(|item| item.style = style)).is_some()
    }

    /// The one that was set or that a page drew, whichever came last, or else one that the items fill.
    pub fn viewpoint(&self) -> Viewpoint {
        let stage = self.shared().stage();
        stage.viewpoint.unwrap_or_else(|| stage.fitted(self.device(), stage.size, None))
    }

    /// Moves the camera of all pages. Each keeps its own size.
    pub fn set_viewpoint(&self, viewpoint: Viewpoint) -> Result<()> {
        viewpoint.camera()?;
        self.shared().tell(|stage| stage.place(Some(viewpoint)));
        Ok(())
    }

    /// Goes back to the viewpoint that the items fill.
    pub fn fit(&self) {
        self.shared().tell(|stage| stage.place(None));
    }

    /// Sets the size of [`Self::viewpoint`] until a page draws. At first it is 1280 by 720.
    pub fn set_size(&self, size: [u32; 2]) {
        let mut stage = self.shared().stage();
        stage.size = size;
        stage.viewpoint.iter_mut().for_each(|viewpoint| viewpoint.size = size);
    }

    /// The background and the shading.
    pub fn look(&self) -> Look {
        self.shared().stage().look
    }

    /// Sets them.
    pub fn set_look(&self, look: Look) {
        self.shared().redraw(|stage| stage.look = look);
    }

    /// Sets the page's title. Without one it has the items' names.
    pub fn set_title(&self, title: &str) {
        self.shared().tell(|stage| stage.title = title.into());
    }

    /// Shows a line over the picture unless it is empty, with a bar for any progress from 0 to 1.
    pub fn set_status(&self, text: &str, progress: Option<f64>) {
        self.shared().tell(|stage| (stage.status, stage.progress) = (text.into(), progress));
    }

    /// Whether a page has drawn the last change. Work that updates items only then costs nothing while nobody looks,
    /// and goes at the pace of a slow client without waiting for it.
    pub fn wants_update(&self) -> bool {
        let stage = self.shared().stage();
        stage.drawn == Some(stage.revision)
    }

    /// Draws the items as they are now, with no server and no page.
    pub fn draw(&self, camera: &Pinhole) -> Result<Frame> {
        let (objects, look) = self.shared().stage().contents();
        Ok(Frame::draw(self.device(), &objects, camera, &look)?)
    }
}
