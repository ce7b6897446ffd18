//! Runs the manual's Rust examples. `python/tests/test_manual.py` runs its others, and checks that none is left out.

// An example names results that it does not go on to use.
#![allow(unused_variables)]

mod clouds;
mod files;
mod frames;
mod given;
mod kernels;
mod rays;
mod robots;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
