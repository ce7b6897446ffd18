//! Global registration, FilterReg, and the call that needs no options.

mod automatic;
mod correspondences;
mod filterreg;
mod scene;
