//! Searches for textures, which are either entries of the game's GAF files or Spring's loose images.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::gaf::{Entry, Gaf, GafFrame};
use super::rules::CASE_INSENSITIVE_NAMES;
use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, FileTree, text};
use crate::formats::LoadContext;
use crate::scene::Result;

/// The folder of Spring's loose images.
const LOOSE_FOLDER: &str = "unittextures/tatex";

/// The index of GAF entries. With it, a change to one texture invalidates only the cached pictures that use it.
pub const GAF_ENTRIES: Index =
    Index { name: "texture", fingerprint: describe_entries, untracked_source: file_with_entry };

/// Returns whether a folder has textures of either kind.
pub fn has_textures(tree: &FileTree) -> bool {
    !tree.files("textures", "gaf").is_empty() || tree.has_folder(LOOSE_FOLDER)
}

/// Returns whether a GAF file is the one that holds the team textures.
pub fn is_logos_file(file: &Asset) -> bool {
    file.name().eq_ignore_ascii_case("logos.gaf")
}

/// Returns the GAF files in search order.
fn gaf_files(assets: &Assets) -> Vec<Asset> {
    // The top of each root is searched too, for users who give the textures folder itself as `--assets`.
    let mut files = [assets.files("textures", "gaf"), assets.files("", "gaf")].concat();
    files.sort_by_key(is_logos_file);
    files
}

/// Returns a digest, for the cache, of everything that a search for this name could find.
fn describe_entries(assets: &Assets, name: &str) -> String {
    let files = gaf_files(assets);
    let mut fingerprint = vec![u8::from(files.is_empty())];
    let mut texels_decoded = 0;
    for file in files {
        let Ok(gaf) = assets.decoded(&file, Gaf::parse) else {
            fingerprint.extend(file.name().bytes());
            continue;
        };
        for entry in gaf.entries_named(name) {
            fingerprint.extend(format!("{} {} {}", file.name(), entry.name, entry.frame_count).bytes());
            let frames =
                (0..entry.frame_count).map_while(|index| gaf.decode_frame(entry, index, &mut texels_decoded).ok());
            for GafFrame { width, height, origin, ticks, transparent_index, indices } in frames {
                fingerprint.extend(
                    format!("{width} {height} {origin} {ticks} {transparent_index} {}", digest(indices)).bytes(),
                );
            }
        }
    }
    digest(fingerprint)
}

fn file_with_entry(assets: &Assets, name: &str) -> Option<PathBuf> {
    let has_entry =
        |file: &Asset| assets.decoded(file, Gaf::parse).is_ok_and(|gaf| gaf.entries_named(name).next().is_some());
    gaf_files(assets).into_iter().find(has_entry).map(|file| file.path().to_owned())
}

/// A texture in a GAF file.
pub struct GafTexture<'a> {
    pub file: &'a Asset,
    pub gaf: &'a Gaf,
    pub entry: &'a Entry,
}

/// A texture that is an image file of its own.
pub struct LooseTexture {
    pub file: Asset,
    /// Whether `teamtex.txt` lists it.
    pub is_team_texture: bool,
    /// Whether the file's name differs in letter case from the one that was asked for.
    pub differs_in_case: bool,
}

/// A GAF file that is parsed when a search first reaches it.
struct LazyGaf {
    file: Asset,
    parsed: OnceCell<Option<Arc<Gaf>>>,
}

/// The lower-case names in Spring's `teamtex.txt`.
#[derive(Default)]
struct TeamTextureNames(BTreeSet<String>);

impl TeamTextureNames {
    fn parse(file: Vec<u8>) -> Result<Self> {
        Ok(Self(text::decode(&file).split_whitespace().map(str::to_ascii_lowercase).collect()))
    }

    fn contains(&self, name: &str) -> bool {
        self.0.contains(&name.to_ascii_lowercase())
    }
}

/// The places where a game keeps its textures.
pub struct TextureFiles<'a> {
    context: &'a LoadContext,
    /// GAF files are read without being recorded for the cache. A job depends on [`GAF_ENTRIES`] instead.
    untracked_assets: Assets,
    gafs: Vec<LazyGaf>,
    /// This is `None` if no root has Spring's folder.
    team_texture_names: Option<Arc<TeamTextureNames>>,
}

impl<'a> TextureFiles<'a> {
    pub fn new(context: &'a LoadContext) -> Self {
        let assets = &context.assets;
        let team_texture_names = assets.has_folder(LOOSE_FOLDER).then(|| {
            let file = assets.find(&format!("{LOOSE_FOLDER}/teamtex.txt"));
            file.and_then(|file| context.ok_or_warn(assets.decoded(&file, TeamTextureNames::parse))).unwrap_or_default()
        });
        let untracked_assets = assets.untracked();
        let gafs =
            gaf_files(&untracked_assets).into_iter().map(|file| LazyGaf { file, parsed: OnceCell::new() }).collect();
        Self { context, untracked_assets, gafs, team_texture_names }
    }

    /// Returns whether more of these textures are loose images than GAF entries.
    ///
    /// In a tie, it returns whether the model's own asset root has Spring's texture folder.
    pub fn suggest_spring(&self, names: &[String]) -> bool {
        if self.team_texture_names.is_none() {
            return false;
        }
        let loose = names.iter().filter(|name| self.find_loose(name).is_some()).count();
        let in_gafs = names.iter().filter(|name| self.find_in_gafs(name).is_some()).count();
        loose > in_gafs || loose == in_gafs && self.context.assets.root().has_folder(LOOSE_FOLDER)
    }

    /// Returns the advice that ends a warning about missing textures.
    pub fn advice(&self) -> String {
        let roots = self.context.assets.describe_roots();
        let has_gafs = !self.gafs.is_empty();
        let has_loose_folder = self.team_texture_names.is_some();
        let searched = match (has_gafs, has_loose_folder) {
            (false, false) => format!("there is no textures/*.gaf or {LOOSE_FOLDER} in {roots}"),
            (false, true) => format!("looked in {LOOSE_FOLDER} of {roots}"),
            (true, false) => format!("looked in textures/*.gaf of {roots}"),
            (true, true) => format!("looked in textures/*.gaf and {LOOSE_FOLDER} of {roots}"),
        };
        format!("{searched}; point --assets at the game's folder, which has totala1.hpi or those files")
    }

    /// Returns whether a name that matches apart from letter case is accepted.
    fn accepts_spelling(&self, wanted: &str, found: &str) -> bool {
        wanted == found || self.context.rules.is_on(&CASE_INSENSITIVE_NAMES)
    }

    pub fn find_in_gafs(&self, name: &str) -> Option<GafTexture<'_>> {
        self.context.assets.depend_on(&GAF_ENTRIES, name);
        self.gafs.iter().find_map(|LazyGaf { file, parsed }| {
            let parse = || self.context.ok_or_warn(self.untracked_assets.decoded(file, Gaf::parse));
            let gaf = parsed.get_or_init(parse).as_deref()?;
            let entry = gaf.entries_named(name).find(|entry| self.accepts_spelling(name, &entry.name))?;
            Some(GafTexture { file, gaf, entry })
        })
    }

    pub fn find_loose(&self, name: &str) -> Option<LooseTexture> {
        let team_names = self.team_texture_names.as_ref()?;
        // A file keeps the frame number that it had in the GAF, unless it is listed as a team texture without one.
        let stem = if team_names.contains(name) { name.to_owned() } else { format!("{name}00") };
        let find = |extension| self.context.assets.find(&format!("{LOOSE_FOLDER}/{stem}.{extension}"));
        let file = find("tga").or_else(|| find("bmp"))?;
        if !self.accepts_spelling(&stem, &file.stem()) {
            return None;
        }
        Some(LooseTexture { is_team_texture: team_names.contains(&stem), differs_in_case: file.stem() != stem, file })
    }
}
