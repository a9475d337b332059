//! Decodes textures on spare threads, while the job's own thread parses the model.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{Asset, Assets};

/// Image files to decode into the cache before they are asked for.
///
/// It is only a hint. The files stay out of the job's journal, and their errors are left for the job to find.
pub struct Prefetch {
    assets: Assets,
    files: Vec<Asset>,
}

impl Prefetch {
    /// Calls `list` for the files, unless the job has no thread to spare.
    pub fn new(assets: &Assets, list: impl FnOnce(&Assets) -> Vec<Asset>) -> Self {
        let assets = assets.untracked_until(assets.store().deadline());
        let mut files = if assets.store().spare_threads() > 0 { list(&assets) } else { Vec::new() };
        let mut listed = BTreeSet::new();
        files.retain(|file| listed.insert(file.path().to_owned()));
        Self { assets, files }
    }

    /// Runs `work` on this thread, and decodes the files until it has finished.
    ///
    /// The last file comes first, so that `work` can decode the first ones itself meanwhile.
    pub fn during<R>(self, work: impl FnOnce() -> R) -> R {
        let left = AtomicUsize::new(self.files.len());
        let decode = || {
            while let Ok(count) = left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1))
            {
                self.assets.texture(&self.files[count - 1]).ok();
            }
        };
        // Starting rayon's pool, with a thread for every core, could take longer than decoding.
        thread::scope(|scope| {
            for _ in 0..self.assets.store().spare_threads().min(self.files.len()) {
                thread::Builder::new().spawn_scoped(scope, decode).ok();
            }
            let result = work();
            left.store(0, Ordering::Relaxed);
            result
        })
    }
}
