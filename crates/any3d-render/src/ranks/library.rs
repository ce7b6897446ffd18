//! The MPI library, loaded when it is asked for.
//!
//! Open MPI's handles are pointers and MPICH's are 32-bit numbers. Each takes one register or stack slot in the calls
//! here, so on the little-endian machines that any3d runs on, a `usize` that starts as zero serves for both.
#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString, c_int, c_void};
use std::sync::OnceLock;

use any3d_runtime::{Error, Result};
use libloading::Library;

const OPEN_MPI: &[&str] = &["libmpi.so.40", "libmpi.40.dylib"];
const MPICH: &[&str] = &["libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12", "libmpi.12.dylib"];
/// What MPICH and those with its interface call themselves.
const MPICH_FAMILY: &[&str] = &["MPICH", "MVAPICH", "Intel(R) MPI"];

pub(super) type Handle = usize;
pub(super) type CopyHook =
    extern "C" fn(Handle, c_int, *mut c_void, *mut c_void, *mut c_void, &mut c_int) -> c_int;
pub(super) type DeleteHook = unsafe extern "C" fn(Handle, c_int, *mut c_void, *mut c_void) -> c_int;

pub(super) fn failure(message: impl Into<String>) -> Error {
    Error::Driver { call: "MPI", message: message.into() }
}

macro_rules! calls {
    ($($field:ident = $name:ident($($argument:ty),*);)*) => {
        #[derive(Debug)]
        pub(super) struct Calls {
            $(pub $field: unsafe extern "C" fn($($argument),*) -> c_int,)*
        }

        impl Calls {
            fn new(library: &Library) -> Result<Self> {
                let lack = |name| failure(format!("the library has no {name}"));
                // SAFETY: these are the standard's types, with handles as the module says.
                unsafe {
                    Ok(Self { $($field: *library.get(stringify!($name)).map_err(|_| lack(stringify!($name)))?,)* })
                }
            }
        }
    };
}

calls! {
    version = MPI_Get_library_version(*mut u8, &mut c_int);
    is_initialized = MPI_Initialized(&mut c_int);
    is_finalized = MPI_Finalized(&mut c_int);
    initialize = MPI_Init_thread(*mut c_void, *mut c_void, c_int, &mut c_int);
    finalize = MPI_Finalize();
    abort = MPI_Abort(Handle, c_int);
    duplicate = MPI_Comm_dup(Handle, &mut Handle);
    split = MPI_Comm_split_type(Handle, c_int, c_int, Handle, &mut Handle);
    free = MPI_Comm_free(&mut Handle);
    rank = MPI_Comm_rank(Handle, &mut c_int);
    size = MPI_Comm_size(Handle, &mut c_int);
    send = MPI_Send(*const u8, c_int, Handle, c_int, c_int, Handle);
    start_sending = MPI_Isend(*const u8, c_int, Handle, c_int, c_int, Handle, &mut Handle);
    receive = MPI_Recv(*mut u8, c_int, Handle, c_int, c_int, Handle, usize);
    start_receiving = MPI_Irecv(*mut u8, c_int, Handle, c_int, c_int, Handle, &mut Handle);
    forget = MPI_Request_free(&mut Handle);
    wait = MPI_Wait(&mut Handle, usize);
    new_key = MPI_Comm_create_keyval(CopyHook, DeleteHook, &mut c_int, *mut c_void);
    free_key = MPI_Comm_free_keyval(&mut c_int);
    set_attribute = MPI_Comm_set_attr(Handle, c_int, *mut c_void);
    delete_attribute = MPI_Comm_delete_attr(Handle, c_int);
}

/// What `mpi.h` would define.
#[derive(Debug)]
pub(super) struct Constants {
    pub handles_are_pointers: bool,
    pub world: Handle,
    pub this_rank: Handle,
    pub byte: Handle,
    pub no_info: Handle,
    pub no_status: usize,
    pub by_machine: c_int,
}

impl Constants {
    fn of_open_mpi(library: &Library) -> Option<Self> {
        // SAFETY: only the symbol's address is taken.
        let at = |name| unsafe { library.get::<*mut c_void>(name) }.ok().map(|own| own.expose_provenance());
        Some(Self {
            handles_are_pointers: true,
            world: at("ompi_mpi_comm_world")?,
            this_rank: at("ompi_mpi_comm_self")?,
            byte: at("ompi_mpi_byte")?,
            no_info: at("ompi_mpi_info_null")?,
            no_status: 0,
            by_machine: 0,
        })
    }

    fn of_mpich(calls: &Calls) -> Result<Self> {
        let (mut version, mut len) = (vec![0; 1 << 14], 0);
        // SAFETY: no library's version is as long, and this may be asked at any time.
        unsafe { (calls.version)(version.as_mut_ptr(), &mut len) };
        let version = String::from_utf8_lossy(&version[..len as usize]);
        if !MPICH_FAMILY.iter().any(|name| version.contains(name)) {
            return Err(failure(format!("{version:.60} has neither Open MPI's interface nor MPICH's")));
        }
        let (world, this_rank, byte, no_info) = (0x4400_0000, 0x4400_0001, 0x4c00_010d, 0x1c00_0000);
        Ok(Self { handles_are_pointers: false, world, this_rank, byte, no_info, no_status: 1, by_machine: 1 })
    }
}

#[cfg(unix)]
fn open(name: Option<&OsStr>, only_if_loaded: bool) -> Option<Library> {
    use libloading::os::unix;
    const NO_LOAD: c_int = if cfg!(target_os = "macos") { 0x10 } else { 4 };
    // Open MPI's plug-ins need its symbols to be global.
    let flags = unix::RTLD_NOW | unix::RTLD_GLOBAL | if only_if_loaded { NO_LOAD } else { 0 };
    // SAFETY: loading it runs its own set-up alone, and the user vouches for a path.
    let library = unsafe { unix::Library::open(name, flags) }.ok()?;
    // SAFETY: the symbol is not used.
    unsafe { library.get::<*mut c_void>("MPI_Initialized") }.is_ok().then(|| library.into())
}

#[cfg(not(unix))]
fn open(_: Option<&OsStr>, _: bool) -> Option<Library> {
    None
}

/// The one that the process has, or else that which `ANY3D_MPI` names, or else the launcher's kind.
fn find() -> Result<Library> {
    let is_mpich =
        std::env::var_os("PMI_SIZE").is_some() && std::env::var_os("OMPI_COMM_WORLD_SIZE").is_none();
    let usual = if is_mpich { [MPICH, OPEN_MPI] } else { [OPEN_MPI, MPICH] }.concat();
    let named = std::env::var_os("ANY3D_MPI").filter(|path| !path.is_empty() && path != "off");
    let names = named.map_or_else(|| usual.into_iter().map(OsString::from).collect(), |path| vec![path]);
    let among_names = |only_if_loaded| names.iter().find_map(|name| open(Some(name), only_if_loaded));
    open(None, false).or_else(|| among_names(true)).or_else(|| among_names(false)).ok_or_else(|| {
        let cure = "Install Open MPI or MPICH, or set ANY3D_MPI to the library's file";
        failure(format!("{} did not load. {cure}", names[0].display()))
    })
}

/// It stays loaded for good.
pub(super) fn load() -> Result<&'static (Calls, Constants)> {
    static LOADED: OnceLock<Result<(Calls, Constants)>> = OnceLock::new();
    let loaded = LOADED.get_or_init(|| {
        let library = std::mem::ManuallyDrop::new(find()?);
        let calls = Calls::new(&library)?;
        let constants = Constants::of_open_mpi(&library).map_or_else(|| Constants::of_mpich(&calls), Ok)?;
        Ok((calls, constants))
    });
    loaded.as_ref().map_err(Clone::clone)
}
