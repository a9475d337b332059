//! The two textures of a model, and the colours that its shader mixes them with.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::rules::{CUT_OUTS, FLIPPED_DDS, GLOW, MISSING_TEXTURE, REFLECTIVITY, TEAM_COLOUR};
use crate::assets::{Asset, Assets, has_extension};
use crate::common::placeholder;
use crate::common::rule_log::RuleLog;
use crate::common::texture_set::TextureRef;
use crate::formats::ta::team::PLAYERS;
use crate::formats::{LoadContext, Setting};
use crate::scene::{AlphaClass, Result, Rgba, Rule, Texture, TextureInfo, WarningKind, parse_hex_colour, unit_rgb};

pub const ENVIRONMENT: Setting<Option<Rgba>> = Setting::custom(
    "ta.environment",
    "RRGGBB",
    parse_hex_colour,
    "The colour that an S3O reflects, in place of a map's sky and ground. The default is b4b4b4",
);
const DEFAULT_ENVIRONMENT: Rgba = [180, 180, 180, 255];

/// What the engine takes for a missing first texture, which is all team colour, and for a missing second one.
const STAND_INS: [Rgba; 2] = [[255, 0, 0, 255], [0, 0, 0, 255]];

/// What all the pieces of a model are drawn with.
pub struct Material {
    pub textures: [S3oTexture; 2],
    pub team: Rgba,
    pub environment: Vec3,
    pub has_cut_outs: bool,
    pub infos: Vec<TextureInfo>,
    pub rules: Vec<&'static Rule>,
}

pub struct S3oTexture {
    pub image: Arc<Texture>,
    /// Whether v = 0 is the image's last row.
    is_flipped: bool,
}

impl S3oTexture {
    fn flat(colour: Rgba) -> Self {
        Self { image: Texture::flat(colour), is_flipped: false }
    }

    /// Returns where a model's coordinates lie in the image.
    pub fn place(&self, uv: Vec2) -> Vec2 {
        if self.is_flipped { Vec2::new(uv.x, 1.0 - uv.y) } else { uv }
    }

    fn clear_channel(&mut self, channel: usize) -> Result<()> {
        let cleared = |mut texel: Rgba| {
            texel[channel] = 0;
            texel
        };
        self.image = Arc::new(self.image.map(cleared)?);
        Ok(())
    }
}

impl Material {
    pub fn load(names: &[String; 2], context: &LoadContext) -> Result<Self> {
        const RED: usize = 0;
        const GREEN: usize = 1;
        const ALPHA: usize = 3;
        let mut log = RuleLog::new(&context.rules);
        let [first, second] = names.each_ref().map(|name| TextureRef::new(name, find(&context.assets, name)));
        warn_if_missing(&first, context);
        let mut decode = |texture: &TextureRef| {
            let file = texture.file()?;
            let image = context.ok_or_warn(context.assets.texture_with_stored_alpha(file))?;
            Some(S3oTexture { image, is_flipped: log.apply_if(&FLIPPED_DDS, has_extension(file.path(), &["dds"])) })
        };
        let [colour, properties] = [&first, &second].map(&mut decode);
        let has_properties = properties.is_some();

        let mut colour = colour.unwrap_or_else(|| {
            let [red, green, blue, _] = placeholder::GREY;
            let is_team_colour = !context.neutral_placeholders && log.apply(&MISSING_TEXTURE);
            S3oTexture::flat(if is_team_colour { STAND_INS[0] } else { [red, green, blue, 0] })
        });
        if colour.image.alpha() != AlphaClass::Transparent && !log.apply(&TEAM_COLOUR) {
            colour.clear_channel(ALPHA)?;
        }
        let mut properties = properties.unwrap_or_else(|| S3oTexture::flat(STAND_INS[1]));
        for (rule, channel) in [(&GLOW, RED), (&REFLECTIVITY, GREEN)] {
            if has_properties && !log.apply(rule) {
                properties.clear_channel(channel)?;
            }
        }

        // Exporters leave junk such as `s` where a model has no second texture.
        let is_listed = |texture: &&TextureRef| texture.file().is_some() || texture.name().contains('.');
        Ok(Self {
            has_cut_outs: log.apply_if(&CUT_OUTS, properties.image.alpha() != AlphaClass::Opaque),
            textures: [colour, properties],
            team: context.team_colour(&PLAYERS).colour,
            environment: unit_rgb(context.settings.get(&ENVIRONMENT).unwrap_or(DEFAULT_ENVIRONMENT)),
            infos: [&first, &second].into_iter().filter(is_listed).map(TextureRef::info).collect(),
            rules: log.into_rules(),
        })
    }
}

/// Returns the paths from a game's root at which the engine looks for a texture.
pub fn paths(name: &str) -> [String; 2] {
    [name.to_owned(), format!("unittextures/{name}")]
}

/// Looks for a texture where the engine does, and then beside the model, where a download has it.
fn find(assets: &Assets, name: &str) -> Option<Asset> {
    if name.is_empty() {
        return None;
    }
    let beside_model = format!("{}/{name}", assets.model_dir());
    paths(name).into_iter().chain([beside_model]).find_map(|path| assets.find(&path))
}

fn warn_if_missing(first: &TextureRef, context: &LoadContext) {
    if first.name().is_empty() {
        context.warnings.add(WarningKind::MissingTexture, "the model names no texture, so it has one plain colour");
    } else {
        let roots = || context.assets.describe_roots();
        let advice =
            || format!("looked in unittextures of {}; point --assets at the game's folder or archive", roots());
        first.warn_if_missing(&context.warnings, advice);
    }
}
