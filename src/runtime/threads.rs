//! Work on every core. Results keep their order, so the number of threads changes no bit. WebAssembly has one thread.

use super::progress::Progress;
use crate::error::Result;

/// Does `work` on each item.
pub(crate) fn in_parallel<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    progress: Progress,
    work: impl Fn(I, Progress) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let items: Vec<I> = items.into_iter().collect();
    let count = items.len();
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(pool) = native::pool().filter(|_| count > 1) {
        return native::share(&pool, items, progress, work);
    }
    items.into_iter().enumerate().map(|(index, item)| work(item, progress.share(index, count))).collect()
}

/// The same, for work that can't fail and is too brief to need cancelling.
pub(crate) fn each_in_parallel<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    in_parallel(items, Progress::none(), |item, _| Ok(work(item))).unwrap_or_default()
}

#[cfg(not(target_arch = "wasm32"))]
pub use native::set_threads;

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use super::{Progress, Result};
    use rayon::prelude::*;
    use rayon::{ThreadPool, ThreadPoolBuilder};
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
    use std::sync::mpsc::{RecvTimeoutError, channel};
    use std::sync::{Arc, Mutex, PoisonError};
    use std::time::Duration;

    const BETWEEN_REPORTS: Duration = Duration::from_millis(20);

    static THREADS: AtomicUsize = AtomicUsize::new(0);
    /// The process and the setting that a pool was made for. Rayon's global pool would hang in a forked process, which
    /// Python's executors make.
    type Made = ((u32, usize), Option<Arc<ThreadPool>>);
    static POOL: Mutex<Option<Made>> = Mutex::new(None);

    /// Sets how many threads later calls use. With 0, which is the default, it is `RAYON_NUM_THREADS`, or else one for each
    /// core. Results are the same to the bit with any number.
    pub fn set_threads(threads: usize) {
        THREADS.store(threads, Relaxed);
    }

    /// None if there is one thread, or no more can be started.
    pub fn pool() -> Option<Arc<ThreadPool>> {
        let (key, mut made) = (
            (std::process::id(), THREADS.load(Relaxed)),
            POOL.lock().unwrap_or_else(PoisonError::into_inner),
        );
        if made.as_ref().is_none_or(|made| made.0 != key) {
            let pool = ThreadPoolBuilder::new().num_threads(key.1).build().ok();
            let old = made.replace((key, pool.filter(|pool| pool.current_num_threads() > 1).map(Arc::new)));
            // A parent's threads are not here to be stopped.
            std::mem::forget(old.filter(|old| old.0.0 != key.0));
        }
        made.as_ref()?.1.clone()
    }

    /// A listener may be called only from its own thread, so that one waits and reports. The others watch a flag.
    pub fn share<I: Send, T: Send>(
        pool: &ThreadPool,
        items: Vec<I>,
        progress: Progress,
        work: impl Fn(I, Progress) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (count, done, own) = (items.len(), AtomicUsize::new(0), AtomicBool::new(false));
        let cancelled = progress.flag().unwrap_or(&own);
        let one = |item: I| {
            let progress = Progress::watching(cancelled);
            let result = progress.report(0.0).and_then(|()| work(item, progress));
            done.fetch_add(1, Relaxed);
            result
        };
        let all = || items.into_par_iter().map(one).collect::<Vec<_>>().into_iter().collect();
        if !progress.is_heard() {
            return pool.install(all);
        }
        let (sender, receiver) = channel();
        let result = pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(all()));
            loop {
                if let Err(error) = progress.report(done.load(Relaxed) as f64 / count as f64) {
                    cancelled.store(true, Relaxed);
                    return Some(Err(error));
                }
                match receiver.recv_timeout(BETWEEN_REPORTS) {
                    Err(RecvTimeoutError::Timeout) => {}
                    ended => return ended.ok(),
                }
            }
        });
        result.expect("the scope passes on the panic of work that sent nothing")
    }
}
