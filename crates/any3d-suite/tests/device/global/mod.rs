//! Global registration, FilterReg, and the call that needs no options.

mod correspondences;
mod filterreg;
mod scene;
