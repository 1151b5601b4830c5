//! The boundary with JavaScript. It converts and calls, and computes nothing.

mod beliefs;
mod convert;
mod episodes;
mod evaluation;
mod files;
mod handles;
mod logs;
mod page;
