//! Compiles the kernels for the GPUs.

fn main() {
    any3d_kernel_build::build("any3d-view-kernels", "kernels");
}
