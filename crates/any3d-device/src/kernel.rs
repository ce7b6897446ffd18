//! The two shapes of kernel, and their entry points.

use crate::{Argument, Lane, SharedMemory};

/// The group size with which a GPU runs map kernels.
pub const MAP_LANES: u32 = 256;

/// A function of an index.
///
/// Mark `run` and what it calls `#[inline(always)]`, so that the CPU compiles them for its widest vectors.
pub trait MapKernel: Argument {
    /// Does the work for one index. Indices run in any order, and at once.
    fn run(&self, index: usize);
}

/// A kernel whose lanes work together in groups.
pub trait GroupKernel: Argument {
    /// The number of lanes in a group: a multiple of 64, up to 1024.
    const LANES: u32;

    /// The shared memory that a group takes, up to 48 KiB.
    const SHARED_BYTES: usize;

    /// Less will do for waves of 64 if each wave has a part of its own. Instinct cards have little.
    const WAVE64_SHARED_BYTES: usize = Self::SHARED_BYTES;

    /// If not zero, the most registers that a lane may have on NVIDIA, whose compiler else takes all that it likes.
    const REGISTERS: u32 = 0;

    /// One lane's part of a group's work, on a GPU or in the lane simulator.
    fn run(&self, lane: &impl Lane, shared: SharedMemory<'_>);

    /// A whole group's work on one CPU thread, with the same result.
    fn run_serial(&self, group: usize);
}

/// What the host and a GPU image must agree on about a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Signature {
    /// The size of the kernel's [`Launch`].
    pub argument_bytes: u64,
    /// The kernel's [`Argument::LAYOUT`].
    pub layout: u64,
    /// The number of lanes in a group.
    pub lanes: u64,
    /// The shared memory of a group.
    pub shared_bytes: u64,
    /// The same for waves of 64.
    pub wave64_shared_bytes: u64,
    /// See [`GroupKernel::REGISTERS`].
    pub registers: u64,
}

impl Signature {
    /// The signature of a map kernel.
    pub const fn map<K: MapKernel>() -> Self {
        Self::new::<K>(MAP_LANES, 0)
    }

    /// The signature of a group kernel.
    pub const fn group<K: GroupKernel>() -> Self {
        assert!(K::WAVE64_SHARED_BYTES <= K::SHARED_BYTES, "WAVE64_SHARED_BYTES is at most SHARED_BYTES");
        Self {
            wave64_shared_bytes: K::WAVE64_SHARED_BYTES as u64,
            registers: K::REGISTERS as u64,
            ..Self::new::<K>(K::LANES, K::SHARED_BYTES)
        }
    }

    const fn new<K: Argument>(lanes: u32, shared_bytes: usize) -> Self {
        assert!(
            lanes > 0 && lanes <= 1024 && lanes.is_multiple_of(64),
            "LANES is a multiple of 64, up to 1024"
        );
        assert!(shared_bytes <= 48 << 10, "SHARED_BYTES is at most 48 KiB");
        assert!(
            size_of::<Launch<K>>() <= 4096 && align_of::<Launch<K>>() == 8,
            "arguments take at most 4 KiB"
        );
        Self {
            argument_bytes: size_of::<Launch<K>>() as u64,
            layout: K::LAYOUT,
            lanes: lanes as u64,
            shared_bytes: shared_bytes as u64,
            wave64_shared_bytes: 0,
            registers: 0,
        }
    }
}

/// The argument block of a GPU launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Launch<K> {
    /// The index of the first group, since work past a driver's grid limit takes several launches.
    pub first_group: usize,
    /// The number of indices or groups in the whole work.
    pub count: usize,
    /// The kernel's own arguments.
    pub kernel: K,
}

/// A kernel that has an entry point in its crate's GPU images. Implement it with [`entry_point!`](crate::entry_point).
///
/// # Safety
/// The entry point of this name runs this kernel.
pub unsafe trait Entry: Argument {
    /// The entry point's symbol.
    const NAME: &'static str;
    /// What the image must have been built for.
    const SIGNATURE: Signature;
}

/// Gives a kernel its entry point: `entry_point!(map name: Type)` or `entry_point!(group name: Type)`.
#[macro_export]
macro_rules! entry_point {
    ($shape:ident $name:ident: $kernel:ty) => {
        #[allow(unsafe_code)]
        // SAFETY: the body below is exported under this name.
        unsafe impl $crate::Entry for $kernel {
            const NAME: &'static str = concat!(env!("CARGO_CRATE_NAME"), "_", stringify!($name));
            const SIGNATURE: $crate::Signature = $crate::Signature::$shape::<Self>();
        }

        // The kernel build finds the signature, and wraps the body in the vendor's entry point.
        #[cfg(any(target_arch = "nvptx64", target_arch = "amdgpu"))]
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(export_name = concat!("signature_", env!("CARGO_CRATE_NAME"), "_", stringify!($name)))]
            static SIGNATURE: $crate::Signature = <$kernel as $crate::Entry>::SIGNATURE;

            #[unsafe(export_name = concat!("body_", env!("CARGO_CRATE_NAME"), "_", stringify!($name)))]
            unsafe extern "C" fn body(launch: &$crate::Launch<$kernel>, shared: *mut u8) {
                // SAFETY: the entry point passes the shared memory that the signature asks for.
                unsafe { $crate::platform::$shape(launch, shared) }
            }
        };
    };
}
