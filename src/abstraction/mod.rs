//! State abstractions of histories (windows and ε-covers), and nearest-centre search in L1.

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
