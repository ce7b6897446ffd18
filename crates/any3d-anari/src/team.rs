//! Devices that each hold a part of a scene and render its frames together: over MPI, or tethered in one process.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use any3d_render::{Mpi, Ranks, ThreadRank};

use crate::lock;
use crate::status::{Notice, Outcome};
use crate::store::{Handle, View};

/// For each first device of a tether, the ranks that no device has taken yet.
static UNTAKEN: Mutex<BTreeMap<Handle, Vec<Option<ThreadRank>>>> = Mutex::new(BTreeMap::new());

/// A device's place in its team, which it keeps for good, or that of a frame with a communicator of its own.
pub struct Team {
    owner: Handle,
    pub ranks: Arc<dyn Ranks>,
    pub mpi: Option<Arc<Mpi>>,
    turns: u64,
    /// It ends when the last turn does.
    last_turn: Option<Receiver<()>>,
}

/// The time in which one frame may talk to the team. A device that is alone has the default.
#[derive(Default)]
pub struct Turn {
    pub number: u64,
    pub ranks: Option<Arc<dyn Ranks>>,
    /// The application's MPI may not allow another thread.
    pub stays_on_thread: bool,
    before: Option<Receiver<()>>,
    _until_dropped: Option<Sender<()>>,
}

fn take_tether(device: View, count: usize) -> Outcome<ThreadRank> {
    let (index, mut untaken) = (device.integer("tetherIndex").unwrap_or(0) as usize, lock(&UNTAKEN));
    let first = if index == 0 { device.handle } else { device.pointer("tetherDevice") };
    if index == 0 {
        untaken.insert(first, ThreadRank::ring(count).into_iter().map(Some).collect());
    }
    let ranks = untaken.get_mut(&first).filter(|ranks| ranks.len() == count).ok_or_else(|| {
        Notice::argument(
            "`tetherDevice` must be a committed device with the index 0 and the same `tetherCount`",
        )
    })?;
    let rank = ranks.get_mut(index).and_then(Option::take);
    rank.ok_or_else(|| Notice::argument(format!("`tetherIndex` {index} is taken, or is not below {count}")))
}

impl Team {
    /// The team that a device's subtype or parameters ask for, if they do. All ranks of MPI join together.
    pub fn join(device: View, subtype: &str) -> Outcome<Option<Self>> {
        let older = device.integer("pointer_to_mpi_communicator").unwrap_or(0) as usize;
        let communicator =
            if device.has("mpiCommunicator") { device.pointer("mpiCommunicator") } else { older };
        let tethered = device.integer("tetherCount").unwrap_or(1) as usize;
        match (subtype == "mpi" || communicator != 0, tethered > 1) {
            (false, false) => Ok(None),
            (false, true) => {
                Ok(Some(Self::new(device.handle, Arc::new(take_tether(device, tethered)?), None)))
            }
            (true, false) => Self::over_mpi(device.handle, communicator).map(Some),
            (true, true) => Err(Notice::argument("tethers do not work with MPI: start a rank for each GPU")),
        }
    }

    /// The ranks of the communicator at an address, or for zero all.
    #[allow(unsafe_code)]
    pub fn over_mpi(owner: Handle, communicator: usize) -> Outcome<Self> {
        let mpi = Arc::new(match communicator {
            0 => Mpi::open()?,
            // SAFETY: the application gave it as the address of an `MPI_Comm`, and is committing it.
            address => unsafe { Mpi::from_communicator(address as *const _) }?,
        });
        Ok(Self::new(owner, mpi.clone(), Some(mpi)))
    }

    fn new(owner: Handle, ranks: Arc<dyn Ranks>, mpi: Option<Arc<Mpi>>) -> Self {
        Self { owner, ranks, mpi, turns: 0, last_turn: None }
    }

    /// Turns follow in the order in which they are taken, which is the same on all devices.
    pub fn next_turn(&mut self) -> Turn {
        let (sender, receiver) = channel();
        self.turns += 1;
        Turn {
            number: self.turns,
            ranks: Some(self.ranks.clone()),
            stays_on_thread: self.mpi.is_some(),
            before: self.last_turn.replace(receiver),
            _until_dropped: Some(sender),
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        lock(&UNTAKEN).remove(&self.owner);
    }
}

impl Turn {
    pub fn wait(&self) {
        self.before.as_ref().map(Receiver::recv);
    }

    /// An error on one device is one on all.
    pub fn agree<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        match &self.ranks {
            Some(ranks) => ranks.agree(outcome),
            None => outcome,
        }
    }

    pub fn any(&self, holds: bool) -> Outcome<bool> {
        Ok(self.ranks.as_ref().map_or(Ok(holds), |ranks| ranks.any(holds))?)
    }

    /// Whether each device has a number, and all the same one.
    pub fn all_have(&self, number: Option<u64>) -> Outcome<bool> {
        let all = self.ranks.as_ref().map(|ranks| ranks.gather(number.as_slice())).transpose()?;
        Ok(number.is_some() && all.iter().flatten().all(|own| own == number.as_slice()))
    }

    /// Whether an earlier device has the same data group, and so the same data. A negative one is like no other.
    pub fn is_repeat(&self, data_group: i64) -> Outcome<bool> {
        let Some(ranks) = &self.ranks else { return Ok(false) };
        let groups = ranks.gather(&[data_group.max(-1) as u64])?.concat();
        Ok(data_group >= 0 && groups[..ranks.rank()].contains(&(data_group as u64)))
    }
}
