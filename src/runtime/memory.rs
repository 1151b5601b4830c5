//! Limits that keep a call within WebAssembly's memory.
//!
//! A pass that would keep more than is allowed here stops as if its budget had run out. So any budget is safe to give.

use crate::error::{Error, ErrorCode, Result};

/// The masses, nodes or tallies that one pass may keep, at up to 100 bytes each.
pub const MOST_CELLS: usize = 4_000_000;
/// The 8-byte words that one pass may keep of what policies remember.
pub const MOST_WORDS: usize = 50_000_000;
/// The work allowed to a pass whose memory grows with its work, at up to 3 bytes for each unit.
pub const MOST_KEPT_WORK: f64 = 6e8;

/// An empty vector with room for `count` items. Where memory is short this gives an error, and the caller's memory is
/// released, whereas an ordinary allocation would abort.
pub fn reserved<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| {
        let message = "There is not enough memory. Use a smaller input, or free the models and logs that you no longer need.";
        Error::new(ErrorCode::Limit, message)
    })?;
    Ok(items)
}

/// For loops that pile up small allocations. The allocator grows memory by 64 KB at a time, and Node collects garbage after
/// each step, which can take ten times as long as the work. So once memory has grown, a further sixteenth is taken and freed.
#[inline]
pub fn make_room() {
    #[cfg(target_arch = "wasm32")]
    {
        use std::arch::wasm32::memory_size;
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

        const PAGE_BYTES: usize = 65_536;
        static PAGES: AtomicUsize = AtomicUsize::new(0);
        if PAGES.load(Relaxed) != memory_size::<0>() {
            let mut room = Vec::<u8>::new();
            _ = room.try_reserve_exact(PAGE_BYTES / 16 * memory_size::<0>());
            std::hint::black_box(room);
            PAGES.store(memory_size::<0>(), Relaxed);
        }
    }
}
