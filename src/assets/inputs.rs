//! The files that a job's picture was drawn from, with digests that are the same in every checkout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::journal::{Index, Lookup, digest};
use super::{Assets, CacheValue, FileTree, Store};

/// A file that a job read, or one entry of it.
pub struct InputDigest {
    pub file: PathBuf,
    /// The key of the entry, if the job depends on only that, as it does on one texture of a GAF.
    pub entry: Option<String>,
    pub digest: String,
}

/// The cached digest of a file, without the carriage returns of a text file.
struct CheckoutDigest(String);

/// Takes a store's journal, and returns the inputs that it records.
pub fn input_digests(store: &Store, indexes: &[&Index]) -> Vec<InputDigest> {
    let journal = store.take_journal();
    let store = Arc::new(store.with_deadline(Default::default()));
    let mut inputs = Vec::new();
    for (scope, answers) in journal {
        for (lookup, answer) in answers {
            inputs.extend(match lookup {
                Lookup::Content if !answer.is_empty() => whole_file(&store, scope.first_path()),
                Lookup::Index(name, key) => {
                    let assets = Assets::without_model(FileTree::of_scope(&store, scope.clone()));
                    let index = indexes.iter().find(|index| index.name == name);
                    let file = index.and_then(|index| (index.untracked_source)(&assets, &key));
                    file.map(|file| InputDigest { file, entry: Some(key), digest: answer })
                }
                _ => None,
            });
        }
    }
    inputs
}

fn whole_file(store: &Store, file: &Path) -> Option<InputDigest> {
    let load = || {
        if let Some(key) = store.content_key(file) {
            return Ok(CacheValue::small(CheckoutDigest(key)));
        }
        let mut bytes = store.read(file)?;
        // Git may change the line endings of a file that has no zero byte.
        if !bytes.contains(&0) {
            bytes.retain(|&byte| byte != b'\r');
        }
        Ok(CacheValue::small(CheckoutDigest(digest(bytes))))
    };
    let digest = store.cache().get_or_load(file, load).ok()?.0.clone();
    Some(InputDigest { file: file.to_owned(), entry: None, digest })
}
