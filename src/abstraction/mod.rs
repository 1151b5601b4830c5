//! Geometry alone: nets of points, windows, and the L1 kernel.

mod bins;
mod centers;
mod net;

pub use bins::{Abstraction, Bins, CoverSource, window_length};
pub use centers::Centers;
pub use net::{Cover, check_epsilon, cover, net};
