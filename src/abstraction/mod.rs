//! Geometry alone: nets of points, windows, and the L1 kernel.

mod bins;
mod centers;
mod net;
mod points;
mod tiles;

pub use bins::{Abstraction, Bins, CoverSource, window_length};
pub use centers::Centers;
pub use net::{Cover, check_epsilon, cover, net};
#[cfg(target_arch = "wasm32")]
pub use {net::cover_points, points::Points};
