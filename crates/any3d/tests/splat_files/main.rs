//! Pictures and depths of splat files, and the commands that take them.

mod commands;
mod pictures;
mod scenes;
