//! Values that are computed on first use.

use std::sync::OnceLock;

/// Does the same as [`OnceLock::get_or_init`], but without holding the lock, so that `compute` may use rayon.
///
/// A thread that waits for rayon takes up other work, which may need the same value. It then computes it a second time.
pub fn get_or_compute<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
