//! The shipped AMD code under AMD's own runtime, on virtual GPUs. `scripts/test-virtual-amd` runs these.

mod faults;
mod machine;
mod machines;
mod product;
