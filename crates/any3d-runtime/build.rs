//! Records which GPU targets this build holds.

fn main() {
    any3d_kernel_build::export_targets();
}
