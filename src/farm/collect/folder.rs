//! The folder that files are collected into, with its record of what was copied there.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::assets::journal::digest;
use crate::assets::{read_file, text};
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::paths::with_forward_slashes;
use crate::scene::{Error, Result};

const LEDGER_FILE: &str = ".polykiln-collected.json";

/// What tells a copy, which may be replaced by a newer one, from a file that someone has edited or put there.
#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    /// The digest of each copy, by its path in the folder.
    collected: BTreeMap<String, String>,
}

/// A folder that is being collected into.
pub struct CollectedFolder<'a> {
    path: &'a Path,
    gate: &'a Gate,
    ledger: Ledger,
}

impl<'a> CollectedFolder<'a> {
    /// Opens a folder, which need not exist. Without a readable ledger, no file in it counts as a copy.
    pub fn open(path: &'a Path, gate: &'a Gate) -> Result<Self> {
        let file = path.join(LEDGER_FILE);
        gate.check(&file, Claim::Kind(FileKind::Ledger))?;
        let stored = read_file(&file).ok().and_then(|bytes| serde_json::from_str(&text::decode(&bytes)).ok());
        Ok(Self { path, gate, ledger: stored.unwrap_or(Ledger { version: 1, collected: BTreeMap::new() }) })
    }

    /// Writes a copy at a path in the folder, unless it is there already.
    pub fn put(&mut self, relative: &Path, content: &[u8]) -> Result<()> {
        let path = self.path.join(relative);
        let name = with_forward_slashes(relative);
        if !read_file(&path).is_ok_and(|existing| existing == content) {
            let claim = self.ledger.collected.get(&name).map_or(Claim::None, |digest| Claim::Digest(digest));
            self.gate.write(&path, claim, content)?;
        }
        self.ledger.collected.insert(name, digest(content));
        Ok(())
    }

    /// Writes the ledger. It does so even if that is empty, since a plan may name the folder and git drops empty ones.
    pub fn finish(self) -> Result<()> {
        let text = serde_json::to_string_pretty(&self.ledger).map_err(Error::internal)? + "\n";
        self.gate.write(&self.path.join(LEDGER_FILE), Claim::Kind(FileKind::Ledger), text.as_bytes())
    }
}
