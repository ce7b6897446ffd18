//! Devices and their buffers, and writing a kernel.

use any3d_runtime::Kernels;
use any3d_suite_macros::example;

use crate::{Result, given};

example!("docs/kernels.md", 0);

#[test]
fn first_program() -> Result {
    example!("docs/rust.md", 0);
    assert_eq!(vertices.len(), 24);
    Ok(())
}

#[test]
fn launch() -> Result {
    let device = given::device();
    let input = device.upload(&[1.0, 2.5])?;
    example!("docs/kernels.md", 1);
    assert_eq!(output.download()?, [2.0, 5.0]);
    Ok(())
}
