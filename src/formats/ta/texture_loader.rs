//! Decodes a model's textures, and applies the rules for team colour, animation and transparency.

use std::sync::Arc;

use super::gaf::GafFrame;
use super::palette::{LazyPalette, Palette};
use super::rules::*;
use super::settings::Profile;
use super::tables::ColourMatcher;
use super::texture::{TaTexture, TextureFrame};
use super::texture_files::{GafTexture, LooseTexture, TextureFiles, is_logos_file};
use super::{kingdoms, team};
use crate::assets::Asset;
use crate::common::rule_log::RuleLog;
use crate::common::texture_set::TextureSet;
use crate::formats::{LoadContext, TeamColour};
use crate::scene::{AlphaClass, Result, Texture, TextureInfo};

/// A kind of file that holds textures.
#[derive(Clone, Copy)]
enum Storage {
    Gaf,
    Loose,
}

/// What makes two textures the same in the model's list. With case-sensitive names, only some spellings may be found.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ListKey {
    lowercase_name: String,
    is_found: bool,
}

/// Loads the textures of one model.
pub struct TextureLoader<'a> {
    context: &'a LoadContext,
    files: &'a TextureFiles<'a>,
    profile: Profile,
    palette: &'a LazyPalette<'a>,
    team: TeamColour,
    /// The number of GAF texels decoded so far.
    texels_decoded: usize,
    /// The set only lists and warns. It does not decode, because a GAF entry is not an image file.
    listed: TextureSet<ListKey>,
}

impl<'a> TextureLoader<'a> {
    pub fn new(
        context: &'a LoadContext,
        files: &'a TextureFiles<'a>,
        profile: Profile,
        palette: &'a LazyPalette<'a>,
    ) -> Self {
        let team = context.team_colour(&team::PLAYERS);
        Self { context, files, profile, palette, team, texels_decoded: 0, listed: TextureSet::default() }
    }

    /// Loads a texture from the profile's usual kind of file, or else from the other kind.
    pub fn load(&mut self, name: &str) -> Option<TaTexture> {
        let search_order = match self.profile {
            Profile::Ta | Profile::Kingdoms => [Storage::Gaf, Storage::Loose],
            Profile::Spring => [Storage::Loose, Storage::Gaf],
        };
        let mut unreadable_file = None;
        for storage in search_order {
            let Some((file, decoded)) = self.load_from(storage, name) else { continue };
            if let Some(texture) = self.context.ok_or_warn(decoded) {
                self.list(name, Some(file));
                return Some(texture);
            }
            unreadable_file.get_or_insert(file);
        }
        self.list(name, unreadable_file);
        None
    }

    /// Warns of the missing textures, and describes all that were asked for.
    pub fn finish(self) -> Vec<TextureInfo> {
        self.listed.warn_of_missing(&self.context.warnings, || self.files.advice());
        self.listed.infos()
    }

    fn list(&self, name: &str, file: Option<Asset>) {
        self.listed
            .find(ListKey { lowercase_name: name.to_ascii_lowercase(), is_found: file.is_some() }, name, || file);
    }

    /// Returns the file that holds a texture and the result of decoding it, or `None` if there is no such file.
    fn load_from(&mut self, storage: Storage, name: &str) -> Option<(Asset, Result<TaTexture>)> {
        match storage {
            Storage::Gaf => {
                let found = self.files.find_in_gafs(name)?;
                self.context.assets.mark_read(found.file);
                let decoded = self.decode_gaf_entry(name, &found);
                let decoded =
                    decoded.map_err(|error| error.context(format!("entry `{name}`")).in_file(found.file.path()));
                Some((found.file.clone(), decoded))
            }
            Storage::Loose => {
                let found = self.files.find_loose(name)?;
                let decoded = self.decode_loose_image(&found);
                Some((found.file, decoded))
            }
        }
    }

    fn decode_gaf_entry(&mut self, name: &str, &GafTexture { file, gaf, entry }: &GafTexture<'_>) -> Result<TaTexture> {
        let mut log = RuleLog::new(&self.context.rules);
        let is_kingdoms = self.profile == Profile::Kingdoms;
        let has_team_frames = entry.frame_count == team::PLAYERS.len()
            && if is_kingdoms {
                kingdoms::holds_team_textures(file) || !log.apply(&KINGDOMS_TEAM_COLOUR)
            } else {
                is_logos_file(file)
            };
        let is_team_coloured = log.apply_if(&TEAM_COLOUR, has_team_frames);
        let frame_indices = if is_team_coloured {
            self.team.index..self.team.index + 1
        } else if has_team_frames || !log.is_on(&ANIMATED_TEXTURES) {
            0..1
        } else {
            0..entry.frame_count
        };

        let has_cut_outs = is_kingdoms && log.is_on(&KINGDOMS_CUT_OUTS);
        let mut frames = Vec::new();
        for index in frame_indices {
            let frame = gaf.decode_frame(entry, index, &mut self.texels_decoded)?;
            log.record_if(&OPAQUE_TEXTURES, frame.indices.contains(&frame.transparent_index));
            let hole_index = if has_cut_outs {
                Some(kingdoms::CUT_OUT_INDEX)
            } else if log.is_on(&OPAQUE_TEXTURES) {
                None
            } else {
                Some(frame.transparent_index)
            };
            frames.push(colour_frame(frame, &self.palette.get().palette, hole_index)?);
        }
        log.record_if(&CASE_INSENSITIVE_NAMES, entry.name != name);
        log.record_if(&KINGDOMS_CUT_OUTS, has_cut_outs && frames[0].texture.alpha() != AlphaClass::Opaque);
        Ok(TaTexture { frames, is_team_coloured, rules: log.into_rules() })
    }

    fn decode_loose_image(&self, found: &LooseTexture) -> Result<TaTexture> {
        let mut log = RuleLog::new(&self.context.rules);
        let mut texture = self.context.assets.texture(&found.file)?;
        let is_team_coloured = log.apply_if(&TEAM_COLOUR, found.is_team_texture);
        // Spring uses alpha for reflectivity, not for transparency.
        let drops_alpha = log.apply_if(&OPAQUE_TEXTURES, texture.alpha() != AlphaClass::Opaque);
        log.record_if(&CASE_INSENSITIVE_NAMES, found.differs_in_case);
        if is_team_coloured || drops_alpha {
            texture = Arc::new(texture.map(|texel| {
                let [r, g, b, alpha] =
                    if is_team_coloured { team::replace_magenta(texel, self.team.colour) } else { texel };
                [r, g, b, if drops_alpha { 255 } else { alpha }]
            })?);
        }
        let indices = if self.context.game_view { quantise(&texture, &self.palette.get().palette) } else { Vec::new() };
        Ok(TaTexture {
            frames: vec![TextureFrame { texture, indices, ticks: 1 }],
            is_team_coloured,
            rules: log.into_rules(),
        })
    }
}

/// Looks up a frame's colours in the palette. Texels with `hole_index` become transparent.
fn colour_frame(frame: GafFrame, palette: &Palette, hole_index: Option<u8>) -> Result<TextureFrame> {
    let texel = |&index: &u8| if Some(index) == hole_index { [0; 4] } else { palette.colour(index) };
    let texels: Vec<_> = frame.indices.iter().map(texel).collect();
    let texture = Arc::new(Texture::new(frame.width, frame.height, &texels)?);
    Ok(TextureFrame { texture, indices: frame.indices, ticks: frame.ticks.max(1).into() })
}

/// Returns the nearest palette index to each texel.
fn quantise(texture: &Texture, palette: &Palette) -> Vec<u8> {
    let matcher = ColourMatcher::new(&palette.colours);
    let base = texture.base();
    (0..base.height()).flat_map(|y| base.row(y)).map(|&texel| matcher.nearest(texel)).collect()
}
