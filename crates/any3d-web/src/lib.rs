//! The web server and the page of any3d's viewer. It knows nothing of scenes or devices.
//!
//! The server has one page, and hands that page's calls to a [`Handler`]. The page pulls: it asks for a frame when it
//! has drawn the last, so nothing queues up behind a slow client.

mod connection;
mod encode;
mod guard;
mod page;
mod reply;
mod server;
#[cfg(test)]
mod tests;

pub use encode::{Quality, encode_jpeg, encode_png};
pub use reply::Reply;
pub use server::{Handler, Limits, Listen, Server};
