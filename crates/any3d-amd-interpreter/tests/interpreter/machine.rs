//! Dispatches a compiled kernel on one buffer.
#![allow(unsafe_code)]

use std::ops::Range;

use any3d_amd_interpreter::{AddressSpace, Fault, Interpreter};
use bytemuck::Pod;

use crate::compiler::compile;

struct Allocations([Range<u64>; 4]);

impl AddressSpace for Allocations {
    fn allocation(&self, address: u64) -> Option<Range<u64>> {
        self.0.iter().find(|range| range.contains(&address)).cloned()
    }
}

fn range<T>(slice: &mut [T]) -> Range<u64> {
    let Range { start, end } = slice.as_mut_ptr_range();
    start as u64..end as u64
}

/// Sizes in lanes.
#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub group: [u16; 3],
}

pub fn line(groups: u32, lanes: u32) -> Shape {
    Shape { grid: [groups * lanes, 1, 1], group: [lanes as u16, 1, 1] }
}

pub fn dispatch<T: Pod>(
    interpreter: &mut Interpreter,
    image: &mut [u8],
    shape: Shape,
    data: &mut [T],
) -> Result<(), Fault> {
    let (code, data) = (range(image), range(data));
    // The compiler may load the implicit arguments that follow.
    let mut arguments = [data.start; 40];
    let arguments = range(&mut arguments);
    let mut words = [0_u64; 8];
    (words[4], words[5]) = (code.start, arguments.start);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    bytes[4..10].copy_from_slice(bytemuck::cast_slice(&shape.group));
    bytes[12..24].copy_from_slice(bytemuck::cast_slice(&shape.grid));
    bytes[24..28].copy_from_slice(&image[4..8]);
    bytes[28..32].copy_from_slice(&image[0..4]);
    let packet = range(bytes);
    // SAFETY: all four allocations outlive the call, and nothing else uses them meanwhile.
    unsafe { interpreter.dispatch(packet.start, &Allocations([code, data, arguments, packet.clone()])) }
}

pub fn run<T: Pod>(target: &str, body: &str, shape: Shape, data: &mut [T]) -> Result<(), Fault> {
    thread_local! {
        static INTERPRETERS: std::cell::RefCell<std::collections::HashMap<String, Interpreter>> = Default::default();
    }
    // Making one runs rustc, which takes longer than most tests.
    INTERPRETERS.with_borrow_mut(|all| {
        let interpreter =
            all.entry(target.to_owned()).or_insert_with(|| Interpreter::new(target, 1).unwrap());
        dispatch(interpreter, &mut compile(target, body), shape, data)
    })
}
