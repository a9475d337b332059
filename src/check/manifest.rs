//! The small file in a folder of pictures that says which of them a plan made, and what it made each from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::VERSION;
use super::cause::Recorded;
use super::origin::Origin;
use crate::assets::journal::digest;
use crate::assets::{read_file, text};
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::paths::{relative, resolved, stays_inside, with_forward_slashes};
use crate::farm::plan::Plan;
use crate::scene::{Error, Result};

const FORMAT_VERSION: u32 = 1;
const NAME_SUFFIX: &str = "-manifest.json";

/// The version that is recorded for a golden whose origin is not known.
pub const UNKNOWN_VERSION: &str = "unknown";

/// The pictures of one plan. The file has one picture per line, so that branches merge cleanly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the file's format.
    version: u32,
    /// The path from the golden folder to the plan. Version 0.1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    plan: Option<String>,
    /// The version of polykiln that made each picture, by the picture's name.
    #[serde(default, rename = "made_by")]
    pub picture_versions: BTreeMap<String, String>,
    /// What each picture was made from. Version 0.1 did not record it.
    #[serde(default, rename = "made_from", skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(serialize_with = "one_per_line", deserialize_with = "readable_origins")]
    pub origins: BTreeMap<String, Origin>,
    /// In an output folder, the digest of each picture, since a later `run` may replace it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<String, String>,
}

fn one_per_line<S: Serializer>(origins: &BTreeMap<String, Origin>, serializer: S) -> Result<S::Ok, S::Error> {
    let lines = origins.values().map(to_raw_value).collect::<Result<Vec<_>, _>>().map_err(S::Error::custom)?;
    serializer.collect_map(origins.keys().zip(lines))
}

/// Reads the origins. One that a merge has damaged costs only the cause of its own picture's next change.
fn readable_origins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Origin>, D::Error> {
    let lines = BTreeMap::<String, Box<RawValue>>::deserialize(deserializer)?;
    Ok(lines.into_iter().filter_map(|(name, line)| Some((name, serde_json::from_str(line.get()).ok()?))).collect())
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            plan: None,
            picture_versions: BTreeMap::new(),
            origins: BTreeMap::new(),
            digests: BTreeMap::new(),
        }
    }
}

impl Manifest {
    /// Returns the usual path of a plan's manifest in a folder.
    pub fn path(plan: &Plan, folder: &Path) -> PathBuf {
        folder.join(format!("{}{NAME_SUFFIX}", plan_name(plan)))
    }

    /// Returns the path of the manifest of a golden that no plan makes.
    pub fn path_beside(golden: &Path) -> PathBuf {
        golden.with_file_name(format!("{}{NAME_SUFFIX}", golden.file_name().unwrap_or_default().display()))
    }

    /// Reads a manifest, if the file exists.
    pub fn read(file: &Path) -> Result<Option<Self>> {
        if !file.exists() {
            return Ok(None);
        }
        let mut manifest: Self = serde_json::from_str(&text::decode(&read_file(file)?)).map_err(|error| {
            let message = format!("{error}; mend it, or delete it and `accept` again, which lists the goldens anew");
            Error::malformed(message).in_file(file)
        })?;
        if manifest.version > FORMAT_VERSION {
            return Err(Error::unsupported("a newer polykiln wrote this manifest: upgrade").in_file(file));
        }
        // Pruning deletes the files that are listed, so none may be outside the folder.
        manifest.retain(|name| stays_inside(Path::new(name)));
        Ok(Some(manifest))
    }

    pub fn write(&self, gate: &Gate, file: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(Error::internal)?;
        gate.write(file, Claim::Kind(FileKind::Manifest), (text + "\n").as_bytes())
    }

    pub fn lists(&self, picture: &str) -> bool {
        self.picture_versions.contains_key(picture)
    }

    /// Returns the names of the pictures that start with a text.
    pub fn names_starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let names = self.picture_versions.range(prefix.to_owned()..).map(|(name, _)| name.as_str());
        names.take_while(move |name| name.starts_with(prefix))
    }

    /// Returns what it says about a picture.
    pub fn recorded(&self, picture: &str) -> Recorded<'_> {
        let version = self.picture_versions.get(picture).map(String::as_str);
        Recorded {
            origin: self.origins.get(picture),
            other_version: version.filter(|version| ![VERSION, UNKNOWN_VERSION].contains(version)),
        }
    }

    /// Lists a picture, in place of all that it said about it.
    pub fn record(&mut self, picture: &str, version: &str, origin: Option<&Origin>) {
        self.picture_versions.insert(picture.to_owned(), version.to_owned());
        match origin {
            Some(origin) => self.origins.insert(picture.to_owned(), origin.clone()),
            None => self.origins.remove(picture),
        };
    }

    /// Keeps only the pictures that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.picture_versions.retain(|name, _| keep(name));
        self.origins.retain(|name, _| self.picture_versions.contains_key(name));
    }

    /// Returns whether it names a plan other than this one, which still exists.
    fn is_of_another_plan(&self, plan: &Plan) -> bool {
        let named = self.plan.as_ref().map(|path| resolved(&plan.golden_dir.join(path)));
        named.is_some_and(|named| named.is_file() && named != resolved(&plan.file))
    }
}

fn plan_name(plan: &Plan) -> String {
    plan.file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The manifests in a golden folder, which several plans may share.
pub struct GoldenManifests {
    /// The path of this plan's manifest.
    file: PathBuf,
    /// This plan's manifest.
    pub own: Manifest,
    /// The manifests of the other plans, by their paths.
    others: BTreeMap<PathBuf, Manifest>,
}

impl GoldenManifests {
    pub fn read(plan: &Plan) -> Result<Self> {
        let folder = &plan.golden_dir;
        // Plans in different folders may have the same name. The later one's manifest then gets a digest in its name.
        let plan_path = with_forward_slashes(&relative(&plan.file, folder));
        let distinct_file = folder.join(format!("{}-{}{NAME_SUFFIX}", plan_name(plan), &digest(plan_path)[..8]));
        let usual_file = Manifest::path(plan, folder);
        let is_taken = Manifest::read(&usual_file)?.is_some_and(|manifest| manifest.is_of_another_plan(plan));
        let file = if is_taken || distinct_file.exists() { distinct_file } else { usual_file };

        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let other_files = entries
            .map(|entry| folder.join(entry.file_name()))
            .filter(|other| *other != file && other.to_string_lossy().ends_with(NAME_SUFFIX));
        // Another program's file may be named like a manifest, so one that cannot be read is no error.
        let others = other_files.filter_map(|other| Some((other.clone(), Manifest::read(&other).ok()??))).collect();
        Ok(Self { own: Manifest::read(&file)?.unwrap_or_default(), file, others })
    }

    /// Returns the path of another plan's manifest that lists a golden.
    pub fn other_owner(&self, golden: &str) -> Option<&Path> {
        self.others.iter().find(|(_, manifest)| manifest.lists(golden)).map(|(file, _)| file.as_path())
    }

    /// Replaces this plan's list of goldens, and writes the manifest if that has changed it.
    pub fn save(&self, gate: &Gate, plan: &Plan, manifest: Manifest) -> Result<()> {
        if manifest.picture_versions.is_empty() && self.own.picture_versions.is_empty() {
            return Ok(());
        }
        let plan_path = with_forward_slashes(&relative(&plan.file, &plan.golden_dir));
        let manifest = Manifest { plan: Some(plan_path), digests: BTreeMap::new(), ..manifest };
        if manifest == self.own { Ok(()) } else { manifest.write(gate, &self.file) }
    }
}
