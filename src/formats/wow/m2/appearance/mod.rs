//! What the game decides about a model: the files of its replaceable textures, and which geosets it shows.

mod character;
mod geosets;
mod guess;

pub use guess::SKIN_CANDIDATES;

use std::collections::{BTreeMap, BTreeSet};

use geosets::Geosets;

use super::document::Document;
use super::rules::{SKIN_BY_FILE_NAME, TABLE_SKIN};
use super::skin_profile::SkinProfile;
use crate::assets::Asset;
use crate::formats::wow::files::{FileName, GameFiles, ModelLocation};
use crate::formats::wow::tables::{self, Display};
use crate::formats::wow::textures::GameTexture;
use crate::scene::words::listed;
use crate::scene::{Rule, WarningKind};

// The types of replaceable textures.
const BODY: u32 = 1;
const ITEM_SKIN: u32 = 2;
const HAIR: u32 = 6;
const FUR: u32 = 8;
const CREATURE_SKINS: [u32; 3] = [11, 12, 13];

pub struct Appearance {
    /// The replaceable textures that were chosen, by type.
    skins: BTreeMap<u32, Skin>,
    pub geosets: Geosets,
    /// The id of the display that is shown.
    pub display: Option<u32>,
}

struct Skin {
    texture: GameTexture,
    /// The rules that chose it.
    rules: Vec<&'static Rule>,
}

/// Fills in an [`Appearance`], from the surest source to the least sure. The first texture of each type stands.
struct Chooser<'a> {
    files: &'a GameFiles,
    document: &'a Document,
    location: &'a ModelLocation,
    /// The types of the model's replaceable textures.
    types: BTreeSet<u32>,
    appearance: Appearance,
}

/// Returns whether the tables have something to say about a model's textures.
pub fn has_table_skins(document: &Document) -> bool {
    document.replaceable_types().any(|texture_type| texture_type == BODY || CREATURE_SKINS.contains(&texture_type))
}

impl Appearance {
    pub fn choose(
        files: &GameFiles,
        document: &Document,
        profile: &SkinProfile,
        location: &ModelLocation,
        wanted_display: Option<u32>,
    ) -> Self {
        let types = BTreeSet::from_iter(document.replaceable_types());
        let is_character = types.contains(&BODY);
        let geosets = Geosets::new(document, profile, is_character, &files.context.rules);
        let appearance = Self { skins: BTreeMap::new(), geosets, display: None };
        let mut chooser = Chooser { files, document, location, types, appearance };

        for (texture_type, file) in files.textures.given() {
            chooser.offer_file(texture_type, file, None);
        }
        let chosen = wanted_display.and_then(|id| chooser.find_display(id));
        if chosen.is_none() {
            chooser.use_manifest();
        }
        let display = chosen.or_else(|| chooser.first_complete_display());
        if let Some(display) = &display {
            chooser.use_display(display);
        }
        if is_character {
            chooser.dress_character(display.map_or(0, |display| display.extra_id));
        }
        chooser.guess_the_rest(is_character);
        chooser.appearance
    }

    pub fn texture(&self, texture_type: u32) -> GameTexture {
        let skin = self.skins.get(&texture_type);
        skin.map_or_else(|| GameTexture::replaceable(texture_type, None), |skin| skin.texture.clone())
    }

    /// Returns the rules that chose the texture of a type.
    pub fn rules_of(&self, texture_type: u32) -> &[&'static Rule] {
        self.skins.get(&texture_type).map_or(&[], |skin| &skin.rules)
    }
}

impl Chooser<'_> {
    fn is_on(&self, rule: &Rule) -> bool {
        self.files.context.rules.is_on(rule)
    }

    /// Returns whether the model has a texture of this type that is yet to be chosen.
    fn lacks(&self, texture_type: u32) -> bool {
        self.types.contains(&texture_type) && !self.appearance.skins.contains_key(&texture_type)
    }

    fn offer(&mut self, texture_type: u32, skin: Skin) {
        if !self.lacks(texture_type) {
            return;
        }
        if let Some(file) = skin.texture.reference.file().filter(|_| skin.rules.contains(&&SKIN_BY_FILE_NAME)) {
            let advice = "a skin is chosen by its file's name unless --assets has the game's DBFilesClient tables for it; \
                          --set wow.texture.TYPE=FILE gives another";
            self.files.context.warnings.add_missing(WarningKind::Guess, "skin", &file.name(), advice.to_owned());
        }
        self.appearance.skins.insert(texture_type, skin);
    }

    fn offer_file(&mut self, texture_type: u32, file: Asset, rule: Option<&'static Rule>) {
        let texture = GameTexture::replaceable(texture_type, Some(file));
        self.offer(texture_type, Skin { texture, rules: Vec::from_iter(rule) });
    }

    /// Looks for a texture at a path from the game's root, and then beside the model.
    fn find_texture(&self, path: &str) -> Option<Asset> {
        self.files.find_texture_file(&FileName::Path(path.to_owned()), self.location)
    }

    /// Takes the skins that were exported with the model. They are those of its manifest that it does not name.
    fn use_manifest(&mut self) {
        let named = BTreeSet::from_iter(self.document.textures.iter().filter_map(|texture| texture.name.as_ref()));
        let names = self.location.manifest.textures.iter().map(|&id| FileName::Id(id));
        let mut unnamed = names.filter(|name| !named.contains(name));
        let has_only_ids = named.iter().all(|name| matches!(name, FileName::Id(_)));
        let mut unseen = BTreeSet::from_iter(CREATURE_SKINS.into_iter().chain([ITEM_SKIN]));
        for texture_type in self.document.replaceable_types() {
            if has_only_ids
                && unseen.remove(&texture_type)
                && let Some(file) = unnamed.next().and_then(|name| self.files.find_texture_file(&name, self.location))
            {
                self.offer_file(texture_type, file, None);
            }
        }
    }

    /// Returns the display with this id, or warns that the model has none.
    fn find_display(&self, id: u32) -> Option<Display> {
        let displays = tables::displays_of(&self.files.context, self.location);
        let found = displays.iter().find(|display| display.id == id).cloned();
        if found.is_none() {
            let ids = Vec::from_iter(displays.iter().map(|display| display.id.to_string()));
            let known = if ids.is_empty() {
                "it has none in DBFilesClient/CreatureDisplayInfo.dbc, or --assets lacks that table".to_owned()
            } else {
                format!("its displays are {}", listed(&ids))
            };
            let message = format!("the model has no display {id}, so the default was used; {known}");
            self.files.context.warnings.add(WarningKind::Fallback, message);
        }
        found
    }

    /// Returns the first of the displays of which the most skins are found, unless none is.
    fn first_complete_display(&self) -> Option<Display> {
        let wanted = Vec::from_iter((0..CREATURE_SKINS.len()).filter(|&slot| self.lacks(CREATURE_SKINS[slot])));
        if wanted.is_empty() || self.types.contains(&BODY) || !self.is_on(&TABLE_SKIN) {
            return None;
        }
        let mut best = None;
        let mut most_found = 0;
        for display in tables::displays_of(&self.files.context, self.location) {
            let found = wanted.iter().filter(|&&slot| self.find_skin(&display, slot).is_some()).count();
            if found > most_found {
                most_found = found;
                best = Some(display);
            }
            if found == wanted.len() {
                break;
            }
        }
        best
    }

    fn find_skin(&self, display: &Display, slot: usize) -> Option<Asset> {
        self.find_texture(&skin_path(display, slot)?)
    }

    fn use_display(&mut self, display: &Display) {
        self.appearance.display = Some(display.id);
        self.appearance.geosets.use_display(display.geoset_variants);
        for (slot, texture_type) in CREATURE_SKINS.into_iter().enumerate() {
            if let Some(path) = skin_path(display, slot) {
                let texture = match self.find_texture(&path) {
                    Some(file) => GameTexture::replaceable(texture_type, Some(file)),
                    None => self.files.find_texture(&FileName::Path(path), self.location),
                };
                self.offer(texture_type, Skin { texture, rules: vec![&TABLE_SKIN] });
            }
        }
    }

    fn guess_the_rest(&mut self, is_character: bool) {
        let only_skin = if is_character { BODY } else { ITEM_SKIN };
        let slots_in_use = CREATURE_SKINS.iter().rposition(|texture_type| self.types.contains(texture_type));
        for types in [&[only_skin], &CREATURE_SKINS[..slots_in_use.map_or(0, |last| last + 1)]] {
            if types.iter().any(|&texture_type| self.lacks(texture_type)) && self.is_on(&SKIN_BY_FILE_NAME) {
                let files = guess::skins(&self.files.context.assets, self.document, self.location, types.len());
                for (&texture_type, file) in types.iter().zip(files) {
                    self.offer_file(texture_type, file, Some(&SKIN_BY_FILE_NAME));
                }
            }
        }
    }
}

fn skin_path(display: &Display, slot: usize) -> Option<String> {
    let name = display.skins[slot].as_ref()?;
    let extension = if name.to_lowercase().ends_with(".blp") { "" } else { ".blp" };
    Some(format!("{}/{name}{extension}", display.folder))
}
