//! Ranks as the processes of an MPI job.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, PoisonError};
use std::{env, ptr};

use any3d_runtime::{Backend, Device, Error, Result, survey};

use super::Ranks;
use super::library::{Calls, Constants, Handle, failure, load};

/// MPI counts bytes with 31 bits.
const PIECE_BYTES: usize = 1 << 30;
/// In place of a message's length: its sender has gone.
const FAREWELL: u64 = u64::MAX;
const THREAD_MULTIPLE: c_int = 3;

/// What Open MPI's launcher sets to the number of ranks, and what MPICH's and Slurm's do.
const SIZE_VARIABLES: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];

unsafe extern "C" {
    safe fn atexit(hook: extern "C" fn()) -> c_int;
}

fn check(code: c_int) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(failure(format!("its error code is {code}"))) }
}

fn asks(question: unsafe extern "C" fn(&mut c_int) -> c_int) -> bool {
    let mut answer = 0;
    // SAFETY: whether MPI has begun or ended may be asked at any time.
    unsafe { question(&mut answer) };
    answer != 0
}

extern "C" fn finalize() {
    if let Ok((calls, _)) = load()
        && !asks(calls.is_finalized)
    {
        // SAFETY: this module began MPI, and the process is ending.
        unsafe { (calls.finalize)() };
    }
}

/// Begins MPI, unless the host has.
fn begin(calls: &Calls) -> Result<()> {
    static BEGINNING: Mutex<()> = Mutex::new(());
    let _alone = BEGINNING.lock().unwrap_or_else(PoisonError::into_inner);
    if asks(calls.is_finalized) {
        return Err(failure("it has been finalized"));
    }
    if !asks(calls.is_initialized) {
        // SAFETY: it has not begun, and needs no arguments.
        check(unsafe { (calls.initialize)(ptr::null_mut(), ptr::null_mut(), THREAD_MULTIPLE, &mut 0) })?;
        atexit(finalize);
    }
    Ok(())
}

fn launched_count() -> Option<usize> {
    SIZE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok())
}

/// A communicator. It is never freed, since that may wait for the other ranks.
#[derive(Debug)]
struct Link {
    calls: &'static Calls,
    constants: &'static Constants,
    handle: Handle,
    rank: c_int,
    count: c_int,
}

impl Link {
    /// # Safety
    /// MPI has not ended, and both ranks exist.
    unsafe fn swap(&self, bytes: &[u8], to: c_int, room: &mut [u8], from: c_int) -> Result<()> {
        let (calls, &Constants { byte, no_status, .. }, handle) = (self.calls, self.constants, self.handle);
        let mut requests = vec![0; bytes.len().div_ceil(PIECE_BYTES)];
        // SAFETY: each piece has its length, and outlives its request. After an error the caller ends the process.
        unsafe {
            for (piece, request) in bytes.chunks(PIECE_BYTES).zip(&mut requests) {
                check((calls.start_sending)(
                    piece.as_ptr(),
                    piece.len() as c_int,
                    byte,
                    to,
                    0,
                    handle,
                    request,
                ))?;
            }
            for piece in room.chunks_mut(PIECE_BYTES) {
                check((calls.receive)(
                    piece.as_mut_ptr(),
                    piece.len() as c_int,
                    byte,
                    from,
                    0,
                    handle,
                    no_status,
                ))?;
            }
            requests.iter_mut().try_for_each(|request| check((calls.wait)(request, no_status)))
        }
    }

    fn abort(&self, reason: &str) -> ! {
        // In one write, or the messages of several ranks would mix.
        let line = format!("error: rank {}: {reason}\n", self.rank);
        eprint!("{line}");
        if !asks(self.calls.is_finalized) {
            // SAFETY: MPI is running.
            unsafe { (self.calls.abort)(self.constants.world, 1) };
        }
        std::process::abort()
    }
}

extern "C" fn copy_nothing(
    _: Handle,
    _: c_int,
    _: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    copies: &mut c_int,
) -> c_int {
    *copies = 0;
    0
}

/// MPI calls this when an [`Mpi`] is dropped, or first thing in `MPI_Finalize`, which would wait for the others.
unsafe extern "C" fn say_farewell(_: Handle, _: c_int, link: *mut c_void, _: *mut c_void) -> c_int {
    // SAFETY: the link lives until its attribute is deleted.
    let &Link { calls, constants: &Constants { byte, .. }, handle, rank, count } = unsafe { &*link.cast() };
    let (word, room) = (FAREWELL.to_le_bytes(), vec![[0_u8; 8]; count as usize].leak());
    for (other, room) in (0..).zip(room).filter(|&(other, _)| other != rank) {
        let mut request = 0;
        // SAFETY: so short a message waits for no receiver, and the room for the other's is never freed.
        unsafe {
            (calls.send)(word.as_ptr(), 8, byte, other, 0, handle);
            // Some networks warn of messages that nobody took.
            (calls.start_receiving)(room.as_mut_ptr(), 8, byte, other, 0, handle, &mut request);
            (calls.forget)(&mut request);
        }
    }
    0
}

/// This process as a rank of an MPI job. A rank that is abandoned, or waits for one that has gone, ends the job.
#[derive(Debug)]
pub struct Mpi {
    link: Box<Link>,
    local_rank: usize,
    farewell_key: c_int,
    in_use: Mutex<()>,
}

impl Mpi {
    /// Whether `mpirun` or its like started this process as one of several, and `ANY3D_MPI` is not `off`.
    pub fn is_launched() -> bool {
        let is_among_others = launched_count().map_or(env::var_os("PMIX_RANK").is_some(), |count| count > 1);
        is_among_others && env::var_os("ANY3D_MPI").is_none_or(|value| value != "off")
    }

    /// Joins all processes of the job, which call this together, in a communicator of their own.
    ///
    /// If the host has initialized MPI, use the result only on threads that its level allows. Else this initializes it,
    /// and finalizes it when the process ends.
    pub fn open() -> Result<Self> {
        let (calls, constants) = load()?;
        begin(calls)?;
        let mpi = Self::join(calls, constants, constants.world)?;
        if mpi.count() == 1 && launched_count().is_some_and(|count| count > 1) {
            return Err(failure("the library is not the launcher's. Set ANY3D_MPI to the file of that one"));
        }
        Ok(mpi)
    }

    /// The same, for the processes of one of the host's communicators.
    ///
    /// # Safety
    /// The pointer is to a valid `MPI_Comm`, of the library that the process has loaded.
    pub unsafe fn from_communicator(communicator: *const c_void) -> Result<Self> {
        let (calls, constants) = load()?;
        if !asks(calls.is_initialized) || asks(calls.is_finalized) {
            return Err(failure("a communicator was given, but MPI is not running"));
        }
        // SAFETY: the caller vouches for the handle, whose size goes by the library.
        let parent = unsafe {
            match constants.handles_are_pointers {
                true => communicator.cast::<Handle>().read_unaligned(),
                false => communicator.cast::<u32>().read_unaligned() as Handle,
            }
        };
        Self::join(calls, constants, parent)
    }

    fn join(calls: &'static Calls, constants: &'static Constants, parent: Handle) -> Result<Self> {
        let mut link = Box::new(Link { calls, constants, handle: 0, rank: 0, count: 0 });
        let (mut machine, mut local_rank, mut farewell_key) = (0, 0, 0);
        // SAFETY: MPI is running, and the box keeps the link in place for as long as the attribute is set.
        unsafe {
            check((calls.duplicate)(parent, &mut link.handle))?;
            check((calls.rank)(link.handle, &mut link.rank))?;
            check((calls.size)(link.handle, &mut link.count))?;
            check((calls.split)(link.handle, constants.by_machine, 0, constants.no_info, &mut machine))?;
            check((calls.rank)(machine, &mut local_rank))?;
            check((calls.free)(&mut machine))?;
            check((calls.new_key)(copy_nothing, say_farewell, &mut farewell_key, ptr::null_mut()))?;
            check((calls.set_attribute)(constants.this_rank, farewell_key, (&raw mut *link).cast()))?;
        }
        Ok(Self { link, local_rank: local_rank as usize, farewell_key, in_use: Mutex::new(()) })
    }

    /// Its number among the ranks on this machine.
    pub fn local_rank(&self) -> usize {
        self.local_rank
    }

    /// Opens this rank's device. The ranks on a machine take in turn the names of a list with commas, or the GPUs that
    /// `auto`, `cuda` or `hip` could mean. Without a name, it goes by `ANY3D_DEVICE` or else `auto`.
    pub fn local_device(&self, names: Option<&str>) -> Result<Device> {
        let default = env::var("ANY3D_DEVICE").ok().filter(|names| !names.is_empty());
        let names = Vec::from_iter(names.or(default.as_deref()).unwrap_or("auto").split(','));
        let name = names[self.local_rank % names.len()].trim().to_ascii_lowercase();
        let mut gpus = if ["auto", "cuda", "hip"].contains(&&*name) { survey().devices } else { Vec::new() };
        gpus.retain(|gpu| gpu.backend != Backend::Cpu && (name == "auto" || gpu.id().starts_with(&name)));
        if gpus.iter().any(|gpu| !gpu.integrated) {
            gpus.retain(|gpu| !gpu.integrated);
        }
        let turn = self.local_rank / names.len();
        Device::open(&turn.checked_rem(gpus.len()).map_or(name, |turn| gpus[turn].id()))
    }
}

impl Ranks for Mpi {
    fn rank(&self) -> usize {
        self.link.rank as usize
    }

    fn count(&self) -> usize {
        self.link.count as usize
    }

    fn exchange(&self, bytes: Vec<u8>, to: usize, from: usize) -> Result<Vec<u8>> {
        let (link, _alone) = (&self.link, self.in_use.lock().unwrap_or_else(PoisonError::into_inner));
        if to.max(from) >= self.count() {
            return Err(Error::argument("rank", format!("must be below {}", self.count())));
        }
        if asks(link.calls.is_finalized) {
            return Err(failure("it has been finalized"));
        }
        let swap = |bytes: &[u8], room: &mut [u8]| {
            // SAFETY: both were just checked.
            let swapped = unsafe { link.swap(bytes, to as c_int, room, from as c_int) };
            swapped.unwrap_or_else(|error| link.abort(&error.to_string()));
        };
        let mut len = [0; 8];
        swap(&(bytes.len() as u64).to_le_bytes(), &mut len);
        let mut received = match u64::from_le_bytes(len) {
            FAREWELL => link.abort(&format!("rank {from} left before the others")),
            len => vec![0; len as usize],
        };
        swap(&bytes, &mut received);
        Ok(received)
    }

    fn abandon(&self, reason: &str) {
        self.link.abort(reason);
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        let Link { calls, constants, .. } = *self.link;
        if !asks(calls.is_finalized) {
            // SAFETY: MPI is running, and the attribute is set.
            unsafe {
                (calls.delete_attribute)(constants.this_rank, self.farewell_key);
                (calls.free_key)(&mut self.farewell_key);
            }
        }
    }
}
