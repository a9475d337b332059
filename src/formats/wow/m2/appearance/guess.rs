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

/// The telling words in a name. Each set has one bit for each word of its list.
#[derive(Clone, Copy)]
struct Words {
    accessories: u32,
    varieties: u32,
    mentions_skin: bool,
}

impl Words {
    fn of(name: &str) -> Self {
        let set_of = |words: &[&str]| words.iter().fold(0, |set, word| set << 1 | u32::from(name.contains(word)));
        Self { accessories: set_of(&ACCESSORIES), varieties: set_of(&VARIETIES), mentions_skin: name.contains("skin") }
    }

    /// Leaves out the words of a model's own name, which say nothing about a file.
    fn without(self, model: Self) -> Self {
        Self {
            accessories: self.accessories & !model.accessories,
            varieties: self.varieties & !model.varieties,
            ..self
        }
    }
}

struct TextureFile {
    /// The stem in lower case.
    name: Box<str>,
    words: Words,
}

/// The BLP files of a folder, sorted by name.
struct FolderTextures(Vec<TextureFile>);

impl FolderTextures {
    fn list(assets: &Assets, folder: &str) -> CacheValue<Self> {
        const BYTES_PER_FILE: usize = 80;
        let names = BTreeSet::from_iter(assets.files(folder, "blp").iter().map(|file| file.stem().to_lowercase()));
        let files =
            Vec::from_iter(names.into_iter().map(|name| TextureFile { words: Words::of(&name), name: name.into() }));
        CacheValue { bytes: files.len() * BYTES_PER_FILE, value: Self(files) }
    }

    /// Returns the files whose names are nearest to a lower-case stem. The cost does not grow with the folder.
    fn near(&self, stem: &str) -> &[TextureFile] {
        let Self(files) = self;
        let middle = files.partition_point(|file| *file.name < *stem);
        &files[middle.saturating_sub(NEIGHBOURS)..files.len().min(middle + NEIGHBOURS)]
    }
}

fn fingerprint(assets: &Assets, key: &str) -> String {
    let (folder, stem) = split_path(key);
    let Ok(textures) = assets.shared_for_folder(folder, FolderTextures::list) else { return String::new() };
    digest(Vec::from_iter(textures.near(stem).iter().map(|file| &*file.name)).join("/"))
}

/// Returns a file for each of a model's `count` skins, or none at all.
///
/// They are named like the model, or lie in a folder that is. Files that the model names are no skins.
pub fn skins(assets: &Assets, document: &Document, location: &ModelLocation, count: usize) -> Vec<Asset> {
    let folder = &*location.folder;
    let stem = location.stem.to_lowercase();
    assets.depend_on(&SKIN_CANDIDATES, &format!("{folder}/{stem}"));
    let Ok(textures) = assets.shared_for_folder(folder, FolderTextures::list) else { return Vec::new() };

    let named = BTreeSet::from_iter(document.textures.iter().filter_map(|texture| texture.name.as_ref()).map(stem_of));
    let has_own_folder = has_own_folder(assets, folder, &stem);
    let own_words = Words::of(&stem);
    let mut candidates = Vec::new();
    for TextureFile { name, words } in textures.near(&stem) {
        let likeness = common_prefix(name, &stem);
        let is_similar = likeness >= stem.len().min(4).max(stem.len() / 2);
        if (is_similar || has_own_folder) && !named.contains(&**name) {
            candidates.push(Candidate { name, words: words.without(own_words), likeness, is_similar });
        }
    }
    let chosen = choose(&candidates, count);
    chosen.iter().filter_map(|skin| assets.find(&format!("{folder}/{}.blp", skin.name))).collect()
}

/// Returns the lower-case stem that a file has beside the model.
fn stem_of(name: &FileName) -> String {
    match name {
        FileName::Path(path) => {
            let (_, file_name) = split_path(path);
            without_extension(file_name).to_lowercase()
        }
        FileName::Id(id) => id.to_string(),
    }
}

/// Returns whether a model's lower-case stem starts with the name of its folder.
fn has_own_folder(assets: &Assets, folder: &str, stem: &str) -> bool {
    const MIN_NAME_LENGTH: usize = 3;
    if folder.is_empty() {
        return assets.is_in(&Vec::from_iter((MIN_NAME_LENGTH..=stem.len()).filter_map(|length| stem.get(..length))));
    }
    let (_, name) = split_path(folder);
    stem.starts_with(&name.to_lowercase())
}

fn common_prefix(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// A file that may be one of a model's skins.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    name: &'a str,
    words: Words,
    /// The number of bytes at the start of its name that the model's name has too.
    likeness: usize,
    is_similar: bool,
}

/// How likely a file is to be a model's first skin. The fields are compared in order, and the greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FirstSkinScore<'a> {
    is_similar: bool,
    is_no_accessory: bool,
    /// There is a second skin that is named after it.
    has_twin: bool,
    mentions_skin: bool,
    likeness: usize,
    names_variety: bool,
    length: Reverse<usize>,
    name: Reverse<&'a str>,
}

/// How well a file goes with the skins that were chosen before. It is compared in the same way.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AccessoryScore<'a> {
    is_for_this_model: bool,
    is_new_kind: bool,
    has_no_other_variety: bool,
    names_variety: bool,
    likeness_to_first: usize,
    length: Reverse<usize>,
    name: Reverse<&'a str>,
}

/// Chooses `count` skins from candidates that are sorted by name.
fn choose<'a>(candidates: &[Candidate<'a>], count: usize) -> Vec<Candidate<'a>> {
    // A second or third skin is often named like the first, with its number in place of 1 or at the end.
    let twin = |first: &str, number: usize| {
        let (before, after) = first.rsplit_once('1').unwrap_or((first, ""));
        let name = format!("{before}{number}{after}");
        candidates.binary_search_by(|file| file.name.cmp(&name)).ok().map(|index| candidates[index])
    };
    let first_skin_score = |&Candidate { name, words, likeness, is_similar }: &Candidate<'a>| FirstSkinScore {
        is_similar,
        is_no_accessory: words.accessories == 0,
        has_twin: count > 1 && twin(name, 2).is_some(),
        mentions_skin: words.mentions_skin,
        likeness,
        names_variety: count > 1 && words.varieties != 0,
        length: Reverse(name.len()),
        name: Reverse(name),
    };
    let Some(first) = candidates.iter().copied().max_by_key(first_skin_score) else { return Vec::new() };

    let mut skins = vec![first];
    for number in 2..=count {
        let worn = skins.iter().fold(0, |set, skin| set | skin.words.accessories);
        let score = |&Candidate { name, words, likeness, .. }: &Candidate<'a>| AccessoryScore {
            is_for_this_model: likeness >= first.likeness,
            is_new_kind: words.accessories != 0 && words.accessories & worn == 0,
            has_no_other_variety: words.varieties & !first.words.varieties == 0,
            names_variety: words.varieties != 0,
            likeness_to_first: common_prefix(name, first.name),
            length: Reverse(name.len()),
            name: Reverse(name),
        };
        let unused = candidates.iter().copied().filter(|file| skins.iter().all(|skin| skin.name != file.name));
        skins.push(twin(first.name, number).or_else(|| unused.max_by_key(score)).unwrap_or(first));
    }
    skins
}
