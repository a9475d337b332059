//! Chooses a character's hair and face, and the textures that its body is put together from.

use super::geosets::HAIR_GROUP;
use super::{BODY, Chooser, FUR, HAIR, Skin};
use crate::assets::Asset;
use crate::formats::wow::body::{Overlay, Region};
use crate::formats::wow::m2::rules::{BODY_SECTIONS, HAIR_STYLE, SKIN_BY_FILE_NAME, TABLE_SKIN};
use crate::formats::wow::tables::{CharacterStyle, CharacterTables, NpcLook, SectionKind};
use crate::formats::wow::textures::GameTexture;
use crate::scene::{Rule, WarningKind};

/// The hair style of a character that is no one in particular. Style 0 is bald in some races.
const DEFAULT_HAIR_STYLE: u32 = 1;

/// For each kind of section that lies over the skin, from the bottom up, the region that each of its textures covers.
const LAYERS: [(SectionKind, [Option<Region>; 3]); 4] = [
    (SectionKind::Face, [Some(Region::LOWER_FACE), Some(Region::UPPER_FACE), None]),
    (SectionKind::FacialHair, [Some(Region::LOWER_FACE), Some(Region::UPPER_FACE), None]),
    (SectionKind::Hair, [None, Some(Region::LOWER_FACE), Some(Region::UPPER_FACE)]),
    (SectionKind::Underwear, [Some(Region::PELVIS), Some(Region::TORSO), None]),
];

/// What follows the model's name in the name of each section's file.
const NAMED_LAYERS: [(&str, Region); 4] = [
    ("FaceLower", Region::LOWER_FACE),
    ("FaceUpper", Region::UPPER_FACE),
    ("NakedPelvisSkin", Region::PELVIS),
    ("NakedTorsoSkin", Region::TORSO),
];

impl Chooser<'_> {
    /// `extra_id` is that of the display that is shown, or 0.
    pub(super) fn dress_character(&mut self, extra_id: u32) {
        let context = &self.files.context;
        let look = if extra_id == 0 { None } else { NpcLook::find(context, extra_id) };
        if let Some(look) = &look {
            if let Some(file) = look.baked_texture.as_ref().and_then(|path| self.find_texture(path)) {
                self.offer_file(BODY, file, Some(&TABLE_SKIN));
            }
            if look.has_equipment {
                let message = "the display's equipment is not drawn, except for what its body texture shows";
                context.warnings.add(WarningKind::Fallback, message);
            }
        } else if extra_id != 0 {
            let message =
                format!("DBFilesClient/CreatureDisplayInfoExtra.dbc has no row {extra_id}, so the character is bare");
            context.warnings.add(WarningKind::Fallback, message);
        }
        if self.is_on(&TABLE_SKIN)
            && let Some(tables) = CharacterTables::load(context)
            && let Some(style) = look.map(|look| look.style).or_else(|| self.default_style(&tables))
        {
            self.dress_by_tables(&tables, &style);
        }
        if self.is_on(&SKIN_BY_FILE_NAME) {
            self.dress_by_names();
        }
    }

    /// Returns a style with hair if the hair can be drawn.
    fn default_style(&self, tables: &CharacterTables) -> Option<CharacterStyle> {
        let first = tables.style_of_model(&self.location.stem)?;
        let with_hair = CharacterStyle { hair_style: DEFAULT_HAIR_STYLE, ..first };
        Some(if tables.hair_variant(&with_hair).is_some() && self.is_on(&HAIR_STYLE) { with_hair } else { first })
    }

    fn dress_by_tables(&mut self, tables: &CharacterTables, style: &CharacterStyle) {
        let find = |kind| tables.textures(style, kind).map(|path| self.find_texture(&path?));
        let [body, fur, _] = find(SectionKind::Skin);
        let [hair, ..] = find(SectionKind::Hair);
        let mut overlays = Vec::new();
        for (kind, regions) in LAYERS {
            let overlay =
                |(file, region): (Option<Asset>, Option<Region>)| Some(Overlay { file: file?, region: region? });
            overlays.extend(find(kind).into_iter().zip(regions).filter_map(overlay));
        }

        if let Some(body) = body {
            self.offer_body(body, overlays, &TABLE_SKIN);
        }
        for (texture_type, file) in [(FUR, fur), (HAIR, hair)] {
            if let Some(file) = file {
                self.offer_file(texture_type, file, Some(&TABLE_SKIN));
            }
        }
        if self.is_on(&HAIR_STYLE) {
            let hair = tables.hair_variant(style).filter(|_| !self.lacks(HAIR)).map(|variant| (HAIR_GROUP, variant));
            for (group, variant) in hair.into_iter().chain(tables.facial_variants(style)) {
                self.appearance.geosets.replace(group, variant, &HAIR_STYLE);
            }
        }
    }

    /// Takes the first of each texture by the names that the game's own files have.
    fn dress_by_names(&mut self) {
        let folder = &self.location.folder;
        let stem = &self.location.stem;
        let find = |suffix: &str| self.location.find_beside(&self.files.context.assets, &format!("{suffix}.blp"));
        if self.lacks(BODY)
            && let Some(body) = find("Skin00_00")
        {
            let overlay = |(name, region): (&str, Region)| {
                let file =
                    find(&format!("{name}00_00")).or_else(|| find(&format!("{}00_00", name.strip_prefix("Face")?)));
                Some(Overlay { file: file?, region })
            };
            let overlays = NAMED_LAYERS.into_iter().filter_map(overlay).collect();
            self.offer_body(body, overlays, &SKIN_BY_FILE_NAME);
        }
        let paths =
            [(FUR, format!("{folder}/{stem}Skin00_00_Extra.blp")), (HAIR, format!("{folder}/../Hair00_00.blp"))];
        for (texture_type, path) in paths {
            if self.lacks(texture_type)
                && let Some(file) = self.files.context.assets.find(&path)
            {
                self.offer_file(texture_type, file, Some(&SKIN_BY_FILE_NAME));
            }
        }
    }

    fn offer_body(&mut self, file: Asset, overlays: Vec<Overlay>, rule: &'static Rule) {
        let mut skin = Skin { texture: GameTexture::replaceable(BODY, Some(file)), rules: vec![rule] };
        if !overlays.is_empty() && self.is_on(&BODY_SECTIONS) {
            skin.texture.overlays = overlays;
            skin.rules.push(&BODY_SECTIONS);
        }
        self.offer(BODY, skin);
    }
}
