//! Scan, reduction, compaction and sorting, with the same result on every device.
//!
//! ```
//! use any3d_primitives::{Reduction, compact, exclusive_scan, reduce, sort};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let counts = device.upload(&[3_u32, 0, 4])?;
//! let (offsets, total) = exclusive_scan(&device, counts.view())?;
//! assert_eq!((offsets.download()?, total.wait()?), (vec![0, 3, 3], 7));
//! assert_eq!(reduce(&device, counts.view(), Reduction::Max)?, 4);
//! let (sorted, order) = sort(&device, counts.view(), None, 0..3)?;
//! assert_eq!((sorted.download()?, order.download()?), (vec![0, 3, 4], vec![1, 0, 2]));
//!
//! let flags = device.upload(&[0_u8, 1, 0, 1])?;
//! assert_eq!(compact(&device, flags.view())?.download()?, [1, 3]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod compact;
mod reduce;
mod scan;
mod sort;

pub use any3d_primitives_kernels::Counter;
pub use any3d_primitives_kernels::reduce::{Reducible, Reduction};
pub use any3d_primitives_kernels::sort::SortKey;
pub use compact::compact;
pub use reduce::reduce;
pub use scan::exclusive_scan;
pub use sort::{sort, sort_first, sort_sizes};

/// The GPU images of the primitives.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
