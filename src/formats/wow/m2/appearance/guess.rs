//! Guesses a model's skins from the names of the files beside it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, CacheValue};
use crate::formats::wow::files::{FileName, ModelLocation, split_path, without_extension};
use crate::formats::wow::m2::document::Document;

/// The key is a model's folder and stem. A job depends on its own candidates, and not on the whole folder.
pub const SKIN_CANDIDATES: Index = Index { name: "skin", fingerprint, untracked_source: |_, _| None };

/// The number of files on either side of a model's name, in alphabetical order, that are considered.
const NEIGHBOURS: usize = 128;

/// Words that the names of second and third skins have, and those of first skins hardly ever.
const ACCESSORIES: [&str; 21] = [
    "alpha", "armor", "beard", "belt", "cape", "eye", "feather", "glow", "hair", "hat", "head", "helm", "horn",
    "leaves", "particle", "reflect", "saddle", "shoulder", "stuff", "weapon", "wing",
];
/// Words that tell the alternatives for one skin apart.
const VARIETIES: [&str; 15] = [
    "base", "black", "blue", "body", "brown", "default", "gray", "green", "grey", "normal", "orange", "purple", "red",
    "white", "yellow",
];

#[derive(Clone)]
struct Candidate {
    /// The stem in lower case.
    name: String,
    file: Asset,
}

/// The BLP files of a folder, sorted by name.
struct FolderTextures(Vec<Candidate>);

impl FolderTextures {
    fn list(assets: &Assets, folder: &str) -> CacheValue<Self> {
        const BYTES_PER_FILE: usize = 256;
        let candidate = |file: Asset| Candidate { name: file.stem().to_lowercase(), file };
        let mut files = Vec::from_iter(assets.files(folder, "blp").into_iter().map(candidate));
        files.sort_by(|a, b| a.name.cmp(&b.name));
        CacheValue { bytes: files.len() * BYTES_PER_FILE, value: Self(files) }
    }
}

/// Returns the files whose names are nearest to a lower-case stem. The cost does not grow with the folder.
fn neighbours(assets: &Assets, folder: &str, stem: &str) -> Vec<Candidate> {
    let Ok(textures) = assets.shared_for_folder(folder, FolderTextures::list) else { return Vec::new() };
    let FolderTextures(files) = &*textures;
    let middle = files.partition_point(|file| *file.name < *stem);
    files[middle.saturating_sub(NEIGHBOURS)..files.len().min(middle + NEIGHBOURS)].to_vec()
}

fn fingerprint(assets: &Assets, key: &str) -> String {
    let (folder, stem) = split_path(key);
    digest(Vec::from_iter(neighbours(assets, folder, stem).into_iter().map(|file| file.name)).join("/"))
}

fn common_prefix(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// Returns the name of the skin with this number, if the first has the number 1 or none.
fn numbered(first: &str, number: usize) -> String {
    let (before, after) = first.rsplit_once('1').unwrap_or((first, ""));
    format!("{before}{number}{after}")
}

/// The files that may be a model's skins.
pub struct Candidates<'a> {
    assets: &'a Assets,
    folder: &'a str,
    /// The model's stem in lower case.
    stem: String,
    files: Vec<Candidate>,
}

impl<'a> Candidates<'a> {
    /// Collects the files that are named like the model, or all in a folder that is, except those that the model names.
    pub fn new(assets: &'a Assets, document: &Document, location: &'a ModelLocation) -> Self {
        let folder = &*location.folder;
        let stem = location.stem.to_lowercase();
        assets.depend_on(&SKIN_CANDIDATES, &format!("{folder}/{stem}"));
        let mut files = neighbours(assets, folder, &stem);

        let named_stem = |name: &FileName| match name {
            FileName::Path(path) => without_extension(split_path(path).1).to_lowercase(),
            FileName::Id(id) => id.to_string(),
        };
        let named =
            BTreeSet::from_iter(document.textures.iter().filter_map(|texture| texture.name.as_ref()).map(named_stem));
        let mut candidates = Self { assets, folder, stem, files: Vec::new() };
        let has_own_folder = candidates.has_own_folder();
        files.retain(|file| !named.contains(&file.name) && (has_own_folder || candidates.is_similar(&file.name)));
        candidates.files = files;
        candidates
    }

    /// Returns whether the model's name starts with that of its folder.
    fn has_own_folder(&self) -> bool {
        const MIN_NAME_LENGTH: usize = 3;
        if self.folder.is_empty() {
            let prefixes = (MIN_NAME_LENGTH..=self.stem.len()).filter_map(|length| self.stem.get(..length));
            return self.assets.is_in(&Vec::from_iter(prefixes));
        }
        let (_, name) = split_path(self.folder);
        self.stem.starts_with(&name.to_lowercase())
    }

    fn is_similar(&self, name: &str) -> bool {
        common_prefix(name, &self.stem) >= self.stem.len().min(4).max(self.stem.len() / 2)
    }

    fn named(&self, name: &str) -> Option<&Candidate> {
        self.files.binary_search_by(|file| file.name.as_str().cmp(name)).ok().map(|index| &self.files[index])
    }

    /// Returns those of some words that a file's name has, and the model's has not.
    fn words_in(&self, name: &str, words: &[&'static str]) -> BTreeSet<&'static str> {
        words.iter().copied().filter(|word| name.contains(word) && !self.stem.contains(word)).collect()
    }

    /// Returns a file for each of `count` skins, or none at all.
    pub fn guess(&self, count: usize) -> Vec<Asset> {
        let Some(first) = self.first_skin(count > 1).filter(|_| count > 0) else { return Vec::new() };
        let mut skins = vec![first];
        for number in 2..=count {
            let twin = self.named(&numbered(&first.name, number));
            skins.push(twin.or_else(|| self.accessory(&skins)).unwrap_or(first));
        }
        // Looking each file up makes the job depend on the root that it is in.
        skins.iter().filter_map(|skin| self.assets.find(&format!("{}/{}", self.folder, skin.file.name()))).collect()
    }

    fn first_skin(&self, has_more: bool) -> Option<&Candidate> {
        self.files.iter().max_by_key(|Candidate { name, .. }| {
            let is_body = self.words_in(name, &ACCESSORIES).is_empty();
            let has_twin = has_more && self.named(&numbered(name, 2)).is_some();
            let is_variety = has_more && !self.words_in(name, &VARIETIES).is_empty();
            let likeness = (self.is_similar(name), is_body, has_twin, name.contains("skin"));
            (likeness, common_prefix(name, &self.stem), is_variety, Reverse(name.len()), Reverse(name))
        })
    }

    /// Returns the file that best goes with the skins so far: a new kind of accessory, in the colour of the first.
    fn accessory(&self, skins: &[&Candidate]) -> Option<&Candidate> {
        let first = &skins.first()?.name;
        let variety = self.words_in(first, &VARIETIES);
        let worn = BTreeSet::from_iter(skins.iter().flat_map(|skin| self.words_in(&skin.name, &ACCESSORIES)));
        let unused = self.files.iter().filter(|file| skins.iter().all(|skin| skin.name != file.name));
        unused.max_by_key(|Candidate { name, .. }| {
            let kinds = self.words_in(name, &ACCESSORIES);
            let own_variety = self.words_in(name, &VARIETIES);
            let is_new_kind = !kinds.is_empty() && kinds.is_disjoint(&worn);
            let is_for_this_model = common_prefix(name, &self.stem) >= common_prefix(first, &self.stem);
            let suitability =
                (is_for_this_model, is_new_kind, own_variety.is_subset(&variety), !own_variety.is_empty());
            (suitability, common_prefix(name, first), Reverse(name.len()), Reverse(name))
        })
    }
}
