//! A model's textures, and guesses for those that the game takes from its tables.

use super::document::{Document, TextureSlot};
use super::{TEXTURE, rules};
use crate::assets::Asset;
use crate::formats::wow::files::{FileName, Files, Skin, split_folder};

pub const CHARACTER: u32 = 1;
const ITEM: u32 = 2;
const CREATURE: std::ops::RangeInclusive<u32> = 11..=13;

pub fn skins(files: &Files, document: &Document, home: &str, stem: &str) -> Vec<Skin> {
    let skin = |slot: &TextureSlot| match &slot.name {
        Some(name) if slot.kind == 0 => files.skin(name, home),
        _ => {
            let given = files.context.settings.family(&TEXTURE).find(|(kind, _)| kind.parse() == Ok(slot.kind));
            let file = given
                .map(|(_, file)| Asset::from_path(file.as_ref()))
                .or_else(|| likely(files, document, slot.kind, home, stem));
            Skin::new(format!("type {}", slot.kind), file)
        }
    };
    document.textures.iter().map(skin).collect()
}

/// Of the BLPs beside the model that it does not name itself, the one whose name is most like its own.
fn likely(files: &Files, document: &Document, kind: u32, home: &str, stem: &str) -> Option<Asset> {
    if !(CREATURE.contains(&kind) || kind == CHARACTER || kind == ITEM && !is_character(document))
        || !files.context.rules.is_on(&rules::LIKELY_SKIN)
    {
        return None;
    }
    let is_named = |file: &Asset| {
        let mut names = document.textures.iter().filter_map(|slot| slot.name.as_ref());
        names
            .any(|name| matches!(name, FileName::Path(path) if split_folder(path).1.eq_ignore_ascii_case(&file.name())))
    };
    let (stem, has_own_folder) = (
        stem.to_lowercase(),
        stem.to_lowercase().starts_with(&split_folder(home).1.to_lowercase()) && !home.is_empty(),
    );
    let rank = |file: &Asset| {
        let name = file.stem().to_lowercase();
        let shared = name.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
        let is_skin = name.contains("skin");
        let is_alike = shared >= stem.len().min(4).max(stem.len() / 2);
        (is_alike || has_own_folder).then_some((is_alike, is_skin, shared, std::cmp::Reverse((name.len(), name))))
    };
    let beside: Vec<_> = files.context.assets.files(home, "blp").into_iter().filter(|file| !is_named(file)).collect();
    let (_, first) = beside.iter().filter_map(|file| Some((rank(file)?, file))).max_by(|a, b| a.0.cmp(&b.0))?;
    // A creature's second and third skins are numbered after its first.
    let number = kind.saturating_sub(*CREATURE.start()) + 1;
    let sibling = first.stem().rsplit_once('1').map(|(before, after)| format!("{before}{number}{after}"));
    let sibling = sibling.and_then(|name| beside.iter().find(|file| file.stem().eq_ignore_ascii_case(&name)));
    Some(sibling.unwrap_or(first).clone())
}

pub fn is_character(document: &Document) -> bool {
    document.textures.iter().any(|slot| slot.kind == CHARACTER)
}
