//! What a picture was made from. The manifest keeps this for each golden, to say later what has changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::assets::{InputDigest, Store, input_digests};
use crate::farm::PathMapper;
use crate::farm::plan::Task;
use crate::formats;

/// What stands between a file's name and the key of an entry in it.
const ENTRY_SEPARATOR: &str = "::";
/// A digest is compared only with the same file's earlier one, so few digits are enough.
const DIGEST_DIGITS: usize = 12;

/// The renderer, options and inputs of one picture. Nothing in it depends on the machine or on the checkout.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The digest of polykiln's source.
    pub renderer: String,
    /// The value of each option that is not at its default.
    pub options: BTreeMap<String, String>,
    /// The digest of each file, or of each entry that was used of it.
    pub inputs: BTreeMap<String, String>,
    /// The clips of a picture of poses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<String>,
}

impl Origin {
    pub const RENDERER: &str = env!("POLYKILN_BUILD");

    /// Returns what all the pictures of a task share, from the journal of the store that it has just run with.
    pub fn of_run(store: &Store, mapper: &PathMapper) -> Self {
        let to_entry = |InputDigest { file, entry, mut digest }| {
            let name = mapper.to_shared_name(&file);
            digest.truncate(DIGEST_DIGITS);
            (entry.map_or_else(|| name.clone(), |entry| [&name, ENTRY_SEPARATOR, &entry].concat()), digest)
        };
        let inputs = input_digests(store, formats::INDEXES).into_iter().map(to_entry).collect();
        Self { renderer: Self::RENDERER.to_owned(), inputs, ..Self::default() }
    }

    /// Adds the options of one of the task's pictures.
    pub fn for_picture(&self, task: &Task, picture: &str, mapper: &PathMapper) -> Self {
        Self { options: task.options_of(picture, |path| PathBuf::from(mapper.to_shared_name(path))), ..self.clone() }
    }

    /// Returns the file that a key of [`Origin::inputs`] names.
    pub fn file_of(input: &str) -> &str {
        input.split_once(ENTRY_SEPARATOR).map_or(input, |(file, _)| file)
    }
}
