//! Guesses the files of replaceable textures, which the game takes from its database.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::document::Document;
use super::rules::SKIN_BY_FILE_NAME;
use crate::assets::Asset;
use crate::formats::LoadContext;
use crate::formats::wow::files::ModelLocation;
use crate::formats::wow::files::{FileName, split_path};

const CHARACTER_SKIN: u32 = 1;
const ITEM_SKIN: u32 = 2;
const CREATURE_SKINS: RangeInclusive<u32> = 11..=13;

/// Returns whether the model is a player character.
pub fn is_character(document: &Document) -> bool {
    document.textures.iter().any(|texture| texture.texture_type == CHARACTER_SKIN)
}

/// How likely a file is to be a model's skin. The fields are compared in order, and the greatest score wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// The file's name starts like the model's.
    is_similar: bool,
    mentions_skin: bool,
    common_prefix: usize,
    length: Reverse<usize>,
    name: Reverse<String>,
}

impl Score {
    /// Scores a file against the lower-case stem of a model.
    fn new(file: &Asset, model_stem: &str) -> Self {
        let name = file.stem().to_lowercase();
        let common_prefix = name.bytes().zip(model_stem.bytes()).take_while(|(a, b)| a == b).count();
        Self {
            is_similar: common_prefix >= model_stem.len().min(4).max(model_stem.len() / 2),
            mentions_skin: name.contains("skin"),
            common_prefix,
            length: Reverse(name.len()),
            name: Reverse(name),
        }
    }
}

/// Returns the BLP beside the model whose name is most like the model's, except for files that the model names.
pub fn guess_file(
    context: &LoadContext,
    document: &Document,
    location: &ModelLocation,
    texture_type: u32,
) -> Option<Asset> {
    let is_skin = match texture_type {
        CHARACTER_SKIN => true,
        ITEM_SKIN => !is_character(document),
        _ => CREATURE_SKINS.contains(&texture_type),
    };
    if !is_skin || !context.rules.is_on(&SKIN_BY_FILE_NAME) {
        return None;
    }
    let mut candidates = context.assets.files(&location.folder, "blp");
    candidates.retain(|file| !names_file(document, &file.name()));

    // In a folder that is named after the model, any file will do.
    let stem = location.stem.to_lowercase();
    let (_, folder_name) = split_path(&location.folder);
    let is_dedicated_folder = !location.folder.is_empty() && stem.starts_with(&folder_name.to_lowercase());
    let (_, best) = candidates
        .iter()
        .map(|file| (Score::new(file, &stem), file))
        .filter(|(score, _)| score.is_similar || is_dedicated_folder)
        .max_by(|(a, _), (b, _)| a.cmp(b))?;

    // A creature's second and third skins are named like its first, with 2 or 3 in place of 1.
    let number = texture_type.saturating_sub(*CREATURE_SKINS.start()) + 1;
    let numbered_name = best.stem().rsplit_once('1').map(|(before, after)| format!("{before}{number}{after}"));
    let numbered =
        numbered_name.and_then(|name| candidates.iter().find(|file| file.stem().eq_ignore_ascii_case(&name)));
    Some(numbered.unwrap_or(best).clone())
}

/// Returns whether the path of one of the model's textures ends in this file name.
fn names_file(document: &Document, file_name: &str) -> bool {
    document.textures.iter().any(|texture| {
        let Some(FileName::Path(path)) = &texture.name else { return false };
        let (_, name) = split_path(path);
        name.eq_ignore_ascii_case(file_name)
    })
}
