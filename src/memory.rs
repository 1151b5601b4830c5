//! Growing WebAssembly's memory in large steps.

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
